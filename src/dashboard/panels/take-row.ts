// One take in a list. The row is kept while the take changes, so that focus and half-typed titles survive.
import type { RecordingInfo } from "../../stage/protocol.ts";
import { clockText, element, setText, singleClick } from "../dom.ts";
import { MAX_TITLE_LENGTH, timeOf, titleOf } from "../take-names.ts";

type TakeAction = "Play" | "Replay" | "Download" | "Delete";

export interface TakeActions extends Record<TakeAction, (take: RecordingInfo) => unknown> {
  /** Resolves with whether the title was kept. */
  rename(take: RecordingInfo, title: string): Promise<boolean>;
}

const HINTS: Readonly<Record<TakeAction, string>> = {
  Play: "Play, trim and export it in this page",
  Replay: "Loop it on the stage, for every viewer",
  Download: "Save its raw frames",
  Delete: "Remove it from the service",
};

const LOCAL_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const sizeText = (bytes: number): string =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)}\u00a0kB` : `${(bytes / 1e6).toFixed(1)}\u00a0MB`;

function factsOf(take: RecordingInfo): string {
  const { active, duration, people, simulated, bytes } = take;
  return [
    active && "recording…",
    duration !== null && clockText(duration),
    LOCAL_TIME.format(timeOf(take)),
    !active && people !== null && people !== 1 && (people === 0 ? "nobody in view" : `${people} people`),
    simulated && "simulated",
    sizeText(bytes),
  ].filter(Boolean).join(" · ");
}

class TakeRow {
  readonly element: HTMLElement;
  readonly #title = element("b", { className: "name" });
  readonly #field = element("input", { type: "text", ariaLabel: "Title", maxLength: MAX_TITLE_LENGTH, hidden: true });
  readonly #rename = element("button", { className: "quiet" }, "Rename");
  readonly #facts = element("small");
  readonly #fault = element("small", { className: "fault" });
  readonly #buttons = element("div", { className: "buttons" });
  #take!: RecordingInfo;

  constructor(actions: TakeActions) {
    for (const action of Object.keys(HINTS) as TakeAction[]) {
      const onclick = singleClick(() => actions[action](this.#take));
      this.#buttons.append(element("button", { title: HINTS[action], onclick }, action));
    }
    const heading = element("div", { className: "title" }, this.#title, this.#field, this.#rename);
    this.element = element("li", { className: "take" }, heading, this.#facts, this.#fault, this.#buttons);

    this.#rename.onclick = this.#title.ondblclick = () => {
      this.#field.value = titleOf(this.#take);
      this.#setEditing(true);
      this.#field.focus();
      this.#field.select();
    };
    const save = async (): Promise<void> => {
      const title = this.#field.value.replace(/\p{Cc}/gu, " ").trim().toWellFormed();
      if (this.#field.hidden) return;
      if (title === titleOf(this.#take) || await actions.rename(this.#take, title)) this.#setEditing(false);
    };
    this.#field.onblur = save;
    this.#field.onkeydown = ({ key, isComposing }) => {
      if (key === "Enter" && !isComposing) save();
      if (key === "Escape") this.#setEditing(false);
    };
  }

  /** `isOpen` says that the player has it. */
  show(take: RecordingInfo, isOpen: boolean): void {
    const title = titleOf(take);
    this.#take = take;
    this.#title.title = `${title}\n${take.name}`;
    setText(this.#title, title);
    setText(this.#facts, factsOf(take));
    setText(this.#fault, take.fault ?? "");
    this.#buttons.hidden = take.active;
    this.element.ariaCurrent = String(isOpen);
    for (const button of this.element.querySelectorAll("button")) button.ariaLabel = `${button.textContent} ${title}`;
  }

  #setEditing(isEditing: boolean): void {
    const hadFocus = document.activeElement === this.#field;
    this.#field.hidden = !isEditing;
    this.#title.hidden = this.#rename.hidden = isEditing;
    if (hadFocus && !isEditing) this.#rename.focus();
  }
}

/** Keeps `list` showing a row for each take, and moves none that is in its place. */
export function takeList(list: HTMLElement, actions: TakeActions): (takes: RecordingInfo[], open?: string) => void {
  const rows = new Map<string, TakeRow>();
  return (takes, open) => {
    const names = new Set(takes.map(({ name }) => name));
    for (const [name, row] of rows) if (!names.has(name) && rows.delete(name)) row.element.remove();
    takes.forEach((take, i) => {
      const row = rows.get(take.name) ?? new TakeRow(actions);
      rows.set(take.name, row);
      row.show(take, take.name === open);
      if (list.children[i] !== row.element) list.insertBefore(row.element, list.children[i] ?? null);
    });
  };
}
