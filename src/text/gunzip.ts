// Synchronous, streaming gunzip that checks each member's CRC and stops a bomb early.
import {
  Z_BUF_ERROR,
  Z_NO_FLUSH,
  Z_OK,
  Z_STREAM_END,
  zlibInflate,
  zlibInflateInit2,
  zlibInflateReset,
  ZStream,
} from "pako";
import { PosewireError } from "../errors.ts";

/** Recordings shrink about 3 to 30 times, and a bomb 200 to 1,000 times. */
const MAX_EXPANSION = 100;
/** Any input may unpack to this much. Frames with nobody in view shrink like a bomb, but are small. */
const FREE_BYTES = 8 << 20;
const PIECE_BYTES = 1 << 16;
/** zlib's way to ask for the largest window inside a gzip wrapper. */
const GZIP_WINDOW = 16 + 15;

export const isGzip = (bytes: Uint8Array): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

export class Gunzip {
  readonly #stream = new ZStream();
  readonly #maxBytes: number;
  #packed = 0;
  #unpacked = 0;
  #isBetweenMembers = false;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
    zlibInflateInit2(this.#stream, GZIP_WINDOW);
  }

  /** Unpacks as its pieces are asked for. */
  *push(bytes: Uint8Array): Generator<Uint8Array> {
    const stream = this.#stream;
    Object.assign(stream, { input: bytes, next_in: 0, avail_in: bytes.length });
    for (let isFull = false; stream.avail_in > 0 || isFull;) {
      if (this.#isBetweenMembers) {
        // Archivers pad with zeros, and a recorder that appends starts a new member.
        for (; stream.avail_in > 0 && bytes[stream.next_in] === 0; stream.avail_in--) stream.next_in++;
        if (stream.avail_in === 0) return;
        zlibInflateReset(stream);
      }
      if (stream.avail_out === 0) {
        Object.assign(stream, { output: new Uint8Array(PIECE_BYTES), next_out: 0, avail_out: PIECE_BYTES });
      }
      const { next_in: from, next_out: start } = stream, status = zlibInflate(stream, Z_NO_FLUSH);
      if (status !== Z_OK && status !== Z_STREAM_END && status !== Z_BUF_ERROR) {
        throw new PosewireError("invalid-gzip", `The gzip data is damaged (${stream.msg}). Copy or compress it again.`);
      }
      this.#isBetweenMembers = status === Z_STREAM_END;
      isFull = stream.avail_out === 0;
      this.#count(stream.next_in - from, stream.next_out - start);
      if (stream.next_out > start) yield stream.output.subarray(start, stream.next_out);
    }
  }

  /** Whether the bytes so far end where gzip data may end. */
  get isWhole(): boolean {
    return this.#isBetweenMembers;
  }

  finish(): void {
    if (this.isWhole) return;
    throw new PosewireError("invalid-gzip", `The gzip data is cut off after ${this.#packed} bytes. Copy it again.`);
  }

  #count(packed: number, unpacked: number): void {
    this.#packed += packed;
    this.#unpacked += unpacked;
    const isTooLarge = this.#unpacked > this.#maxBytes;
    if (!isTooLarge && this.#unpacked <= FREE_BYTES + MAX_EXPANSION * this.#packed) return;
    const limit = isTooLarge ? `${Math.round(this.#maxBytes / 2 ** 20)} MB` : `${MAX_EXPANSION} times its size`;
    throw new PosewireError(
      "gzip-too-large",
      `The gzip data unpacks to more than ${limit}. If it is what you meant to give, unpack it first.`,
    );
  }
}
