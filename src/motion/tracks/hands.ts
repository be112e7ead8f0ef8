// Between the neutral humanoid's fingers and a rig's. The neutral identity is the hand as it was modelled.
import * as B from "../../kernels/blend-layout.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { fingerRanges } from "../../rig/fingers.ts";
import { HUMAN_BONES } from "../../pose/humanoid.ts";
import type { RigDescription } from "../../rig/skeleton.ts";
import type { TPose } from "../../rig/t-pose.ts";

const UNIT_QUATERNIONS: readonly Quat[] = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]];

export interface Hands {
  /** For the `fitFingers` kernel. */
  readonly table: Float32Array;
  /** Per finger bone: its index in the humanoid, which of a live pose's curls moves it, and its turns at either end. */
  readonly curls: readonly {
    readonly bone: number;
    readonly curl: number;
    readonly open: Quat;
    readonly closed: Quat;
  }[];
}

export function handsOf(pose: TPose, { skeleton, animated }: RigDescription): Hands {
  const table = new Float32Array(B.HANDS_LENGTH).fill(-1);
  const curls = fingerRanges(pose).map(({ bone: name, curl, open, closed }) => {
    const bone = HUMAN_BONES.indexOf(name), parent = pose.parentRotation(name), own = pose.rotation(name);
    const turn = (local: Quat): Quat => quat.multiply(parent, local, quat.invert(own));
    const entry = ((bone >> 2) - B.FIRST_FINGER_GROUP) * B.HAND_STRIDE + (bone & 3);
    table[entry + B.HAND_SLOTS] = animated.findIndex((node) => skeleton[node].humanoid === name);
    UNIT_QUATERNIONS.flatMap((unit) => quat.multiply(quat.invert(parent), unit, own))
      .forEach((value, i) => table[entry + B.HAND_MATRIX + 4 * i] = value);
    return { bone, curl, open: turn(open), closed: turn(closed) };
  });
  return { table, curls };
}
