// Humanoid motion from BVH, which says nothing of its units, its floor or which way is up.
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import { type Bvh, bvhPose } from "../../rig/bvh.ts";
import { type Rig, worldTransforms } from "../../rig/rig.ts";
import { invalidClip, type Motion } from "./build.ts";
import type { Channel } from "./channel.ts";
import { ClipSource, type Placement } from "./nodes.ts";
import { MAX_KEYS } from "./clip.ts";

/** Frames that are looked at to find the floor. */
const SURVEYED_FRAMES = 200;
/** The share of frames in which the lower ankle may be under its standing height. */
const BELOW_FLOOR = 0.1;

function channelsOf(bvh: Bvh): Channel[] {
  const times = Float64Array.from({ length: bvh.frameCount }, (_, frame) => frame * bvh.frameTime);
  const channels = new Map<string, Channel & { values: Float64Array }>();
  for (const { node, kind } of bvh.channels) {
    const path = kind === "position" ? "translation" : "rotation", size = kind === "position" ? 3 : 4;
    if (channels.has(`${node} ${path}`)) continue;
    const values = new Float64Array(size * times.length);
    channels.set(`${node} ${path}`, { node, path, size, times, values, interpolation: "LINEAR" });
  }
  for (let frame = 0; frame < bvh.frameCount; frame++) {
    const posed = bvhPose(bvh, frame);
    for (const { node, path, size, values } of channels.values()) values.set(posed[node][path], size * frame);
  }
  return [...channels.values()];
}

/** The clip starts over the origin, and the floor is where the ankles mostly come down to. */
function placementOf(bvh: Bvh, rig: Rig, source: ClipSource): Placement {
  const count = Math.min(bvh.frameCount, SURVEYED_FRAMES), { rest } = source, hips = rig.bones.hips!;
  const frames = Array.from(
    { length: count },
    (_, i) => worldTransforms(bvhPose(bvh, Math.floor(i * bvh.frameCount / count))),
  );
  // A skeleton that rests along Z, as Blender's do, may move Z-up too, or be stood up by its root's rotation.
  const upright = rest.rotation("hips"), restUp = quat.rotate(quat.invert(upright), vec3.Y);
  const up = frames.map((world) => quat.rotate(world[hips].rotation, restUp)).reduce(vec3.add);
  const toNeutral = restUp[1] < 0.5 && vec3.dot(up, restUp) > up[1] ? upright : quat.invert(rest.facing);
  const footings = frames.map((world) => source.footing(world, toNeutral)), [x, , z] = footings[0].root;
  const ankles = footings.map(({ ankle }) => ankle).sort((a, b) => a - b);
  return { toNeutral, origin: [x, ankles[Math.floor(BELOW_FLOOR * count)], z] };
}

export function bvhMotion(bvh: Bvh, rig: Rig, name: string): Motion {
  if (bvh.frameCount === 0 || bvh.channels.length === 0) {
    throw invalidClip("The BVH has a skeleton but no frames of motion: export it with its animation.");
  }
  if (bvh.frameCount > MAX_KEYS) {
    throw invalidClip(`The BVH has ${bvh.frameCount} frames, and the most is ${MAX_KEYS}: cut it into shorter clips.`);
  }
  const source = new ClipSource(rig);
  return source.motion(name, channelsOf(bvh), placementOf(bvh, rig, source));
}
