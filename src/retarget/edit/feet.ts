// Feet as places on the floor, so that an edit to the body can leave them planted.
import { END, POSE_ROOT } from "../../kernels/layout.ts";
import { GOAL_SLACK, MAX_PELVIS_DROP } from "../../kernels/tuning.ts";
import { LIMB_END, LIMB_GOAL, LIMB_STRIDE, locateLimbs, overreach, solveTwoBone } from "../../kernels/twins/limbs.ts";
import { keepWithinReach, useBendPlane } from "../../kernels/twins/reach.ts";
import type { Quat } from "../../math/quat.ts";
import { smoothstep } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { Proportions } from "../../rig/proportions.ts";
import { type Key, rotationIn, setBoneRotation } from "./key.ts";

/** In neutral space. */
export interface PlacedFoot {
  readonly ankle: Vec3;
  readonly rotation: Quat;
}

/** Legs a second over the floor. An ankle stands below the first, and swings freely above the second. */
export const STANDING_SPEED = 0.15, SWINGING_SPEED = 0.6;
/** Seconds over which the pelvis sinks for a foot that is out of reach, and rises again. */
const SINK_SECONDS = 0.3;
const LEG_LANES = [2, 3];

const limbs = new Float64Array(4 * LIMB_STRIDE);

/** Between two points, with their heights left out. */
export const floorDistance = (a: Vec3, b: Vec3): number => Math.hypot(a[0] - b[0], a[2] - b[2]);

/** The left and the right. */
export function feetOf(row: Float32Array, body: Proportions): PlacedFoot[] {
  locateLimbs(row, 0, body.floats, limbs);
  return LEG_LANES.map((lane) => (
    { ankle: vec3.read(limbs, lane * LIMB_STRIDE + LIMB_END), rotation: rotationIn(row, 4 * END + lane) }
  ));
}

/** Fills `limbs` for this row, with the ankles of `feet` as the legs' goals. */
function setGoals(row: Float32Array, feet: readonly PlacedFoot[], body: Proportions): void {
  locateLimbs(row, 0, body.floats, limbs);
  LEG_LANES.forEach((lane, side) => limbs.set(feet[side].ankle, lane * LIMB_STRIDE + LIMB_GOAL));
}

/**
 * Puts each key's feet where `goals` has them. `nearness` is the seconds between two moments, and `freedom` how far the
 * pelvis may sink at one, from 0 to 1.
 */
export function putFeet(
  keys: readonly Key[],
  goals: readonly (readonly PlacedFoot[])[],
  body: Proportions,
  nearness: (a: number, b: number) => number,
  freedom: (time: number) => number = () => 1,
): void {
  const drops = keys.flatMap(({ row, time }, i) => {
    setGoals(row, goals[i], body);
    const drop = Math.max(...LEG_LANES.map((lane) => overreach(body.floats, lane, limbs, GOAL_SLACK)));
    return drop > 1e-5 ? { time, drop: Math.min(drop, MAX_PELVIS_DROP) } : [];
  });
  keys.forEach(({ row, time }, i) => {
    row[POSE_ROOT + 1] -= freedom(time) *
      drops.reduce((most, at) => Math.max(most, at.drop * smoothstep(SINK_SECONDS, 0, nearness(at.time, time))), 0);
    setGoals(row, goals[i], body);
    LEG_LANES.forEach((lane, side) => {
      keepWithinReach(body.floats, lane, limbs);
      useBendPlane(limbs, lane * LIMB_STRIDE);
      solveTwoBone(row, 0, body.floats, lane, limbs);
      setBoneRotation(row, 4 * END + lane, goals[i][side].rotation);
    });
  });
}
