// A user's glTF, GLB or VRM file, opened just far enough to be written out again as one GLB.
import { parseOrRefuse, PosewireError, quote } from "../../errors.ts";
import { glbJsonChunk, isGlb } from "../../rig/read/glb.ts";
import type { Rig } from "../../rig/rig.ts";
import { decodeText } from "../../text/decode.ts";
import { extensionsOf, type Gltf, gltfSchema } from "./json.ts";

/** Plain data, so it can go to a worker. Nobody writes to it. */
export interface Model {
  /** Its buffer 0 is the binary chunk. */
  readonly json: Gltf;
  /** The pieces of that chunk, each to be padded to four bytes. */
  readonly binary: readonly Uint8Array[];
  readonly warnings: readonly string[];
}

/** The bytes of a file that a model names, or undefined if they are not to be had. */
export type SideFiles = (uri: string) => Uint8Array | undefined;

/** Whether the rig's file is one that `readModel` reads. */
export const hasModel = ({ format }: Rig): boolean => format === "gltf" || format === "vrm0" || format === "vrm1";

export const BIN_CHUNK = 0x004e4942;
export const padded = (length: number): number => 4 * Math.ceil(length / 4);

const IMAGE_TYPES: readonly (readonly [start: RegExp, type: string])[] = [
  [/^\x89PNG/, "image/png"],
  [/^\xff\xd8\xff/, "image/jpeg"],
  [/^RIFF.{4}WEBP/s, "image/webp"],
  [/^\xabKTX 20/, "image/ktx2"],
  [/^.{4}ftypavi/s, "image/avif"],
];

function binaryChunk(bytes: Uint8Array): Uint8Array | undefined {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  for (let at = 12; at + 8 <= bytes.length; at += 8 + view.getUint32(at, true)) {
    if (view.getUint32(at + 4, true) === BIN_CHUNK) return bytes.subarray(at + 8, at + 8 + view.getUint32(at, true));
  }
  return undefined;
}

function contentOf(uri: string, sideFiles: SideFiles): Uint8Array | undefined {
  if (!/^data:/i.test(uri)) return sideFiles(uri);
  try {
    const text = atob(uri.slice(uri.indexOf(",") + 1)), bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return bytes;
  } catch {
    return undefined;
  }
}

/** Moves every buffer into the binary chunk, but for meshopt's fallbacks, which have a length and no bytes. */
function joinBuffers(json: Gltf, read: (buffer: number) => Uint8Array, append: (bytes: Uint8Array) => number): void {
  const buffers: NonNullable<Gltf["buffers"]> = [{ byteLength: 0 }];
  const places = (json.buffers ?? []).map((buffer, i) => {
    const { uri, ...rest } = buffer;
    if (uri === undefined && extensionsOf(buffer).some(({ fallback }) => fallback)) {
      return { buffer: buffers.push(buffer) - 1, offset: 0 };
    }
    if (i === 0) buffers[0] = rest;
    return { buffer: 0, offset: append(read(i).subarray(0, buffer.byteLength)) };
  });
  json.buffers = buffers;
  for (const user of (json.bufferViews ?? []).flatMap((view) => [view, ...extensionsOf(view)])) {
    const place = typeof user.buffer === "number" ? places[user.buffer] : undefined;
    if (!place) continue;
    user.buffer = place.buffer;
    if (place.offset > 0) user.byteOffset = Number(user.byteOffset ?? 0) + place.offset;
  }
}

/**
 * Reads a file that `loadRig` has accepted as glTF or VRM. What it names comes from `sideFiles` alone: nothing is ever
 * fetched. Refuses with `incomplete-model` if a buffer is missing.
 */
export function readModel(bytes: Uint8Array, sideFiles: SideFiles = () => undefined): Model {
  const json: Gltf = JSON.parse(decodeText(isGlb(bytes) ? glbJsonChunk(bytes) : bytes));
  parseOrRefuse(gltfSchema, json, "invalid-rig", "glTF field");
  const binary: Uint8Array[] = [], warnings: string[] = [];
  let length = 0;
  const append = (piece: Uint8Array): number => {
    binary.push(piece);
    return (length += padded(piece.length)) - padded(piece.length);
  };

  joinBuffers(json, (buffer) => {
    const { uri, byteLength } = json.buffers![buffer];
    const own = (): Uint8Array | undefined => buffer === 0 && isGlb(bytes) ? binaryChunk(bytes) : undefined;
    const content = uri === undefined ? own() : contentOf(uri, sideFiles);
    if (content && content.length >= byteLength) return content;
    throw new PosewireError(
      "incomplete-model",
      `The model's buffer ${quote(uri ?? buffer)} is ${content ? "cut off" : "missing"}, so no GLB can be made of ` +
        "it: give the model as one .glb file, or on the command line keep its files in the .gltf file's folder.",
    );
  }, append);

  for (const image of json.images ?? []) {
    if (image.uri === undefined) continue;
    const content = contentOf(image.uri, sideFiles), start = String.fromCharCode(...content?.subarray(0, 12) ?? []);
    const type = IMAGE_TYPES.find(([pattern]) => pattern.test(start))?.[1];
    if (content && type) {
      const view = { buffer: 0, byteOffset: append(content), byteLength: content.length };
      Object.assign(image, { uri: undefined, mimeType: type, bufferView: (json.bufferViews ??= []).push(view) - 1 });
    } else if (!/^data:/i.test(image.uri)) {
      warnings.push(`The model's image ${quote(image.uri)} could not be embedded, so the GLB still refers to it.`);
    }
  }
  return { json, binary, warnings };
}
