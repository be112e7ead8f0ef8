// Edits to a path. Each gives a new one, whose waits, names, tangents and times still go with their points.
import type { z } from "zod";
import * as vec3 from "../../../math/vec3.ts";
import type { Vec3 } from "../../../math/vec3.ts";
import { type CurveName, samePoint } from "../../../motion/paths/curves.ts";
import { type pathSchema, WALKING_SPEED } from "../../../motion/paths/schema.ts";
import { invalidScene } from "../assets.ts";

export type PathInput = z.input<typeof pathSchema>;
type Point = PathInput["points"][number];

/** A closed path may end with its first point again, and the two must stay one. */
const endsAtStart = ({ points, closed }: PathInput): boolean =>
  closed === true && points.length > 1 && samePoint(points[0], points.at(-1)!);

/** Catmull-Rom's, so that a path that turns `hermite` keeps much of its shape. */
function tangentAt({ points, closed }: PathInput, i: number): Point {
  const near = (by: number): Vec3 => points[closed ? (i + by + points.length) % points.length : i + by] ?? points[i];
  return [...vec3.scale(vec3.sub(near(1), near(-1)), 0.5)];
}

export function setCurve(path: PathInput, curve: CurveName): PathInput {
  const tangents = curve === "hermite" ? path.tangents ?? path.points.map((_, i) => tangentAt(path, i)) : undefined;
  return { ...path, curve, tangents };
}

export function moveWaypoint(path: PathInput, index: number, point: Point): PathInput {
  const ends = [0, path.points.length - 1], moved = endsAtStart(path) && ends.includes(index) ? ends : [index];
  return { ...path, points: path.points.map((old, i) => moved.includes(i) ? point : old) };
}

/** A new point shares its leg's time by distance. One beyond an end is walked to or from. */
function timesWith({ points, times, waits }: PathInput, index: number, point: Point): number[] | undefined {
  if (!times) return undefined;
  const after = vec3.distance(point, points[index] ?? points[0]),
    walk = (metres: number): number => Math.max(metres / WALKING_SPEED, 0.1);
  if (index === 0) return [times[0], ...times.map((time) => time + walk(after))];
  const left = times[index - 1] + (waits?.[index - 1] ?? 0), before = vec3.distance(points[index - 1], point);
  if (index === times.length) return [...times, left + walk(before)];
  const share = before > 0 && after > 0 ? before / (before + after) : 0.5;
  return times.toSpliced(index, 0, left + share * (times[index] - left));
}

export function addWaypoint(path: PathInput, index: number, point: Point): PathInput {
  if (endsAtStart(path) && index % path.points.length === 0) {
    throw invalidScene("This path ends at its first point again: add the waypoint between the two.");
  }
  const points = path.points.toSpliced(index, 0, point);
  return {
    ...path,
    points,
    waits: path.waits?.toSpliced(index, 0, 0),
    names: path.names?.toSpliced(index, 0, null),
    tangents: path.tangents?.toSpliced(index, 0, tangentAt({ ...path, points }, index)),
    times: timesWith(path, index, point),
  };
}

export function removeWaypoint(path: PathInput, index: number): PathInput {
  const isRing = endsAtStart(path), { length } = path.points;
  if (length - Number(isRing) <= (path.leadIn ? 1 : 2)) {
    throw invalidScene("The path has no waypoint to spare: add another before removing this one.");
  }
  const isEnd = isRing && index % (length - 1) === 0;
  const without = <Value>(list: Value[] | undefined): Value[] | undefined => list?.toSpliced(isEnd ? 0 : index, 1);
  // The next point takes the place of a ring's first, at both ends.
  const closing = <Value>(list: Value[] | undefined): Value[] | undefined => isEnd ? list?.with(-1, list[0]) : list;
  return {
    ...path,
    points: closing(without(path.points))!,
    waits: without(path.waits),
    names: without(path.names),
    tangents: closing(without(path.tangents)),
    times: without(path.times),
  };
}
