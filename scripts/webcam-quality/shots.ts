// What is filmed, and from where.
import type { Vector } from "../quality/math.ts";

/** A pinhole with no roll, in the clip's space: metres, +Y up, the floor at 0. */
export interface Camera {
  /** Pixels. */
  readonly width: number;
  readonly height: number;
  /** Degrees. */
  readonly verticalFov: number;
  readonly position: Vector;
  readonly target: Vector;
}

export interface Shot {
  readonly about: string;
  /** In the data folder. */
  readonly clip: string;
  /** Seconds of the clip. */
  readonly from: number;
  readonly to: number;
  readonly camera: Camera;
}

export const MODEL = "rigs/unreal_names_male.glb";
export const FPS = 30;

export const SHOTS: Readonly<Record<string, Shot>> = {
  jumps: {
    about: "Two forward jumps, 1.6 m in all, toward a level camera 35° to one side",
    clip: "clips/cmu_01_01.bvh",
    from: 0.3,
    to: 4.7,
    camera: { width: 640, height: 480, verticalFov: 48, position: [2.1, 1, 3.75], target: [0, 1, 0.75] },
  },
  turn: {
    about: "A jump with a quarter turn, before a camera that looks 8° down",
    clip: "clips/cmu_91_48.fbx",
    from: 0.2,
    to: 3.6,
    camera: { width: 640, height: 360, verticalFov: 43, position: [-1.5, 1.5, -3.5], target: [0, 1, -0.4] },
  },
};
