// From a path as it was written to the points that its curve passes: locked, placed in the world, led into and closed.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type Knots, samePoint } from "./curves.ts";
import type { Path } from "./schema.ts";

/** Where a character stands before its path moves it, in world space. */
export interface StartTransform {
  readonly position: Vec3;
  readonly rotation: Quat;
}

export const AT_ORIGIN: StartTransform = { position: vec3.ZERO, rotation: quat.IDENTITY };

export interface PathKnots extends Knots {
  /** Which of the path's points each knot is; −1 for the start of a lead-in. */
  readonly indices: readonly number[];
  /** Seconds to stand at each knot. */
  readonly waits: readonly number[];
  /** The last knot is the first one again, and not a point of its own. */
  readonly returns: boolean;
}

type Shape = Pick<Path, "points" | "closed" | "tangents" | "times"> & Partial<Path>;

export function pathKnots(path: Shape, start: StartTransform = AT_ORIGIN): PathKnots {
  const { closed, times, lock = [] } = path, local = path.frame === "local";
  const locked = (v: Vec3, to: Vec3): Vec3 =>
    lock.length === 0 ? v : vec3.read((["x", "y", "z"] as const).map((axis, k) => lock.includes(axis) ? to[k] : v[k]));
  const toWorld = (v: Vec3): Vec3 => local ? quat.rotate(start.rotation, locked(v, vec3.ZERO)) : locked(v, vec3.ZERO);

  const points = path.points.map((p) => local ? vec3.add(start.position, toWorld(p)) : locked(p, start.position));
  const tangents = path.tangents?.map(toWorld), indices = points.map((_, i) => i);
  const waits = points.map((_, i) => path.waits?.[i] ?? 0), arrivals = times && [...times];

  if (path.leadIn && (points.length === 1 || !samePoint(points[0], start.position))) {
    tangents?.unshift(vec3.sub(points[0], start.position));
    points.unshift(start.position);
    indices.unshift(-1);
    waits.unshift(0);
    arrivals?.unshift(0);
  }
  const returns = closed && (arrivals ? arrivals.length > points.length : !samePoint(points[0], points.at(-1)!));
  if (returns) {
    tangents?.push(tangents[0]);
    points.push(points[0]);
    indices.push(indices[0]);
    waits.push(0);
  }
  const seconds = arrivals?.slice(1).map((time, i) => time - arrivals[i] - waits[i]);
  if (arrivals) waits[0] += arrivals[0];
  return { points, closed, tangents, seconds, indices, waits, returns };
}
