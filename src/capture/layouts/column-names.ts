// Which joint a table's column is of, and which of its values, for any sensor.
import { columnKey } from "../../text/table.ts";
import { cachedLookup } from "../cached-lookup.ts";
import type { Sensor } from "../sensors/sensor.ts";
import { ownJointNamed, SENSORS } from "../sensors/sensors.ts";
import { type JointField, jointField, jointNamed } from "./names.ts";

export interface ColumnField {
  /** A `visibility` is a confidence under a name that means something else beside a Kinect v2's joints. */
  readonly field: JointField | "visibility";
  /** Where the name says which of MediaPipe's two sets of landmarks it is from. */
  readonly space: "world" | "image" | undefined;
}

interface JointColumn extends ColumnField {
  /** The joint's name, or its number as the file counts. */
  readonly label: string;
}

const VISIBILITY = /^(visibility|vis|v|c|score|confidencelevel)$/;
const IMAGE = /image|img|norm(ali[sz]ed)?|pixels?|screen|(?<=[xy])(px|2d)$/;
const WORLD = /world|(?<=[xyz])(3d|m)$/;
const PREFIX =
  /^(kinect|skeleton|bod(y|ies)\d*(?=[a-z]{4})|k4abt|mp)?(pose)?(joint(orientation)?s?(type|id)?|landmarks?|keypoints?|(j|lm|l|kp|point|p)(?=\d))?/;

/** A key leaves out what is in brackets, as a unit. An axis or an index there must stay: `PELVIS (x)`, `x[3]`. */
const keyOf = (name: string): string =>
  columnKey(name.replace(/[([]\s*(q?[xyzw]|c|\d+)\s*[)\]]/gi, "$1").replace(/(?<![a-z])w_?(?=[xyz]$)/i, "world"));

function splitSpace(key: string): [rest: string, space: ColumnField["space"]] {
  if (IMAGE.test(key)) return [key.replace(IMAGE, ""), "image"];
  return WORLD.test(key) ? [key.replace(WORLD, ""), "world"] : [key, undefined];
}

const fieldOf = (key: string): ColumnField["field"] | undefined =>
  jointField(key) ?? (VISIBILITY.test(key) ? "visibility" : undefined);

/** NumPy and pandas may write a whole number as `7.0` or `7.000e+00`. */
export const isJointNumber = (label: string): boolean =>
  /^\d{1,3}(\.0+)?$/.test(label) || (/^\d\.\d+e\+0[0-2]$/i.test(label) && Number.isInteger(Number(label)));

/** The index among the sensor's joints of one that is given by name. */
export const sensorJointNamed = (sensor: Sensor, label: string): number | undefined =>
  sensor.name === "kinect2" ? jointNamed(label) : ownJointNamed(sensor, label);

export const isJointName = (label: string): boolean =>
  /^\D/.test(label) && Object.values(SENSORS).some((sensor) => sensorJointNamed(sensor, label) !== undefined);

/** Reads names such as `x`, `world_z` and `visibility`, as a table with a joint on each row has them. */
export function columnField(name: string): ColumnField | undefined {
  const [key, space] = splitSpace(keyOf(name)), field = fieldOf(key);
  return field && { field, space };
}

/** Reads names such as `SpineBase_x`, `Joints.HandLeft.Position.X`, `qw_head`, `PELVIS (c)`, `lm_7_vis` and `z24`. */
export const jointColumn = cachedLookup((_, name): JointColumn | undefined => {
  const [key, space] = splitSpace(keyOf(name)), bare = key.replace(PREFIX, "").replace(/pose(?=\d+$)/, "");
  for (let cut = 1; cut < bare.length; cut++) {
    const head = bare.slice(0, cut), tail = bare.slice(cut);
    for (const [label, rest] of [[head, tail], [tail, head]]) {
      const field = isJointNumber(label) || (!/\d/.test(label.slice(-1)) && isJointName(label))
        ? fieldOf(rest)
        : undefined;
      if (field) return { label, field, space };
    }
  }
  return undefined;
});
