// What a table's columns are when nothing names them: the layout under which its rows are a human body.
import { option, PosewireError, quote } from "../../errors.ts";
import { JOINT_COUNT } from "../../kernels/body-layout.ts";
import { isMissing, parseNumber } from "../../text/number.ts";
import { JOINTS_WITHOUT_FINGERS } from "../joints.ts";
import { orGive, type Reading } from "../options.ts";
import { isInRange, kindOfBody, measureBody, uprightness } from "./anatomy.ts";
import { bodyFromCells, type Cells, type JointColumns, jointColumnsAt, widthOf } from "./cells.ts";
import { jointNamed, trackingStateNamed } from "./names.ts";
import { kindOfRow, type NotPositions, notPositions } from "./not-positions.ts";
import { stampOf } from "./stamp.ts";
import type { TablePlan } from "./table-header.ts";

/** Quaternions are taken in the order written. The bones show later whether w is first. */
export const JOINT_PATTERNS = [
  "x,y,z",
  "x,y,z,state",
  "state,x,y,z",
  "x,y,z,qx,qy,qz,qw",
  "qx,qy,qz,qw,x,y,z",
  "x,y,z,state,qx,qy,qz,qw",
  "x,y,z,qx,qy,qz,qw,state",
  "state,x,y,z,qx,qy,qz,qw",
  "x,y,z,skip,skip,skip,skip,qx,qy,qz,qw,state",
].map((pattern) => pattern.split(","));
/** Before the joints, and again after them. */
const MAX_OTHER_COLUMNS = 4;
const MAX_JUDGED_ROWS = 24;
const MIN_LABELS = 8;
/** Tracking ids count up from 2^56. */
const isSensorId = (value: number): boolean => Math.abs(value / 2 ** 56 - 1) < 1e-5;

interface ColumnGuess {
  readonly leading: number;
  readonly fields: readonly string[];
  readonly count: number;
}

const jointsOf = ({ leading, fields, count }: ColumnGuess): TablePlan["joints"] =>
  Array.from({ length: count }, (_, joint) => jointColumnsAt(leading + joint * fields.length, fields));

/** Whether most of the rows are a body under this guess, and whether most stand before the sensor too. */
function judge(guess: ColumnGuess, rows: readonly Cells[]): { isHuman: boolean; isUpright: boolean } {
  const joints = jointsOf(guess);
  let judged = 0, human = 0, upright = 0;
  for (const cells of rows) {
    try {
      const body = bodyFromCells(cells, joints).finish(undefined), measures = body && measureBody(body.row);
      if (measures) judged++;
      if (!measures?.isHuman) continue;
      const { qx, qy, qz, qw } = joints[1]!, size = Math.hypot(...[qx, qy, qz, qw].map((at) => cells.number(at)));
      if (size > 0 && Math.abs(size - 1) > 0.05) continue;
      human++;
      // Upside down will do, since that is mended later.
      if (!(Math.abs(uprightness(body!.row)) <= 0.5) && isInRange(body!.row, measures.size)) upright++;
    } catch (error) {
      if (!(error instanceof PosewireError)) throw error;
    }
  }
  return { isHuman: 2 * human > judged, isUpright: 2 * upright > judged };
}

function kindUnder(guess: ColumnGuess, cells: Cells): NotPositions | undefined {
  try {
    const body = bodyFromCells(cells, jointsOf(guess)).finish(undefined);
    return body && kindOfBody(body.row);
  } catch (error) {
    if (!(error instanceof PosewireError)) throw error;
  }
}

