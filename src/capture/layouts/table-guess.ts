// What a table's columns are when nothing names them: the layout under which its rows are a human body.
import { option, PosewireError, quote } from "../../errors.ts";
import { JOINTS_WITHOUT_FINGERS } from "../joints.ts";
import { orGive, type Reading } from "../options.ts";
import type { Sensor } from "../sensors/sensor.ts";
import { SENSORS } from "../sensors/sensors.ts";
import { isInRange, isMirrorImage, kindOfBody, measureBody, uprightness } from "./anatomy.ts";
import { bodyFromCells } from "./body-builder.ts";
import { type Cells, widthOf } from "./cells.ts";
import { kindOfRow, notPositions } from "./not-positions.ts";
import { MAX_OTHER_COLUMNS, otherColumns } from "./other-columns.ts";
import { landmarkSource, positionsIn } from "./plan-fit.ts";
import { type JointColumns, jointColumnsAt, type TablePlan } from "./table-plan.ts";

const patterns = (...lists: string[]): string[][] => lists.map((list) => list.split(","));

/** Quaternions are taken in the order written. The bones show later whether w is first. */
const DEPTH_PATTERNS = patterns(
  "x,y,z",
  "x,y,z,state",
  "state,x,y,z",
  "x,y,z,qx,qy,qz,qw",
  "qx,qy,qz,qw,x,y,z",
  "x,y,z,state,qx,qy,qz,qw",
  "x,y,z,qx,qy,qz,qw,state",
  "state,x,y,z,qx,qy,qz,qw",
  "x,y,z,skip,skip,skip,skip,qx,qy,qz,qw,state",
);
/** MediaPipe's newer API has a presence after the visibility. */
const LANDMARK_PATTERNS = patterns("x,y,z", "x,y,z,state", "x,y,z,state,skip");
export const JOINT_WIDTHS: ReadonlySet<number> = new Set(
  [...DEPTH_PATTERNS, ...LANDMARK_PATTERNS].map(({ length }) => length),
);
const MAX_JUDGED_ROWS = 24;
/** A lead in the share of fitting bones that rules out another order of joints: about two bones. */
const BETTER_FIT = 0.1;

/** A sensor's joints as they come in a row, each as its index among the sensor's own. */
interface JointOrder {
  readonly sensor: Sensor;
  readonly order: readonly number[];
  /** Whether the sides are known only by the body's not being a mirror image. */
  readonly hasUnknownSides?: boolean;
}

const inOrder = (sensor: Sensor, count = sensor.joints.length): JointOrder => (
  { sensor, order: Array.from({ length: count }, (_, joint) => joint) }
);

/** The MSR Action3D set is older than the SDK's order. Those who use it disagree on which side comes first. */
function action3dOrder(...sides: string[]): JointOrder {
  const pairs = (...parts: string[]): string[] => parts.flatMap((part) => sides.map((side) => part + side));
  const names = [
    ...[...pairs("shoulder"), "shoulderCenter", "spine", ...pairs("hip"), "hipCenter"],
    ...[...pairs("elbow", "wrist", "hand", "knee", "ankle", "foot"), "head"],
  ];
  return {
    sensor: SENSORS.kinect1,
    order: names.map((name) => SENSORS.kinect1.joints.indexOf(name)),
    hasUnknownSides: true,
  };
}

const ORDERS = [
  inOrder(SENSORS.kinect2),
  inOrder(SENSORS.kinect2, JOINTS_WITHOUT_FINGERS),
  inOrder(SENSORS.kinect1),
  inOrder(SENSORS.azure),
  inOrder(SENSORS.mediapipe),
  action3dOrder("Left", "Right"),
  action3dOrder("Right", "Left"),
];

const ordersFor = ({ sensor }: Reading): JointOrder[] =>
  ORDERS.filter((order) => !sensor || order.sensor.name === sensor);

interface ColumnGuess extends JointOrder {
  /** How many columns come before the joints, and the values that each joint has. */
  readonly leading: number;
  readonly fields: readonly string[];
}

