// The built-in mannequin's skinned mesh, as plain arrays for a renderer or a glTF writer.
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { builtInRig } from "../built-in.ts";
import type { HumanBone } from "../../pose/humanoid.ts";
import type { RingMesh } from "./loft.ts";
import { limbParts, type MannequinPart, type MaterialName, reflected, trunkParts, type Weights } from "./parts.ts";
import { type Rig, worldTransforms } from "../rig.ts";

/** A glTF metallic-roughness material. Colours are linear RGB. */
interface MeshMaterial {
  readonly name: MaterialName;
  readonly color: Vec3;
  readonly emissive: Vec3;
  readonly roughness: number;
  readonly metalness: number;
}

interface MannequinMesh {
  /** x, y, z per vertex: the rig's rest pose in model space, metres. */
  readonly positions: Float32Array;
  readonly normals: Float32Array;
  /** Four indices into the rig's nodes per vertex, heaviest first; 0 where the weight is 0. */
  readonly joints: Uint8Array;
  /** Four per vertex, adding up to 1. */
  readonly weights: Float32Array;
  /** Anticlockwise triangles. */
  readonly indices: Uint16Array;
  /** One run of `indices` per material. */
  readonly groups: readonly { readonly start: number; readonly count: number; readonly material: MeshMaterial }[];
}

const MATERIALS: readonly MeshMaterial[] = [
  { name: "shell", color: [0.78, 0.76, 0.72], emissive: vec3.ZERO, roughness: 0.42, metalness: 0 },
  { name: "core", color: [0.03, 0.036, 0.048], emissive: vec3.ZERO, roughness: 0.5, metalness: 0.1 },
  { name: "visor", color: [0.006, 0.008, 0.014], emissive: vec3.ZERO, roughness: 0.2, metalness: 0.1 },
  { name: "accent", color: [0.02, 0.3, 0.26], emissive: [0.08, 0.75, 0.62], roughness: 0.4, metalness: 0 },
];

/** The triangles of a shape whose vertices are numbered from `base`: first pole, rings, last pole. */
function triangles({ rings }: RingMesh, base: number): number[] {
  const around = rings[0].length, lastPole = base + 1 + rings.length * around;
  const vertex = (ring: number, i: number): number => base + 1 + ring * around + i % around;
  const indices: number[] = [];
  for (let i = 0; i < around; i++) {
    indices.push(base, vertex(0, i + 1), vertex(0, i));
    for (let ring = 1; ring < rings.length; ring++) {
      indices.push(vertex(ring - 1, i), vertex(ring - 1, i + 1), vertex(ring, i + 1));
      indices.push(vertex(ring - 1, i), vertex(ring, i + 1), vertex(ring, i));
    }
    indices.push(vertex(rings.length - 1, i), vertex(rings.length - 1, i + 1), lastPole);
  }
  return indices;
}

/** Weighted by each corner's angle, which does not depend on how the quads were cut. */
function smoothNormals(points: readonly Vec3[], indices: readonly number[]): Float32Array {
  const sums = new Float64Array(3 * points.length), normals = new Float32Array(sums.length);
  for (let i = 0; i < indices.length; i++) {
    const corner = points[indices[i]], first = i - i % 3, at = 3 * indices[i];
    const next = points[indices[first + (i + 1) % 3]], last = points[indices[first + (i + 2) % 3]];
    // In scalars, since every page and process that shows the mannequin waits for these 100,000 corners.
    const ax = next[0] - corner[0], ay = next[1] - corner[1], az = next[2] - corner[2];
    const bx = last[0] - corner[0], by = last[1] - corner[1], bz = last[2] - corner[2];
    const x = ay * bz - az * by, y = az * bx - ax * bz, z = ax * by - ay * bx, area = Math.sqrt(x * x + y * y + z * z);
    const weight = Math.atan2(area, ax * bx + ay * by + az * bz) / (area || 1);
    sums[at] += weight * x;
    sums[at + 1] += weight * y;
    sums[at + 2] += weight * z;
  }
  for (let at = 0; at < sums.length; at += 3) normals.set(vec3.normalize(vec3.read(sums, at)), at);
  return normals;
}

function meshParts(rig: Rig): MannequinPart[] {
  const world = worldTransforms(rig.nodes);
  const landmarks = {
    start: (bone: HumanBone): Vec3 => world[rig.bones[bone]!].position,
    end: (bone: HumanBone): Vec3 => world[rig.nodes.findIndex(({ parent }) => parent === rig.bones[bone])].position,
  };
  const left = limbParts(landmarks);
  return [...trunkParts(landmarks), ...left, ...left.map(reflected)];
}

function build(rig: Rig): MannequinMesh {
  const parts = meshParts(rig);
  const count = parts.reduce((sum, { shape: { rings } }) => sum + 2 + rings.length * rings[0].length, 0);
  const positions = new Float32Array(3 * count), joints = new Uint8Array(4 * count);
  const weights = new Float32Array(4 * count), points: Vec3[] = [], indices: number[] = [];

  function addVertex(point: Vec3, all: Weights): void {
    const vertex = points.push(point) - 1;
    const heaviest = all.length === 1
      ? all
      : all.filter((each) => each[1] > 1e-3).sort((a, b) => b[1] - a[1]).slice(0, 4);
    const total = heaviest.reduce((sum, each) => sum + each[1], 0);
    positions.set(point, 3 * vertex);
    for (let i = 0; i < heaviest.length; i++) {
      joints[4 * vertex + i] = rig.bones[heaviest[i][0]]!;
      weights[4 * vertex + i] = heaviest[i][1] / total;
    }
  }

  const groups = MATERIALS.map((material) => {
    const start = indices.length;
    for (const { shape, weigh } of parts.filter((part) => part.material === material.name)) {
      indices.push(...triangles(shape, points.length));
      for (const ring of [[shape.first], ...shape.rings, [shape.last]]) {
        for (const point of ring) addVertex(point, weigh(point));
      }
    }
    return { start, count: indices.length - start, material };
  });
  const normals = smoothNormals(points, indices);
  return { positions, normals, joints, weights, indices: new Uint16Array(indices), groups };
}

let mesh: MannequinMesh | undefined;

/** The mesh for `builtInRig("mannequin")`. It is made once and shared, so do not write to it. */
export function mannequinMesh(): MannequinMesh {
  return mesh ??= build(builtInRig("mannequin")!);
}
