// Finds the body's outline in a plane, by rays from a point inside it. The body is what surrounds that point: a cape,
// a hat or a sword lies to one side, however large it is. Rays also sample evenly, whatever the tessellation.
import { PosewireError } from "../../errors.ts";
import { groupBy } from "../../math/group.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { BodySurface } from "./surface.ts";

export const RAYS = 32;
/** The share of the rays that a shell must stop in order to surround their origin. */
const SURROUNDS = 0.7;
/** A shell that stops this much less than another does is draped over that one. */
const DRAPED = 0.1;
/** In one plane. A character has a few hundred. */
const MAX_SEGMENTS = 30_000, MAX_HITS = 10_000;

const STEP = 2 * Math.PI / RAYS;
/** Half a step off the axes, where a symmetric mesh has its edges. */
const COS = Float64Array.from({ length: RAYS }, (_, ray) => Math.cos((ray + 0.5) * STEP));
const SIN = Float64Array.from({ length: RAYS }, (_, ray) => Math.sin((ray + 0.5) * STEP));

/** A point, and two unit vectors at right angles. */
export interface Plane {
  readonly origin: Vec3;
  readonly u: Vec3;
  readonly v: Vec3;
}

export interface OutlinePoint {
  readonly point: Vec3;
  /** An index into `HUMAN_BONES`. */
  readonly bone: number;
}

/** Where a triangle crosses the plane, in the plane's coordinates. */
interface Segment {
  readonly triangle: number;
  readonly ends: readonly number[];
}

interface Hit {
  readonly triangle: number;
  readonly ray: number;
  readonly distance: number;
}

const tooTangled = (): PosewireError =>
  new PosewireError("invalid-rig", "The meshes overlap too often to tell a body in them: export the character alone.");

function segmentsIn({ points, corners }: BodySurface, triangles: Uint32Array, { origin, u, v }: Plane): Segment[] {
  const [nx, ny, nz] = vec3.cross(u, v), level = vec3.dot(origin, [nx, ny, nz]), segments: Segment[] = [];
  const heightOf = (at: number): number => nx * points[at] + ny * points[at + 1] + nz * points[at + 2] - level;
  const cross = (from: number, to: number, ends: number[]): void => {
    const start = heightOf(from), end = heightOf(to);
    if (start > 0 === end > 0) return;
    const t = start / (start - end);
    const x = points[from] + t * (points[to] - points[from]) - origin[0];
    const y = points[from + 1] + t * (points[to + 1] - points[from + 1]) - origin[1];
    const z = points[from + 2] + t * (points[to + 2] - points[from + 2]) - origin[2];
    ends.push(x * u[0] + y * u[1] + z * u[2], x * v[0] + y * v[1] + z * v[2]);
  };
  for (let i = 0; i < triangles.length; i++) {
    const triangle = triangles[i];
    const a = 3 * corners[3 * triangle], b = 3 * corners[3 * triangle + 1], c = 3 * corners[3 * triangle + 2];
    // Written out, since nearly every triangle goes no further.
    const isAbove = nx * points[a] + ny * points[a + 1] + nz * points[a + 2] - level > 0;
    if (
      isAbove === nx * points[b] + ny * points[b + 1] + nz * points[b + 2] - level > 0 &&
      isAbove === nx * points[c] + ny * points[c + 1] + nz * points[c + 2] - level > 0
    ) continue;
    const ends: number[] = [];
    cross(a, b, ends), cross(b, c, ends), cross(c, a, ends);
    if (segments.push({ triangle, ends }) > MAX_SEGMENTS) throw tooTangled();
  }
  return segments;
}

function hitsFrom(segments: readonly Segment[], x: number, y: number): Hit[] {
  const hits: Hit[] = [];
  for (const { triangle, ends } of segments) {
    const ax = ends[0] - x, ay = ends[1] - y, bx = ends[2] - x, by = ends[3] - y, area = ax * by - ay * bx;
    if (area === 0) continue;
    const a = Math.ceil(Math.atan2(ay, ax) / STEP - 0.5), b = Math.ceil(Math.atan2(by, bx) / STEP - 0.5);
    const first = area > 0 ? a : b, count = ((area > 0 ? b - a : a - b) + RAYS) % RAYS;
    for (let i = 0; i < count && count <= RAYS / 2; i++) {
      const ray = (first + i + RAYS) % RAYS;
      hits.push({ triangle, ray, distance: area / (COS[ray] * (by - ay) - SIN[ray] * (bx - ax)) });
    }
    if (hits.length > MAX_HITS) throw tooTangled();
  }
  return hits.sort((a, b) => a.distance - b.distance);
}

const byRay = (hits: readonly Hit[]): Hit[][] => [...groupBy(hits, ({ ray }) => ray).values()];

/** Where each ray leaves a shell. An even number of hits means that they start in a hollow, such as the mouth. */
function exitsOf(rays: readonly Hit[][]): Hit[] {
  const isHollow = rays.filter(({ length }) => length % 2 === 0).length > rays.length / 2;
  return rays.map((hits) => hits[isHollow && hits.length > 1 ? 1 : 0]);
}

/** The outermost of the shells that surround the origin. A body of loose plates has none, and gives its nearest. */
function outermost(hits: readonly Hit[], shells: Uint32Array): Hit[] {
  const all = [...groupBy(hits, ({ triangle }) => shells[triangle]).values()]
    .filter(({ length }) => length >= SURROUNDS * RAYS).map(byRay);
  const least = all.reduce((most, { length }) => Math.max(most, length - DRAPED * RAYS), SURROUNDS * RAYS);
  const exits = all.filter(({ length }) => length >= least).flatMap(exitsOf);
  if (exits.length > 0) return byRay(exits).map((each) => each.reduce((a, b) => b.distance > a.distance ? b : a));
  const nearest = byRay(hits).map(([first]) => first);
  return nearest.length >= SURROUNDS * RAYS ? nearest : [];
}

/** The middle of the segments, along one of the plane's axes. A median by length, which far pieces hardly move. */
function middleOf(segments: readonly Segment[], axis: number): number {
  const spans = segments.map(({ ends }) => [(ends[axis] + ends[axis + 2]) / 2, Math.abs(ends[axis] - ends[axis + 2])]);
  let left = spans.reduce((sum, [, length]) => sum + length, 0) / 2;
  return spans.sort(([a], [b]) => a - b).find(([, length]) => (left -= length) <= 0)?.[0] ?? 0;
}

/**
 * The outline of those `triangles` round the plane's origin, or nothing if they do not surround it. A bone may lie on
 * the skin or outside it, so the middle of the section is tried too, if that is no further than `stray` from the origin.
 */
export function outlineIn(surface: BodySurface, triangles: Uint32Array, plane: Plane, stray = 0): OutlinePoint[] {
  const segments = segmentsIn(surface, triangles, plane), { origin, u, v } = plane;
  const from = (x: number, y: number): OutlinePoint[] =>
    outermost(hitsFrom(segments, x, y), surface.shells).map(({ triangle, ray, distance }) => {
      const across = vec3.add(vec3.scale(u, x + distance * COS[ray]), vec3.scale(v, y + distance * SIN[ray]));
      return { point: vec3.add(origin, across), bone: surface.bones[triangle] };
    });
  const outline = from(0, 0);
  if (outline.length > 0 || stray === 0) return outline;
  const x = middleOf(segments, 0), y = middleOf(segments, 1);
  return Math.hypot(x, y) <= stray ? from(x, y) : [];
}
