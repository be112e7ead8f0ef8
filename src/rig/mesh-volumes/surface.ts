// A model's meshes as one set of triangles, skinned into the T-pose, each with the humanoid bone that moves it.
import { PosewireError } from "../../errors.ts";
import type { GltfFile } from "../../gltf/file.ts";
import { type Primitive, readPrimitives } from "../../gltf/meshes.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { HUMAN_BONES, type HumanBone } from "../../pose/humanoid.ts";
import { Anatomy } from "../anatomy.ts";
import { fingerRanges } from "../fingers.ts";
import { type Rig, worldTransforms } from "../rig.ts";
import { MAX_TRIANGLES, MAX_VERTICES } from "../skin.ts";
import type { TPose } from "../t-pose.ts";
import { isAccessoryName } from "./accessories.ts";

/** What a triangle is most likely to be, from the body itself to what it wears or holds. */
export const SKINNED = 0, RIGID = 1, ACCESSORY = 2;

export interface BodySurface {
  /** x, y, z per vertex, from the hips bone. */
  readonly points: Float32Array;
  /** Three vertices per triangle. */
  readonly corners: Uint32Array;
  /** Per triangle: an index into `HUMAN_BONES`; one of the layers above; a number shared by all that join up with it. */
  readonly bones: Uint8Array;
  readonly layers: Uint8Array;
  readonly shells: Uint32Array;
}

const NO_BONE = 255;

/** What a node does to the vertices that it moves, as a joint of a skin or as the holder of a rigid mesh. */
interface SkinJoint {
  readonly bone: number;
  readonly isAccessory: boolean;
  /** From its own space to the T-pose: the images of X, Y, Z and the origin. */
  readonly matrix: readonly number[];
}

/** Each bone's joint in the T-pose, and its rotation from there once the fingers are stretched. */
function stretchedPose(pose: TPose): (bone: HumanBone) => { position: Vec3; rotation: Quat } {
  const opened = new Map<HumanBone, Quat>(fingerRanges(pose).map(({ bone, open }) => [bone, open]));
  const known = new Map<HumanBone, { position: Vec3; rotation: Quat }>();
  return function jointAt(bone) {
    if (!known.has(bone)) {
      const parent = pose.humanoidParent(bone);
      const { position, rotation } = parent ? jointAt(parent) : { position: vec3.ZERO, rotation: quat.IDENTITY };
      known.set(bone, {
        position: vec3.add(position, quat.rotate(rotation, pose.offset(bone))),
        rotation: quat.multiply(rotation, opened.get(bone) ?? quat.IDENTITY),
      });
    }
    return known.get(bone)!;
  };
}

/** By the file's node indices. Nodes that no humanoid bone carries have none. */
function skinJointsOf(rig: Rig, pose: TPose): Map<number, SkinJoint> {
  const { nodes, bones } = rig, anatomy = new Anatomy(rig);
  const world = worldTransforms(nodes), jointAt = stretchedPose(pose), skinJoints = new Map<number, SkinJoint>();
  nodes.forEach(({ name, parent, node }, i) => {
    const above = skinJoints.get(nodes[parent]?.node ?? -1), bone = anatomy.boneOf(i);
    if (!bone) return;
    const rest = world[bones[bone]!], joint = jointAt(bone), own = world[i];
    const turn = quat.multiply(joint.rotation, pose.rotation(bone), quat.invert(rest.rotation));
    const rotation = quat.multiply(turn, own.rotation);
    const axes = [vec3.X, vec3.Y, vec3.Z].flatMap((axis, k) => quat.rotate(rotation, vec3.scale(axis, own.scale[k])));
    const origin = vec3.add(joint.position, quat.rotate(turn, vec3.sub(own.position, rest.position)));
    const isAccessory = !anatomy.anchors.has(i) && (above!.isAccessory || isAccessoryName(name));
    skinJoints.set(node!, { bone: HUMAN_BONES.indexOf(bone), isAccessory, matrix: [...axes, ...origin] });
  });
  return skinJoints;
}

