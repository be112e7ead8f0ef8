// What edits work on: one person's adapted pose on the neutral humanoid, which is fitted to the rig again afterwards.
import { BONE_COUNT, POSE_ROOT, POSE_ROTATIONS } from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { BONE_PARENTS, HUMAN_BONES } from "../../pose/humanoid.ts";
import type { Placement } from "../../pose/placement.ts";
import type { Proportions } from "../../rig/proportions.ts";

export interface Key {
  readonly id: string;
  readonly time: number;
  /** As `SolvedPose.neutral`. Edits change it in place. */
  readonly row: Float32Array;
  /** Named values, such as expressions. */
  values?: Readonly<Record<string, number>>;
  /** With root motion: what was taken out of the row. */
  root?: Placement;
}

export interface KeyFrame {
  readonly time: number;
  readonly keys: Key[];
}

/** Frames in batches. */
export type KeyFrames = AsyncIterable<readonly KeyFrame[]>;
/** The body that a person's poses were adapted to. */
export type BodyOf = (id: string) => Proportions;

/** A pose in the form that blends well. */
interface LocalPose {
  root: Vec3;
  /** For each of `HUMAN_BONES`, against its parent. */
  readonly rotations: Quat[];
}

const PARENTS = HUMAN_BONES.map((bone, i) => i < BONE_COUNT ? HUMAN_BONES.indexOf(BONE_PARENTS[bone]!) : -1);

export const rootOf = (row: Float32Array): Vec3 => vec3.read(row, POSE_ROOT);
export const rotationIn = (row: Float32Array, bone: number): Quat => quat.read(row, POSE_ROTATIONS + 4 * bone);

export function toLocal(row: Float32Array): LocalPose {
  const rotations = PARENTS.map((parent, bone) =>
    parent < 0 ? rotationIn(row, bone) : quat.multiply(quat.invert(rotationIn(row, parent)), rotationIn(row, bone))
  );
  return { root: rootOf(row), rotations };
}

export function writeLocal(row: Float32Array, { root, rotations }: LocalPose): void {
  row.set(root, POSE_ROOT);
  PARENTS.forEach((parent, bone) => {
    const rotation = parent < 0 ? rotations[bone] : quat.multiply(rotationIn(row, parent), rotations[bone]);
    row.set(quat.normalize(rotation), POSE_ROTATIONS + 4 * bone);
  });
}

/** Gives a bone a new rotation in the row. The bones below it go along. */
export function setBoneRotation(row: Float32Array, bone: number, rotation: Quat): void {
  const change = quat.multiply(rotation, quat.invert(rotationIn(row, bone))), moved = [bone];
  for (let below = bone + 1; below < BONE_COUNT; below++) if (moved.includes(PARENTS[below])) moved.push(below);
  for (const each of moved) {
    row.set(quat.normalize(quat.multiply(change, rotationIn(row, each))), POSE_ROTATIONS + 4 * each);
  }
}
