import { invalidRig } from "./source.ts";

const MAGIC = 0x46546c67, JSON_CHUNK = 0x4e4f534a;
/** The file's header and the first chunk's, in bytes. */
const HEADERS = 20;

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

export const isGlb = (bytes: Uint8Array): boolean => bytes.length >= 4 && viewOf(bytes).getUint32(0, true) === MAGIC;

/** The JSON chunk of a GLB or VRM file. The binary chunk is never looked at. */
export function glbJsonChunk(bytes: Uint8Array): Uint8Array {
  const view = viewOf(bytes);
  const requireLength = (length: number): void => {
    if (bytes.length >= length) return;
    throw invalidRig(
      `The GLB file is cut off after ${bytes.length} bytes, of at least ${length}: copy or export it again.`,
    );
  };
  requireLength(HEADERS);
  const version = view.getUint32(4, true), end = HEADERS + view.getUint32(12, true);
  if (version !== 2) throw invalidRig(`The GLB file is version ${version}: export it as glTF 2.0.`);
  if (view.getUint32(16, true) !== JSON_CHUNK) {
    throw invalidRig("The GLB file does not start with its JSON chunk, so it is damaged: export it again.");
  }
  requireLength(Math.max(end, view.getUint32(8, true)));
  // Some exporters pad the chunk with zeros where the format asks for spaces.
  const chunk = bytes.subarray(HEADERS, end);
  return chunk.subarray(0, chunk.findLastIndex((byte) => byte !== 0) + 1);
}
