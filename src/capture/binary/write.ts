// Chunks to binary frames. docs/binary.md has the layout.
import { BODY_STRIDE } from "../../kernels/body-layout.ts";
import { joinBytes } from "../../text/bytes.ts";
import { BLOCK_FRAMES, END_TAG, newRecord, PREFIX_BYTES, streamHeader } from "./records.ts";
import type { FrameOrigin } from "../chunk-builder.ts";
import type { FrameChunk } from "../chunk.ts";

export const FRAMES_TAG = "FRMS";

/** A chunk from a reader says where its frames came from, and that is kept. */
type Chunk = FrameChunk & { readonly origins?: readonly FrameOrigin[] };

/** A record has one origin, whose sequence counts up. Returns the end of the run of frames that can share one. */
function endOfRun({ times, origins }: Chunk, from: number): number {
  const last = Math.min(times.length, from + BLOCK_FRAMES);
  if (!origins) return last;
  const { timed, source, sequence } = origins[from];
  let to = from + 1;
  for (; to < last; to++) {
    const next = origins[to], expected = sequence === undefined ? undefined : sequence + to - from;
    if (next.timed !== timed || next.source !== source || next.sequence !== expected) break;
  }
  return to;
}

function framesRecord(chunk: Chunk, from: number, to: number): Uint8Array {
  const { firstBody } = chunk, frames = to - from, first = firstBody[from], bodies = firstBody[to] - first;
  const bodyIds = chunk.ids.slice(first, first + bodies), ids = [...new Set(bodyIds)];
  const { timed = true, source, sequence } = chunk.origins?.[from] ?? {};
  const floorsAt = 2 + 2 * frames, countsAt = floorsAt + 4 * frames, idsAt = countsAt + frames, rowsAt = idsAt + bodies;
  const length = rowsAt + BODY_STRIDE * bodies;
  const record = newRecord(FRAMES_TAG, 4 * length, {
    ids,
    source,
    sequence,
    timed: timed ? undefined : false,
    sensor: chunk.sensor,
  });
  const words = new Uint32Array(record.buffer, PREFIX_BYTES), floats = new Float32Array(record.buffer, PREFIX_BYTES);
  words.set([frames, bodies]);
  new Float64Array(record.buffer, PREFIX_BYTES + 8, frames).set(chunk.times.subarray(from, to));
  floats.set(chunk.floors.subarray(4 * from, 4 * to), floorsAt);
  for (let i = 0; i < frames; i++) words[countsAt + i] = firstBody[from + i + 1] - firstBody[from + i];
  words.set(bodyIds.map((id) => ids.indexOf(id)), idsAt);
  floats.set(chunk.bodies.subarray(BODY_STRIDE * first, BODY_STRIDE * (first + bodies)), rowsAt);
  return record;
}

function* recordsOf(chunk: Chunk): Generator<Uint8Array> {
  for (let from = 0, to = 0; from < chunk.times.length; from = to) {
    to = endOfRun(chunk, from);
    yield framesRecord(chunk, from, to);
  }
}

/** One chunk as a whole stream: a file, or the body of a POST. */
export function chunkToBinary(chunk: Chunk): Uint8Array {
  return joinBytes([
    streamHeader("frames"),
    ...recordsOf(chunk),
    newRecord(END_TAG, 0, { frames: chunk.times.length }),
  ]);
}

/** A recording of any length, in pieces. `readFrames` reads it. */
export async function* writeBinaryFrames(chunks: AsyncIterable<Chunk> | Iterable<Chunk>): AsyncGenerator<Uint8Array> {
  let frames = 0;
  yield streamHeader("frames");
  for await (const chunk of chunks) {
    frames += chunk.times.length;
    yield* recordsOf(chunk);
  }
  yield newRecord(END_TAG, 0, { frames });
}
