import { performerPose } from "../../src/capture/simulator/performer.ts";
import { jointPositions, movePose } from "../../src/capture/simulator/pose.ts";
import * as vec3 from "../../src/math/vec3.ts";
import { LiveRoom } from "../../src/mod.ts";

/** Metres: the simulated performer, to the top of the head, and the virtual sensor's distance from the origin. */
const STATURE = 1.75, DISTANCE = 2.6;

/** The simulated performer, `height` metres tall, at `x` and `z` in room space. */
export function visitor(action, time, { id = "a", height = STATURE, x = 0, z = DISTANCE, slot } = {}) {
  const pose = performerPose(action, time), size = height / STATURE;
  const build = Object.fromEntries(Object.entries(pose.build).map(([name, bone]) => [name, vec3.scale(bone, size)]));
  return { ...movePose({ ...pose, build, hips: vec3.scale(pose.hips, size) }, [-x, 0, DISTANCE - z]), id, slot };
}

/** Where a pose's joints truly are, in room space. */
export const trueJoints = (pose) => jointPositions(pose).map(([x, y, z]) => [-x, y, DISTANCE - z]);

/** The same shape as `trackPeople` gives, from a live room. */
export function live(frames, options) {
  const room = new LiveRoom(options), all = frames.map((frame) => room.push(frame));
  return { frames: all, events: all.flatMap(({ events }) => events) };
}

/** Events as words, such as `hand-up right`. */
export const told = (events) => events.map(({ type, side, zone }) => [type, side ?? zone ?? []].flat().join(" "));
