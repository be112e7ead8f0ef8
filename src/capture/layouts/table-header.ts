// What a table's columns are, from their names.
import { PosewireError, quote } from "../../errors.ts";
import { JOINT_COUNT } from "../../kernels/body-layout.ts";
import { columnKey } from "../../text/table.ts";
import { Joint, JOINT_NAMES } from "../joints.ts";
import { type JointColumns, widthOf } from "./cells.ts";
import { bodyField, frameField, isDeviceColumn, jointColumn, type JointField, jointField, timeField } from "./names.ts";
import { notPositions } from "./not-positions.ts";

/** Where each thing is in a row, by column from 0. */
export interface TablePlan {
  readonly width: number;
  readonly names?: readonly string[];
  /** By joint, for a row that holds a body. */
  readonly joints: readonly (JointColumns | undefined)[];
  /** For a row that holds one joint: the column that names it, and its values. */
  readonly single?: { readonly name: number; readonly columns: JointColumns };
  /** For a row that names its joints: the columns that do, and what each says. */
  readonly labels?: readonly (readonly [column: number, text: string])[];
  readonly time?: number;
  readonly perSecond?: number;
  readonly frameNumber?: number;
  readonly device?: number;
  readonly id?: number;
  readonly slot?: number;
  readonly tracked?: number;
  readonly hands?: readonly (number | undefined)[];
  readonly floor?: readonly number[];
}

/** Enough for an upper body. */
const MIN_JOINTS = 8;
const AXES = ["x", "y", "z"] as const;
const HANDS = [["leftHandState", Joint.handLeft], ["rightHandState", Joint.handRight]] as const;

function jointsOf(names: readonly string[], line: number): JointColumns[] | undefined {
  const found = names.map((name) => jointColumn(name)), joints: JointColumns[] = [];
  const count = (field: JointField): number => found.filter((column) => column?.field === field).length;
  if (count("x") < MIN_JOINTS) {
    if (count("qx") >= MIN_JOINTS) throw notPositions(`The header in line ${line} names`, "orientations");
    return undefined;
  }
  if (count("z") === 0) {
    throw notPositions(`The header in line ${line} names no z, so the table seems to hold`, "pixels");
  }
  // A w beside x, y and z makes the four a quaternion.
  if (
    count("qx") === 0 &&
    names.filter((name) => jointColumn(name.replace(/w(\W*)$/i, "qw$1"))?.field === "qw").length >= MIN_JOINTS
  ) {
    throw notPositions(`The header in line ${line} names`, "orientations");
  }
  const first = Number(!found.some((column) => column?.isNumbered && column.joint === 0));
  const refusal = (fault: string): PosewireError => new PosewireError("invalid-table", `In line ${line}, ${fault}.`);
  // "HandLeftState" is open or closed, unless it is spelled just as the other joints' tracking states are.
  const headState = names[found.findIndex((column) => column?.joint === Joint.head && column.field === "state")] ?? "";
  const isHandState = (name: string): boolean =>
    bodyField(name) !== undefined &&
    headState.replace(/head/i, "") !== name.replace(/hand.?(left|right|[lr](?![a-z]))|(left|right|l|r).?hand/i, "");

  found.forEach((column, i) => {
    if (!column || isHandState(names[i])) return;
    const joint = column.joint - (column.isNumbered ? first : 0), earlier = (joints[joint] ??= {})[column.field];
    if (joint >= JOINT_COUNT) {
      throw refusal(
        `column ${quote(names[i])} is beyond a Kinect v2's ${JOINT_COUNT} joints. Give a Kinect v2 recording`,
      );
    }
    if (earlier === undefined) joints[joint][column.field] = i;
    else if (column.field !== "state") {
      throw refusal(
        `columns ${earlier + 1} and ${i + 1} (${quote(names[i])}) are both ${column.field} of ${JOINT_NAMES[joint]}. ` +
          "Remove or rename one, and give each person a row of their own",
      );
    }
  });
  joints.forEach((columns, joint) => {
    const lacking = AXES.find((axis) => columns[axis] === undefined);
    if (!lacking) return;
    throw refusal(`no column is ${lacking} of ${JOINT_NAMES[joint]}. Name x, y and z for each joint, as in "Head_x"`);
  });
  return joints;
}

function singleOf(names: readonly string[]): TablePlan["single"] {
  const name = names.findIndex((name) => /^joint(type|name|id|index)?$/.test(columnKey(name))),
    columns: JointColumns = {};
  names.forEach((name, i) => {
    const field = jointField(name);
    if (field) columns[field] ??= i;
  });
  return name >= 0 && AXES.every((axis) => axis in columns) ? { name, columns } : undefined;
}

/** Undefined for a row that is no header. */
export function planFromHeader(names: readonly string[], line: number): TablePlan | undefined {
  const joints = jointsOf(names, line), single = joints ? undefined : singleOf(names);
  if (!joints && !single) return undefined;
  const find = (test: (name: string, i: number) => unknown): number | undefined => {
    const column = names.findIndex(test);
    return column < 0 ? undefined : column;
  };
  const body = (field: string): number | undefined => find((name) => bodyField(name) === field);
  const time = find((name) => timeField(name)?.perSecond) ?? find(timeField);
  const floor = [..."xyzw"].map((axis) =>
    find((name) => columnKey(name).replace(/clip|plane/g, "") === `floor${axis}`)
  );
  return {
    width: widthOf(names),
    names,
    joints: joints ?? [],
    single,
    time,
    perSecond: time === undefined ? undefined : timeField(names[time])!.perSecond,
    frameNumber: find((name) => frameField(name) === "frameNumber"),
    device: find(isDeviceColumn),
    id: body("trackingId") ?? body("id") ?? find((name) => columnKey(name) === "body"),
    slot: body("bodyIndex"),
    tracked: single ? undefined : body("tracked"),
    hands: HANDS.map(([field, joint]) => find((name, i) => bodyField(name) === field && joints?.[joint]?.state !== i)),
    floor: floor.includes(undefined) ? undefined : floor as number[],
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
