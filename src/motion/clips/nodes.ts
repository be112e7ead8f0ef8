// From the motion of a rig's own nodes to the neutral humanoid's.
import { ALL_GROUPS, BODY_GROUPS } from "../../kernels/blend-layout.ts";
import * as N from "../../kernels/normalize-layout.ts";
import { type NormalizeJob, startNormalizing } from "../../kernels/pose-normalizer.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { BODY_BONES, FAR_ENDS, HUMAN_BONES, type HumanBone, SIDES } from "../../pose/humanoid.ts";
import { type FootMeasures, proportionsOf } from "../../rig/proportions.ts";
import { type Rig, type RigNode, withAncestors } from "../../rig/rig.ts";
import { TPose } from "../../rig/t-pose.ts";
import { type Channel, KeyCursor, lastTime, type NodePath, timesOf } from "./channel.ts";
import { boneCountOf, keyStride } from "./clip.ts";
import { type Motion, type Samples, tooLarge } from "./motion.ts";

/** How a file's space lies against neutral space. */
export interface ClipSpace {
  readonly toNeutral: Quat;
  /** The point between the ankles of a character who stands at the clip's origin: neutral axes, in legs. */
  readonly origin: Vec3;
}

/** A bone that the source lacks is held straight while this one is keyed, or a lower track would bend it. */
const STAND_INS = new Map<HumanBone, HumanBone>([
  ["chest", "spine"],
  ["upperChest", "chest"],
  ["neck", "head"],
  ...SIDES.flatMap((side): [HumanBone, HumanBone][] => [
    [`${side}Shoulder`, `${side}UpperArm`],
    [`${side}Toes`, `${side}Foot`],
  ]),
]);

const PATH_FIELDS: Readonly<Record<NodePath, number>> = {
  translation: N.NODE_TRANSLATION,
  rotation: N.NODE_ROTATION,
  scale: N.NODE_SCALE,
};
/** Floats for a node's translation, rotation and scale at rest. */
const REST_LENGTH = 10;
/** Nodes and channels in a skeleton of ordinary size. */
const USUAL_WORK = 300;

/** The rig's nodes and bones, with a further node for each implied bone. */
function withImpliedNodes({ nodes, bones }: Rig, pose: TPose): Pick<Rig, "nodes" | "bones"> {
  const { implied } = pose.anatomy;
  const added = implied.map((bone): RigNode => {
    const parent = pose.anatomy.nodeOf(bone), { position, rotation, scale } = pose.rest[parent];
    const offset = quat.rotate(quat.invert(rotation), vec3.sub(pose.restOf(bone).position, position));
    const translation = vec3.read(offset.map((value, axis) => value / scale[axis]));
    return { name: bone, parent, translation, rotation: quat.IDENTITY, scale: [1, 1, 1] };
  });
  const places = Object.fromEntries(implied.map((bone, i) => [bone, nodes.length + i]));
  return { nodes: [...nodes, ...added], bones: { ...bones, ...places } };
}

/** A rig as the source of clips. */
export class ClipSource {
  readonly rest: TPose;
  readonly rig: Rig;
  readonly #skeleton: Pick<Rig, "nodes" | "bones">;
  readonly #backend: "wasm" | "js";
  readonly #measures: FootMeasures;
  /** The nodes that move a humanoid bone, each with its place in the kernel's table. */
  readonly #places: ReadonlyMap<number, number>;
  /** The kernel's table of bones, as floats. */
  readonly #bones = new Float32Array(HUMAN_BONES.length * N.SOURCE_STRIDE);

