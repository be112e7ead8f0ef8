// What a file looks like, to choose a reader for it or to say why one has refused it.
// deno-lint-ignore-file no-control-regex
import { PosewireError } from "../errors.ts";
import { joinBytes } from "./bytes.ts";
import { ByteDecoder } from "./decode.ts";
import { Gunzip, isGzip } from "./gunzip.ts";
import { outlineJson } from "./json.ts";

/** `other-model` is one that Blender can turn into glTF. */
export type FileKind =
  | "recording"
  | "poses"
  | "gltf"
  | "fbx"
  | "bvh"
  | "rig"
  | "keyframes"
  | "item"
  | "scene"
  | "other-model"
  | "other";

/** A file has this signature if all of `magic`, `text` and `key` that are given match it. */
interface Signature {
  readonly kind: FileKind;
  /** Completes "The file looks like". */
  readonly looks: string;
  /** The first bytes, a character each. */
  readonly magic?: RegExp;
  /** The text, decoded and without leading space. */
  readonly text?: RegExp;
  /** One of a JSON object's own keys. */
  readonly key?: RegExp;
  readonly remedy?: string;
}

/** Binary or ASCII. Not every writer of ASCII starts with the usual comment. */
export const FBX_START = /^(Kaydara FBX|; ?FBX|(;.*[\r\n]\s*){0,32}FBXHeaderExtension:)/;

const TO_GLTF = "Import it into Blender and export it as glTF 2.0";
const UNPACK = "Unpack it and give the file inside";
const TO_CSV = "Save the sheet as CSV";

