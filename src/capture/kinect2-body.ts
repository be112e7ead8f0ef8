// One body of kinect2 JSON to a row of floats.
import { PosewireError } from "../errors.ts";
import {
  BODY_HANDS,
  BODY_ORIENTATIONS,
  BODY_POSITIONS,
  BODY_STRIDE,
  INFERRED,
  JOINT_COUNT,
  TRACKED,
} from "../kernels/body-layout.ts";
import { type Fields, firstKey, invalidField, isAbsent, isFields } from "./fields.ts";
import { type SensedBody, SLOT_ID_PREFIX, type Warn } from "./frame.ts";
import { HandState, JOINT_NAMES } from "./joints.ts";

export const ID_KEYS = ["trackingId", "TrackingId", "trackingID", "tracking_id", "id"] as const;
/** A number that has been rounded on its way here. The JSON reader answers by parsing the ids as text. */
export const ROUNDED_ID = "rounded-id";

const LONGEST_ID = 64;
/** With fewer entries than this, a body is a mistake and not a person with gaps. */
const FEWEST_JOINTS = 15;
/** The sensor's order without hand tips and thumbs. */
const JOINTS_WITHOUT_FINGERS = 21;
/** Metres. The sensor sees 8 m at best. */
const FARTHEST = 100;

const JOINT_BY_KEY = new Map(JOINT_NAMES.flatMap((name, i) => [[name.toLowerCase(), i], [String(i), i]]));
const HAND_STATE_BY_WORD = new Map(Object.entries(HandState).map(([word, state]) => [word.toLowerCase(), state]));
const NUMBER_KEYS = ["cameraX", "cameraY", "cameraZ", "orientationX", "orientationY", "orientationZ", "orientationW"];

const jointPlace = (place: string, joint: number): string => `${place}, joint ${joint} (${JOINT_NAMES[joint]})`;
const isNumberOrAbsent = (value: unknown): value is number | null | undefined =>
  typeof value === "number" || isAbsent(value);

/** Undefined for an empty slot. `index` is its position among the frame's bodies. */
export function readBody(body: unknown, index: number, frame: number, warn: Warn): SensedBody | undefined {
  if (isAbsent(body)) return undefined;
  if (!isFields(body)) throw invalidField(`frame ${frame}`, `body ${index}`, body, 'Give an object with "joints"');
  const { tracked, bodyIndex } = body;
  if (tracked === false || tracked === 0) return undefined;
  const place = `frame ${frame}, body ${index}`;
  if (isAbsent(tracked)) {
    if (isAbsent(body.joints) && Object.values(body).every((value) => isAbsent(value) || typeof value !== "object")) {
      return undefined;
    }
  } else if (tracked !== true && tracked !== 1) throw invalidField(place, "tracked", tracked, "Give true or false");
  if (!isAbsent(bodyIndex) && !Number.isSafeInteger(bodyIndex)) {
    throw invalidField(place, "bodyIndex", bodyIndex, "Give a whole number from 0 to 5, or leave it out");
  }

  const row = new Float32Array(BODY_STRIDE);
  readJoints(orderJoints(body.joints, place), row, place, warn);
  row[BODY_HANDS] = readHandState(body, "leftHandState", place);
  row[BODY_HANDS + 1] = readHandState(body, "rightHandState", place);
  const slot = (bodyIndex ?? index) as number;
  return { id: readId(body, place) ?? `${SLOT_ID_PREFIX}${slot}`, slot, row };
}

function readId(body: Fields, place: string): string | undefined {
  const key = firstKey(body, ID_KEYS);
  if (key === undefined) return undefined;
  const value = body[key];
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new PosewireError(
      ROUNDED_ID,
      `In ${place}, ${key} is ${value}, too long for a number to hold: two people could share it. Give it as a string.`,
    );
  }
  const id = String(typeof value === "string" || typeof value === "bigint" || Number.isFinite(value) ? value : "\0");
  if (id.length > LONGEST_ID || /\p{Cc}/u.test(id)) {
    throw invalidField(place, key, value, `Give a string of up to ${LONGEST_ID} printable characters`);
  }
  // The SDK's id for "nobody" is 0.
  return id === "" || id === "0" ? undefined : id;
}

function readHandState(body: Fields, key: string, place: string): number {
  const value = body[key] ?? HandState.unknown;
  const state = typeof value === "string" ? HAND_STATE_BY_WORD.get(value.toLowerCase()) : value;
  if (typeof state === "number" && Number.isInteger(state) && state >= 0 && state <= HandState.lasso) return state;
  throw invalidField(place, key, value, "Give 0 (unknown), 1 (not tracked), 2 (open), 3 (closed) or 4 (lasso)");
}

