// Tells a clip file's format from its content. Its name only names the clips.
import { PosewireError, quote, type Warn } from "../../errors.ts";
import { isFbx } from "../../fbx/signature.ts";
import { GltfFile, openGltf } from "../../gltf/file.ts";
import { glbChunks, isGlb } from "../../gltf/glb.ts";
import type { UriResolver } from "../../gltf/uri.ts";
import { parseBvh } from "../../rig/bvh.ts";
import type { UserBoneMap } from "../../rig/match/user-map.ts";
import { readSkeleton } from "../../rig/read-skeleton.ts";
import type { Rig } from "../../rig/rig.ts";
import { decodeText, decodeUtf8 } from "../../text/decode.ts";
import { identifyFile, readAs } from "../../text/file-kind.ts";
import { isGzip } from "../../text/gunzip.ts";
import { parseJsonText } from "../../text/json.ts";
import { buildClips } from "./build.ts";
import { bvhMotion } from "./bvh.ts";
import { fbxMotions } from "./fbx.ts";
import { gltfMotions } from "./gltf.ts";
import { keyframeMotion } from "./keyframes.ts";
import { invalidClip, type Motion } from "./motion.ts";
import { ClipSource } from "./nodes.ts";
import { recordingMotions, type RecordingOptions } from "./recording.ts";
import type { Clip } from "./clip.ts";

export interface LoadClipsOptions {
  /** The file's name. Less its folders and ending, it names a clip that has no name of its own. */
  readonly name: string;
  /** Load only the clip of this name. */
  readonly only?: string;
  /** Overrides the bones that would be found in the file's skeleton. */
  readonly boneMap?: UserBoneMap;
  /** Gives the buffers that a .gltf keeps in other files. Without it, nothing but `bytes` is read. */
  readonly resolve?: UriResolver;
  /** How a sensor recording is solved. */
  readonly recording?: RecordingOptions;
  /** Hears of what was doubtful, or could not be kept exactly. */
  readonly onWarning?: Warn;
}

const LISTED_NAMES = 12;

/** A file's name less its folders and ending. */
export const stemOf = (name: string): string => name.replace(/^.*[\\/]/s, "").replace(/(?<=.)\.\w+(\.gz)?$/, "");

/** The first few, for a message. */
export function listNames(motions: readonly Motion[]): string {
  const more = motions.length > LISTED_NAMES ? ` and ${motions.length - LISTED_NAMES} more` : "";
  return motions.slice(0, LISTED_NAMES).map(({ name }) => quote(name)).join(", ") + more;
}

export function chooseMotions(all: readonly Motion[], only: string | undefined): readonly Motion[] {
  const chosen = all.filter(({ name }) => only === undefined || name === only);
  if (chosen.length > 0) return chosen;
  const alike = ({ name }: Motion): number => +name.toLowerCase().includes(only!.toLowerCase());
  const names = listNames(all.toSorted((a, b) => alike(b) - alike(a)));
  throw new PosewireError("unknown-clip", `There is no clip ${quote(only)}: choose from ${names}.`);
}

/** The remedy for missing bones. A clip in a scene or an upload has no bone map to correct them with. */
const byRenaming = (): string => "Name the bones as Mixamo or VRM does, and export the clip again.";

function motionsIn(bytes: Uint8Array, options: LoadClipsOptions): readonly Motion[] {
  const { name, boneMap, resolve, recording = {}, onWarning: warn = () => {} } = options, stem = stemOf(name);
  const skeletonIn = (file: Uint8Array | GltfFile): Rig => {
    const rig = readSkeleton(file, { name, boneMap, remedyFor: byRenaming });
    rig.warnings.forEach((warning) => warn("clip-skeleton", warning));
    return rig;
  };
  const sourceIn = (file: Uint8Array | GltfFile): ClipSource => new ClipSource(skeletonIn(file), recording.backend);
  const json = (text: string): unknown => parseJsonText(text, "invalid-clip");
  if (isFbx(bytes)) return fbxMotions(bytes, { stem, backend: recording.backend, skeletonIn, warn });
  if (isGlb(bytes)) {
    const file = openGltf(bytes, "invalid-clip", resolve);
    // One invalid byte makes `openGltf` read Windows-1252. The rig's reader keeps to UTF-8, and so to Japanese bone names.
    return gltfMotions(file, () => sourceIn(decodeUtf8(glbChunks(bytes).json) ? file : bytes), stem);
  }

  // Only the frame reader takes gzip that is cut off.
  const isPackedRecording = isGzip(bytes) && identifyFile(bytes)?.kind === "recording";
  const text = isPackedRecording ? "" : decodeText(bytes), start = text.trimStart().slice(0, 40);
  if (/^HIERARCHY/i.test(start)) {
    const bvh = parseBvh(text), source = sourceIn(new TextEncoder().encode(text));
    return [bvhMotion(bvh, source, stem, recording.root === "sensor", warn)];
  }
  if (start.startsWith("{") && /"asset"\s*:\s*\{/.test(text)) {
    const file = new GltfFile(json(text), undefined, resolve);
    return gltfMotions(file, () => sourceIn(file), stem);
  }
  // Fields that no recording has. Any of them will do, so that a misspelling is refused as a keyframe file's.
  if (/^[[{/]/.test(start) && /\b(keys|proportions|bones)["']?\s*:/.test(text) && !/joints"\s*:/i.test(text)) {
    return [keyframeMotion(json(text), stem)];
  }
  try {
    return recordingMotions(bytes, stem, recording, warn);
  } catch (error) {
    if (!(error instanceof PosewireError && error.code === "not-a-recording")) throw error;
    throw invalidClip(`It is not glTF, FBX, BVH or keyframe JSON with "keys", nor a recording. ${error.message}`);
  }
}

/** `root` and `backend`, of the options for a recording, apply to a BVH too. */
export const readMotions = (bytes: Uint8Array, options: LoadClipsOptions): readonly Motion[] =>
  readAs("clip", bytes, () => motionsIn(bytes, options));

/**
 * Every clip in a glTF, GLB, VRMA, FBX, BVH or keyframe JSON file, or in a sensor recording; at least one. Refuses with
 * `invalid-clip`, `unknown-clip`, `missing-buffer`, or as the readers of rigs, FBX and frames do.
 */
export function loadClips(bytes: Uint8Array, options: LoadClipsOptions): Clip[] {
  const { name, only, onWarning } = options;
  return namingClipFile(name, () => buildClips(chooseMotions(readMotions(bytes, options), only), onWarning));
}

/** Puts the file's name before whatever `load` refuses. */
export function namingClipFile(name: string, load: () => Clip[]): Clip[] {
  try {
    return load();
  } catch (error) {
    if (error instanceof PosewireError) error.message = `Cannot load clips from ${quote(name)}. ${error.message}`;
    throw error;
  }
}
