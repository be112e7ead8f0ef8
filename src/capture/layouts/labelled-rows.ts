// Tables with no header whose rows say which joint is which: by a name before each joint's values, or, with a joint on
// each row, by a column of names or numbers.
import { parseNumber } from "../../text/number.ts";
import type { Reading } from "../options.ts";
import type { Sensor } from "../sensors/sensor.ts";
import { MAX_JOINTS } from "../sensors/sensors.ts";
import { type Cells, widthOf } from "./cells.ts";
import { isJointName, isJointNumber } from "./column-names.ts";
import { identifyLabels, labelledJoint } from "./joint-labels.ts";
import { trackingStateNamed } from "./names.ts";
import { otherColumns } from "./other-columns.ts";
import type { JointColumns, TablePlan } from "./table-plan.ts";

const MIN_LABELS = 8;
/** Values in a row that holds one joint. */
const MAX_WIDTH = 20;

const range = (length: number): number[] => Array.from({ length }, (_, i) => i);

/** The offsets from a label of x, y and z, and of a state before or after them. `joints` are the values after each. */
function offsetsOf(joints: readonly (readonly string[])[], { decimal }: Cells, sensor: Sensor): JointColumns {
  const isState = (text: string): boolean => {
    const value = parseNumber(text, decimal) ?? NaN;
    return trackingStateNamed(text) !== undefined ||
      (value >= 0 && value <= sensor.maxConfidence && (Number.isInteger(value) || !sensor.seesDepth));
  };
  const count = Math.min(...joints.map((values) => values.length));
  const state = [3, 0, count - 1].find((at) => count > 3 && joints.every((values) => isState(values[at])));
  const x = state === 0 ? 2 : 1;
  return { x, y: x + 1, z: x + 2, ...state === undefined ? {} : { state: state + 1 } };
}

const shifted = (offsets: JointColumns, by: number): JointColumns =>
  Object.fromEntries(Object.entries(offsets).map(([field, offset]) => [field, offset + by]));

/** `rows` are the first that hold bodies, and have `width` cells. */
export function planFromLabels(rows: readonly Cells[], width: number, reading: Reading): TablePlan | undefined {
  const cells = rows.find(({ texts }) => widthOf(texts) === width)!;
  const labels = [...cells.texts.entries()].filter(([, text]) => isJointName(text));
  if (labels.length < MIN_LABELS) return undefined;
  const known = identifyLabels(labels.map(([, text]) => text), false, reading.sensor), { sensor } = known;
  const values = labels.map(([column], i) => cells.texts.slice(column + 1, labels[i + 1]?.[0] ?? width));
  const offsets = offsetsOf(values, cells, sensor), joints: JointColumns[] = [];
  for (const [column, label] of labels) {
    const joint = labelledJoint(known, label);
    if (joint !== undefined) joints[joint] = shifted(offsets, column);
  }
  return { sensor, width, joints, labels, ...otherColumns(range(labels[0][0]), rows) };
}

/** For a joint on each row. `rows` are the first, with no title above them. */
export function planFromLabelColumn(rows: readonly Cells[], reading: Reading): TablePlan | undefined {
  const width = widthOf(rows[0].texts), whole = rows.filter(({ texts }) => widthOf(texts) === width);
  if (width > MAX_WIDTH || 2 * whole.length < rows.length) return undefined;
  const labelsIn = (column: number): string[] => [...new Set(whole.map((cells) => cells.text(column)))];
  const namesJoints = (column: number): boolean => {
    const labels = labelsIn(column), first = Number(labels[0]);
    const isCount = labels.length >= 20 && labels.length <= MAX_JOINTS && first <= 1 &&
      labels.every((label, i) =>
        isJointNumber(label) && Number(label) === first + i && whole[i].text(column) === label
      );
    return isCount || labels.filter(isJointName).length >= Math.max(MIN_LABELS, labels.length / 2);
  };
  const name = range(width - 3).findLast(namesJoints);
  if (name === undefined) return undefined;
  const labels = identifyLabels(labelsIn(name), false, reading.sensor), { sensor } = labels;
  const offsets = offsetsOf(whole.slice(0, 200).map(({ texts }) => texts.slice(name + 1, width)), whole[0], sensor);
  const firsts = whole.filter((cells) => cells.text(name) === whole[0].text(name));
  const long = { label: name, labels, columns: shifted(offsets, name) };
  return { sensor, width, joints: [], long, ...otherColumns(range(name), firsts) };
}
