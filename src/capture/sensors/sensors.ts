// Every sensor's table, and which of them a recording's joints are from.
import { cachedLookup } from "../cached-lookup.ts";
import { AZURE } from "./azure.ts";
import { KINECT1, KINECT2 } from "./kinect.ts";
import { MEDIAPIPE } from "./mediapipe.ts";
import type { Sensor, SensorName } from "./sensor.ts";

export const SENSORS: Readonly<Record<SensorName, Sensor>> = {
  kinect2: KINECT2,
  kinect1: KINECT1,
  azure: AZURE,
  mediapipe: MEDIAPIPE,
};

export const MAX_JOINTS: number = Math.max(...Object.values(SENSORS).map(({ joints }) => joints.length));

export const sensorOf = ({ sensor = "kinect2" }: { readonly sensor?: SensorName }): Sensor => SENSORS[sensor];

export const isSensorName = (value: unknown): value is SensorName =>
  typeof value === "string" && Object.hasOwn(SENSORS, value);

/** The ways in which a joint's name is written, as column keys: with its side before or after, whole or as a letter. */
export function spellingsOf(joint: string): string[] {
  const [, part, side] = /^(.*?)(left|right|)$/.exec(joint.toLowerCase())!;
  return side ? [part + side, side + part, part + side[0], side[0] + part] : [part];
}

/** The first is an early Azure SDK's, and the second pyKinectAzure's. */
const RESPELLINGS: Readonly<Record<string, string>> = { naval: "navel", rigth: "right", centre: "center" };

function jointLookup({ joints }: Sensor): (name: string) => number | undefined {
  const bySpelling = new Map(joints.flatMap((joint, i) => spellingsOf(joint).map((spelling) => [spelling, i])));
  return cachedLookup((key) => {
    const bare = key.replace(/^(k4abtjoint|nuiskeletonposition|poselandmark|jointtype|jointid)/, "");
    return bySpelling.get(bare.replace(/naval|rigth|centre/, (word) => RESPELLINGS[word]));
  });
}

const JOINT_LOOKUPS = new Map(Object.values(SENSORS).map((sensor) => [sensor, jointLookup(sensor)]));

/** The index of one of the sensor's joints, from a name such as `SPINE_NAVEL`, `K4ABT_JOINT_NECK` or `left_heel`. */
export const ownJointNamed = (sensor: Sensor, name: string): number | undefined => JOINT_LOOKUPS.get(sensor)!(name);

export const sensorWithCount = (joints: number): Sensor | undefined =>
  Object.values(SENSORS).find((sensor) => sensor.joints.length === joints);

/** The sensor that has the most of these names. In a tie, it is the Kinect v2. */
export function sensorWithNames(names: readonly string[]): Sensor {
  const known = (sensor: Sensor): number => names.filter((name) => ownJointNamed(sensor, name) !== undefined).length;
  return Object.values(SENSORS).reduce((best, sensor) => known(sensor) > known(best) ? sensor : best);
}
