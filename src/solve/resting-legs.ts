import { POSE_STANDING } from "../kernels/feet-layout.ts";
import * as L from "../kernels/layout.ts";

const { HIPS_BONE, POSE_CONTACTS, POSE_ROOT, POSE_ROTATIONS, POSE_STRIDE, ROW_CLOCK, TOES_BONE } = L;
const LEFT_LEG = [4 * L.UPPER + 2, 4 * L.LOWER + 2, 4 * L.END + 2, TOES_BONE];
const RESTING_BONES = [HIPS_BONE, ...LEFT_LEG, ...LEFT_LEG.map((bone) => bone + 1)];

/**
 * For someone whose legs the sensor can only guess: the hips and legs stand at rest, where the person was first seen.
 * Rotations are in neutral space, so the trunk above them still leans and turns as sensed.
 */
export class RestingLegs {
  #x = 0;
  #z = 0;

  apply(poses: Float32Array, first: number, count: number): void {
    for (let pose = first * POSE_STRIDE; pose < (first + count) * POSE_STRIDE; pose += POSE_STRIDE) {
      const root = pose + POSE_ROOT;
      if (poses[pose + ROW_CLOCK + 1] > 0) this.#x = poses[root], this.#z = poses[root + 2];
      poses[root] = this.#x, poses[root + 1] = 1, poses[root + 2] = this.#z;
      poses[pose + POSE_STANDING] = poses[pose + POSE_CONTACTS + 2] = poses[pose + POSE_CONTACTS + 3] = 1;
      for (const bone of RESTING_BONES) {
        const at = pose + POSE_ROTATIONS + 4 * bone;
        poses[at] = poses[at + 1] = poses[at + 2] = 0, poses[at + 3] = 1;
      }
    }
  }
}
