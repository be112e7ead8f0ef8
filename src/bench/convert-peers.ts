// The convert case as a careful user of gl-matrix or three.js would write it: constants prepared, nothing allocated,
// and a function for each stage, so that V8 has the budget to inline the library's calls.
import { quat as glQuat, vec3 as glVec3, vec4 as glVec4 } from "gl-matrix";
import { Matrix4, Quaternion, Vector3, Vector4 } from "three";
import * as B from "../kernels/body-layout.ts";
import * as L from "../kernels/layout.ts";
import { writeSensorTable } from "../kernels/tables.ts";
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import { BODY_BONES } from "../pose/humanoid.ts";
import type { Plan } from "../rig/plan.ts";
import type { Rig } from "../rig/rig.ts";
import { TPose } from "../rig/t-pose.ts";
import { doubles } from "./gl-arrays.ts";

const { BODY_ORIENTATIONS, BODY_STRIDE } = B,
  { FITTED_ROTATIONS, TRANSFORM_LEVEL, TRANSFORM_POINTS, TRANSFORM_STRIDE } = L;

/** A rig's bone: its slot, and the sensed bones that drive it and its humanoid parent once mirrored. */
interface PeerBone {
  readonly slot: number;
  readonly source: number;
  readonly parent: number;
  /** The rest offsets on either side of its rotation as one 4 × 4 matrix, by columns, as the kernels have them. */
  readonly matrix: readonly number[];
}

interface PeerJob {
  readonly bodies: Float32Array;
  readonly transforms: Float32Array;
  readonly items: number;
  readonly stride: number;
  readonly plan: Plan;
  readonly bones: readonly PeerBone[];
}

const table = new Float32Array(L.BONE_COUNT * L.SENSOR_STRIDE);
writeSensorTable(table);
const SENSED = Array.from({ length: L.TOES_BONE }, (_, bone) => {
  const at = bone * L.SENSOR_STRIDE, [joint, from, to, parent] = table.subarray(at);
  return {
    joint,
    from,
    to,
    parent,
    offset: quat.read(table, at + L.SENSOR_OFFSET),
    rest: vec3.read(table, at + L.SENSOR_REST),
  };
});

/** Each body bone's counterpart on the other side, or itself. */
export const OPPOSITES = BODY_BONES.map((bone) =>
  BODY_BONES.indexOf(bone.replace(/^(left|right)/, (side) => side === "left" ? "right" : "left") as typeof bone)
);

const BASIS: readonly Quat[] = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]];

export function peerBones(rig: Rig, { floats }: Plan): PeerBone[] {
  const pose = new TPose(rig),
    sensed = (bone: number): number => bone < 0 ? -1 : OPPOSITES[bone < L.TOES_BONE ? bone : bone - 2];
  return BODY_BONES.filter((bone) => pose.has(bone)).map((bone, i) => {
    const [slot, source, parent] = floats.subarray(L.PLAN_BONES + i * L.PLAN_BONE_STRIDE);
    const before = quat.invert(pose.parentRotation(bone));
    const matrix = BASIS.flatMap((q) => quat.multiply(before, q, pose.rotation(bone)));
    return { slot, source: sensed(source), parent: sensed(parent), matrix };
  });
}

const hipsMatrix = ({ floats }: Plan): number[] => [...floats.subarray(L.PLAN_HIPS, L.PLAN_HIPS + 15), 1];

