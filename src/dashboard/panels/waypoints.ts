// Handles over the picture that move a path's points along the ground, and the choice of its curve.
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { CURVE_NAMES, type CurveName } from "../../motion/paths/curves.ts";
import type { Path } from "../../motion/paths/schema.ts";
import type { SceneController } from "../scene-controller.ts";
import { byId, element, setChoices } from "../dom.ts";
import { PathLine } from "../scene/path-line.ts";
import type { Viewport } from "../scene/viewport.ts";
import { attempt } from "./toast.ts";

/** Metres that an arrow key moves a waypoint. */
const NUDGES: Readonly<Record<string, Vec3>> = {
  ArrowLeft: [-0.1, 0, 0],
  ArrowRight: [0.1, 0, 0],
  ArrowUp: [0, 0, -0.1],
  ArrowDown: [0, 0, 0.1],
};
/** With more waypoints than this in a scene, only the first of the mixer's character have handles. */
const MAX_HANDLES = 200;

/** Catmull-Rom's, so that a path that turns `hermite` keeps much of its shape. */
function tangentsOf({ points, closed }: Path): [number, number, number][] {
  return points.map((point, i) => {
    const near = (by: number): Vec3 => points[closed ? (i + by + points.length) % points.length : i + by] ?? point;
    return [...vec3.scale(vec3.sub(near(1), near(-1)), 0.5)];
  });
}

export function setUpWaypoints(controller: SceneController, viewport: Viewport): void {
  const layer = byId("waypoints"), curve = byId<HTMLSelectElement>("path-curve");
  const player = byId<HTMLSelectElement>("mixer-player"), { sceneRenderer } = viewport;
  const pathLines = new Map<string, PathLine>();
  let handles: { button: HTMLElement; id: string; index: number }[] = [], listed = "", dragging = false;

  async function edit(id: string, change: (path: { points: unknown[] }) => void): Promise<void> {
    const saved = await attempt(() =>
      controller.edit((scene) => change(scene.characters!.find((each) => each.id === id)!.path!))
    );
    if (!saved) rebuild();
  }

  /** Only the one point: the others that are drawn may be from before an edit that is still on its way. */
  function save(id: string, index: number): void {
    const pathLine = pathLines.get(id)!, point = pathLine.path.points[index], moved = pathLine.movesWith(index);
    edit(id, ({ points }) => moved.forEach((i) => points[i] = point));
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
      if (player.value === id) return;
      player.value = id;
      player.dispatchEvent(new Event("change"));
    };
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
    for (const [id, pathLine] of pathLines) pathLine.chosen = id === player.value;

    const all = [...pathLines].flatMap(([id, { waypoints }]) => waypoints.map((_, index) => ({ id, index })));
    const shown = all.filter(({ id }) => all.length <= MAX_HANDLES || id === player.value).slice(0, MAX_HANDLES);
    if (listed !== (listed = JSON.stringify(shown))) {
      handles = shown.map(({ id, index }) => ({ id, index, button: handle(id, index) }));
      layer.replaceChildren(...handles.map(({ button }) => button));
    }
    for (const { button, id } of handles) button.classList.toggle("chosen", id === player.value);
  }

  function rebuild(): void {
    const walkers = controller.scene?.spec.characters.filter(({ path }) => path) ?? [];
    // An update of the scene, such as the answer to an earlier edit, must not undo a drag.
    if (dragging && walkers.length === pathLines.size && walkers.every(({ id }) => pathLines.has(id))) return;
    dragging = false;
    for (const pathLine of pathLines.values()) pathLine.dispose();
    pathLines.clear();
    for (const spec of walkers) sceneRenderer.scene.add(pathLines.set(spec.id, new PathLine(spec)).get(spec.id)!.line);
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
  curve.onchange = () => {
    const tangents = curve.value === "hermite" ? tangentsOf(pathLines.get(player.value)!.path) : undefined;
    const changes = { curve: curve.value as CurveName, tangents };
    edit(player.value, (path) => Object.assign(path, changes));
  };
  player.addEventListener("change", showChoice);
  controller.on("scene", rebuild);
}
