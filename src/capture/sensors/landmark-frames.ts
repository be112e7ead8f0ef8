// A result of MediaPipe Pose, from any of its APIs, as a frame with bodies.
import { type Fields, isAbsent, isFields } from "../fields.ts";
import { aliasLookup, frameField, timeField } from "../layouts/names.ts";

export const landmarkField = aliasLookup({
  world: "poseWorldLandmarks worldLandmarks poseWorld keypoints3D landmarks3D",
  image: "poseLandmarks landmarks imageLandmarks normalizedLandmarks keypoints",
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

const isLandmarks = (value: unknown): boolean => isAbsent(value) || typeof value === "object";

/** Undefined if `value` has no landmarks. Image landmarks alone stand in for the others, to be refused as such. */
export function frameOfLandmarks(value: Fields): Fields | undefined {
  const parts: Record<string, unknown> = {};
  for (const key in value) {
    const field = landmarkField(key);
    if (field) parts[field] ??= value[key];
  }
  const { width, height } = parts, key = "world" in parts ? "world" : "image";
  if (!(key in parts) || !isLandmarks(parts[key])) return undefined;
  const images = key === "world" ? peopleOf(parts.image) : [];
  const bodies = peopleOf(parts[key]).map((joints, i) => ({ joints, imageJoints: images[i], width, height }));
  return { sensor: "mediapipe", ...value, bodies };
}

/** With nobody in view, the older JavaScript API leaves the landmarks out: all that remains is a time or a picture. */
export const isEmptyResult = (value: unknown): value is Fields =>
  isFields(value) &&
  Object.keys(value).every((key) =>
    key === "image" || timeField(key) || frameField(key) === "frameNumber" || landmarkField(key)
  );
