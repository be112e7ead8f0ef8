// The records of a binary FBX file. Each starts with where it ends, how many values it has, their length and its name.
import { Z_FINISH, Z_STREAM_END, zlibInflate, zlibInflateInit, zlibInflateReset, ZStream } from "pako";
import { type PosewireError, quote } from "../errors.ts";
import { type Budget, cutOff, invalidFbx } from "./limits.ts";
import {
  exactInteger,
  type FbxRecord,
  MAX_ENTRIES,
  type Numbers,
  RECORD_COST,
  type RecordValue,
  textAt,
  VALUE_COST,
} from "./record.ts";

const VERSION_AT = 23, FIRST_RECORD = 27;
/** From this version on, a record's counts have 64 bits. */
const WIDE_VERSION = 7500;

const SCALARS: Readonly<Record<string, readonly [size: number, read: (view: DataView, at: number) => RecordValue]>> = {
  B: [1, (view, at) => view.getUint8(at) & 1],
  C: [1, (view, at) => view.getUint8(at) & 1],
  Z: [1, (view, at) => view.getInt8(at)],
  Y: [2, (view, at) => view.getInt16(at, true)],
  I: [4, (view, at) => view.getInt32(at, true)],
  L: [8, (view, at) => exactInteger(view.getBigInt64(at, true))],
  F: [4, (view, at) => view.getFloat32(at, true)],
  D: [8, (view, at) => view.getFloat64(at, true)],
};

/** Only times come as arrays of 64-bit integers, and they can spare their last digits. */
function longsToDoubles(buffer: ArrayBuffer): Float64Array {
  const halves = new Int32Array(buffer), doubles = new Float64Array(buffer);
  for (let i = 0; i < doubles.length; i++) doubles[i] = halves[2 * i + 1] * 2 ** 32 + (halves[2 * i] >>> 0);
  return doubles;
}

const ARRAYS: Readonly<Record<string, readonly [size: number, view: (buffer: ArrayBuffer) => Numbers]>> = {
  b: [1, (buffer) => new Uint8Array(buffer)],
  c: [1, (buffer) => new Uint8Array(buffer)],
  i: [4, (buffer) => new Int32Array(buffer)],
  l: [8, longsToDoubles],
  f: [4, (buffer) => new Float32Array(buffer)],
  d: [8, (buffer) => new Float64Array(buffer)],
};
/** An array's count, whether it is deflated, and its length in the file. */
const ARRAY_HEADER = 12;

const damaged = (at: number, fault: string): PosewireError =>
  invalidFbx(`is damaged at byte ${at}, where ${fault}`, "copy or export it again");

class BinaryReader {
  readonly version: number;
  readonly #bytes: Uint8Array;
  readonly #view: DataView;
  readonly #budget: Budget;
  readonly #zlib = new ZStream();

  constructor(bytes: Uint8Array, budget: Budget) {
    if (bytes.length < FIRST_RECORD) throw cutOff(bytes.length);
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    this.#budget = budget;
    this.version = this.#view.getUint32(VERSION_AT, true);
    zlibInflateInit(this.#zlib);
  }

  /** A list ends with a record of zeros, which only the outermost must have. */
  *records(from: number, to: number): Generator<FbxRecord> {
    const view = this.#view, word = this.version >= WIDE_VERSION ? 8 : 4, isOutermost = from === FIRST_RECORD;
    const wordAt = (at: number): number =>
      view.getUint32(at, true) + (word === 8 ? view.getUint32(at + 4, true) * 2 ** 32 : 0);
    for (let at = from; at < to || isOutermost;) {
      const nameAt = at + 3 * word + 1, end = nameAt > to ? Infinity : wordAt(at);
      if (end === 0) return;
      if (end > to) throw isOutermost ? cutOff(to) : damaged(at, "a record runs past the one that holds it");
      const count = wordAt(at + word), valuesAt = nameAt + this.#bytes[nameAt - 1];
      const childrenAt = valuesAt + wordAt(at + 2 * word);
      if (childrenAt > end) throw damaged(at, "a record ends before its values do");
      const name = textAt(this.#bytes, nameAt, valuesAt);
      if (count > MAX_ENTRIES) throw damaged(at, `${quote(name)} claims ${count} values`);
      this.#budget.spend(RECORD_COST + VALUE_COST * count, "its records");
      yield {
        name,
        values: this.#values(name, count, valuesAt, childrenAt),
        children: () => this.records(childrenAt, end),
      };
      at = end;
    }
  }

  #values(name: string, count: number, from: number, to: number): RecordValue[] {
    const bytes = this.#bytes, view = this.#view, values: RecordValue[] = [];
    let at = from;
    const take = (length: number): number => {
      if ((at += length) > to) throw damaged(from, `the values of ${quote(name)} run past their end`);
      return at - length;
    };
    while (values.length < count) {
      const type = String.fromCharCode(bytes[take(1)]);
      if (type in SCALARS) values.push(SCALARS[type][1](view, take(SCALARS[type][0])));
      else if (type in ARRAYS) {
        const header = take(ARRAY_HEADER), start = take(view.getUint32(header + 8, true)), end = at;
        values.push(() => this.#array(name, type, header, bytes.subarray(start, end)));
      } else if (type === "S" || type === "R") {
        const start = take(view.getUint32(take(4), true));
        if (type === "S") this.#budget.spend(at - start, "its records");
        values.push(type === "S" ? textAt(bytes, start, at) : bytes.subarray(start, at));
      } else throw damaged(at - 1, `a value of ${quote(name)} has the unknown type ${quote(type)}`);
    }
    return values;
  }

  #array(name: string, type: string, header: number, stored: Uint8Array): Numbers {
    const count = this.#view.getUint32(header, true), isDeflated = this.#view.getUint32(header + 4, true) !== 0;
    const [size, viewOf] = ARRAYS[type];
    this.#budget.spend(count * size, `the ${count} numbers of ${quote(name)}`);
    const bytes = new Uint8Array(count * size);
    if (!isDeflated && stored.length === bytes.length) bytes.set(stored);
    else if (count > 0 && !(isDeflated && this.#inflate(stored, bytes))) {
      throw damaged(header, `${quote(name)} does not unpack to its ${count} numbers`);
    }
    return viewOf(bytes.buffer);
  }

  /** Stops when `output` is full, however much more the input holds. */
  #inflate(input: Uint8Array, output: Uint8Array): boolean {
    const stream = this.#zlib;
    zlibInflateReset(stream);
    Object.assign(stream, { input, next_in: 0, avail_in: input.length, output, next_out: 0, avail_out: output.length });
    return zlibInflate(stream, Z_FINISH) === Z_STREAM_END && stream.avail_out === 0;
  }
}

export function openBinary(bytes: Uint8Array, budget: Budget): { version: number; root: FbxRecord } {
  const reader = new BinaryReader(bytes, budget);
  const root = { name: "the file", values: [], children: () => reader.records(FIRST_RECORD, bytes.length) };
  return { version: reader.version, root };
}
