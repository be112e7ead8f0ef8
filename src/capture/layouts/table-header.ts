// What a table's columns are, from their names.
import { PosewireError, quote } from "../../errors.ts";
import { columnKey } from "../../text/table.ts";
import { Joint } from "../joints.ts";
import type { Reading } from "../options.ts";
import { landmarkField } from "../sensors/landmark-frames.ts";
import type { Sensor } from "../sensors/sensor.ts";
import { MAX_JOINTS } from "../sensors/sensors.ts";
import { type Cells, widthOf } from "./cells.ts";
import { type ColumnField, columnField, isJointName, isJointNumber, jointColumn } from "./column-names.ts";
import { identifyLabels, isPoseRow, labelledJoint } from "./joint-labels.ts";
import { bodyField, frameField, isDeviceColumn, timeField } from "./names.ts";
import { notPositions } from "./not-positions.ts";
import { positionsIn } from "./plan-fit.ts";
import type { JointColumns, TablePlan } from "./table-plan.ts";

/** Enough for an upper body. */
const MIN_JOINTS = 8;
/** Of both hips together, in metres or in widths of the picture. */
const MAX_HIP_DEPTH = 0.05;
const AXES = ["x", "y", "z"] as const;
const HANDS = [["leftHandState", Joint.handLeft], ["rightHandState", Joint.handRight]] as const;
const JOINT_LABEL = /^(joint|landmark|lm|keypoint|kp|point|bodypart)(type|name|id|index|idx|no|num(ber)?)?$/;
const ANY_LABEL = /^(id|index|idx|name)$/;

type JointPlan = Pick<TablePlan, "sensor" | "joints" | "long">;

const saysVisibility = (name: string): boolean => /vis|(?<![a-z])v(?![a-z])/i.test(name);

/** What each of these columns is read as. Of two sets of x, y and z, one is the position and the other the picture's. */
function rolesOf(columns: readonly (ColumnField | undefined)[], sensor: Sensor): (keyof JointColumns | undefined)[] {
  const spaces = new Set(columns.flatMap((column) => column?.field === "x" ? [column.space] : []));
  const position = (["world", undefined, "image"] as const).find((space) => spaces.has(space));
  return columns.map((column) => {
    if (!column) return undefined;
    const { field, space } = column;
    if (field === "visibility") return sensor.name === "azure" || sensor.name === "mediapipe" ? "state" : undefined;
    if (!(field === "x" || field === "y" || field === "z") || space === position) return field;
    return sensor.seesDepth ? undefined : ({ x: "u", y: "v", z: undefined } as const)[field];
  });
}

/** For a body on each row. Undefined if the names are not of joints. */
function widePlanOf(names: readonly string[], line: number, reading: Reading): JointPlan | undefined {
  const found = names.map((name) => jointColumn(name)), joints: JointColumns[] = [];
  const having = (field: string): string[] => found.flatMap((column) => column?.field === field ? column.label : []);
  const header = `The header in line ${line} names`;
  if (having("x").length < MIN_JOINTS) {
    if (having("qx").length >= MIN_JOINTS) throw notPositions(header, "orientations");
    return undefined;
  }
  if (having("z").length === 0) throw notPositions(`${header} no z, so the table seems to hold`, "pixels");
  const hasVisibility = names.some((name, i) => found[i]?.field === "visibility" && saysVisibility(name)) &&
    !names.some((name) => /(?<![a-z])u(?![a-z])/i.test(name));
  const labels = identifyLabels(having("x"), hasVisibility, reading.sensor), { sensor } = labels;
  const refusal = (fault: string): PosewireError => new PosewireError("invalid-table", `In line ${line}, ${fault}.`);
  // "HandLeftState" is open or closed, unless it is spelled just as the other joints' tracking states are.
  const headState = names[found.findIndex((column) => column?.label === "head" && column.field === "state")] ?? "";
  const isHandState = (name: string): boolean =>
    bodyField(name) !== undefined &&
    headState.replace(/head/i, "") !== name.replace(/hand.?(left|right|[lr](?![a-z]))|(left|right|l|r).?hand/i, "");

  rolesOf(found, sensor).forEach((role, i) => {
    const joint = role && !isHandState(names[i]) ? labelledJoint(labels, found[i]!.label) : undefined;
    if (joint === undefined || (joint >= sensor.joints.length && labels.hasOthers)) return;
    if (joint >= sensor.joints.length) {
      throw refusal(
        `column ${quote(names[i])} is beyond the ${sensor.joints.length} joints of ${sensor.title}. ` +
          "Give a Kinect v1's 20, a Kinect v2's 25, Azure Kinect's 32 or MediaPipe's 33",
      );
    }
    const earlier = (joints[joint] ??= {})[role!];
    if (earlier === undefined) joints[joint][role!] = i;
    else if (role !== "state") {
      const value = `${found[i]!.field} of ${sensor.joints[joint]}`;
      throw refusal(
        `columns ${earlier + 1} and ${i + 1} (${quote(names[i])}) are both ${value}. ` +
          "Remove or rename one, and give each person a row of their own",
      );
    }
  });
  joints.forEach((columns, joint) => {
    const lacking = AXES.find((axis) => columns[axis] === undefined);
    if (!lacking) return;
    throw refusal(`no column is ${lacking} of ${sensor.joints[joint]}. Name x, y and z for each joint, as in "Head_x"`);
  });
  return { sensor, joints };
}

