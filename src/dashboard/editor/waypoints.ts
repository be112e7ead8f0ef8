// Handles over the picture that move a path's points along the ground, and the controls that add and remove them.
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { CURVE_NAMES, type CurveName } from "../../motion/paths/curves.ts";
import type { Path } from "../../motion/paths/schema.ts";
import { renumbers, type SceneEdit } from "../../stage/scene/edit/schema.ts";
import { ChangeDetector } from "../change-detector.ts";
import { byId, type Choice, element, setChoices } from "../dom.ts";
import { PathLine } from "../scene/path-line.ts";
import type { Viewport } from "../scene/viewport.ts";
import { latestOnly } from "./latest-only.ts";
import type { Revision, SceneController } from "./scene-controller.ts";

/** Metres that an arrow key moves a waypoint. */
const NUDGES: Readonly<Record<string, Vec3>> = {
  ArrowLeft: [-0.1, 0, 0],
  ArrowRight: [0.1, 0, 0],
  ArrowUp: [0, 0, -0.1],
  ArrowDown: [0, 0, 0.1],
};
/** With more waypoints than this in a scene, only the first of the mixer's character have handles. */
const MAX_HANDLES = 200;

/** Half way along the leg after a waypoint, by Catmull-Rom's rule; or beyond the end of an open path. */
function pointAfter({ points, closed }: Path, index: number): Path["points"][number] {
  const near = (by: number): Vec3 =>
    (closed ? points.at((index + by) % points.length) : points[index + by]) ?? points[index];
  const weights = closed || index < points.length - 1 ? [-1 / 16, 9 / 16, 9 / 16, -1 / 16] : [-0.5, 1.5, 0, 0];
  const sum = weights.reduce((sum, weight, i) => vec3.add(sum, vec3.scale(near(i - 1), weight)), vec3.ZERO);
  const [x, y, z] = sum.map((value) => Number(value.toFixed(2)));
  return [points.length === 1 ? x + 1 : x, y, z];
}