/** The same joint, for vertices in the mesh's own space. */
function bound(skinJoint: SkinJoint, inverseBinds: Float32Array, at: number): SkinJoint {
  const m = skinJoint.matrix;
  const matrix = m.map((value, i) => {
    const row = i % 3, column = at + 4 * (i - row) / 3;
    return m[row] * inverseBinds[column] + m[3 + row] * inverseBinds[column + 1] +
      m[6 + row] * inverseBinds[column + 2] + (i >= 9 ? value : 0);
  });
  return { ...skinJoint, matrix };
}

interface Vertices {
  readonly points: Float32Array;
  readonly bones: Uint8Array;
  readonly isAccessory: Uint8Array;
}

/** `skinJoints` are the skin's joints, or the one node that holds a rigid mesh. */
function skinVertices({ positions, skin }: Primitive, skinJoints: readonly (SkinJoint | undefined)[]): Vertices {
  const count = positions.length / 3, points = new Float32Array(3 * count);
  const bones = new Uint8Array(count).fill(NO_BONE), isAccessory = new Uint8Array(count);
  const influences = skin?.influences ?? [undefined], slots = skin ? 4 : 1;
  for (let v = 0; v < count; v++) {
    const x = positions[3 * v], y = positions[3 * v + 1], z = positions[3 * v + 2];
    let px = 0, py = 0, pz = 0, total = 0, most = 0, heaviest: SkinJoint | undefined;
    for (const set of influences) {
      for (let at = 4 * v; at < 4 * v + slots; at++) {
        const weight = set ? set.weights[at] : 1, skinJoint = skinJoints[set ? set.joints[at] : 0];
        if (!(weight > 0)) continue;
        if (weight > most) most = weight, heaviest = skinJoint;
        if (!skinJoint) continue;
        const m = skinJoint.matrix;
        px += weight * (m[0] * x + m[3] * y + m[6] * z + m[9]);
        py += weight * (m[1] * x + m[4] * y + m[7] * z + m[10]);
        pz += weight * (m[2] * x + m[5] * y + m[8] * z + m[11]);
        total += weight;
      }
    }
    if (!heaviest) continue;
    points[3 * v] = px / total, points[3 * v + 1] = py / total, points[3 * v + 2] = pz / total;
    if (Number.isFinite(points[3 * v] + points[3 * v + 1] + points[3 * v + 2])) bones[v] = heaviest.bone;
    isAccessory[v] = +heaviest.isAccessory;
  }
  return { points, bones, isAccessory };
}

/** Numbers the connected pieces. Vertices in one place count as one, since seams in normals and UVs split them. */
function shellsOf(points: Float32Array, corners: Uint32Array, cell: number): Uint32Array {
  const count = points.length / 3, links = new Uint32Array(count), cells = new Int32Array(points.length);
  for (let i = 0; i < points.length; i++) cells[i] = Math.round(points[i] / cell);
  const bits = Math.ceil(Math.log2(4 * count + 2)), firstIn = new Int32Array(1 << bits).fill(-1);
  for (let v = 0; v < count; v++) {
    const x = cells[3 * v], y = cells[3 * v + 1], z = cells[3 * v + 2];
    const slot = Math.imul(Math.imul(Math.imul(x, 0x9e3779b1) ^ y, 0x85ebca6b) ^ z, 0xc2b2ae35) >>> (32 - bits);
    links[v] = v;
    // A few probes, so that no file can make this slow. A vertex that finds no slot stays unwelded.
    for (let probe = 0; probe < 16; probe++) {
      const at = (slot + probe) % firstIn.length, other = firstIn[at];
      if (other < 0) firstIn[at] = v;
      else if (cells[3 * other] === x && cells[3 * other + 1] === y && cells[3 * other + 2] === z) links[v] = other;
      else continue;
      break;
    }
  }
  const rootOf = (v: number): number => {
    while (links[v] !== v) v = links[v] = links[links[v]];
    return v;
  };
  for (let i = 0; i < corners.length; i++) if (i % 3 > 0) links[rootOf(corners[i])] = rootOf(corners[i - 1]);
  return new Uint32Array(corners.length / 3).map((_, triangle) => rootOf(corners[3 * triangle]));
}

