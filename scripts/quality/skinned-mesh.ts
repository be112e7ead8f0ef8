// A GLB's or VRM's skinned triangles, posed by a pose document. Compressed meshes are not read.
import type { Vector } from "./math.ts";
import type { Pose, PoseDocument } from "./poses.ts";

interface Gltf {
  nodes: {
    children?: number[];
    matrix?: Vector;
    translation?: Vector;
    rotation?: Vector;
    scale?: Vector;
    skin?: number;
    mesh?: number;
  }[];
  skins: { joints: number[]; inverseBindMatrices: number }[];
  meshes: { primitives: { attributes: Record<string, number>; indices?: number }[] }[];
  accessors: { bufferView: number; byteOffset?: number; componentType: number; type: string; count: number }[];
  bufferViews: { byteOffset?: number; byteStride?: number }[];
}

interface Vertex {
  readonly at: Vector;
  readonly joints: readonly number[];
  readonly weights: Vector;
  /** The humanoid bone that moves it most, or "". */
  readonly bone: string;
}

interface PosedMesh {
  /** x, y, z of each vertex. */
  readonly points: Float64Array;
  /** Where a humanoid bone starts. */
  joint(bone: string): Vector;
}

type Getter = "getInt8" | "getUint8" | "getInt16" | "getUint16" | "getUint32" | "getFloat32";
const COMPONENTS: Readonly<Record<number, readonly [Getter, bytes: number]>> = {
  5120: ["getInt8", 1],
  5121: ["getUint8", 1],
  5122: ["getInt16", 2],
  5123: ["getUint16", 2],
  5125: ["getUint32", 4],
  5126: ["getFloat32", 4],
};
const WIDTHS: Readonly<Record<string, number>> = { SCALAR: 1, VEC3: 3, VEC4: 4, MAT4: 16 };

/** A column-major matrix from a translation, a rotation and a scale. */
function compose(t: Vector = [0, 0, 0], [x, y, z, w]: Vector = [0, 0, 0, 1], [a, b, c]: Vector = [1, 1, 1]): Vector {
  return [
    ...[a * (1 - 2 * (y * y + z * z)), a * 2 * (x * y + z * w), a * 2 * (x * z - y * w), 0],
    ...[b * 2 * (x * y - z * w), b * (1 - 2 * (x * x + z * z)), b * 2 * (y * z + x * w), 0],
    ...[c * 2 * (x * z + y * w), c * 2 * (y * z - x * w), c * (1 - 2 * (x * x + y * y)), 0],
    ...[...t, 1],
  ];
}

function multiply(a: Vector, b: Vector): Vector {
  return b.map((_, i) => {
    const row = i % 4, column = i - row;
    return a[row] * b[column] + a[4 + row] * b[column + 1] + a[8 + row] * b[column + 2] + a[12 + row] * b[column + 3];
  });
}

export class SkinnedMesh {
  readonly vertices: Vertex[] = [];
  /** Three indices into `vertices` each. */
  readonly triangles: number[][] = [];
  readonly #document: PoseDocument;
  readonly #gltf: Gltf;
  readonly #binary: DataView;
  readonly #parents: number[] = [];
  readonly #joints: { node: number; inverseBind: Vector }[] = [];

  constructor(glb: Uint8Array, document: PoseDocument) {
    const jsonSize = new DataView(glb.buffer, glb.byteOffset).getUint32(12, true);
    this.#document = document;
    this.#gltf = JSON.parse(new TextDecoder().decode(glb.subarray(20, 20 + jsonSize)));
    this.#binary = new DataView(glb.buffer, glb.byteOffset + 28 + jsonSize);
    this.#gltf.nodes.forEach(({ children }, i) => children?.forEach((child) => this.#parents[child] = i));
    for (const { skin, mesh } of this.#gltf.nodes) {
      if (skin !== undefined && mesh !== undefined) this.#addMesh(this.#gltf.meshes[mesh], this.#gltf.skins[skin]);
    }
  }

