// A mesh's polygons, cut into triangles.
import earcut from "earcut";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { type Budget, invalidFbx } from "./limits.ts";
import type { Numbers } from "./record.ts";

/** A polygon with more is cut as a fan, as a convex one is. */
const MAX_CONCAVE_CORNERS = 1000;

export interface Polygons {
  /** The control point of each corner. */
  readonly points: Int32Array;
  /** The polygon of each corner. */
  readonly owners: Int32Array;
  /** Three corners each. */
  readonly triangles: Int32Array;
}

/** Twice the area, along the normal. */
function areaOf(outline: readonly Vec3[]): Vec3 {
  const spoke = (i: number): Vec3 => vec3.sub(outline[i % outline.length], outline[0]);
  return outline.reduce((sum, _, i) => vec3.add(sum, vec3.cross(spoke(i), spoke(i + 1))), vec3.ZERO);
}

/** Places in `outline`, three for each triangle, wound as it is. Undefined where a fan from the first will do. */
function cutConcave(outline: readonly Vec3[], spend: (bytes: number) => void): number[] | undefined {
  const normal = areaOf(outline), count = outline.length;
  const isForward = (a: number, b: number, c: number): boolean =>
    vec3.dot(vec3.cross(vec3.sub(outline[b], outline[a]), vec3.sub(outline[c], outline[a])), normal) >= 0;
  if (outline.every((_, i) => i < 2 || isForward(0, i - 1, i))) return undefined;
  spend(count ** 3 / 100 + 16 * count ** 2);
  const sizes = normal.map(Math.abs), flat = sizes.indexOf(Math.max(...sizes));
  const cut = earcut(outline.flatMap((point) => [point[(flat + 1) % 3], point[(flat + 2) % 3]]));
  for (let at = 0; at < cut.length; at += 3) {
    if (!isForward(cut[at], cut[at + 1], cut[at + 2])) [cut[at + 1], cut[at + 2]] = [cut[at + 2], cut[at + 1]];
  }
  return cut.length <= 3 * (count - 2) ? cut : undefined;
}

/** The last index of each polygon is stored as its complement. `place` names the mesh. */
export function readPolygons(indices: Numbers, positions: Numbers, budget: Budget, place: string): Polygons {
  budget.spend(20 * indices.length, place);
  const points = new Int32Array(indices.length), owners = new Int32Array(indices.length);
  const triangles = new Int32Array(3 * indices.length), pointCount = Math.floor(positions.length / 3);
  let length = 0;
  for (let corner = 0, first = 0, polygon = 0; corner < indices.length; corner++) {
    const index = indices[corner], point = index < 0 ? -1 - index : index;
    if (!(Number.isInteger(point) && point < pointCount)) {
      throw invalidFbx(`uses point ${point} in ${place}, which has ${pointCount}`);
    }
    points[corner] = point;
    owners[corner] = polygon;
    if (index >= 0 && corner < indices.length - 1) continue;
    const count = corner + 1 - first;
    const cut = count > 3 && count <= MAX_CONCAVE_CORNERS && cutConcave(
      Array.from(points.subarray(first, corner + 1), (point) => vec3.read(positions, 3 * point)),
      (bytes) => budget.spend(bytes, place),
    );
    if (cut) { for (const i of cut) triangles[length++] = first + i; }
    for (let i = first + 1; !cut && i < corner; i++) {
      triangles[length++] = first, triangles[length++] = i, triangles[length++] = i + 1;
    }
    first = corner + 1;
    polygon++;
  }
  return { points, owners, triangles: triangles.subarray(0, length) };
}
