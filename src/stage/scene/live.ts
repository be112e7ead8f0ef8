// The people in front of the sensor, as a scene's live tracks see them. With their foot locks, this is the only part
// of a scene that depends on earlier frames.
import { POSE_STRIDE, ROW_CLOCK } from "../../kernels/layout.ts";
import { poseFloats, type PoseRows } from "../../pose/chunk.ts";

/** Seconds over which a person takes a track over, and gives it up. */
const FADE_SECONDS = 0.25;

export interface Capture {
  readonly people: LivePeople;
  /** As the retargeting options `raw` and `root: "in-place"`. */
  readonly raw: boolean;
  readonly inPlace: boolean;
}

export class LivePerson {
  /** Their latest pose row. It stays while they fade out. */
  readonly row = new Float32Array(POSE_STRIDE);
  /** 0 to 1. */
  presence = 0;
  inView = true;
  /** Seconds of capture since the scene was last posed, and whether their filters started afresh in that time. */
  elapsed = 0;
  fresh = true;

  constructor(readonly id: string) {}
}

export class LivePeople {
  /** Nobody changes seats when another leaves. */
  readonly #seats: (LivePerson | undefined)[] = [];

  find(who: number | string): LivePerson | undefined {
    return typeof who === "number" ? this.#seats[who] : this.#seats.find((person) => person?.id === who);
  }

  /** Takes one frame of capture. An empty one sends everybody away. */
  see(poses: readonly { readonly id: string; readonly pose: PoseRows }[]): void {
    for (const person of this.#seats) if (person) person.inView = poses.some(({ id }) => id === person.id);
    for (const { id, pose } of poses) {
      const row = poseFloats(pose), free = this.#seats.findIndex((person) => !person?.inView);
      const person = this.find(id) ?? (this.#seats[free < 0 ? this.#seats.length : free] = new LivePerson(id));
      person.row.set(row);
      person.elapsed += row[ROW_CLOCK];
      person.fresh ||= row[ROW_CLOCK + 1] > 0;
    }
  }

  /** Call before the scene is posed, with the seconds since it last was. */
  fade(seconds: number): void {
    this.#seats.forEach((person, seat) => {
      if (!person) return;
      const change = person.inView ? Math.max(seconds, person.elapsed) : -seconds;
      person.presence = Math.min(person.presence + change / FADE_SECONDS, 1);
      if (!person.inView && person.presence <= 0) this.#seats[seat] = undefined;
    });
  }

  /** Call after. */
  posed(): void {
    for (const person of this.#seats) {
      if (!person) continue;
      person.elapsed = 0;
      person.fresh = false;
    }
  }
}
