// The short SHA-256 digests by which stored files, scenes and casts are named and compared.
import { createHash } from "node:crypto";
import type { Steps } from "../steps.ts";
import type { Pieces } from "./pieces.ts";

const HEX_DIGITS = 16;

export const DIGEST_PATTERN = new RegExp(`^[0-9a-f]{${HEX_DIGITS}}$`);

export const digest = (data: string | Uint8Array): string =>
  createHash("sha256").update(data).digest("hex").slice(0, HEX_DIGITS);

/** The digest of a whole file, which the API calls its revision. */
export function* revisionOf(file: Pieces): Steps<string> {
  const hash = createHash("sha256");
  for (const piece of file) yield void hash.update(piece);
  return hash.digest("hex").slice(0, HEX_DIGITS);
}
