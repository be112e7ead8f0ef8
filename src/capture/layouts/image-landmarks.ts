// World landmarks from MediaPipe's image landmarks, for the tables that have only those. Their x and y are shares of
// the picture's width and height, and their z is a depth from the hips that is not to scale.
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { MEDIAPIPE } from "../sensors/mediapipe.ts";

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

export const PICTURE_SHAPES = { "9:16": 9 / 16, "3:4": 3 / 4, "1:1": 1, "4:3": 4 / 3, "16:9": 16 / 9 } as const;

const hipsOf = (points: Landmarks): Vec3 | undefined =>
  points[HIPS.from] && points[HIPS.to] && vec3.lerp(points[HIPS.from], points[HIPS.to], 0.5);

/** World landmarks have the head above the origin and the feet below, wherever they have been moved to the side. */
export function areImageLandmarks(points: Landmarks): boolean {
  const hips = hipsOf(points);
  return hips !== undefined && Math.hypot(hips[0], hips[1]) > MAX_HIP_OFFSET && hips[1] > 0 && hips[0] > -0.2;
}

/** In the picture's heights, along every axis. */
const squared = (points: Landmarks, aspect: number): Vec3[] =>
  points.map(([u, v, z]) => [aspect * u, v, aspect * DEPTH_SCALE * z]);

const bonesOf = (points: Landmarks): { seen: number; usual: number }[] =>
  BONES.filter(({ from, to }) => points[from] && points[to])
    .map(({ from, to, length }) => ({ seen: vec3.distance(points[from], points[to]), usual: length }));

const metresPerUnit = (bones: ReturnType<typeof bonesOf>): number =>
  bones.reduce((sum, { usual }) => sum + usual, 0) / bones.reduce((sum, { seen }) => sum + seen, 0);

/** In metres from between the hips. None if the hips are not there. */
export function liftLandmarks(picture: Landmarks, aspect: number): Vec3[] {
  const points = squared(picture, aspect), hips = hipsOf(points), scale = metresPerUnit(bonesOf(points));
  return hips ? points.map((point) => vec3.scale(vec3.sub(point, hips), scale)) : [];
}

/** The usual shape of picture in which these bodies come nearest to a person's proportions. */
export function guessPictureShape(bodies: readonly Landmarks[]): keyof typeof PICTURE_SHAPES {
  const misfit = (aspect: number): number =>
    bodies.reduce((total, picture) => {
      const bones = bonesOf(squared(picture, aspect)), scale = metresPerUnit(bones);
      return total + bones.reduce((sum, { seen, usual }) => sum + (Math.abs(scale * seen - usual) || 0), 0);
    }, 0);
  const shapes = Object.keys(PICTURE_SHAPES) as (keyof typeof PICTURE_SHAPES)[];
  return shapes.reduce((best, shape) => misfit(PICTURE_SHAPES[shape]) < misfit(PICTURE_SHAPES[best]) ? shape : best);
}
