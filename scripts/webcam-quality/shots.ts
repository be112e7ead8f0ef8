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
  jacks: {
    about: "Jumping jacks, before a level camera on a desk",
    clip: "rigs/awkward/cmu_jumping_jacks.bvh",
    from: 0.1,
    to: 4.1,
    camera: { width: 640, height: 480, verticalFov: 50, position: [0.4, 1.1, 3], target: [0, 1.1, 0] },
  },
  squats: {
    about: "Two squats, filmed upright by a phone that looks 5° up",
    clip: "sensors/azure_squats.csv.gz",
    from: 5.5,
    to: 10.5,
    camera: { width: 360, height: 640, verticalFov: 65, position: [0.3, 0.7, 2.2], target: [0, 0.91, -0.2] },
  },
  hurdle: {
    about: "A step over a hurdle, 25° to one side of a camera that looks 6° down",
    clip: "truth/m02_s01.json.gz",
    from: 0,
    to: 1.8,
    camera: { width: 640, height: 360, verticalFov: 41, position: [-1.4, 1.3, 3], target: [0, 0.95, 0] },
  },
};
