// The records of an ASCII FBX file: `Name: value, value { children }`, with an array as `Name: *3 { a: 1,2,3 }`.
import { type PosewireError, quote } from "../errors.ts";
import { type Budget, cutOff, invalidFbx } from "./limits.ts";
import {
  exactInteger,
  type FbxRecord,
  MAX_ENTRIES,
  RECORD_COST,
  type RecordValue,
  textAt,
  VALUE_COST,
} from "./record.ts";

const [NEWLINE, RETURN, SPACE, QUOTE, STAR, COMMA, COLON, COMMENT, OPEN, CLOSE] = new TextEncoder().encode(
  '\n\r "*,:;{}',
);
/** By byte: whether it ends a name or a number. */
const ENDS_WORD = Uint8Array.from(
  { length: 256 },
  (_, byte) => +(byte <= SPACE || [QUOTE, COMMA, COLON, COMMENT, OPEN, CLOSE].includes(byte)),
);
const MAX_WORD = 512;
/** What the budget is charged for each byte, whenever it is passed over. */
const SCAN_COST = 1 / 4;
/** A flag is a bare letter. */
const FLAGS: Readonly<Record<string, number>> = { T: 1, Y: 1, F: 0, N: 0 };
/** What C libraries print for numbers that are none. */
const NOT_FINITE = /^[-+]?(1\.#|nan|inf)/i;

function valueOf(word: string): RecordValue {
  if (/^-?\d{16,19}$/.test(word)) return exactInteger(BigInt(word));
  const number = Number(word);
  return !Number.isNaN(number) || NOT_FINITE.test(word) ? number : word.length === 1 ? FLAGS[word] ?? word : word;
}

/** Reads one range of the text, which is a list of records or of numbers. */
class Scanner {
  readonly #bytes: Uint8Array;
  readonly #budget: Budget;
  readonly #end: number;
  #at: number;

  constructor(bytes: Uint8Array, budget: Budget, from: number, to: number) {
    budget.spend(SCAN_COST * Math.max(to - from, 0), "its text");
    this.#bytes = bytes;
    this.#budget = budget;
    this.#at = from;
    this.#end = to;
  }

  *records(): Generator<FbxRecord> {
    while (this.#peek() !== undefined) {
      const name = this.#name();
      this.#budget.spend(RECORD_COST, "its records");
      if (this.#peek() === undefined && this.#end === this.#bytes.length) throw cutOff(this.#end);
      if (this.#peek() === STAR) {
        const count = Number(this.#word().slice(1)), inside = this.#block();
        yield { name, values: [() => inside().#numbers(name, count)], children: () => [] };
      } else {
        const values = this.#values(name), inside = this.#block();
        yield { name, values, children: () => inside().records() };
      }
    }
  }

  #numbers(name: string, count: number): Float64Array {
    const wrongCount = (): PosewireError => this.#damaged(`${quote(name)} does not have its ${count} numbers`);
    if (!(Number.isInteger(count) && count >= 0 && 2 * count <= this.#end - this.#at)) throw wrongCount();
    this.#budget.spend(8 * count, `the ${count} numbers of ${quote(name)}`);
    const numbers = new Float64Array(count);
    if (this.#peek() !== undefined) this.#name();
    for (let i = 0; i < count; i++) {
      if (this.#peek() === undefined) throw wrongCount();
      const word = this.#word();
      numbers[i] = Number(word);
      if (Number.isNaN(numbers[i]) && !NOT_FINITE.test(word)) throw this.#damaged(`${quote(word)} is not a number`);
      if (this.#peek() === COMMA) this.#at++;
    }
    if (this.#peek() !== undefined) throw wrongCount();
    return numbers;
  }

  /** They end where no comma follows. An embedded file's list starts with a comma. */
  #values(name: string): RecordValue[] {
    const values: RecordValue[] = [];
    do {
      const next = this.#peek(), start = this.#at;
      if (next === COMMA) continue;
      if (next === undefined || next === OPEN) break;
      const value = next === QUOTE ? this.#string() : valueOf(this.#word());
      if (this.#bytes[this.#at] === COLON) {
        this.#at = start;
        break;
      }
      this.#budget.spend(VALUE_COST + this.#at - start, "its records");
      if (values.push(value) > MAX_ENTRIES) throw this.#damaged(`${quote(name)} has over ${MAX_ENTRIES} values`);
    } while (this.#peek() === COMMA && ++this.#at);
    return values;
  }

  /** Passes over a pair of braces, if one is next, and returns a way to read what is between them. */
  #block(): () => Scanner {
    const bytes = this.#bytes, hasBlock = this.#peek() === OPEN, from = this.#at + 1;
    let at = from;
    for (let depth = +hasBlock; depth > 0; at++) {
      if (at >= this.#end) throw cutOff(bytes.length);
      const byte = bytes[at];
      if (byte === QUOTE) at = this.#closingQuote(at);
      else if (byte === COMMENT) at = this.#lineEnd(at);
      else if (byte === OPEN) depth++;
      else if (byte === CLOSE) depth--;
    }
    if (hasBlock) this.#at = at;
    return () => new Scanner(bytes, this.#budget, from, at - 1);
  }

  #name(): string {
    const name = this.#word();
    if (this.#peek() !== COLON) throw this.#damaged(`${quote(name)} is not followed by a colon`);
    this.#at++;
    return name;
  }

  #word(): string {
    const bytes = this.#bytes, from = this.#at, limit = Math.min(this.#end, from + MAX_WORD);
    let to = from;
    while (to < limit && !ENDS_WORD[bytes[to]]) to++;
    if (to === from) throw this.#damaged(`${quote(String.fromCharCode(bytes[from]))} is out of place`);
    this.#at = to;
    return textAt(bytes, from, to);
  }

  #string(): string {
    const from = this.#at + 1, to = this.#closingQuote(this.#at);
    this.#at = to + 1;
    return textAt(this.#bytes, from, to).replaceAll("&quot;", '"');
  }

  #closingQuote(opening: number): number {
    const at = this.#bytes.indexOf(QUOTE, opening + 1);
    if (at < 0 || at >= this.#end) throw cutOff(this.#bytes.length);
    return at;
  }

  #lineEnd(at: number): number {
    const bytes = this.#bytes, end = this.#end;
    while (at < end && bytes[at] !== NEWLINE && bytes[at] !== RETURN) at++;
    return at;
  }

  /** The next byte that is neither space nor in a comment. */
  #peek(): number | undefined {
    for (; this.#at < this.#end; this.#at++) {
      const byte = this.#bytes[this.#at];
      if (byte === COMMENT) this.#at = this.#lineEnd(this.#at);
      else if (byte > SPACE) return byte;
    }
  }

  #damaged(fault: string): PosewireError {
    if (this.#at >= this.#bytes.length) return cutOff(this.#bytes.length);
    let line = 1;
    for (let at = 0; at < this.#at; at++) if (this.#bytes[at] === NEWLINE) line++;
    return invalidFbx(`is damaged at line ${line}, where ${fault}`, "copy or export it again");
  }
}

/** `bytes` are UTF-8 or a code page, with no byte order mark. */
export function openAscii(bytes: Uint8Array, budget: Budget): FbxRecord {
  return { name: "the file", values: [], children: () => new Scanner(bytes, budget, 0, bytes.length).records() };
}
