// A user's glTF, GLB or VRM file, opened just far enough to be written out again as one GLB.
import { byPlace, PosewireError, quote, type Warning } from "../errors.ts";
import { GltfBuilder } from "./builder.ts";
import { type ByteRanges, openGltf } from "./file.ts";
import { extensionsOf, type Gltf } from "./schema.ts";
import { decodeDataUri, isDataUri, type UriResolver } from "./uri.ts";

/** Plain data, so it can be sent to a worker. Do not modify it: builders work on a copy. */
export interface Model {
  /** Its buffer 0 is the binary chunk. */
  readonly json: Gltf;
  /** The pieces of that chunk, each to be padded to four bytes. */
  readonly binary: readonly Uint8Array[];
  readonly warnings: readonly Warning[];
}

const IMAGE_TYPES: readonly (readonly [start: RegExp, type: string])[] = [
  [/^\x89PNG/, "image/png"],
  [/^\xff\xd8\xff/, "image/jpeg"],
  [/^RIFF.{4}WEBP/s, "image/webp"],
  [/^\xabKTX 20/, "image/ktx2"],
  [/^.{4}ftypavi/s, "image/avif"],
];

/** An image's media type, by how its bytes start. */
export function imageType(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  return IMAGE_TYPES.find(([pattern]) => pattern.test(start))?.[1];
}

/** Moves every buffer into the binary chunk, except meshopt's fallback buffers, which have a length and no bytes. */
function joinBuffers(json: Gltf, read: (buffer: number) => ByteRanges, chunk: GltfBuilder): void {
  const buffers: NonNullable<Gltf["buffers"]> = [{ byteLength: 0 }];
  const locations = (json.buffers ?? []).map((buffer, i) => {
    const { uri, ...rest } = buffer;
    if (uri === undefined && extensionsOf(buffer).some(({ fallback }) => fallback)) {
      return { buffer: buffers.push(buffer) - 1, offset: 0 };
    }
    if (i === 0) buffers[0] = rest;
    return { buffer: 0, offset: chunk.append(read(i).subarray(0, buffer.byteLength)) };
  });
  json.buffers = buffers;
  for (const referrer of (json.bufferViews ?? []).flatMap((view) => [view, ...extensionsOf(view)])) {
    const location = typeof referrer.buffer === "number" ? locations[referrer.buffer] : undefined;
    if (!location) continue;
    referrer.buffer = location.buffer;
    if (location.offset > 0) referrer.byteOffset = Number(referrer.byteOffset ?? 0) + location.offset;
  }
}

/**
 * Reads a glTF, GLB or VRM file and embeds its buffers and images. External files come only from `resolve`, which is
 * given URIs as the file spells them. Refuses with `invalid-rig`, or with `incomplete-model` if a buffer is missing.
 */
export function readModel(bytes: Uint8Array, resolve?: UriResolver): Model {
  const file = openGltf(bytes, "invalid-rig"), json = file.part("model", "invalid-rig");
  const contentOf = (uri: string): Uint8Array | undefined => isDataUri(uri) ? decodeDataUri(uri) : resolve?.(uri);
  const chunk = new GltfBuilder(), warnings: Warning[] = [];
  joinBuffers(json, (buffer) => {
    const { uri, byteLength } = json.buffers![buffer];
    const content = uri !== undefined ? contentOf(uri) : buffer === 0 ? file.binary : undefined;
    if (content && content.length >= byteLength) return content;
    const beside = byPlace({ commandLine: ", or keep its files in the .gltf file's folder", elsewhere: "" });
    throw new PosewireError(
      "incomplete-model",
      `The model's buffer ${quote(uri ?? buffer)} is ${content ? "cut off" : "missing"}, so it cannot be written ` +
        `out: give the model as one .glb file${beside}.`,
    );
  }, chunk);

  for (const image of json.images ?? []) {
    if (image.uri === undefined) continue;
    const content = contentOf(image.uri), type = content && imageType(content);
    if (content && type) {
      const view = { buffer: 0, byteOffset: chunk.append(content), byteLength: content.length };
      Object.assign(image, { uri: undefined, mimeType: type, bufferView: (json.bufferViews ??= []).push(view) - 1 });
    } else if (!isDataUri(image.uri)) {
      const message = `The model's image ${quote(image.uri)} could not be embedded, so the GLB still refers to it.`;
      warnings.push({ code: "image-not-embedded", message });
    }
  }
  return { json, binary: chunk.toModel().binary, warnings };
}
