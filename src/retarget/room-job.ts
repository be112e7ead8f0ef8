// A recording on its way to the people in it, with no rig.
import type { InputOptions } from "../capture/options.ts";
import { listWarnings, PosewireError, type Warning, warningsOf } from "../errors.ts";
import type { BodyTracker, TrackerSettings } from "../solve/body-tracker.ts";
import type { LocatedPerson, RoomFrame } from "../solve/room/frame.ts";
import type { RoomSettings } from "../solve/room/options.ts";
import { RoomTracker } from "../solve/room/room-tracker.ts";
import type { DecodeOptions } from "../text/decode.ts";
import type { PoseSummary } from "./document.ts";
import { chunksOf, type Input, sortInput } from "./input.ts";
import { type FrameBlend, Resampler } from "./resampler.ts";

interface RoomJob {
  /** Complete once the batches have been read. */
  readonly summary: PoseSummary;
  /** Readable once. */
  readonly batches: AsyncIterable<readonly RoomFrame[]>;
}

/** Each joint is only as sure as the less sure of the two. */
function blend(a: LocatedPerson, b: LocatedPerson, share: number): LocatedPerson {
  const mix = (from: Float32Array, to: Float32Array): Float32Array =>
    from.map((value, i) => i % 4 === 3 ? Math.min(value, to[i]) : value + share * (to[i] - value));
  const states = a.states.map((state, joint) => Math.min(state, b.states[joint]));
  return { ...a, joints: mix(a.joints, b.joints), raw: mix(a.raw, b.raw), states };
}

/** For tables, which have no events. Within 2% of the way from a frame, that frame is taken as it is. */
const ROOM_BLEND: FrameBlend<RoomFrame> = {
  empty: (time) => ({ time, people: [], events: [] }),
  mix: (near, far, share, time) => ({
    time,
    people: near.people.map((person) => {
      const other = far.people.find(({ id }) => id === person.id);
      return other?.isInView && share > 0.02 ? blend(person, other, share) : person;
    }),
    events: [],
  }),
};

export const summaryOf = ({ floor, warnings }: BodyTracker): PoseSummary => ({
  floor: floor.report,
  ...listWarnings(warnings),
});

export async function openRoomJob(
  input: Input,
  settings: RoomSettings & TrackerSettings & { readonly fps?: number },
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
  const resampler = settings.fps ? new Resampler(settings.fps, ROOM_BLEND) : undefined;
  const atRate = (frames: RoomFrame[]): RoomFrame[] => resampler?.push(frames) ?? frames;
  async function* batches(): AsyncGenerator<RoomFrame[]> {
    for await (const chunk of chunks) yield atRate(tracker.push(chunk));
    yield atRate(tracker.finish());
  }
  return {
    get summary(): PoseSummary {
      const summary = summaryOf(tracker.bodies);
      return { ...summary, ...listWarnings([...warnings, ...warningsOf(summary)]) };
    },
    batches: batches(),
  };
}
