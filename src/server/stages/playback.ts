// Recordings and the simulator, played at their own pace.
import type { FrameChunk } from "../../capture/chunk.ts";
import { SENSOR_RATE } from "../../capture/frame.ts";
import { chunkFromFrames, readFrames } from "../../capture/read.ts";
import { simulateFrames } from "../../capture/simulator/simulator.ts";
import { PosewireError, quote } from "../../errors.ts";
import { readFile } from "../store/files.ts";
import { isMarkedSimulated } from "../store/recording-summary.ts";
import { now, sleep } from "../time.ts";

/** Milliseconds. A recording holds a gap for as long as the bridge was away, which nobody wants to sit through. */
const MAX_GAP_MS = 2000;
/** Milliseconds. Further behind than this, as after the machine has slept, playback carries on rather than catch up. */
const MAX_LAG_MS = 250;

/** A little of a real sensor's noise, so that the smoothing controls have something to show. */
const DEMO_NOISE = 0.3;

/** Frames that can be played from the start any number of times. */
export interface ReplaySource {
  readonly name: string;
  readonly simulated: boolean;
  chunks(): AsyncIterable<FrameChunk> | Iterable<FrameChunk>;
}

export const DEMO: ReplaySource = {
  name: "demo",
  simulated: true,
  *chunks() {
    for (const frame of simulateFrames({ duration: Infinity, noise: DEMO_NOISE })) {
      yield chunkFromFrames(frame, { keepClock: true });
    }
  },
};

export const openReplay = (path: string, name: string): Promise<ReplaySource> => replayOf(() => readFile(path), name);

/** Refuses bytes that do not begin as a recording with frames in it. `read` starts from the beginning at each call. */
export async function replayOf(read: () => AsyncIterable<Uint8Array>, name: string): Promise<ReplaySource> {
  const chunks = (): AsyncGenerator<FrameChunk> => readFrames(read());
  for await (const _ of chunks()) {
    for await (const start of read()) return { name, simulated: isMarkedSimulated(start), chunks };
  }
  throw new PosewireError("empty-recording", `The recording ${quote(name)} has no frames: choose another.`);
}

/**
 * Calls `play` as each frame falls due, until the source has ended or `signal` aborts. Returns the number of frames.
 */
export async function playOnce(
  source: ReplaySource,
  signal: AbortSignal,
  play: (chunk: FrameChunk, frame: number) => void,
): Promise<number> {
  let due = now(), last: number | undefined, frames = 0;
  for await (const chunk of source.chunks()) {
    for (const [frame, time] of chunk.times.entries()) {
      due = Math.max(due + Math.min(1000 * (time - (last ?? time)), MAX_GAP_MS), now() - MAX_LAG_MS);
      last = time;
      await sleep(Math.max(0, due - now()), signal);
      if (signal.aborted) return frames;
      play(chunk, frame);
      frames++;
    }
  }
  // The last frame lasts for one frame interval too.
  await sleep(1000 / SENSOR_RATE, signal);
  return frames;
}
