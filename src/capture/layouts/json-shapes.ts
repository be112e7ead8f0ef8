// Other people's JSON, normalised to kinect2's keys. Nothing is checked here: a wrong value is passed on as it is.
import { isMissing, parseNumber } from "../../text/number.ts";
import { cachedLookup } from "../cached-lookup.ts";
import { type Fields, isAbsent, isFields } from "../fields.ts";
import { KINECT1 } from "../sensors/kinect.ts";
import { landmarkField } from "../sensors/landmark-frames.ts";
import { ownJointNamed, SENSORS } from "../sensors/sensors.ts";
import { aliasLookup, bodyField, frameField, jointField, jointNamed, trackingStateNamed } from "./names.ts";

/** With fewer entries than this, a body is a mistake and not a person with gaps. */
export const MIN_JOINTS = 15;

const jointPart = aliasLookup({
  position: "pos cameraSpacePoint cameraPosition camera location point coordinates position3d",
  orientation: "rotation rot quaternion quat jointOrientation",
  jointType: "type name joint jointName jointId",
  // As .NET's own serialisers write a dictionary.
  key: "",
  value: "",
});

// deno-fmt-ignore
const KINECT2_NAMES = {
  x: "cameraX", y: "cameraY", z: "cameraZ",
  qx: "orientationX", qy: "orientationY", qz: "orientationZ", qw: "orientationW",
  state: "trackingState", inferred: "inferred",
} as const;
export const POSITION_KEYS = ["cameraX", "cameraY", "cameraZ"];
export const ORIENTATION_KEYS = ["orientationX", "orientationY", "orientationZ", "orientationW"];

/** A number or null for text that is one, and anything else as it is. */
export function unquoted(value: unknown): unknown {
  return typeof value !== "string" ? value : isMissing(value.trim()) ? null : parseNumber(value) ?? value;
}

/** `value` itself if all its keys are spelled as `find` spells them, or else a copy with those spellings too. */
export function normalizeKeys(value: Fields, find: (name: string) => string | undefined): Fields {
  let copy: Record<string, unknown> | undefined;
  for (const key in value) {
    const name = find(key);
    if (name !== undefined && name !== key && isAbsent(value[name])) (copy ??= { ...value })[name] = value[key];
  }
  return copy ?? value;
}

/** x, y, z and w of `{x, y, z}` in any case, or of a list. Undefined for anything else. */
export function components(value: unknown): unknown[] | undefined {
  if (Array.isArray(value)) return value.slice(0, 4).map(unquoted);
  if (!isFields(value)) return undefined;
  // The unions of Azure's C structs.
  const inner = value.xyz ?? value.wxyz ?? value.v;
  if (typeof inner === "object" && inner !== null && !("x" in value)) return components(inner);
  return ["x", "y", "z", "w"].map((key) => unquoted(key in value ? value[key] : value[key.toUpperCase()]));
}

/** Sets `names` to the components of `value`. A value of the wrong shape goes under the first, to be refused there. */
function assign(joint: Record<string, unknown>, names: readonly string[], value: unknown): void {
  const parts = components(value);
  if (!parts || (Array.isArray(value) && value.length !== names.length)) joint[names[0]] = value;
  names.forEach((name, i) => joint[name] ??= parts ? parts[i] : null);
}

/** A joint as a list of numbers: x, y, z, then a state, a quaternion, or a quaternion and a state. */
function jointFromList(list: readonly unknown[]): unknown {
  if (![3, 4, 7, 8].includes(list.length)) return list;
  const joint: Record<string, unknown> = { trackingState: list.length % 4 === 0 ? unquoted(list.at(-1)) : undefined };
  assign(joint, POSITION_KEYS, list.slice(0, 3));
  if (list.length > 4) assign(joint, ORIENTATION_KEYS, list.slice(3, 7));
  return joint;
}

