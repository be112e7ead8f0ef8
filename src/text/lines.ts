import { PosewireError } from "../errors.ts";

/** Six people on one line, with every field of the sensor's, take 40 kB. */
const MAX_LINE_LENGTH = 1 << 20;

export interface Line {
  /** From 1, as an editor counts. */
  readonly line: number;
  readonly text: string;
  /** The text ended here with no line break, so the line may have been cut off. */
  readonly isOpen: boolean;
}

/** Cuts text that may be split anywhere into lines that end in LF, CRLF or CR. Blank lines are counted and left out. */
export class LineSplitter {
  #rest = "";
  #count = 0;
  #endedInReturn = false;

  push(text: string): Line[] {
    if (text === "") return [];
    const pieces = text.slice(this.#endedInReturn && text[0] === "\n" ? 1 : 0).split(/\r\n?|\n/), lines: Line[] = [];
    this.#endedInReturn = text.endsWith("\r");
    pieces[0] = this.#rest + pieces[0];
    pieces.forEach((text, i) => {
      if (text.length > MAX_LINE_LENGTH) {
        const fault = `Line ${this.#count + 1} is longer than ${MAX_LINE_LENGTH >> 20} MB`;
        throw new PosewireError("line-too-long", `${fault}. Give one row on each line.`);
      }
      if (i === pieces.length - 1) return void (this.#rest = text);
      this.#count++;
      if (/\S/.test(text)) lines.push({ line: this.#count, text, isOpen: false });
    });
    return lines;
  }

  finish(): Line[] {
    return /\S/.test(this.#rest) ? [{ line: this.#count + 1, text: this.#rest, isOpen: true }] : [];
  }
}

export function splitLines(text: string): Line[] {
  const splitter = new LineSplitter();
  return [...splitter.push(text), ...splitter.finish()];
}
