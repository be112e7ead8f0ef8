import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { HumanBone } from "../../pose/humanoid.ts";
import type { Rig, RigNode } from "../rig.ts";

/** A node by where it rests in the world, which is easier to read and to check than a local transform. */
export interface RestNode {
  readonly name: string;
  readonly bone?: HumanBone;
  /** Metres, glTF space. */
  readonly position: Vec3;
  readonly rotation?: Quat;
}

/** Joints that each hang from the one before. The first hangs from the joint named `from`, or is the root. */
export interface JointChain {
  readonly from?: string;
  readonly joints: readonly RestNode[];
}

/** Drops the rounding errors, and the negative zeros, that would otherwise show in every pose document. */
const roundOff = (value: number): number => Math.round(value * 1e12) / 1e12 + 0;

export function buildRig(name: string, chains: readonly JointChain[]): Rig {
  const joints: RestNode[] = [], nodes: RigNode[] = [], bones: Partial<Record<HumanBone, number>> = {};
  for (const chain of chains) {
    let parent = joints.findIndex((joint) => joint.name === chain.from);
    for (const joint of chain.joints) {
      const parentInverse = quat.invert(joints[parent]?.rotation ?? quat.IDENTITY);
      const offset = vec3.sub(joint.position, joints[parent]?.position ?? vec3.ZERO);
      nodes.push({
        name: joint.name,
        parent,
        translation: vec3.read(quat.rotate(parentInverse, offset).map(roundOff)),
        rotation: quat.read(quat.multiply(parentInverse, joint.rotation ?? quat.IDENTITY).map(roundOff)),
        scale: [1, 1, 1],
      });
      parent = joints.push(joint) - 1;
      if (joint.bone) bones[joint.bone] = parent;
    }
  }
  return { name, format: "built-in", nodes, bones, warnings: [], warningCodes: [] };
}

/** The start of a straight digit, then the end of each of its segments. */
export function digitPoints(start: Vec3, direction: Vec3, lengths: readonly number[]): Vec3[] {
  const points = [start], unit = vec3.normalize(direction);
  for (const length of lengths) points.push(vec3.add(points.at(-1)!, vec3.scale(unit, length)));
  return points;
}

export const capitalize = (word: string): string => word[0].toUpperCase() + word.slice(1);