/** A joint of any shape under kinect2's keys. What is no joint comes back as it is. */
export function normalizeJoint(value: unknown): unknown {
  if (Array.isArray(value)) return jointFromList(value);
  if (!isFields(value)) return value;
  const parts = normalizeKeys(value, jointPart),
    fields = isFields(parts.value) ? normalizeKeys(parts.value, jointPart) : parts;
  const joint: Record<string, unknown> = { jointType: fields.jointType ?? parts.key };
  // A position of its own comes first: beside one, a bare x and y are pixels.
  if (fields.position !== undefined) assign(joint, POSITION_KEYS, fields.position);
  if (!isAbsent(fields.orientation)) {
    const { orientation } = fields, inner = isFields(orientation) && normalizeKeys(orientation, jointPart).orientation;
    assign(joint, ORIENTATION_KEYS, inner || orientation);
  }
  for (const key of Object.keys(fields).sort((a, b) => b.length - a.length)) {
    const field = jointField(key), name = field && KINECT2_NAMES[field];
    // A confidence is on a scale of its own.
    if (name && !(name in joint) && !/^conf/i.test(key)) joint[name] = unquoted(fields[key]);
  }
  const state = joint.trackingState ?? (joint.inferred ? 1 : undefined);
  joint.trackingState = typeof state === "object" ? state : trackingStateNamed(String(state)) ?? state;
  return joint;
}

/** An entry of a list of orientations: a joint with one, or the quaternion alone. */
export function normalizeOrientation(value: unknown): unknown {
  const joint = normalizeJoint(value);
  if (!Array.isArray(value) && (!isFields(joint) || "orientationW" in joint)) return joint;
  const parts = isFields(value) ? normalizeKeys(value, jointPart) : {};
  return normalizeJoint({ jointType: parts.jointType ?? parts.key, orientation: parts.value ?? value });
}

/** Whether `value` is one joint with a position. */
export function isJoint(value: unknown): boolean {
  if (Array.isArray(value) && value.some((item) => typeof item === "object" && item !== null)) return false;
  const joint = normalizeJoint(value);
  return isFields(joint) && POSITION_KEYS.every((name) => joint[name] !== undefined);
}

/** A list's joints, whether it holds them one by one or as one run of x, y, z, with MediaPipe's visibility or without. */
export function jointsOfList(list: readonly unknown[]): readonly unknown[] {
  if (list.length < 3 * KINECT1.joints.length || list.length % 3 > 0 || list.some(isFields)) return list;
  const width = list.length === 4 * SENSORS.mediapipe.joints.length ? 4 : 3;
  return Array.from({ length: list.length / width }, (_, i) => list.slice(width * i, width * (i + 1)));
}

const isJointKey = cachedLookup((key, name) =>
  jointNamed(name) !== undefined || /^(joint)?[23]\d$|^(landmark|lm|keypoint)\d\d?$/.test(key) ||
  Object.values(SENSORS).some((sensor) => ownJointNamed(sensor, name) !== undefined)
);

/** A frame that is only its joints, as a body. They are a list, or are keyed by name or index beside other fields. */
export function bodyOfJoints(value: unknown): Fields | undefined {
  if (Array.isArray(value)) {
    const joints = jointsOfList(value);
    return joints.length >= MIN_JOINTS && joints.some(isJoint) ? { joints } : undefined;
  }
  if (!isFields(value)) return undefined;
  const joints = Object.entries(value).filter(([key]) => isJointKey(key));
  const isBody = joints.length >= MIN_JOINTS && joints.some(([, joint]) => isJoint(joint));
  return isBody ? { ...value, joints: Object.fromEntries(joints) } : undefined;
}

/** A body under kinect2's names, with its joints under `joints` wherever they were. */
export function normalizeBody(value: Fields): Fields {
  const body = normalizeKeys(value, bodyField);
  if ("joints" in body || body.tracked === false) return body;
  const skeleton = body.skeleton ?? body.Skeleton;
  const inner = isFields(skeleton) ? normalizeKeys(skeleton, bodyField) : {};
  return { ...body, ..."joints" in inner ? inner : bodyOfJoints(skeleton ?? body) };
}

/** Whether a list under `key` is a part of one frame, and so cannot be a list of frames. */
export const isFramePart = (key: string): boolean =>
  frameField(key) === "bodies" || bodyField(key) !== undefined || landmarkField(key) !== undefined;
