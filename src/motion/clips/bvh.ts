// Humanoid motion from BVH, which says nothing of its units, its floor or which way is up.
import type { Warn } from "../../errors.ts";
import { KEY_ROOT } from "../../kernels/blend-layout.ts";
import * as N from "../../kernels/normalize-layout.ts";
import { groupBy } from "../../math/group.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { Bvh } from "../../rig/bvh.ts";
import type { Channel } from "./channel.ts";
import { MAX_KEYS } from "./clip.ts";
import { floorAlong, footingOffsets, SURVEYED_FRAMES } from "./floor.ts";
import { invalidClip, type Motion, type Samples } from "./motion.ts";
import type { ClipSource, ClipSpace } from "./nodes.ts";
import { withSavedPose } from "./saved-pose.ts";

/** Seconds. Frames this close are a capture, of which nothing is known in between: they are kept as they are. */
const MAX_CAPTURE_STEP = 0.0334;
/** Seconds. Nothing captures faster, and the search for contacts takes time in proportion to the rate. */
const MIN_STEP = 1e-4;
/** In legs: how high an ankle is above the floor, and how far from that it may be and still count as on it. */
const USUAL_ANKLE = 0.08, ON_FLOOR = 0.1;
/** The mean cosine between a body and an axis that it stays along. */
const STEADY = 0.7;

/** A position channel takes the place of that part of OFFSET, as in Blender. */
function translations({ nodes, channels, values, frameCount }: Bvh, columns: readonly number[]): Float32Array {
  const out = new Float32Array(3 * frameCount), { translation } = nodes[channels[columns[0]].node];
  for (let frame = 0; frame < frameCount; frame++) {
    for (let axis = 0; axis < 3; axis++) out[3 * frame + axis] = translation[axis];
    for (const column of columns) out[3 * frame + channels[column].axis] = values[frame * channels.length + column];
  }
  return out;
}

/** Rotations multiply in the order of their channels. */
function rotations({ channels, values, frameCount }: Bvh, columns: readonly number[]): Float32Array {
  const out = new Float32Array(4 * frameCount), q = new Float64Array(4);
  for (let frame = 0; frame < frameCount; frame++) {
    q[0] = q[1] = q[2] = 0, q[3] = 1;
    for (const column of columns) {
      const half = values[frame * channels.length + column] * DEGREE / 2, sin = Math.sin(half), cos = Math.cos(half);
      const i = channels[column].axis, j = (i + 1) % 3, k = (i + 2) % 3, a = q[i], b = q[j], c = q[k], w = q[3];
      q[i] = a * cos + w * sin, q[j] = b * cos + c * sin, q[k] = c * cos - b * sin, q[3] = w * cos - a * sin;
    }
    for (let c = 0; c < 4; c++) out[4 * frame + c] = q[c];
  }
  return out;
}

/** The motion as keys on the nodes' translations and rotations. */
export function bvhChannels(bvh: Bvh): Channel[] {
  const times = Float64Array.from({ length: bvh.frameCount }, (_, frame) => frame * bvh.frameTime);
  const groups = groupBy(bvh.channels.keys(), (column) => `${bvh.channels[column].node} ${bvh.channels[column].kind}`);
  return [...groups.values()].map((columns): Channel => {
    const { node, kind } = bvh.channels[columns[0]], keys = { node, times, interpolation: "LINEAR" } as const;
    return kind === "position"
      ? { ...keys, path: "translation", size: 3, values: translations(bvh, columns) }
      : { ...keys, path: "rotation", size: 4, values: rotations(bvh, columns) };
  });
}

/**
 * From the file's space to neutral space. A body that stays along another axis than Y is either upright in a file with
 * that axis up, or lying down. Only the floor that its feet are on tells which.
 */
