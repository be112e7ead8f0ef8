// A mesh's layer elements: normals, texture coordinates, colours and materials, each mapped in its own way.
import { isUsableNumber } from "./limits.ts";
import type { Polygons } from "./polygons.ts";
import { FbxFields, type FbxRecord } from "./record.ts";

/** One component of a corner's value. What the file lacks, or has out of range, reads as 0. */
export type LayerElement = (corner: number, component: number) => number;

interface LayerKind {
  readonly values: string;
  readonly indices: readonly string[];
  readonly width: number;
}

export const NORMAL_LAYER: LayerKind = { values: "Normals", indices: ["NormalsIndex", "NormalIndex"], width: 3 };
export const UV_LAYER: LayerKind = { values: "UV", indices: ["UVIndex"], width: 2 };
export const COLOR_LAYER: LayerKind = { values: "Colors", indices: ["ColorIndex"], width: 4 };
export const MATERIAL_LAYER: LayerKind = { values: "Materials", indices: [], width: 1 };

function mappingOf(name: string, { points, owners }: Polygons): ((corner: number) => number) | undefined {
  if (name === "ByPolygonVertex") return (corner) => corner;
  if (/^By(Vertex|Vertice|ControlPoint)$/.test(name)) return (corner) => points[corner];
  if (name === "ByPolygon") return (corner) => owners[corner];
  return name === "AllSame" ? () => 0 : undefined;
}

export function readLayer(
  element: FbxRecord | undefined,
  kind: LayerKind,
  polygons: Polygons,
): LayerElement | undefined {
  const fields = new FbxFields(element), entryOf = mappingOf(fields.text("MappingInformationType"), polygons);
  const values = fields.numbers(kind.values), { width } = kind;
  if (!entryOf || values.length === 0) return undefined;
  const indexName = fields.text("ReferenceInformationType") !== "Direct" &&
    kind.indices.find((name) => fields.first(name));
  const indices = indexName ? fields.numbers(indexName) : undefined;
  return (corner, component) => {
    const entry = entryOf(corner), value = values[width * (indices ? indices[entry] : entry) + component];
    return isUsableNumber(value) ? value : 0;
  };
}
