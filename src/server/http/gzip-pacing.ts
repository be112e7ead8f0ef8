import { clamp } from "../../math/scalar.ts";
import { sliceTimer, yieldToEventLoop } from "../time.ts";

/** Bytes. Between these, a slice of gzip is kept to about a quarter of a millisecond. */
const MIN_PACKED_SLICE = 64, MAX_PACKED_SLICE = 4096;

/** By the first byte alone, which may be all that has arrived. */
export const beginsGzip = (bytes: Uint8Array | undefined): boolean => bytes?.[0] === 0x1f;

/** For a body that the main thread unpacks: a slice of gzip may stand for a thousand times as much work. */
export async function* pacedIfPacked(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let isPacked: boolean | undefined, size = MIN_PACKED_SLICE;
  const isDue = sliceTimer();
  for await (const bytes of body) {
    if (!(isPacked ??= beginsGzip(bytes))) yield bytes;
    for (let at = 0; isPacked && at < bytes.length;) {
      const began = performance.now();
      yield bytes.subarray(at, at += size);
      size = clamp(performance.now() - began < 0.25 ? 2 * size : size >> 1, MIN_PACKED_SLICE, MAX_PACKED_SLICE);
      if (isDue()) await yieldToEventLoop();
    }
  }
}
