// What numbers are when they are not the positions of a body's joints, so that a refusal can say.
import { PosewireError } from "../../errors.ts";
import type { Vec3 } from "../../math/vec3.ts";

const KINDS = {
  pixels: "pixel coordinates, which have no scale or depth of their own. Give the joints' 3D positions",
  offsets: "each joint's offset from its parent. Turn and add them up into positions from the sensor",
  orientations: "joint orientations only. Give the joints' positions, which are often in a file beside this one",
} as const;

export type NotPositions = keyof typeof KINDS;

/** `subject` ends with a verb, such as "The rows seem to hold". */
export const notPositions = (subject: string, kind: NotPositions): PosewireError =>
  new PosewireError("not-a-body", `${subject} ${KINDS[kind]}.`);

/** Pixels. A body in a picture is at least this tall, and no picture is larger. */
const MIN_HEIGHT = 40;
const MAX_PICTURE = 4096;
/** Joints just outside the picture have negative coordinates, and lost ones have any. */
const CLEAR_MAJORITY = 0.85;

const share = <T>(items: readonly T[], test: (item: T) => boolean): number => items.filter(test).length / items.length;
const extent = (values: readonly number[]): number => Math.max(...values) - Math.min(...values);

/** Positions from a sensor lie on both sides of its axis, or are small numbers of metres. */
export function arePixels(points: readonly (readonly number[])[]): boolean {
  return share(points, ([x, y]) => x > 1 && y > 1 && x < MAX_PICTURE && y < MAX_PICTURE) > CLEAR_MAJORITY &&
    extent(points.map(([, y]) => y)) > MIN_HEIGHT;
}

/** In a joint's own frame a bone lies along one axis, so that two of its three numbers are 0. */
export const areOffsetsAlongBones = (points: readonly Vec3[]): boolean =>
  share(points, (point) => point.filter((value) => value === 0).length === 2) > 0.4;

const groupsOf = (values: readonly number[], size: number): number[][] =>
  Array.from({ length: Math.floor(values.length / size) }, (_, i) => values.slice(size * i, size * (i + 1)))
    .filter((group) => group.some(Boolean));

/** What a row of numbers seems to be, after up to `maxLeading` other values. */
export function kindOfRow(values: readonly number[], maxLeading: number): NotPositions | undefined {
  const rows = Array.from({ length: maxLeading + 1 }, (_, leading) => values.slice(leading));
  const isUnit = (group: number[]): boolean => Math.abs(Math.hypot(...group) - 1) < 0.01;
  if (rows.some((row) => share(groupsOf(row, 4), isUnit) > CLEAR_MAJORITY)) return "orientations";
  if (rows.some((row) => areOffsetsAlongBones(groupsOf(row, 3) as unknown as Vec3[]))) return "offsets";
  const isPicture = (row: number[], size: number): boolean => row.length % size === 0 && arePixels(groupsOf(row, size));
  return rows.some((row) => [2, 3, 4].some((size) => isPicture(row, size))) ? "pixels" : undefined;
}
