// Where the frames are in parsed JSON: an object may be a frame, a bare body, or something wrapped around either.
import { type Fields, isFields } from "../fields.ts";
import { frameOfLandmarks } from "../sensors/landmark-frames.ts";
import { bodyOfJoints, normalizeBody, normalizeKeys } from "./json-shapes.ts";
import { aliasLookup, frameField } from "./names.ts";

/** Where Kinectron's messages and kinect2's multi-source frames keep a frame, and where recorders keep their lists. */
const wrapperField = aliasLookup({ wrapper: "bodyFrame bodyFrames frames frame data body recording" });
export const MAX_WRAPPER_DEPTH = 4;

function asBody(value: unknown): Fields | undefined {
  const body = isFields(value) ? normalizeBody(value) : bodyOfJoints(value);
  return body &&
      ("joints" in body || body.tracked === false ||
        ("tracked" in body && ("bodyIndex" in body || "trackingId" in body)))
    ? body
    : undefined;
}

function asFrameOrBody(value: unknown): Fields | undefined {
  if (Array.isArray(value)) return value.length === 0 || value.some(asBody) ? { bodies: value } : asBody(value);
  if (!isFields(value)) return undefined;
  const frame = normalizeKeys(value, frameField);
  return "bodies" in frame ? frame : asBody(frame) ?? frameOfLandmarks(frame);
}

/** The frame or bare body that `value` is, or that it carries as a message does, under kinect2's names. */
export function findRecord(value: unknown): Fields | undefined {
  const record = asFrameOrBody(value);
  if (record || !isFields(value)) return record;
  for (const [key, part] of Object.entries(value)) {
    const inner = wrapperField(key) && (isFields(part) ? asFrameOrBody(part) : bodyOfJoints(part));
    if (inner) return { ...value, ...inner };
  }
  return undefined;
}

/** Whether a list that begins with `item` is one of frames. */
export const beginsFrames = (item: unknown): boolean =>
  !(Array.isArray(item) && item.length === 0) && findRecord(item) !== undefined;

export function findFrameLists(value: Fields, depth: number): unknown[][] {
  const entries = Object.entries(value);
  // Frames keyed by their numbers.
  if (entries.length > 0 && entries.every(([key, inner]) => /\d$/.test(key) && findRecord(inner))) {
    return [entries.sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true })).map(([, inner]) => inner)];
  }
  return entries.flatMap(([key, inner]) => {
    if (Array.isArray(inner)) return wrapperField(key) || beginsFrames(inner[0]) ? [inner] : [];
    return isFields(inner) && depth < MAX_WRAPPER_DEPTH ? findFrameLists(inner, depth + 1) : [];
  });
}

/** The frames that an object is wrapped around. None if it is a frame itself. */
export function framesInside(value: unknown): unknown[] {
  const items = isFields(value) && !findRecord(value) ? findFrameLists(value, 1).flat() : [];
  return items.some(beginsFrames) ? items : [];
}

/** Bodies may be keyed by their ids. */
export function listOfBodies(bodies: unknown): readonly unknown[] | undefined {
  if (Array.isArray(bodies)) return bodies;
  if (!isFields(bodies)) return undefined;
  const list = Object.entries(bodies).map(([id, body]) => ({ id, ...asBody(body) }));
  return list.every((body) => Object.keys(body).length > 1) ? list : undefined;
}
