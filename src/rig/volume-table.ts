// A body's volumes for the fitter, as kernels/arms-layout.ts lays them out.
import * as A from "../kernels/arms-layout.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { type BodyBone, type HumanBone, SIDES } from "../pose/humanoid.ts";
import type { Plan } from "./plan.ts";
import { limbRootParts, neutralBoneOf, type Proportions } from "./proportions.ts";
import { TRUNK_BONES, type Volume } from "./volumes.ts";

/** Flesh gives, and so a limb may sink this share of its thickness into the body. */
const GIVE = 0.25;
/** In legs. Skin that bends with the body leaves its rigid volumes by about this much, which thin limbs must allow for. */
const MIN_THICKNESS = 0.022;

/** The lower half of a box. */
function lowerHalf({ centre: [x, y, z], half: [wide, tall, deep], radius }: Volume): Volume {
  const half = Math.max(tall / 2, radius);
  return { centre: [x, y - tall + half, z], half: [wide, half, deep], radius };
}

/** A bone that is stretched has its volume stretched along it. */
function writeTable({ tPose: pose, volumes: { parts } }: Plan, { legLength, stretch }: Proportions): Float32Array {
  const floats = new Float32Array(A.SHAPE_LENGTH);
  const writeLane = (at: number, vector: Vec3): void => vector.forEach((value, axis) => floats[at + 4 * axis] = value);
  const offsetOf = (bone: HumanBone): Vec3 =>
    vec3.scale(pose.offset(bone), stretch(pose.humanoidParent(bone)!) / legLength);
  const volumeOf = (bone: BodyBone): Volume => {
    const { centre, half, radius } = parts[bone]!, along = /Arm|Hand/.test(bone) ? 0 : 1;
    const scaled = (v: Vec3): Vec3 =>
      vec3.read(v.map((value, axis) => value * (axis === along ? stretch(bone) : 1) / legLength));
    return { centre: scaled(centre), half: scaled(half), radius: Math.min(radius / legLength, ...scaled(half)) };
  };
  const [left, right] = SIDES.map((side) => limbRootParts(pose, `${side}UpperLeg`, offsetOf));
  const writeJoint = (group: number, lane: number, bone: HumanBone): void =>
    limbRootParts(pose, bone, offsetOf).slice(0, 4).forEach((vector, part) => {
      const at = A.SHAPE_JOINTS + group * A.SHAPE_JOINTS_STRIDE + 12 * part + lane;
      writeLane(at, vec3.sub(vector, vec3.lerp(left[part], right[part], 0.5)));
    });
  const writeVolume = (slot: number, volume?: Volume): void => {
    const at = (slot >> 2) * A.VOLUME_STRIDE + (slot & 3);
    floats[at + A.VOLUME_RADIUS] = volume?.radius ?? A.NO_VOLUME;
    if (!volume) return;
    writeLane(at + A.VOLUME_CENTRE, volume.centre);
    writeLane(at + A.VOLUME_CORE, vec3.read(volume.half.map((half) => half - volume.radius)));
  };

  for (let slot = 0; slot < A.VOLUME_COUNT; slot++) writeVolume(slot);
  const trunk = TRUNK_BONES.filter((bone) => pose.has(bone));
  for (let slot = 0; slot < 4; slot++) {
    // A hand rests on the same slot of any body, so a bone that the rig lacks gets a part of the one above.
    const bone = trunk.find((each) => neutralBoneOf(pose, each) >= slot)!;
    writeJoint(0, slot, bone);
    writeVolume(slot, neutralBoneOf(pose, bone) === slot ? volumeOf(bone) : lowerHalf(volumeOf(bone)));
  }
  writeJoint(1, 0, pose.has("neck") ? "neck" : "head");
  if (pose.has("neck")) writeLane(A.SHAPE_LINKS, offsetOf("head"));
  writeVolume(A.HEAD_VOLUME, volumeOf("head"));

  SIDES.forEach((side, arm) => {
    writeJoint(1, 2 + arm, `${side}UpperLeg`);
    writeLane(A.SHAPE_LINKS + 2 + arm, offsetOf(`${side}LowerLeg`));
    writeVolume(A.THIGH_VOLUME + arm, volumeOf(`${side}UpperLeg`));
    writeVolume(A.THIGH_VOLUME + 4 + arm, volumeOf(`${side}LowerLeg`));
    const hand = volumeOf(`${side}Hand`), forearm = (1 - GIVE) * Math.min(...volumeOf(`${side}LowerArm`).half);
    for (const lane of [arm, 2 + arm]) {
      writeLane(A.SHAPE_PALM + lane, hand.centre);
      writeLane(A.SHAPE_HAND + lane, hand.half);
      floats[A.SHAPE_PROBES + lane] = forearm;
    }
    floats[A.SHAPE_PROBES + 4 + arm] = Math.min(forearm, (1 - GIVE) * (hand.half[1] + hand.half[2]) / 2);
    floats[A.SHAPE_PROBES + 8 + arm] = forearm;
    floats[A.SHAPE_PROBES + 6 + arm] = floats[A.SHAPE_PROBES + 10 + arm] = Math.min(...hand.half);
  });
  for (let at = A.SHAPE_PROBES; at < A.SHAPE_LENGTH; at++) floats[at] = Math.max(floats[at], MIN_THICKNESS);
  return floats;
}

const tables = new WeakMap<Proportions, Float32Array>();

/** `proportions` are the plan's own, or those stretched. */
export function volumeTable(plan: Plan, proportions: Proportions): Float32Array {
  if (!tables.has(proportions)) tables.set(proportions, writeTable(plan, proportions));
  return tables.get(proportions)!;
}
