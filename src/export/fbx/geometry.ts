// A mesh's surfaces as one geometry, with its morph targets as blend shapes.
import type { Mat4 } from "../../math/mat4.ts";
import type { Material } from "../model/materials.ts";
import type { Mesh } from "../model/meshes.ts";
import { VertexMatrix } from "../model/skinning.ts";
import type { MeshSurface } from "../model/surface.ts";
import { int, type OutputRecord } from "./binary.ts";
import { UV_SET } from "./materials.ts";
import { type FbxObjects, properties, UniqueNames, version } from "./objects.ts";

/** A surface in its geometry. */
export interface GeometryPart {
  readonly surface: MeshSurface;
  /** The index of its first vertex in the geometry, and how many it has. */
  readonly first: number;
  readonly count: number;
  readonly matrix: VertexMatrix;
}

/** `matrices` take vertices to the geometry's space: one for each joint, or just one. */
export function geometryPartsOf({ surfaces }: Mesh, matrices: readonly Mat4[]): GeometryPart[] {
  let end = 0;
  return surfaces.map((surface) => {
    const first = end, count = surface.positions.length / 3;
    end += count;
    return { surface, first, count, matrix: new VertexMatrix(surface, matrices) };
  });
}

function layer(
  type: string,
  name: string,
  mapping: string,
  isIndexed: boolean,
  ...arrays: OutputRecord[]
): OutputRecord {
  return [`LayerElement${type}`, [int(0)], [
    version(101),
    ["Name", [name]],
    ["MappingInformationType", [mapping]],
    ["ReferenceInformationType", [isIndexed ? "IndexToDirect" : "Direct"]],
    ...arrays,
  ]];
}

export function addGeometry(
  objects: FbxObjects,
  name: string,
  parts: readonly GeometryPart[],
  materials: readonly Material[],
): bigint {
  const vertices = parts.at(-1)!.first + parts.at(-1)!.count;
  const corners = new Int32Array(parts.reduce((sum, { surface }) => sum + surface.triangles.length, 0));
  const positions = new Float64Array(3 * vertices), normals = new Float64Array(positions.length);
  const uvs = new Float64Array(2 * vertices), colors = new Float64Array(4 * vertices).fill(1);
  const slots = new Int32Array(corners.length / 3);
  let corner = 0;
  for (const { surface, first, count, matrix } of parts) {
    const { triangles } = surface, slot = materials.indexOf(surface.material);
    for (let vertex = 0; vertex < count; vertex++) {
      matrix.blend(vertex).transform(surface.positions, 3 * vertex, 1, positions, 3 * (first + vertex));
      matrix.transformNormal(surface.normals, 3 * vertex, normals, 3 * (first + vertex));
    }
    // FBX's V runs up.
    surface.uvs?.forEach((value, i) => uvs[2 * first + i] = i % 2 === 1 ? 1 - value : value);
    colors.set(surface.colors ?? [], 4 * first);
    for (let at = 0; at < triangles.length; at += 3, corner += 3) {
      const { mirrors } = matrix.blend(triangles[at]);
      for (let i = 0; i < 3; i++) corners[corner + i] = first + triangles[at + (mirrors ? 2 - i : i)];
      slots[corner / 3] = slot;
    }
  }
  const array = (name: string, numbers: Float64Array | Int32Array): OutputRecord => [name, [objects.array(numbers)]];
  const has = (key: "uvs" | "colors"): boolean => parts.some(({ surface }) => surface[key]);
  const byCorner = new Float64Array(3 * corners.length).map((_, i) => normals[3 * corners[Math.floor(i / 3)] + i % 3]);
  const layers = [
    layer("Normal", "", "ByPolygonVertex", false, array("Normals", byCorner)),
    layer("Material", "", "ByPolygon", true, array("Materials", slots)),
  ];
  if (has("uvs")) {
    layers.push(layer("UV", UV_SET, "ByPolygonVertex", true, array("UV", uvs), array("UVIndex", corners)));
  }
  if (has("colors")) {
    layers.push(
      layer("Color", "Color", "ByPolygonVertex", true, array("Colors", colors), array("ColorIndex", corners)),
    );
  }
  const listed = layers.map((
    [type],
  ): OutputRecord => ["LayerElement", [], [["Type", [type]], ["TypedIndex", [int(0)]]]]);
  return objects.add("Geometry", name, "Mesh", [
    ["GeometryVersion", [int(124)]],
    array("Vertices", positions),
    // A polygon's last corner has its bits flipped.
    array("PolygonVertexIndex", corners.map((vertex, i) => i % 3 === 2 ? ~vertex : vertex)),
    ...layers,
    ["Layer", [int(0)], [version(100), ...listed]],
  ]);
}

function addShape(objects: FbxObjects, name: string, parts: readonly GeometryPart[], target: number): bigint {
  const moved: number[] = [], offsets: number[] = [], offset = new Float64Array(3);
  for (const { surface, first, count, matrix } of parts) {
    const all = surface.morph(target);
    for (let vertex = 0, at = 0; all && vertex < count; vertex++, at += 3) {
      if (all[at] === 0 && all[at + 1] === 0 && all[at + 2] === 0) continue;
      matrix.blend(vertex).transform(all, at, 0, offset, 0);
      moved.push(first + vertex);
      offsets.push(offset[0], offset[1], offset[2]);
    }
  }
  // Readers drop a shape with no vertices, or fail at it.
  if (moved.length === 0) moved.push(0), offsets.push(0, 0, 0);
  return objects.add("Geometry", name, "Shape", [
    version(100),
    ["Indexes", [objects.array(Int32Array.from(moved))]],
    ["Vertices", [objects.array(Float64Array.from(offsets))]],
    ["Normals", [objects.array(new Float64Array(offsets.length))]],
  ]);
}

export function addBlendShapes(
  objects: FbxObjects,
  name: string,
  { morphs }: Mesh,
  parts: readonly GeometryPart[],
  geometry: bigint,
): void {
  if (morphs.length === 0) return;
  const deformer = objects.add("Deformer", name, "BlendShape", [version(100)]), names = new UniqueNames();
  objects.connect(deformer, geometry);
  morphs.forEach(({ name: wanted, weight }, target) => {
    const name = names.take(wanted), shape = addShape(objects, name, parts, target);
    const channel = objects.add("Deformer", name, "BlendShapeChannel", [
      version(100),
      properties(["DeformPercent", "number", 100 * weight]),
      ["DeformPercent", [100 * weight]],
      ["FullWeights", [objects.array(Float64Array.of(100))]],
    ]);
    objects.connect(channel, deformer);
    objects.connect(shape, channel);
  });
}
