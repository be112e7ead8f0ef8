// BVH motion as poses for the virtual sensor.
import {
  ADULT_BUILD,
  ANKLE_HEIGHT,
  type BodyPose,
  type Build,
  HIPS_HEIGHT,
  jointOn,
  jointPositions,
  movePose,
  onSide,
  POSE_BONES,
  type PoseBone,
  SIDES,
  tPose,
} from "../src/capture/simulator-pose.ts";
import { Joint } from "../src/capture/joints.ts";
import * as quat from "../src/math/quat.ts";
import type { Quat } from "../src/math/quat.ts";
import * as vec3 from "../src/math/vec3.ts";
import type { Vec3 } from "../src/math/vec3.ts";
import { bvhPose, parseBvh } from "../src/rig/bvh.ts";
import { loadRig } from "../src/rig/load.ts";
import { worldTransforms } from "../src/rig/rig.ts";
import { TPose } from "../src/rig/t-pose.ts";

/** The adult build with the clip's own legs, so that feet that are planted in the clip stay planted. */
function buildOf(rest: TPose, metresPerUnit: number): Build {
  const build = { ...ADULT_BUILD };
  const width = vec3.distance(rest.offset("leftUpperLeg"), rest.offset("rightUpperLeg")) * metresPerUnit;
  for (const side of SIDES) {
    build[jointOn(side, "hip")] = onSide(side, [width / 2, 0, ADULT_BUILD.hipLeft[2]]);
    build[jointOn(side, "knee")] = [0, -vec3.length(rest.offset(`${side}LowerLeg`)) * metresPerUnit, 0];
    build[jointOn(side, "ankle")] = [0, -vec3.length(rest.offset(`${side}Foot`)) * metresPerUnit, 0];
  }
  return build;
}

/**
 * Straight limbs at rest do not show which way they fold, but the motion does. Each limb is turned about its length,
 * by one angle for the whole clip, so that it folds the way a neutral pose's does. No joint moves.
 */
function alignHinges(poses: readonly BodyPose[]): BodyPose[] {
  const turns = new Map<PoseBone, Quat>();
  for (const side of SIDES) {
    const limbs: [PoseBone, PoseBone, along: Vec3, fold: Vec3][] = [
      [`${side}UpperArm`, `${side}LowerArm`, onSide(side, vec3.X), vec3.Z],
      [`${side}UpperLeg`, `${side}LowerLeg`, [0, -1, 0], [0, 0, -1]],
    ];
    for (const [upper, lower, along, fold] of limbs) {
      const folds = poses.map(({ rotations }) =>
        vec3.reject(quat.rotate(quat.multiply(quat.invert(rotations[upper]), rotations[lower]), along), along)
      );
      const turn = quat.arc(fold, folds.reduce(vec3.add));
      turns.set(upper, turn).set(lower, turn);
    }
  }
  return poses.map((pose) => {
    const rotations = { ...pose.rotations };
    for (const [bone, turn] of turns) rotations[bone] = quat.multiply(rotations[bone], turn);
    return { ...pose, rotations };
  });
}

/** Moves the clip so that it is centred on the origin, with its planted ankles at their standing height. */
function centre(poses: readonly BodyPose[]): BodyPose[] {
  const [x, , z] = vec3.scale(poses.map((pose) => pose.hips).reduce(vec3.add), 1 / poses.length);
  const ankles = poses.map(jointPositions).map((at) => Math.min(at[Joint.ankleLeft][1], at[Joint.ankleRight][1]));
  const planted = ankles.sort((a, b) => a - b)[Math.floor(ankles.length / 3)];
  return poses.map((pose) => movePose(pose, [-x, ANKLE_HEIGHT - planted, -z]));
}

/** The clip's nearest frames at `rate` hertz, on a body of adult size. */
export function posesFromBvh(text: string, rate: number): BodyPose[] {
  const bvh = parseBvh(text),
    rig = loadRig(new TextEncoder().encode(text), { name: "clip.bvh" }),
    rest = new TPose(rig);
  const metresPerUnit = (HIPS_HEIGHT - ANKLE_HEIGHT) / rest.legLength, build = buildOf(rest, metresPerUnit);
  const poses: BodyPose[] = [];
  // The first frame is left out: many clips keep a calibration pose there.
  for (let frame = 1; Math.round(frame) < bvh.frameCount; frame += 1 / (rate * bvh.frameTime)) {
    const world = worldTransforms(bvhPose(bvh, Math.round(frame))), rotations: Partial<Record<PoseBone, Quat>> = {};
    for (const bone of POSE_BONES) {
      const source = bone === "chest" && rest.has("upperChest") ? "upperChest" : bone;
      if (!rest.has(source)) continue;
      rotations[bone] = quat.multiply(world[rig.bones[source]!].rotation, quat.invert(rest.rotation(source)));
    }
    const between = vec3.lerp(world[rig.bones.leftUpperLeg!].position, world[rig.bones.rightUpperLeg!].position, 0.5);
    const hips = vec3.sub(vec3.scale(between, metresPerUnit), quat.rotate(rotations.hips!, [0, 0, build.hipLeft[2]]));
    poses.push(tPose(rotations, { hips, build }));
  }
  return centre(alignHinges(poses));
}
