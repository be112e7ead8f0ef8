// A model's triangles sorted into MD3's surfaces, each of which has one material and a limited size.
import { PosewireError, quote } from "../../errors.ts";
import { groupBy } from "../../math/group.ts";
import type { Material } from "../model/materials.ts";
import type { Mesh } from "../model/meshes.ts";
import type { MeshSurface } from "../model/surface.ts";

const MAX_SURFACES = 32, MAX_VERTICES = 4096, MAX_TRIANGLES = 8192;

/** A run of the triangles of one of a mesh's surfaces. */
export interface Patch {
  readonly mesh: Mesh;
  readonly surface: MeshSurface;
  /** The place of its first vertex in the MD3's surface. */
  readonly first: number;
  /** The vertices of `surface` that it uses. */
  readonly vertices: number[];
  /** Three places in `vertices` each. */
  readonly triangles: number[];
}

export interface Md3Surface {
  readonly material: Material;
  readonly patches: Patch[];
  vertexCount: number;
  triangleCount: number;
}

function tooManySurfaces(meshes: readonly Mesh[], materials: number): PosewireError {
  const all = meshes.flatMap(({ surfaces }) => surfaces), isCrowd = new Set(all).size <= all.length / 2;
  const vertices = all.reduce((sum, { positions }) => sum + positions.length / 3, 0);
  return new PosewireError(
    "md3-too-large",
    `The meshes (vertices: ${vertices}, materials: ${materials}) need more than MD3's ${MAX_SURFACES} surfaces, each ` +
      `of one material and at most ${MAX_VERTICES} vertices and ${MAX_TRIANGLES} triangles: ` +
      `${isCrowd ? "keep fewer people, or " : ""}decimate them and merge their materials.`,
  );
}

/** Refuses a model that has no triangles, or too many. */
export function md3Surfaces(meshes: readonly Mesh[], rig: string): Md3Surface[] {
  if (meshes.length === 0) {
    throw new PosewireError(
      "no-mesh",
      `The rig ${quote(rig)} has no mesh, and MD3 holds nothing else: choose a rig that has one, or write FBX or BVH.`,
    );
  }
  const all = meshes.flatMap((mesh) => mesh.surfaces.map((surface) => ({ mesh, surface }))), made: Md3Surface[] = [];
  const byMaterial = groupBy(all, ({ surface }) => surface.material);
  for (const { mesh, surface } of [...byMaterial.values()].flat()) {
    const { material } = surface, places = new Map<number, number>();
    for (let at = 0; at < surface.triangles.length; at += 3) {
      const corners = surface.triangles.subarray(at, at + 3), last = made.at(-1);
      const fresh = corners.reduce((count, vertex) => count + +!places.has(vertex), 0);
      if (
        last?.material !== material || last.vertexCount + fresh > MAX_VERTICES || last.triangleCount === MAX_TRIANGLES
      ) {
        if (made.length === MAX_SURFACES) throw tooManySurfaces(meshes, byMaterial.size);
        made.push({ material, patches: [], vertexCount: 0, triangleCount: 0 });
        places.clear();
      }
      const open = made.at(-1)!;
      if (places.size === 0) open.patches.push({ mesh, surface, first: open.vertexCount, vertices: [], triangles: [] });
      const { first, vertices, triangles } = open.patches.at(-1)!;
      for (const vertex of corners) {
        if (!places.has(vertex)) places.set(vertex, vertices.push(vertex) - 1);
        triangles.push(places.get(vertex)!);
      }
      open.vertexCount = first + vertices.length;
      open.triangleCount++;
    }
  }
  return made;
}
