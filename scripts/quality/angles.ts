// Compares the CSV's joint angles with the same angles between optical markers. docs/export.md defines each.
import {
  add,
  cross,
  degrees,
  dot,
  type Figures,
  mean,
  percent,
  quantile,
  rounded,
  scale,
  sub,
  unit,
  type Vector,
} from "./math.ts";
import { SIDES } from "./poses.ts";
import type { MarkedTake, Markers } from "./truth.ts";

/** No marker is on a hip joint. It is taken to be this many metres to the side of the pelvis's centre, and below it. */
const [HIP_ASIDE, HIP_BELOW] = [0.09, 0.08];

/** The part of `v` that is perpendicular to a unit axis, at unit length. */
const orthonormalized = (axis: Vector, v: Vector): Vector => unit(sub(v, scale(axis, dot(v, axis))));

/** A segment's swing from `rest`, split between two axes. */
function swing(segment: Vector, rest: Vector, first: Vector, second: Vector): Vector {
  const way = Math.atan2(dot(segment, second), dot(segment, first));
  return scale([Math.cos(way), Math.sin(way)], degrees(segment, rest));
}

/** By the CSV's names. The trunk is one segment, from the pelvis to between the shoulders. */
function anglesOf(markers: Markers): Figures {
  const { pelvis, leftShoulder, rightShoulder } = markers, across = sub(leftShoulder, rightShoulder);
  const trunk = unit(sub(scale(add(leftShoulder, rightShoulder), 0.5), pelvis)), down = scale(trunk, -1);
  const up = [0, 1, 0],
    levelLeft = orthonormalized(up, across),
    left = orthonormalized(trunk, across),
    ahead = cross(left, trunk);
  const angles: Record<string, number> = {};
  [angles.trunk_flexion, angles.trunk_side_bend] = swing(trunk, up, cross(levelLeft, up), levelLeft);
  for (const side of SIDES) {
    const sign = side === "left" ? 1 : -1, outward = scale(left, sign);
    const between = (from: string, to: string): Vector => sub(markers[side + to], markers[side + from]);
    const hip = sub(add(pelvis, scale(levelLeft, sign * HIP_ASIDE)), scale(up, HIP_BELOW));
    const arm = between("Shoulder", "Elbow"), thigh = sub(markers[`${side}Knee`], hip), shin = between("Knee", "Ankle");
    [angles[`${side}_shoulder_flexion`], angles[`${side}_shoulder_abduction`]] = swing(arm, down, ahead, outward);
    angles[`${side}_elbow_flexion`] = degrees(arm, between("Elbow", "Wrist"));
    [angles[`${side}_hip_flexion`], angles[`${side}_hip_abduction`]] = swing(thigh, down, ahead, outward);
    angles[`${side}_knee_flexion`] = degrees(thigh, shin);
    angles[`${side}_ankle_flexion`] = degrees(shin, between("Ankle", "Toe")) - 90;
  }
  return angles;
}

/**
 * Pools takes, each with its CSV, and left with right. Per angle, in degrees: the mean of cleaned less marked (`bias`),
 * that difference's size (`median`, `p95`), and its RMS once each take's own mean is taken off (`spread`).
 */
export function angleErrors(pairs: readonly (readonly [MarkedTake, csv: string])[]): Record<string, Figures> {
  const pooled: Record<string, { errors: number[]; centred: number[]; measured: boolean[] }> = {};
  for (const [take, csv] of pairs) {
    const [columns, ...lines] = csv.trimEnd().split("\n").map((line) => line.split(","));
    if (lines.length !== take.frames.length) throw new Error("Comparing angles needs a row for each frame.");
    const rows = take.frames.flatMap(({ truth }, i) => truth ? [{ cells: lines[i], marked: anglesOf(truth) }] : []);
    for (const name of Object.keys(rows[0].marked)) {
      const clean = columns.indexOf(`${name}_clean`), state = columns.indexOf(`${name}_state`);
      const known = rows.filter(({ cells }) => cells[clean] !== "");
      const errors = known.map(({ cells, marked }) => +cells[clean] - marked[name]), offset = mean(errors);
      const pool = pooled[name.replace(/^(left|right)_/, "")] ??= { errors: [], centred: [], measured: [] };
      pool.errors.push(...errors);
      pool.centred.push(...errors.map((error) => error - offset));
      pool.measured.push(...known.map(({ cells }) => cells[state] === "measured"));
    }
  }
  return Object.fromEntries(
    Object.entries(pooled).map(([name, { errors, centred, measured }]) => [
      name,
      rounded({
        bias: mean(errors),
        median: quantile(errors.map(Math.abs), 0.5),
        p95: quantile(errors.map(Math.abs), 0.95),
        spread: Math.sqrt(mean(centred.map((error) => error * error))),
        measuredPct: percent(measured),
      }, 1),
    ]),
  );
}
