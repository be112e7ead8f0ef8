// The JSON bodies of sensors other than the Kinect v2.
import { PosewireError } from "../../errors.ts";
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import { describe, type Fields, invalidField, isAbsent, isFields } from "../fields.ts";
import {
  areImageLandmarks,
  areInPixels,
  asShares,
  type PictureShape,
  setFromPicture,
} from "../layouts/image-landmarks.ts";
import {
  components,
  jointsOfList,
  MIN_JOINTS,
  normalizeJoint,
  ORIENTATION_KEYS,
  POSITION_KEYS,
  unquoted,
} from "../layouts/json-shapes.ts";
import { aliasLookup, confidenceNamed } from "../layouts/names.ts";
import { notPositions } from "../layouts/not-positions.ts";
import { OwnBody } from "./own-body.ts";
import type { Sensor } from "./sensor.ts";
import { ownJointNamed, SENSORS, sensorWithCount, sensorWithNames } from "./sensors.ts";

const confidenceField = aliasLookup({ confidence: "confidenceLevel conf visibility score" });

const numberAtEnd = (label: string): number | undefined => /\d$/.test(label) ? Number(/\d+$/.exec(label)) : undefined;

/** A body's joints, each with the key or label that it came under, or else its place in the list. */
function entriesOf(joints: object): [label: string, joint: unknown][] {
  if (!Array.isArray(joints)) return Object.entries(joints);
  return jointsOfList(joints).map((joint, i) => {
    const label = (isFields(joint) ? (normalizeJoint(joint) as Fields).jointType : undefined) ?? i;
    return [typeof label === "object" ? describe(label) : String(label), joint];
  });
}

/** Undefined for the solver's own joints: a Kinect v2's, or any sensor's as a take stores them. */
export function otherSensorOf(joints: unknown): Sensor | undefined {
  if (typeof joints !== "object" || joints === null) return undefined;
  const count = Array.isArray(joints) ? jointsOfList(joints).length : Object.keys(joints).length;
  if (count === SENSORS.kinect2.joints.length) return undefined;
  const labels = entriesOf(joints).map(([label]) => label), numbers = labels.map(numberAtEnd);
  if (numbers.every((number) => number !== undefined)) {
    return numbers.every((number) => number < count) ? sensorWithCount(count) : undefined;
  }
  const sensor = sensorWithNames(labels);
  return sensor.name === "kinect2" ? undefined : sensor;
}

function numbersOf(joint: Fields, keys: readonly string[], place: string): number[] {
  return keys.map((key) => {
    const value = joint[key] ?? NaN;
    if (typeof value === "number") return value;
    throw invalidField(place, key.replace("camera", "").toLowerCase(), value, "Give a number, or null if unknown");
  });
}

function confidenceOf(given: unknown, joint: Fields, { maxConfidence }: Sensor, place: string): number | undefined {
  const key = isFields(given) ? Object.keys(given).find(confidenceField) : undefined;
  const written = key === undefined ? joint.trackingState : unquoted((given as Fields)[key]);
  const value = (typeof written === "string" ? confidenceNamed(written) : undefined) ?? written;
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
    const index = numberAtEnd(label) ?? ownJointNamed(sensor, label);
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

/** What the bodies of one recording share, where they have only image landmarks. */
export interface PictureGuess {
  /** Undefined for a live frame, which has no others to show the picture's shape. */
  readonly shape: PictureShape | undefined;
  isUsed: boolean;
}

/** Takes `joints`, and any `jointOrientations`, `jointConfidences`, `imageJoints`, `width` and `height`. */
export function readOwnBody(sensor: Sensor, body: Fields, place: string, guess: PictureGuess): OwnBody {
  const own = new OwnBody(sensor), positions: vec3.Vec3[] = [], confidences: (number | undefined)[] = [];
  const listed = (key: string): readonly unknown[] => Array.isArray(body[key]) ? body[key] : [];
  let withoutPosition = 0;
  eachJoint(sensor, body.joints as object, place, (index, joint, given, at) => {
    const position = vec3.read(numbersOf(joint, POSITION_KEYS, at)), level = listed("jointConfidences")[index];
    const lacking = POSITION_KEYS.find((key) => joint[key] === undefined);
    if (lacking && ++withoutPosition === MIN_JOINTS) {
      const key = `${lacking.at(-1)!.toLowerCase()}, as in most of its joints,`;
      throw invalidField(at, key, undefined, "Give each joint's position in 3D, as x, y and z");
    }
    if (position.every(Number.isFinite) && position.some(Boolean)) positions[index] = position;
    confidences[index] = confidenceOf(isAbsent(level) ? given : { confidence: level }, joint, sensor, at);
    const apart = components(listed("jointOrientations")[index])?.map((part) => typeof part === "number" ? part : NaN);
    own.setOrientation(index, quat.read(apart ?? numbersOf(joint, ORIENTATION_KEYS, at)));
  });
  const [width, height] = [body.width, body.height].map((size) => typeof size === "number" && size > 0 ? size : NaN);
  own.aspect = width / height || undefined;
  if (!sensor.seesDepth && areImageLandmarks(positions)) {
    if (!own.aspect && areInPixels(positions)) throw notPositions(`In ${place}, the landmarks are`, "pixels");
    const picture = asShares(positions, width, height);
    guess.isUsed = true;
    setFromPicture(own, picture, confidences, own.aspect ?? guessAspect(picture, guess, place));
    return own;
  }
  positions.forEach((position, index) => own.setJoint(index, position, confidences[index]));
  if (typeof body.imageJoints === "object" && body.imageJoints !== null) {
    const picture: vec3.Vec3[] = [];
    eachJoint(sensor, body.imageJoints, `${place}, image landmarks`, (index, joint, _, at) => {
      picture[index] = vec3.read([...numbersOf(joint, POSITION_KEYS.slice(0, 2), at), 0]);
    });
    asShares(picture, width, height).forEach(([u, v], index) => own.setInPicture(index, u, v));
  }
  return own;
}

function guessAspect(picture: readonly vec3.Vec3[], { shape }: PictureGuess, place: string): number {
  shape?.observe(picture);
  if (shape) return shape.best.aspect;
  throw new PosewireError(
    "not-a-body",
    `In ${place}, the landmarks appear to be MediaPipe's image landmarks, whose depth is not to scale. ` +
      "Send its world landmarks (pose_world_landmarks) too, or else the picture's width and height.",
  );
}