export function convertWithThree(
  { bodies, transforms, items, stride, plan, bones }: PeerJob,
  out: Float32Array,
): () => void {
  const sensed = SENSED.map(({ joint, from, to, parent, offset, rest }) => (
    { joint, from, to, parent, offset: new Quaternion(...offset), rest: new Vector3(...rest) }
  ));
  const fitted = bones.map(({ slot, source, parent, matrix }) => (
    { slot, source, parent, matrix: new Matrix4().fromArray(matrix) }
  ));
  const world = SENSED.map(() => new Quaternion()), level = new Quaternion(), local = new Quaternion();
  const pointing = new Vector3(), wanted = new Vector3(), result = new Vector4();
  const hips = new Matrix4().fromArray(hipsMatrix(plan));

  function orient(body: number): void {
    for (let i = 0; i < sensed.length; i++) {
      const { joint, offset } = sensed[i], q = world[i], at = body + BODY_ORIENTATIONS + 4 * joint;
      if (joint < 0) continue;
      q.multiplyQuaternions(level, q.set(bodies[at], bodies[at + 1], bodies[at + 2], bodies[at + 3]));
      q.multiplyQuaternions(q, offset);
    }
  }
  function aim(body: number): void {
    for (let i = 0; i < sensed.length; i++) {
      const { joint, from, to, parent, rest } = sensed[i], a = body + 4 * from, b = body + 4 * to;
      if (joint >= 0) continue;
      wanted.set(bodies[b] - bodies[a], bodies[b + 1] - bodies[a + 1], bodies[b + 2] - bodies[a + 2]);
      pointing.copy(rest).applyQuaternion(world[parent]);
      world[i].setFromUnitVectors(pointing, wanted.applyQuaternion(level).normalize()).multiply(world[parent]);
    }
  }
  function fit(rotations: number): void {
    for (let i = 0; i < fitted.length; i++) {
      const { slot, source, parent, matrix } = fitted[i], at = rotations + 4 * slot;
      let q = world[source];
      if (parent >= 0) {
        const above = world[parent];
        q = local.multiplyQuaternions(local.set(-above.x, -above.y, -above.z, above.w), q);
      }
      result.set(q.x, q.y, q.z, q.w).applyMatrix4(matrix);
      out[at] = result.x, out[at + 1] = result.y, out[at + 2] = result.z, out[at + 3] = result.w;
    }
  }
  return (): void => {
    for (let row = 0; row < items; row++) {
      const transform = row * TRANSFORM_STRIDE, root = transform + TRANSFORM_POINTS;
      level.fromArray(transforms, transform + TRANSFORM_LEVEL);
      orient(row * BODY_STRIDE);
      aim(row * BODY_STRIDE);
      for (let i = 0; i < world.length; i++) {
        const q = world[i];
        q.set(q.x, -q.y, -q.z, q.w);
      }
      wanted.set(-transforms[root], transforms[root + 1], transforms[root + 2]).applyMatrix4(hips);
      wanted.toArray(out, row * stride);
      fit(row * stride + FITTED_ROTATIONS);
    }
  };
}

export function convertWithGlMatrix(
  { bodies, transforms, items, stride, plan, bones }: PeerJob,
  out: Float32Array,
): () => void {
  const { conjugate, multiply, rotationTo, set } = glQuat, { transformMat4: transformVec4 } = glVec4;
  const { normalize, set: setVec3, transformMat4, transformQuat } = glVec3;
  const sensed = SENSED.map(({ joint, from, to, parent, offset, rest }) => (
    { joint, from, to, parent, offset: doubles(offset), rest: doubles(rest) }
  ));
  const fitted = bones.map(({ slot, source, parent, matrix }) => ({ slot, source, parent, matrix: doubles(matrix) }));
  const world = SENSED.map(() => doubles(quat.IDENTITY)),
    level = doubles(quat.IDENTITY),
    local = doubles(quat.IDENTITY);
  const pointing = doubles(vec3.ZERO), wanted = doubles(vec3.ZERO), hips = doubles(hipsMatrix(plan));

  function orient(body: number): void {
    for (let i = 0; i < sensed.length; i++) {
      const { joint, offset } = sensed[i], q = world[i], at = body + BODY_ORIENTATIONS + 4 * joint;
      if (joint < 0) continue;
      set(q, bodies[at], bodies[at + 1], bodies[at + 2], bodies[at + 3]);
      multiply(q, multiply(q, level, q), offset);
    }
  }
  function aim(body: number): void {
    for (let i = 0; i < sensed.length; i++) {
      const { joint, from, to, parent, rest } = sensed[i], q = world[i], a = body + 4 * from, b = body + 4 * to;
      if (joint >= 0) continue;
      setVec3(wanted, bodies[b] - bodies[a], bodies[b + 1] - bodies[a + 1], bodies[b + 2] - bodies[a + 2]);
      normalize(wanted, transformQuat(wanted, wanted, level));
      multiply(q, rotationTo(q, transformQuat(pointing, rest, world[parent]), wanted), world[parent]);
    }
  }
  function fit(rotations: number): void {
    for (let i = 0; i < fitted.length; i++) {
      const { slot, source, parent, matrix } = fitted[i], at = rotations + 4 * slot;
      const q = parent < 0 ? world[source] : multiply(local, conjugate(local, world[parent]), world[source]);
      transformVec4(local, q, matrix);
      out[at] = local[0], out[at + 1] = local[1], out[at + 2] = local[2], out[at + 3] = local[3];
    }
  }
  return (): void => {
    for (let row = 0; row < items; row++) {
      const transform = row * TRANSFORM_STRIDE, first = row * stride;
      const axis = transform + TRANSFORM_LEVEL, root = transform + TRANSFORM_POINTS;
      set(level, transforms[axis], transforms[axis + 1], transforms[axis + 2], transforms[axis + 3]);
      orient(row * BODY_STRIDE);
      aim(row * BODY_STRIDE);
      for (let i = 0; i < world.length; i++) {
        const q = world[i];
        q[1] = -q[1], q[2] = -q[2];
      }
      transformMat4(wanted, setVec3(wanted, -transforms[root], transforms[root + 1], transforms[root + 2]), hips);
      out[first] = wanted[0], out[first + 1] = wanted[1], out[first + 2] = wanted[2];
      fit(first + FITTED_ROTATIONS);
    }
  };
}
