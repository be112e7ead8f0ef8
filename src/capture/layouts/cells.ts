// What the text layouts share: cells to numbers, and numbers to a body.
import { PosewireError, quote } from "../../errors.ts";
import { BODY_HANDS, BODY_STRIDE, JOINT_COUNT } from "../../kernels/body-layout.ts";
import type { Line } from "../../text/lines.ts";
import { type DecimalMark, isMissing, parseNumber } from "../../text/number.ts";
import { ALL_JOINTS, isId, MAX_ID_LENGTH, MAX_STATE, MIN_STATE, setJoint, setOrientation } from "../body-row.ts";
import { type SensedBody, SLOT_ID_PREFIX } from "../frame.ts";
import { HandState } from "../joints.ts";
import { handStateNamed, type JointField, trackingStateNamed } from "./names.ts";

/** A layout that is read line by line. */
export interface LineLayout {
  /** False for a line that ends too soon, which only the last may. */
  add(line: Line): boolean;
  finish(): void;
}

/** Which column holds each of a joint's values. */
export type JointColumns = Partial<Record<JointField, number>>;

/** The columns of a joint whose values are `fields`, from column `start` on. */
export const jointColumnsAt = (start: number, fields: readonly string[]): JointColumns =>
  Object.fromEntries(fields.map((field, i) => [field, start + i]));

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

  /** NaN where there is no value. */
  number(column: number | undefined): number {
    if (column === undefined) return NaN;
    const text = this.text(column), value = parseNumber(text, this.decimal);
    if (value !== undefined || isMissing(text)) return value ?? NaN;
    throw this.refusal(column, "Give a number, or leave the cell empty if it is unknown");
  }

  /** Whether every cell from `column` on is 0 or has no value. */
  isBlankFrom(column: number): boolean {
    return this.texts.slice(column).every((text) => isMissing(text) || parseNumber(text, this.decimal) === 0);
  }

  integer(column: number, max: number, meaning: string): number {
    const value = parseNumber(this.text(column), this.decimal) ?? NaN;
    if (Number.isInteger(value) && value >= 0 && value <= max) return value;
    throw this.refusal(column, `Give ${meaning}`);
  }

  /** From 0 to 2. It is a fraction where a filter has been run over the whole table. */
  trackingState(column: number | undefined): number {
    if (column === undefined || isMissing(this.text(column))) return 2;
    const state = trackingStateNamed(this.text(column)) ?? parseNumber(this.text(column), this.decimal) ?? NaN;
    if (state > -MIN_STATE && state < MAX_STATE) return state < MIN_STATE ? 0 : state;
    throw this.refusal(column, "Give 0 (not tracked), 1 (inferred) or 2 (tracked)");
  }

  handState(column: number | undefined): number {
    if (column === undefined || isMissing(this.text(column))) return HandState.unknown;
    const state = handStateNamed(this.text(column)) ?? parseNumber(this.text(column), this.decimal) ?? NaN;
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

/** A body that is filled in joint by joint. */
export class BodyBuilder {
  readonly #row = new Float32Array(BODY_STRIDE);
  #missing = ALL_JOINTS;
  #isSeen = false;

  setJoint(joint: number, cells: Cells, columns: JointColumns): void {
    const x = cells.number(columns.x), y = cells.number(columns.y), z = cells.number(columns.z);
    const isInferred = /^(1|true|yes)$/i.test(cells.text(columns.inferred));
    const state = isInferred ? 1 : cells.trackingState(columns.state);
    if (state === 0 || !Number.isNaN(x + y + z)) this.#missing &= ~(1 << joint);
    if (state === 0 || !setJoint(this.#row, joint, x, y, z, state)) return;
    this.#isSeen = true;
    if (columns.qw === undefined) return;
    const { qx, qy, qz, qw } = columns;
    setOrientation(this.#row, joint, cells.number(qx), cells.number(qy), cells.number(qz), cells.number(qw));
  }

  setHands(left: number, right: number): void {
    this.#row.set([left, right], BODY_HANDS);
  }

  /** Undefined if no joint has a position: that is how tables say that nobody is there. */
  finish(id: string | undefined, slot = 0): SensedBody | undefined {
    return this.#isSeen ? { id: id ?? SLOT_ID_PREFIX + slot, slot, row: this.#row, missing: this.#missing } : undefined;
  }
}

export function bodyFromCells(cells: Cells, joints: readonly (JointColumns | undefined)[]): BodyBuilder {
  const body = new BodyBuilder();
  for (let joint = 0; joint < JOINT_COUNT; joint++) if (joints[joint]) body.setJoint(joint, cells, joints[joint]!);
  return body;
}
