// When a performer's feet stand. The sensor's ankles wander by a tenth of a leg while the real ones do not move at all,
// so they are judged by what the body does: it leaves the floor only by a jump, and a foot that bears it stays put.
import { clamp } from "../../math/scalar.ts";
import * as F from "../feet-layout.ts";
import * as T from "../feet-tuning.ts";
import type { Buffers } from "../kernels.ts";
import * as L from "../layout.ts";
import * as filters from "../tuning.ts";
import { max, min, storeLane } from "./arithmetic.ts";

const { GROUP_STRIDE, GROUP_WEIGHT, POINTS, POSE_CONTACTS, POSE_STRIDE, ROW_CLOCK, SAMPLE_GROUPS, SAMPLE_STRIDE } = L;
const { POSE_STANDING, STANCE_AGE, STANCE_CONTACT, STANCE_CROUCH, STANCE_FLIGHT, STANCE_LAST, STANCE_PRINT } = F;
const { STANCE_SLACK, STANCE_UNSEEN } = F;
const { BEARING_SLACK, BEARING_SPEED, CROUCH_BELOW, CROUCH_LAG, CROUCH_SLACK, CROUCH_SPEED, DOUBT_SLACK } = T;
const { FLIGHT_HEIGHT, GRAVITY, LAUNCH_HEIGHT, LAUNCH_SPEED, LOCK_DRIFT, LOCK_HEIGHT, LOCK_SECONDS, MAX_FLIGHT } = T;
const { MAX_MISREAD, MOVING_SPEED, RELEASE_DRIFT, RELEASE_HEIGHT, RELEASE_SECONDS, RELEASE_TRAVEL, SEATED_HEIGHT } = T;
const { CROUCH_LEAD, LOST_HEIGHT, MAX_CROUCH_SLACK, STANDING_FROM, STANDING_SECONDS, UNSEEN_REACH, UNSEEN_SECONDS } = T;
const { LOST_GONE, LOST_RETURN, MIN_WEIGHT } = filters;

const pointsAt = (sample: number): number => sample + SAMPLE_GROUPS + POINTS * GROUP_STRIDE;
const across = (x: number, z: number): number => Math.sqrt(x * x + z * z);

/**
 * Follows crouches, from the moment that the body starts down, and jumps. A jump is a body that reaches its full height
 * fast, and it lasts for as long as gravity takes to bring that back.
 */
function followBody({ smoothed, stance }: Buffers, sample: number): void {
  const dt = smoothed[sample + ROW_CLOCK], height = smoothed[pointsAt(sample) + 4], before = stance[STANCE_CROUCH];
  const crouch = stance[STANCE_CROUCH] = before + (max(CROUCH_BELOW - height, 0) - before) * dt / (dt + CROUCH_LAG);
  const speed = (height - stance[STANCE_LAST + 4]) / dt;
  const depth = max(crouch, CROUCH_BELOW - height - CROUCH_LEAD * speed);
  stance[STANCE_SLACK] = min(CROUCH_SLACK * depth, MAX_CROUCH_SLACK);
  const launches = height > LAUNCH_HEIGHT && speed > LAUNCH_SPEED + CROUCH_SPEED * crouch;
  stance[STANCE_FLIGHT] = max(stance[STANCE_FLIGHT] - dt, launches ? min(2 * speed / GRAVITY, MAX_FLIGHT) : 0);
}

