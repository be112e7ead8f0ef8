// An FBX file of either form is a tree of records. Each level is parsed only when it is asked for, so nesting costs
// nothing, and neither do the arrays that nobody reads.
import { quote } from "../errors.ts";
import { groupBy } from "../math/group.ts";
import { decodeUtf8 } from "../text/decode.ts";
import { fbxTooLarge } from "./limits.ts";

export type Numbers = Float64Array | Float32Array | Int32Array | Uint8Array;

/** An integer is a bigint only where a number cannot hold it. A function unpacks an array. */
export type RecordValue = number | bigint | string | Uint8Array | (() => Numbers);

export interface FbxRecord {
  readonly name: string;
  readonly values: readonly RecordValue[];
  /** Parses them anew at each call. */
  children(): Iterable<FbxRecord>;
}

/** What the budget is charged for parsing a record, and each of its values. */
export const RECORD_COST = 32, VALUE_COST = 16;
/** Values of one record, and children that are held at once. */
export const MAX_ENTRIES = 100_000;

const NO_NUMBERS = new Float64Array(0);
/** Up to this length, a loop is quicker than a decoder. */
const SHORT_TEXT = 48;

/** Older writers use the system's code page, which the file does not name. */
export function textAt(bytes: Uint8Array, from: number, to: number): string {
  let text = "", at = from;
  if (to - from <= SHORT_TEXT) { while (at < to && bytes[at] < 0x80) text += String.fromCharCode(bytes[at++]); }
  if (at === to) return text;
  const whole = bytes.subarray(from, to);
  return decodeUtf8(whole) ?? new TextDecoder("windows-1252").decode(whole);
}

export const exactInteger = (value: bigint): number | bigint =>
  Number.isSafeInteger(Number(value)) ? Number(value) : value;

export const numberOf = (value: RecordValue | undefined): number | undefined =>
  typeof value === "number" || typeof value === "bigint" ? Number(value) : undefined;

export const textOf = (value: RecordValue | undefined): string => typeof value === "string" ? value : "";

/** A record's children, by name. What is absent reads as empty. */
export class FbxFields {
  readonly #byName: ReadonlyMap<string, FbxRecord[]>;

  constructor(parent: FbxRecord | undefined) {
    const children: FbxRecord[] = [];
    for (const child of parent?.children() ?? []) {
      if (children.push(child) > MAX_ENTRIES) {
        throw fbxTooLarge(`has over ${MAX_ENTRIES} records in ${quote(parent!.name)}`);
      }
    }
    this.#byName = groupBy(children, ({ name }) => name);
  }

  all(name: string): readonly FbxRecord[] {
    return this.#byName.get(name) ?? [];
  }

  first(name: string): FbxRecord | undefined {
    return this.all(name)[0];
  }

  within(name: string): FbxFields {
    return new FbxFields(this.first(name));
  }

  text(name: string): string {
    return textOf(this.first(name)?.values[0]);
  }

  number(name: string): number | undefined {
    return numberOf(this.first(name)?.values[0]);
  }

  /** An array, or a list of single values, as some writers give short ones. */
  numbers(name: string): Numbers {
    const values = this.first(name)?.values;
    if (!values) return NO_NUMBERS;
    return typeof values[0] === "function" ? values[0]() : Float64Array.from(values, (value) => numberOf(value) ?? NaN);
  }
}
