// Fits a rounded box to points on a surface, by a quantile loss on their signed distances: most end up just inside it,
// and a few far ones, on an ear or a buckle, pull no harder than near ones.
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { boxBetween, type Volume } from "../volumes.ts";

/** How many times more it costs for a point to be outside the box than as far inside. */
const OUTSIDE_COST = 5;
/** The search's first and last steps, as shares of the box's size. */
const FIRST_STEP = 0.16, LAST_STEP = 0.004;
const MAX_SWEEPS = 8;
const ROUNDNESS = 6;

/** The faces across one axis that stay where they are. */
export interface Ends {
  readonly axis: number;
  readonly low: number;
  readonly high: number;
}

/** `shape` is the low corner, the high corner and the roundness. */
function lossOf(shape: Float64Array, points: Float64Array): number {
  const hx = (shape[3] - shape[0]) / 2, hy = (shape[4] - shape[1]) / 2, hz = (shape[5] - shape[2]) / 2;
  const cx = shape[0] + hx, cy = shape[1] + hy, cz = shape[2] + hz, radius = shape[ROUNDNESS] * Math.min(hx, hy, hz);
  if (!(hx > 0 && hy > 0 && hz > 0 && shape[ROUNDNESS] >= 0 && shape[ROUNDNESS] <= 1)) return Infinity;
  let loss = 0;
  for (let i = 0; i < points.length; i += 3) {
    const x = Math.abs(points[i] - cx) - hx + radius, y = Math.abs(points[i + 1] - cy) - hy + radius;
    const z = Math.abs(points[i + 2] - cz) - hz + radius;
    const squared = (x > 0 ? x * x : 0) + (y > 0 ? y * y : 0) + (z > 0 ? z * z : 0);
    const distance = (squared > 0 ? Math.sqrt(squared) : Math.max(x, y, z)) - radius;
    loss += distance > 0 ? OUTSIDE_COST * distance : -distance;
  }
  return loss;
}

/** A pattern search, from the box round all but the furthest tenth of the points. */
export function fitBox(points: readonly Vec3[], ends?: Ends): Volume {
  const flat = new Float64Array(3 * points.length), shape = new Float64Array(7).fill(0.75);
  points.forEach((point, i) => flat.set(point, 3 * i));
  for (const axis of [0, 1, 2]) {
    const sorted = Float64Array.from(points, (point) => point[axis]).sort(), spare = Math.floor(0.05 * points.length);
    shape[axis] = axis === ends?.axis ? ends.low : sorted[spare];
    shape[axis + 3] = axis === ends?.axis ? ends.high : sorted[points.length - 1 - spare];
  }
  const free = [0, 1, 2, 3, 4, 5, ROUNDNESS].filter((i) => i === ROUNDNESS || i % 3 !== ends?.axis);
  let least = lossOf(shape, flat);
  const improves = (i: number, step: number): boolean => {
    const before = shape[i];
    shape[i] = i === ROUNDNESS
      ? Math.min(before + 1.5 * step, 1)
      : before + step * (shape[i % 3 + 3] - shape[i % 3]) / 2;
    const loss = lossOf(shape, flat);
    if (loss < least) return least = loss, true;
    return shape[i] = before, false;
  };
  for (let step = FIRST_STEP; step >= LAST_STEP; step /= 2) {
    for (let sweep = 0; sweep < MAX_SWEEPS; sweep++) {
      if (free.filter((i) => improves(i, step) || improves(i, -step)).length === 0) break;
    }
  }
  return boxBetween(vec3.read(shape), vec3.read(shape, 3), shape[ROUNDNESS]);
}