/** `rig` must have all the file's nodes. Refuses as `readPrimitives` does, and a mesh that is too large. */
export function readBodySurface(file: GltfFile, rig: Rig, pose: TPose): BodySurface {
  const skinJoints = skinJointsOf(rig, pose);
  const isCarried = (node: number, joints: readonly number[] | undefined): boolean =>
    (joints ?? [node]).some((joint) => skinJoints.has(joint));
  const pieces: { primitive: Primitive; vertices: Vertices; first: number }[] = [];
  const skins = new Map<object, (SkinJoint | undefined)[]>();
  let vertexCount = 0, triangleCount = 0;
  for (const primitive of readPrimitives(file, isCarried)) {
    const { node, positions, triangles, skin } = primitive, last = pieces.at(-1);
    // Many exporters give each material its own indices into one set of vertices.
    const isShared = last?.primitive.node === node && last.primitive.positions === positions;
    const first = isShared ? last.first : vertexCount;
    vertexCount = first + positions.length / 3;
    triangleCount += Math.floor(triangles.length / 3);
    if (vertexCount > MAX_VERTICES || triangleCount > MAX_TRIANGLES) {
      const limits = `${MAX_VERTICES} vertices or ${MAX_TRIANGLES} triangles`;
      throw new PosewireError("invalid-rig", `The meshes have over ${limits}: decimate them.`);
    }
    if (skin && !skins.has(skin.joints)) {
      const { joints, inverseBinds } = skin;
      const bind = (skinJoint: SkinJoint | undefined, i: number): SkinJoint | undefined =>
        skinJoint && inverseBinds ? bound(skinJoint, inverseBinds, 16 * i) : skinJoint;
      skins.set(joints, joints.map((joint) => skinJoints.get(joint)).map(bind));
    }
    const vertices = isShared
      ? last.vertices
      : skinVertices(primitive, skin ? skins.get(skin.joints)! : [skinJoints.get(node)]);
    pieces.push({ primitive, vertices, first });
  }

  const points = new Float32Array(3 * vertexCount), all = new Uint32Array(3 * triangleCount);
  const bones = new Uint8Array(triangleCount), layers = new Uint8Array(triangleCount);
  let count = 0, copied: Vertices | undefined;
  for (const { primitive: { names, triangles, skin }, vertices, first } of pieces) {
    const layer = names.some(isAccessoryName) ? ACCESSORY : skin ? SKINNED : RIGID;
    const { bones: boneOf, isAccessory } = vertices;
    if (vertices !== copied) points.set((copied = vertices).points, 3 * first);
    for (let i = 0; i + 2 < triangles.length; i += 3) {
      const a = triangles[i], b = triangles[i + 1], c = triangles[i + 2];
      if (boneOf[a] === NO_BONE || boneOf[b] === NO_BONE || boneOf[c] === NO_BONE) continue;
      all[3 * count] = first + a, all[3 * count + 1] = first + b, all[3 * count + 2] = first + c;
      bones[count] = boneOf[b] === boneOf[c] ? boneOf[b] : boneOf[a];
      layers[count++] = isAccessory[a] + isAccessory[b] + isAccessory[c] > 1 ? ACCESSORY : layer;
    }
  }
  const corners = all.subarray(0, 3 * count), shells = shellsOf(points, corners, 1e-4 * pose.legLength);
  return { points, corners, bones: bones.subarray(0, count), layers: layers.subarray(0, count), shells };
}
