// An orbit camera over time. Input moves a goal, and the picture eases after it. It reads no clock and no device.
import type { z } from "zod";
import { parseOrRefuse, PosewireError, quote } from "../errors.ts";
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import { clamp } from "../math/scalar.ts";
import type { Vec3 } from "../math/vec3.ts";
import { cameraSchema, cameraView, FRAME_HEIGHT_MM } from "./orbit-view.ts";
import type { CameraState, CameraView, Capsule } from "./orbit-view.ts";

export { cameraSchema, cameraView };
export type { CameraState, CameraView, Capsule };

/** Degrees a second, while an arrow key is held. */
const ORBIT_SPEED = 60;
/** The factor by which the distance changes in a second, while W or S is held. */
const ZOOM_SPEED = 2;

type Range = readonly [min: number, max: number];

export interface OrbitOptions {
  /** Degrees. Without it the camera goes round and round. */
  readonly yaw?: Range;
  /** Degrees; −90 to 90 unless given. */
  readonly pitch?: Range;
  /** Metres; 0.2 to 100 unless given. */
  readonly distance?: Range;
  /** Seconds for the gap between the picture and the goal to halve. 0 is no damping. */
  readonly halfLife?: number;
  /** The same for the look-at transform, which is slower so that a followed bone does not shake the picture. */
  readonly targetHalfLife?: number;
}

export interface CameraStep {
  /** The share of the step for which each key was held, −1 to 1. Positive adds yaw, pitch or distance. */
  readonly held?: { readonly yaw?: number; readonly pitch?: number; readonly zoom?: number };
  /** Where the bone named by `state.follow` is at the step's end, and the way its person faces. */
  readonly followed?: { readonly position: Vec3; readonly rotation: Quat };
  readonly obstacles?: readonly Capsule[];
}

const parse = (state: unknown): CameraState => parseOrRefuse(cameraSchema, state, "invalid-camera", "camera setting");

/** The angle equal to `degrees` that is within half a turn of `near`. */
const nearestAngle = (degrees: number, near: number): number => degrees - 360 * Math.round((degrees - near) / 360);

/**
 * Exponential decay towards a goal that moves steadily from `before` to `after`, solved exactly. Easing towards
 * `after` alone would trail a held key or a walking person by a different amount at each frame rate.
 */
function damp(value: number, before: number, after: number, seconds: number, halfLife: number): number {
  if (halfLife === 0) return after;
  const decays = seconds * Math.LN2 / halfLife;
  const trailing = decays > 0 ? -Math.expm1(-decays) / decays : 1;
  return after + (value - before) * Math.exp(-decays) - (after - before) * trailing;
}

export class OrbitCamera {
  readonly #options: Required<OrbitOptions>;
  /** In both, yaw counts whole turns, so that easing never goes the long way round. */
  #goal: CameraState;
  #shown: CameraState;
  #obstacles: readonly Capsule[] = [];

  constructor(state: z.input<typeof cameraSchema> = {}, options: OrbitOptions = {}) {
    this.#options = {
      yaw: options.yaw ?? [-Infinity, Infinity],
      pitch: options.pitch ?? [-90, 90],
      distance: options.distance ?? [0.2, 100],
      halfLife: options.halfLife ?? 0.06,
      targetHalfLife: options.targetHalfLife ?? 0.2,
    };
    for (const [name, value] of Object.entries(this.#options)) {
      if (typeof value === "number" ? value >= 0 : value[0] <= value[1]) continue;
      const remedy = typeof value === "number" ? "give 0 or more seconds" : "give the least value first";
      throw new PosewireError("invalid-camera", `The camera option "${name}" is ${quote(value)}: ${remedy}.`);
    }
    const start = parse(state);
    this.#shown = this.#goal = this.#clamped({ ...start, yaw: this.#unwrapYaw(start.yaw, start.yaw) });
  }