/** The first that matches counts. */
// deno-fmt-ignore
const SIGNATURES: readonly Signature[] = [
  { kind: "recording", looks: "a recording", magic: /^\x89PWF/ },
  { kind: "poses", looks: "a binary pose document", magic: /^\x89PWP/ },
  { kind: "gltf", looks: "a VRMA clip", magic: /^glTF/, text: /"VRMC_vrm_animation"/ },
  { kind: "gltf", looks: "a VRM model", magic: /^glTF/, text: /"(VRM|VRMC_vrm)"/ },
  { kind: "gltf", looks: "a GLB model or clip", magic: /^glTF/ },
  { kind: "fbx", looks: "an FBX model or clip", text: FBX_START },
  { kind: "other-model", looks: "a .blend file", magic: /^BLENDER[-_\d]/, remedy: "Export it from Blender as glTF 2.0" },
  { kind: "other-model", looks: "a PMX or PMD model", magic: /^(PMX |Pmd\0)/, remedy: "Convert it to VRM or glTF 2.0" },
  { kind: "other-model", looks: "a VMD clip", magic: /^Vocaloid Motion/, remedy: TO_GLTF },
  { kind: "other-model", looks: "a COLLADA file", text: /^(<\?xml[^>]*>\s*)?<COLLADA/, remedy: TO_GLTF },
  { kind: "other-model", looks: "a USD file", magic: /^(#usda |PXR-USDC)/, remedy: TO_GLTF },
  { kind: "other", looks: "a PNG picture", magic: /^\x89PNG/ },
  { kind: "other", looks: "a JPEG picture", magic: /^\xff\xd8\xff/ },
  { kind: "other", looks: "a picture", magic: /^(GIF8[79]a|BM.{4}\0{4}|II\*\0|MM\0\*|8BPS|RIFF.{4}WEBP|.{4}ftyp(hei|mif|avif))/s },
  { kind: "other", looks: "a picture", text: /^(<\?xml[^>]*>\s*)?<(!DOCTYPE )?svg/ },
  { kind: "other", looks: "a sound file", magic: /^(ID3[\x02-\x04]|fLaC|OggS\0|RIFF.{4}WAVE|.{4}ftypM4A)/s },
  { kind: "other", looks: "a video", magic: /^(.{4}ftyp|\0.{3}(moov|mdat|wide)|\x1aE\xdf\xa3|RIFF.{4}AVI |0&\xb2u)/s },
  { kind: "other", looks: "a PDF document", magic: /^%PDF-/ },
  { kind: "other", looks: "a workbook or another Office file", magic: /^(PK\x03\x04.{26}(\[Content_Types|_rels\/|docProps\/|xl\/|mimetype)|\xd0\xcf\x11\xe0)/s, remedy: TO_CSV },
  { kind: "other", looks: "a zip archive", magic: /^PK(\x03\x04|\x05\x06)/, remedy: UNPACK },
  { kind: "other", looks: "Zstandard data, such as a compressed .blend file", magic: /^\x28\xb5\x2f\xfd/ },
  { kind: "other", looks: "an archive", magic: /^(7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|.{257}ustar)/s, remedy: UNPACK },
  { kind: "other", looks: "a Git LFS pointer", text: /^version https:\/\/git-lfs/, remedy: "Fetch the real file with `git lfs pull`" },
  { kind: "other", looks: "a web page", text: /^(<(!--.*?--|\?xml[^>]*)>\s*)?<(!doctype html|html|head)\b/is, remedy: "Download the file itself" },
  { kind: "bvh", looks: "a BVH clip", text: /^HIERARCHY/i },
  { kind: "gltf", looks: "a glTF model or clip", key: /^(accessors|bufferViews|extensionsUsed)$/ },
  { kind: "gltf", looks: "a glTF model or clip", key: /^asset$/, text: /"asset"\s*:\s*\{/ },
  { kind: "gltf", looks: "a glTF model or clip", key: /^(nodes|animations)$/, text: /"(children"\s*:\s*\[\s*\d|sampler"\s*:)/ },
  { kind: "poses", looks: "a pose document", key: /^animated$/, text: /"backend"\s*:/ },
  { kind: "scene", looks: "a scene", key: /^(characters|crowds)$/ },
  { kind: "recording", looks: "a recording", text: /^[[{][^]*?("(bodies|cameraX|bodyIndex|jointType|spine_?base)"\s*:|"joints"\s*:\s*[[{]\s*["[{]|"posewire"\s*:\s*"recording")/i },
  { kind: "rig", looks: "a rig", key: /^skeleton$/, text: /"parent"\s*:/ },
  { kind: "item", looks: "an item", key: /^nodes$/, text: /"version"\s*:/ },
  { kind: "keyframes", looks: "a keyframe clip", key: /^(keys|proportions)$/, text: /"version"\s*:/ },
  { kind: "other", looks: "binary data or UTF-32 text", text: /^[^]{0,256}?[\0-\x08\x0e-\x19][^\0]/ },
  { kind: "recording", looks: "a recording", text: /^(?![[{])[^]{0,4096}?(spine[ _]?base|\bkb[,;]\d|([ \t,;|]{1,8}[-+\d.e]{1,32}){45})/i },
];

/** What each reader takes, and how it asks for that. */
export const ROLES = {
  recording: {
    use: "read as a recording",
    takes: ["recording"],
    formats: "body frames as JSON, a table, an NTU .skeleton file, K2 asset text or binary frames",
  },
  input: {
    use: "retargeted",
    takes: ["recording", "gltf", "fbx", "bvh"],
    formats: "body frames as JSON or a table, or a .bvh, .vrma, .fbx, .glb or .gltf file",
  },
  rig: {
    use: "read as a rig",
    takes: ["gltf", "fbx", "bvh", "rig"],
    formats: "a .glb, .gltf, .vrm, .fbx or .bvh file, or rig JSON",
  },
  clip: {
    use: "read as a clip",
    takes: ["gltf", "fbx", "bvh", "keyframes", "recording"],
    formats: "a .glb, .gltf, .vrma, .fbx or .bvh file, keyframe JSON or a sensor recording",
  },
  item: { use: "read as an item", takes: ["gltf", "fbx", "item"], formats: "a .glb, .gltf or .fbx file, or item JSON" },
  scene: { use: "read as a scene", takes: ["scene"], formats: 'a scene\'s JSON, which has "version" and "characters"' },
  // A wide table looks like a recording.
  route: { use: "read as a route", takes: ["recording"], formats: "a table of time, x, y and z" },
  boneMap: { use: "read as a bone map", takes: [], formats: 'a JSON object such as {"hips": "Pelvis"}' },
  json: {
    use: "read as JSON",
    takes: ["poses", "rig", "keyframes", "item", "scene", "recording"],
    formats: "a JSON object",
  },
} satisfies Record<string, { use: string; takes: FileKind[]; formats: string }>;

type FileRole = keyof typeof ROLES;

/** How much of a file is looked at. A scene's own clips may come before its characters. */
export const JUDGED_BYTES = 8 << 20;
const MAGIC_BYTES = 512;
/** How much gzip is unpacked. A few bytes of it must not cost a live stage its frame. */
const UNPACKED_BYTES = 1 << 16;

/** A decoder's output until there are `enough` bytes or it refuses the rest. Undefined if there is none. */
function startOf(pieces: Iterable<Uint8Array>, enough: number): Uint8Array | undefined {
  const taken: Uint8Array[] = [];
  try {
    let length = 0;
    for (const piece of pieces) {
      taken.push(piece);
      if ((length += piece.length) >= enough) break;
    }
  } catch (error) {
    if (!(error instanceof PosewireError)) throw error;
  }
  return taken.length > 0 ? joinBytes(taken) : undefined;
}

/** The top-level keys of text that begins with a JSON object. */
function ownKeys(text: string): string[] {
  const keys: string[] = [];
  let depth = 0;
  for (const mark of text.startsWith("{") ? outlineJson(text) : []) {
    if (mark.kind === "open") depth++;
    else if (mark.kind === "close" && --depth === 0) break;
    else if (mark.kind === "key" && depth === 1) keys.push(mark.text.slice(1, -1));
  }
  return keys;
}

/** From a file's first bytes. Gzip and UTF-16 are seen through. */
export function identifyFile(bytes: Uint8Array): Pick<Signature, "kind" | "looks" | "remedy"> | undefined {
  const head = bytes.subarray(0, JUDGED_BYTES),
    plain = isGzip(head) ? startOf(new Gunzip(Infinity).push(head), UNPACKED_BYTES) : head;
  if (!plain || isGzip(plain)) return undefined;
  const start = String.fromCharCode(...plain.subarray(0, MAGIC_BYTES));
  const decoded = new TextDecoder().decode(startOf(new ByteDecoder().push(plain), Infinity) ?? plain).trimStart();
  const keys = ownKeys(decoded);
  return SIGNATURES.find(({ magic, text, key }) =>
    (magic?.test(start) ?? true) && (!key || keys.some((name) => key.test(name))) && (text?.test(decoded) ?? true)
  );
}

/** Whether a file that may be anything is for the rig reader, which also knows what to advise for other models. */
export const looksLikeRig = (kind: FileKind | undefined): boolean =>
  kind !== undefined && ["gltf", "fbx", "bvh", "rig", "poses", "other-model"].includes(kind);

/** What to say of a file that is plainly not of the kind that was wanted. */
export function describeWrongFile(bytes: Uint8Array, role: FileRole): string | undefined {
  const { use, formats } = ROLES[role], takes: FileKind[] = ROLES[role].takes, found = identifyFile(bytes);
  const subject = role === "recording" || role === "input" ? "The input" : role === "json" ? "The body" : "The file";
  if (/^(\xef\xbb\xbf|\xff\xfe)?\s*$/.test(String.fromCharCode(...bytes.subarray(0, MAGIC_BYTES)))) {
    return bytes.length < MAGIC_BYTES ? `${subject} is empty. Give ${formats}.` : undefined;
  }
  if (!found || takes.includes(found.kind)) {
    const isModel = found?.kind === "gltf" || found?.kind === "fbx";
    const needsUnpacking = isGzip(bytes) && (role === "rig" || role === "json" || isModel);
    return needsUnpacking && role !== "input" ? `${subject} is compressed with gzip. ${UNPACK}.` : undefined;
  }
  // Converting a model or a workbook helps only where the result would be taken.
  const helps = found.kind === "other-model"
    ? takes.includes("gltf")
    : found.remedy !== TO_CSV || takes.includes("recording");
  return `${subject} looks like ${found.looks}, which cannot be ${use}. ${helps && found.remedy || `Give ${formats}`}.`;
}

/** Runs a reader. If it refuses a file of another kind, the refusal keeps its code and says what the file looks like. */
export function readAs<T>(role: FileRole, bytes: Uint8Array, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof PosewireError) error.message = describeWrongFile(bytes, role) ?? error.message;
    throw error;
  }
}
