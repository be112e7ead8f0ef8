// Asks before something is lost.
import { element } from "./dom.ts";

interface Question {
  readonly title: string;
  /** What will be lost. */
  readonly detail: string;
  /** The verb on the button that goes ahead. */
  readonly action: string;
}

/** Resolves with whether to go ahead. Escape declines, and so does Enter, since Cancel has the focus. */
export function confirmLoss({ title, detail, action }: Question): Promise<boolean> {
  const buttons = element(
    "form",
    { method: "dialog", className: "buttons" },
    element("button", {}, "Cancel"),
    element("button", { className: "danger", value: "yes" }, action),
  );
  const dialog = element(
    "dialog",
    { className: "question", role: "alertdialog", ariaLabel: title },
    element("h2", {}, title),
    element("p", {}, detail),
    buttons,
  );
  // The second half of a double click on what opened it is no answer.
  buttons.onclick = ({ detail: clicks }) => clicks < 2;
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = (): void => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
