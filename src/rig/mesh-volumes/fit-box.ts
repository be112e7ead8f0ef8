// Fits a rounded box to points on a surface, by a quantile loss on their signed distances: most end up just inside it,
// and a few far ones, on an ear or a buckle, pull no harder than near ones.
import { clamp } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { boxBetween, type Volume } from "../volumes.ts";

/** How many times more it costs for a point to be outside the box than as far inside. */
const OUTSIDE_COST = 6;
/** The search's first and last steps, as shares of the box's size. */
const FIRST_STEP = 0.16, LAST_STEP = 0.005;
/** A gain of less than this for each point, in sizes of the box, is rounding in the mesh and moves no face. */
const NOISE = 1e-4;
const MAX_SWEEPS = 6;
/** A shape is a low corner, a high corner and, at this index, a roundness from 0 to 1. */
const ROUNDNESS = 6;

type Range = readonly [least: number, most: number];

interface FitOptions {
  /** Where the two faces across one axis may lie. Each starts in the middle of its range. */
  readonly ends?: { readonly axis: number; readonly low: Range; readonly high: Range };
  /** Points that other boxes contain. This one need not, and should not stand out beyond them. */
  readonly nearby?: readonly Vec3[];
}

/** Those of `points` from the float `own` on cost nothing outside. */
function lossOf(shape: Float64Array, points: Float64Array, own: number): number {
  const hx = (shape[3] - shape[0]) / 2, hy = (shape[4] - shape[1]) / 2, hz = (shape[5] - shape[2]) / 2;
  const cx = shape[0] + hx, cy = shape[1] + hy, cz = shape[2] + hz, radius = shape[ROUNDNESS] * Math.min(hx, hy, hz);
  if (!(hx > 0 && hy > 0 && hz > 0)) return Infinity;
  let loss = 0;
  for (let i = 0; i < points.length; i += 3) {
    const x = Math.abs(points[i] - cx) - hx + radius, y = Math.abs(points[i + 1] - cy) - hy + radius;
    const z = Math.abs(points[i + 2] - cz) - hz + radius;
    const squared = (x > 0 ? x * x : 0) + (y > 0 ? y * y : 0) + (z > 0 ? z * z : 0);
    const distance = (squared > 0 ? Math.sqrt(squared) : Math.max(x, y, z)) - radius;
    loss += distance < 0 ? -distance : i < own ? OUTSIDE_COST * distance : 0;
  }
  return loss;
}

/** One number of the shape, changed. A rounder box also grows a little, or it would lose its corners' points. */
function move(shape: Float64Array, index: number, step: number): void {
  if (index !== ROUNDNESS) return void (shape[index] += step * (shape[index % 3 + 3] - shape[index % 3]) / 2);
  const change = clamp(shape[ROUNDNESS] + 2 * step, 0, 1) - shape[ROUNDNESS];
  const growth = 0.06 * change * Math.min(shape[3] - shape[0], shape[4] - shape[1], shape[5] - shape[2]);
  for (let axis = 0; axis < 3; axis++) shape[axis] -= growth, shape[axis + 3] += growth;
  shape[ROUNDNESS] += change;
}

/** A pattern search, from the box round all but the furthest tenth of the points along each axis. */
export function fitBox(points: readonly Vec3[], { ends, nearby = [] }: FitOptions = {}): Volume {
  const flat = new Float64Array(3 * (points.length + nearby.length)), own = 3 * points.length;
  const shape = new Float64Array(7).fill(0.75), trial = new Float64Array(7);
  points.concat(nearby).forEach((point, i) => flat.set(point, 3 * i));
  for (const axis of [0, 1, 2]) {
    const sorted = new Float64Array(points.map((point) => point[axis])).sort(), spare = Math.floor(points.length / 20);
    shape[axis] = axis === ends?.axis ? (ends.low[0] + ends.low[1]) / 2 : sorted[spare];
    shape[axis + 3] = axis === ends?.axis ? (ends.high[0] + ends.high[1]) / 2 : sorted[points.length - 1 - spare];
  }
  const noise = NOISE * points.length * Math.min(shape[3] - shape[0], shape[4] - shape[1], shape[5] - shape[2]);
  let least = lossOf(shape, flat, own);
  const improves = (index: number, step: number): boolean => {
    trial.set(shape);
    move(trial, index, step);
    if (ends) {
      trial[ends.axis] = clamp(trial[ends.axis], ends.low[0], ends.low[1]);
      trial[ends.axis + 3] = clamp(trial[ends.axis + 3], ends.high[0], ends.high[1]);
    }
    const loss = trial[index] === shape[index] ? least : lossOf(trial, flat, own);
    if (!(loss < least - noise)) return false;
    least = loss;
    shape.set(trial);
    return true;
  };
  for (let step = FIRST_STEP; step >= LAST_STEP; step /= 2) {
    for (let sweep = 0, hasMoved = true; sweep < MAX_SWEEPS && hasMoved; sweep++) {
      hasMoved = false;
      for (let index = 0; index <= ROUNDNESS; index++) {
        if (improves(index, step) || improves(index, -step)) hasMoved = true;
      }
    }
  }
  return boxBetween(vec3.read(shape), vec3.read(shape, 3), shape[ROUNDNESS]);
}