function orientationOf({ rest, rig }: ClipSource, footings: Float32Array, warn: Warn): Quat {
  const rows = footingOffsets(footings), asWritten = quat.invert(rest.facing);
  const ups = rows.map((row) => quat.rotate(quat.read(footings, row + N.FOOTING_HIPS), vec3.Y));
  const up = ups.reduce(vec3.add);
  // A skeleton that rests along Z, as Blender's do, may move Z-up too, or be stood up by its root's rotation.
  const standUp = quat.multiply(rest.rotation("hips"), quat.invert(rest.rest[rig.bones.hips!].rotation));
  const restUp = quat.rotate(quat.invert(standUp), vec3.Y), axis = vec3.nearestAxis(up);
  if (restUp[1] < 0.5 && vec3.dot(up, restUp) > up[1]) return standUp;
  // The first frame may be the offsets alone.
  const everStands = ups.slice(1).some(([, y]) => y > STEADY);
  if (axis[1] > 0 || everStands || vec3.dot(up, axis) < STEADY * rows.length) return asWritten;

  const fromFloor = (direction: Vec3): number => Math.abs(floorAlong(direction, footings) - USUAL_ANKLE);
  const [standing, lying] = [axis, vec3.Y].map(fromFloor), isUpright = standing < ON_FLOOR && standing < lying;
  if ((standing < ON_FLOOR) === (lying < ON_FLOOR)) {
    const name = `${axis.includes(-1) ? "-" : "+"}${"XYZ"[axis.findIndex((value) => value !== 0)]}`;
    warn(
      "up-axis-guessed",
      `The BVH's body stays along ${name}, and its floor does not show which way is up. It was taken to be ` +
        `${isUpright ? "upright" : "lying down"}: if it is not, export it with Y up and the floor at 0.`,
    );
  }
  return isUpright ? quat.fromTo(axis, vec3.Y) : asWritten;
}

function spaceOf(bvh: Bvh, source: ClipSource, name: string, channels: readonly Channel[], warn: Warn): ClipSpace {
  const count = Math.min(bvh.frameCount, SURVEYED_FRAMES);
  const times = Float64Array.from({ length: count }, (_, i) => Math.floor(i * bvh.frameCount / count) * bvh.frameTime);
  const sample = (toNeutral: Quat): Samples =>
    source.motion(name, channels, { toNeutral, origin: vec3.ZERO }).sample(times);
  const toNeutral = orientationOf(source, sample(quat.IDENTITY).feet!.footings, warn);
  const { keys, feet } = sample(toNeutral);
  return { toNeutral, origin: [keys[KEY_ROOT], floorAlong(vec3.Y, feet!.footings), keys[KEY_ROOT + 2]] };
}

/** It starts over the origin, unless it `keepsOrigin` as the file has it. */
export function bvhMotion(bvh: Bvh, source: ClipSource, name: string, keepsOrigin: boolean, warn: Warn): Motion {
  if (bvh.frameCount === 0 || bvh.channels.length === 0) {
    throw invalidClip("The BVH has a skeleton but no frames of motion: export it with its animation.");
  }
  if (bvh.frameCount > MAX_KEYS) {
    throw invalidClip(`The BVH has ${bvh.frameCount} frames, and the most is ${MAX_KEYS}: cut it into shorter clips.`);
  }
  if (bvh.frameCount > 1 && bvh.frameTime < MIN_STEP) {
    throw invalidClip(`The BVH's Frame Time is ${bvh.frameTime}: give seconds, at least ${MIN_STEP}.`);
  }
  const channels = withSavedPose(source.rig.nodes, bvhChannels(bvh));
  const { toNeutral, origin } = spaceOf(bvh, source, name, channels, warn);
  const motion = source.motion(name, channels, { toNeutral, origin: keepsOrigin ? [0, origin[1], 0] : origin });
  return bvh.frameTime >= MIN_STEP && bvh.frameTime <= MAX_CAPTURE_STEP
    ? { ...motion, rate: 1 / bvh.frameTime }
    : motion;
}
