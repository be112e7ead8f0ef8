// What a cycle that travels needs before a game can use it: a body that faces the way it goes, and clean footfalls.
import { BONE_COUNT, HIPS_BONE, POSE_ROTATIONS } from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import { clamp, DEGREE, smoothstep, wrapAngle } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import { BODY_BONES, type BodyBone } from "../../pose/humanoid.ts";
import { headingOf, ORIGIN, type Placement, rotationOf } from "../../pose/placement.ts";
import { floorDistance, type PlacedFoot } from "./feet.ts";
import { type Key, rotationIn } from "./key.ts";

/** In legs. A shorter stride has no direction. */
const MIN_DIRECTED_STRIDE = 0.3;
/**
 * A clip whose hips, chest and feet are all more askew than this is meant to be so, and is left. A recording is squared
 * all the same, since a sensor reads bodies as turned toward it.
 */
const MAX_CRABBING = 25 * DEGREE;
/** Legs a second: an ankle only creeps below the first, and is on its way above the second. */
const CREEPING = 0.1, STEPPING = 0.35;
/** In legs: how far a foot that is on its way clears the floor. */
export const CLEARANCE = 0.03;

/** Radians from `heading` to the stride's direction, or to the nearest right angle with it. 0 if it has none. */
export function askew(stride: Placement, heading: number): number {
  if (stride.heading !== 0 || Math.hypot(stride.x, stride.z) < MIN_DIRECTED_STRIDE) return 0;
  return wrapAngle(4 * (Math.atan2(stride.x, stride.z) - heading)) / 4;
}

/**
 * Turns a body that goes nearly forward, backward or sideways so that its hips go exactly so. The chest and the legs go
 * along only as far as that squares them too. The ankles move, and are for the caller to put back. Returns the hips' turn.
 */
export function squareUp(keys: readonly Key[], stride: Placement, isSensed: boolean): number {
  const meanHeading = (...bones: BodyBone[]): number => {
    const all = bones.flatMap((bone) => keys.map(({ row }) => headingOf(rotationIn(row, BODY_BONES.indexOf(bone)))));
    const sum = (part: (angle: number) => number): number => all.reduce((total, angle) => total + part(angle), 0);
    return Math.atan2(sum(Math.sin), sum(Math.cos));
  };
  const facing = meanHeading("hips"), hips = askew(stride, facing);
  const others = [meanHeading("upperChest"), meanHeading("leftFoot", "rightFoot")]
    .map((heading) => wrapAngle(facing + hips - heading));
  if (!isSensed && [hips, ...others].every((off) => Math.abs(off) > MAX_CRABBING)) return 0;
  const [chest, legs] = others.map((off) => clamp(off, Math.min(hips, 0), Math.max(hips, 0)));
  for (let bone = HIPS_BONE; bone < BONE_COUNT; bone++) {
    const heading = /Leg|Foot|Toes/.test(BODY_BONES[bone]) ? legs : hips + (chest - hips) * Math.min(bone / 3, 1);
    const turn = rotationOf({ ...ORIGIN, heading });
    for (const { row } of keys) row.set(quat.multiply(turn, rotationIn(row, bone)), POSE_ROTATIONS + 4 * bone);
  }
  return hips;
}

const speedsOf = (path: readonly PlacedFoot[], times: readonly number[]): number[] =>
  path.slice(1).map(({ ankle }, i) => floorDistance(ankle, path[i].ankle) / (times[i + 1] - times[i]));

/** A sensed foot eases into its lock and out of it, along the floor. This one stops. */
export function withoutCreep(path: readonly PlacedFoot[], times: readonly number[]): PlacedFoot[] {
  const speeds = speedsOf(path, times);
  let lost = vec3.ZERO;
  return path.map((foot, i) => {
    if (i === 0) return foot;
    const [x, , z] = vec3.sub(foot.ankle, path[i - 1].ankle);
    lost = vec3.add(lost, vec3.scale([x, 0, z], smoothstep(STEPPING, CREEPING, speeds[i - 1])));
    return { ...foot, ankle: vec3.sub(foot.ankle, lost) };
  });
}

/** A sensor often misses how a walker's foot lifts. On this closed path, it is off the floor whenever it moves. */
export function clearOfFloor(path: readonly PlacedFoot[], times: readonly number[]): PlacedFoot[] {
  const speeds = speedsOf(path, times);
  return path.map((foot, i) => {
    const before = speeds.at(i - 1)!, after = speeds[i % speeds.length];
    // Mostly the slower of the two, so that it is down in the frames in which it lands and leaves.
    const least = CLEARANCE * smoothstep(0, STEPPING, Math.sqrt(before * after) + 0.1 * Math.max(before, after));
    const [x, y, z] = foot.ankle;
    return { ...foot, ankle: [x, Math.hypot(Math.max(y, 0), least), z] };
  });
}
