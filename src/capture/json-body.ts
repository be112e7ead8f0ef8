// One body of JSON to a row of floats. kinect2's own spelling is read directly, and any other is normalised to it
// first.
import { PosewireError } from "../errors.ts";
import { BODY_HANDS, BODY_POSITIONS, BODY_STRIDE, JOINT_COUNT } from "../kernels/body-layout.ts";
import { ALL_JOINTS, isId, MAX_ID_LENGTH, MAX_STATE, MIN_STATE, setJoint, setOrientation } from "./body-row.ts";
import { type Fields, invalidField, isAbsent, isFields } from "./fields.ts";
import { type Layout, type SensedBody, SLOT_ID_PREFIX } from "./frame.ts";
import { HandState, isHandState, JOINT_NAMES, JOINTS_WITHOUT_FINGERS } from "./joints.ts";
import {
  bodyOfJoints,
  jointsOfList,
  MIN_JOINTS,
  normalizeBody,
  normalizeJoint,
  normalizeOrientation,
  ORIENTATION_KEYS,
  POSITION_KEYS,
  unquoted,
} from "./layouts/json-shapes.ts";
import { handStateNamed, jointNamed } from "./layouts/names.ts";
import { bodyOfLandmarks } from "./sensors/landmark-frames.ts";
import { otherSensorOf, type PictureGuess, readOwnBody } from "./sensors/own-json.ts";

const ID_KEYS = ["trackingId", "id"] as const;
/** A number that has been rounded on its way here. The JSON reader answers by parsing the ids as text. */
export const ROUNDED_ID = "rounded-id";

// deno-fmt-ignore
const BOOLEANS = new Map<unknown, boolean>([
  [true, true], [1, true], ["true", true], [false, false], [0, false], ["false", false],
]);
const NUMBER_KEYS = [...POSITION_KEYS, ...ORIENTATION_KEYS];

const jointPlace = (place: string, joint: number): string => `${place}, joint ${joint} (${JOINT_NAMES[joint]})`;
const isNumberOrAbsent = (value: unknown): value is number | null | undefined =>
  typeof value === "number" || isAbsent(value);

/** Whether a joint needs no normalising. Its other fields are checked as they are read. */
const isPlain = (joint: unknown): boolean =>
  isFields(joint) && typeof joint.cameraX === "number" && typeof joint.cameraY === "number" &&
  typeof joint.cameraZ === "number" && typeof joint.trackingState !== "string" &&
  typeof joint.orientationW !== "string" && typeof joint.orientationX !== "string" &&
  typeof joint.orientationY !== "string" && typeof joint.orientationZ !== "string";

/** Whose spelling a tracked body has. */
export function layoutOfBody(value: unknown): Layout {
  const joints = isFields(value) ? normalizeBody(value).joints : undefined;
  if (otherSensorOf(joints)) return "json";
  const joint = Object.values(joints ?? {}).find((joint) => isFields(joint) && Object.keys(joint).length > 0) ?? {};
  return "cameraX" in joint ? "kinect2" : "Position" in joint || "Value" in joint ? "csharp" : "json";
}

