// A node's mesh, with its skin and blend shapes, as glTF's.
import { quote, type Warning } from "../errors.ts";
import type { GltfBuilder } from "../gltf/builder.ts";
import * as mat4 from "../math/mat4.ts";
import type { BindPose } from "./bind-pose.ts";
import { type BlendShape, readBlendShapes } from "./blend-shapes.ts";
import type { FbxDocument, FbxObject } from "./document.ts";
import { COLOR_LAYER, type LayerElement, MATERIAL_LAYER, NORMAL_LAYER, readLayer, UV_LAYER } from "./layers.ts";
import { invalidFbx } from "./limits.ts";
import type { MaterialConverter, UvMapping } from "./materials.ts";
import { type FbxNode, type FbxNodes, toPivot } from "./nodes.ts";
import { type Polygons, readPolygons } from "./polygons.ts";
import { addPrimitive } from "./primitive.ts";
import { FbxFields } from "./record.ts";
import { type FbxSkin, readFbxSkin } from "./skin.ts";
import type { FileSpace } from "./space.ts";

export interface MeshContext {
  readonly gltf: GltfBuilder;
  readonly document: FbxDocument;
  readonly space: FileSpace;
  readonly nodes: FbxNodes;
  readonly poses: readonly BindPose[];
  readonly materials: MaterialConverter;
  /** Whether the mesh is to be drawn. If not, it has no normals, texture coordinates or colours. */
  readonly isDrawn: boolean;
  readonly warnings: Warning[];
}

export interface AddedMesh {
  readonly mesh: number;
  /** The vertices of a skinned mesh are in glTF's world space, where they were bound. */
  readonly skin: number | undefined;
  readonly shapes: readonly BlendShape[];
}

function addSkin({ gltf, space }: MeshContext, { bound }: FbxSkin, place: string): number {
  const fromWorld = mat4.invert(space.toWorld);
  const inverses = Float32Array.from([...bound].flatMap(([node, world]) => {
    const inverse = mat4.multiply(space.toLocal, mat4.invert(world), fromWorld);
    const wrong = inverse.find((value) => !Number.isFinite(Math.fround(value)));
    if (wrong === undefined) return inverse;
    throw invalidFbx(`has ${wrong} in the matrix that binds ${place} to ${quote(node?.object.name ?? "the root")}`);
  }));
  return gltf.add("skins", {
    joints: [...bound.keys()].map((node) => node?.index ?? 0),
    inverseBindMatrices: gltf.addArray(inverses, 16),
  });
}

/** By the place of their material among the node's. */
function trianglesByMaterial(
  triangles: Int32Array,
  layer: LayerElement | undefined,
  count: number,
): Map<number, Int32Array> {
  const slotAt = (at: number): number => {
    const slot = layer?.(triangles[at - at % 3], 0) ?? 0;
    return slot > 0 && slot < count ? Math.floor(slot) : 0;
  };
  const left = new Map<number, number>();
  for (let at = 0; at < triangles.length; at += 3) left.set(slotAt(at), (left.get(slotAt(at)) ?? 0) + 3);
  const groups = new Map([...left].map(([slot, length]) => [slot, new Int32Array(length)]));
  for (let at = 0; at < triangles.length; at += 3) {
    const slot = slotAt(at), group = groups.get(slot)!, room = left.get(slot)!;
    for (let i = 0; i < 3; i++) group[group.length - room + i] = triangles[at + i];
    left.set(slot, room - 3);
  }
  return groups;
}

/** Gives the coordinates for a material's textures, with their placement applied. Each set is read once. */
function uvReader(fields: FbxFields, polygons: Polygons): (mapping: UvMapping | undefined) => LayerElement | undefined {
  const elements = fields.all("LayerElementUV"), layers = new Map<number, LayerElement | undefined>();
  const places = new Map(elements.map((element, i) => [new FbxFields(element).text("Name"), i] as const).reverse());
  return (mapping) => {
    const set = mapping?.set && places.get(mapping.set) || 0, { scale = [1, 1], offset = [0, 0] } = mapping ?? {};
    if (!layers.has(set)) layers.set(set, readLayer(elements[set], UV_LAYER, polygons));
    const layer = layers.get(set);
    if (!layer) return mapping && (() => 0);
    return (corner, axis) => {
      const value = layer(corner, axis) * scale[axis] + offset[axis];
      return axis === 0 ? value : 1 - value;
    };
  };
}

/** Undefined if the geometry has no polygons. */
export function addMesh(context: MeshContext, node: FbxNode, geometry: FbxObject): AddedMesh | undefined {
  const { gltf, document, space, isDrawn } = context, { budget } = document, { name } = node.object;
  const fields = document.fields(geometry), positions = fields.numbers("Vertices"), place = `the mesh ${quote(name)}`;
  const polygons = readPolygons(fields.numbers("PolygonVertexIndex"), positions, budget, place);
  if (polygons.triangles.length === 0) return undefined;

  const skin = readFbxSkin(context, node, geometry, Math.floor(positions.length / 3));
  const toTarget = skin ? [space.toWorld, skin.meshWorld] : [space.toLocal, toPivot(node)];
  const bake = mat4.multiply(...toTarget, node.transform.geometric), shapes = readBlendShapes(document, geometry);
  if (skin && polygons.points.some((point) => skin.isUnweighted[point])) {
    const message = `Some vertices of ${place} have no skin weights, and will stay behind: weight them to a bone.`;
    context.warnings.push({ code: "unweighted-vertices", message });
  }

  const normals = isDrawn ? readLayer(fields.first("LayerElementNormal"), NORMAL_LAYER, polygons) : undefined;
  const colors = isDrawn ? readLayer(fields.first("LayerElementColor"), COLOR_LAYER, polygons) : undefined;
  const uvsFor = isDrawn ? uvReader(fields, polygons) : () => undefined;
  const slots = document.connections(node.object).flatMap(({ source }) => source.type === "Material" ? source : []);
  const slotLayer = readLayer(fields.first("LayerElementMaterial"), MATERIAL_LAYER, polygons);
  const primitives = [...trianglesByMaterial(polygons.triangles, slotLayer, slots.length)].map(([slot, triangles]) => {
    const { index, mapping } = context.materials.add(slots[slot]);
    // Beside a texture, vertex colours are mostly masks for a game's shader, and glTF would paint with them.
    const layers = { normals, uvs: uvsFor(mapping), colors: mapping ? undefined : colors };
    const whole = { place, positions, polygons, bake, skin, shapes, ...layers };
    return { ...addPrimitive(gltf, budget, whole, triangles), material: index };
  });
  const morphs = shapes.length > 0 &&
    { weights: shapes.map(({ weight }) => weight), extras: { targetNames: shapes.map(({ name }) => name) } };
  return {
    mesh: gltf.add("meshes", { name, primitives, ...morphs }),
    skin: skin && addSkin(context, skin, place),
    shapes,
  };
}
