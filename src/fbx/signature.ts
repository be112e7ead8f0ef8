// How an FBX file starts.
import { FBX_START } from "../text/file-kind.ts";

const BINARY = "Kaydara FBX Binary  \0";
const HEAD_BYTES = 2048;

export const isBinaryFbx = (bytes: Uint8Array): boolean =>
  String.fromCharCode(...bytes.subarray(0, BINARY.length)) === BINARY;

export function isFbx(bytes: Uint8Array): boolean {
  // Without its zeros and its byte order mark, the ASCII part of UTF-16 reads as that of UTF-8 does.
  const ascii = bytes.subarray(0, HEAD_BYTES).filter((byte) => byte > 0 && byte < 0x80);
  return FBX_START.test(new TextDecoder().decode(ascii).trimStart());
}
