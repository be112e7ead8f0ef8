import { PosewireError, quote } from "../errors.ts";

/** A comma is read as the decimal mark, which some exporters take from the system's locale. */
const NUMBER = /^[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?$/i;

const [LF, CR, SPACE, MINUS, POINT, ZERO] = Array.from("\n\r -.0", (char) => char.charCodeAt(0));
const POWERS_OF_TEN = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

/** A cursor over BVH text that knows its line. At the end of the text, every word is "". */
export class BvhWords {
  readonly #word = /[\s:]*([{}]|[^\s:{}]*)/y;
  readonly #name = /[^\r\n{]*/y;
  readonly #cell = /[^\S\r\n]*(\S*)/y;
  #at = 0;
  #newline: string | undefined;

  constructor(private readonly text: string) {}

  next(): string {
    return this.#take(this.#word)[1];
  }

  peek(): string {
    const at = this.#at, word = this.next();
    this.#at = at;
    return word;
  }

  /** Steps over the next word if it is `keyword`, in any case. */
  accept(keyword: string): boolean {
    const found = this.peek().toUpperCase() === keyword.toUpperCase();
    if (found) this.next();
    return found;
  }

  expect(keyword: string): void {
    if (!this.accept(keyword)) throw this.unexpected(this.next(), keyword);
  }

  /** The rest of the line, up to any brace: names may hold spaces and colons. */
  name(): string {
    return this.#take(this.#name)[0].trim();
  }

  number(wanted: string): number {
    return this.#toNumber(this.next(), wanted);
  }

  count(wanted: string, most: number): number {
    const word = this.next();
    if (!/^\d+$/.test(word) || Number(word) > most) throw this.unexpected(word, wanted);
    return Number(word);
  }

  /** Writes the numbers on the next line that is not blank from `at` on, and returns how many there are. */
  row(wanted: string, out: Float64Array, at: number): number {
    const { text } = this;
    let count = 0, i = this.#at;
    while (text.charCodeAt(i) <= SPACE) i++;
    for (let char = text.charCodeAt(i); i < text.length && char !== LF && char !== CR; char = text.charCodeAt(i)) {
      if (char <= SPACE) {
        i++;
        continue;
      }
      // Nearly every number is a short plain decimal, whose digits divided by a power of ten give it exactly.
      const start = i, sign = char === MINUS ? (i++, -1) : 1;
      let digits = 0, mantissa = 0, point = -1;
      for (char = text.charCodeAt(i); char >= ZERO && char <= ZERO + 9 || char === POINT && point < 0;) {
        if (char === POINT) point = digits;
        else mantissa = 10 * mantissa + char - ZERO, digits++;
        char = text.charCodeAt(++i);
      }
      if (digits > 0 && digits < POWERS_OF_TEN.length && !(char > SPACE)) {
        out[at + count++] = sign * mantissa / POWERS_OF_TEN[point < 0 ? 0 : digits - point];
      } else {
        this.#at = start;
        const [, word] = this.#take(this.#cell);
        if (word !== "") out[at + count++] = this.#toNumber(word, wanted);
        i = this.#at;
      }
    }
    this.#at = i;
    return count;
  }

  /** Steps over the next line that is not blank. */
  skipRow(): void {
    const { text } = this;
    while (text.charCodeAt(this.#at) <= SPACE) this.#at++;
    const end = text.indexOf(this.#newline ??= text.includes("\n", this.#at) ? "\n" : "\r", this.#at);
    this.#at = end < 0 ? text.length : end;
  }

  unexpected(word: string, wanted: string): PosewireError {
    return this.refuse(
      word === ""
        ? `the file is cut off where ${wanted} belongs: export it again`
        : `found ${quote(word)}, expected ${wanted}`,
    );
  }

  /** An error at the line of the last word read. */
  refuse(fault: string): PosewireError {
    const line = this.text.slice(0, this.#at).trimEnd().split(/\r\n?|\n/).length;
    return new PosewireError("invalid-bvh", `BVH line ${line}: ${fault}.`);
  }

  #toNumber(word: string, wanted: string): number {
    const value = NUMBER.test(word) ? Number(word.replace(",", ".")) : NaN;
    if (!Number.isFinite(value)) throw this.unexpected(word, wanted);
    return value;
  }

  #take(pattern: RegExp): RegExpExecArray {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.text)!;
    this.#at = pattern.lastIndex;
    return match;
  }
}
