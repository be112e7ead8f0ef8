// The kinds of curve through a path's points. Each only supplies cubics; the spline kernel does the rest.
import type { Cubic } from "../../kernels/spline-cut.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { nonUniformVelocities } from "./non-uniform.ts";

export const CURVE_NAMES = ["linear", "centripetal", "dotween", "hermite", "rounded", "smooth", "timed"] as const;
export type CurveName = typeof CURVE_NAMES[number];

export interface Knots {
  /** Two or more. Those of a closed curve end with the first again. */
  readonly points: readonly Vec3[];
  readonly closed: boolean;
  /** For `hermite`: one a point, in metres per leg. */
  readonly tangents?: readonly Vec3[];
  /** For `timed`: each leg's seconds. The default is 1. */
  readonly seconds?: readonly number[];
}

/** The way from one point to the next. */
export interface Leg {
  readonly chord: Vec3;
  /** How much of the curve's own parameter it takes. */
  readonly span: number;
}

export interface Curve {
  /** One a leg. That of a leg between repeats stands still. */
  readonly cubics: readonly Cubic[];
  readonly spans: readonly number[];
}

/** Neighbours nearer than this, in metres, are one point. */
const SAME_POINT = 1e-9;

export const samePoint = (a: Vec3, b: Vec3): boolean => vec3.distance(a, b) < SAME_POINT;

/** These curves move by their own parameter unless constant speed is asked for. */
export const hasOwnTiming = (name: CurveName): boolean => name === "rounded" || name === "smooth" || name === "timed";

function hermite(from: Vec3, chord: Vec3, leaving: Vec3, arriving: Vec3): Cubic {
  const d = vec3.sub(vec3.add(leaving, arriving), vec3.scale(chord, 2));
  return [from, leaving, vec3.sub(vec3.sub(chord, leaving), d), d];
}

/** Catmull-Rom's velocity at each point, for any spans. An open curve leaves and arrives along its end chords. */
function catmullRomVelocities(legs: readonly Leg[], closed: boolean): Vec3[] {
  const first = legs[0], last = legs[legs.length - 1];
  const mean = ({ chord, span }: Leg): Vec3 => vec3.scale(chord, 1 / span);
  return Array.from({ length: legs.length + 1 }, (_, i) => {
    const before = i > 0 ? legs[i - 1] : closed ? last : first, after = legs[i] ?? (closed ? first : last);
    return vec3.lerp(mean(before), mean(after), before.span / (before.span + after.span));
  });
}

function spanOf(name: CurveName, metres: number, seconds: number): number {
  if (name === "timed") return seconds;
  if (name === "rounded" || name === "smooth") return metres;
  // The square root is what keeps unevenly spaced points from making loops or kinks.
  return name === "centripetal" ? Math.sqrt(metres) : Math.sign(metres);
}

function velocitiesOf(name: CurveName, legs: readonly Leg[], closed: boolean): Vec3[] {
  if (name === "rounded" || name === "smooth" || name === "timed") return nonUniformVelocities(name, legs, closed);
  const velocities = catmullRomVelocities(legs, closed);
  // DOTween takes the second point for the one before the first, so an open path starts from rest.
  if (name === "dotween" && !closed) velocities[0] = vec3.ZERO;
  return velocities;
}

export function buildCurve(name: CurveName, { points, closed, tangents, seconds }: Knots): Curve {
  const legs = points.slice(1).map((to, i): Leg => {
    const chord = samePoint(to, points[i]) ? vec3.ZERO : vec3.sub(to, points[i]);
    return { chord, span: spanOf(name, vec3.length(chord), seconds?.[i] ?? 1) };
  });
  // A repeat has no span, so the curve is shaped as if it were not there. Only in `timed` is it a pause.
  const shaping = legs.filter(({ span }) => span > 0);
  const derived = name !== "linear" && !tangents && shaping.length > 0;
  const velocities = derived ? velocitiesOf(name, shaping, closed) : [];

  let knot = 0;
  const cubics = legs.map(({ chord, span }, i): Cubic => {
    if (span > 0) knot++;
    if (name === "linear" || chord === vec3.ZERO) return [points[i], chord, vec3.ZERO, vec3.ZERO];
    if (tangents) return hermite(points[i], chord, tangents[i], tangents[i + 1]);
    return hermite(points[i], chord, vec3.scale(velocities[knot - 1], span), vec3.scale(velocities[knot], span));
  });
  return { cubics, spans: legs.map(({ span }) => span) };
}

/** The default curve's cubics. */
export function centripetal(points: readonly Vec3[], closed: boolean): readonly Cubic[] {
  return buildCurve("centripetal", { points: closed ? [...points, points[0]] : points, closed }).cubics;
}