/** Undefined for an empty slot. `index` is its position among the frame's bodies. */
export function readBody(value: unknown, index: number, frame: number, guess: PictureGuess): SensedBody | undefined {
  if (isAbsent(value) || (value as Fields).tracked === false) return undefined;
  const named = isFields(value) ? normalizeBody(value) : bodyOfJoints(value);
  const body = named && !("joints" in named) ? bodyOfLandmarks(named) ?? named : named;
  if (!body) throw invalidField(`frame ${frame}`, `body ${index}`, value, 'Give an object with "joints"');
  const place = `frame ${frame}, body ${index}`, { tracked } = body, bodyIndex = unquoted(body.bodyIndex);
  if (isAbsent(tracked)) {
    const isHollow = (part: unknown): boolean => isAbsent(part) || typeof part !== "object";
    if (isAbsent(body.joints) ? Object.values(body).every(isHollow) : isEmpty(body.joints)) return undefined;
  } else {
    const isTracked = BOOLEANS.get(typeof tracked === "string" ? unquoted(tracked.toLowerCase()) : tracked);
    if (isTracked === undefined) throw invalidField(place, "tracked", tracked, "Give true or false");
    if (!isTracked) return undefined;
  }
  if (!isAbsent(bodyIndex) && !Number.isSafeInteger(bodyIndex)) {
    throw invalidField(place, "bodyIndex", bodyIndex, "Give a whole number from 0 to 5, or leave it out");
  }

  const slot = (bodyIndex ?? index) as number, sensor = otherSensorOf(body.joints);
  if (sensor) {
    return readOwnBody(sensor, body, place, guess).finish(readId(body, place) ?? `${SLOT_ID_PREFIX}${slot}`, slot);
  }

  const row = new Float32Array(BODY_STRIDE), missing = readJoints(orderJoints(body.joints, place), row, place);
  // C# recorders write all six slots, the empty ones as zeros.
  if (isAbsent(tracked) && row.every((value) => value === 0)) return undefined;
  if (!isAbsent(body.jointOrientations)) readOrientations(body.jointOrientations, row, place);
  row[BODY_HANDS] = readHandState(body, "leftHandState", place);
  row[BODY_HANDS + 1] = readHandState(body, "rightHandState", place);
  return { id: readId(body, place) ?? `${SLOT_ID_PREFIX}${slot}`, slot, row, missing };
}

const isEmpty = (value: unknown): boolean => typeof value === "object" && Object.keys(value!).length === 0;

function readId(body: Fields, place: string): string | undefined {
  const key = ID_KEYS.find((key) => !isAbsent(body[key]));
  if (key === undefined) return undefined;
  const value = body[key];
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new PosewireError(
      ROUNDED_ID,
      `In ${place}, ${key} is ${value}, too long for a number to hold: two people could share it. Give it as a string.`,
    );
  }
  const id = String(typeof value === "string" || typeof value === "bigint" || Number.isFinite(value) ? value : "\0");
  if (!isId(id)) {
    throw invalidField(place, key, value, `Give a string of up to ${MAX_ID_LENGTH} printable characters`);
  }
  // The SDK's id for "nobody" is 0.
  return id === "" || id === "0" ? undefined : id;
}

function readHandState(body: Fields, key: string, place: string): number {
  const value = unquoted(body[key]) ?? HandState.unknown;
  const state = typeof value === "string" ? handStateNamed(value) : value;
  if (typeof state === "number" && isHandState(state)) return state;
  throw invalidField(place, key, value, "Give 0 (unknown), 1 (not tracked), 2 (open), 3 (closed) or 4 (lasso)");
}

/** The joints in the sensor's order, with gaps where some are missing. */
function orderJoints(joints: unknown, place: string, normalize = normalizeJoint): readonly unknown[] {
  if (typeof joints !== "object" || joints === null) {
    throw invalidField(place, "joints", joints, `Give an array of ${JOINT_COUNT} joints, or set "tracked" to false`);
  }
  const isList = Array.isArray(joints), given = isList ? jointsOfList(joints) : Object.values(joints);
  const list = given.every(isPlain) ? given : given.map((joint) => normalize(joint));
  const typeOf = (joint: unknown): unknown => isFields(joint) ? joint.jointType : undefined;
  const isWhole = list.length === JOINT_COUNT || list.length === JOINTS_WITHOUT_FINGERS;
  if (isList && isWhole && list.every((joint, i) => (typeOf(joint) ?? i) === i)) return list;

  const keys = isList ? list.map(typeOf) : Object.keys(joints);
  const unlabelled = keys.some((key, i) => isAbsent(key) && !isAbsent(list[i]));
  if (list.length < MIN_JOINTS || list.length > JOINT_COUNT || (unlabelled && !isWhole)) {
    throw new PosewireError(
      "invalid-frame",
      `In ${place}, there ${list.length === 1 ? "is 1 joint" : `are ${list.length} joints`}, and a Kinect v2 body ` +
        `has ${JOINT_COUNT}. Give all ${JOINT_COUNT} in the sensor's order, with null for any that is missing; or ` +
        "a Kinect v1's 20, Azure Kinect's 32 or MediaPipe's 33.",
    );
  }
  const ordered: unknown[] = [];
  list.forEach((joint, i) => {
    if (isAbsent(joint)) return;
    const key = keys[i] ?? i;
    const type = typeof key === "object" ? undefined : jointNamed(String(key));
    if (type === undefined || ordered[type] !== undefined) {
      const remedy = `Name each joint once, by a number from 0 to ${JOINT_COUNT - 1} or a name such as "spineBase"`;
      throw invalidField(`${place}, joint ${i}`, isList ? "jointType" : "the key", key, remedy);
    }
    ordered[type] = joint;
  });
  return ordered;
}

