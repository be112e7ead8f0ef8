// Who stands where: a character is one instance, and a crowd is an instance for each copy of each route.
import type { Course } from "../../motion/tracks/pace.ts";
import type { PlayerSpec } from "./schema.ts";

export interface Instance {
  readonly id: string;
  /** Copies share theirs. */
  readonly course: Course;
  /** Seconds by which its course is put off, and metres by which it keeps to one side of it. */
  readonly delay: number;
  readonly offsetX: number;
  readonly offsetZ: number;
  /** Added to the height. */
  readonly taller: number;
  /** 0 to 1: how far round its loops are when the others' start, so that a crowd is not in step. */
  readonly stagger: number;
}

/** The n-th of a sequence that covers 0 to 1 evenly, however many are taken. Each irrational `step` gives another. */
const scatter = (n: number, step: number): number => n * step % 1;

/** A player's `n`-th instance. `routeId` is that of its course. */
export function instanceOf(spec: PlayerSpec, n: number, course: Course, routeId: string): Instance {
  const { id, delay } = spec;
  if (!("copies" in spec)) return { id, course, delay, offsetX: 0, offsetZ: 0, taller: 0, stagger: 0 };
  const { copies, every, spread, heightSpread } = spec, copy = n % copies;
  const radius = spread * Math.sqrt(scatter(n, 0.7548776662)), angle = 2 * Math.PI * scatter(n, 0.569840291);
  return {
    id: `${id}/${routeId}${copies > 1 ? `/${copy + 1}` : ""}`,
    course,
    delay: delay + copy * every,
    offsetX: radius * Math.cos(angle),
    offsetZ: radius * Math.sin(angle),
    taller: heightSpread * (2 * scatter(n + 1, Math.SQRT2) - 1),
    stagger: scatter(n, 0.6180339887),
  };
}
