// What a recording holds: counted as it is written, or by reading it.
import * as z from "zod";
import type { FrameChunk } from "../../capture/chunk.ts";
import { readFrames } from "../../capture/read.ts";
import { frameDecoder } from "../../kernels/json-decoder.ts";
import { yieldToEventLoop } from "../time.ts";

/** Under a millisecond's reading, between which the stages have their turn. */
const SLICE_BYTES = 32 * 1024;
const HEADER_BYTES = 512;

export const summarySchema = z.object({
  frames: z.int(),
  duration: z.number(),
  people: z.int(),
  simulated: z.boolean(),
});

export type RecordingSummary = z.output<typeof summarySchema>;

export class FrameCounter {
  #frames = 0;
  #people = 0;
  #firstTime = 0;
  #lastTime = 0;

  add({ times, firstBody }: FrameChunk): void {
    for (const [i, time] of times.entries()) {
      if (this.#frames++ === 0) this.#firstTime = time;
      this.#lastTime = time;
      this.#people = Math.max(this.#people, firstBody[i + 1] - firstBody[i]);
    }
  }

  summary(simulated: boolean): RecordingSummary {
    const duration = Math.round((this.#lastTime - this.#firstTime) * 1e3) / 1e3;
    return { frames: this.#frames, duration, people: this.#people, simulated };
  }
}

/** Whether the header at the start of a recording says so. */
export const isMarkedSimulated = (start: Uint8Array): boolean =>
  /^\{"posewire":"recording".*"simulated":true/.test(new TextDecoder().decode(start.subarray(0, HEADER_BYTES)));

/** Reads a recording of any size without holding up the stages. Refuses one that a replay could not finish. */
export async function summarise(file: AsyncIterable<Uint8Array>, signal: AbortSignal): Promise<RecordingSummary> {
  const counter = new FrameCounter();
  let simulated: boolean | undefined;
  async function* slices(): AsyncGenerator<Uint8Array> {
    for await (const bytes of file) {
      simulated ??= isMarkedSimulated(bytes);
      for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
        signal.throwIfAborted();
        yield bytes.subarray(at, at + SLICE_BYTES);
        await yieldToEventLoop();
      }
    }
  }
  for await (const chunk of readFrames(slices(), { decoder: frameDecoder() })) {
    counter.add(chunk);
    // One slice of gzip may hold many chunks.
    await yieldToEventLoop();
  }
  return counter.summary(simulated === true);
}
