// Humanoid motion from BVH, which says nothing of its units, its floor or which way is up.
import { KEY_ROOT } from "../../kernels/blend-layout.ts";
import * as N from "../../kernels/normalize-layout.ts";
import { groupBy } from "../../math/group.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Bvh } from "../../rig/bvh.ts";
import type { Channel } from "./channel.ts";
import { MAX_KEYS } from "./clip.ts";
import { invalidClip, type Motion, type Samples } from "./motion.ts";
import type { ClipSource, Placement } from "./nodes.ts";

/** Seconds. Frames this close are a capture, of which nothing is known in between: they are kept as they are. */
const MAX_CAPTURE_STEP = 0.0334;
/** Frames that are looked at to find the floor. */
const SURVEYED_FRAMES = 200;
/** The share of frames in which the lower ankle may be under its standing height. */
const BELOW_FLOOR = 0.1;

/** A position channel takes the place of that part of OFFSET, as in Blender; three.js adds the two. */
function translations({ nodes, channels, values, frameCount }: Bvh, columns: readonly number[]): Float32Array {
  const out = new Float32Array(3 * frameCount), { translation } = nodes[channels[columns[0]].node];
  for (let frame = 0; frame < frameCount; frame++) {
    for (let axis = 0; axis < 3; axis++) out[3 * frame + axis] = translation[axis];
    for (const column of columns) out[3 * frame + channels[column].axis] = values[frame * channels.length + column];
  }
  return out;
}

/** Rotations multiply in the order of their channels. */
function rotations({ channels, values, frameCount }: Bvh, columns: readonly number[]): Float32Array {
  const out = new Float32Array(4 * frameCount), q = new Float64Array(4);
  for (let frame = 0; frame < frameCount; frame++) {
    q[0] = q[1] = q[2] = 0, q[3] = 1;
    for (const column of columns) {
      const half = values[frame * channels.length + column] * DEGREE / 2, sin = Math.sin(half), cos = Math.cos(half);
      const i = channels[column].axis, j = (i + 1) % 3, k = (i + 2) % 3, a = q[i], b = q[j], c = q[k], w = q[3];
      q[i] = a * cos + w * sin, q[j] = b * cos + c * sin, q[k] = c * cos - b * sin, q[3] = w * cos - a * sin;
    }
    for (let c = 0; c < 4; c++) out[4 * frame + c] = q[c];
  }
  return out;
}

/** The motion as keys on the nodes' translations and rotations. */
export function bvhChannels(bvh: Bvh): Channel[] {
  const times = Float64Array.from({ length: bvh.frameCount }, (_, frame) => frame * bvh.frameTime);
  const groups = groupBy(bvh.channels.keys(), (column) => `${bvh.channels[column].node} ${bvh.channels[column].kind}`);
  return [...groups.values()].map((columns): Channel => {
    const { node, kind } = bvh.channels[columns[0]], keys = { node, times, interpolation: "LINEAR" } as const;
    return kind === "position"
      ? { ...keys, path: "translation", size: 3, values: translations(bvh, columns) }
      : { ...keys, path: "rotation", size: 4, values: rotations(bvh, columns) };
  });
}

/** The floor is where the ankles mostly come down to. */
function placementOf(
  bvh: Bvh,
  source: ClipSource,
  sample: (toNeutral: Quat, times: Float64Array) => Samples,
): Placement {
  const count = Math.min(bvh.frameCount, SURVEYED_FRAMES), { rest } = source;
  const times = Float64Array.from({ length: count }, (_, i) => Math.floor(i * bvh.frameCount / count) * bvh.frameTime);
  const rows = Array.from(times, (_, i) => i * N.FOOTING_STRIDE),
    asWritten = sample(quat.IDENTITY, times).feet!.footings;
  // A skeleton that rests along Z, as Blender's do, may move Z-up too, or be stood up by its root's rotation.
  const upright = rest.rotation("hips"), restUp = quat.rotate(quat.invert(upright), vec3.Y);
  const up = rows.map((row) => quat.rotate(quat.read(asWritten, row + N.FOOTING_HIPS), vec3.Y)).reduce(vec3.add);
  const toNeutral = restUp[1] < 0.5 && vec3.dot(up, restUp) > up[1] ? upright : quat.invert(rest.facing);

  const { keys, feet } = sample(toNeutral, times), height = N.FOOTING_ANKLE + 1, { footings } = feet!;
  const ankles = rows.map((row) => Math.min(footings[row + height], footings[row + N.FOOTING_SIDE + height]));
  const floor = ankles.sort((a, b) => a - b)[Math.floor(BELOW_FLOOR * count)];
  return { toNeutral, origin: [keys[KEY_ROOT], floor, keys[KEY_ROOT + 2]] };
}

/** It starts over the origin, unless it `keepsOrigin` as the file has it. */
export function bvhMotion(bvh: Bvh, source: ClipSource, name: string, keepsOrigin: boolean): Motion {
  if (bvh.frameCount === 0 || bvh.channels.length === 0) {
    throw invalidClip("The BVH has a skeleton but no frames of motion: export it with its animation.");
  }
  if (bvh.frameCount > MAX_KEYS) {
    throw invalidClip(`The BVH has ${bvh.frameCount} frames, and the most is ${MAX_KEYS}: cut it into shorter clips.`);
  }
  const channels = bvhChannels(bvh);
  const { toNeutral, origin } = placementOf(
    bvh,
    source,
    (toNeutral, times) => source.motion(name, channels, { toNeutral, origin: vec3.ZERO }).sample(times),
  );
  const motion = source.motion(name, channels, { toNeutral, origin: keepsOrigin ? [0, origin[1], 0] : origin });
  return bvh.frameTime > 0 && bvh.frameTime <= MAX_CAPTURE_STEP ? { ...motion, rate: 1 / bvh.frameTime } : motion;
}
