// What the text layouts share: cells to numbers.
import { PosewireError, quote } from "../../errors.ts";
import { clamp } from "../../math/scalar.ts";
import type { Line } from "../../text/lines.ts";
import { type DecimalMark, isMissing, parseNumber } from "../../text/number.ts";
import { isId, MAX_ID_LENGTH, MAX_STATE, MIN_STATE } from "../body-row.ts";
import { HandState } from "../joints.ts";
import type { Sensor } from "../sensors/sensor.ts";
import { confidenceNamed, handStateNamed, trackingStateNamed } from "./names.ts";

/** How far past the ends of its scale a low-pass filter may swing a confidence. */
const OVERSHOOT = 0.2;
// deno-fmt-ignore
const FLAGS = new Map<number | string, boolean>([
  [0, false], ["false", false], ["no", false],
  [1, true], ["true", true], ["yes", true],
]);

/** A layout that is read line by line. */
export interface LineLayout {
  /** False for a line that ends too soon, which only the last may. */
  add(line: Line): boolean;
  finish(): void;
}

/** How many cells there are up to the last that is not empty. */
export const widthOf = (cells: readonly string[]): number => cells.findLastIndex((cell) => cell !== "") + 1;

/** One line's cells. Each reader refuses a cell that is not what belongs there. */
export class Cells {
  constructor(
    readonly line: number,
    readonly texts: readonly string[],
    readonly decimal: DecimalMark,
    readonly names?: readonly string[],
  ) {}

  text(column: number | undefined): string {
    return this.texts[column!] ?? "";
  }

  /** Undefined for a cell that is no number, whatever it is. */
  numberOrNone(column: number | undefined): number | undefined {
    return parseNumber(this.text(column), this.decimal);
  }

  /** NaN where there is no value. */
  number(column: number | undefined): number {
    if (column === undefined) return NaN;
    const value = this.numberOrNone(column);
    if (value !== undefined || isMissing(this.text(column))) return value ?? NaN;
    throw this.refusal(column, "Give a number, or leave the cell empty if it is unknown");
  }

  /** Whether every cell from `column` on is 0 or has no value. */
  isBlankFrom(column: number): boolean {
    return this.texts.slice(column).every((text) => isMissing(text) || parseNumber(text, this.decimal) === 0);
  }

  integer(column: number, max: number, meaning: string): number {
    const value = this.numberOrNone(column) ?? NaN;
    if (Number.isInteger(value) && value >= 0 && value <= max) return value;
    throw this.refusal(column, `Give ${meaning}`);
  }

  /** A yes or no, as a word or as 1 or 0. Undefined for anything else. */
  flag(column: number | undefined): boolean | undefined {
    if (column === undefined) return undefined;
    return FLAGS.get(this.numberOrNone(column) ?? this.text(column).toLowerCase());
  }

  /** From 0 to 2. It is a fraction where a filter has been run over the whole table. */
  trackingState(column: number | undefined): number {
    if (column === undefined || isMissing(this.text(column))) return 2;
    const state = trackingStateNamed(this.text(column)) ?? this.numberOrNone(column) ?? NaN;
    if (state > -MIN_STATE && state < MAX_STATE) return state < MIN_STATE ? 0 : state;
    throw this.refusal(column, "Give 0 (not tracked), 1 (inferred) or 2 (tracked)");
  }

  /** On the sensor's own scale. Undefined where there is none. */
  confidence(column: number | undefined, { name, maxConfidence }: Sensor): number | undefined {
    if (name === "kinect1") return this.trackingState(column);
    if (column === undefined || isMissing(this.text(column))) return undefined;
    const value = this.numberOrNone(column) ?? confidenceNamed(this.text(column)) ?? NaN;
    if (value > -OVERSHOOT && value < maxConfidence + OVERSHOOT) return clamp(value, 0, maxConfidence);
    throw this.refusal(column, `Give a confidence from 0 to ${maxConfidence}`);
  }

  handState(column: number | undefined): number {
    if (column === undefined || isMissing(this.text(column))) return HandState.unknown;
    const state = handStateNamed(this.text(column)) ?? this.numberOrNone(column) ?? NaN;
    // Hand states are no scale, so what a filter leaves between two of them means nothing.
    if (state > -0.5 && state < HandState.lasso + 0.5) {
      return Math.abs(state - Math.round(state)) < 0.1 ? Math.abs(Math.round(state)) : HandState.unknown;
    }
    throw this.refusal(column, "Give a hand state from 0 to 4");
  }

  id(column: number | undefined): string | undefined {
    const text = this.text(column);
    if (!isId(text)) throw this.refusal(column!, `Give an id of up to ${MAX_ID_LENGTH} printable characters`);
    return isMissing(text) ? undefined : text;
  }

  refusal(column: number, remedy: string): PosewireError {
    const name = this.names?.[column] ? ` (${quote(this.names[column])})` : "";
    const message = `In line ${this.line}, column ${column + 1}${name} is ${quote(this.text(column))}. ${remedy}.`;
    return new PosewireError("invalid-frame", message);
  }
}

/** One of a table's first lines, which are read under many guesses. Each cell is parsed once. */
export class SampleCells extends Cells {
  #numbers: readonly (number | undefined)[] | undefined;

  override numberOrNone(column: number | undefined): number | undefined {
    this.#numbers ??= this.texts.map((text) => parseNumber(text, this.decimal));
    return column === undefined ? undefined : this.#numbers[column];
  }
}
