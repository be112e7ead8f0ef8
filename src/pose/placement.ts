// A place and a heading on the floor. It is also the move that takes the origin there: a turn about Y, then a shift.
import { BONE_COUNT, POSE_ROOT, POSE_ROTATIONS } from "../kernels/layout.ts";
import type { Quat } from "../math/quat.ts";
import type { Vec3 } from "../math/vec3.ts";

export interface Placement {
  /** Neutral space, in legs. */
  readonly x: number;
  readonly z: number;
  /** Radians from +Z toward +X. */
  readonly heading: number;
}

export const ORIGIN: Placement = { x: 0, z: 0, heading: 0 };

export const rotationOf = ({ heading }: Placement): Quat => [0, Math.sin(heading / 2), 0, Math.cos(heading / 2)];

/** A rotation's twist about Y. It is steady under any lean short of upside down. */
export const headingOf = (q: ArrayLike<number>, at = 0): number => 2 * Math.atan2(q[at + 1], q[at + 3]);

export function placePoint({ x, z, heading }: Placement, point: Vec3): Vec3 {
  const cos = Math.cos(heading), sin = Math.sin(heading);
  return [x + cos * point[0] + sin * point[2], point[1], z - sin * point[0] + cos * point[2]];
}

/** `inner` acts first. */
export function compose(outer: Placement, inner: Placement): Placement {
  const [x, , z] = placePoint(outer, [inner.x, 0, inner.z]);
  return { x, z, heading: outer.heading + inner.heading };
}

export function invert({ x, z, heading }: Placement): Placement {
  return compose({ x: 0, z: 0, heading: -heading }, { x: -x, z: -z, heading: 0 });
}

/** The first `share` of a move that is made at a steady speed and rate of turn. */
export function partOf({ x, z, heading }: Placement, share: number): Placement {
  const chord = Math.abs(heading) < 1e-6 ? share : Math.sin(share * heading / 2) / Math.sin(heading / 2);
  const [partX, , partZ] = placePoint({ x: 0, z: 0, heading: (share - 1) * heading / 2 }, [chord * x, 0, chord * z]);
  return { x: partX, z: partZ, heading: share * heading };
}

/** Moves the whole neutral pose at `pose`. */
export function placePose(placement: Placement, rows: Float32Array, pose = 0): void {
  const root = pose + POSE_ROOT, [, sin, , cos] = rotationOf(placement);
  rows.set(placePoint(placement, [rows[root], rows[root + 1], rows[root + 2]]), root);
  for (let at = pose + POSE_ROTATIONS; sin !== 0 && at < pose + POSE_ROTATIONS + 4 * BONE_COUNT; at += 4) {
    const x = rows[at], y = rows[at + 1], z = rows[at + 2], w = rows[at + 3];
    rows[at] = cos * x + sin * z;
    rows[at + 1] = cos * y + sin * w;
    rows[at + 2] = cos * z - sin * x;
    rows[at + 3] = cos * w - sin * y;
  }
}
