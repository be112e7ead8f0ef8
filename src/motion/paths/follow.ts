// A character's way along a path, as a pure function of the seconds since it set off.
import { smoothstep } from "../../math/scalar.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { EventSequence } from "../mover-events.ts";
import type { MoveEvent, Mover, RootState } from "../mover.ts";
import { ArcLengthTable } from "./arc-length-table.ts";
import type { CompiledPath } from "./compile.ts";
import { Facing } from "./facing.ts";
import { arcLengthAt, Progress, writeProgress } from "./schedule.ts";

/** Seconds that a ping-pong takes to turn about, centred on the moment it sets off again. */
const TURN_SECONDS = 0.6;

function eventsOf({ waypoints, period, passes, duration }: CompiledPath): EventSequence {
  const { times, indices, names, count, opening } = waypoints;
  const waypoint = (index: number): Omit<MoveEvent, "time"> => (
    { type: "waypoint", index, ...(names?.[index] ? { name: names[index] } : {}) }
  );
  return new EventSequence({
    opening: opening < 0 ? [] : [{ time: 0, ...waypoint(opening) }],
    cycle: { times, event: (i) => waypoint(indices[i]), start: 0, period, count },
    closing: passes < Infinity ? [{ time: duration, type: "complete" }] : [],
  });
}

export class PathFollower implements Mover {
  readonly duration: number;
  /** Metres along the curve, once. */
  readonly length: number;
  readonly table: ArcLengthTable;

  readonly #path: CompiledPath;
  readonly #facing: Facing;
  readonly #events: EventSequence;
  // What `#seek` found: the cycle, the seconds into it, and whether that is on the way back.
  #cycle = 0;
  #within = 0.5;
  #back = false;
  readonly #progress = new Progress();

  constructor(path: CompiledPath) {
    this.#path = path;
    this.table = new ArcLengthTable(path.curve);
    this.#facing = new Facing(path.facing, this.table, path.startRotation);
    this.#events = eventsOf(path);
    this.length = this.table.length;
    this.duration = path.duration;
  }

  /** Before 0 it stands at the start, and after `duration` at the end. */
  at(time: number, out: RootState): RootState {
    const progress = this.#progress;
    out.present = true;
    out.distance = this.distanceAt(time);
    out.speed = time < 0 ? 0 : progress.speed;
    this.table.writePoint(progress.u, out.position);
    this.#facing.write(progress.u, this.#sign(), this.#turn(), out.position, out.rotation);
    return out;
  }

  distanceAt(time: number): number {
    const { timetable, pingpong } = this.#path, progress = this.#progress;
    writeProgress(timetable, this.table, this.#seek(time), progress);
    const travelled = this.#back ? 2 * timetable.travelled - progress.travelled : progress.travelled;
    return this.#cycle * (pingpong ? 2 : 1) * timetable.travelled + travelled;
  }

  meanSpeed(from: number, to: number): number {
    return (this.distanceAt(to) - this.distanceAt(from)) / (to - from);
  }

  /** Metres along the curve, if its point and tangent there are all that the root takes. */
  plainArcLengthAt(time: number): number | undefined {
    const inPass = this.#seek(time), isPlain = this.#facing.followsTangent && this.#turn() === 0;
    return isPlain ? arcLengthAt(this.#path.timetable, this.table, inPass) : undefined;
  }

  /** The root's rotation, given the curve's tangent at `plainArcLengthAt(time)`. */
  writeRotation(time: number, tangent: Vec3, out: Float64Array): void {
    this.#seek(time);
    this.#facing.writeAlong(tangent, this.#sign(), out);
  }

  eventsBetween(from: number, to: number, most?: number): readonly MoveEvent[] {
    return this.#events.between(from, to, most);
  }

  /** Gives the time in the timetable's one pass. */
  #seek(time: number): number {
    const { passes, pingpong, firstWait, outward, period } = this.#path;
    const ended = time >= this.duration, now = time > 0 ? time : 0;
    const lastPass = passes - 1, lastCycle = Math.floor(lastPass / (pingpong ? 2 : 1));
    const cycle = this.#cycle = Math.min(ended ? Infinity : Math.floor(now / period) || 0, lastCycle);
    const within = this.#within = ended ? Infinity : Math.max(now - cycle * period, 0);
    this.#back = pingpong && within > outward && 2 * cycle < lastPass;
    return this.#back ? period - within : within - firstWait;
  }

  /** 1 on the way out and −1 on the way back. Back at the first point, it waits facing the way it came. */
  #sign(): number {
    const { pingpong, firstWait } = this.#path;
    return this.#back || pingpong && this.#cycle > 0 && this.#within <= firstWait ? -1 : 1;
  }

  /**
   * The progress of an about-turn, as `Facing.write` takes it. Three departures can fall near a cycle: those of its two
   * passes, and the first of the next cycle.
   */
  #turn(): number {
    const { timetable, passes, pingpong, firstWait, outward, period } = this.#path;
    if (!pingpong) return 0;
    const half = Math.min(TURN_SECONDS, timetable.seconds) / 2;
    for (let i = 0; i < 3; i++) {
      const pass = 2 * this.#cycle + i, late = this.#within - (i === 1 ? outward : firstWait + i / 2 * period);
      if (pass > 0 && pass < passes && Math.abs(late) < half) {
        return smoothstep(-half, half, late) - (late > 0 ? 1 : 0);
      }
    }
    return 0;
  }
}
