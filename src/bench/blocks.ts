// WASM takes its rows a block at a time. Its copies are timed, but like every contender it makes its objects beforehand.
import type { Buffers, Kernels } from "../kernels/kernels.ts";
import { BLOCK_ROWS } from "../kernels/layout.ts";

export const rowsView = (array: Float32Array, stride: number, from: number, count: number): Float32Array =>
  array.subarray(from * stride, (from + count) * stride);

/** Gives what `prepare` made of each block, which it makes again only if the kernels' memory has moved. */
export function blockViews<Views>(
  kernels: Kernels,
  items: number,
  prepare: (buffers: Buffers, from: number, count: number) => Views,
): () => readonly Views[] {
  const starts = Array.from({ length: Math.ceil(items / BLOCK_ROWS) }, (_, i) => i * BLOCK_ROWS);
  let viewed: Buffers | undefined, blocks: Views[] = [];
  return () => {
    if (viewed !== kernels.buffers()) {
      viewed = kernels.buffers();
      blocks = starts.map((from) => prepare(viewed!, from, Math.min(BLOCK_ROWS, items - from)));
    }
    return blocks;
  };
}
