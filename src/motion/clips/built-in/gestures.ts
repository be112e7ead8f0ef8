// Standing, waving and the high-five.
import { rotationY, rotationZ } from "../../../capture/simulator/pose.ts";
import { type Arm, keyed, poseOf, type Stance, standing } from "../../../capture/simulator/stance.ts";
import * as quat from "../../../math/quat.ts";
import type { Quat } from "../../../math/quat.ts";
import { smoothstep } from "../../../math/scalar.ts";
import * as vec3 from "../../../math/vec3.ts";
import type { Vec3 } from "../../../math/vec3.ts";
import { builtInRig } from "../../../rig/built-in.ts";
import { BONE_PARENTS, type HumanBone, SIDES } from "../../../pose/humanoid.ts";
import type { PoseFunction } from "../motion.ts";
import { bodyPose, LEG, plantedFoot, ROOT_HEIGHT, swell } from "./body.ts";
import { type ClipPose, localRotations, worldRotations } from "../clip.ts";

type Rotations = ClipPose["rotations"];

const FEET = { left: plantedFoot(0.105, -0.01, 8), right: plantedFoot(-0.105, -0.03, -8) };
const IDLE_SECONDS = 6;

/** The weight drifts from foot to foot once, over two breaths. */
function atEase(phase: number): Stance {
  const stance = standing(), onLeft = swell(phase, 0.25), breath = swell(2 * phase, 0.5);
  stance.hipOffset = [0.02 * onLeft, -0.0065, 0.004 * swell(2 * phase, 0.2)];
  stance.hipRoll = 1.6 * onLeft;
  stance.hipYaw = 1.5 * swell(phase, 0.35);
  stance.lean = 1.5 - 0.6 * breath;
  stance.headYaw = 4 * swell(phase, 0.3) + 1.5 * swell(2 * phase, 0.25);
  stance.headPitch = 1 - 0.9 * swell(2 * phase, 0.6);
  stance.headRoll = -1.2 * swell(phase, 0.4);
  SIDES.forEach((side, i) => {
    const arm = stance.arms[side];
    arm.raise += 0.7 * breath;
    arm.swing += 1.2 * swell(phase, 0.4 + 0.45 * i);
    arm.elbow += 2 * i + 1.5 * swell(2 * phase, 0.65);
  });
  return stance;
}

export const idle: PoseFunction = {
  name: "idle",
  duration: IDLE_SECONDS,
  speed: 0,
  at: (time) => bodyPose(atEase(time / IDLE_SECONDS), FEET),
};

const RIGHT_ARM = ["rightUpperArm", "rightLowerArm", "rightHand"] as const;

/** The right arm's local rotations, from the collarbone out. */
function rightArm(arm: Partial<Arm>): Rotations {
  const stance = standing();
  Object.assign(stance.arms.right, arm);
  const local = localRotations(poseOf(stance).rotations);
  return Object.fromEntries((["rightShoulder", ...RIGHT_ARM] as const).map((bone) => [bone, local[bone]]));
}

const WAVE_SECONDS = 1.2;

/** Two waves with the arm up throughout: a track's fades raise and lower it. */
export const wave: PoseFunction = {
  name: "wave",
  duration: WAVE_SECONDS,
  at(time: number): ClipPose {
    const phase = 2 * time / WAVE_SECONDS;
    const arm = rightArm({
      swing: 0,
      raise: 72 + 4 * swell(phase, 0.17),
      twist: 84,
      elbow: 104 + 21 * swell(phase, 0.25),
      pronate: 15,
      wrist: 14 * swell(phase, 0.38),
    });
    // The elbow comes forward of the shoulder, where it is comfortable.
    return { rotations: { ...arm, rightUpperArm: quat.multiply(rotationY(22), arm.rightUpperArm!) } };
  },
};

/**
 * The moment that the palms meet, and where the right wrist then is on the mannequin. It is low enough for the shortest
 * character to reach. A partner stands `distance` metres ahead, facing back.
 */
export const HIGH_FIVE = { time: 0.9, wrist: [0, 1.37, 0.385] as Vec3, distance: 0.8 } as const;
const HIGH_FIVE_SECONDS = 2;

function highFiveStance(time: number): Stance {
  const stance = atEase(0), { time: hit } = HIGH_FIVE;
  // Back to gather, forward through the hit, and home.
  const push = keyed(time, [[0.1, 0], [0.6, -0.45], [hit + 0.05, 1], [1.15, 0.9], [1.85, 0]]);
  stance.hipOffset = vec3.add(stance.hipOffset, [0, -0.009 * push * push, 0.05 * push]);
  stance.lean += 4 * push;
  stance.hipYaw += 6 * push;
  stance.headPitch -= 4 * push;
  stance.arms.left.swing -= 9 * push;
  stance.arms.left.elbow += 8 * push * push;
  return stance;
}