  constructor(rig: Rig, backend: "wasm" | "js" = "wasm") {
    const rest = this.rest = new TPose(rig), { nodes, bones } = this.#skeleton = withImpliedNodes(rig, rest);
    const needed = withAncestors(nodes, Object.values(bones));
    this.rig = rig;
    this.#backend = backend;
    this.#measures = proportionsOf(rest);
    this.#places = new Map([...nodes.keys()].filter((node) => needed[node]).map((node, i) => [node, i + 1]));
    const placeOf = (bone: HumanBone | undefined): number => bone && this.#places.get(bones[bone]!) || -1;
    const integers = new Int32Array(this.#bones.buffer);
    HUMAN_BONES.forEach((bone, i) => {
      const at = i * N.SOURCE_STRIDE, far = FAR_ENDS.get(bone);
      integers.set([placeOf(bone), HUMAN_BONES.indexOf(rest.anatomy.standardParent(bone)!), placeOf(far)], at);
      if (bone in bones) this.#bones.set(quat.invert(rest.rotation(bone)), at + N.SOURCE_UNDO);
      if (far) this.#bones.set(vec3.normalize(rest.offset(far)), at + N.SOURCE_DIRECTION);
    });
  }

  /** For files whose motion happens where the rig rests, as glTF's does. */
  restSpace(): ClipSpace {
    const { rest } = this, toNeutral = quat.invert(rest.facing);
    const at = (bone: HumanBone): Vec3 =>
      vec3.scale(quat.rotate(toNeutral, rest.restOf(bone).position), 1 / rest.legLength);
    const [x, , z] = vec3.lerp(at("leftUpperLeg"), at("rightUpperLeg"), 0.5);
    return { toNeutral, origin: [x, Math.min(at("leftFoot")[1], at("rightFoot")[1]), z] };
  }

  /** Channels that move no humanoid bone are left out. */
  motion(name: string, all: readonly Channel[], space: ClipSpace): Motion {
    const { nodes, bones } = this.rig, channels = all.filter(({ node }) => this.#places.has(node));
    const keyedBones = this.#keyedBones(channels), thighs = [bones.leftUpperLeg!, bones.rightUpperLeg!];
    // The root is between the thighs, which need not hang from the hips.
    const movers = [bones.hips!, ...thighs.filter((node) => this.rest.anatomy.isLoose(node))];
    const aboveRoot = withAncestors(nodes, movers);
    return {
      name,
      duration: lastTime(all),
      times: timesOf(channels),
      linear: channels.every(({ interpolation }) => interpolation === "LINEAR"),
      cost: Math.max(1, (nodes.length + channels.length) / USUAL_WORK),
      keyedBones,
      keysRoot: channels.some(({ node, path }) =>
        aboveRoot[node] && (path === "translation" || !movers.includes(node))
      ),
      sample: (times) => this.#sample(name, channels, space, boneCountOf(keyedBones), times),
    };
  }

  /** A bone is keyed if any node turns on the way to it from its humanoid parent, or its loose far end moves. */
  #keyedBones(channels: readonly Channel[]): Uint8Array {
    const { nodes, bones } = this.rig;
    const turning = new Set(channels.flatMap(({ node, path }) => path === "rotation" ? node : []));
    // For each node, the nearest one at or above it that turns.
    const turnedBy: number[] = [];
    nodes.forEach(({ parent }, node) => turnedBy[node] = turning.has(node) ? node : turnedBy[parent]);
    const { anatomy } = this.rest, moved = new Set(channels.map(({ node }) => node));
    const isKeyed = (bone: HumanBone): boolean => {
      if (anatomy.implied.includes(bone)) return isKeyed(anatomy.owner(bone));
      if (!anatomy.has(bone)) return STAND_INS.has(bone) && isKeyed(STAND_INS.get(bone)!);
      const parent = anatomy.standardParent(bone), far = bones[FAR_ENDS.get(bone)!];
      if (far !== undefined && anatomy.isLoose(far) && moved.has(far)) return true;
      return turnedBy[bones[bone]!] !== (parent && turnedBy[anatomy.nodeOf(parent)]);
    };
    return Uint8Array.from(HUMAN_BONES, (bone) => +isKeyed(bone));
  }

  /** Fills in the kernel's tables. The channels' tracks follow the nodes' rest values; this returns where each starts. */
  #describe({ nodes, boneFloats, tracks }: NormalizeJob, channels: readonly Channel[], space: ClipSpace): number[] {
    const describe = (place: number, parent: number, translation: Vec3, rotation: Quat, scale: Vec3): void => {
      const at = place * REST_LENGTH;
      nodes.set([parent, at, 0, at + 3, 0, at + 7, 0], place * N.NODE_STRIDE);
      tracks.set(translation, at), tracks.set(rotation, at + 3), tracks.set(scale, at + 7);
    };
    const perLeg = 1 / this.rest.legLength;
    describe(0, -1, vec3.scale(space.origin, -1), space.toNeutral, [perLeg, perLeg, perLeg]);
    for (const [node, place] of this.#places) {
      const { parent, translation, rotation, scale } = this.#skeleton.nodes[node];
      describe(place, this.#places.get(parent) ?? 0, translation, rotation, scale);
    }
    boneFloats.set(this.#bones);
    return channels.map(({ node, path, size }, i) => {
      const start = (this.#places.size + 1) * REST_LENGTH + 4 * N.NORMALIZE_FRAMES * i;
      nodes.set([start, size], this.#places.get(node)! * N.NODE_STRIDE + PATH_FIELDS[path]);
      return start;
    });
  }

  #sample(
    name: string,
    channels: readonly Channel[],
    space: ClipSpace,
    boneCount: number,
    times: Float64Array,
  ): Samples {
    const stride = keyStride(boneCount), nodeCount = this.#places.size + 1;
    const keys = new Float32Array(times.length * stride), footings = new Float32Array(times.length * N.FOOTING_STRIDE);
    const trackLength = nodeCount * REST_LENGTH + 4 * N.NORMALIZE_FRAMES * channels.length;
    const groups = boneCount > BODY_BONES.length ? ALL_GROUPS : BODY_GROUPS;
    const job = startNormalizing(this.#backend, nodeCount, trackLength, groups);
    const starts = this.#describe(job, channels, space), cursor = new KeyCursor(N.NORMALIZE_FRAMES);
    for (let from = 0; from < times.length; from += N.NORMALIZE_FRAMES) {
      const block = times.subarray(from, from + N.NORMALIZE_FRAMES), count = block.length;
      for (let i = 0; i < channels.length; i++) cursor.write(channels[i], block, job.tracks, starts[i]);
      const isFinite = job.run(count), made = job.keys.subarray(stride, (count + 1) * stride);
      if (!isFinite) {
        const frame = Math.floor(made.findIndex((n) => !Number.isFinite(n)) / stride);
        throw tooLarge(name, block[frame] ?? block[0]);
      }
      keys.set(made, from * stride);
      footings.set(job.footings.subarray(0, count * N.FOOTING_STRIDE), from * N.FOOTING_STRIDE);
      job.keys.copyWithin(0, count * stride, (count + 1) * stride);
    }
    return { keys, values: new Map(), feet: { footings, measures: this.#measures } };
  }
}
