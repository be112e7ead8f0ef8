// Blend shapes, as glTF's morph targets.
import { quote } from "../errors.ts";
import type { GltfBuilder } from "../gltf/builder.ts";
import { COMPONENT_TYPES } from "../gltf/schema.ts";
import * as mat4 from "../math/mat4.ts";
import type { Mat4 } from "../math/mat4.ts";
import * as vec3 from "../math/vec3.ts";
import { accessorBounds } from "./bounds.ts";
import type { FbxDocument, FbxObject } from "./document.ts";
import { type Budget, invalidFbx, isUsableNumber } from "./limits.ts";
import type { Numbers } from "./record.ts";

const TARGET_COST = 1000;

export interface BlendShape {
  /** Its "DeformPercent" is what a take keys. */
  readonly channel: FbxObject;
  readonly name: string;
  /** 0 to 1, as the file was saved. */
  readonly weight: number;
  /** The control points that it moves, and by how much. */
  readonly points: Numbers;
  readonly offsets: Numbers;
}

/** Of a channel with shapes in between, only the full one is kept. */
export function readBlendShapes(document: FbxDocument, geometry: FbxObject): BlendShape[] {
  return document.inputs(geometry, "Deformer", "BlendShape").flatMap((deformer) =>
    document.inputs(deformer, "Deformer", "BlendShapeChannel").flatMap((channel) => {
      const shape = document.inputs(channel, "Geometry").at(-1);
      if (!shape) return [];
      document.budget.spend(TARGET_COST, "its blend shapes");
      const own = document.fields(channel), fields = document.fields(shape), prefix = `${deformer.name}.`;
      const percent = document.properties(channel, own).number("DeformPercent", 0) || own.number("DeformPercent") || 0;
      const points = fields.numbers("Indexes"), offsets = fields.numbers("Vertices");
      if (offsets.length < 3 * points.length || !offsets.every(isUsableNumber)) {
        throw invalidFbx(`lacks offsets in the blend shape ${quote(channel.name)}`);
      }
      // Maya puts the deformer's name before the channel's.
      const name = channel.name.startsWith(prefix) ? channel.name.slice(prefix.length) : channel.name;
      return [{ channel, name, weight: percent / 100, points, offsets }];
    })
  );
}

/** Adds one shape's offsets for one primitive, as a sparse accessor. `verticesOf` gives a control point's vertices. */
export function addMorphTarget(
  gltf: GltfBuilder,
  budget: Budget,
  { name, points, offsets }: BlendShape,
  { count, verticesOf, bake }: { count: number; verticesOf: (point: number) => number[]; bake: Mat4 },
): number {
  budget.spend(TARGET_COST + 4 * points.length, "its blend shapes");
  const entries = new Map<number, number>();
  points.forEach((point, entry) => {
    const vertices = verticesOf(point);
    budget.spend(24 * vertices.length, "its blend shapes");
    if (vec3.length(vec3.read(offsets, 3 * entry)) > 0) { for (const vertex of vertices) entries.set(vertex, entry); }
  });
  const indices = Uint32Array.from(entries.keys()).sort(), values = new Float32Array(3 * indices.length);
  indices.forEach((vertex, i) =>
    values.set(mat4.transformVector(bake, vec3.read(offsets, 3 * entries.get(vertex)!)), 3 * i)
  );
  const sparse = indices.length === 0 ? undefined : {
    count: indices.length,
    indices: { bufferView: gltf.addView(indices), componentType: COMPONENT_TYPES.Uint32Array },
    values: { bufferView: gltf.addView(values) },
  };
  const bounds = accessorBounds(values, `the blend shape ${quote(name)}`, indices.length < count);
  return gltf.add("accessors", { componentType: COMPONENT_TYPES.Float32Array, count, type: "VEC3", sparse, ...bounds });
}
