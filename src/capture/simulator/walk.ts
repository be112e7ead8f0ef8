// A walk round a figure of eight that lies across the view, so that both turns are made facing the sensor.
import { clamp, DEGREE, smoothstep } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type Side, SIDES } from "../../pose/humanoid.ts";
import { footBeside, type FootStance, keyed, type Stance } from "./stance.ts";

export const WALK_SECONDS = 12;

/** Half the figure's width and depth, in metres. */
const WIDTH = 0.95;
const DEPTH = 0.27;
/** Seconds: when the body sets off and stops, and how long it takes to reach its pace. */
const START = 0.85;
const STOP = 11;
const RAMP_SECONDS = 1.5;
/** Seconds for two steps, and when the left foot's first stance would have begun. */
const CYCLE = 1.14;
const FIRST_CYCLE = -0.32;
/** Shares of a cycle since the heel came down: when the body passes over the foot, and when the toes leave. */
const PASSING = 0.25;
const TOE_OFF = 0.61;
/** Metres that a foot travels in a swing at full pace. */
const FULL_STRIDE = 0.95;

/** The integral of a smoothstep that takes `RAMP_SECONDS` seconds. */
function ramp(time: number): number {
  const t = clamp(time / RAMP_SECONDS, 0, 1);
  return RAMP_SECONDS * t ** 3 * (1 - t / 2) + Math.max(0, time - RAMP_SECONDS);
}

/** Where the body is, the way it faces in degrees, and its pace from 0 to 1. */
function route(time: number): { place: Vec3; yaw: number; pace: number } {
  const slowing = STOP - RAMP_SECONDS;
  const angle = 2 * Math.PI * (ramp(time - START) - ramp(time - slowing)) / (slowing - START);
  const heading = Math.atan2(WIDTH * Math.cos(angle), -2 * DEPTH * Math.cos(2 * angle)) / DEGREE;
  const turned = smoothstep(START - 0.3, START + 1.3, time) * smoothstep(STOP, STOP - 1.7, time);
  return {
    place: [WIDTH * Math.sin(angle), 0, -DEPTH * Math.sin(2 * angle)],
    // The body stays a little turned toward the sensor, as a performer's does.
    yaw: 0.84 * heading * turned,
    pace: smoothstep(START - 0.3, START + RAMP_SECONDS, time) * smoothstep(STOP + 0.3, slowing, time),
  };
}

/** The cycles that a foot has been through. Its heel comes down at each whole number. */
const cyclesAt = (side: Side, time: number): number => (time - FIRST_CYCLE) / CYCLE - (side === "left" ? 0 : 0.5);

function footprint(side: Side, cycle: number): FootStance {
  const { place, yaw, pace } = route((cycle + PASSING - cyclesAt(side, 0)) * CYCLE);
  return footBeside(side, place, yaw, 0.1 - 0.025 * pace);
}

function footAt(side: Side, time: number): FootStance {
  const cycle = Math.floor(cyclesAt(side, time)), phase = cyclesAt(side, time) - cycle;
  const [last, here, next] = [-1, 0, 1].map((step) => footprint(side, cycle + step));
  const vigour = (from: FootStance, to: FootStance): number =>
    Math.min(1, vec3.distance(from.place, to.place) / FULL_STRIDE);
  const arriving = vigour(last, here), leaving = vigour(here, next);

  const swing = clamp((phase - TOE_OFF) / (1 - TOE_OFF), 0, 1), along = smoothstep(0, 1, swing);
  const lift = 0.055 * Math.sqrt(leaving) * Math.sin(Math.PI * swing ** 0.8) ** 2;
  return {
    place: vec3.add(vec3.lerp(here.place, next.place, along), [0, lift, 0]),
    yaw: here.yaw + (next.yaw - here.yaw) * along,
    pitch: keyed(phase, [[0, -14 * arriving], [0.12, 0], [0.34, 0], [0.68, 46 * leaving], [1, -14 * leaving]]),
  };
}

export function applyWalk(stance: Stance, time: number): void {
  const { place, yaw, pace } = route(time), phase = 2 * Math.PI * cyclesAt("left", time);
  // 1 as the left heel comes down, and 1 as the body passes over the left foot.
  const leftAhead = pace * Math.cos(phase), overLeft = pace * Math.sin(phase - 0.3);
  stance.place = place;
  stance.yaw = yaw;
  stance.hipOffset = vec3.add(stance.hipOffset, [
    0.018 * overLeft,
    -pace * (0.018 + 0.012 * Math.cos(2 * phase - 0.5)),
    0,
  ]);
  stance.lean += 2 * pace;
  stance.hipYaw -= 6 * leftAhead;
  stance.hipRoll += 3 * overLeft;
  // The eyes go into a turn before the body does, and stray back to the sensor.
  stance.headYaw += 0.6 * (route(time + 0.35).yaw - yaw) * pace - 0.25 * yaw;
  for (const side of SIDES) {
    stance.feet[side] = footAt(side, time);
    const sign = side === "left" ? -1 : 1, arm = stance.arms[side];
    arm.swing += 19 * sign * leftAhead;
    arm.elbow += pace * (10 + 11 * sign * Math.cos(phase - 0.5));
  }
}
