// What binary frames and binary poses share: a signature, a version, then tagged records. docs/binary.md has the layout.
// Typed arrays have the machine's byte order, which is little-endian wherever Deno, Node and browsers run WASM SIMD.
import { PosewireError, quote } from "../../errors.ts";

const BINARY_VERSION = 1;
export const BINARY_TYPES = {
  frames: "application/vnd.posewire.frames",
  poses: "application/vnd.posewire.poses",
} as const;
type BinaryKind = keyof typeof BINARY_TYPES;

/** The first byte begins no UTF-8 text. */
const SIGNATURES: Readonly<Record<BinaryKind, string>> = { frames: "\x89PWF", poses: "\x89PWP" };
/** A signature and a version, or a tag and a length. */
export const PREFIX_BYTES = 8;
export const END_TAG = "DONE";
/** The most frames in one record. */
export const BLOCK_FRAMES = 256;

const encoder = new TextEncoder(), strictUtf8 = new TextDecoder("utf-8", { fatal: true });

const tagOf = (bytes: Uint8Array): string => String.fromCharCode(bytes[0], bytes[1], bytes[2], bytes[3]);
const wordAt = (bytes: Uint8Array, at: number): number =>
  (bytes[at] | bytes[at + 1] << 8 | bytes[at + 2] << 16 | bytes[at + 3] << 24) >>> 0;

/** What these first bytes begin, if it is a binary stream of ours. */
export function binaryKindOf(bytes: Uint8Array): BinaryKind | undefined {
  const tag = tagOf(bytes);
  return tag === SIGNATURES.frames ? "frames" : tag === SIGNATURES.poses ? "poses" : undefined;
}

function withPrefix(tag: string, word: number, length: number): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(PREFIX_BYTES + length);
  for (let i = 0; i < 4; i++) {
    bytes[i] = tag.charCodeAt(i);
    bytes[4 + i] = word >>> 8 * i;
  }
  return bytes;
}

export const streamHeader = (kind: BinaryKind): Uint8Array => withPrefix(SIGNATURES[kind], BINARY_VERSION, 0);

/** A record with `numberBytes` of zeros for the caller to fill, and then `json` or its text, padded with spaces. */
export function newRecord(tag: string, numberBytes: number, json: object | string): Uint8Array<ArrayBuffer> {
  const text = encoder.encode(typeof json === "string" ? json : JSON.stringify(json));
  const length = 8 * Math.ceil((numberBytes + text.length) / 8);
  const bytes = withPrefix(tag, length, length);
  bytes.set(text, PREFIX_BYTES + numberBytes);
  return bytes.fill(0x20, PREFIX_BYTES + numberBytes + text.length);
}

/** Reads a record's content from front to back. The bytes are its own, and its arrays are views of them. */
export class RecordReader {
  #at = 0;

  /** `offset` is the record's place in its stream, for messages. */
  constructor(readonly tag: string, readonly bytes: Uint8Array, readonly offset: number) {}

  fault(fault: string, remedy = "Write the data again, as docs/binary.md describes"): PosewireError {
    return new PosewireError(
      "invalid-binary",
      `In the ${this.tag} record at byte ${this.offset}, ${fault}. ${remedy}.`,
    );
  }

