// All the work that following a path takes beforehand. The result is plain data, so another thread can do it.
import type { Quat } from "../../math/quat.ts";
import { ArcLengthTable, measureCurve, type MeasuredCurve } from "./arc-length-table.ts";
import { buildCurve } from "./curves.ts";
import type { FacingSettings } from "./facing.ts";
import { AT_ORIGIN, pathKnots, type StartTransform } from "./knots.ts";
import { planPass, type Timetable } from "./schedule.ts";
import { MIN_LEG_SECONDS, type Path } from "./schema.ts";

/** The points that each cycle reaches: a pass, or a ping-pong's way out and back. */
export interface Waypoints {
  /** Seconds into the cycle, and indices among the path's points. */
  readonly times: Float64Array;
  readonly indices: Int32Array;
  readonly names: Path["names"];
  /** How many are reached in all cycles together. */
  readonly count: number;
  /** The point reached at 0 s, where that is no part of a cycle; or −1. */
  readonly opening: number;
}

export interface CompiledPath {
  readonly curve: MeasuredCurve;
  readonly timetable: Timetable;
  readonly facing: FacingSettings;
  readonly startRotation: Quat;
  readonly waypoints: Waypoints;
  readonly passes: number;
  readonly pingpong: boolean;
  /** Seconds: the wait at the first point, the same with the way out and the wait at the last, a cycle, and all. */
  readonly firstWait: number;
  readonly outward: number;
  readonly period: number;
  readonly duration: number;
}

/** `path` comes from `pathSchema`. `start` matters to `leadIn`, `lock`, the local frame and a fixed facing. */
export function compilePath(path: Path, start: StartTransform = AT_ORIGIN): CompiledPath {
  const { facing, forward, lookAhead, closed, names } = path;
  const knots = pathKnots(path, start), curve = measureCurve(buildCurve(path.curve, knots));
  const { timetable, arrivals, departures } = planPass(path, knots, new ArcLengthTable(curve));

  const firstWait = knots.waits[0], outward = firstWait + timetable.seconds + knots.waits.at(-1)!;
  // A pass that takes no time would loop infinitely often.
  const passes = path.loop === "none" || outward < MIN_LEG_SECONDS ? 1 : path.passes ?? Infinity;
  const pingpong = path.loop === "pingpong" && passes > 1, period = outward + (pingpong ? timetable.seconds : 0);
  const inAllPasses = (perCycle: number, onWayOut: number): number =>
    pingpong && passes < Infinity ? Math.floor(passes / 2) * perCycle + passes % 2 * onWayOut : passes * perCycle;

  const reach = (knot: number, time: number): { index: number; time: number }[] =>
    knots.indices[knot] < 0 ? [] : [{ index: knots.indices[knot], time }];
  const out = arrivals.flatMap((time, knot) => knot > 0 ? reach(knot, firstWait + time) : []);
  const back = departures.slice(0, -1).flatMap((time, knot) => reach(knot, period - time)).reverse();
  // A pass that ends where the next begins reaches that point once.
  const continues = pingpong || knots.returns;
  const reached = pingpong ? [...out, ...back] : continues ? out : [...reach(0, 0), ...out];
  return {
    curve,
    timetable,
    facing: { facing, forward, lookAhead, closed, curve: path.curve },
    startRotation: start.rotation,
    waypoints: {
      times: Float64Array.from(reached, ({ time }) => time),
      indices: Int32Array.from(reached, ({ index }) => index),
      names,
      count: inAllPasses(reached.length, out.length),
      opening: continues ? knots.indices[0] : -1,
    },
    passes,
    pingpong,
    firstWait,
    outward,
    period,
    duration: inAllPasses(period, outward),
  };
}
