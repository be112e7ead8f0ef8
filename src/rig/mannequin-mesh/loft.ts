// The shapes from which the mannequin is modelled: closed lofts, balls, and inlays that lie on a loft.
import { clamp } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";

/** Rings of points, all of one size, between two poles. Seen from beyond `last`, each ring runs anticlockwise. */
export interface RingMesh {
  readonly first: Vec3;
  readonly rings: readonly (readonly Vec3[])[];
  readonly last: Vec3;
}

/** A cross-section, in metres: its place along the axis, its reach each way, and how far its centre is off the axis. */
export type Section = readonly [at: number, side: number, front: number, back: number, forward?: number];

/** A smooth bulge: points at `centre` move by `by`, and those `spread` away by about a third of that. */
export interface Bulge {
  readonly centre: Vec3;
  readonly spread: Vec3;
  readonly by: Vec3;
}

export interface Loft {
  readonly origin: Vec3;
  /** Unit vectors at right angles. */
  readonly axis: Vec3;
  readonly front: Vec3;
  readonly sections: readonly Section[];
  /** Metres over which each end is rounded off. */
  readonly caps: readonly [first: number, last: number];
  /** 2 makes the sections ellipses; more makes them squarer. */
  readonly squareness?: number;
  readonly bulges?: readonly Bulge[];
  /** Points in a ring, and rings between the caps. */
  readonly detail: readonly [around: number, along: number];
}

const steps = (count: number): number[] => Array.from({ length: count }, (_, i) => i / count);

/** One column of the sections, through a cubic Hermite spline. */
function measure(sections: readonly Section[], column: number, at: number): number {
  const value = (i: number): number => sections[i][column] ?? 0;
  const slope = (i: number): number => {
    const before = Math.max(i - 1, 0), after = Math.min(i + 1, sections.length - 1);
    return (value(after) - value(before)) / (sections[after][0] - sections[before][0]);
  };
  const i = clamp(sections.findLastIndex((section) => section[0] <= at), 0, sections.length - 2);
  const span = sections[i + 1][0] - sections[i][0], t = (at - sections[i][0]) / span;
  return value(i) + (value(i + 1) - value(i)) * t * t * (3 - 2 * t) +
    span * t * (1 - t) * (slope(i) * (1 - t) - slope(i + 1) * t);
}

function applyBulges(point: Vec3, bulges: readonly Bulge[]): Vec3 {
  return bulges.reduce((moved, { centre, spread, by }) => {
    const away = Math.hypot(...vec3.sub(point, centre).map((gap, axis) => gap / spread[axis]));
    return vec3.add(moved, vec3.scale(by, Math.exp(-away * away)));
  }, point);
}

/** The point `at` metres along the loft and `angle` radians round it from the front. */
function surface(loft: Loft, at: number, angle: number): Vec3 {
  const { sections, caps, squareness = 2 } = loft;
  const intoCap = Math.max(0, 1 - (at - sections[0][0]) / caps[0], 1 - (sections.at(-1)![0] - at) / caps[1]);
  const sin = Math.sin(angle), cos = Math.cos(angle);
  const reach = Math.sqrt(Math.max(0, 1 - intoCap * intoCap)) /
    (Math.abs(sin) ** squareness + Math.abs(cos) ** squareness) ** (1 / squareness);
  const across = reach * sin * measure(sections, 1, at);
  const forward = reach * cos * measure(sections, cos > 0 ? 2 : 3, at) + measure(sections, 4, at);
  const offsets = [
    vec3.scale(loft.axis, at),
    vec3.scale(vec3.cross(loft.axis, loft.front), across),
    vec3.scale(loft.front, forward),
  ];
  return applyBulges(offsets.reduce(vec3.add, loft.origin), loft.bulges ?? []);
}

export function lofted(loft: Loft): RingMesh {
  const { sections, caps, detail: [around, along] } = loft;
  const start = sections[0][0], end = sections.at(-1)![0];
  // A cap's rings are evenly spaced in angle, so that its outline is as smooth as a ring's.
  const capDepths = steps(Math.ceil(around / 5)).slice(1).map((t) => 1 - Math.cos(t * Math.PI / 2));
  const straight = end - start - caps[0] - caps[1];
  const ringPositions = [
    ...capDepths.map((depth) => start + depth * caps[0]),
    ...steps(along).map((t) => start + caps[0] + t * straight),
    end - caps[1],
    ...capDepths.map((depth) => end - depth * caps[1]).reverse(),
  ];
  return {
    first: surface(loft, start, 0),
    rings: ringPositions.map((at) => steps(around).map((t) => surface(loft, at, 2 * Math.PI * t))),
    last: surface(loft, end, 0),
  };
}

export function ball(centre: Vec3, radius: number, around = 20): RingMesh {
  const sections: Section[] = [[-radius, radius, radius, radius], [radius, radius, radius, radius]];
  const caps = [radius, radius] as const;
  return lofted({ origin: centre, axis: vec3.X, front: vec3.Z, sections, caps, detail: [around, 0] });
}

interface Inlay {
  /** Its middle and its reach each way, as metres along the loft and radians round it. */
  readonly centre: readonly [at: number, angle: number];
  readonly reach: readonly [at: number, angle: number];
  /** Metres by which it stands out from the surface. */
  readonly relief: number;
}

/** A rounded plate on a loft's surface, with its rim sunk into the loft. */
export function inlaid(loft: Loft, { centre, reach, relief }: Inlay): RingMesh {
  const point = (out: number, theta: number, lift: number): Vec3 => {
    const sin = Math.sin(theta), cos = Math.cos(theta), size = out / Math.cbrt(Math.abs(sin) ** 3 + Math.abs(cos) ** 3);
    const at = centre[0] + reach[0] * size * sin, angle = centre[1] + reach[1] * size * cos;
    const here = surface(loft, at, angle);
    const round = vec3.sub(surface(loft, at, angle + 1e-4), here), up = vec3.sub(surface(loft, at + 1e-5, angle), here);
    return vec3.add(here, vec3.scale(vec3.normalize(vec3.cross(round, up)), lift));
  };
  const profile = [[1.02, -0.003], [1, 0.6 * relief], ...[0.95, 0.8, 0.6, 0.4, 0.2].map((out) => [out, relief])];
  return {
    first: point(0, 0, -0.03),
    rings: profile.map(([out, lift]) => steps(36).map((t) => point(out, 2 * Math.PI * t, lift))),
    last: point(0, 0, relief),
  };
}
