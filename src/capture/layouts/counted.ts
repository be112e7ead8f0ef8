// The text formats of data sets that are made of counts, each followed by that many frames, bodies or joints.
import { PosewireError, quote } from "../../errors.ts";
import type { Line } from "../../text/lines.ts";
import { type Dialect, splitCells } from "../../text/table.ts";
import type { ChunkBuilder } from "../chunk-builder.ts";
import type { Layout, SensedBody, WarnOnce } from "../frame.ts";
import { Cells, type LineLayout, widthOf } from "./cells.ts";

/**
 * A coroutine that is sent each line's cells. It yields, for the next line, what it should be and how many values it
 * should have.
 */
export type LineParser<T> = Generator<readonly [meaning: string, width: number], T, Cells>;

export interface CountedFormat {
  readonly layout: Layout;
  /** The index of the row with the frame count, or −1 for another layout. */
  findStart(rows: readonly (readonly string[])[]): number;
  /** Gives the number of frames. */
  head(): LineParser<number>;
  frame(): LineParser<SensedBody[]>;
}

export const isCount = (cells: readonly string[] = []): boolean => widthOf(cells) === 1 && /^\d+$/.test(cells[0]);

export class CountedLayout implements LineLayout {
  readonly #builder: ChunkBuilder;
  readonly #dialect: Dialect;
  readonly #warn: WarnOnce;
  readonly #parser: LineParser<never>;
  #wanted: readonly [meaning: string, width: number];
  #framesLeft = 0;

  constructor(format: CountedFormat, builder: ChunkBuilder, dialect: Dialect, warn: WarnOnce) {
    this.#builder = builder;
    this.#dialect = dialect;
    this.#warn = warn;
    this.#parser = this.#files(format);
    this.#wanted = this.#parser.next().value;
  }

  add({ line, text }: Line): boolean {
    const texts = splitCells(text, this.#dialect.delimiter), [meaning, width] = this.#wanted;
    if (widthOf(texts) < width) return false;
    if (widthOf(texts) > width) {
      const message = `Line ${line} is ${quote(text)} where ${meaning} belongs. Check the counts above it.`;
      throw new PosewireError("invalid-frame", message);
    }
    this.#wanted = this.#parser.next(new Cells(line, texts, this.#dialect.decimal)).value;
    return true;
  }

  finish(): void {
    if (this.#framesLeft === 0) return;
    const { frames } = this.#builder,
      fault = `The file is cut off after ${frames} of its ${frames + this.#framesLeft} frames.`;
    if (frames === 0) throw new PosewireError("invalid-frame", `${fault} Save or copy it again.`);
    this.#warn("cut-off", fault);
  }

  *#files(format: CountedFormat): LineParser<never> {
    while (true) {
      for (this.#framesLeft = yield* format.head(); this.#framesLeft > 0; this.#framesLeft--) {
        this.#builder.add({ stamp: undefined, floor: undefined, bodies: yield* format.frame() });
      }
    }
  }
}
