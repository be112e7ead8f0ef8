// What the simulated performer does. Each action begins and ends at ease at the origin, so any order of them loops.
import { smoothstep } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import { SIDES } from "../../pose/humanoid.ts";
import { HandState } from "../joints.ts";
import type { BodyPose } from "./pose.ts";
import { keyed, poseOf, type Stance, standing } from "./stance.ts";
import { applyWalk, WALK_SECONDS } from "./walk.ts";

export const ACTIONS = ["all", "stand", "wave", "walk", "squat", "jump"] as const;
export type Action = typeof ACTIONS[number];
type SingleAction = Exclude<Action, "all">;

/** The length of every action but the walk, and of one slow breath. */
const ACTION_SECONDS = 4;
/** Metres. */
const SQUAT_DEPTH = 0.33;
const JUMP_HEIGHT = 0.25;
const GRAVITY = 9.81;

const cycle = (time: number, period: number): number => Math.sin(2 * Math.PI * time / period);

/** The small movement of someone at ease, which runs under every action. */
function addIdleMotion(stance: Stance, time: number): void {
  const slow = cycle(time, ACTION_SECONDS), late = cycle(time - 0.7, ACTION_SECONDS);
  stance.hipOffset = vec3.add(stance.hipOffset, [0.008 * slow, 0, 0.003 * late]);
  stance.hipRoll += 0.8 * slow;
  stance.lean += 0.5 * late;
  stance.headYaw += 2.5 * late;
  for (const side of SIDES) stance.arms[side].elbow += 2 * late;
}

function wave(stance: Stance, time: number): void {
  const up = keyed(time, [[0.2, 0], [1, 1], [3, 1], [3.9, 0]]);
  // The forearm leads on the way up and trails on the way down.
  const bent = keyed(time, [[0.1, 0], [0.75, 1], [3.15, 1], [3.95, 0]]);
  const waving = keyed(time, [[0.7, 0], [1.1, 1], [2.6, 1], [3.1, 0]]), arm = stance.arms.right;
  arm.raise += 62 * up + 4 * waving * cycle(time + 0.05, 0.55);
  arm.swing += 14 * up;
  arm.twist += 76 * up;
  arm.elbow += 76 * bent + 22 * waving * cycle(time, 0.55);
  arm.wrist += 14 * waving * cycle(time - 0.08, 0.55);
  stance.hipOffset = vec3.add(stance.hipOffset, [0.02 * up, 0, 0]);
  stance.hipRoll += 3 * up;
  stance.headRoll += 6 * up;
}

function squat(stance: Stance, time: number): void {
  const down = keyed(time, [[0.4, 0], [1.7, 1], [2.1, 1], [3.4, 0]]);
  const reach = keyed(time, [[0.2, 0], [1.5, 1], [2.3, 1], [3.8, 0]]);
  stance.hipOffset = vec3.add(stance.hipOffset, [0, -SQUAT_DEPTH * down, -0.19 * down ** 0.8]);
  stance.lean += 36 * down;
  for (const side of SIDES) {
    const arm = stance.arms[side];
    arm.swing += 78 * reach + 36 * down;
    arm.pronate += 60 * reach;
    if (time > 1.2 && time < 2.8) arm.state = HandState.closed;
  }
}

/** Metres that the hips are above standing when the toes leave the floor. */
const TIPTOE = 0.045;
const LAUNCH_SPEED = Math.sqrt(2 * GRAVITY * (JUMP_HEIGHT - TIPTOE));
const FLIGHT_SECONDS = 2 * LAUNCH_SPEED / GRAVITY;
const MID_FLIGHT = 1.75;
const CROUCH = 0.2;
/** A steady push from the crouch reaches the launch speed in this long. */
const PUSH_SECONDS = 2 * (CROUCH + TIPTOE) / LAUNCH_SPEED;

function jump(stance: Stance, time: number): void {
  // The landing is the take-off backward, but for a slower rise afterwards.
  const fromTop = Math.abs(time - MID_FLIGHT), grounded = fromTop - FLIGHT_SECONDS / 2;
  let height = JUMP_HEIGHT - GRAVITY * fromTop ** 2 / 2;
  if (grounded > PUSH_SECONDS) height = -CROUCH * smoothstep(time < MID_FLIGHT ? 0.85 : 1.1, PUSH_SECONDS, grounded);
  else if (grounded > 0) height = (CROUCH + TIPTOE) * (1 - grounded / PUSH_SECONDS) ** 2 - CROUCH;

  const down = smoothstep(0.03, -CROUCH, height) * smoothstep(0, -0.05, height);
  stance.hipOffset = vec3.add(stance.hipOffset, [0, height, -0.1 * down]);
  stance.lean += 28 * keyed(time, [[0.6, 0], [1.25, 1], [1.65, 0], [1.9, 0], [2.25, 0.8], [3.1, 0]]);
  for (const side of SIDES) {
    const arm = stance.arms[side], foot = stance.feet[side];
    foot.pitch = 36 * smoothstep(0.11, -0.01, grounded);
    foot.place = vec3.add(foot.place, [0, Math.max(0, height - TIPTOE), 0]);
    arm.swing += keyed(time, [[0.5, 0], [1.2, -38], [1.74, 125], [2.35, 30], [3.3, 0]]);
    arm.raise += keyed(time, [[1.2, 0], [1.8, 16], [3.2, 0]]);
    arm.elbow += keyed(time, [[1.1, 0], [1.55, 36], [1.85, 14], [2.35, 40], [3.4, 0]]);
    if (time > 0.8 && time < 2.6) arm.state = HandState.closed;
  }
}

const MOVES: Readonly<Record<SingleAction, (stance: Stance, time: number) => void>> = {
  stand: () => {},
  wave,
  walk: applyWalk,
  squat,
  jump,
};

const secondsOf = (action: SingleAction): number => action === "walk" ? WALK_SECONDS : ACTION_SECONDS;

/** Several performers take the other actions in different orders, but walk together, so that they never collide. */
function actionSequence(action: Action, performer: number): SingleAction[] {
  if (action !== "all") return [action];
  const [first, ...rest] = [0, 1, 2].map((i) => (["wave", "squat", "jump"] as const)[(i + performer) % 3]);
  return [first, "walk", ...rest];
}

/** Seconds after which an action repeats. */
const loopSeconds = (action: Action): number =>
  actionSequence(action, 0).reduce((sum, single) => sum + secondsOf(single), 0);

/** The true pose at any time, around the origin. */
export function performerPose(action: Action, time: number, performer = 0): BodyPose {
  const loop = loopSeconds(action), stance = standing();
  let elapsed = time - loop * Math.floor(time / loop);
  addIdleMotion(stance, elapsed);
  for (const single of actionSequence(action, performer)) {
    if (elapsed >= 0 && elapsed < secondsOf(single)) MOVES[single](stance, elapsed);
    elapsed -= secondsOf(single);
  }
  return poseOf(stance);
}
