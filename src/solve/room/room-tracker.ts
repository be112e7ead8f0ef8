import type { FrameChunk } from "../../capture/chunk.ts";
import { BodyTracker, type TrackerSettings } from "../body-tracker.ts";
import type { RoomFrame } from "./frame.ts";
import type { RoomSettings } from "./options.ts";
import { Room } from "./room.ts";

/** Chunks of sensor frames in, the room out, where nobody is being posed. It has those whom `follow` and `zone` choose. */
export class RoomTracker {
  readonly bodies: BodyTracker;
  readonly room: Room;

  constructor(settings: RoomSettings & TrackerSettings) {
    this.bodies = new BodyTracker(settings);
    this.bodies.floor.fix(settings.sensor?.floor);
    this.room = new Room(settings);
  }

  /** Returns the frames that are finished. With `live`, those are the chunk's own. */
  push(chunk: FrameChunk): RoomFrame[] {
    return this.#locate(this.bodies.push(chunk));
  }

  /** Returns the frames that were held back for look-ahead. */
  finish(): RoomFrame[] {
    return [...this.#locate(this.bodies.finish()), ...this.room.finish()];
  }

  #locate(chunks: readonly FrameChunk[]): RoomFrame[] {
    const frames: RoomFrame[] = [];
    for (const chunk of chunks) {
      for (let frame = 0; frame < chunk.times.length; frame++) {
        const tracked = this.bodies.observe(chunk, frame);
        frames.push(...this.room.push(tracked, tracked.chosen));
      }
    }
    return frames;
  }
}
