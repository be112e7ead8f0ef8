// The floor of a clip whose file does not say where it is.
import * as N from "../../kernels/normalize-layout.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";

/** Frames that are looked at to find the floor. */
export const SURVEYED_FRAMES = 200;
/** The share of frames in which the lower ankle may be under its standing height. */
const BELOW_FLOOR = 0.1;

/** Where each frame starts in `footings`. */
export const footingOffsets = ({ length }: Float32Array): number[] =>
  Array.from({ length: length / N.FOOTING_STRIDE }, (_, i) => i * N.FOOTING_STRIDE);

/** Where the lower ankle mostly comes down to along `up`, in legs. */
export function floorAlong(up: Vec3, footings: Float32Array): number {
  const heights = footingOffsets(footings).map((row) =>
    Math.min(...[0, N.FOOTING_SIDE].map((side) => vec3.dot(vec3.read(footings, row + side + N.FOOTING_ANKLE), up)))
  );
  return heights.sort((a, b) => a - b)[Math.floor(BELOW_FLOOR * heights.length)];
}
