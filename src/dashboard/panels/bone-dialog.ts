// The markup of the bone map dialog, which the dashboard and the webcam page share.
import { element } from "../dom.ts";

const buttons = (...children: HTMLElement[]): HTMLElement => element("div", { className: "buttons" }, ...children);

export function addBoneDialog(): HTMLDialogElement {
  const dialog = element(
    "dialog",
    { id: "mapping", ariaLabel: "Bone map" },
    element(
      "div",
      { className: "title" },
      element("h2", { id: "mapping-title" }),
      element("button", { id: "mapping-close" }, "Close"),
    ),
    element("div", { id: "mapping-diagram" }),
    element(
      "div",
      { id: "mapping-report" },
      element("p", { id: "mapping-summary", className: "help" }),
      element("ul", { id: "mapping-notes", className: "notes" }),
      element("div", { id: "mapping-bones" }),
    ),
    element(
      "div",
      { id: "mapping-actions" },
      element("p", { id: "mapping-error", role: "alert" }),
      buttons(
        element("button", { id: "mapping-swap" }, "Swap left and right"),
        element("button", { id: "mapping-reset", title: "Take every correction back" }, "Find all again"),
      ),
      buttons(
        element("button", { id: "mapping-discard" }, "Discard"),
        element("button", { id: "mapping-apply", className: "primary" }),
      ),
    ),
  );
  return document.body.appendChild(dialog);
}
