// A crowd reads a small table of each member every frame. As arrays of their own those would lie all over memory, and
// waiting for them would be most of the work, so they are packed in the order in which they are made.

/** Small tables share an array of this many numbers, which is freed with the last of them. */
const POOL_LENGTH = 1 << 15;
let pool = new Float64Array(0), pooled = 0;

/** Where a table is to be read from now on: a small one is copied. */
export function poolTable(table: Float64Array): [home: Float64Array, at: number] {
  const { length } = table;
  if (length > POOL_LENGTH / 4) return [table, 0];
  if (pooled + length > pool.length) [pool, pooled] = [new Float64Array(POOL_LENGTH), 0];
  pool.set(table, pooled);
  return [pool, (pooled += length) - length];
}
