import type { TrackedFrame } from "../solve/body-tracker.ts";
import { personStatesOf, type RoomFrame, toEvents, toPeopleFrame } from "../solve/room/frame.ts";
import type { SensorPose } from "../solve/room/options.ts";
import { Room } from "../solve/room/room.ts";
import type { Source } from "./presence.ts";
import type { StageSettings } from "./protocol.ts";
import { ROOM_LINGER_MS, type RoomUpdate } from "./room-feed.ts";

/** Where the room's frames go, and how many are listening to them. */
export interface RoomSink {
  readonly listeners: number;
  update(update: RoomUpdate, json: Uint8Array, now: number): void;
}

const encoder = new TextEncoder();

/** The demo's sensor has a height and a tilt of its own, so it only stands where the real one does. */
export function sensorPoseFor(source: Source, { sensor }: StageSettings): SensorPose | undefined {
  if (source !== "demo" || !sensor) return sensor;
  return { position: sensor.position && [sensor.position[0], 0, sensor.position[2]], yaw: sensor.yaw };
}

/** The room of a stage. It is worked out only while someone listens. `now` is in milliseconds. */
export class StageRoom {
  sink: RoomSink;
  #forward: ((frame: RoomFrame) => void) | undefined;
  #room: Room | undefined;
  #heardAt = -Infinity;
  #feedHasPeople = false;
  /** Seconds: the last frame's time, and how far that was ahead of the stage's timeline. */
  #time = -Infinity;
  #offset = 0;

  constructor(sink: RoomSink) {
    this.sink = sink;
  }

  /** Gives each frame to `forward` too. Whoever had them before is told that everyone has left. */
  forwardTo(forward: ((frame: RoomFrame) => void) | undefined, now: number): void {
    this.empty(now);
    this.#forward = forward;
  }

  /** Makes the next frame follow this time, at which another copy of the stage left off. */
  resumeFrom(time: number): void {
    this.#time = Math.max(this.#time, time);
  }

  /** `offset` is how far the frame's poses are ahead of the timeline, so that both feeds have the same times. */
  see(tracked: TrackedFrame, source: Source, settings: StageSettings, offset: number, now: number): void {
    if (this.sink.listeners > 0) this.#heardAt = now;
    if (!this.#forward && now - this.#heardAt > ROOM_LINGER_MS) return this.empty(now);
    const { raw, smoothing, zones } = settings;
    const roomSettings = { raw, smoothing, zones, sensor: sensorPoseFor(source, settings), live: true };
    const room = this.#room ??= new Room(roomSettings);
    room.settings = roomSettings;
    this.#offset = Math.max(this.#offset, offset, this.#time - tracked.time);
    this.#send({ ...room.push(tracked)[0], time: tracked.time + this.#offset }, now);
  }

  /** Everyone leaves, at `time` on the timeline or else with the last frame. */
  empty(now: number, time = -Infinity): void {
    const frame = this.#room?.empty(Math.max(this.#time, time + this.#offset));
    this.#room = undefined;
    if (frame) this.#send(frame, now);
  }

  #send(frame: RoomFrame, now: number): void {
    this.#time = frame.time;
    this.#forward?.(frame);
    // The feed is not kept up for nobody, but it must not be left with people either.
    const isHeard = now - this.#heardAt <= ROOM_LINGER_MS;
    if (!isHeard && !this.#feedHasPeople) return;
    const heard = isHeard ? frame : { ...frame, people: [], events: [] }, peopleFrame = toPeopleFrame(heard);
    const jumps = toEvents(heard).filter(({ type }) => type === "jump"), people = heard.people.length;
    this.#feedHasPeople = people > 0;
    const update = { time: peopleFrame.time, people, standings: personStatesOf(heard.people), jumps };
    this.sink.update(update, encoder.encode(JSON.stringify(peopleFrame)), now);
  }
}