  /** Where the camera is heading: the value to save or publish. */
  get state(): CameraState {
    return { ...this.#goal, yaw: nearestAngle(this.#goal.yaw, 180) };
  }

  /** Heads for a saved or published state, or for part of one. */
  set(changes: z.input<typeof cameraSchema>): void {
    const state = parse({ ...this.state, ...changes });
    this.#goal = this.#clamped({ ...state, yaw: this.#unwrapYaw(state.yaw, this.#goal.yaw) });
  }

  /** Arrives at the goal at once. */
  cut(): void {
    this.#shown = this.#goal;
  }

  /** Degrees. */
  orbit(yaw: number, pitch: number): void {
    if (!Number.isFinite(yaw + pitch)) return;
    // Rising starts from where the floor holds the camera, so there is no slack to take up first.
    const slack = pitch > 0 ? cameraView(this.#goal).lifted : 0;
    this.#goal = this.#clamped({ ...this.#goal, yaw: this.#goal.yaw + yaw, pitch: this.#goal.pitch + slack + pitch });
  }

  /** Multiplies the distance. */
  zoom(factor: number): void {
    if (!(factor > 0)) return;
    const slack = factor > 1 ? cameraView(this.#goal, this.#obstacles).pushed : 0;
    this.#goal = this.#clamped({ ...this.#goal, distance: (this.#goal.distance + slack) * factor });
  }

  /** Slides the camera to the picture's right and up, in picture heights. */
  pan(right: number, up: number): void {
    if (!Number.isFinite(right + up)) return;
    const { pan, distance, focalLength } = this.#goal;
    const metres = distance * FRAME_HEIGHT_MM / focalLength, [, reach] = this.#options.distance;
    const slid = (from: number, by: number): number => clamp(from + by * metres, -reach, reach);
    this.#goal = { ...this.#goal, pan: [slid(pan[0], right), slid(pan[1], up)] };
  }

  /** Lets `seconds` pass and gives the view at their end. */
  advance(seconds: number, { held = {}, followed, obstacles = [] }: CameraStep = {}): CameraView {
    const step = seconds > 0 && seconds < Infinity ? seconds : 0;
    const before = this.#goal;
    this.#obstacles = obstacles;
    this.orbit((held.yaw ?? 0) * ORBIT_SPEED * step, (held.pitch ?? 0) * ORBIT_SPEED * step);
    this.zoom(ZOOM_SPEED ** ((held.zoom ?? 0) * step));
    if (before.follow && followed?.position.every(Number.isFinite)) {
      const targetRotation = before.follow.turn ? quat.normalize(followed.rotation) : before.targetRotation;
      this.#goal = { ...this.#goal, target: followed.position, targetRotation };
    }
    this.#shown = this.#eased(before, step);
    return cameraView(this.#shown, obstacles);
  }

  #eased(before: CameraState, seconds: number): CameraState {
    const { halfLife, targetHalfLife } = this.#options, shown = this.#shown, goal = this.#goal;
    const ease = (read: (state: CameraState) => number, life = halfLife): number =>
      damp(read(shown), read(before), read(goal), seconds, life);
    const target = (axis: number): number => ease((state) => state.target[axis], targetHalfLife);
    const rotationPart = (part: number): number =>
      ease(({ targetRotation: q }) => quat.dot(q, shown.targetRotation) < 0 ? -q[part] : q[part], targetHalfLife);
    return {
      target: [target(0), target(1), target(2)],
      targetRotation: quat.normalize([rotationPart(0), rotationPart(1), rotationPart(2), rotationPart(3)]),
      height: ease((state) => state.height, targetHalfLife),
      yaw: ease((state) => state.yaw),
      pitch: ease((state) => state.pitch),
      // Zooming is felt as a ratio.
      distance: Math.exp(ease((state) => Math.log(state.distance))),
      focalLength: Math.exp(ease((state) => Math.log(state.focalLength))),
      pan: [ease((state) => state.pan[0]), ease((state) => state.pan[1])],
      follow: goal.follow,
    };
  }

  /** `yaw`, plus or minus whole turns, nearest to its limits or, without any, nearest `otherwise`. */
  #unwrapYaw(yaw: number, otherwise: number): number {
    const middle = (this.#options.yaw[0] + this.#options.yaw[1]) / 2;
    return nearestAngle(yaw, Number.isFinite(middle) ? middle : otherwise);
  }

  #clamped(state: CameraState): CameraState {
    const { yaw, pitch, distance } = this.#options;
    return {
      ...state,
      yaw: clamp(state.yaw, ...yaw),
      pitch: clamp(clamp(state.pitch, ...pitch), -90, 90),
      distance: clamp(clamp(state.distance, ...distance), 0.01, 1e4),
    };
  }
}
