// Rigs as the library's users hold them: a name and a report. What the pipeline needs of one stays private.
import { PosewireError, quote } from "../errors.ts";
import { readModelFile } from "../fbx/open.ts";
import type { Model } from "../gltf/model.ts";
import { BUILT_IN_RIG_NAMES, builtInRig } from "../rig/built-in.ts";
import { readRig } from "../rig/load.ts";
import type { RigReport } from "../rig/report.ts";
import { hasModel, type Rig } from "../rig/rig.ts";
import { DEFAULT_RIG } from "../stage/protocol.ts";
import { contentBytes } from "./input.ts";

export interface LoadRigOptions {
  /** What pose documents call it. The default is `"rig"`. */
  name?: string;
  /** Corrections: a VRM 1.0 bone's name to a node's name or index, or to null to leave the bone unmapped. */
  boneMap?: Readonly<Record<string, string | number | null>>;
  /**
   * The bytes of a buffer or image that a .gltf keeps in another file. Loading asks for the buffers of
   * its meshes, and `convert` to GLB for all, and for the textures that an FBX file does not embed.
   */
  readFile?: (uri: string) => Uint8Array | undefined;
}

/** A character, ready to be the option `rig`. Load it once and use it as often as you like. */
export interface LoadedRig {
  readonly name: string;
  /** How each bone was found, and what is doubtful. */
  readonly report: RigReport;
}

interface RigFile {
  readonly rig: Rig;
  readonly model?: () => Model;
}

const loaded = new WeakMap<LoadedRig, RigFile>();

/** Reads the content of a GLB, glTF, VRM, FBX, BVH or rig JSON file, finds its humanoid bones and measures its body. */
export function loadRig(file: Uint8Array | ArrayBuffer | string, options: LoadRigOptions = {}): LoadedRig {
  const { name = "rig", boneMap, readFile, ...unknown } = options, bytes = contentBytes(file);
  for (const key of Object.keys(unknown)) {
    throw new PosewireError("invalid-option", `Unknown option ${quote(key)}: check the spelling or leave it out.`);
  }
  if (!bytes) {
    const remedy = "give the file's content as a Uint8Array, an ArrayBuffer or text";
    throw new PosewireError("invalid-rig", `The rig is ${Object.prototype.toString.call(file)}: ${remedy}.`);
  }
  const resolve = readFile && ((uri: string): Uint8Array | undefined => contentBytes(readFile(uri)));
  const rig = readRig(bytes, { name, boneMap, resolve }), handle = Object.freeze({ name, report: rig.report });
  loaded.set(handle, { rig, model: hasModel(rig) ? () => readModelFile(bytes, resolve) : undefined });
  return handle;
}

/** What the option `rig` stands for. */
export function resolveRig(option: string | LoadedRig = DEFAULT_RIG): RigFile {
  const builtIn = typeof option === "string" && builtInRig(option);
  const found = builtIn ? { rig: builtIn } : loaded.get(option as LoadedRig);
  if (found) return found;
  const given = typeof option === "string" ? quote(option) : "not what loadRig returned";
  const remedy = `choose ${BUILT_IN_RIG_NAMES.join(", ")}, or pass a file's content through loadRig`;
  throw new PosewireError("unknown-rig", `The option "rig" is ${given}: ${remedy}.`);
}
