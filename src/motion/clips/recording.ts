// Humanoid motion from a sensor recording: the whole pipeline runs on the mannequin, and its poses become the keys.
import { FrameReader } from "../../capture/read.ts";
import { FITTED_ROTATIONS } from "../../kernels/layout.ts";
import { Retargeter } from "../../retarget/retargeter.ts";
import type { RetargetInput } from "../../retarget/options.ts";
import type { SolvedFrame, SolvedPose } from "../../retarget/solved.ts";
import { builtInRig } from "../../rig/built-in.ts";
import { invalidClip, type Motion, type Warn } from "./build.ts";
import type { Channel, NodePath } from "./channel.ts";
import { ClipSource } from "./nodes.ts";

export type RecordingOptions = Omit<RetargetInput, "space" | "fps" | "live">;

/** The sensor's own rate. Its frames come unevenly, and a clip's keys may not. */
const RATE = 30;
const SLICE_BYTES = 1 << 20;

/** One motion per person, from their first frame to their last. The one seen longest comes first and is called `name`. */
export function recordingMotions(bytes: Uint8Array, name: string, options: RecordingOptions, warn: Warn): Motion[] {
  const rig = builtInRig("mannequin")!, reader = new FrameReader({ onWarning: warn });
  const retargeter = new Retargeter(rig, { ...options, fps: RATE });
  const people = new Map<string, { time: number; pose: SolvedPose }[]>();
  const keep = (frames: readonly SolvedFrame[]): void => {
    for (const { time, poses } of frames) {
      for (const pose of poses) {
        if (!people.has(pose.id)) people.set(pose.id, []);
        people.get(pose.id)!.push({ time, pose });
      }
    }
  };
  for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
    for (const chunk of reader.push(bytes.subarray(at, at + SLICE_BYTES))) keep(retargeter.push(chunk));
  }
  for (const chunk of reader.finish()) keep(retargeter.push(chunk));
  keep(retargeter.finish());
  if (people.size === 0) throw invalidClip("Nobody is tracked in the recording: give one with a person in view.");
  retargeter.summary.warnings.forEach((warning) => warn(warning));

  const { skeleton, animated } = retargeter.header, source = new ClipSource(rig);
  return [...people.values()].sort((a, b) => b.length - a.length).map((seen, person) => {
    const times = seen.map(({ time }) => Math.round((time - seen[0].time) * RATE) / RATE);
    const channel = (node: number, path: NodePath, from: number, size: number): Channel => {
      const values = new Float32Array(size * seen.length);
      seen.forEach(({ pose }, i) => values.set(pose.values.subarray(pose.at + from, pose.at + from + size), size * i));
      return { node, path, size, times, values, interpolation: "LINEAR" };
    };
    const channels = [
      channel(rig.bones.hips!, "translation", 0, 3),
      ...animated.map((entry, slot) =>
        channel(rig.bones[skeleton[entry].humanoid!]!, "rotation", FITTED_ROTATIONS + 4 * slot, 4)
      ),
    ];
    const motion = source.motion(person === 0 ? name : `${name}-${person + 1}`, channels, source.restPlacement());
    return { ...motion, rate: RATE };
  });
}
