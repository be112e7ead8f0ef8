// A result of MediaPipe Pose, from any of its APIs, as a frame with bodies.
import { type Fields, isAbsent, isFields } from "../fields.ts";
import { BODY_SLOTS } from "../frame.ts";
import { aliasLookup, frameField, timeField } from "../layouts/names.ts";
import { MEDIAPIPE } from "./mediapipe.ts";

export const landmarkField = aliasLookup({
  world: "poseWorldLandmarks worldLandmarks poseWorld keypoints3D landmarks3D pose3D",
  image: "poseLandmarks landmarks imageLandmarks normalizedLandmarks keypoints landmarks2D keypoints2D pose2D",
  width: "imageWidth frameWidth videoWidth",
  height: "imageHeight frameHeight videoHeight",
});

/** Each person's landmarks. The older API has one list, which protobuf wraps, and the newer has a list of lists. */
function peopleOf(value: unknown): unknown[] {
  if (isAbsent(value)) return [];
  if (isFields(value)) return [value.landmark ?? value];
  if (!Array.isArray(value)) return [value];
  const isPerson = (item: unknown): boolean =>
    Array.isArray(item) ? item.length > 8 : isFields(item) && "landmark" in item;
  return value.length === 0 ? [] : isPerson(value[0]) ? value.flatMap(peopleOf) : [value];
}

const saysWhen = (key: string): boolean => timeField(key) !== undefined || frameField(key) === "frameNumber";

const isLandmarks = (value: unknown): boolean => isAbsent(value) || typeof value === "object";

function partsOf(value: Fields): Record<string, unknown> {
  const parts: Record<string, unknown> = {};
  for (const key in value) {
    const field = landmarkField(key);
    if (field) parts[field] ??= value[key];
  }
  // Other programs use this word for other things.
  if (Array.isArray(value.pose) && value.pose.length === MEDIAPIPE.joints.length) parts.image ??= value.pose;
  return parts;
}

/** Undefined if `value` has no landmarks. Where there is one set, only its numbers show which it is. */
export function frameOfLandmarks(value: Fields): Fields | undefined {
  const parts = partsOf(value), { width, height } = parts, key = "world" in parts ? "world" : "image";
  if (!(key in parts)) return frameOfPoses(value);
  if (!isLandmarks(parts[key])) return undefined;
  const images = key === "world" ? peopleOf(parts.image) : [];
  const bodies = peopleOf(parts[key]).map((joints, i) => ({ joints, imageJoints: images[i], width, height }));
  return { sensor: "mediapipe", ...value, bodies };
}

/** A frame with a result for each person. Without a time or a number, `poses` is a whole recording's list. */
function frameOfPoses(value: Fields): Fields | undefined {
  const { poses } = value;
  if (!Array.isArray(poses) || poses.length === 0 || poses.length > BODY_SLOTS || !Object.keys(value).some(saysWhen)) {
    return undefined;
  }
  const people = poses.map((pose) => isFields(pose) ? bodyOfLandmarks(pose) : undefined);
  return people.every(Boolean) ? { sensor: "mediapipe", ...value, bodies: people } : undefined;
}

/** One person's result, with their id and whatever else is beside it. */
export function bodyOfLandmarks(value: Fields): Fields | undefined {
  const bodies = "poses" in value ? undefined : frameOfLandmarks(value)?.bodies as Fields[] | undefined;
  return bodies?.length === 1 ? { ...value, ...bodies[0] } : undefined;
}

/** With nobody in view, the older JavaScript API leaves the landmarks out: all that remains is a time or a picture. */
export const isEmptyResult = (value: unknown): value is Fields =>
  isFields(value) &&
  Object.entries(value).every(([key, part]) =>
    key === "image" || saysWhen(key) || landmarkField(key) || (key === "poses" && Array.isArray(part) && !part.length)
  );