type JointPlan = Pick<TablePlan, "sensor" | "joints" | "isImage" | "aspect">;

function jointsOf({ leading, fields, order }: ColumnGuess): JointColumns[] {
  const joints: JointColumns[] = [];
  order.forEach((joint, i) => joints[joint] = jointColumnsAt(leading + i * fields.length, fields));
  return joints;
}

/** The body rows that these cells give, leaving out any with a cell that does not fit the plan. */
const rowsUnder = (plan: JointPlan, rows: readonly Cells[]): { cells: Cells; row: Float32Array }[] =>
  rows.flatMap((cells) => {
    try {
      const body = bodyFromCells(cells, plan).finish(undefined);
      return body ? { cells, row: body.row } : [];
    } catch (error) {
      if (!(error instanceof PosewireError)) throw error;
      return [];
    }
  });

function planOf(guess: ColumnGuess, rows: readonly Cells[]): JointPlan {
  const { sensor } = guess, joints = jointsOf(guess);
  if (!sensor.seesDepth) return { sensor, joints, ...landmarkSource(positionsIn({ joints }, rows)) };
  const isFraction = (cells: Cells, column?: number): boolean => Math.abs(cells.numberOrNone(column)! - 0.5) <= 0.5;
  // The MSR sets have a confidence from 0 to 1 there, which their makers say is of no use.
  const hasNoStates = sensor.name === "kinect1" &&
    rows.every((cells) => joints.every(({ state }) => isFraction(cells, state)));
  return { sensor, joints: hasNoStates ? joints.map((joint) => ({ ...joint, state: undefined })) : joints };
}

interface Verdict {
  readonly plan: JointPlan;
  /** Whether most of the rows are a body, and whether most stand before the sensor too. */
  readonly isHuman: boolean;
  readonly isUpright: boolean;
  /** The mean share of bones with their usual proportions. */
  readonly fit: number;
}

function judge(guess: ColumnGuess, rows: readonly Cells[]): Verdict {
  const plan = planOf(guess, rows), { qx, qy, qz, qw } = plan.joints[1]!;
  let judged = 0, human = 0, upright = 0, fit = 0;
  for (const { cells, row } of rowsUnder(plan, rows)) {
    const measures = measureBody(row);
    if (measures) judged++;
    fit += measures?.fit ?? 0;
    if (!measures?.isHuman || (guess.hasUnknownSides && isMirrorImage(row))) continue;
    const size = Math.hypot(...[qx, qy, qz, qw].map((at) => cells.numberOrNone(at) ?? NaN));
    if (size > 0 && Math.abs(size - 1) > 0.05) continue;
    human++;
    // Upside down will do, since that is mended later.
    if (!(Math.abs(uprightness(row)) <= 0.5) && (!guess.sensor.seesDepth || isInRange(row, measures.size))) upright++;
  }
  return { plan, isHuman: 2 * human > judged, isUpright: 2 * upright > judged, fit: fit / judged };
}

interface BareRows {
  /** The first that hold bodies. */
  readonly rows: readonly Cells[];
  readonly width: number;
  /** A row of words above them. */
  readonly header?: Cells;
  /** How many values a joint has, where the rows were made by joining lines. */
  readonly jointWidth?: number;
}

function namingRemedy(header: Cells | undefined, width: number, reading: Reading): string {
  const naming = header
    ? `Line ${header.line} has names such as ${quote(header.text(width >> 1))}, which are no sensor's: change them to`
    : "Add a header with";
  const example = reading.offersOptions ? ", such as time,id:x,y,z,state" : "";
  return `${naming} names like Head_x${orGive(reading, "columns")}${example}.`;
}

