import assert from "node:assert/strict";
import { Quaternion, Vector3 } from "three";
import { RootState } from "../../src/motion/mover.ts";
import { routeOptionsSchema, routeRowsSchema } from "../../src/motion/routes/schema.ts";

export const routeSchema = routeOptionsSchema.extend({ rows: routeRowsSchema });

export const near = (actual, expected, within) =>
  assert(Math.abs(actual - expected) <= within, `${actual} ≠ ${expected}`);
export const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
export const at = (actual, expected, within = 1e-9) =>
  assert(apart(actual, expected) <= within, `${[...actual]} ≠ ${[...expected]}`);
export const turned = (axis, rotation) => new Vector3(...axis).applyQuaternion(new Quaternion(...rotation)).toArray();
export const forward = ({ rotation }) => turned([0, 0, 1], rotation);
export const stateAt = (mover, time) => mover.at(time, new RootState());

/** The events up to `end`, asked for tick by tick. */
export function ticked(mover, end, step) {
  const events = [];
  for (let from = -Infinity, i = 0; from < end; i++) {
    const to = Math.min(i * step, end);
    events.push(...mover.eventsBetween(from, to));
    from = to;
  }
  return events;
}

/** Checks `distance` and `speed` against the positions themselves, within a share of the whole way. */
export function assertOdometer(mover, end, within, steps = 4000) {
  let before = stateAt(mover, 0), walked = 0, integrated = 0, worst = 0;
  for (let i = 1; i <= steps; i++) {
    const now = stateAt(mover, end * i / steps);
    assert(now.distance >= before.distance - 1e-9, `the distance falls at ${end * i / steps} s`);
    walked += Math.hypot(now.position[0] - before.position[0], now.position[2] - before.position[2]);
    integrated += stateAt(mover, end * (i - 0.5) / steps).speed * end / steps;
    worst = Math.max(worst, Math.abs(now.distance - walked), Math.abs(now.distance - integrated));
    before = now;
  }
  assert(walked > 0);
  near(worst / walked, 0, within);
}
