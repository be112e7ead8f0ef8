import { type InputOptions, splitInputOptions } from "../../capture/options.ts";
import { PosewireError } from "../../errors.ts";
import { builtInRig } from "../../rig/built-in.ts";
import { formatRigReport, MissingBonesError, type RigReport, rigReport } from "../../rig/load.ts";
import { readFile } from "../../server/store/files.ts";
import { identifyFile, looksLikeRig } from "../../text/file-kind.ts";
import { isCollection, recordingsIn } from "../find-inputs.ts";
import { aboutFile, type BoneFlags, openInput, openRig, refuseBoneFlags } from "../inputs.ts";
import { formatRecordingReport, reportRecording } from "../recording-report.ts";
import { print, printable, printJson, STDIN, tell } from "../terminal.ts";

/** A damaged model is refused by the rig reader. */
const MODEL_EXTENSION = /\.(glb|gltf|vrma?|fbx|bvh)$/i;

async function isRig(file: string): Promise<boolean> {
  if (builtInRig(file) || MODEL_EXTENSION.test(file)) return true;
  // A pipe cannot be read twice, and is far more likely to carry frames.
  if (file === STDIN || !await Deno.stat(file).then((stat) => stat.isFile, () => false)) return false;
  for await (const bytes of readFile(file)) return looksLikeRig(identifyFile(bytes)?.kind);
  return false;
}

/** Reports on all that it can, and then refuses if any could not be read. */
async function inspectFolder(folder: string, options: InputOptions, asJson: boolean): Promise<void> {
  const paths = recordingsIn(folder), recordings = [], failures = [];
  if (paths.length === 0) {
    throw new PosewireError("not-a-recording", `There are no recordings in "${folder}". For a rig, name its file.`);
  }
  for (const path of paths) {
    try {
      const report = await reportRecording(openInput(path), options);
      if (asJson) recordings.push({ path, ...report });
      else await print(printable(`${path}\n${formatRecordingReport(report)}\n\n`));
    } catch (error) {
      if (!(error instanceof PosewireError) || error.code === "unwritable-file") throw error;
      failures.push({ path, code: error.code, message: error.message });
      tell(`error: ${path}: ${error.message}`);
    }
  }
  if (asJson) await printJson({ kind: "folder", recordings, failures });
  if (failures.length === 0) return;
  const tally = `Read ${paths.length - failures.length} of ${paths.length} recordings in "${folder}".`;
  throw new PosewireError("batch-failed", `${tally} The others' faults are above.`);
}

export async function inspectCommand(
  file: string,
  flags: BoneFlags & InputOptions & { readonly json?: boolean },
): Promise<void> {
  if (!await isRig(file)) {
    refuseBoneFlags(flags, `"${file}" is not one`);
    const [options] = splitInputOptions(flags);
    if (isCollection(file)) return inspectFolder(file, options, flags.json ?? false);
    const report = await aboutFile(file, () => reportRecording(openInput(file), options));
    if (flags.json) return printJson({ kind: "recording", ...report });
    return print(`${printable(formatRecordingReport(report))}\n`);
  }
  const show = (report: RigReport): Promise<void> =>
    flags.json ? printJson({ kind: "rig", ...report }) : print(`${formatRigReport(report)}\n`);
  try {
    await show(rigReport(await openRig(file, flags)));
  } catch (error) {
    // The nodes to choose from are needed most when the rig is refused.
    if (error instanceof MissingBonesError) await show(error.report);
    throw error;
  }
}
