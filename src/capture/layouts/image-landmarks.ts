// World landmarks from MediaPipe's image landmarks, for the files that have only those. Their x and y are shares of
// the picture's width and height, and their z is a depth from the hips that is not to scale.
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { MEDIAPIPE } from "../sensors/mediapipe.ts";
import type { OwnBody } from "../sensors/own-body.ts";

/** By joint, with holes. */
type Landmarks = readonly Vec3[];

/** A unit of z against a unit of x, by regression of the world landmarks on them for one filmed person. */
const DEPTH_SCALE = 0.35;
/** Metres, as that person's world landmarks have them. MediaPipe gives everybody much the same. */
// deno-fmt-ignore
const BONES = ([
  ["shoulderLeft", "shoulderRight", 0.34], ["hipLeft", "hipRight", 0.23],
  ...["Left", "Right"].flatMap((side) => [
    [`shoulder${side}`, `hip${side}`, 0.49], [`shoulder${side}`, `elbow${side}`, 0.25], [`elbow${side}`, `wrist${side}`, 0.24],
    [`hip${side}`, `knee${side}`, 0.39], [`knee${side}`, `ankle${side}`, 0.38],
  ]),
] as [string, string, number][]).map(([from, to, length]) => ({
  from: MEDIAPIPE.joints.indexOf(from), to: MEDIAPIPE.joints.indexOf(to), length,
}));
const HIPS = BONES[1];
/** In metres: world landmarks have the hips' middle at the origin. */
const MAX_HIP_OFFSET = 0.15;

/** A position beyond this is no share of the picture, and so is in pixels. */
const MAX_SHARE = 20;
/** The picture's shape is guessed from this many bodies. */
const MAX_JUDGED = 48;

const PICTURE_SHAPES = { "9:16": 9 / 16, "3:4": 3 / 4, "1:1": 1, "4:3": 4 / 3, "16:9": 16 / 9 } as const;

const hipsOf = (points: Landmarks): Vec3 | undefined =>
  points[HIPS.from] && points[HIPS.to] && vec3.lerp(points[HIPS.from], points[HIPS.to], 0.5);

/** Whether the hips are where a picture would have them. In world landmarks they are at the origin. */
export function areImageLandmarks(points: Landmarks): boolean {
  const hips = hipsOf(points);
  return hips !== undefined && Math.hypot(hips[0], hips[1]) > MAX_HIP_OFFSET && hips[1] > 0 && hips[0] > -0.2;
}

/** With one unit along every axis. */
const inPictureHeights = (points: Landmarks, aspect: number): Vec3[] =>
  points.map(([u, v, z]) => [aspect * u, v, aspect * DEPTH_SCALE * z]);

const bonesOf = (points: Landmarks): { seen: number; usual: number }[] =>
  BONES.filter(({ from, to }) => points[from] && points[to])
    .map(({ from, to, length }) => ({ seen: vec3.distance(points[from], points[to]), usual: length }));

const metresPerUnit = (bones: ReturnType<typeof bonesOf>): number =>
  bones.reduce((sum, { usual }) => sum + usual, 0) / bones.reduce((sum, { seen }) => sum + seen, 0);

/** In metres from between the hips. None if the hips are not there. */
function liftLandmarks(picture: Landmarks, aspect: number): Vec3[] {
  const points = inPictureHeights(picture, aspect), hips = hipsOf(points), scale = metresPerUnit(bonesOf(points));
  return hips ? points.map((point) => vec3.scale(vec3.sub(point, hips), scale)) : [];
}

export const areInPixels = (points: Landmarks): boolean =>
  2 * points.filter(([u, v]) => Math.abs(u) + Math.abs(v) > MAX_SHARE).length > points.filter(Boolean).length;

/** As shares of the picture. Pixels without its size become NaN, since they say nothing of where its middle is. */
export function asShares(points: Landmarks, width: number, height: number): Landmarks {
  if (!areInPixels(points)) return points;
  // Python users scale z as they do x, or leave it.
  const isDepthScaled = points.some(([, , z]) => Math.abs(z) > MAX_SHARE);
  return points.map(([u, v, z]) => [u / width, v / height, isDepthScaled ? z / width : z]);
}

/** Gives `body` the joints that image landmarks alone suggest, in a picture `aspect` times as wide as high. */
export function setFromPicture(
  body: OwnBody,
  picture: Landmarks,
  confidences: readonly (number | undefined)[],
  aspect: number,
): void {
  body.aspect = aspect;
  liftLandmarks(picture, aspect).forEach((position, joint) => body.setJoint(joint, position, confidences[joint]));
  picture.forEach(([u, v], joint) => body.setInPicture(joint, u, v));
}

/** The usual shape of picture in which the first bodies come nearest to a person's proportions. */
export class PictureShape {
  readonly #shapes = Object.entries(PICTURE_SHAPES).map(([name, aspect]) => ({ name, aspect, misfit: 0 }));
  #judged = 0;

  get best(): { readonly name: string; readonly aspect: number } {
    return this.#shapes.reduce((best, shape) => shape.misfit < best.misfit ? shape : best);
  }

  observe(picture: Landmarks): void {
    if (this.#judged++ >= MAX_JUDGED) return;
    for (const shape of this.#shapes) {
      const bones = bonesOf(inPictureHeights(picture, shape.aspect)), scale = metresPerUnit(bones);
      shape.misfit += bones.reduce((sum, { seen, usual }) => sum + (Math.abs(scale * seen - usual) || 0), 0);
    }
  }

  /** For a recording that has image landmarks alone. */
  get warning(): string {
    const guess = ` The picture was taken to be ${this.best.name}; if it is not, give each frame a width and a height.`;
    return "There are only MediaPipe's image landmarks, so depth is approximate: record pose_world_landmarks too." +
      (this.#judged > 0 ? guess : "");
  }
}
