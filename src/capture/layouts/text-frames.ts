import { PosewireError, quote } from "../../errors.ts";
import { type Line, LineSplitter } from "../../text/lines.ts";
import { isRow } from "../../text/table.ts";
import type { ChunkBuilder } from "../chunk-builder.ts";
import type { WarnOnce } from "../frame.ts";
import type { LineLayout } from "./cells.ts";
import { hasBodyDigits, isCommentLine, recognise } from "./recognise.ts";

/** The layout is told from this many lines with a body on them, or from as much as there is by these limits. */
const SAMPLE = { fullLines: 48, lines: 8192, characters: 2 << 20 };

/** Reads UTF-8 text of any layout but JSON, split anywhere. */
export class TextFrames {
  readonly #builder: ChunkBuilder;
  readonly #warn: WarnOnce;
  readonly #decoder = new TextDecoder();
  readonly #splitter = new LineSplitter();
  readonly #sample: Line[] = [];
  #fullLines = 0;
  #characters = 0;
  #layout: LineLayout | undefined;
  /** A line that ended too soon. It is forgiven if it is the last. */
  #short: Line | undefined;

  constructor(builder: ChunkBuilder, warn: WarnOnce) {
    this.#builder = builder;
    this.#warn = warn;
  }

  push(bytes: Uint8Array): void {
    for (const line of this.#splitter.push(this.#decoder.decode(bytes, { stream: true }))) this.#add(line);
  }

  /** If the input is known to be cut off, a last line without a line break may end in part of a number. */
  finish(isCutOff: boolean): void {
    if (!isCutOff) { for (const line of this.#splitter.finish()) this.#add(line); }
    if (!this.#layout && this.#sample.length === 0) {
      throw new PosewireError("not-a-recording", "The input is empty. Give a recording, or [] for no frames.");
    }
    (this.#layout ?? this.#begin()).finish();
    if (!this.#short) return;
    if (this.#builder.frames === 0) throw this.#tooShort(this.#short);
    this.#warn("cut-off", `The last line is cut off, so line ${this.#short.line} was left out.`);
  }

  #add(line: Line): void {
    if (!isRow(line)) return;
    if (this.#layout) {
      if (isCommentLine(line)) return;
      if (this.#short) throw this.#tooShort(this.#short);
      if (!this.#layout.add(line)) this.#short = line;
      return;
    }
    this.#fullLines += Number(hasBodyDigits(line));
    this.#characters += line.text.length;
    const lines = this.#sample.push(line);
    if (this.#fullLines === SAMPLE.fullLines || lines === SAMPLE.lines || this.#characters > SAMPLE.characters) {
      this.#begin();
    }
  }

  #begin(): LineLayout {
    const sample = this.#sample.splice(0),
      { layout, start } = recognise(sample, this.#builder, this.#warn);
    this.#layout = layout;
    for (const line of sample.slice(start)) this.#add(line);
    return layout;
  }

  #tooShort({ line, text }: Line): PosewireError {
    return new PosewireError(
      "invalid-frame",
      `Line ${line} has too few values: ${quote(text)}. Complete or remove it; write NaN for a value that is unknown.`,
    );
  }
}
