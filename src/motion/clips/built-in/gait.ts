// Walking and running in place. A planted foot moves backward at exactly the gait's speed, so it stands still on the
// ground when the character travels at that speed. In both gaits the body passes over the left foot a quarter of the
// way through the cycle, so they blend at equal phase.
import { standing } from "../../../capture/simulator/stance.ts";
import { smoothstep } from "../../../math/scalar.ts";
import { type Side, SIDES } from "../../../pose/humanoid.ts";
import type { PoseFunction } from "../motion.ts";
import { bodyPose, type CurveKeys, flowing, type FootPose, LEG, plantedFoot, swell } from "./body.ts";
import type { ClipPose } from "../clip.ts";

/** Metres and degrees. Times are shares of a cycle since the foot came down, unless said otherwise. */
interface Gait {
  /** Seconds for two steps, and metres a second. */
  readonly cycle: number;
  readonly speed: number;
  /** When in the clip the left foot comes down, and how far ahead. */
  readonly strike: number;
  readonly reach: number;
  readonly halfWidth: number;
  readonly toeOut: number;
  /** The foot's pitch as it lands, when it is flat, when its heel leaves, and the time and pitch of toe-off. */
  readonly landing: number;
  readonly flat: number;
  readonly heelOff: number;
  readonly toeOff: number;
  readonly pushing: number;
  /** The foot in the air: time, the ankle's height and forward place, and pitch. */
  readonly swing: readonly (readonly [at: number, y: number, z: number, pitch: number])[];
  /** The root: its mean drop, how far it bobs, when it is lowest, and how far it sways. */
  readonly drop: number;
  readonly bob: number;
  readonly lowest: number;
  readonly sway: number;
  readonly lean: number;
  readonly hipTurn: number;
  /** Each a mean and how far it varies. */
  readonly armSwing: readonly [number, number];
  readonly elbow: readonly [number, number];
  readonly armTwist: number;
}

// deno-fmt-ignore
const WALK: Gait = {
  cycle: 32 / 30, speed: 1.26, strike: -1 / 32, reach: 0.31, halfWidth: 0.065, toeOut: 5,
  landing: -18, flat: 0.11, heelOff: 0.31, toeOff: 19 / 32, pushing: 56,
  swing: [[0.68, 0.22, -0.3, 56], [0.79, 0.15, -0.02, 13], [0.9, 0.125, 0.25, -9]],
  drop: 0.0255, bob: 0.0135, lowest: 0.02, sway: 0.02, lean: 3, hipTurn: 6,
  armSwing: [-4, 17], elbow: [22, 11], armTwist: -8,
};

// deno-fmt-ignore
const RUN: Gait = {
  cycle: 0.7, speed: 3.15, strike: 2 / 21, reach: 0.24, halfWidth: 0.05, toeOut: 3,
  landing: -8, flat: 0.06, heelOff: 0.11, toeOff: 7 / 21, pushing: 56,
  swing: [[0.46, 0.35, -0.49, 90], [0.61, 0.43, -0.28, 88], [0.76, 0.3, 0.1, 30], [0.89, 0.165, 0.31, -6]],
  drop: 0.05, bob: 0.033, lowest: 0.14, sway: 0.01, lean: 9, hipTurn: 8,
  armSwing: [-12, 31], elbow: [88, 14], armTwist: -7,
};

function footOnGround(gait: Gait, side: Side, at: number): FootPose {
  const sign = side === "left" ? 1 : -1;
  const pitch = gait.landing * smoothstep(gait.flat, 0, at) +
    gait.pushing * (Math.max(0, at - gait.heelOff) / (gait.toeOff - gait.heelOff)) ** 2.2;
  return plantedFoot(sign * gait.halfWidth, gait.reach - gait.speed * gait.cycle * at, sign * gait.toeOut, pitch);
}

function footAt(gait: Gait, side: Side, at: number): FootPose {
  const { toeOff, swing } = gait, moment = 1e-4;
  if (at <= toeOff) return footOnGround(gait, side, at);
  const [before, leaving, landing] = [toeOff - moment, toeOff, 0].map((time) => footOnGround(gait, side, time));
  const through = (part: (foot: FootPose) => number, knots: CurveKeys, endSlope: number): number =>
    flowing(
      at,
      [[toeOff, part(leaving)], ...knots, [1, part(landing)]],
      (part(leaving) - part(before)) / moment,
      endSlope,
    );
  const column = (i: number): CurveKeys => swing.map((row) => [row[0], row[i]]);
  const pitch = through((foot) => foot.pitch, column(3), 0);
  return {
    ankle: [
      through(({ ankle }) => ankle[0], [], 0),
      through(({ ankle }) => ankle[1], column(1), -0.5),
      // It lands at rest on the ground.
      through(({ ankle }) => ankle[2], column(2), -gait.speed * gait.cycle),
    ],
    yaw: leaving.yaw,
    pitch,
    // The toes stay level until they are clear of the floor.
    toes: pitch * smoothstep(toeOff + 0.14, toeOff, at),
  };
}

function gaitPose(gait: Gait, phase: number): ClipPose {
  const stance = standing(), left = phase - gait.strike, bounce = swell(2 * (left - gait.lowest));
  const leftAhead = swell(phase, -0.04), overLeft = swell(phase, 0.25);
  stance.hipOffset = [gait.sway * overLeft, -gait.drop - gait.bob * bounce, 0];
  stance.lean = gait.lean + 0.15 * gait.lean * swell(2 * (left - gait.lowest - 0.05));
  stance.hipYaw = -gait.hipTurn * leftAhead;
  stance.hipRoll = 2.5 * swell(left, 0.14);
  stance.headYaw = 1.2 * leftAhead;
  stance.headPitch = 0.8 * swell(2 * (left - gait.lowest - 0.1));
  for (const side of SIDES) {
    // Each arm goes with the other side's leg, and each joint trails the one above it.
    const forward = side === "left" ? 0.48 : -0.02, arm = stance.arms[side];
    arm.swing = gait.armSwing[0] + gait.armSwing[1] * swell(phase, forward);
    arm.elbow = gait.elbow[0] + gait.elbow[1] * swell(phase, forward + 0.06);
    arm.wrist = 5 * swell(phase, forward + 0.14);
    arm.twist = gait.armTwist;
  }
  const foot = (side: Side, cycles: number): FootPose => footAt(gait, side, cycles - Math.floor(cycles));
  return bodyPose(stance, { left: foot("left", left), right: foot("right", left + 0.5) });
}

function gaitMotion(name: string, gait: Gait): PoseFunction {
  return { name, duration: gait.cycle, speed: gait.speed / LEG, at: (time) => gaitPose(gait, time / gait.cycle) };
}

export const walk = gaitMotion("walk", WALK);
export const run = gaitMotion("run", RUN);
