import { type InputOptions, splitInputOptions } from "../../capture/options.ts";
import { builtInRig } from "../../rig/built-in.ts";
import { formatRigReport, MissingBonesError, rigReport } from "../../rig/load.ts";
import type { RigReport } from "../../rig/load.ts";
import { readFile } from "../../server/store/files.ts";
import { openInput, openRig, refuseBoneFlags, STDIN } from "../inputs.ts";
import type { BoneFlags } from "../inputs.ts";
import { formatRecordingReport, reportRecording } from "../recording-report.ts";
import { print, printable, printJson } from "../terminal.ts";

/** Those that we do not read are here too, since the rig reader knows what to advise for them. */
const MODEL_EXTENSION = /\.(glb|gltf|vrma?|bvh|fbx|blend|pm[xd])$/i;
const MODEL_START = /^(glTF|\s*HIERARCHY)/i;
/**
 * The first of these keys in a JSON file tells what it is. glTF has "joints" too, but as a list of numbers, and a
 * recording may have a "skeleton", but not of nodes with parents.
 */
const TELLING_KEY = /"(asset|nodes|accessors|parent)"\s*:|"(?:bodies|cameraX|bodyIndex|jointType)"\s*:/i;

async function isRig(file: string): Promise<boolean> {
  if (builtInRig(file) || MODEL_EXTENSION.test(file)) return true;
  // A pipe cannot be read twice, and is far more likely to carry frames.
  if (file === STDIN || !await Deno.stat(file).then((stat) => stat.isFile, () => false)) return false;
  for await (const bytes of readFile(file)) {
    const start = new TextDecoder().decode(bytes).replaceAll("\0", "");
    return MODEL_START.test(start) || (/^[\s\uFFFD]*\{/.test(start) && TELLING_KEY.exec(start)?.[1] !== undefined);
  }
  return false;
}

export async function inspect(
  file: string,
  flags: BoneFlags & InputOptions & { readonly json?: boolean },
): Promise<void> {
  if (!await isRig(file)) {
    refuseBoneFlags(flags, `"${file}" is not one`);
    const report = await reportRecording(openInput(file), splitInputOptions(flags)[0]);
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
