// A large file as a list of small arrays. Copying or hashing one array of 100 MB would hold up every live stage.
import type { Steps } from "../steps.ts";
import { jsonPieces } from "../text/json-text.ts";
import { inSlices } from "./time.ts";

export type Pieces = readonly Uint8Array[];

const PIECE_BYTES = 256 * 1024;

export const lengthOfPieces = (pieces: Pieces): number => pieces.reduce((sum, { length }) => sum + length, 0);

/** Views of `bytes`, not copies. */
export const piecesOf = (bytes: Uint8Array): Uint8Array[] =>
  Array.from(
    { length: Math.ceil(bytes.length / PIECE_BYTES) },
    (_, i) => bytes.subarray(i * PIECE_BYTES, (i + 1) * PIECE_BYTES),
  );

/** `joinBytes`, a piece at a time. */
export function* joinPieces(pieces: Pieces): Steps<Uint8Array<ArrayBuffer>> {
  const bytes = new Uint8Array(lengthOfPieces(pieces));
  let at = 0;
  for (const piece of pieces.flatMap(piecesOf)) {
    bytes.set(piece, at);
    at += piece.length;
    yield;
  }
  return bytes;
}

/** `JSON.stringify` as bytes, for a value that may hold a scene of megabytes as a `JsonText`. */
export const jsonBytesOf = (value: unknown): Promise<Uint8Array<ArrayBuffer>> =>
  inSlices(joinPieces(jsonPieces(value)));
