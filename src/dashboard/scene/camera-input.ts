// Keys, mouse, wheel and touch, turned into moves of the orbit camera.
import { clamp } from "../../math/scalar.ts";
import type { Viewport } from "./viewport.ts";

/** Degrees of orbit for a drag as long as the picture is high. */
const DRAG_DEGREES = 200;
/** Pixels of wheel that change the distance by a factor of e. */
const WHEEL_PIXELS = 900;
/** Pixels in each of WheelEvent's `deltaMode`s: pixel, line and page. */
const WHEEL_UNITS = [1, 33, 400];

/** Each key moves the camera its own way: left takes it to the picture's left. */
const KEYS: Readonly<Record<string, readonly [axis: "yaw" | "pitch" | "zoom", sign: number]>> = {
  ArrowLeft: ["yaw", 1],
  ArrowRight: ["yaw", -1],
  ArrowUp: ["pitch", 1],
  ArrowDown: ["pitch", -1],
  KeyW: ["zoom", -1],
  KeyS: ["zoom", 1],
};

/** `orbit` leaves the camera aimed where it was; `reframe` changes what is in the picture. */
export type CameraMove = "orbit" | "reframe" | "reset";

function listenToKeys(viewport: Viewport, onMove: (move: CameraMove) => void): void {
  const down = new Set<string>();
  // Time is counted from the events and not from the frames, so a tap between two slow frames still moves the camera.
  let heldMs = { yaw: 0, pitch: 0, zoom: 0 }, countedTo = performance.now();
  const count = (): void => {
    const now = performance.now();
    for (const code of down) heldMs[KEYS[code][0]] += KEYS[code][1] * (now - countedTo);
    countedTo = now;
  };
  viewport.keysHeld = (seconds) => {
    count();
    const { yaw, pitch, zoom } = heldMs, stepMs = 1000 * seconds || 1;
    heldMs = { yaw: 0, pitch: 0, zoom: 0 };
    return { yaw: yaw / stepMs, pitch: pitch / stepMs, zoom: zoom / stepMs };
  };
  addEventListener("keydown", (event) => {
    const forControl = (event.target as Element).closest("select, dialog, input:not([type=checkbox])");
    if (forControl || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.code === "KeyF") onMove("reset");
    if (!Object.hasOwn(KEYS, event.code)) return;
    event.preventDefault();
    onMove(KEYS[event.code][0] === "zoom" ? "reframe" : "orbit");
    count();
    down.add(event.code);
  });
  addEventListener("keyup", (event) => {
    count();
    down.delete(event.code);
  });
  // A key that is let go in another window sends no event here.
  addEventListener("blur", () => down.clear());
}

function listenToPointers(canvas: HTMLCanvasElement, { camera }: Viewport, onMove: (move: CameraMove) => void): void {
  const pointers = new Map<number, PointerEvent>();
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  });
  for (const name of ["pointerup", "pointercancel"] as const) {
    canvas.addEventListener(name, (event) => pointers.delete(event.pointerId));
  }
  canvas.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    pointers.set(event.pointerId, event);
    const right = (event.clientX - last.clientX) / canvas.clientHeight;
    const down = (event.clientY - last.clientY) / canvas.clientHeight;
    const other = [...pointers.values()].find(({ pointerId }) => pointerId !== event.pointerId);
    const panning = event.shiftKey || event.buttons > 1;
    onMove(other || panning ? "reframe" : "orbit");
    if (other) {
      const spread = (from: PointerEvent): number =>
        Math.max(1, Math.hypot(from.clientX - other.clientX, from.clientY - other.clientY));
      camera.zoom(spread(last) / spread(event));
      camera.pan(-right / 2, down / 2);
    } else if (panning) camera.pan(-right, down);
    else camera.orbit(right * DRAG_DEGREES, down * DRAG_DEGREES);
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    onMove("reframe");
    // A pinch on a trackpad arrives as small turns of the wheel with Ctrl held.
    const pixels = event.deltaY * WHEEL_UNITS[event.deltaMode] * (event.ctrlKey ? 8 : 1);
    camera.zoom(Math.exp(clamp(pixels / WHEEL_PIXELS, -1, 1)));
  }, { passive: false });
  canvas.addEventListener("dblclick", () => onMove("reset"));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
}

/** `onMove` is told before each move is made. */
export function listenToCameraInput(
  canvas: HTMLCanvasElement,
  viewport: Viewport,
  onMove: (move: CameraMove) => void,
): void {
  listenToKeys(viewport, onMove);
  listenToPointers(canvas, viewport, onMove);
}
