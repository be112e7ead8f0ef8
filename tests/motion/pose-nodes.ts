import { bvhChannels } from "../../src/motion/clips/bvh.ts";
import { sampleKeys } from "../../src/motion/clips/channel.ts";

/** The nodes at `time`. What no channel keys stays as it is. */
export function poseNodes(nodes, channels, time) {
  const posed = nodes.map((node) => ({ ...node }));
  for (const channel of channels) posed[channel.node][channel.path] = sampleKeys(channel, time);
  return posed;
}

const known = new WeakMap();

/** The nodes in one frame, counted from 0. */
export function bvhPose(bvh, frame) {
  if (!known.has(bvh)) known.set(bvh, bvhChannels(bvh));
  return poseNodes(bvh.nodes, known.get(bvh), frame * bvh.frameTime);
}
