// Choosing, saving and downloading a scene, undoing changes to it, and the way that it is shown.
import { PosewireError } from "../../errors.ts";
import type { SceneInput } from "../../stage/scene/schema.ts";
import { confirmLoss } from "../confirm.ts";
import { byId, type Choice, setChoices, setText } from "../dom.ts";
import type { FeedClient } from "../feed.ts";
import { downloadScene } from "../files/scene-files.ts";
import type { Viewport } from "../scene/viewport.ts";
import { getJson, send } from "../service.ts";
import { latestOnly } from "./latest-only.ts";
import type { SceneController } from "./scene-controller.ts";

/** The menu's value for a scene that is only on the stage, and its prefix for saved ones. No example has a slash. */
const OTHER = "/other", SAVED = "saved/";

const savedPath = (name: string): string => `/v1/saved-scenes/${encodeURIComponent(name)}`;

function setUpUndo(controller: SceneController): void {
  const buttons = { undo: byId<HTMLButtonElement>("scene-undo"), redo: byId<HTMLButtonElement>("scene-redo") };
  // Whether there is a step is asked only in its turn, since a key may come before the answer to the last.
  const step = (direction: "undo" | "redo"): unknown =>
    controller.act(async () => controller.document[direction] && await controller.step(direction));
  for (const direction of ["undo", "redo"] as const) {
    const button = buttons[direction];
    button.onclick = () => step(direction);
    controller.on("scene", () => {
      const change = controller.document[direction];
      button.disabled = !change;
      button.title = change ? `${button.textContent} ${change}` : "";
    });
  }
  addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase(), isTyping = (event.target as Element).matches("[type=text], [type=number]");
    if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key) || isTyping) return;
    if (!buttons.undo.checkVisibility() || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    step(key === "y" || event.shiftKey ? "redo" : "undo");
  });
}

export function setUpScenes(feed: FeedClient, controller: SceneController, viewport: Viewport): void {
  const choice = byId<HTMLSelectElement>("scene-choice"), view = byId<HTMLSelectElement>("scene-view");
  const name = byId<HTMLInputElement>("scene-name");
  let examples: { name: string; scene: SceneInput }[] = [], savedNames: string[] = [];
  /** The saved scene that the stage's was made from, which Save replaces without asking. */
  let origin: string | null = null;

  function render(): void {
    const { spec, document: { saved, example } } = controller, title = spec?.title ?? "Untitled scene";
    const choices = [
      ...examples.map(({ name, scene }): Choice => [name, scene.title ?? name]),
      ...[...new Set([...savedNames, ...saved ? [saved] : []])].map((name): Choice => [SAVED + name, `Saved: ${name}`]),
    ];
    const isEdited = savedNames.includes(title) || examples.some(({ scene }) => scene.title === title);
    if (spec && !saved && !example) choices.push([OTHER, isEdited ? `${title} (edited)` : title]);
    setChoices(choice, [["", "Plain capture"], ...choices], !spec ? "" : saved ? SAVED + saved : example ?? OTHER);
    setText(byId("scene-about"), spec?.description ?? "");
    byId("scene-about").hidden = !spec?.description;
    byId("scene-saving").hidden = !spec;
    byId("scene-delete").hidden = !saved;
    origin = saved ?? (origin === title ? origin : null);
    if (name.defaultValue !== (saved ?? title)) name.value = name.defaultValue = saved ?? title;
    for (const id of ["scene-download", "scene-restart"]) byId<HTMLButtonElement>(id).disabled = !spec;
    view.value = viewport.flat ? "cutout" : "3d";
  }

  const list = latestOnly(async () => {
    const read = async <Entry>(path: string): Promise<Entry[] | undefined> =>
      (await getJson<{ scenes: Entry[] }>(path).catch(() => undefined))?.scenes;
    if (examples.length === 0) examples = await read("/v1/scenes") ?? [];
    savedNames = (await read<{ name: string }>("/v1/saved-scenes"))?.map(({ name }) => name) ?? savedNames;
    if (!controller.isBusy) render();
  });

  async function save(as: string): Promise<void> {
    try {
      await controller.save(as, as === origin);
    } catch (error) {
      if (!(error instanceof PosewireError && error.code === "scene-exists")) throw error;
      const question = { title: `Replace “${as}”?`, detail: "The scene saved under that name will be lost." };
      if (await confirmLoss({ ...question, action: "Replace" })) await controller.save(as, true);
    }
  }

  choice.onchange = async () => {
    const { value } = choice;
    if (value === OTHER) return;
    const chosen = async (): Promise<SceneInput | null> =>
      value.startsWith(SAVED)
        ? await getJson(savedPath(value.slice(SAVED.length)))
        : examples.find(({ name }) => name === value)?.scene ?? null;
    await controller.act(async () => controller.open(await chosen()), "Setting the stage…");
    list();
  };
  // Another page may have saved or deleted one.
  choice.onfocus = () => list();
  view.onchange = () => viewport.flat = view.value === "cutout";
  byId("scene-saving").onsubmit = (event) => {
    event.preventDefault();
    const as = name.value.trim();
    controller.act(() => save(as));
  };
  byId("scene-delete").onclick = async () => {
    const saved = controller.document.saved!, detail = "The stage goes back to plain capture.";
    if (!await confirmLoss({ title: `Delete “${saved}”?`, detail, action: "Delete" })) return;
    await controller.act(() => controller.open(null).then(() => send("DELETE", savedPath(saved))));
    list();
  };
  byId("scene-download").onclick = () => controller.act(downloadScene, "Packing the scene…");
  byId("scene-restart").onclick = () => controller.act(() => controller.open(controller.document.scene as SceneInput));

  setUpUndo(controller);
  controller.on("scene", render);
  feed.on("cast", () => list());
}
