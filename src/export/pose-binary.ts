// The pose document in binary, straight from the pipeline's floats. docs/binary.md has the layout.
import { BLOCK_FRAMES, END_TAG, newRecord, PREFIX_BYTES, streamHeader } from "../capture/binary/records.ts";
import { FITTED_ROTATIONS } from "../kernels/layout.ts";
import { type SolvedFrame, type SolvedPose, toPoseFrame, toSceneFields } from "../retarget/solved.ts";
import { joinBytes } from "../text/bytes.ts";
import { headerJson } from "./pose-json.ts";
import type { Batches, PoseSource } from "./writer.ts";

export const HEADER_TAG = "HEAD", POSES_TAG = "POSE";
/** A record takes no further frame once it has this many poses, so that a crowd's stay small. */
const BLOCK_POSES = 1024;

/** The floats of one pose. */
export const floatsOf = ({ bones }: { readonly bones: number }): number => FITTED_ROTATIONS + 4 * bones;

/** One person's poses lie back to back in the pipeline's arrays, and are copied in one go. */
function copyValues(poses: readonly SolvedPose[], out: Float32Array): void {
  for (let i = 0, written = 0; i < poses.length;) {
    const { values, at } = poses[i];
    let end = at;
    for (; i < poses.length && poses[i].values === values && poses[i].at === end; i++) end += floatsOf(poses[i]);
    out.set(values.subarray(at, end), written);
    written += end - at;
  }
  // The float after the hips' position is padding, which the format defines as 0.
  for (let i = 0, at = 0; i < poses.length; at += floatsOf(poses[i++])) out[at + 3] = 0;
}

function posesRecord(frames: readonly SolvedFrame[]): Uint8Array {
  const cast: Pick<SolvedPose, "id" | "rig" | "bones">[] = [], latest = new Map<string, number>();
  const poses: SolvedPose[] = [], castIndices: number[] = [];
  let floats = 0, poseFields: Record<number, object> | undefined, frameFields: Record<number, object> | undefined;
  frames.forEach((frame, i) => {
    for (const pose of frame.poses) {
      const { id, rig, bones, scene } = pose;
      let index = latest.get(id);
      if (index === undefined || cast[index].rig !== rig || cast[index].bones !== bones) {
        latest.set(id, index = cast.push({ id, rig, bones }) - 1);
      }
      if (scene) (poseFields ??= {})[poses.length] = toSceneFields(scene);
      poses.push(pose);
      castIndices.push(index);
      floats += floatsOf(pose);
    }
    if (!frame.events?.length && !frame.camera) return;
    const { events, camera } = toPoseFrame({ ...frame, poses: [] });
    (frameFields ??= {})[i] = { events, camera };
  });

  const countsAt = 4 + 2 * frames.length, castAt = countsAt + frames.length, valuesAt = castAt + poses.length;
  const record = newRecord(POSES_TAG, 4 * (valuesAt + floats), { cast, poseFields, frameFields });
  const words = new Uint32Array(record.buffer, PREFIX_BYTES),
    times = new Float64Array(record.buffer, PREFIX_BYTES + 16);
  words.set([frames.length, poses.length, floats]);
  for (let i = 0; i < frames.length; i++) {
    times[i] = frames[i].time;
    words[countsAt + i] = frames[i].poses.length;
  }
  words.set(castIndices, castAt);
  copyValues(poses, new Float32Array(record.buffer, PREFIX_BYTES + 4 * valuesAt, floats));
  return record;
}

/** Yields the document in pieces. Like the JSON, it has nothing before the first batch. */
export async function* writeBinaryPoses(source: PoseSource, batches: Batches): AsyncGenerator<Uint8Array> {
  const start = (): Uint8Array =>
    joinBytes([streamHeader("poses"), newRecord(HEADER_TAG, 0, headerJson(source.header))]);
  let count = 0;
  for await (const frames of batches) {
    for (let from = 0, to = 0; from < frames.length; from = to) {
      const last = Math.min(frames.length, from + BLOCK_FRAMES);
      for (let poses = 0; to < last && poses < BLOCK_POSES;) poses += frames[to++].poses.length;
      if (count === 0) yield start();
      count += to - from;
      yield posesRecord(frames.slice(from, to));
    }
  }
  if (count === 0) yield start();
  yield newRecord(END_TAG, 0, { frames: count, ...source.summary });
}
