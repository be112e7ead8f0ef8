// Which sensor a table's joints are from, by the names or numbers that it gives them.
import type { Sensor, SensorName } from "../sensors/sensor.ts";
import { MAX_JOINTS, SENSORS, sensorWithCount } from "../sensors/sensors.ts";
import type { Cells } from "./cells.ts";
import { isJointNumber, sensorJointNamed } from "./column-names.ts";

/** MediaPipe Holistic's pose, followed by its face, and perhaps its hands. */
const MIN_HOLISTIC_LANDMARKS = 33 + 21;

export interface JointLabels {
  readonly sensor: Sensor;
  /** The number of the first joint: 0 or 1. */
  readonly first: number;
  /** Whether numbers beyond the sensor's joints are other landmarks, to be left out. */
  readonly hasOthers: boolean;
}

/** `hasVisibility` settles a tie for MediaPipe, and `given` settles any. */
export function identifyLabels(labels: readonly string[], hasVisibility: boolean, given?: SensorName): JointLabels {
  const preferred = SENSORS[given ?? (hasVisibility ? "mediapipe" : "kinect2")];
  const numbers = labels.filter(isJointNumber).map(Number), first = Number(numbers.includes(1) && !numbers.includes(0));
  if (2 * numbers.length <= labels.length) {
    const known = (sensor: Sensor): number =>
      labels.filter((label) => sensorJointNamed(sensor, label) !== undefined).length;
    const sensor = Object.values(SENSORS).reduce((best, each) => known(each) > known(best) ? each : best, preferred);
    return { sensor, first, hasOthers: false };
  }
  const count = numbers.reduce((max, number) => Math.max(max, number)) + 1 - first;
  const hasOthers = preferred.name === "mediapipe" && count >= MIN_HOLISTIC_LANDMARKS;
  // A choice of joints may end at any number, so only a whole set shows its sensor, or a number that no other has.
  const counted = new Set(numbers).size === count || count === MAX_JOINTS ? sensorWithCount(count) : undefined;
  const isGiven = given !== undefined && count <= preferred.joints.length;
  return { sensor: isGiven || hasOthers ? preferred : counted ?? preferred, first, hasOthers };
}

/** Undefined for a name that is not one of the sensor's. A number may be beyond its joints. */
export const labelledJoint = ({ sensor, first }: JointLabels, label: string): number | undefined =>
  isJointNumber(label) ? Number(label) - first : sensorJointNamed(sensor, label);

/** Whether a row is of the body, where the column `part` tells that from the face and the hands. */
export const isPoseRow = (cells: Cells, part: number | undefined): boolean =>
  part === undefined || /^pose(.?landmarks?)?$/i.test(cells.text(part));
