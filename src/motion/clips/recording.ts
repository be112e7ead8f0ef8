// Humanoid motion from a sensor recording: the solver's neutral poses, with the contacts that it found.
import { FrameReader } from "../../capture/read.ts";
import { parseOrRefuse, type Warn } from "../../errors.ts";
import { POSE_STRIDE } from "../../kernels/layout.ts";
import { copyPoses, type PoseChunk } from "../../pose/chunk.ts";
import { builtInRig } from "../../rig/built-in.ts";
import { planFor } from "../../rig/plan.ts";
import { type SolverOptions, solverOptionsSchema } from "../../solve/options.ts";
import { Solver } from "../../solve/solver.ts";
import { takeOutTravel } from "../travel.ts";
import { capturedMotion } from "./capture.ts";
import { invalidClip, type Motion } from "./motion.ts";

export type RecordingOptions = Omit<SolverOptions, "live">;

const SLICE_BYTES = 1 << 20;

/** One person's chunks, as one. */
function joined(chunks: readonly PoseChunk[]): PoseChunk {
  const times = chunks.flatMap((chunk) => Array.from(chunk.times)), rows = new Float32Array(times.length * POSE_STRIDE);
  let at = 0;
  for (const chunk of chunks) {
    rows.set(chunk.rows, at);
    at += chunk.rows.length;
  }
  return { ...chunks[0], times, rows, count: times.length };
}

/** No rig is known yet, so it is the mannequin's feet that show the travel. */
function inPlace(capture: PoseChunk): PoseChunk {
  takeOutTravel(capture, planFor(builtInRig("mannequin")!, "gltf").proportions);
  // Without the travel, feet that stood move backward, and cannot be locked.
  return { ...capture, contacts: "none" };
}

/** One motion per person. The one seen longest comes first and is called `name`. */
export function recordingMotions(
  bytes: Uint8Array,
  name: string,
  options: RecordingOptions,
  warn: Warn,
): Motion[] {
  const settings = parseOrRefuse(solverOptionsSchema, options, "invalid-option", "option");
  const reader = new FrameReader({ onWarning: warn }), people = new Map<string, PoseChunk[]>();
  const solver = new Solver(settings, {
    poses(chunk): void {
      if (!people.has(chunk.id)) people.set(chunk.id, []);
      people.get(chunk.id)!.push(copyPoses(chunk));
    },
  });
  for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
    for (const chunk of reader.push(bytes.subarray(at, at + SLICE_BYTES))) solver.push(chunk);
  }
  for (const chunk of reader.finish()) solver.push(chunk);
  solver.finish();
  if (people.size === 0) throw invalidClip("Nobody is tracked in the recording: give one with a person in view.");

  const captures = [...people.values()].map(joined).map((poses) =>
    settings.root === "in-place" ? inPlace(poses) : poses
  );
  return captures.sort((a, b) => b.count - a.count).map((capture, i) => (
    { ...capturedMotion(i === 0 ? name : `${name}-${i + 1}`, capture), capture }
  ));
}
