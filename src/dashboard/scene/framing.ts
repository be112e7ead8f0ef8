// Keeps everyone in the picture until somebody takes over the camera.
import { DEGREE } from "../../math/scalar.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { CameraState } from "../../motion/orbit-camera.ts";
import { FRAME_HEIGHT_MM } from "../../motion/orbit-view.ts";

/** Where some people stand, and the height of the tallest in metres. */
export interface Group {
  readonly positions: readonly Vec3[];
  readonly height: number;
}

/** Metres: where on the floor the camera looks, at what height, and from how far. */
type Shot = Readonly<Record<"x" | "z" | "height" | "distance", number>>;

/** Metres. */
export const MAX_SHOT_DISTANCE = 1000;
/** Seconds. Slow enough to pass for a camera operator. */
const HALF_LIFE = 0.4;
/** Room to move in, as a share of the distance at which the group only just fits. */
const MARGIN = 1.14;

/** The distance from (x, z) at which the group fits, with raised and outstretched arms. */
function fittingDistance(
  { positions, height }: Group,
  x: number,
  z: number,
  camera: CameraState,
  aspect: number,
): number {
  const tangent = FRAME_HEIGHT_MM / 2 / camera.focalLength, yaw = camera.yaw * DEGREE;
  return Math.max(...positions.map(([px, , pz]) => {
    const nearer = (px - x) * Math.sin(yaw) - (pz - z) * Math.cos(yaw);
    const aside = Math.abs((px - x) * Math.cos(yaw) + (pz - z) * Math.sin(yaw));
    return nearer + Math.max(0.68 * height, (aside + 0.55 * height) / aspect) / tangent;
  }));
}

/** Whether two shots are of characters of about one size. */
const alike = (a: Shot, b: Shot): boolean => Math.abs(Math.log(a.height / b.height)) < 0.05;

export class Framing {
  #goal: Shot | undefined;
  #shown: Shot | undefined;

  /** Frames afresh on the next step. */
  reset(): void {
    this.#goal = this.#shown = undefined;
  }

  /** The camera stays still while the group fits, and moves when someone is about to leave or has become small. */
  step(group: Group, camera: CameraState, aspect: number, seconds: number): Partial<CameraState> {
    const middle = (axis: number): number => {
      const values = group.positions.map((position) => position[axis]);
      return (Math.min(...values) + Math.max(...values)) / 2;
    };
    const x = middle(0), z = middle(2);
    const distance = MARGIN * fittingDistance(group, x, z, camera, aspect);
    const ideal: Shot = { x, z, height: 0.54 * group.height, distance };
    const held = this.#goal;
    const stillGood = held && alike(held, ideal) && held.distance < 1.3 * ideal.distance &&
      Math.hypot(x - held.x, z - held.z) < 0.22 * ideal.distance &&
      fittingDistance(group, held.x, held.z, camera, aspect) < held.distance;
    const goal = this.#goal = stillGood ? held : ideal;

    // A character of another size is a new shot, not a slow zoom.
    const from = this.#shown && held && alike(held, goal) ? this.#shown : goal;
    const eased = (key: keyof Shot): number => goal[key] + (from[key] - goal[key]) * 0.5 ** (seconds / HALF_LIFE);
    const shown = this.#shown = { x: eased("x"), z: eased("z"), height: eased("height"), distance: eased("distance") };
    return {
      target: [shown.x, 0, shown.z],
      height: shown.height,
      distance: Math.min(shown.distance, MAX_SHOT_DISTANCE),
    };
  }
}
