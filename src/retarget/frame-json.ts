// Solved frames as the pose document's JSON, in bytes. The result is that of `JSON.stringify(toPoseFrame(frame))`.
import { JsonEncoder } from "../kernels/json-encoder.ts";
import { FITTED_ROTATIONS } from "../kernels/layout.ts";
import type { Steps } from "../steps.ts";
import { hipsOf, type SolvedFrame, type SolvedPose, tidy, toPoseFrame, toSceneFields } from "./solved.ts";

/** Text around the frames. */
interface JsonDelimiters {
  readonly before?: string;
  readonly between?: string;
  readonly after?: string;
  /** Further members of each frame, as JSON with a comma in front. */
  readonly members?: string;
}

/** An object's members, with a comma in front. */
function membersOf(object: object): string {
  const text = JSON.stringify(object);
  return text.length > 2 ? `,${text.slice(1, -1)}` : "";
}

function writePose(out: JsonEncoder, pose: SolvedPose): void {
  const { id, rig, values, at, bones, scene } = pose;
  out.text('{"id":');
  out.text(JSON.stringify(id));
  if (rig !== undefined) out.text(membersOf({ rig }));
  out.text(',"hips":[');
  const largest = Math.max(Math.abs(values[at]), Math.abs(values[at + 1]), Math.abs(values[at + 2]));
  if (largest >= 0.1 && largest < 9.9) out.numbers(values, at, 3);
  else out.text(hipsOf(pose).join());
  out.text('],"rotations":[');
  out.numbers(values, at + FITTED_ROTATIONS, 4 * bones);
  out.text(scene ? `]${membersOf(toSceneFields(scene))}}` : "]}");
}

export function framesToJson(frames: readonly SolvedFrame[], framing: JsonDelimiters = {}): Uint8Array {
  const { before = "", between = ",", after = "", members = "" } = framing, out = JsonEncoder.start();
  if (!out) {
    const texts = frames.map((frame) => `${JSON.stringify(toPoseFrame(frame)).slice(0, -1)}${members}}`);
    return new TextEncoder().encode(before + texts.join(between) + after);
  }
  out.text(before);
  frames.forEach((frame, i) => {
    if (i > 0) out.text(between);
    out.text('{"time":');
    out.text(String(tidy(frame.time)));
    out.text(',"poses":[');
    frame.poses.forEach((pose, k) => {
      if (k > 0) out.text(",");
      writePose(out, pose);
    });
    out.text("]");
    if (frame.events || frame.camera) {
      const { events, camera } = toPoseFrame({ ...frame, poses: [] });
      out.text(membersOf({ events, camera }));
    }
    out.text(members);
    out.text("}");
  });
  out.text(after);
  return out.take();
}

const POSES_PER_STEP = 32, EVENTS_PER_STEP = 256;

/** A large frame's poses and events, as members with a comma in front, in pieces. */
export function* frameMembersToJson({ time, poses, events = [] }: SolvedFrame): Steps<Uint8Array[]> {
  const encoder = new TextEncoder(), comma = encoder.encode(",");
  const pieces: Uint8Array[] = [encoder.encode(',"poses":[')];
  for (let at = 0; at < poses.length; at += POSES_PER_STEP) {
    const json = framesToJson([{ time: 0, poses: poses.slice(at, at + POSES_PER_STEP) }]);
    pieces.push(...at > 0 ? [comma] : [], json.subarray('{"time":0,"poses":['.length, -"]}".length));
    yield;
  }
  for (let at = 0; at < events.length; at += EVENTS_PER_STEP) {
    const some = toPoseFrame({ time, poses: [], events: events.slice(at, at + EVENTS_PER_STEP) }).events;
    pieces.push(encoder.encode((at > 0 ? "," : '],"events":[') + JSON.stringify(some).slice(1, -1)));
    yield;
  }
  return [...pieces, encoder.encode("]")];
}
