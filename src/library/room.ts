// People in metres, and their events, from a recording or from live frames.
import { splitInputOptions } from "../capture/options.ts";
import { parseOrRefuse } from "../errors.ts";
import type { PoseSummary } from "../retarget/document.ts";
import { openRoomJob, summaryOf } from "../retarget/room-job.ts";
import { solverOptionsSchema } from "../solve/options.ts";
import type { PeopleFrame, RoomEvent } from "../solve/room/document.ts";
import { type RoomFrame, toEvents, toPeopleFrame } from "../solve/room/frame.ts";
import { roomOptionsSchema } from "../solve/room/options.ts";
import { RoomTracker } from "../solve/room/room-tracker.ts";
import { openRecording, type Recording, withFileName } from "./input.ts";
import { LiveFrames } from "./live-frames.ts";
import type { LiveRoomOptions, TrackPeopleOptions } from "./options.ts";

export interface PeopleDocument extends PoseSummary {
  readonly frames: readonly PeopleFrame[];
  readonly events: readonly RoomEvent[];
}

/** A frame's people, and the events that came with it. */
export interface LiveRoomFrame extends PeopleFrame {
  readonly events: readonly RoomEvent[];
}

const optionsSchema = solverOptionsSchema.pick({ raw: true, smoothing: true, live: true, follow: true, zone: true })
  .extend(roomOptionsSchema.shape);
const liveOptionsSchema = optionsSchema.omit({ live: true });

const toLiveFrame = (frame: RoomFrame): LiveRoomFrame => ({ ...toPeopleFrame(frame), events: toEvents(frame) });

/** The people in every frame of a recording, and all their events. Those who are in its last frame do not leave. */
export async function trackPeople(input: Recording, options: TrackPeopleOptions = {}): Promise<PeopleDocument> {
  // To a reader, `sensor` is the kind of sensor. To a stage, it is where that stands.
  const { sensor, ...others } = options, isKind = typeof sensor === "string";
  const [reading, rest] = splitInputOptions({ ...others, sensor: isKind ? sensor : undefined });
  const settings = parseOrRefuse(optionsSchema, isKind ? rest : { ...rest, sensor }, "invalid-option", "option");
  return await withFileName(input, async () => {
    const job = await openRoomJob(await openRecording(input), { ...settings, body: "full" }, reading);
    const frames: PeopleFrame[] = [], events: RoomEvent[] = [];
    for await (const batch of job.batches) {
      for (const frame of batch) frames.push(toPeopleFrame(frame)), events.push(...toEvents(frame));
    }
    return { frames, events, ...job.summary };
  });
}

/** A frame in, its people and events out, looking only backward. Give each sensor its own. */
export class LiveRoom {
  readonly #frames = new LiveFrames();
  readonly #tracker: RoomTracker;

  constructor(options: LiveRoomOptions = {}) {
    const settings = parseOrRefuse(liveOptionsSchema, options, "invalid-option", "option");
    this.#tracker = new RoomTracker({ ...settings, body: "full", live: true });
  }

  /** The floor and the warnings so far. */
  get summary(): PoseSummary {
    return this.#frames.addWarnings(summaryOf(this.#tracker.bodies));
  }

  /** Takes one parsed frame, as `LiveRetargeter` does. */
  push(frame: object): LiveRoomFrame {
    return toLiveFrame(this.#tracker.push(this.#frames.read(frame))[0]);
  }

  /** Call when frames have stopped: everyone leaves. */
  empty(): LiveRoomFrame {
    const { time } = this.#frames;
    return toLiveFrame(this.#tracker.room.empty(time) ?? { time, people: [], events: [] });
  }
}