/** For a joint on each row. Undefined unless the names are of x, y and a column that labels the joint. */
function longPlanOf(
  names: readonly string[],
  line: number,
  rows: readonly Cells[],
  reading: Reading,
): JointPlan | undefined {
  const found = names.map(columnField),
    has = (field: string): boolean => found.some((column) => column?.field === field);
  if (!has("x") || !has("y")) return undefined;
  // MediaPipe Holistic numbers the face, each hand and the pose from 0.
  const part = names.findIndex((name, i) => /(type|part)$/i.test(name) && rows.some((cells) => isPoseRow(cells, i)));
  const posed = part < 0 ? rows : rows.filter((cells) => isPoseRow(cells, part));
  const labelsIn = (column: number): string[] =>
    [...new Set(posed.map((cells) => cells.text(column)))].filter((text) => isJointNumber(text) || isJointName(text));
  const named = names.findIndex((name, i) => i !== part && JOINT_LABEL.test(columnKey(name)));
  // An id that comes again and again, with many others between, is a joint's.
  const isLabel = (name: string, i: number): boolean =>
    ANY_LABEL.test(columnKey(name)) && labelsIn(i).length >= MIN_JOINTS && labelsIn(i).length <= MAX_JOINTS;
  const name = named >= 0 ? named : names.findIndex(isLabel), columns: JointColumns = {};
  if (name < 0) return undefined;
  if (!has("z")) throw notPositions(`The header in line ${line} names no z, so the table seems to hold`, "pixels");
  const hasVisibility = names.some((name) => /^vis/i.test(name)) || /^l/i.test(names[name]);
  const labels = identifyLabels(labelsIn(name), hasVisibility, reading.sensor);
  rolesOf(found, labels.sensor).forEach((role, i) => role && (columns[role] ??= i));
  const lacking = AXES.find((axis) => columns[axis] === undefined);
  if (lacking) {
    const message = `In line ${line}, no column is the ${lacking} that goes with ${quote(names[columns.x!])}. Add it.`;
    throw new PosewireError("invalid-table", message);
  }
  return {
    sensor: labels.sensor,
    joints: [],
    long: { label: name, labels, columns, part: part < 0 ? undefined : part },
  };
}

/** Limbs have the same names for every sensor. MediaPipe's have the hips at no depth, and +Y down. */
function areLandmarkLimbs(plan: JointPlan, rows: readonly Cells[]): boolean {
  const bodies = plan.sensor.name === "kinect2" ? positionsIn(plan, rows) : [];
  return bodies.length > 0 && bodies.every((points) => {
    const [left, right, shoulder] = [Joint.hipLeft, Joint.hipRight, Joint.shoulderLeft].map((joint) => points[joint]);
    return !points[Joint.spineBase] && !points[Joint.head] && left && right && shoulder && shoulder[1] < left[1] &&
      Math.abs(left[2] + right[2]) < MAX_HIP_DEPTH;
  });
}

/** Undefined for a row that is no header. `rows` gives the first below it, which show the joints if each has a row. */
export function planFromHeader(
  names: readonly string[],
  line: number,
  rows: readonly Cells[],
  reading: Reading,
): TablePlan | undefined {
  const planFor = (reading: Reading): JointPlan | undefined =>
    widePlanOf(names, line, reading) ?? longPlanOf(names, line, rows, reading);
  let plan = planFor(reading);
  if (!plan) return undefined;
  if (!reading.sensor && areLandmarkLimbs(plan, rows)) plan = planFor({ ...reading, sensor: "mediapipe" })!;
  const find = (test: (name: string, i: number) => unknown): number | undefined => {
    const column = names.findIndex((name, i) => i !== plan.long?.label && test(name, i));
    return column < 0 ? undefined : column;
  };
  const body = (field: string): number | undefined => find((name) => bodyField(name) === field);
  const time = find((name) => timeField(name)?.perSecond) ?? find(timeField);
  const floor = [..."xyzw"].map((axis) =>
    find((name) => columnKey(name).replace(/clip|plane/g, "") === `floor${axis}`)
  );
  return {
    ...plan,
    width: widthOf(names),
    names,
    time,
    perSecond: time === undefined ? undefined : timeField(names[time])!.perSecond,
    frameNumber: find((name) => frameField(name) === "frameNumber"),
    device: find(isDeviceColumn),
    id: body("trackingId") ?? body("id") ?? find((name) => columnKey(name) === "body"),
    slot: body("bodyIndex"),
    tracked: plan.long ? undefined : body("tracked"),
    hands: HANDS.map(([field, joint]) =>
      find((name, i) => bodyField(name) === field && plan.joints[joint]?.state !== i)
    ),
    floor: floor.includes(undefined) ? undefined : floor as number[],
    pictureSize: ["width", "height"].map((side) => find((name) => landmarkField(name) === side)),
  };
}

/** The names of a header on two rows, where a joint's name stands over its first column alone. */
export function joinHeaderRows(upper: readonly string[], lower: readonly string[]): string[] {
  let group = "";
  return lower.map((name, i) => {
    group = upper[i] || group;
    return jointColumn(`${group} ${name}`) ? `${group} ${name}` : name || (upper[i] ?? "");
  });
}