/** Tries every sensor's order with every pattern of values, and a few other columns before and after the joints. */
export function guessPlan({ rows, width, header, jointWidth }: BareRows, reading: Reading): TablePlan {
  const judged = rows.filter((_, i) => i % Math.ceil(rows.length / MAX_JUDGED_ROWS) === 0);
  const maxOthers = jointWidth ? 0 : MAX_OTHER_COLUMNS;
  const tried = ordersFor(reading).flatMap((order) =>
    (order.sensor.seesDepth ? DEPTH_PATTERNS : LANDMARK_PATTERNS).flatMap((fields) =>
      Array.from({ length: maxOthers + 1 }, (_, leading) => (
        { ...order, leading, fields, trailing: width - leading - order.order.length * fields.length }
      ))
    )
  ).filter(({ trailing, fields }) =>
    trailing >= 0 && trailing <= maxOthers && fields.length === (jointWidth ?? fields.length)
  );
  const human = tried.map((guess) => ({ ...guess, ...judge(guess, judged) })).filter((guess) => guess.isHuman);
  // Another sensor's order may pass for a person too, but with more bones out of proportion.
  const guesses = human.filter(({ order, fit }) =>
    !human.some((other) => other.order !== order && other.fit > fit + BETTER_FIT)
  );

  // A slip of one column keeps most bones' lengths, but lays the body down. So someone who really lies down is
  // believed only where no column is left over.
  const upright = guesses.filter((guess) => guess.isUpright);
  const fitting = upright.length > 0 ? upright : guesses.filter(({ leading, trailing }) => leading < 2 && !trailing);
  // Where joints have states, a guess that is off by one column gives the same positions. So the one that leaves the
  // fewest columns over wins.
  const [best, next] = fitting.sort((a, b) => a.trailing - b.trailing || a.leading - b.leading);
  const size = jointWidth ? `lines have ${jointWidth}` : `rows have ${width}`;
  const place = `From line ${rows[0].line} on, ${size} values`, remedy = namingRemedy(header, width, reading);
  if (!best) {
    const cells = judged[judged.length >> 1];
    const values = cells.texts.slice(0, width).map((_, column) => cells.numberOrNone(column) ?? 0);
    const bodies = tried.filter(({ sensor }) => sensor.name === "kinect2")
      .flatMap((guess) => rowsUnder(planOf(guess, judged), [cells]));
    const kind = kindOfRow(values, maxOthers) ?? bodies.map(({ row }) => kindOfBody(row)).find(Boolean);
    if (kind) throw notPositions(`${place}, which seem to be`, kind);
    const joints = reading.sensor ? `${SENSORS[reading.sensor].title}'s` : "20, 21, 25, 32 or 33";
    throw new PosewireError(
      "unknown-columns",
      `${place}, and no usual order of ${joints} joints makes them a person. ${remedy}`,
    );
  }
  if (next?.trailing === best.trailing && next.order === best.order) {
    const message = `${place}, which fit both ${best.fields} and ${next.fields} for each joint. ${remedy}`;
    throw new PosewireError("unknown-columns", message);
  }
  const others = Array.from({ length: width }, (_, i) => i).filter((i) =>
    i < best.leading || i >= width - best.trailing
  );
  return { width, ...best.plan, ...otherColumns(others, rows) };
}

/** The plan that the option `columns` describes. The sensor is the first whose joints then make a person. */
export function planFromOption(columns: string, { rows, width }: BareRows, reading: Reading): TablePlan {
  const [fields, leading = []] = columns.split(":").reverse().map((part) => part.split(","));
  const orders = ordersFor(reading),
    needs = ({ order }: JointOrder): number => leading.length + order.length * fields.length;
  const guesses = orders.filter((order) => needs(order) <= width).map((order) => ({
    ...order,
    leading: leading.length,
    fields,
  }));
  const judged = rows.slice(0, MAX_JUDGED_ROWS);
  const guess = guesses.find((guess) => judge(guess, judged).isHuman) ?? guesses[0];
  if (!guess) {
    throw new PosewireError(
      "unknown-columns",
      `Line ${rows[0].line} has ${widthOf(rows[0].texts)} values, and the columns ${columns} need ` +
        `${needs(orders[0])}. Correct the option ${option("columns")}, or leave it out.`,
    );
  }
  const at = (name: string): number | undefined => leading.includes(name) ? leading.indexOf(name) : undefined;
  return { width, ...planOf(guess, judged), time: at("time"), frameNumber: at("frame"), id: at("id") };
}
