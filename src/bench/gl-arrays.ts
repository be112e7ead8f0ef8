/**
 * A vector, quaternion or matrix for gl-matrix, which is faster on plain arrays than on its default Float32Array. The
 * array starts with a fraction, so that V8 holds every one as doubles and the library sees a single kind.
 */
export function doubles(values: ArrayLike<number>): number[] {
  const array = [0.5];
  for (let i = 0; i < values.length; i++) array[i] = values[i];
  return array;
}
