// Whole recordings and clips, to the pose document or to files.
import { type WarningLists, WarningSet, withWarnings } from "../errors.ts";
import { exportInput } from "../export/convert.ts";
import { holdsClips, MEDIA_TYPES, resolveExportOptions, splitExportOptions } from "../export/formats.ts";
import { exportPack, type PackInput } from "../export/pack.ts";
import type { PoseDocument, PoseFrame } from "../retarget/document.ts";
import { rangeOf } from "../retarget/edit/options.ts";
import { openJobs } from "../retarget/job.ts";
import { toPoseFrame } from "../retarget/solved.ts";
import { trimmed } from "../retarget/trim.ts";
import { joinBytes } from "../text/bytes.ts";
import { openRecording, type Recording, withFileName } from "./input.ts";
import type { ConvertOptions, RetargetOptions } from "./options.ts";
import { resolveRig } from "./rigs.ts";

export interface ConvertedFile {
  /** Whose it is, where the format holds one person and there are several. */
  readonly person?: string;
  readonly mediaType: string;
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** An MD3's images, which belong in its folder under these names. */
  readonly companions?: readonly { readonly name: string; readonly bytes: Uint8Array<ArrayBuffer> }[];
}

export interface Converted extends WarningLists {
  /** One, or for VRMA, BVH and TRC one per person. */
  readonly files: readonly ConvertedFile[];
}

/** Poses a character for every frame of a recording or a clip. A recording's stream is solved piece by piece. */
export async function retarget(input: Recording, options: RetargetOptions = {}): Promise<PoseDocument> {
  const { rig: option, readFile: resolve, ...rest } = options, { rig } = resolveRig(option), frames: PoseFrame[] = [];
  return await withFileName(input, async () => {
    const [job] = await openJobs(await openRecording(input), rig, { ...rest, resolve });
    const own = new WarningSet();
    for await (const batch of trimmed(job.batches, rangeOf(rest), own.warn)) {
      for (const frame of batch) frames.push(toPoseFrame(frame));
    }
    // Skeletons are cached and shared between calls, and this document is the caller's to change.
    return { ...structuredClone(job.header), frames, ...withWarnings(job.summary, own.all) };
  });
}

const areFiles = (input: Recording): input is File[] =>
  Array.isArray(input) && input.length > 0 && input.every((each) => each instanceof File);

/**
 * Turns a recording or a clip file into the files that `posewire retarget -o` writes. An array of `File`s becomes one
 * model, with a clip named after each.
 */
export async function convert(input: Recording, options: ConvertOptions = {}): Promise<Converted> {
  const { rig: option, readFile: resolve, ...rest } = options, { rig, model } = resolveRig(option);
  const { format } = resolveExportOptions(splitExportOptions(rest)[0], rest.space);
  const character = { rig, model: holdsClips(format) ? model?.() : undefined };
  return await withFileName(input, async () => {
    const packed = (file: File): PackInput => ({ file: file.name, open: () => openRecording(file), resolve });
    const exported = areFiles(input)
      ? await exportPack(input.map(packed), character, rest)
      : await exportInput(await openRecording(input), character, { ...rest, resolve });
    const files: ConvertedFile[] = [];
    for (const file of exported.files) {
      const pieces: Uint8Array[] = [];
      for await (const piece of file.bytes) pieces.push(piece);
      const whose = file.person === undefined ? {} : { person: file.person };
      const beside = file.companions &&
        { companions: file.companions.map(({ name, bytes }) => ({ name, bytes: new Uint8Array(bytes) })) };
      files.push({
        ...whose,
        ...beside,
        mediaType: MEDIA_TYPES[format],
        bytes: joinBytes(pieces) as Uint8Array<ArrayBuffer>,
      });
    }
    return { files, warnings: exported.warnings, warningCodes: exported.warningCodes };
  });
}
