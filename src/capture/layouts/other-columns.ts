// The columns beside a table's joints, when nothing names them.
import { isMissing } from "../../text/number.ts";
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
    const isWhole = values.every(Number.isInteger);
    if (texts.length > 0 && values.every(isSensorId)) plan.id = column;
    else if (isWhole && falling.length > 1 && distinct <= 6 && column < MAX_OTHER_COLUMNS) plan.id ??= column;
    else if (rising.length <= 4 * falling.length || values.some(Number.isNaN) && distinct < 3) continue;
    else if (isWhole && rising.filter((step) => step === 1).length > rising.length / 2) plan.frameNumber ??= column;
    else if (column < MAX_OTHER_COLUMNS || column === columns.at(-1) && columns.length === 1) plan.time ??= column;
  }
  return plan;
}