export function setUpWaypoints(controller: SceneController, viewport: Viewport): void {
  const layer = byId("waypoints"), curve = byId<HTMLSelectElement>("path-curve");
  const player = byId<HTMLSelectElement>("mixer-player"), { sceneRenderer } = viewport;
  const waypoint = byId<HTMLSelectElement>("path-waypoint");
  const pathLines = new Map<string, PathLine>();
  let handles: { button: HTMLElement; id: string; index: number }[] = [], dragging = false, chosen = 0;
  const drawnHandles = new ChangeDetector();

  /** The revision that is drawn. Edits to it wait in `outbox` for those before them, and it stays until all are answered. */
  let drawn: Revision = null, outbox: SceneEdit[] = [], unanswered: SceneEdit[] = [];

  const flush = latestOnly(async () => {
    const edits = outbox.splice(0), seen = drawn;
    if (edits.length > 0 && !await controller.act(() => controller.edit(edits, seen))) outbox = [];
    unanswered = [...outbox];
    rebuild();
  });

  function edit(change: SceneEdit): void {
    // Until then, the numbers on the handles are not the service's.
    if (unanswered.some(renumbers)) return;
    outbox.push(change);
    unanswered.push(change);
    flush();
  }

  const save = (id: string, index: number): void =>
    edit({ edit: "move-waypoint", id, index, point: pathLines.get(id)!.path.points[index] });
  const remove = (id: string, index: number): void => edit({ edit: "remove-waypoint", id, index });

  function addAfter(id: string, index: number): void {
    const pathLine = pathLines.get(id)!, [first] = pathLine.movesWith(index);
    edit({ edit: "add-waypoint", id, index: first + 1, point: pointAfter(pathLine.path, first) });
    chosen = first + 1;
  }

  function choose(id: string, index: number): void {
    chosen = index;
    if (player.value === id) return showChoice();
    player.value = id;
    player.dispatchEvent(new Event("change"));
  }

  function groundUnder({ clientX, clientY }: PointerEvent, height: number): Vec3 | undefined {
    const { left, top, width, height: tall } = sceneRenderer.canvas.getBoundingClientRect();
    const x = 2 * (clientX - left) / width - 1, y = 1 - 2 * (clientY - top) / tall;
    const position = sceneRenderer.unproject(x, y, height - viewport.origin[1]);
    return position && vec3.add(position, viewport.origin);
  }

  function handle(id: string, index: number): HTMLElement {
    const button = element("button", { ariaLabel: `Waypoint ${index + 1} of ${id}` }, String(index + 1));
    const position = (): Vec3 => pathLines.get(id)!.waypoints[index];
    let drag: { offset: Vec3; from: Vec3 } | undefined;
    button.onpointerdown = (event) => {
      const under = groundUnder(event, position()[1]);
      drag = { offset: under ? vec3.sub(position(), under) : vec3.ZERO, from: position() };
      dragging = true;
      button.setPointerCapture(event.pointerId);
      choose(id, index);
    };
    button.onfocus = () => choose(id, index);
    button.onpointermove = (event) => {
      const under = drag && groundUnder(event, position()[1]);
      if (under) pathLines.get(id)!.move(index, vec3.add(under, drag!.offset));
    };
    button.onpointerup = button.onpointercancel = ({ type }) => {
      const moved = drag && type === "pointerup" && vec3.distance(drag.from, position()) > 0;
      [drag, dragging] = [undefined, false];
      if (moved) save(id, index);
      else rebuild();
    };
    button.onkeydown = (event) => {
      if (event.key === "Delete" || event.key === "Backspace") return remove(id, index);
      if (event.key === "Insert" || event.key === "+") return addAfter(id, index);
      if (!Object.hasOwn(NUDGES, event.code)) return;
      event.preventDefault();
      event.stopPropagation();
      dragging = true;
      pathLines.get(id)!.move(index, vec3.add(position(), NUDGES[event.code]));
    };
    button.onkeyup = button.onblur = () => {
      if (!dragging || drag) return;
      dragging = false;
      save(id, index);
    };
    return button;
  }

  function showChoice(): void {
    const path = pathLines.get(player.value)?.path;
    byId("path-row").hidden = !path;
    setChoices(curve, CURVE_NAMES.map((name) => [name, name]), path?.curve ?? "");
    const numbers = path?.points.map((_, i): Choice => [String(i + 1), String(i + 1)]) ?? [];
    if (unanswered.length === 0) chosen = Math.max(Math.min(chosen, numbers.length - 1), 0);
    setChoices(waypoint, numbers, String(chosen + 1));
    for (const [id, pathLine] of pathLines) pathLine.chosen = id === player.value;

    const all = [...pathLines].flatMap(([id, { waypoints }]) => waypoints.map((_, index) => ({ id, index })));
    const shown = all.filter(({ id }) => all.length <= MAX_HANDLES || id === player.value).slice(0, MAX_HANDLES);
    if (drawnHandles.hasChanged(shown)) {
      handles = shown.map(({ id, index }) => ({ id, index, button: handle(id, index) }));
      const hadFocus = layer.contains(document.activeElement);
      layer.replaceChildren(...handles.map(({ button }) => button));
      if (hadFocus) handles.find(({ id, index }) => id === player.value && index === chosen)?.button.focus();
    }
    for (const { button, id, index } of handles) {
      button.classList.toggle("chosen", id === player.value);
      button.ariaCurrent = String(id === player.value && index === chosen);
    }
  }

  function rebuild(): void {
    const walkers = controller.spec?.characters.filter(({ path }) => path) ?? [];
    // An update of the scene, such as the answer to an earlier edit, must not undo a drag or a nudge.
    const isAhead = dragging || unanswered.length > 0;
    if (isAhead && walkers.length === pathLines.size && walkers.every(({ id }) => pathLines.has(id))) return;
    [dragging, drawn] = [false, controller.document.revision];
    for (const pathLine of pathLines.values()) pathLine.dispose();
    pathLines.clear();
    for (const spec of walkers) {
      const pathLine = new PathLine(spec);
      pathLines.set(spec.id, pathLine);
      sceneRenderer.scene.add(pathLine.line);
    }
    viewport.landmarks = [...pathLines.values()].flatMap(({ waypoints }) => waypoints).slice(0, 10 * MAX_HANDLES);
    showChoice();
  }

  viewport.onDrawn = () => {
    layer.hidden = viewport.flat || !viewport.showsScene;
    for (const pathLine of pathLines.values()) {
      pathLine.line.visible = viewport.showsScene;
      pathLine.setOrigin(viewport.origin);
    }
    for (const { button, id, index } of layer.hidden ? [] : handles) {
      const seen = sceneRenderer.project(vec3.sub(pathLines.get(id)!.waypoints[index], viewport.origin));
      button.hidden = !seen;
      if (seen) Object.assign(button.style, { left: `${50 + 50 * seen.x}%`, top: `${50 - 50 * seen.y}%` });
    }
  };
  curve.onchange = () => edit({ edit: "set-curve", id: player.value, curve: curve.value as CurveName });
  waypoint.onchange = () => choose(player.value, waypoint.selectedIndex);
  byId("path-add").onclick = () => addAfter(player.value, chosen);
  byId("path-remove").onclick = () => remove(player.value, chosen);
  player.addEventListener("change", showChoice);
  controller.on("scene", rebuild);
}