function highFiveBody(time: number): ClipPose {
  const stance = highFiveStance(time), pose = bodyPose(stance, FEET);
  // The simulator's chest turns against its hips, as in walking. Here it goes with them, and the head stays on the partner.
  const turn = 2.6 * (stance.hipYaw - atEase(0).hipYaw), rotations = { ...pose.rotations };
  for (const [bone, share] of [["spine", 0.5], ["chest", 0.5], ["neck", -0.5], ["head", -0.5]] as const) {
    rotations[bone] = quat.multiply(rotationY(turn * share), rotations[bone]!);
  }
  return { ...pose, rotations };
}

/** The right arm's local rotations that put the mannequin's wrist at `wrist`, elbow low, and turn its hand to `hand`. */
function reachWithRight(body: ClipPose, wrist: Vec3, hand: Quat): Rotations {
  const { nodes, bones } = builtInRig("mannequin")!, world = worldRotations(body);
  const offset = (bone: HumanBone): Vec3 => nodes[bones[bone]!].translation;
  let shoulder = vec3.add(vec3.scale(body.root!, LEG), offset("hips"));
  for (let bone: HumanBone = "rightUpperArm"; bone !== "hips"; bone = BONE_PARENTS[bone]!) {
    shoulder = vec3.add(shoulder, quat.rotate(world[BONE_PARENTS[bone]!], offset(bone)));
  }
  const upper = vec3.length(offset("rightLowerArm")), lower = vec3.length(offset("rightHand"));
  const span = vec3.sub(wrist, shoulder), reach = vec3.length(span), line = vec3.normalize(span);
  const along = (upper * upper - lower * lower + reach * reach) / (2 * reach);
  const out = vec3.normalize(vec3.reject([-0.45, -1, 0], line));
  const elbow = vec3.add(vec3.scale(line, along), vec3.scale(out, Math.sqrt(upper * upper - along * along)));
  const forearm = vec3.sub(span, elbow), x = vec3.scale(elbow, -1 / upper), z = vec3.normalize(vec3.reject(forearm, x));
  const { rightUpperArm, rightLowerArm, rightHand } = localRotations({
    rightShoulder: world.rightShoulder,
    rightUpperArm: quat.fromAxes(x, vec3.cross(z, x), z),
    // The forearm takes the roll, so the wrist only bends.
    rightLowerArm: quat.multiply(quat.fromTo(quat.rotate(hand, [-1, 0, 0]), forearm), hand),
    rightHand: hand,
  });
  return { rightUpperArm, rightLowerArm, rightHand };
}

/** Fingers up, palm forward. */
const PALM_FORWARD = quat.multiply(rotationY(90), rotationZ(-90));

export const highFive: PoseFunction = {
  name: "high-five",
  duration: HIGH_FIVE_SECONDS,
  times: [HIGH_FIVE.time],
  meeting: {
    hand: "right",
    time: HIGH_FIVE.time,
    reach: [0.3, 0.86],
    release: [1.02, 1.7],
    distance: HIGH_FIVE.distance,
  },
  at(time: number): ClipPose {
    const body = highFiveBody(time), { time: hit, wrist } = HIGH_FIVE, rotations = { ...body.rotations };
    // The hand speeds up all the way into the hit, rests there for a moment, and springs back a little.
    const strike = Math.min(1, Math.max(0, time - 0.62) / (hit - 0.62)) ** 2, recoil = smoothstep(hit + 0.1, 1.3, time);
    const gathered: Vec3 = [-0.27, ROOT_HEIGHT + 0.66, 0.1];
    const goal = vec3.add(vec3.lerp(gathered, wrist, strike), vec3.scale([-0.07, 0.03, -0.07], recoil));
    const raised = reachWithRight(body, goal, PALM_FORWARD);
    RIGHT_ARM.forEach((bone, i) => {
      // The elbow folds first on the way up and opens last on the way down, which keeps the hand close.
      const lead = i === 1 ? 0.12 : 0;
      const up = smoothstep(0.14 - lead, 0.66 - lead, time) * smoothstep(1.8 + lead, 1.15 + lead, time);
      rotations[bone] = quat.slerp(rotations[bone]!, raised[bone]!, up);
    });
    return { ...body, rotations };
  },
};
