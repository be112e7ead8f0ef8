// A row's arithmetic is one long chain, in which each result waits for the last, and the processor cannot look far
// enough ahead to start on the next row. So a kernel is cut into short passes, and each pass runs over a batch of rows
// before the next does. What a pass leaves for a later one, if the pose has no place for it, is handed on here.
import { address } from "./lanes";

/** Few enough for a batch to stay in the nearest cache. */
export const BATCH_ROWS = 16;
/** Floats for each row. */
const HANDED_STRIDE = 128;
const HANDED = memory.data(4 * BATCH_ROWS * HANDED_STRIDE, 16);

/** The end of the batch that starts at row `from`. */
export function batchEnd(from: i32, end: i32): i32 {
  return min(from + BATCH_ROWS, end);
}

export function handedOn(row: i32): usize {
  return address(HANDED, (row & (BATCH_ROWS - 1)) * HANDED_STRIDE);
}
