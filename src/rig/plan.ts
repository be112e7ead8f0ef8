// Compiles a rig into the indices and floats that the `plant` and `fit` kernels run on.
import * as L from "../kernels/layout.ts";
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { fingerRanges } from "./fingers.ts";
import { BODY_BONES, type BodyBone, type HumanBone, SIDES } from "../pose/humanoid.ts";
import type { Rig } from "./rig.ts";
import { describeRig, type RigDescription, type Space, spaceOf } from "./skeleton.ts";
import { TPose } from "./t-pose.ts";

export { describeRig };

export interface Plan extends RigDescription {
  /** Laid out as `kernels/layout.ts` says. */
  readonly floats: Float32Array;
  /** Thigh plus shin, and the ankles' height over the soles, in the rig's world units. */
  readonly legLength: number;
  readonly ankleHeight: number;
}

const TRUNK_BONES = BODY_BONES.slice(0, 4);
const UNIT_QUATERNIONS: readonly Quat[] = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]];
/** A hand's length as a share of the forearm's. A wrist stays this far over the floor, whichever way the hand points. */
const HAND_SHARE = 0.6;
/** In legs: how far behind a planted foot may be left, where a hip joint is no further than this from the midline. */
const USUAL_STRAIN = 0.3, USUAL_HIP = 0.13;

/** The neutral bone that turns a rig's bone. The top spine bone carries the arms, so it turns as the shoulders do. */
function sourceOf(pose: TPose, bone: HumanBone): number {
  const top = TRUNK_BONES.findLast((trunkBone) => pose.has(trunkBone));
  return bone === top ? L.CHEST_BONE : BODY_BONES.indexOf(bone as BodyBone);
}

function writeLimbs(floats: Float32Array, pose: TPose): void {
  let hipJointHeight = 0;
  for (let lane = 0; lane < 4; lane++) {
    const [upper, lower, end] = [L.UPPER, L.LOWER, L.END].map((group) => BODY_BONES[4 * group + lane]);
    const inLegs = (bone: HumanBone): Vec3 => vec3.scale(pose.offset(bone), 1 / pose.legLength);
    let sideways = 0;
    for (let bone: HumanBone = upper; bone !== "hips"; bone = pose.humanoidParent(bone)!) {
      const carrier = pose.humanoidParent(bone)!, offset = inLegs(bone);
      // Collarbones that hang from the neck, as Biped's do, count as hanging from the chest.
      const limbRoot = carrier.endsWith("Shoulder") ? 4 : Math.min(sourceOf(pose, carrier), L.CHEST_BONE);
      offset.forEach((value, axis) => floats[L.PLAN_LIMB_ROOTS + 12 * limbRoot + 4 * axis + lane] += value);
      sideways += offset[0];
      if (lane >= 2) hipJointHeight += offset[1] / 2;
    }
    floats[L.PLAN_UPPER + lane] = vec3.length(inLegs(lower));
    floats[L.PLAN_LOWER + lane] = vec3.length(inLegs(end));
    if (lane < 2) {
      floats[L.PLAN_FLOOR + lane] = HAND_SHARE * floats[L.PLAN_LOWER + lane] - pose.ankleHeight / pose.legLength;
    } else {
      const reach = pose.footPoints(SIDES[lane - 2]).reduce((most, point) => Math.max(most, point[2]), 0);
      // Wide hips swing a short leg much further than the performer's did, and that alone is no reason to step.
      floats[L.PLAN_STRAIN + lane] = USUAL_STRAIN + Math.max(Math.abs(sideways) - USUAL_HIP, 0);
      floats[L.PLAN_FOOT + lane] = Math.max(1.2 * reach / pose.legLength, 0.22);
    }
  }
  floats[L.PLAN_COUNTS + 2] = -hipJointHeight;
}

function writeHips(floats: Float32Array, rig: Rig, pose: TPose, space: Space, inPlace: boolean): void {
  const parent = pose.rest[rig.nodes[rig.bones.hips!].parent];
  const toLocal = (neutral: Vec3): Vec3 => {
    const world = quat.rotate(pose.facing, neutral);
    if (!parent) return spaceOf(rig, space).position(world);
    const [x, y, z] = quat.rotate(quat.invert(parent.rotation), vec3.sub(world, parent.position));
    return spaceOf(rig, space).position([x / parent.scale[0], y / parent.scale[1], z / parent.scale[2]]);
  };
  [vec3.X, vec3.Y, vec3.Z].forEach((axis, column) => {
    const travel = inPlace && axis !== vec3.Y ? 0 : pose.legLength;
    floats.set(vec3.sub(toLocal(vec3.scale(axis, travel)), toLocal(vec3.ZERO)), L.PLAN_HIPS + 4 * column);
  });
  floats.set(toLocal([0, pose.ankleHeight + floats[L.PLAN_COUNTS + 2] * pose.legLength, 0]), L.PLAN_HIPS + 12);
}

function compile(rig: Rig, space: Space, inPlace: boolean): Plan {
  const pose = new TPose(rig), { skeleton, animated } = describeRig(rig, space);
  const { rotation } = spaceOf(rig, space);
  const slotOf = (bone: HumanBone): number => animated.findIndex((i) => skeleton[i].humanoid === bone);
  const floats = new Float32Array(L.PLAN_LENGTH);

  const bones = BODY_BONES.filter((bone) => pose.has(bone));
  bones.forEach((bone, i) => {
    // local = parent⁻¹ · (carrier's turn⁻¹ · bone's turn) · bone, which is linear in the bracket: so, a matrix.
    const before = quat.invert(pose.parentRotation(bone)),
      after = pose.rotation(bone),
      carrier = pose.humanoidParent(bone);
    const matrix = UNIT_QUATERNIONS.flatMap((unit) => rotation(quat.multiply(before, unit, after)));
    const head = [slotOf(bone), sourceOf(pose, bone), carrier ? sourceOf(pose, carrier) : -1, 0];
    floats.set([...head, ...matrix], L.PLAN_BONES + i * L.PLAN_BONE_STRIDE);
  });

  const fingers = fingerRanges(pose);
  fingers.forEach(({ bone, curl, open, closed }, i) => {
    const entry = [slotOf(bone), curl, 0, 0, ...rotation(open), ...rotation(closed)];
    floats.set(entry, L.PLAN_FINGERS + i * L.PLAN_FINGER_STRIDE);
  });

  floats.set([bones.length, fingers.length], L.PLAN_COUNTS);
  writeLimbs(floats, pose);
  writeHips(floats, rig, pose, space, inPlace);
  return { skeleton, animated, floats, legLength: pose.legLength, ankleHeight: pose.ankleHeight };
}

const plans = new WeakMap<Rig, Map<string, Plan>>();

/** The rig's plan, compiled on first use. With `inPlace` the hips rise and sink but do not travel. */
export function planFor(rig: Rig, space: Space, inPlace: boolean): Plan {
  const known = plans.get(rig) ?? new Map<string, Plan>(), key = `${space} ${inPlace}`;
  if (!known.has(key)) plans.set(rig, known.set(key, compile(rig, space, inPlace)));
  return known.get(key)!;
}
