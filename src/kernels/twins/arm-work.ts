// The working values of `keepContacts`, and the arms' probes: the points of each arm that are kept outside the body.
import * as A from "../arms-layout.ts";
import * as L from "../layout.ts";
import { inverseLength } from "./arithmetic.ts";
import { LIMB_END, LIMB_ROOT, LIMB_STRIDE, LIMB_UPPER } from "./limbs.ts";
import { boneAt } from "./segments.ts";
import { addRotated } from "./volumes.ts";

const { SHAPE_PALM, VOLUME_COUNT } = A;
const { END, SIZE_UPPER } = L;

// Offsets into `values`. Probes are in the order of kernels/arms-layout.ts, three numbers each.
export const BODY_PROBE_COUNT = 8, PROBE_COUNT = 12;
export const ELBOW = 0, WRIST = 12, PALM = 18, CROSSING = 24;
export const PROBES = 0;
export const SOURCE_PROBES = 3 * PROBE_COUNT;
/** Per hand: where on the body it is to rest. Then the way from the right hand to the left, where they meet. */
export const RESTS = SOURCE_PROBES + 3 * PROBE_COUNT;
export const APART = RESTS + 6;
/** The weights of those: the left hand's, the right hand's, and their meeting's. */
export const RESTING = APART + 3;
export const MEETING = RESTING + 2;
/** Per probe: how deep it is, and the way out, of any length. */
export const DEPTHS = MEETING + 1;
export const NORMALS = DEPTHS + PROBE_COUNT;
/** Three spare vectors. */
export const U = NORMALS + 3 * PROBE_COUNT, V = U + 3, W = V + 3;

/** "Source" is the reference body in the same pose, which stands for the performer. */
export class ArmWork {
  readonly limbs = new Float64Array(4 * LIMB_STRIDE);
  readonly centres = new Float64Array(3 * VOLUME_COUNT);
  readonly sourceCentres = new Float64Array(3 * VOLUME_COUNT);
  readonly values = new Float64Array(W + 3);
}

export const lengthAt = (values: Float64Array, at: number): number =>
  Math.sqrt(values[at] * values[at] + values[at + 1] * values[at + 1] + values[at + 2] * values[at + 2]);

export function normalizeAt(values: Float64Array, at: number): void {
  const k = inverseLength(values[at], values[at + 1], values[at + 2]);
  values[at] *= k, values[at + 1] *= k, values[at + 2] *= k;
}

/** `limbs` has been located on `body`. */
// deno-fmt-ignore
export function placeProbes(
  poses: Float32Array, pose: number, body: Float32Array, shape: Float32Array, { limbs, values }: ArmWork, probes: number,
): void {
  for (let side = 0; side < 2; side++) {
    const limb = side * LIMB_STRIDE, at = probes + 3 * side;
    for (let c = 0; c < 3; c++) {
      const elbow = limbs[limb + LIMB_ROOT + c] + body[SIZE_UPPER + side] * limbs[limb + LIMB_UPPER + c];
      const wrist = limbs[limb + LIMB_END + c];
      values[at + ELBOW + c] = elbow;
      values[at + ELBOW + 6 + c] = (elbow + wrist) / 2;
      values[at + WRIST + c] = values[at + PALM + c] = wrist;
    }
    addRotated(poses, boneAt(pose, END, side), shape, SHAPE_PALM + side, values, at + PALM);
  }
}
