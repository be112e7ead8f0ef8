// A timed route: straight lines between rows of time, position and angles, as a pure function of time.
import { clamp } from "../../math/scalar.ts";
import { EventSequence } from "../mover-events.ts";
import { type MoveEvent, type Mover, type RootState, writeAngles, writeYaw } from "../mover.ts";
import { poolTable } from "../table-pool.ts";
import { unwrappedRows } from "./angles.ts";
import type { RouteSettings } from "./schema.ts";

// A route's table opens with its first and last times, and its mean legs per second.
const START = 0, END = 1, LEG_RATE = 2, ROWS = 3;
// A row is the seven columns, then the metres travelled over the ground.
const TIME = 0, X = 1, Y = 2, Z = 3, YAW = 4, PITCH = 5, ROLL = 6, GROUND = 7, STRIDE = 8;
const NO_EVENTS: readonly MoveEvent[] = Object.freeze([]);

/** A route as plain data. */
export interface CompiledRoute extends Pick<RouteSettings, "before" | "after"> {
  readonly table: Float64Array;
  /** It neither pitches nor rolls. */
  readonly level: boolean;
}

/** The rows come from `routeRowsSchema` or `readRoutes`. */
export function compileRoute(settings: RouteSettings): CompiledRoute {
  const { before, after } = settings, rows = unwrappedRows(settings), start = rows[0][TIME], end = rows.at(-1)![TIME];
  // A single row is a leg that goes nowhere.
  if (rows.length === 1) rows.push(rows[0].with(TIME, end + 1));
  const table = new Float64Array(ROWS + rows.length * STRIDE);
  table.set([start, end, end > start ? (rows.length - 1) / (end - start) : 0]);
  let ground = 0;
  rows.forEach((row, i) => {
    if (i > 0) ground += Math.hypot(row[X] - rows[i - 1][X], row[Z] - rows[i - 1][Z]);
    table.set(row, ROWS + i * STRIDE);
    table[ROWS + i * STRIDE + GROUND] = ground;
  });
  return { table, level: rows.every((row) => row[PITCH] === 0 && row[ROLL] === 0), before, after };
}

export class Route implements Mover {
  readonly #table: Float64Array;
  readonly #at: number;
  readonly #legs: number;
  readonly #level: boolean;
  readonly #holdsBefore: boolean;
  readonly #removed: boolean;
  readonly #loops: boolean;
  #events?: EventSequence;