/** Returns a bit for each joint that is missing. */
function readJoints(joints: readonly unknown[], row: Float32Array, place: string): number {
  let withoutPosition = 0, missing = ALL_JOINTS;
  for (let j = 0; j < joints.length; j++) {
    const joint = joints[j];
    if (isAbsent(joint)) continue;
    if (!isFields(joint)) {
      throw invalidField(jointPlace(place, j), "the joint", joint, "Give an object with x, y and z");
    }
    const { cameraX: x, cameraY: y, cameraZ: z } = joint;
    const { orientationX: qx, orientationY: qy, orientationZ: qz, orientationW: qw } = joint;
    if (
      !isNumberOrAbsent(x) || !isNumberOrAbsent(y) || !isNumberOrAbsent(z) ||
      !isNumberOrAbsent(qx) || !isNumberOrAbsent(qy) || !isNumberOrAbsent(qz) || !isNumberOrAbsent(qw)
    ) {
      const key = NUMBER_KEYS.find((key) => !isNumberOrAbsent(joint[key]))!;
      throw invalidField(jointPlace(place, j), key, joint[key], "Give a number, or null if unknown");
    }
    const state = joint.trackingState ?? 2;
    if (typeof state !== "number" || !(state > -MIN_STATE && state < MAX_STATE)) {
      const remedy = "Give 0 (not tracked), 1 (inferred) or 2 (tracked)";
      throw invalidField(jointPlace(place, j), "trackingState", state, remedy);
    }
    if (state < MIN_STATE) {
      missing &= ~(1 << j);
      continue;
    }

    if (isAbsent(x) || isAbsent(y) || isAbsent(z)) {
      if ((x === undefined || y === undefined || z === undefined) && ++withoutPosition >= MIN_JOINTS) {
        const key = NUMBER_KEYS.find((key) => joint[key] === undefined)!;
        const remedy = "Give each joint's position as cameraX, cameraY and cameraZ, or as x, y and z";
        throw invalidField(jointPlace(place, j), `${key}, as in most of its joints,`, undefined, remedy);
      }
      continue;
    }
    if (!Number.isNaN(x + y + z)) missing &= ~(1 << j);
    if (setJoint(row, j, x, y, z, state)) setOrientation(row, j, qx ?? NaN, qy ?? NaN, qz ?? NaN, qw ?? NaN);
  }
  return missing;
}

/** Quaternions that are kept apart from their joints, as the SDK keeps them. */
function readOrientations(orientations: unknown, row: Float32Array, place: string): void {
  if (isEmpty(orientations)) return;
  orderJoints(orientations, `${place}, JointOrientations`, normalizeOrientation).forEach((joint, j) => {
    if (!isFields(joint) || row[BODY_POSITIONS + 4 * j + 3] === 0) return;
    const [x, y, z, w] = ORIENTATION_KEYS.map((key) => {
      const value = joint[key];
      if (isNumberOrAbsent(value)) return value ?? NaN;
      throw invalidField(jointPlace(place, j), key, value, "Give a number, or null if unknown");
    });
    setOrientation(row, j, x, y, z, w);
  });
}
