// The JSON bodies of sensors other than the Kinect v2.
import { PosewireError } from "../../errors.ts";
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import { type Fields, invalidField, isAbsent, isFields } from "../fields.ts";
import { components, jointsOfList, normalizeJoint, unquoted } from "../layouts/json-shapes.ts";
import { aliasLookup } from "../layouts/names.ts";
import { OwnBody } from "./own-body.ts";
import type { Sensor } from "./sensor.ts";
import { ownJointNamed, SENSORS, sensorWithCount, sensorWithNames } from "./sensors.ts";

const CONFIDENCE_KEY = aliasLookup({ confidence: "confidenceLevel conf visibility score" });
const CONFIDENCE_WORDS = ["none", "low", "medium", "high"];
const POSITION = ["cameraX", "cameraY", "cameraZ"];
const ORIENTATION = ["orientationX", "orientationY", "orientationZ", "orientationW"];
/** In metres: MediaPipe's world landmarks have the hips' middle at the origin. */
const MAX_HIP_OFFSET = 0.15;

/** A body's joints, each with the key or label that it came under, or else its place in the list. */
function entriesOf(joints: object): [label: string, joint: unknown][] {
  if (!Array.isArray(joints)) return Object.entries(joints);
  return jointsOfList(joints).map((joint, i) => {
    const normal = isFields(joint) ? normalizeJoint(joint) as Fields : undefined;
    return [String(normal?.jointType ?? i), joint];
  });
}

/** Undefined for the solver's own joints: a Kinect v2's, or any sensor's as a take stores them. */
export function otherSensorOf(joints: unknown): Sensor | undefined {
  if (typeof joints !== "object" || joints === null) return undefined;
  const count = Array.isArray(joints) ? jointsOfList(joints).length : Object.keys(joints).length;
  if (count === SENSORS.kinect2.joints.length) return undefined;
  const labels = entriesOf(joints).map(([label]) => label), isNumbered = labels.every((label) => /\d$/.test(label));
  const inOrder = isNumbered && labels.every((label) => Number(/\d+$/.exec(label)) < count);
  const sensor = isNumbered ? inOrder ? sensorWithCount(count) : undefined : sensorWithNames(labels);
  return sensor?.name === "kinect2" ? undefined : sensor;
}

function numbersOf(joint: Fields, keys: readonly string[], place: string): number[] {
  return keys.map((key) => {
    const value = joint[key] ?? NaN;
    if (typeof value === "number") return value;
    throw invalidField(place, key.replace("camera", "").toLowerCase(), value, "Give a number, or null if unknown");
  });
}

function confidenceOf(given: unknown, joint: Fields, { maxConfidence }: Sensor, place: string): number | undefined {
  const key = isFields(given) ? Object.keys(given).find(CONFIDENCE_KEY) : undefined;
  const written = key === undefined ? joint.trackingState : unquoted((given as Fields)[key]);
  const word = typeof written === "string"
    ? CONFIDENCE_WORDS.findIndex((it) => written.toLowerCase().endsWith(it))
    : -1;
  const value = word >= 0 ? word : written;
  if (isAbsent(value) || (typeof value === "number" && value >= 0 && value <= maxConfidence)) return value ?? undefined;
  throw invalidField(place, key ?? "the confidence", written, `Give a number from 0 to ${maxConfidence}`);
}

/** Visits each joint that is there, under kinect2's keys and as it was given. */
function eachJoint(
  sensor: Sensor,
  joints: object,
  place: string,
  visit: (index: number, joint: Fields, given: unknown, place: string) => void,
): void {
  const seen = new Set<number>();
  entriesOf(joints).forEach(([label, given], i) => {
    const index = /\d$/.test(label) ? Number(/\d+$/.exec(label)) : ownJointNamed(sensor, label);
    if (index === undefined || index >= sensor.joints.length || seen.has(index)) {
      const remedy = `Name each of ${sensor.title}'s joints once, or give them in its order`;
      throw invalidField(`${place}, joint ${i}`, "the name", label, remedy);
    }
    seen.add(index);
    if (isAbsent(given)) return;
    const joint = normalizeJoint(given), at = `${place}, joint ${index} (${sensor.joints[index]})`;
    if (!isFields(joint)) throw invalidField(at, "the joint", given, "Give an object with x, y and z");
    visit(index, joint, given, at);
  });
}

/** Takes `joints`, and any `jointOrientations` (w first in a list), `imageJoints`, `width` and `height`. */
export function readOwnBody(sensor: Sensor, body: Fields, place: string): OwnBody {
  const own = new OwnBody(sensor), hips: vec3.Vec3[] = [];
  eachJoint(sensor, body.joints as object, place, (index, joint, given, at) => {
    const position = vec3.read(numbersOf(joint, POSITION, at));
    own.setJoint(index, position, confidenceOf(given, joint, sensor, at));
    own.setOrientation(index, quat.read(numbersOf(joint, ORIENTATION, at)));
    if (sensor.joints[index].startsWith("hip")) hips.push(position);
  });
  if (!sensor.seesDepth && hips.length === 2 && vec3.length(vec3.lerp(hips[0], hips[1], 0.5)) > MAX_HIP_OFFSET) {
    throw imageLandmarksOnly(place);
  }
  if (Array.isArray(body.jointOrientations)) {
    body.jointOrientations.slice(0, sensor.joints.length).forEach((given, index) => {
      const [a, b, c, d] = components(given)?.map((value) => typeof value === "number" ? value : NaN) ?? [];
      own.setOrientation(index, Array.isArray(given) ? [b, c, d, a] : [a, b, c, d]);
    });
  }
  const [width, height] = [body.width, body.height].map((size) => typeof size === "number" && size > 0 ? size : NaN);
  own.aspect = width / height || undefined;
  if (typeof body.imageJoints === "object" && body.imageJoints !== null) {
    const points: [number, number, number][] = [];
    eachJoint(sensor, body.imageJoints, `${place}, image landmarks`, (index, joint, _, at) => {
      const [u, v] = numbersOf(joint, POSITION.slice(0, 2), at);
      points.push([index, u, v]);
    });
    // Pixels without the picture's size say nothing of where its middle is.
    const arePixels = points.filter(([, u, v]) => Math.abs(u) + Math.abs(v) > 20).length > points.length / 2;
    for (const [index, u, v] of points) own.setInPicture(index, arePixels ? u / width : u, arePixels ? v / height : v);
  }
  return own;
}

export const imageLandmarksOnly = (place: string): PosewireError =>
  new PosewireError(
    "not-a-body",
    `In ${place}, the landmarks appear to be MediaPipe's image landmarks, whose depth is not to scale. ` +
      "Record its world landmarks (pose_world_landmarks) too.",
  );
