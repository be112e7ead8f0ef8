// The sensor's own skeleton beside each pose, for joint angles: levelled, but not mirrored, planted or fitted.
import { BODY_STRIDE, INFERRED, TRACKED } from "../kernels/body-layout.ts";
import type { Buffers } from "../kernels/kernels.ts";
import * as L from "../kernels/layout.ts";
import * as quat from "../math/quat.ts";
import { DEGREE } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { BodyRows } from "./performer.ts";

/** Each segment's group and lane in a sample. The lines across the hips and the shoulders point to the left. */
const LANES = {
  lowerSpine: [L.TRUNK, 0],
  upperSpine: [L.TRUNK, 1],
  hips: [L.TRUNK, 2],
  shoulders: [L.TRUNK, 3],
  neck: [L.GIRDLE, 2],
  leftUpperArm: [L.UPPER, 0],
  rightUpperArm: [L.UPPER, 1],
  leftThigh: [L.UPPER, 2],
  rightThigh: [L.UPPER, 3],
  leftForearm: [L.LOWER, 0],
  rightForearm: [L.LOWER, 1],
  leftShin: [L.LOWER, 2],
  rightShin: [L.LOWER, 3],
  leftFoot: [L.END, 2],
  rightFoot: [L.END, 3],
} as const;
const SEGMENTS = Object.values(LANES);

export type SourceSegment = keyof typeof LANES;

// A source row has these for each segment.
/** Its unit direction as the sensor gave it, swapped sides and all, or zero if a joint was not tracked. */
export const SOURCE_RAW = 0;
/** Its direction after the filters. */
export const SOURCE_CLEANED = 3;
/** The lesser of its joints' confidences, after any repair of swapped sides. A foot that is only noise is inferred. */
export const SOURCE_CONFIDENCE = 6;
/** 1 if outlier rejection held its sample out, or has not yet caught up with it. */
export const SOURCE_HELD = 7;
const SOURCE_STRIDE = 8;

/** A tracked sample with less weight than this had little say in its estimate. */
const HELD_WEIGHT = 0.5;
/** A foot is noise while its raw direction scatters about the cleaned one by this much: a chord, RMS over this time. */
const MAX_SCATTER = 2 * Math.sin(8 * DEGREE / 2);
const SCATTER_SECONDS = 0.5;

export const sourceOffset = (segment: SourceSegment): number => SOURCE_STRIDE * Object.keys(LANES).indexOf(segment);
const FEET = [sourceOffset("leftFoot"), sourceOffset("rightFoot")];

/** One person's source rows, from the moment they are sensed until the filters have finished with them. */
export class SourceTap {
  readonly #waiting: Float32Array[] = [];
  /** The mean square of each foot's scatter. */
  readonly #scatters = [0, 0];

  /** Call once `rows` are loaded into the buffers. */
  sense(rows: BodyRows, { bodies, transforms, segments }: Buffers): void {
    for (let row = 0; row < rows.count; row++) {
      const source = new Float32Array(SOURCE_STRIDE * SEGMENTS.length);
      const given = rows.indices[row] * BODY_STRIDE, repaired = row * BODY_STRIDE;
      const level = quat.read(transforms, row * L.TRANSFORM_STRIDE + L.TRANSFORM_LEVEL);
      SEGMENTS.forEach(([group, lane], i) => {
        const entry = group * L.SEGMENT_STRIDE + lane, at = SOURCE_STRIDE * i;
        const from = 4 * segments[entry + L.SEGMENT_FROM], to = 4 * segments[entry + L.SEGMENT_TO];
        source[at + SOURCE_CONFIDENCE] = Math.min(bodies[repaired + from + 3], bodies[repaired + to + 3]);
        if (rows.bodies[given + from + 3] * rows.bodies[given + to + 3] === 0) return;
        const span = vec3.sub(vec3.read(rows.bodies, given + to), vec3.read(rows.bodies, given + from));
        source.set(quat.rotate(level, vec3.normalize(span)), at + SOURCE_RAW);
      });
      this.#waiting.push(source);
    }
  }

