// The columns beside a table's joints, when nothing names them.
import { isMissing } from "../../text/number.ts";
import { BODY_SLOTS } from "../frame.ts";
import type { Cells } from "./cells.ts";
import { stampOf } from "./stamp.ts";
import type { TablePlan } from "./table-plan.ts";

/** Before the joints, and again after them. */
export const MAX_OTHER_COLUMNS = 4;
/** Tracking ids count up from 2^56. */
const isSensorId = (value: number): boolean => Math.abs(value / 2 ** 56 - 1) < 1e-5;

/** Tells times, counts and ids apart by how they change from row to row. */
export function otherColumns(columns: readonly number[], rows: readonly Cells[]): Partial<TablePlan> {
  const plan: { time?: number; frameNumber?: number; id?: number } = {};
  for (const column of columns) {
    const texts = rows.map((cells) => cells.text(column)).filter((text) => !isMissing(text));
    const values = texts.map((text) => stampOf(text, undefined, rows[0].decimal)?.value ?? NaN);
    const steps = values.slice(1).map((value, i) => value - values[i]), distinct = new Set(texts).size;
    const rising = steps.filter((step) => step > 0), falling = steps.filter((step) => step < 0);
    const isWhole = values.every(Number.isInteger), isLeading = column < MAX_OTHER_COLUMNS;
    const takesTurns = isWhole && falling.length > 1 && distinct <= BODY_SLOTS;
    const rises = rising.length > 4 * falling.length && (distinct >= 3 || !values.some(Number.isNaN));
    const counts = isWhole && rising.filter((step) => step === 1).length > rising.length / 2;
    if (texts.length > 0 && values.every(isSensorId)) plan.id = column;
    else if (takesTurns && isLeading) plan.id ??= column;
    else if (rises && counts) plan.frameNumber ??= column;
    else if (rises && (isLeading || columns.length === 1)) plan.time ??= column;
  }
  return plan;
}