/** Updates how long each foot has been down. */
function judgeFeet({ samples, smoothed, stance }: Buffers, sample: number, fresh: boolean): void {
  const points = pointsAt(sample), dt = smoothed[sample + ROW_CLOCK], flying = stance[STANCE_FLIGHT] > 0;
  // With no jump, the lower ankle of an upright body is on the floor, however high it reads.
  const lower = min(min(smoothed[points + 6], smoothed[points + 7]), smoothed[points + 4] - SEATED_HEIGHT);
  const floor = fresh || flying ? 0 : clamp(lower, 0, MAX_MISREAD);
  const leftAge = stance[STANCE_AGE + 2], rightAge = stance[STANCE_AGE + 3];

  for (let lane = 2; lane < 4; lane++) {
    const at = points + lane, print = STANCE_PRINT + lane, last = STANCE_LAST + lane, age = stance[STANCE_AGE + lane];
    const x = smoothed[at], height = smoothed[at + 4] - floor, z = smoothed[at + 8];
    const drift = smoothed[at + GROUP_WEIGHT], weight = samples[at + GROUP_WEIGHT];
    const isLost = weight < 1.01 * MIN_WEIGHT || height > LOST_HEIGHT;
    const unseen = stance[STANCE_UNSEEN + lane] + dt * (isLost ? 1 : -LOST_RETURN);
    const bears = !fresh && (lane === 2 ? rightAge : leftAge) === 0;
    const moving = !fresh &&
      across(x - stance[last], z - stance[last + 8]) > dt * (bears ? BEARING_SPEED : MOVING_SPEED);

    let down: boolean;
    if (age === 0) {
      down = !moving && (fresh || bears || drift < LOCK_DRIFT) && height < (flying ? FLIGHT_HEIGHT : LOCK_HEIGHT);
      storeLane(stance, print, x, max(height, 0), z);
    } else if (unseen > UNSEEN_SECONDS) {
      down = !flying &&
        across(smoothed[points] - stance[print], smoothed[points + 8] - stance[print + 8]) < UNSEEN_REACH;
    } else {
      const rise = max(height, 0) - (stance[print + 4] = min(stance[print + 4], max(height, 0)));
      const travel = across(x - stance[print], z - stance[print + 8]) + rise;
      const slack = stance[STANCE_SLACK] + DOUBT_SLACK * (1 - weight) + (bears ? BEARING_SLACK : 0);
      // Frames that are far apart have no neighbours to show a drift.
      const steps = moving && (drift > RELEASE_DRIFT || dt >= filters.DRIFT_REACH) && travel > RELEASE_TRAVEL + slack;
      down = !steps && height < (flying ? FLIGHT_HEIGHT : RELEASE_HEIGHT + slack / 2);
    }
    // Someone who is first seen with a foot down is taken to have been standing.
    stance[STANCE_AGE + lane] = !down ? 0 : fresh ? STANDING_FROM + STANDING_SECONDS : flying ? dt : age + dt;
    stance[STANCE_UNSEEN + lane] = clamp(unseen, 0, LOST_GONE);
  }
}

/** Writes each foot's contact weight, which ramps toward 1 while it is down, and how surely the person stands. */
export function findContacts(buffers: Buffers, first: number, count: number): void {
  const { smoothed, poses, stance } = buffers;
  for (let row = first; row < first + count; row++) {
    const sample = row * SAMPLE_STRIDE, points = pointsAt(sample), pose = row * POSE_STRIDE;
    const dt = smoothed[sample + ROW_CLOCK], fresh = smoothed[sample + ROW_CLOCK + 1] > 0;
    if (fresh) stance.fill(0);
    else followBody(buffers, sample);
    judgeFeet(buffers, sample, fresh);
    for (let i = 0; i < 12; i++) stance[STANCE_LAST + i] = smoothed[points + i];

    for (let lane = 2; lane < 4; lane++) {
      const change = (fresh ? 1 : dt) / (stance[STANCE_AGE + lane] > 0 ? LOCK_SECONDS : -RELEASE_SECONDS);
      const contact = clamp(stance[STANCE_CONTACT + lane] + change, 0, 1);
      stance[STANCE_CONTACT + lane] = poses[pose + POSE_CONTACTS + lane] = contact;
    }
    const age = max(stance[STANCE_AGE + 2], stance[STANCE_AGE + 3]);
    poses[pose + POSE_STANDING] = clamp((age - STANDING_FROM) / STANDING_SECONDS, 0, 1);
  }
}