  /** Without a pose, at rest. */
  pose(pose?: Pose): PosedMesh {
    const { skeleton, animated } = this.#document, world: Vector[] = [];
    const local = this.#gltf.nodes.map((node) => node.matrix ?? compose(node.translation, node.rotation, node.scale));
    if (pose) {
      animated.forEach((index, slot) => {
        const { node, humanoid, translation, scale } = skeleton[index];
        const rotation = pose.rotations.slice(slot * 4, slot * 4 + 4);
        local[node!] = compose(
          humanoid === "hips" ? pose.hips : pose.translations?.[index] ?? translation,
          rotation,
          scale,
        );
      });
    }
    const worldOf = (node: number): Vector =>
      world[node] ??= node in this.#parents ? multiply(worldOf(this.#parents[node]), local[node]) : local[node];
    const matrices = this.#joints.map(({ node, inverseBind }) => multiply(worldOf(node), inverseBind));
    const points = new Float64Array(this.vertices.length * 3);
    this.vertices.forEach(({ at, joints, weights }, v) => {
      for (let k = 0; k < 4; k++) {
        if (!weights[k]) continue;
        const m = matrices[joints[k]];
        for (let c = 0; c < 3; c++) {
          points[v * 3 + c] += weights[k] * (m[c] * at[0] + m[4 + c] * at[1] + m[8 + c] * at[2] + m[12 + c]);
        }
      }
    });
    return {
      points,
      joint: (bone) => worldOf(skeleton.find(({ humanoid }) => humanoid === bone)!.node!).slice(12, 15),
    };
  }

  #addMesh(mesh: Gltf["meshes"][number], skin: Gltf["skins"][number]): void {
    const inverseBinds = this.#rows(skin.inverseBindMatrices), firstJoint = this.#joints.length;
    const bones = skin.joints.map((node) => this.#boneOf(node)), firstVertices = new Map<number, number>();
    skin.joints.forEach((node, i) => this.#joints.push({ node, inverseBind: inverseBinds[i] }));
    for (const { attributes: { POSITION, JOINTS_0, WEIGHTS_0 }, indices } of mesh.primitives) {
      if (!firstVertices.has(POSITION)) {
        firstVertices.set(POSITION, this.vertices.length);
        const joints = this.#rows(JOINTS_0), weights = this.#rows(WEIGHTS_0);
        this.#rows(POSITION).forEach((at, i) => {
          const total = weights[i].reduce((sum, weight) => sum + weight) || 1;
          this.vertices.push({
            at,
            joints: joints[i].map((joint) => firstJoint + joint),
            weights: weights[i].map((weight) => weight / total),
            bone: bones[joints[i][weights[i].indexOf(Math.max(...weights[i]))]],
          });
        });
      }
      const first = firstVertices.get(POSITION)!, { count } = this.#gltf.accessors[POSITION];
      const order = indices === undefined ? [...Array(count).keys()] : this.#rows(indices).flat();
      for (let i = 0; i < order.length; i += 3) this.triangles.push(order.slice(i, i + 3).map((v) => first + v));
    }
  }

  /** The humanoid bone that is this node, or its nearest ancestor. */
  #boneOf(node: number | undefined): string {
    if (node === undefined) return "";
    return this.#document.skeleton.find((bone) => bone.node === node)?.humanoid ?? this.#boneOf(this.#parents[node]);
  }

  #rows(index: number): number[][] {
    const accessor = this.#gltf.accessors[index], view = this.#gltf.bufferViews[accessor.bufferView];
    const [get, size] = COMPONENTS[accessor.componentType], width = WIDTHS[accessor.type];
    const start = (view.byteOffset ?? 0) + (accessor.byteOffset ?? 0), stride = view.byteStride ?? size * width;
    return Array.from(
      { length: accessor.count },
      (_, i) => Array.from({ length: width }, (_, k) => this.#binary[get](start + i * stride + k * size, true)),
    );
  }
}
