// A timed route: straight lines between rows of time, place and angles, as a pure function of time.
import { EventSequence } from "./mover-events.ts";
import { type MoveEvent, type Mover, type RootState, writeAngles } from "./mover.ts";
import { unwrappedRows } from "./route-angles.ts";
import type { RouteSettings } from "./route-schema.ts";

export * from "./route-schema.ts";

// A row of the table: the seven columns, then the metres travelled over the ground. That is 64 bytes, a cache line.
const TIME = 0, X = 1, Y = 2, Z = 3, YAW = 4, PITCH = 5, ROLL = 6, GROUND = 7, STRIDE = 8;
const NO_EVENTS: readonly MoveEvent[] = Object.freeze([]);

export class Route implements Mover {
  /** The times of the first and last rows. */
  readonly start: number;
  readonly end: number;
  readonly duration: number;

  readonly #table: Float64Array;
  readonly #legs: number;
  readonly #level: boolean;
  readonly #holdsBefore: boolean;
  readonly #removed: boolean;
  readonly #loops: boolean;
  readonly #events: EventSequence;

  /** `settings` comes from `routeSchema`, or is `routeOptionsSchema`'s result with rows from `readRoutes`. */
  constructor(settings: RouteSettings) {
    const rows = unwrappedRows(settings), start = this.start = rows[0][TIME], end = this.end = rows.at(-1)![TIME];
    // A single row is a leg that goes nowhere.
    if (rows.length === 1) rows.push(rows[0].with(TIME, end + 1));
    const table = this.#table = new Float64Array(rows.length * STRIDE);
    let ground = 0;
    rows.forEach((row, i) => {
      if (i > 0) ground += Math.hypot(row[X] - rows[i - 1][X], row[Z] - rows[i - 1][Z]);
      table.set(row, i * STRIDE);
      table[i * STRIDE + GROUND] = ground;
    });
    this.#legs = rows.length - 1;
    this.#level = rows.every((row) => row[PITCH] === 0 && row[ROLL] === 0);
    this.#holdsBefore = settings.before === "hold";
    this.#removed = settings.after === "remove";
    this.#loops = settings.after === "loop" && end > start;
    this.duration = this.#loops ? Infinity : end;

    const period = end - start;
    this.#events = new EventSequence({
      opening: this.#holdsBefore ? [] : [{ time: start, type: "appear" }],
      cycle: this.#loops ? { events: [{ time: period, type: "loop" }], start, period, count: Infinity } : undefined,
      closing: this.#loops ? [] : [{ time: end, type: this.#removed ? "remove" : "complete" }],
    });
  }

  /** It keeps no cursor, so a seek costs what a step does. */
  at(time: number, out: RootState): RootState {
    const table = this.#table, legs = this.#legs, { start, end } = this;
    const laps = this.#loops && time >= end ? Math.floor((time - start) / (end - start)) : 0;
    const wanted = time - laps * (end - start), now = wanted > start ? (wanted < end ? wanted : end) : start;

    // Rows are mostly evenly spaced, so look first where that would put the time, and bisect only on a miss.
    let low = Math.min((now - start) / (end - start) * legs | 0, legs - 1), high = low;
    if (table[low * STRIDE + TIME] > now) low = 0;
    else if (table[(low + 1) * STRIDE + TIME] <= now) high = legs - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (table[middle * STRIDE + TIME] <= now) low = middle;
      else high = middle - 1;
    }

    const a = low * STRIDE, b = a + STRIDE, rate = 1 / (table[b + TIME] - table[a + TIME]);
    const t = (now - table[a + TIME]) * rate,
      step = table[b + GROUND] - table[a + GROUND],
      { position, rotation } = out;
    position[0] = table[a + X] + t * (table[b + X] - table[a + X]);
    position[1] = table[a + Y] + t * (table[b + Y] - table[a + Y]);
    position[2] = table[a + Z] + t * (table[b + Z] - table[a + Z]);
    const yaw = table[a + YAW] + t * (table[b + YAW] - table[a + YAW]);
    if (this.#level) {
      rotation[0] = rotation[2] = 0;
      rotation[1] = Math.sin(yaw / 2);
      rotation[3] = Math.cos(yaw / 2);
    } else {
      const pitch = table[a + PITCH] + t * (table[b + PITCH] - table[a + PITCH]);
      writeAngles(yaw, pitch, table[a + ROLL] + t * (table[b + ROLL] - table[a + ROLL]), rotation);
    }
    out.present = time < start ? this.#holdsBefore : time <= end || !this.#removed;
    out.distance = table[a + GROUND] + t * step + (laps > 0 ? laps * table[legs * STRIDE + GROUND] : 0);
    out.speed = time >= start && time < this.duration ? step * rate : 0;
    return out;
  }

  eventsBetween(from: number, to: number): readonly MoveEvent[] {
    // Most of a crowd is on its first lap, or not there, in any one tick.
    const { start, end } = this;
    if (to < start || from >= start && to < end || from >= this.duration) return NO_EVENTS;
    return this.#events.between(from, to);
  }
}
