// A recording on its way to the people in it, with no rig.
import type { InputOptions } from "../capture/options.ts";
import { listWarnings, PosewireError, type Warning, warningsOf } from "../errors.ts";
import type { BodyTracker, TrackerSettings } from "../solve/body-tracker.ts";
import type { RoomFrame } from "../solve/room/frame.ts";
import type { RoomSettings } from "../solve/room/options.ts";
import { RoomTracker } from "../solve/room/room-tracker.ts";
import type { DecodeOptions } from "../text/decode.ts";
import type { PoseSummary } from "./document.ts";
import { chunksOf, type Input, sortInput } from "./input.ts";

export interface RoomJob {
  /** Complete once the batches have been read. */
  readonly summary: PoseSummary;
  /** Readable once. */
  readonly batches: AsyncIterable<readonly RoomFrame[]>;
}

export const summaryOf = ({ floor, warnings }: BodyTracker): PoseSummary => ({
  floor: floor.report,
  ...listWarnings(warnings),
});

export async function openRoomJob(
  input: Input,
  settings: RoomSettings & TrackerSettings,
  reading: InputOptions & DecodeOptions,
): Promise<RoomJob> {
  const sorted = await sortInput(input, reading.maxBytes);
  if ("clips" in sorted) {
    throw new PosewireError(
      "no-source-skeleton",
      "Joint positions are those that a sensor measured, and the input is a clip file: give a sensor's recording.",
    );
  }
  const tracker = new RoomTracker(settings),
    warnings: Warning[] = [],
    chunks = chunksOf(sorted.recording, reading, warnings);
  async function* batches(): AsyncGenerator<RoomFrame[]> {
    for await (const chunk of chunks) yield tracker.push(chunk);
    yield tracker.finish();
  }
  return {
    get summary(): PoseSummary {
      const summary = summaryOf(tracker.bodies);
      return { ...summary, ...listWarnings([...warnings, ...warningsOf(summary)]) };
    },
    batches: batches(),
  };
}
