// One primitive with all that a format may want of it, decompressed, and without the vertices that it does not use.
import type { AccessorReader } from "../../gltf/accessors.ts";
import type { Primitive } from "../../gltf/meshes.ts";
import type { Material } from "./materials.ts";

export interface MeshSurface {
  readonly material: Material;
  /** Three vertices each, anticlockwise. */
  readonly triangles: Uint32Array;
  readonly positions: Float32Array;
  readonly normals: Float32Array;
  /** As the material's textures lie, with V down. */
  readonly uvs: Float32Array | undefined;
  /** Red, green, blue and alpha. */
  readonly colors: Float32Array | undefined;
  /** The same count for each vertex, or none: places among the skin's joints, and weights that add up to 1. */
  readonly joints: Uint32Array;
  readonly weights: Float32Array;
  /** How far a morph target moves each vertex. */
  morph(target: number): Float32Array | undefined;
}

/** Leaves out triangles that name a vertex twice. `used` has the primitive's vertex for each of the surface's. */
function compact({ triangles: all, positions }: Primitive): { triangles: Uint32Array; used: number[] } {
  const places = new Uint32Array(positions.length / 3), used: number[] = [], kept: number[] = [];
  for (let at = 0; at + 2 < all.length; at += 3) {
    if (all[at] === all[at + 1] || all[at + 1] === all[at + 2] || all[at + 2] === all[at]) continue;
    kept.push(all[at], all[at + 1], all[at + 2]);
  }
  const isUsed = new Uint8Array(places.length);
  for (const vertex of kept) isUsed[vertex] = 1;
  for (let vertex = 0; vertex < places.length; vertex++) if (isUsed[vertex]) places[vertex] = used.push(vertex) - 1;
  return { triangles: new Uint32Array(kept.map((vertex) => places[vertex])), used };
}

/** Each vertex's triangles' normals, summed by area. */
function smoothNormals(positions: Float32Array, triangles: Uint32Array): Float32Array {
  const normals = new Float32Array(positions.length);
  for (let at = 0; at < triangles.length; at += 3) {
    const edge = (corner: number, axis: number): number =>
      positions[3 * triangles[at + corner] + axis % 3] - positions[3 * triangles[at] + axis % 3];
    for (let axis = 0; axis < 3; axis++) {
      const part = edge(1, axis + 1) * edge(2, axis + 2) - edge(1, axis + 2) * edge(2, axis + 1);
      for (let corner = 0; corner < 3; corner++) normals[3 * triangles[at + corner] + axis] += part;
    }
  }
  return normals;
}

function transformUvs(uvs: Float32Array, { offset, scale, rotation }: Material["mapping"]): Float32Array {
  const cos = Math.cos(rotation), sin = Math.sin(rotation);
  for (let at = 0; at < uvs.length; at += 2) {
    const u = scale[0] * uvs[at], v = scale[1] * uvs[at + 1];
    uvs[at] = offset[0] + cos * u + sin * v;
    uvs[at + 1] = offset[1] - sin * u + cos * v;
  }
  return uvs;
}

/** A vertex with no weight follows the first joint that it names. */
function influencesOf(
  { skin }: Primitive,
  used: readonly number[],
  damaged: (fault: string) => Error,
): Pick<MeshSurface, "joints" | "weights"> {
  const sets = skin?.influences ?? [], count = 4 * sets.length;
  const joints = new Uint32Array(count * used.length), weights = new Float32Array(joints.length);
  for (let first = 0; first < joints.length; first += count) {
    let sum = 0;
    for (let i = 0; i < count; i++) {
      const at = 4 * used[first / count] + i % 4;
      joints[first + i] = sets[i >> 2].joints[at];
      sum += weights[first + i] = Math.max(sets[i >> 2].weights[at], 0);
    }
    for (let at = first; at < first + count; at++) {
      weights[at] = sum > 0 ? weights[at] / sum : +(at === first);
      if (weights[at] === 0 || joints[at] < skin!.joints.length) continue;
      throw damaged(`names joint ${joints[at]}, but its skin has ${skin!.joints.length}`);
    }
  }
  return { joints, weights };
}

/** `targets` has the accessor of each morph target's positions. */
export function readMeshSurface(
  primitive: Primitive,
  material: Material,
  targets: readonly (number | undefined)[],
  accessors: AccessorReader,
): MeshSurface {
  const { triangles, used } = compact(primitive), count = primitive.positions.length / 3;
  const path = `meshes.${primitive.place[0]}.primitives.${primitive.place[1]}`;
  const damaged = (fault: string): Error => accessors.damaged(path, fault);
  /** Parts that the file leaves out, as it may alpha, are 1. */
  const pick = (values: Float32Array | undefined, size: number): Float32Array | undefined => {
    if (!values || used.length === 0) return values && new Float32Array(0);
    const given = values.length / count;
    if (given !== size && !(given === 3 && size === 4)) throw damaged("has attributes of different lengths");
    const picked = new Float32Array(size * used.length).fill(1);
    used.forEach((vertex, i) => {
      for (let c = 0; c < given; c++) picked[size * i + c] = values[given * vertex + c];
    });
    return picked;
  };
  const positions = pick(primitive.positions, 3)!,
    uvs = pick(primitive.attribute(`TEXCOORD_${material.mapping.set}`), 2);
  return {
    material,
    triangles,
    positions,
    normals: pick(primitive.attribute("NORMAL"), 3) ?? smoothNormals(positions, triangles),
    uvs: uvs && transformUvs(uvs, material.mapping),
    colors: pick(primitive.attribute("COLOR_0"), 4),
    ...influencesOf(primitive, used, damaged),
    morph: (target) =>
      targets[target] === undefined ? undefined : pick(accessors.floats(targets[target], 3, `${path}.targets`), 3),
  };
}
