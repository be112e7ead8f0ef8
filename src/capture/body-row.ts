// Reading and writing a body's row, for every layout. Positions are still in the file's own unit.
import { BODY_ORIENTATIONS, BODY_POSITIONS, JOINT_COUNT, TRACKED } from "../kernels/body-layout.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";

/** A bit for each joint. */
export const ALL_JOINTS = (1 << JOINT_COUNT) - 1;
export const MAX_ID_LENGTH = 64;

export const positionIn = (row: Float32Array, joint: number): Vec3 => vec3.read(row, BODY_POSITIONS + 4 * joint);
export const isSeen = (row: Float32Array, joint: number): boolean => row[BODY_POSITIONS + 4 * joint + 3] > 0;

export const isId = (text: string): boolean => text.length <= MAX_ID_LENGTH && !/\p{Cc}/u.test(text);

/** A state that a filter has made a fraction of is still between these, or just above. Below the first, it is lost. */
export const MIN_STATE = 0.5, MAX_STATE = 2.5;

/**
 * `state` is twice the confidence. False, and nothing is written, for a lost joint: by its state, by NaN, or by being at
 * the origin, where the sensor puts one.
 */
export function setJoint(row: Float32Array, joint: number, x: number, y: number, z: number, state: number): boolean {
  if (!(Math.abs(x) + Math.abs(y) + Math.abs(z) > 1e-6) || state < MIN_STATE) return false;
  const at = BODY_POSITIONS + 4 * joint;
  row[at] = x;
  row[at + 1] = y;
  row[at + 2] = z;
  row[at + 3] = Math.min(state / 2, TRACKED);
  return true;
}

/** Writes nothing for a quaternion that is zero or not finite. */
export function setOrientation(row: Float32Array, joint: number, x: number, y: number, z: number, w: number): void {
  // Rounded first, as the WASM decoder has them.
  x = Math.fround(x), y = Math.fround(y), z = Math.fround(z), w = Math.fround(w);
  const size = Math.sqrt(x * x + y * y + z * z + w * w), at = BODY_ORIENTATIONS + 4 * joint;
  if (!(size > 1e-3 && size < Infinity)) return;
  // What is unit as far as float32 can tell is left alone, so that a recording replays to the bit.
  const scale = Math.abs(size - 1) < 5e-7 ? 1 : 1 / size;
  row[at] = x * scale;
  row[at + 1] = y * scale;
  row[at + 2] = z * scale;
  row[at + 3] = w * scale;
}
