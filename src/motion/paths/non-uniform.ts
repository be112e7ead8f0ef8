// The velocities at the points of the rounded, smooth and timed non-uniform splines, which Thomas Lowe describes in
// Game Programming Gems 4.
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { Leg } from "./curves.ts";

const SMOOTHING_PASSES = 3;
/** Two unit chords whose sum is shorter than this are an exact reversal, where the curve stops. */
const REVERSAL = 1e-9;
/**
 * Smoothing starts from 1 m/s, and three passes leave an eighth of that, which would throw a slow timed curve metres
 * off its points. So it starts from no more than this many times the pace of the faster leg.
 */
const MAX_START_FACTOR = 4;

const speedOf = ({ chord, span }: Leg): number => vec3.length(chord) / span;

/** The velocity at one end of a leg that leaves no acceleration there, given the velocity at its other end. */
const relaxed = ({ chord, span }: Leg, other: Vec3): Vec3 =>
  vec3.scale(vec3.sub(vec3.scale(chord, 3 / span), other), 0.5);

function bisecting(before: Leg, after: Leg): Vec3 {
  const sum = vec3.add(vec3.normalize(before.chord), vec3.normalize(after.chord));
  const speed = Math.min(1, MAX_START_FACTOR * Math.max(speedOf(before), speedOf(after)));
  return vec3.length(sum) < REVERSAL ? vec3.ZERO : vec3.scale(vec3.normalize(sum), speed);
}

/** 1 between legs of one pace, falling to 0 beside a pause. */
function evenness(before: Leg, after: Leg): number {
  const r0 = speedOf(before), r1 = speedOf(after);
  return r0 > 0 && r1 > 0 ? 4 * r0 * r1 / (r0 + r1) ** 2 : 0;
}

/** One velocity a point, in metres per unit of span. Every span is positive. A closed curve has no end points. */
export function nonUniformVelocities(
  name: "rounded" | "smooth" | "timed",
  legs: readonly Leg[],
  closed: boolean,
): Vec3[] {
  const count = legs.length, first = legs[0], last = legs[count - 1];
  if (count === 1) return Array(2).fill(vec3.scale(first.chord, 1 / first.span));

  const atEachPoint = (velocity: (before: number, after: number) => Vec3): Vec3[] =>
    Array.from({ length: count + 1 }, (_, i) => velocity((i + count - 1) % count, i % count));
  const withEnds = (velocities: Vec3[], from: readonly Vec3[]): Vec3[] =>
    closed ? velocities : [relaxed(first, from[1]), ...velocities.slice(1, -1), relaxed(last, from[count - 1])];

  const rounded = atEachPoint((before, after) => bisecting(legs[before], legs[after]));
  let velocities = withEnds(rounded, rounded);
  for (let pass = 0; name !== "rounded" && pass < SMOOTHING_PASSES; pass++) {
    const old = velocities;
    const smoothed = atEachPoint((i, j) => {
      const before = legs[i], after = legs[j], share = before.span / (before.span + after.span);
      const blend = vec3.lerp(relaxed(before, old[i]), relaxed(after, old[j + 1]), share);
      return name === "timed" ? vec3.scale(blend, evenness(before, after)) : blend;
    });
    velocities = withEnds(smoothed, old);
  }
  return velocities;
}
