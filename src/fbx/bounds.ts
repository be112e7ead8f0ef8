import { invalidFbx } from "./limits.ts";

/** What glTF asks of an accessor of positions. Refuses those that are not finite. */
export function accessorBounds(
  vectors: Float32Array,
  place: string,
  hasZero = false,
): { min: number[]; max: number[] } {
  const min = Array(3).fill(hasZero ? 0 : Infinity), max = Array(3).fill(hasZero ? 0 : -Infinity);
  vectors.forEach((value, i) => {
    if (!Number.isFinite(value)) throw invalidFbx(`has the coordinate ${value} in ${place}`);
    min[i % 3] = Math.min(min[i % 3], value);
    max[i % 3] = Math.max(max[i % 3], value);
  });
  return { min, max };
}