  count(name: string, min: number, max: number): number {
    const count = wordAt(this.bytes, this.#advance(4));
    if (count >= min && count <= max) return count;
    throw this.fault(`the number of ${name} is ${count}, outside ${min} to ${max}`);
  }

  words(count: number): Uint32Array {
    return new Uint32Array(this.bytes.buffer, this.#advance(4 * count), count);
  }

  floats(count: number): Float32Array {
    return new Float32Array(this.bytes.buffer, this.#advance(4 * count), count);
  }

  doubles(count: number): Float64Array {
    return new Float64Array(this.bytes.buffer, this.#advance(8 * count), count);
  }

  /** All that is left. */
  json(): Readonly<Record<string, unknown>> {
    try {
      const value = JSON.parse(strictUtf8.decode(this.bytes.subarray(this.#at)));
      if (typeof value === "object" && value !== null && !Array.isArray(value)) return value;
    } catch {
      // Refused below.
    }
    throw this.fault("what follows the numbers is not a JSON object in UTF-8");
  }

  #advance(length: number): number {
    if (this.#at + length > this.bytes.length) {
      throw this.fault(`${this.bytes.length} bytes are too few for its counts`);
    }
    return (this.#at += length) - length;
  }
}

/** Cuts bytes that may be split anywhere into records. It holds at most one. */
export class RecordSplitter {
  readonly #kind: BinaryKind;
  readonly #tags: readonly string[];
  readonly #maxBytes: number;
  /** The prefix or the content that is awaited, filled up to `#heldBytes`. */
  #held = new Uint8Array(PREFIX_BYTES);
  #heldBytes = 0;
  /** Of the record whose content is awaited. */
  #tag: string | undefined;
  #offset = 0;
  #hasEnded = false;

  /** `tags` are those of the records that the caller reads, and `maxBytes` limits the length of one. */
  constructor(kind: BinaryKind, tags: readonly string[], maxBytes: number) {
    this.#kind = kind;
    this.#tags = tags;
    this.#maxBytes = maxBytes;
  }

  /** Read each record before asking for the next. */
  *push(bytes: Uint8Array): Generator<RecordReader> {
    let at = 0;
    while (!this.#hasEnded) {
      const whole = this.#held, part = bytes.subarray(at, at + whole.length - this.#heldBytes);
      whole.set(part, this.#heldBytes);
      at += part.length;
      if ((this.#heldBytes += part.length) < whole.length) return;
      const tag = this.#tag, offset = this.#offset;
      this.#held = new Uint8Array(PREFIX_BYTES);
      this.#heldBytes = 0;
      this.#offset += whole.length;
      this.#tag = undefined;
      if (offset === 0) this.#checkHeader(whole);
      else if (tag === undefined) this.#beginRecord(whole, offset);
      else if (this.#tags.includes(tag)) {
        this.#hasEnded = tag === END_TAG;
        yield new RecordReader(tag, whole, offset - PREFIX_BYTES);
      }
    }
    if (at === bytes.length) return;
    throw this.#refusal(`go on after their end, at byte ${this.#offset}. Give one stream at a time`);
  }

  finish(): void {
    if (this.#hasEnded) return;
    const length = this.#offset + this.#heldBytes;
    throw this.#refusal(`are cut off after ${length} bytes, before their ${END_TAG} record. Send or save them again`);
  }

  #checkHeader(bytes: Uint8Array): void {
    const kind = binaryKindOf(bytes), version = wordAt(bytes, 4);
    if (kind !== this.#kind) {
      const found = kind ? `holds binary ${kind}` : `begins ${quote(tagOf(bytes))}`;
      const code = this.#kind === "frames" ? "not-a-recording" : "invalid-binary";
      throw new PosewireError(
        code,
        `The input ${found}. Give ${this.#kind === "frames" ? "body" : "binary"} ${this.#kind}.`,
      );
    }
    if (version === BINARY_VERSION) return;
    throw new PosewireError(
      "unsupported-version",
      `The binary ${kind} are of version ${version}, and this Posewire reads version ${BINARY_VERSION}. ` +
        "Update Posewire to read a newer one.",
    );
  }

  #beginRecord(prefix: Uint8Array, offset: number): void {
    const tag = this.#tag = tagOf(prefix), length = wordAt(prefix, 4);
    // A tag in lower case marks a record that readers may skip.
    const fault = !this.#tags.includes(tag) && !/^[a-z]{4}$/.test(tag)
      ? `an unknown record, ${quote(tag)}`
      : (length > this.#maxBytes || length % 8 !== 0) &&
        `a record of ${length} bytes, which is not a multiple of 8 up to ${this.#maxBytes}`;
    if (fault) throw this.#refusal(`have ${fault}, at byte ${offset}. Write them again, as docs/binary.md describes`);
    this.#held = new Uint8Array(length);
  }

  #refusal(rest: string): PosewireError {
    return new PosewireError("invalid-binary", `The binary ${this.#kind} ${rest}.`);
  }
}

/** The last record counts the frames, so that none can go missing unnoticed. */
export function checkFrameCount(end: RecordReader, stated: unknown, found: number): void {
  if (stated === found) return;
  const count = typeof stated === "number" ? stated : "not a number";
  throw end.fault(`"frames" is ${count}, but ${found} came before it`);
}
