// Turns the head with the face, for a sensor that sees one. The way that it looks goes through the filters in a
// lane of a row's points.
import { Joint } from "../capture/joints.ts";
import { BODY_ORIENTATIONS, BODY_POSITIONS, BODY_STRIDE } from "../kernels/body-layout.ts";
import type { Buffers } from "../kernels/kernels.ts";
import * as L from "../kernels/layout.ts";
import * as quat from "../math/quat.ts";
import { clamp, DEGREE, smoothstep } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";

const NECK = 4 * L.GIRDLE + 2, HEAD = NECK + 1;
const GAZE_LANE = 1;
/** No neck turns further. */
const MAX_TURN = 80 * DEGREE;
/** From this angle on the tracker has the head back to front, and the turn fades out. */
const BACKWARD = 110 * DEGREE;
const NECK_SHARE = 0.4;

/** Writes to each root transform where its body looks, in neutral space. */
export function senseFaces({ bodies, transforms }: Buffers, count: number): void {
  for (let row = 0; row < count; row++) {
    const body = row * BODY_STRIDE, at = row * L.TRANSFORM_STRIDE;
    const head = quat.read(bodies, body + BODY_ORIENTATIONS + 4 * Joint.head);
    if (quat.dot(head, head) === 0) continue;
    const ahead = quat.rotate(quat.multiply(quat.read(transforms, at + L.TRANSFORM_LEVEL), head), vec3.Z);
    transforms.set(
      [...ahead, bodies[body + BODY_POSITIONS + 4 * Joint.head + 3]],
      at + L.TRANSFORM_POINTS + 4 * GAZE_LANE,
    );
  }
}

/** Twists each pose's head and neck about their own length. `samples` are the rows that the poses were solved from. */
export function turnHeads(samples: Float32Array, poses: Float32Array, first: number, count: number): void {
  for (let row = first; row < first + count; row++) {
    const group = (index: number): number => row * L.SAMPLE_STRIDE + L.SAMPLE_GROUPS + index * L.GROUP_STRIDE;
    const lane = (at: number): Vec3 => [samples[at], samples[at + 4], samples[at + 8]];
    const bone = (index: number): number => row * L.POSE_STRIDE + L.POSE_ROTATIONS + 4 * index;
    const [x, , z] = quat.rotate(quat.invert(quat.read(poses, bone(HEAD))), lane(group(L.POINTS) + GAZE_LANE));
    // The head's own segment fades out when the face is lost.
    const angle = Math.atan2(x, z), presence = Math.min(vec3.length(lane(group(L.GIRDLE) + 3)) / 0.9, 1);
    const turn = presence * clamp(angle, -MAX_TURN, MAX_TURN) * smoothstep(Math.PI, BACKWARD, Math.abs(angle));
    for (const [index, share] of [[HEAD, 1], [NECK, NECK_SHARE]]) {
      poses.set(quat.multiply(quat.read(poses, bone(index)), quat.fromAxisAngle(vec3.Y, share * turn)), bone(index));
    }
  }
}