  constructor({ table, level, before, after }: CompiledRoute) {
    [this.#table, this.#at] = poolTable(table);
    this.#legs = (table.length - ROWS) / STRIDE - 1;
    this.#level = level;
    this.#holdsBefore = before === "hold";
    this.#removed = after === "remove";
    this.#loops = after === "loop" && table[END] > table[START];
  }

  /** The time of the first row. */
  get start(): number {
    return this.#table[this.#at + START];
  }

  /** The time of the last row. */
  get end(): number {
    return this.#table[this.#at + END];
  }

  get duration(): number {
    return this.#loops ? Infinity : this.end;
  }

  /** It keeps no cursor, so a seek costs what a step does. */
  at(time: number, out: RootState): RootState {
    const table = this.#table, at = this.#at, rows = at + ROWS, legs = this.#legs;
    const start = table[at + START], end = table[at + END];
    const laps = this.#lapsAt(time), now = clamp(time - laps * (end - start), start, end);
    const a = this.#rowAt(now), b = a + STRIDE, rate = 1 / (table[b + TIME] - table[a + TIME]);
    const t = (now - table[a + TIME]) * rate, step = table[b + GROUND] - table[a + GROUND], { position } = out;
    position[0] = table[a + X] + t * (table[b + X] - table[a + X]);
    position[1] = table[a + Y] + t * (table[b + Y] - table[a + Y]);
    position[2] = table[a + Z] + t * (table[b + Z] - table[a + Z]);
    const yaw = table[a + YAW] + t * (table[b + YAW] - table[a + YAW]);
    if (this.#level) writeYaw(yaw, out.rotation);
    else {
      const pitch = table[a + PITCH] + t * (table[b + PITCH] - table[a + PITCH]);
      writeAngles(yaw, pitch, table[a + ROLL] + t * (table[b + ROLL] - table[a + ROLL]), out.rotation);
    }
    out.present = time < start ? this.#holdsBefore : time <= end || !this.#removed;
    out.distance = table[a + GROUND] + t * step + (laps > 0 ? laps * table[rows + legs * STRIDE + GROUND] : 0);
    out.speed = time >= start && (time < end || this.#loops) ? step * rate : 0;
    return out;
  }

  distanceAt(time: number): number {
    const table = this.#table, at = this.#at, start = table[at + START], end = table[at + END];
    const laps = this.#lapsAt(time),
      now = clamp(time - laps * (end - start), start, end),
      a = this.#rowAt(now),
      b = a + STRIDE;
    const t = (now - table[a + TIME]) / (table[b + TIME] - table[a + TIME]);
    const earlier = laps > 0 ? laps * table[at + ROWS + this.#legs * STRIDE + GROUND] : 0;
    return table[a + GROUND] + t * (table[b + GROUND] - table[a + GROUND]) + earlier;
  }

  meanSpeed(from: number, to: number): number {
    const table = this.#table, at = this.#at;
    if (from >= table[at + START] && to <= table[at + END]) {
      const a = this.#rowAt(from), b = a + STRIDE;
      if (to <= table[b + TIME]) return (table[b + GROUND] - table[a + GROUND]) / (table[b + TIME] - table[a + TIME]);
    }
    return (this.distanceAt(to) - this.distanceAt(from)) / (to - from);
  }

  eventsBetween(from: number, to: number, most?: number): readonly MoveEvent[] {
    // In any one tick, nothing happens to most of a crowd.
    const { start, end } = this;
    if (to < start || from >= start && to < end || from >= this.duration) return NO_EVENTS;
    const period = end - start;
    if (this.#loops && from >= end) {
      // The margin leaves each close call to the sequence, which alone says on which side of a tick a lap ends.
      const lapStart = start + period * Math.floor((from - start) / period),
        margin = 1e-12 * (Math.abs(to) + Math.abs(start));
      if (from > lapStart + margin && to < lapStart + period - margin) return NO_EVENTS;
    }
    this.#events ??= new EventSequence({
      opening: this.#holdsBefore ? [] : [{ time: start, type: "appear" }],
      cycle: this.#loops
        ? { times: [period], event: () => ({ type: "loop" }), start, period, count: Infinity }
        : undefined,
      closing: this.#loops ? [] : [{ time: end, type: this.#removed ? "remove" : "complete" }],
    });
    return this.#events.between(from, to, most);
  }

  #lapsAt(time: number): number {
    return this.#loops && time >= this.end ? Math.floor((time - this.start) / (this.end - this.start)) : 0;
  }

  /** Where the row that starts the leg at `now` is in the table. */
  #rowAt(now: number): number {
    const table = this.#table, at = this.#at, rows = at + ROWS, legs = this.#legs;
    // Rows are mostly evenly spaced, so start where that would put the time, and gallop from there.
    const guess = Math.min((now - table[at + START]) * table[at + LEG_RATE] | 0, legs - 1), row = rows + guess * STRIDE;
    if (table[row + TIME] <= now && table[row + STRIDE + TIME] > now) return row;
    return rows + findLeg(table, rows, legs, guess, now) * STRIDE;
  }
}

/** The last leg that starts by `time`, in steps that double away from `guess` and then halve. */
function findLeg(table: Float64Array, rows: number, legs: number, guess: number, time: number): number {
  let low = guess, high = guess;
  for (let step = 1; table[rows + low * STRIDE + TIME] > time; step *= 2) {
    high = low - 1;
    low = Math.max(low - step, 0);
  }
  for (let step = 1; high < legs - 1 && table[rows + (high + 1) * STRIDE + TIME] <= time; step *= 2) {
    low = high + 1;
    high = Math.min(high + step, legs - 1);
  }
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (table[rows + middle * STRIDE + TIME] <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}
