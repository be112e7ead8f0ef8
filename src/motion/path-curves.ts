// The kinds of curve through a path's points. Each only supplies cubics; the spline kernel does the rest.
import type { Cubic } from "../kernels/spline-prepare.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";

/** Neighbours nearer than this, in metres, are one point. */
const SAME_POINT = 1e-9;

/** The points without repeats. A closed path may name its first point again at the end, or not. */
function distinct(points: readonly Vec3[], closed: boolean): Vec3[] {
  const kept = [points[0]];
  const isNew = (point: Vec3): boolean => vec3.distance(point, kept[kept.length - 1]) >= SAME_POINT;
  for (const point of points) if (isNew(point)) kept.push(point);
  while (closed && kept.length > 1 && !isNew(kept[0])) kept.pop();
  return kept;
}

function hermite(from: Vec3, to: Vec3, leaving: Vec3, arriving: Vec3): Cubic {
  const chord = vec3.sub(to, from);
  const d = vec3.sub(vec3.add(leaving, arriving), vec3.scale(chord, 2));
  return [from, leaving, vec3.sub(vec3.sub(chord, leaving), d), d];
}

/**
 * Catmull-Rom with knots spaced by the square root of each chord, so that unevenly spaced points make no loops or
 * kinks. An open curve leaves and arrives along its end chords.
 */
export function centripetal(points: readonly Vec3[], closed: boolean): Cubic[] {
  const knots = distinct(points, closed);
  if (knots.length === 1) return [hermite(knots[0], knots[0], vec3.ZERO, vec3.ZERO)];
  if (closed) knots.push(knots[0]);

  const legs = knots.slice(1).map((to, i) => {
    const chord = vec3.sub(to, knots[i]), span = Math.sqrt(vec3.length(chord));
    return { span, velocity: vec3.scale(chord, 1 / span) };
  });
  const first = legs[0], last = legs[legs.length - 1];
  const velocities = knots.map((_, i) => {
    const before = legs[i - 1] ?? (closed ? last : first), after = legs[i] ?? (closed ? first : last);
    return vec3.lerp(before.velocity, after.velocity, before.span / (before.span + after.span));
  });
  return legs.map(({ span }, i) =>
    hermite(knots[i], knots[i + 1], vec3.scale(velocities[i], span), vec3.scale(velocities[i + 1], span))
  );
}
