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
  tPose,
} from "../src/capture/simulator/pose.ts";
import { Joint } from "../src/capture/joints.ts";
import * as quat from "../src/math/quat.ts";
import type { Quat } from "../src/math/quat.ts";
import * as vec3 from "../src/math/vec3.ts";
import type { Vec3 } from "../src/math/vec3.ts";
import { loadClips } from "../src/motion/clips/load.ts";
import { sampleClip, worldRotations } from "../src/motion/clips/clip.ts";
import { SIDES } from "../src/pose/humanoid.ts";
import { parseBvh } from "../src/rig/bvh.ts";
import { readRig } from "../src/rig/load.ts";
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
 * Straight limbs at rest do not show which way they fold, but the motion does. Each limb is twisted about its length,
 * by one angle for the whole clip, so that it folds the way a neutral pose's does. No joint moves.
 */
function alignHinges(poses: readonly BodyPose[]): BodyPose[] {
  const twists = new Map<PoseBone, Quat>();
  for (const side of SIDES) {
    const limbs: [PoseBone, PoseBone, along: Vec3, fold: Vec3][] = [
      [`${side}UpperArm`, `${side}LowerArm`, onSide(side, vec3.X), vec3.Z],
      [`${side}UpperLeg`, `${side}LowerLeg`, [0, -1, 0], [0, 0, -1]],
    ];
    for (const [upper, lower, along, fold] of limbs) {
      const folds = poses.map(({ rotations }) =>
        vec3.reject(quat.rotate(quat.multiply(quat.invert(rotations[upper]), rotations[lower]), along), along)
      );
      const twist = quat.fromTo(fold, folds.reduce(vec3.add));
      twists.set(upper, twist).set(lower, twist);
    }
  }
  return poses.map((pose) => {
    const rotations = { ...pose.rotations };
    for (const [bone, twist] of twists) rotations[bone] = quat.multiply(rotations[bone], twist);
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
  const bytes = new TextEncoder().encode(text), name = "clip.bvh", { frameCount, frameTime } = parseBvh(text);
  const [clip] = loadClips(bytes, { name }), rest = new TPose(readRig(bytes, { name }));
  const leg = HIPS_HEIGHT - ANKLE_HEIGHT, build = buildOf(rest, leg / rest.legLength);
  const poses: BodyPose[] = [];
  // The first frame is left out: many clips keep a calibration pose there.
  for (let frame = 1; Math.round(frame) < frameCount; frame += 1 / (rate * frameTime)) {
    const pose = sampleClip(clip, Math.round(frame) * frameTime), world = worldRotations(pose);
    const rotations = Object.fromEntries(
      POSE_BONES.map((bone) => [bone, world[bone === "chest" ? "upperChest" : bone]]),
    );
    const between = vec3.add([0, HIPS_HEIGHT, 0], vec3.scale(pose.root ?? vec3.ZERO, leg));
    const hips = vec3.sub(between, quat.rotate(world.hips, [0, 0, build.hipLeft[2]]));
    poses.push(tPose(rotations, { hips, build }));
  }
  return centre(alignHinges(poses));
}
