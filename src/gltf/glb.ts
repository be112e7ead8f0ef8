// The GLB container, which VRM and VRMA use too: a 12-byte header, then chunks that each start with a length and a type.
import { option, PosewireError } from "../errors.ts";

const MAGIC = 0x46546c67, VERSION = 2, JSON_CHUNK = 0x4e4f534a, BIN_CHUNK = 0x004e4942;
const FILE_HEADER = 12, CHUNK_HEADER = 8, JSON_START = FILE_HEADER + CHUNK_HEADER;
const MAX_BYTES = 2 ** 32 - 1;

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
const words = (...values: number[]): Uint8Array => new Uint8Array(Uint32Array.from(values).buffer);
const invalidGlb = (fault: string): PosewireError => new PosewireError("invalid-rig", `The GLB file ${fault}.`);

/** Rounds a length in bytes up to the four-byte alignment of chunks and buffer views. */
export const alignedLength = (length: number): number => 4 * Math.ceil(length / 4);

export const isGlb = (bytes: Uint8Array): boolean => bytes.length >= 4 && viewOf(bytes).getUint32(0, true) === MAGIC;

/** The first BIN chunk from byte `start` on. If no chunk has that type, the one at `start` is taken for it. */
function binaryChunk(bytes: Uint8Array, start: number): Uint8Array | undefined {
  const view = viewOf(bytes), endOf = (at: number): number => at + CHUNK_HEADER + view.getUint32(at, true);
  for (let at = start; at + CHUNK_HEADER <= bytes.length; at = endOf(at)) {
    if (view.getUint32(at + 4, true) === BIN_CHUNK) return bytes.subarray(at + CHUNK_HEADER, endOf(at));
  }
  return start + CHUNK_HEADER <= bytes.length ? bytes.subarray(start + CHUNK_HEADER, endOf(start)) : undefined;
}

/** Views of a GLB's chunks. Refuses a damaged container with `invalid-rig`, whatever the file is read for. */
export function glbChunks(bytes: Uint8Array): { json: Uint8Array; binary: Uint8Array | undefined } {
  const view = viewOf(bytes);
  const requireLength = (length: number): void => {
    if (bytes.length >= length) return;
    throw invalidGlb(`is cut off after ${bytes.length} bytes, of at least ${length}: copy or export it again`);
  };
  requireLength(JSON_START);
  const version = view.getUint32(4, true), end = JSON_START + view.getUint32(FILE_HEADER, true);
  if (version !== VERSION) throw invalidGlb(`is version ${version}: export it as glTF 2.0`);
  if (view.getUint32(FILE_HEADER + 4, true) !== JSON_CHUNK) {
    throw invalidGlb("does not start with its JSON chunk, so it is damaged: export it again");
  }
  requireLength(Math.max(end, view.getUint32(8, true)));
  // Some exporters pad the JSON with zeros where the format asks for spaces.
  const json = bytes.subarray(JSON_START, end);
  return { json: json.subarray(0, json.findLastIndex((byte) => byte !== 0) + 1), binary: binaryChunk(bytes, end) };
}

/** Everything in a GLB before the content of its binary chunk, whose length must be aligned. */
export function glbHead(json: object, binaryLength: number): Uint8Array[] {
  const text = new TextEncoder().encode(JSON.stringify(json));
  const chunk = new Uint8Array(alignedLength(text.length)).fill(0x20);
  chunk.set(text);
  const total = JSON_START + chunk.length + CHUNK_HEADER + binaryLength;
  if (total > MAX_BYTES) {
    throw new PosewireError(
      "export-too-large",
      `The file would be ${total} bytes, and a GLB holds 4 GB at most: ` +
        `shorten it with the option ${option("from")}, ${option("to")} or ${option("fps")}.`,
    );
  }
  return [words(MAGIC, VERSION, total, chunk.length, JSON_CHUNK), chunk, words(binaryLength, BIN_CHUNK)];
}
