// The scene's script: its length and loop, and one character's commands, to be moved and removed.
import type { SceneEdit } from "../../stage/scene/edit/schema.ts";
import { type Command, SCENE_LIMITS } from "../../stage/scene/schema.ts";
import { ChangeDetector } from "../change-detector.ts";
import { byId, element, setText, singleClick } from "../dom.ts";
import type { SceneController } from "./scene-controller.ts";

/** Of more than this, those nearest to the playhead are listed. */
const MAX_ROWS = 100;

export function describeCommand(command: Command): string {
  const values = Object.entries(command).filter(([field]) => ["alpha", "speed", "height"].includes(field));
  const what = "clip" in command
    ? command.clip ?? "a fade out"
    : command.do === "seek"
    ? `to ${command.time} s`
    : values.map((entry) => entry.join(" ")).join(", ");
  return [command.do, what, command.track !== undefined && `on track ${command.track}`]
    .filter(Boolean).join(" ");
}

export function setUpScript(controller: SceneController): void {
  const list = byId("scene-commands"), player = byId<HTMLSelectElement>("mixer-player");
  const duration = byId<HTMLInputElement>("scene-duration"), loop = byId<HTMLInputElement>("scene-loop");
  const rows = new ChangeDetector();

  async function edit(change: SceneEdit, seen = controller.document.revision): Promise<void> {
    if (await controller.act(() => controller.edit([change], seen))) return;
    rows.reset();
    render();
  }

  function row(command: Command, index: number): HTMLElement {
    const text = describeCommand(command), { revision } = controller.document;
    const time = element("input", { type: "number", min: "0", max: String(SCENE_LIMITS.seconds), step: "any" });
    Object.assign(time, {
      id: `command-${index}`,
      required: true,
      value: command.at ?? 0,
      ariaLabel: `Time of ${text}`,
    });
    time.onchange = () =>
      time.reportValidity() && edit({ edit: "move-command", index, at: time.valueAsNumber }, revision);
    const remove = element("button", { ariaLabel: `Remove ${text}`, title: "Remove" }, "×");
    remove.onclick = singleClick(() => edit({ edit: "remove-command", index }, revision));
    return element("li", {}, time, element("span", { className: "name", title: text }, text), remove);
  }

  function render(): void {
    const { spec, state, document: { revision } } = controller;
    byId("script").hidden = !spec;
    if (!spec) return;
    if (document.activeElement !== duration && state && !controller.isBusy) {
      duration.valueAsNumber = Number(state.duration.toFixed(2));
    }
    if (!controller.isBusy) loop.checked = spec.loop;

    const all = [...spec.commands.entries()].filter(([, { id }]) => id === player.value)
      .sort(([, a], [, b]) => (a.at ?? 0) - (b.at ?? 0));
    const past = all.filter(([, { at = 0 }]) => at <= (state?.time ?? 0)).length;
    const first = MAX_ROWS * Math.floor(Math.max(past - 1, 0) / MAX_ROWS), shown = all.slice(first, first + MAX_ROWS);
    if (!rows.hasChanged(revision, player.value, first)) return;
    const focused = list.contains(document.activeElement) && document.activeElement!.id;
    list.replaceChildren(...shown.map(([index, command]) => row(command, index)));
    if (focused) document.getElementById(focused)?.focus();
    const some = `${first + 1} to ${first + shown.length} of ${all.length} commands: scrub to reach the others.`;
    const whose = `Commands of ${player.value}, in seconds. Their marks on the timeline can be dragged too.`;
    const none = player.value && `${player.value} has no commands yet.`;
    setText(byId("scene-commands-help"), all.length > MAX_ROWS ? some : all.length > 0 ? whose : none);
  }

  duration.onchange = () => duration.reportValidity() && edit({ edit: "set-scene", duration: duration.valueAsNumber });
  loop.onchange = () => edit({ edit: "set-scene", loop: loop.checked });
  player.addEventListener("change", render);
  controller.on("scene", render);
  controller.on("state", render);
}