/** Tells times, counts and ids apart by how they change from row to row. */
function otherColumns(columns: readonly number[], rows: readonly Cells[]): Partial<TablePlan> {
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

/** The plan of rows that have each joint's name before its values. */
export function planFromLabels(rows: readonly Cells[], width: number): TablePlan | undefined {
  const { texts, decimal } = rows.find(({ texts }) => widthOf(texts) === width)!;
  const labels = [...texts.entries()].filter(([, text]) => /^\D/.test(text) && jointNamed(text) !== undefined);
  if (labels.length < MIN_LABELS) return undefined;
  const joints: JointColumns[] = [], stride = labels[1][0] - labels[0][0];
  const isState = (offset: number, test: (text: string) => boolean): boolean =>
    offset < stride && labels.every(([column]) => test(texts[column + offset] ?? ""));
  const isWord = (text: string): boolean => trackingStateNamed(text) !== undefined;
  const isStateValue = (text: string): boolean => isWord(text) || [0, 1, 2].includes(parseNumber(text, decimal)!);
  const state = [1, 4, stride - 1].find((offset) => isState(offset, isStateValue) && stride > 4);
  for (const [column, label] of labels) {
    const position = jointColumnsAt(column + (state === 1 ? 2 : 1), ["x", "y", "z"]);
    joints[jointNamed(label)!] = { ...position, state: state && column + state };
  }
  return { width, joints, labels, ...otherColumns(Array.from({ length: labels[0][0] }, (_, i) => i), rows) };
}

/** `rows` are the first that hold bodies, and have `width` cells. `header` is a row of words above them. */
export function guessPlan(rows: readonly Cells[], width: number, reading: Reading, header?: Cells): TablePlan {
  const judged = rows.filter((_, i) => i % Math.ceil(rows.length / MAX_JUDGED_ROWS) === 0);
  const tried = [JOINT_COUNT, JOINTS_WITHOUT_FINGERS].flatMap((count) =>
    JOINT_PATTERNS.flatMap((fields) =>
      Array.from({ length: MAX_OTHER_COLUMNS + 1 }, (_, leading) => {
        return { leading, fields, count, trailing: width - leading - count * fields.length };
      })
    )
  ).filter(({ trailing }) => trailing >= 0 && trailing <= MAX_OTHER_COLUMNS);
  const guesses = tried.map((guess) => ({ ...guess, ...judge(guess, judged) })).filter((guess) => guess.isHuman);

  // A slip of one column keeps most bones' lengths, but lays the body down. So someone who really lies down is
  // believed only where no column is left over.
  const upright = guesses.filter((guess) => guess.isUpright);
  const fitting = upright.length > 0 ? upright : guesses.filter(({ leading, trailing }) => leading < 2 && !trailing);
  // Where joints have states, a guess that is off by one column gives the same positions. So the one that leaves the
  // fewest columns over wins.
  const [best, next] = fitting.sort((a, b) => a.trailing - b.trailing || a.leading - b.leading);
  const place = `From line ${rows[0].line} on, rows have ${width} values`;
  const example = reading.offersOptions ? ", such as time,id:x,y,z,state" : "";
  const naming = header
    ? `Line ${header.line} has names such as ${quote(header.text(width >> 1))}, which are no sensor's: change them to`
    : "Add a header with";
  const remedy = `${naming} names like Head_x${orGive(reading, "columns")}${example}.`;
  if (!best) {
    const { texts, decimal } = judged[judged.length >> 1];
    const values = texts.slice(0, width).map((text) => parseNumber(text, decimal) ?? 0);
    const kind = kindOfRow(values, MAX_OTHER_COLUMNS) ??
      tried.values().map((guess) => kindUnder(guess, judged[judged.length >> 1])).find(Boolean);
    if (kind) throw notPositions(`${place}, which seem to be`, kind);
    const message = `${place}, and no usual order of 25 or 21 joints makes them a person. ${remedy}`;
    throw new PosewireError("unknown-columns", message);
  }
  if (next?.trailing === best.trailing) {
    const message = `${place}, which fit both ${best.fields} and ${next.fields} for each joint. ${remedy}`;
    throw new PosewireError("unknown-columns", message);
  }
  const others = Array.from({ length: width }, (_, i) => i).filter((i) =>
    i < best.leading || i >= width - best.trailing
  );
  return { width, joints: jointsOf(best), ...otherColumns(others, rows) };
}

/** The plan that the option `columns` describes. */
export function planFromOption(columns: string, rows: readonly Cells[], width: number): TablePlan {
  const [fields, leading = []] = columns.split(":").reverse().map((part) => part.split(","));
  const count = [JOINT_COUNT, JOINTS_WITHOUT_FINGERS].find((count) => leading.length + count * fields.length <= width);
  if (!count) {
    throw new PosewireError(
      "unknown-columns",
      `Line ${rows[0].line} has ${widthOf(rows[0].texts)} values, and the columns ${columns} need ` +
        `${leading.length + JOINT_COUNT * fields.length}. Correct the option ${option("columns")}, or leave it out.`,
    );
  }
  const at = (name: string): number | undefined => leading.includes(name) ? leading.indexOf(name) : undefined;
  const joints = jointsOf({ leading: leading.length, fields, count });
  return { width, joints, time: at("time"), frameNumber: at("frame"), id: at("id") };
}
