import { type InputOptions, splitInputOptions } from "../../capture/options.ts";
import { builtInRig } from "../../rig/built-in.ts";
import { formatRigReport, MissingBonesError, rigReport } from "../../rig/load.ts";
import type { RigReport } from "../../rig/load.ts";
import { readFile } from "../../server/store/files.ts";
import { identifyFile, looksLikeRig } from "../../text/file-kind.ts";
import { naming, openInput, openRig, refuseBoneFlags, STDIN } from "../inputs.ts";
import type { BoneFlags } from "../inputs.ts";
import { formatRecordingReport, reportRecording } from "../recording-report.ts";
import { print, printable, printJson } from "../terminal.ts";

/** A damaged model is refused by the rig reader. */
const MODEL_EXTENSION = /\.(glb|gltf|vrma?|fbx|bvh)$/i;

async function isRig(file: string): Promise<boolean> {
  if (builtInRig(file) || MODEL_EXTENSION.test(file)) return true;
  // A pipe cannot be read twice, and is far more likely to carry frames.
  if (file === STDIN || !await Deno.stat(file).then((stat) => stat.isFile, () => false)) return false;
  for await (const bytes of readFile(file)) return looksLikeRig(identifyFile(bytes)?.kind);
  return false;
}

export async function inspect(
  file: string,
  flags: BoneFlags & InputOptions & { readonly json?: boolean },
): Promise<void> {
  if (!await isRig(file)) {
    refuseBoneFlags(flags, `"${file}" is not one`);
    const [options] = splitInputOptions(flags);
    const report = await naming(file, () => reportRecording(openInput(file), options));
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
