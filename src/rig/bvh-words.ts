import { PosewireError, quote } from "../errors.ts";

/** A comma is read as the decimal mark, which some exporters take from the system's locale. */
const NUMBER = /^[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?$/i;

/** A cursor over BVH text that knows its line. At the end of the text, every word is "". */
export class BvhWords {
  readonly #word = /[\s:]*([{}]|[^\s:{}]*)/y;
  readonly #name = /[^\r\n{]*/y;
  readonly #line = /[^\r\n]*/y;
  #at = 0;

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

  /** The numbers on the next line that is not blank. */
  row(wanted: string): number[] {
    const first = this.next(), rest = this.#take(this.#line)[0];
    return (first + rest).trim().split(/\s+/).map((word) => this.#toNumber(word, wanted));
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
