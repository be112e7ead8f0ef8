// Joint positions as a table: a row per person and frame, and for each joint its raw and cleaned place and its state.
import { JOINT_NAMES } from "../capture/joints.ts";
import { JointState, type LocatedPerson, type RoomFrame, roundMetres, roundSeconds } from "../solve/room/frame.ts";
import { csvPieces, personCell } from "./csv.ts";
import { type ExportedFile, utf8 } from "./writer.ts";

const STATES = {
  [JointState.lost]: "",
  [JointState.filled]: "filled",
  [JointState.inferred]: "inferred",
  [JointState.measured]: "measured",
} as Readonly<Record<number, string>>;
/** Metres. A cleaned joint that is further from the raw one owes more to other frames than to its own. */
const MAX_CORRECTION = 0.05;

const SUFFIXES = ["x_raw", "y_raw", "z_raw", "x_clean", "y_clean", "z_clean", "state"];
const COLUMNS = JOINT_NAMES.flatMap((name) => SUFFIXES.map((suffix) => `${name}_${suffix}`));
const HEADING = `time,person,slot,grip_left,grip_right,${COLUMNS.join(",")}\n`;

const cells = (row: Float32Array, at: number): string =>
  `,${roundMetres(row[at])},${roundMetres(row[at + 1])},${roundMetres(row[at + 2])}`;

function rowOf(time: number, { id, slot, hands, raw, joints, states }: LocatedPerson): string {
  let line = `${roundSeconds(time)},${personCell(id)},${slot},${hands.left},${hands.right}`;
  states.forEach((state, joint) => {
    const at = 4 * joint, hasRaw = raw[at + 3] > 0;
    const squared = (joints[at] - raw[at]) ** 2 + (joints[at + 1] - raw[at + 1]) ** 2 +
      (joints[at + 2] - raw[at + 2]) ** 2;
    const isReplaced = state === JointState.measured && !(hasRaw && squared < MAX_CORRECTION ** 2);
    line += `${hasRaw ? cells(raw, at) : ",,,"}${state === JointState.lost ? ",,," : cells(joints, at)}`;
    line += `,${STATES[isReplaced ? JointState.filled : state]}`;
  });
  return `${line}\n`;
}

export function writeJointsCsv(batches: AsyncIterable<readonly RoomFrame[]>): ExportedFile[] {
  const rowsOf = ({ time, people }: RoomFrame): string[] =>
    people.filter(({ isInView }) => isInView).map((person) => rowOf(time, person));
  return [{ bytes: utf8(csvPieces(HEADING, batches, rowsOf)) }];
}