  /** Completes the oldest `count` rows from the filters' rows that start at `first`. */
  finish({ samples, smoothed }: Buffers, first: number, count: number): Float32Array[] {
    const sources = this.#waiting.splice(0, count);
    sources.forEach((source, row) => {
      SEGMENTS.forEach(([group, lane], i) => {
        const at = (first + row) * L.SAMPLE_STRIDE + L.SAMPLE_GROUPS + group * L.GROUP_STRIDE + lane;
        for (let axis = 0; axis < 3; axis++) {
          source[SOURCE_STRIDE * i + SOURCE_CLEANED + axis] = smoothed[at + 4 * axis];
        }
        source[SOURCE_STRIDE * i + SOURCE_HELD] = samples[at + L.GROUP_WEIGHT] < HELD_WEIGHT ? 1 : 0;
      });
      this.#judgeFeet(source, samples[(first + row) * L.SAMPLE_STRIDE + L.ROW_CLOCK]);
    });
    return sources;
  }

  /** The sensor calls a foot tracked even while its joint hops between the toes and the floor beside the heel. */
  #judgeFeet(source: Float32Array, dt: number): void {
    FEET.forEach((at, side) => {
      if (source[at + SOURCE_CONFIDENCE] === 0) return;
      const cleaned = vec3.normalize(vec3.read(source, at + SOURCE_CLEANED));
      const squared = vec3.distance(vec3.read(source, at + SOURCE_RAW), cleaned) ** 2;
      this.#scatters[side] += (Math.min(squared, 1) - this.#scatters[side]) * dt / (dt + SCATTER_SECONDS);
      if (this.#scatters[side] > MAX_SCATTER ** 2) source[at + SOURCE_CONFIDENCE] = INFERRED;
    });
  }
}

/** The bone that each of the trunk's segments lies along or across. */
const TRUNK_BONES = [1, L.CHEST_BONE, L.HIPS_BONE, L.CHEST_BONE];

/** A source row for the neutral pose at `pose`. Its raw and cleaned directions are the same, and fully tracked. */
export function sourceOfPose({ poses, segments }: Buffers, pose: number): Float32Array {
  const source = new Float32Array(SOURCE_STRIDE * SEGMENTS.length);
  SEGMENTS.forEach(([group, lane], i) => {
    const rest = group * L.SEGMENT_STRIDE + L.SEGMENT_REST + lane,
      bone = group === L.TRUNK ? TRUNK_BONES[lane] : 4 * group + lane;
    const rotation = quat.read(poses, pose + L.POSE_ROTATIONS + 4 * bone);
    const direction = quat.rotate(rotation, [segments[rest], segments[rest + 4], segments[rest + 8]]);
    for (const field of [SOURCE_RAW, SOURCE_CLEANED]) source.set(direction, SOURCE_STRIDE * i + field);
    source[SOURCE_STRIDE * i + SOURCE_CONFIDENCE] = TRACKED;
  });
  return source;
}

/** A row between two others. It is only as sure as the less sure of them. */
export function blendSources(a: Float32Array, b: Float32Array, t: number): Float32Array {
  // So near to `a`, it is `a`, whatever the next frame lacks.
  if (t < 0.02) return a;
  const source = a.map((value, i) => value + t * (b[i] - value));
  for (let at = 0; at < source.length; at += SOURCE_STRIDE) {
    const confidence = source[at + SOURCE_CONFIDENCE] = Math.min(a[at + SOURCE_CONFIDENCE], b[at + SOURCE_CONFIDENCE]);
    source[at + SOURCE_HELD] = Math.max(a[at + SOURCE_HELD], b[at + SOURCE_HELD]);
    if (confidence === 0) source.fill(0, at + SOURCE_RAW, at + SOURCE_RAW + 3);
  }
  return source;
}
