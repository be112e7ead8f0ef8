// The convert case as a careful user of gl-matrix or three.js would write it: constants prepared, nothing allocated.
import { mat4, quat as glQuat, vec3 as glVec3 } from "gl-matrix";
import { Matrix4, Quaternion, Vector3 } from "three";
import { BODY_ORIENTATIONS, BODY_STRIDE } from "../kernels/body-layout.ts";
import * as L from "../kernels/layout.ts";
import { writeSensorTable } from "../kernels/tables.ts";
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import { BODY_BONES } from "../pose/humanoid.ts";
import type { Plan } from "../rig/plan.ts";
import type { Rig } from "../rig/rig.ts";
import { TPose } from "../rig/t-pose.ts";

/** A rig's bone: its slot, the sensed bones that turn it and its carrier once mirrored, and its two offsets. */
interface PeerBone {
  readonly slot: number;
  readonly source: number;
  readonly carrier: number;
  readonly before: Quat;
  readonly after: Quat;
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

/** Each body bone's opposite number. */
export const OPPOSITES = BODY_BONES.map((bone) =>
  BODY_BONES.indexOf(bone.replace(/^(left|right)/, (side) => side === "left" ? "right" : "left") as typeof bone)
);

export function peerBones(rig: Rig, { floats }: Plan): PeerBone[] {
  const pose = new TPose(rig),
    sensed = (bone: number): number => bone < 0 ? -1 : OPPOSITES[bone < L.TOES_BONE ? bone : bone - 2];
  return BODY_BONES.filter((bone) => pose.has(bone)).map((bone, i) => {
    const [slot, source, carrier] = floats.subarray(L.PLAN_BONES + i * L.PLAN_BONE_STRIDE);
    const before = quat.invert(pose.parentRotation(bone));
    return { slot, source: sensed(source), carrier: sensed(carrier), before, after: pose.rotation(bone) };
  });
}

const hipsMatrix = ({ floats }: Plan): number[] => [...floats.subarray(L.PLAN_HIPS, L.PLAN_HIPS + 15), 1];

export function convertWithThree(
  { bodies, transforms, items, stride, plan, bones }: PeerJob,
  out: Float32Array,
): () => void {
  const sensed = SENSED.map((bone) => ({
    ...bone,
    offset: new Quaternion(...bone.offset),
    rest: new Vector3(...bone.rest),
  }));
  const fitted = bones.map((bone) => ({
    ...bone,
    before: new Quaternion(...bone.before),
    after: new Quaternion(...bone.after),
  }));
  const world = SENSED.map(() => new Quaternion()), level = new Quaternion(), local = new Quaternion();
  const pointing = new Vector3(), wanted = new Vector3(), hips = new Matrix4().fromArray(hipsMatrix(plan));
  return (): void => {
    for (let row = 0; row < items; row++) {
      const body = row * BODY_STRIDE, transform = row * L.TRANSFORM_STRIDE;
      level.fromArray(transforms, transform + L.TRANSFORM_LEVEL);
      for (let i = 0; i < sensed.length; i++) {
        const { joint, from, to, parent, offset, rest } = sensed[i];
        if (joint >= 0) {
          world[i].fromArray(bodies, body + BODY_ORIENTATIONS + 4 * joint).premultiply(level).multiply(offset);
        } else {
          wanted.fromArray(bodies, body + 4 * to).sub(pointing.fromArray(bodies, body + 4 * from));
          pointing.copy(rest).applyQuaternion(world[parent]);
          world[i].setFromUnitVectors(pointing, wanted.applyQuaternion(level).normalize()).multiply(world[parent]);
        }
      }
      for (const q of world) q.set(q.x, -q.y, -q.z, q.w);
      wanted.fromArray(transforms, transform + L.TRANSFORM_POINTS).setX(-wanted.x).applyMatrix4(hips).toArray(
        out,
        row * stride,
      );
      for (const { slot, source, carrier, before, after } of fitted) {
        if (carrier < 0) local.copy(world[source]);
        else local.copy(world[carrier]).invert().multiply(world[source]);
        local.premultiply(before).multiply(after).toArray(out, row * stride + L.FITTED_ROTATIONS + 4 * slot);
      }
    }
  };
}

export function convertWithGlMatrix(
  { bodies, transforms, items, stride, plan, bones }: PeerJob,
  out: Float32Array,
): () => void {
  const sensed = SENSED.map((bone) => ({ ...bone, offset: glQuat.clone(bone.offset), rest: glVec3.clone(bone.rest) }));
  const fitted = bones.map((bone) => ({ ...bone, before: glQuat.clone(bone.before), after: glQuat.clone(bone.after) }));
  const world = SENSED.map(() => glQuat.create()), level = glQuat.create(), local = glQuat.create();
  const pointing = glVec3.create(), wanted = glVec3.create(), hips = mat4.clone(Float32Array.from(hipsMatrix(plan)));
  return (): void => {
    for (let row = 0; row < items; row++) {
      const body = row * BODY_STRIDE,
        turn = row * L.TRANSFORM_STRIDE + L.TRANSFORM_LEVEL,
        root = row * L.TRANSFORM_STRIDE + L.TRANSFORM_POINTS;
      glQuat.set(level, transforms[turn], transforms[turn + 1], transforms[turn + 2], transforms[turn + 3]);
      for (let i = 0; i < sensed.length; i++) {
        const { joint, from, to, parent, offset, rest } = sensed[i], q = world[i];
        if (joint >= 0) {
          const at = body + BODY_ORIENTATIONS + 4 * joint;
          glQuat.set(q, bodies[at], bodies[at + 1], bodies[at + 2], bodies[at + 3]);
          glQuat.multiply(q, glQuat.multiply(q, level, q), offset);
        } else {
          const a = body + 4 * from, b = body + 4 * to;
          glVec3.set(wanted, bodies[b] - bodies[a], bodies[b + 1] - bodies[a + 1], bodies[b + 2] - bodies[a + 2]);
          glVec3.normalize(wanted, glVec3.transformQuat(wanted, wanted, level));
          glQuat.rotationTo(q, glVec3.transformQuat(pointing, rest, world[parent]), wanted);
          glQuat.multiply(q, q, world[parent]);
        }
      }
      for (const q of world) glQuat.set(q, q[0], -q[1], -q[2], q[3]);
      glVec3.transformMat4(
        wanted,
        glVec3.set(wanted, -transforms[root], transforms[root + 1], transforms[root + 2]),
        hips,
      );
      for (let c = 0; c < 3; c++) out[row * stride + c] = wanted[c];
      for (const { slot, source, carrier, before, after } of fitted) {
        if (carrier < 0) glQuat.copy(local, world[source]);
        else glQuat.multiply(local, glQuat.conjugate(local, world[carrier]), world[source]);
        glQuat.multiply(local, glQuat.multiply(local, before, local), after);
        for (let c = 0; c < 4; c++) out[row * stride + L.FITTED_ROTATIONS + 4 * slot + c] = local[c];
      }
    }
  };
}
