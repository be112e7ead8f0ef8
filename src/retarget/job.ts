// An input on its way to solved frames, for the library, POST and the CLI alike.
import { type InputOptions, splitInputOptions } from "../capture/options.ts";
import { listWarnings, option, PosewireError, type Warning, WarningSet, warningsOf } from "../errors.ts";
import type { UriResolver } from "../gltf/uri.ts";
import type { Rig } from "../rig/rig.ts";
import type { DecodeOptions } from "../text/decode.ts";
import { clipJobs } from "./clip-jobs.ts";
import type { PoseHeader, PoseSummary } from "./document.ts";
import { editedJob, needsEditing, refuseUnsuitedEdits } from "./edit/edit.ts";
import { type EditOptions, splitEditOptions } from "./edit/options.ts";
import { chunksOf, type Input, sortInput } from "./input.ts";
import { type ClipOptions, resolveOptions, type RetargetInput, splitClipOptions } from "./options.ts";
import { Retargeter } from "./retargeter.ts";
import type { PoseExtras, SolvedFrame } from "./solved.ts";

export type JobOptions = Omit<RetargetInput, "root"> & EditOptions & InputOptions & ClipOptions & DecodeOptions & {
  /** Gives the buffers that a .gltf input keeps in other files. */
  readonly resolve?: UriResolver;
};

interface JobRequest extends PoseExtras {
  readonly takesPacks?: boolean;
  /** For the people of a recording who have another rig. */
  readonly rigByPerson?: ReadonlyMap<string, Rig>;
}

/** A recording or one clip, and the rig that it is to move. */
export interface RetargetJob {
  /** A glTF animation's own name. */
  readonly name?: string;
  readonly header: PoseHeader;
  /** Complete once the batches have been read. */
  readonly summary: PoseSummary;
  /** Readable once. */
  readonly batches: AsyncIterable<readonly SolvedFrame[]> | Iterable<readonly SolvedFrame[]>;
}

export const oneRigOnly = (input: string): PosewireError =>
  new PosewireError(
    "invalid-option",
    `The option "rigByPerson" is for one recording, and the input is ${input}: use "rig".`,
  );

function recordingJob(
  recording: Input,
  retargeter: Retargeter,
  reading: InputOptions & DecodeOptions,
  { live, raw }: { live: boolean; raw: boolean },
): RetargetJob {
  // Frames are gathered only where their poses would wait for later ones anyway.
  const warnings: Warning[] = [], chunks = chunksOf(recording, reading, warnings, !live && !raw);
  async function* batches(): AsyncGenerator<SolvedFrame[]> {
    for await (const chunk of chunks) yield retargeter.push(chunk);
    yield retargeter.finish();
  }
  return {
    header: retargeter.header,
    get summary(): PoseSummary {
      const { summary } = retargeter;
      return { ...summary, ...listWarnings([...warnings, ...warningsOf(summary)]) };
    },
    batches: batches(),
  };
}

/**
 * One job for a recording, which is then read as it streams, or for a file with one clip or the option `animation`.
 * A file with more clips is refused unless the caller `takesPacks`, and then gives a job for each. Only edits heed `from`
 * and `to`: other jobs are for the caller to trim.
 */
export async function openJobs(
  input: Input,
  rig: Rig,
  { maxBytes, resolve, ...given }: JobOptions,
  { takesPacks = false, rigByPerson = new Map(), ...wanted }: JobRequest = {},
): Promise<RetargetJob[]> {
  const [reading, rest] = splitInputOptions(given), [choice, others] = splitClipOptions(rest);
  const [edits, options] = splitEditOptions(others), asked = resolveOptions(options);
  for (const each of [rig, ...rigByPerson.values()]) refuseUnsuitedEdits(edits, each, wanted);
  const sorted = await sortInput(input, maxBytes), isClip = "clips" in sorted, warnings = new WarningSet();
  const isEdited = needsEditing(edits, wanted, asked.live && !isClip),
    extras = isEdited ? { withNeutral: true } : wanted;
  // Edits need the travel, and take it out themselves.
  const root = edits.root === "motion" || (isEdited && edits.root === "in-place") ? "start" : edits.root;
  const settings = { ...asked, root };
  const edited = (job: RetargetJob): RetargetJob =>
    isEdited ? editedJob(job, { edits, rig, rigByPerson, settings, extras: wanted, isClip, warnings }) : job;
  if ("clips" in sorted) {
    if (rigByPerson.size > 0) throw oneRigOnly("a clip");
    return clipJobs(sorted.clips, rig, { settings, reading, ...choice, resolve, takesPacks, extras }).map(edited);
  }

  const misplaced = Object.entries(choice).find(([, value]) => value !== undefined);
  if (misplaced) {
    const fault = `The option ${option(misplaced[0])} is for a BVH, VRMA, FBX or glTF, and the input is none of them`;
    throw new PosewireError("invalid-option", `${fault}: leave it out.`);
  }
  // The table of joint angles has raw and cleaned side by side, so it always needs the filters.
  const retargeter = new Retargeter(
    rig,
    wanted.withSource ? { ...settings, raw: false } : settings,
    extras,
    rigByPerson,
  );
  return [edited(recordingJob(sorted.recording, retargeter, { ...reading, maxBytes }, settings))];
}
