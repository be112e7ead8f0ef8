// The triangles of one material, as an indexed glTF primitive. Corners that agree in everything share a vertex.
import type { GltfBuilder } from "../gltf/builder.ts";
import * as mat4 from "../math/mat4.ts";
import type { Mat4 } from "../math/mat4.ts";
import { clamp } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { addMorphTarget, type BlendShape } from "./blend-shapes.ts";
import { accessorBounds } from "./bounds.ts";
import type { LayerElement } from "./layers.ts";
import type { Budget } from "./limits.ts";
import * as matrix from "./matrix.ts";
import type { Polygons } from "./polygons.ts";
import type { Numbers } from "./record.ts";
import { type FbxSkin, MAX_INFLUENCES } from "./skin.ts";

/** Values of a buffer view's `target`. */
const VERTICES = 34962, INDICES = 34963;
/** Of one control point's vertices, only the latest so many are tried for a corner. */
const MAX_TRIES = 24;
const PRIMITIVE_COST = 4000, VERTEX_COST = 100;

interface FbxGeometry {
  /** For messages. */
  readonly place: string;
  readonly positions: Numbers;
  readonly polygons: Polygons;
  /** From the control points to the primitive's space. */
  readonly bake: Mat4;
  readonly skin: FbxSkin | undefined;
  readonly shapes: readonly BlendShape[];
  readonly normals?: LayerElement;
  /** As glTF has them, with V downward. */
  readonly uvs?: LayerElement;
  readonly colors?: LayerElement;
}

interface Welded {
  readonly indices: Uint32Array;
  /** A corner for each vertex. */
  readonly corners: readonly number[];
  readonly verticesOf: (point: number) => number[];
}

function weld({ polygons: { points }, normals, uvs, colors }: FbxGeometry, triangles: Int32Array): Welded {
  const agree = (layer: LayerElement | undefined, width: number, a: number, b: number): boolean => {
    for (let i = 0; layer && i < width; i++) if (Math.abs(layer(a, i) - layer(b, i)) > 1e-6) return false;
    return true;
  };
  // Each control point's vertices are a linked list, from the latest back.
  const latest = new Map<number, number>(), earlier: number[] = [], corners: number[] = [];
  const indices = new Uint32Array(triangles).map((corner) => {
    const head = latest.get(points[corner]) ?? -1;
    for (let vertex = head, tries = 0; vertex >= 0 && tries < MAX_TRIES; vertex = earlier[vertex], tries++) {
      const other = corners[vertex];
      if (agree(normals, 3, corner, other) && agree(uvs, 2, corner, other) && agree(colors, 3, corner, other)) {
        return vertex;
      }
    }
    earlier.push(head);
    latest.set(points[corner], corners.length);
    return corners.push(corner) - 1;
  });
  const verticesOf = (point: number): number[] => {
    const vertices = [];
    for (let vertex = latest.get(point) ?? -1; vertex >= 0; vertex = earlier[vertex]) vertices.push(vertex);
    return vertices;
  };
  return { indices, corners, verticesOf };
}

function addInfluences(gltf: GltfBuilder, skin: FbxSkin, points: readonly number[]): Record<string, number> {
  const attributes: Record<string, number> = {};
  for (let set = 0; 4 * set < MAX_INFLUENCES; set++) {
    if (points.every((point) => skin.weights[MAX_INFLUENCES * point + 4 * set] === 0)) break;
    const joints = new Uint16Array(4 * points.length), weights = new Float32Array(joints.length);
    for (let at = 0; at < joints.length; at++) {
      const from = MAX_INFLUENCES * points[at >> 2] + 4 * set + at % 4;
      weights[at] = skin.weights[from];
      joints[at] = weights[at] > 0 ? skin.joints[from] : 0;
    }
    attributes[`JOINTS_${set}`] = gltf.addArray(joints, 4, { target: VERTICES });
    attributes[`WEIGHTS_${set}`] = gltf.addArray(weights, 4, { target: VERTICES });
  }
  return attributes;
}

/** `triangles` has three corners each. */
export function addPrimitive(
  gltf: GltfBuilder,
  budget: Budget,
  geometry: FbxGeometry,
  triangles: Int32Array,
): { attributes: Record<string, number>; indices: number; targets?: Record<string, number>[] } {
  const { place, positions, polygons, bake, skin, shapes, normals, uvs, colors } = geometry;
  budget.spend(PRIMITIVE_COST + 24 * triangles.length, place);
  const { indices, corners, verticesOf } = weld(geometry, triangles), count = corners.length;
  budget.spend(VERTEX_COST * count, place);
  if (mat4.determinant(bake) < 0) {
    for (let at = 0; at < indices.length; at += 3) indices.subarray(at, at + 3).reverse();
  }

  const gather = (width: number, valueAt: (corner: number) => readonly number[]): Float32Array => {
    const values = new Float32Array(width * count);
    corners.forEach((corner, vertex) => values.set(valueAt(corner), width * vertex));
    return values;
  };
  const add = (width: number, valueAt: (corner: number) => readonly number[]): number =>
    gltf.addArray(gather(width, valueAt), width, { target: VERTICES });
  const vectorOf = (
    layer: LayerElement,
    corner: number,
  ): Vec3 => [layer(corner, 0), layer(corner, 1), layer(corner, 2)];

  const placed = gather(3, (corner) => mat4.transformPoint(bake, vec3.read(positions, 3 * polygons.points[corner])));
  const attributes: Record<string, number> = {
    POSITION: gltf.addArray(placed, 3, { target: VERTICES, ...accessorBounds(placed, place) }),
    ...skin && addInfluences(gltf, skin, corners.map((corner) => polygons.points[corner])),
  };
  // Without normals, a viewer shades each triangle flat.
  if (normals && corners.some((corner) => vec3.length(vectorOf(normals, corner)) > 0)) {
    const bakeNormal = matrix.forNormals(bake);
    attributes.NORMAL = add(3, (corner) => {
      const normal = vec3.normalize(mat4.transformVector(bakeNormal, vectorOf(normals, corner)));
      return vec3.length(normal) > 0.5 ? normal : vec3.Y;
    });
  }
  if (uvs) attributes.TEXCOORD_0 = add(2, (corner) => [uvs(corner, 0), uvs(corner, 1)]);
  // FBX's are sRGB, and glTF's linear.
  if (colors) attributes.COLOR_0 = add(3, (corner) => vectorOf(colors, corner).map((part) => clamp(part, 0, 1) ** 2.2));
  const targets = shapes.map((shape) => ({
    POSITION: addMorphTarget(gltf, budget, shape, { count, verticesOf, bake }),
  }));
  return {
    attributes,
    indices: gltf.addArray(count < 0xffff ? new Uint16Array(indices) : indices, 1, { target: INDICES }),
    targets: targets.length > 0 ? targets : undefined,
  };
}
