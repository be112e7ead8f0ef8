// Records as a binary FBX file of version 7.5, whose offsets have 64 bits. A record starts with where it ends, so every
// size must be known before a byte is written. Long arrays therefore wait, compressed, in the job's stash.
import { zlibSync } from "fflate";
import { bytesOf } from "../../text/bytes.ts";
import { inMemory, type Stash } from "../key-buffer.ts";

export const VERSION = 7500;
/** Autodesk's SDK checks a file's id, its time of creation and the start of its footer against each other. */
export const CREATION_TIME = "1970-01-01 10:00:00:000";
const FILE_ID = "28b32aebb624ccc2bfc8b02aa92bfcf1", FOOTER_START = "fabcab09d0c8d466b176fb831cf7267e";
const FOOTER_END = "f85a8c6adef5d97eece90ce3758f290b";
const SIGNATURE = "Kaydara FBX Binary  \0\x1a\0";
const RECORD_HEAD = 25;
/** Bytes. Shorter arrays are not worth compressing, or stashing. */
const MIN_DEFLATED = 512, MIN_STASHED = 4096;
const PIECE_BYTES = 1 << 16;

/** Any value but a string, a double or a 64-bit integer: its type code, some 32-bit `words`, then `length` bytes. */
interface Typed {
  readonly type: string;
  readonly words: readonly number[];
  readonly length: number;
  read(): Uint8Array;
}

/** A number is a double, and a bigint has 64 bits. */
export type OutputValue = string | number | bigint | Typed;
/** Readers expect a list of children, if only an empty one, in an object and in a record with no values. */
export type OutputRecord = readonly [name: string, values: readonly OutputValue[], children?: readonly OutputRecord[]];

const encoder = new TextEncoder(), NOTHING = new Uint8Array(0), nothing = (): Uint8Array => NOTHING;
const fromHex = (text: string): Uint8Array => Uint8Array.from(text.match(/../g)!, (pair) => parseInt(pair, 16));

export const int = (value: number): OutputValue => ({ type: "I", words: [value], length: 0, read: nothing });
export const TRUE: OutputValue = { type: "C", words: [], length: 1, read: () => Uint8Array.of(1) };
export const raw = (bytes: Uint8Array): Typed => ({
  type: "R",
  words: [bytes.length],
  length: bytes.length,
  read: () => bytes,
});
export const fileId = (): OutputValue => raw(fromHex(FILE_ID));

const ARRAY_TYPES = { Float64Array: "d", Float32Array: "f", Int32Array: "i", BigInt64Array: "l" };

/** Not written inside `stashed`, where the closure would keep the bytes in memory. */
const reader = (read: () => Float32Array, length: number) => (): Uint8Array => bytesOf(read()).subarray(0, length);

function stashed(bytes: Uint8Array, stash: Stash): () => Uint8Array {
  const block = new Float32Array(Math.ceil(bytes.length / 4));
  bytesOf(block).set(bytes);
  return reader(bytes.length < MIN_STASHED ? inMemory(block) : stash(block), bytes.length);
}

/** An array of numbers. Any number of records may share the result. */
export function array(
  numbers: Float64Array | Float32Array | Int32Array | BigInt64Array,
  stash: Stash,
  deflates = true,
): OutputValue {
  deflates &&= numbers.byteLength >= MIN_DEFLATED;
  const bytes = deflates ? zlibSync(bytesOf(numbers), { level: 1 }) : bytesOf(numbers), { length } = bytes;
  const type = ARRAY_TYPES[numbers[Symbol.toStringTag]];
  return { type, words: [numbers.length, +deflates, length], length, read: stashed(bytes, stash) };
}

function sizeOfValue(value: OutputValue): number {
  if (typeof value === "string") return 5 + (/^[\0-\x7f]*$/.test(value) ? value : encoder.encode(value)).length;
  return typeof value === "object" ? 1 + 4 * value.words.length + value.length : 9;
}

const sizeOfValues = (values: readonly OutputValue[]): number =>
  values.reduce((sum: number, value) => sum + sizeOfValue(value), 0);

function sizeOf([name, values, children]: OutputRecord): number {
  const below = children?.reduce((sum, child) => sum + sizeOf(child), RECORD_HEAD) ?? 0;
  return RECORD_HEAD + name.length + sizeOfValues(values) + below;
}

/** Gathers small writes into pieces. */
class Output {
  offset = 0;
  /** For the caller to take. */
  readonly ready: Uint8Array[] = [];
  readonly #piece = new Uint8Array(PIECE_BYTES);
  readonly #view = new DataView(this.#piece.buffer);
  #used = 0;

  bytes(bytes: Uint8Array): void {
    if (bytes.length <= PIECE_BYTES) return this.#piece.set(bytes, this.#reserve(bytes.length));
    this.flush();
    this.ready.push(bytes);
    this.offset += bytes.length;
  }

  ascii(text: string): void {
    const at = this.#reserve(text.length);
    for (let i = 0; i < text.length; i++) this.#piece[at + i] = text.charCodeAt(i);
  }

  word(value: number): void {
    this.#view.setInt32(this.#reserve(4), value, true);
  }

  long(value: number | bigint): void {
    this.#view.setBigInt64(this.#reserve(8), BigInt(value), true);
  }

  value(value: OutputValue): void {
    const typed = typeof value === "string" ? { ...raw(encoder.encode(value)), type: "S" } : value;
    this.ascii(typeof typed === "object" ? typed.type : typeof typed === "number" ? "D" : "L");
    if (typeof typed === "number") return this.#view.setFloat64(this.#reserve(8), typed, true);
    if (typeof typed === "bigint") return this.long(typed);
    for (const word of typed.words) this.word(word);
    this.bytes(typed.read());
  }

  flush(): void {
    if (this.#used > 0) this.ready.push(this.#piece.slice(0, this.#used));
    this.#used = 0;
  }

  #reserve(length: number): number {
    if (this.#used + length > PIECE_BYTES) this.flush();
    this.offset += length;
    return (this.#used += length) - length;
  }
}

function* writeList(out: Output, records: readonly OutputRecord[]): Generator<Uint8Array> {
  for (const record of records) {
    const [name, values, children] = record;
    for (const count of [out.offset + sizeOf(record), values.length, sizeOfValues(values)]) out.long(count);
    out.ascii(String.fromCharCode(name.length) + name);
    for (const value of values) out.value(value);
    if (out.ready.length > 0) yield* out.ready.splice(0);
    if (children) yield* writeList(out, children);
  }
  out.ascii("\0".repeat(RECORD_HEAD));
}

export function* binaryFbx(records: readonly OutputRecord[]): Generator<Uint8Array> {
  const out = new Output();
  out.ascii(SIGNATURE);
  out.word(VERSION);
  yield* writeList(out, records);
  out.bytes(fromHex(FOOTER_START));
  out.word(0);
  out.bytes(new Uint8Array(16 - out.offset % 16));
  out.word(VERSION);
  out.bytes(new Uint8Array(120));
  out.bytes(fromHex(FOOTER_END));
  out.flush();
  yield* out.ready;
}
