// What people call joints, their fields, states and times, in JSON keys and column names alike.
import { columnKey } from "../../text/table.ts";
import { cachedLookup } from "../cached-lookup.ts";
import { HandState, Joint, JOINT_NAMES } from "../joints.ts";
import { UNITS_PER_SECOND } from "../options.ts";
import { spellingsOf } from "../sensors/sensors.ts";

/** A lookup from a name, or any of its space-separated aliases, to the name. */
export function aliasLookup<K extends string>(aliases: Record<K, string>): (name: string) => K | undefined {
  const words = new Map(
    (Object.keys(aliases) as K[]).flatMap((name) =>
      [name, ...aliases[name].split(" ")].filter(Boolean).map((word) => [columnKey(word), name])
    ),
  );
  return cachedLookup((key) => words.get(key));
}

const JOINT_BY_NAME = new Map<string, number>([
  ...JOINT_NAMES.flatMap((name, i) => spellingsOf(name).map((spelling): [string, number] => [spelling, i])),
  ["hipcenter", Joint.spineBase],
  ["basespine", Joint.spineBase],
  ["midspine", Joint.spineMid],
  ["shouldercenter", Joint.spineShoulder],
  ["shoulderspine", Joint.spineShoulder],
]);

/** A joint's index from its name, or from the index as text. */
export const jointNamed = cachedLookup((key, name) => {
  const bare = key.replace(/^joint(type)?/, "");
  if (!/^\d+$/.test(bare)) return JOINT_BY_NAME.get(bare);
  return Number(bare) < JOINT_NAMES.length && !/[-.]/.test(name) ? Number(bare) : undefined;
});

export type JointField = "x" | "y" | "z" | "qx" | "qy" | "qz" | "qw" | "state" | "inferred";

const FIELDS: readonly (readonly [RegExp, string])[] = [
  [/^(?:camera(?:space)?|cam|pos(?:ition)?|world|3d|p)?([xyz])(?:pos(?:ition)?|3d|mm|cm|m)?$/, "$1"],
  [/^(?:q|quat(?:ernion)?|o|ori(?:ent(?:ation)?)?|rot(?:ation)?)q?([xyzw])$/, "q$1"],
  [/^(?:(?:track(?:ing|ed)?)?stat(?:e|us)|tracked|tracking|conf(?:idence)?|s|ts)$/, "state"],
  [/^(?:is)?inferred$/, "inferred"],
];

export const jointField = cachedLookup((key) => {
  const rule = FIELDS.find(([pattern]) => pattern.test(key));
  return rule && key.replace(rule[0], rule[1]) as JointField;
});

const STATES = new Map(Object.entries({ nottracked: 0, false: 0, inferred: 1, tracked: 2, true: 2 }));
const HAND_STATES = new Map(Object.entries(HandState).map(([word, state]) => [word.toLowerCase(), state as number]));

export const trackingStateNamed = cachedLookup((key) => STATES.get(key.replace(/^trackingstate/, "")));
export const handStateNamed = cachedLookup((key) => HAND_STATES.get(key.replace(/^handstate/, "")));

const CONFIDENCE_WORDS = ["none", "low", "medium", "high"];

/** An Azure Kinect's level from 0 to 3, from a word such as `low` or `K4ABT_JOINT_CONFIDENCE_MEDIUM`. */
export function confidenceNamed(text: string): number | undefined {
  const level = CONFIDENCE_WORDS.findIndex((word) => text.toLowerCase().endsWith(word));
  return level < 0 ? undefined : level;
}

/** The fields of a body, under kinect2's names. */
export const bodyField = aliasLookup({
  joints: "jointPositions jointPositions3D skeletonJoints",
  jointOrientations: "orientations jointRotations",
  jointConfidences: "confidences confidenceLevels jointConfidence jointConfidenceLevels jointPrecisions",
  tracked: "isTracked",
  trackingId: "bodyId bodyIdx poseId personId skeletonId userId playerId bodyTrackingId",
  id: "person",
  bodyIndex: "slot",
  leftHandState: "handLeftState handStateLeft lHandState handLState handStateL",
  rightHandState: "handRightState handStateRight rHandState handRState handStateR",
});

/** The fields of a frame, likewise. Its time is apart, in `timeField`. */
export const frameField = aliasLookup({
  bodies: "skeletons people persons users bodyData",
  floorClipPlane: "floorPlane",
  frameNumber: "frame frameIdx frameIndex frameId frameNo frameNum frameCount",
  deviceId:
    "kinectId sensorId cameraId camId deviceIndex kinectIndex sensorIndex cameraIndex deviceSerial serialNumber",
});

/** Whether a column says which of several sensors a row is from. */
export const isDeviceColumn = (name: string): boolean =>
  /^((kinect|sensor|device|cam(era)?)(id|index|idx|no|num(ber)?|name|ip|serial(number)?)?|serial(no|number))$/
    .test(columnKey(name));

const TIME_NAME =
  /^(?:(?:record|relative|rel|elapsed|frame|body|skeleton|tracker|capture|video|kinect|sensor|device|unix|system|date)?time(?:stamp|span|code)?|t|ts|elapsed)$/;
const TIME_UNITS: readonly (readonly [RegExp, number])[] = [
  [/(in)?(ms|msecs?|millis(econds?)?)$/, UNITS_PER_SECOND.ms],
  [/(in)?([uμ]s|usecs?|micros(econds?)?)$/, UNITS_PER_SECOND.us],
  [/(ticks|100ns)$/, UNITS_PER_SECOND.ticks],
  [/(in)?(ns|nanos(econds?)?)$/, UNITS_PER_SECOND.ns],
  [/(in)?(s|secs?|seconds?)$/, UNITS_PER_SECOND.s],
];

/** For the name of a time, its units in a second if the name says: `Time (ms)` does, and `timestamp` does not. */
export const timeField = cachedLookup((key, name): { perSecond: number | undefined } | undefined => {
  // Kinectron's.
  if (key === "recordtimestamp") return { perSecond: UNITS_PER_SECOND.ms };
  const whole = columnKey(name.replace(/[()[\]]/g, ""));
  if (TIME_NAME.test(whole)) return { perSecond: undefined };
  for (const [unit, perSecond] of TIME_UNITS) {
    const stem = whole.replace(unit, "");
    if (stem === whole) continue;
    // A unit alone names a time too, but for "s", "us" and "ns", which could be anything.
    if (stem ? TIME_NAME.test(stem) : /^(ms|\w{3,})$/.test(whole)) return { perSecond };
  }
  return TIME_NAME.test(key) ? { perSecond: undefined } : undefined;
});