/** The joints in the sensor's order, with gaps where some are missing. */
function orderJoints(joints: unknown, place: string): readonly unknown[] {
  if (typeof joints !== "object" || joints === null) {
    throw invalidField(place, "joints", joints, `Give an array of ${JOINT_COUNT} joints, or set "tracked" to false`);
  }
  const isList = Array.isArray(joints), list: unknown[] = isList ? joints : Object.values(joints);
  const typeOf = (joint: unknown): unknown => isFields(joint) ? joint.jointType : undefined;
  const isWhole = list.length === JOINT_COUNT || list.length === JOINTS_WITHOUT_FINGERS;
  if (isList && isWhole && list.every((joint, i) => (typeOf(joint) ?? i) === i)) return list;

  const keys = isList ? list.map(typeOf) : Object.keys(joints);
  const unlabelled = keys.some((key, i) => isAbsent(key) && !isAbsent(list[i]));
  if (list.length < FEWEST_JOINTS || list.length > JOINT_COUNT || (unlabelled && !isWhole)) {
    throw new PosewireError(
      "invalid-frame",
      `In ${place}, there ${list.length === 1 ? "is 1 joint" : `are ${list.length} joints`}, and a Kinect v2 body ` +
        `has ${JOINT_COUNT}. Give all ${JOINT_COUNT} in the sensor's order, with null for any that is missing.`,
    );
  }
  const ordered: unknown[] = [];
  list.forEach((joint, i) => {
    if (isAbsent(joint)) return;
    const key = keys[i] ?? i;
    const type = typeof key === "object" ? undefined : JOINT_BY_KEY.get(String(key).toLowerCase());
    if (type === undefined || ordered[type] !== undefined) {
      const remedy = `Name each joint once, by a number from 0 to ${JOINT_COUNT - 1} or a name such as "spineBase"`;
      throw invalidField(`${place}, joint ${i}`, isList ? "jointType" : "the key", key, remedy);
    }
    ordered[type] = joint;
  });
  return ordered;
}

function readJoints(joints: readonly unknown[], row: Float32Array, place: string, warn: Warn): void {
  let placeless = 0, tooFar = 0;
  for (let j = 0; j < joints.length; j++) {
    const joint = joints[j];
    if (isAbsent(joint)) continue;
    if (!isFields(joint)) {
      throw invalidField(jointPlace(place, j), "the joint", joint, "Give an object with cameraX, cameraY and cameraZ");
    }
    const { cameraX: x, cameraY: y, cameraZ: z } = joint;
    const { orientationX: qx, orientationY: qy, orientationZ: qz, orientationW: qw } = joint;
    if (
      !isNumberOrAbsent(x) || !isNumberOrAbsent(y) || !isNumberOrAbsent(z) ||
      !isNumberOrAbsent(qx) || !isNumberOrAbsent(qy) || !isNumberOrAbsent(qz) || !isNumberOrAbsent(qw)
    ) {
      const key = NUMBER_KEYS.find((key) => !isNumberOrAbsent(joint[key]))!;
      throw invalidField(jointPlace(place, j), key, joint[key], "Give a number without quotes, or null if unknown");
    }
    const state = joint.trackingState ?? 2;
    if (state === 0) continue;
    if (state !== 1 && state !== 2) {
      const remedy = "Give 0 (not tracked), 1 (inferred) or 2 (tracked)";
      throw invalidField(jointPlace(place, j), "trackingState", state, remedy);
    }

    if (isAbsent(x) || isAbsent(y) || isAbsent(z)) {
      if ((x === undefined || y === undefined || z === undefined) && ++placeless >= FEWEST_JOINTS) {
        const key = NUMBER_KEYS.find((key) => joint[key] === undefined)!;
        const remedy = "Give each joint's position as cameraX, cameraY and cameraZ";
        throw invalidField(jointPlace(place, j), `${key}, as in most of its joints,`, undefined, remedy);
      }
      continue;
    }
    const reach = Math.max(Math.abs(x), Math.abs(y), Math.abs(z));
    if (reach > FARTHEST) {
      const key = NUMBER_KEYS[[x, y, z].findIndex((value) => Math.abs(value) === reach)];
      const refusal = invalidField(jointPlace(place, j), key, joint[key], `Give metres, up to ${FARTHEST}`);
      if (++tooFar >= FEWEST_JOINTS) throw refusal;
      warn("far-joint", `${refusal.message} Joints beyond that count as not tracked.`);
      continue;
    }
    // Catches NaN as well as the origin, where the sensor puts a joint that it has lost.
    if (!(reach > 1e-6)) continue;

    const at = BODY_POSITIONS + 4 * j;
    row[at] = x;
    row[at + 1] = y;
    row[at + 2] = z;
    row[at + 3] = state === 2 ? TRACKED : INFERRED;
    writeOrientation(row, BODY_ORIENTATIONS + 4 * j, qx ?? NaN, qy ?? NaN, qz ?? NaN, qw ?? NaN);
  }
}

function writeOrientation(row: Float32Array, at: number, x: number, y: number, z: number, w: number): void {
  const size = Math.sqrt(x * x + y * y + z * z + w * w);
  if (!(size > 1e-3 && size < Infinity)) return;
  // What is unit as far as float32 can tell is left alone, so that a recording replays to the bit.
  const scale = Math.abs(size - 1) < 5e-7 ? 1 : 1 / size;
  row[at] = x * scale;
  row[at + 1] = y * scale;
  row[at + 2] = z * scale;
  row[at + 3] = w * scale;
}
