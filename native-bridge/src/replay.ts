// A recording in the sensor's place.
import { createReadStream } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type Kinect2Frame, SENSOR_RATE } from "../../src/capture/frame.ts";
import { readFrames } from "../../src/capture/read.ts";
import { frameFromChunk } from "../../src/capture/write.ts";
import { PosewireError } from "../../src/errors.ts";

const FILE_FAULTS: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file. Check the path.",
  EISDIR: "it is a folder. Name a recording inside it.",
  EACCES: "you may not read it. Check its permissions.",
};

/**
 * The file's frames, read as they are needed. With `loop` they never end, and their times run on from lap to lap.
 * `warn` hears of the first lap's faults.
 */
export async function* recordedFrames(
  path: string,
  loop: boolean,
  warn: (message: string) => void,
): AsyncGenerator<Kinect2Frame, void> {
  const onWarning = (_code: string, message: string): void => warn(message);
  let lapStart = 0;
  do {
    let lastTime: number | undefined;
    try {
      for await (const chunk of readFrames(createReadStream(path), lapStart === 0 ? { onWarning } : {})) {
        for (let i = 0; i < chunk.times.length; i++) {
          lastTime = lapStart + chunk.times[i];
          yield { ...frameFromChunk(chunk, i), time: lastTime };
        }
      }
      if (lastTime === undefined) {
        throw new PosewireError("no-frames", "it holds no frames. Choose another recording.");
      }
    } catch (error) {
      const { code, message } = error as Error & { code?: string };
      if (code === undefined) throw error;
      throw new PosewireError("bad-recording", `Cannot replay "${path}": ${FILE_FAULTS[code] ?? message}`);
    }
    lapStart = lastTime + 1 / SENSOR_RATE;
  } while (loop);
}

/**
 * Hands over each frame when its time comes, counted from when `connect` resolves. That is called once there is a
 * first frame, so a file that cannot be read is refused without troubling the service.
 */
export async function pace(
  frames: AsyncIterable<Kinect2Frame>,
  connect: () => Promise<void>,
  onFrame: (frame: object, time: number) => void,
): Promise<void> {
  let startedAt: number | undefined;
  for await (const frame of frames) {
    if (startedAt === undefined) {
      await connect();
      startedAt = performance.now();
    }
    // Measured from the start, so that late timers do not add up.
    const wait = startedAt + 1000 * frame.time - performance.now();
    if (wait > 0) await sleep(wait);
    onFrame(frame, frame.time);
  }
}
