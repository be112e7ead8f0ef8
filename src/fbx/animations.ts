// A file's takes, as glTF's animations.
import { quote } from "../errors.ts";
import type { GltfBuilder } from "../gltf/builder.ts";
import type { Trs } from "../math/mat4.ts";
import * as quat from "../math/quat.ts";
import type { BlendShape } from "./blend-shapes.ts";
import type { FbxCurve } from "./curve.ts";
import type { FbxDocument } from "./document.ts";
import { fbxTooLarge, invalidFbx } from "./limits.ts";
import type { FbxNode } from "./nodes.ts";
import { sampleRateOf, sampleTimes } from "./sample-times.ts";
import type { FileSpace } from "./space.ts";
import { FbxTake, findTargets, PERCENT, ROTATION, SCALE, TRANSLATION } from "./take.ts";
import { ONE } from "./transform.ts";

/** As many, and as long, as clips may be. */
const MAX_TAKES = 1000, MAX_TAKE_SECONDS = 20 * 60;
/** What editors and Mixamo call the take that they write whether or not anything moves. */
const DEFAULT_NAME = /^(Take ?0*1|Default Take|mixamo\.com|Scene)$/i;
/** Of one node at one time, and of one glTF channel. */
const SAMPLE_COST = 44, CHANNEL_COST = 600;
const PATHS = ["translation", "rotation", "scale"] as const;

export interface AnimatedScene {
  readonly document: FbxDocument;
  readonly space: FileSpace;
  /** Each node's transform in the glTF document. */
  readonly written: ReadonlyMap<FbxNode, Trs>;
  /** For each node that has one, the index of the "InverseScale" node between it and its parent. */
  readonly inverseScales: ReadonlyMap<FbxNode, number>;
  /** By the index of the glTF node that shows their mesh. */
  readonly shapes: ReadonlyMap<number, readonly BlendShape[]>;
}

interface Channel {
  readonly node: number;
  readonly path: typeof PATHS[number] | "weights";
  /** Seconds from the take's start. */
  readonly times: Float32Array;
  readonly values: Float32Array;
}

export interface BakedTake {
  readonly name: string;
  readonly channels: readonly Channel[];
}

/** Whether every key is `value`, within float32's rounding. */
function holds(values: Float32Array, value: ArrayLike<number>): boolean {
  const slack = 1e-6 * Math.max(...Array.from(value, Math.abs), 1e-3);
  return values.every((part, i) => Math.abs(part - value[i % value.length]) <= slack);
}

class TakeBaker {
  readonly #scene: AnimatedScene;
  readonly #take: FbxTake;
  readonly #place: string;

  constructor(scene: AnimatedScene, take: FbxTake) {
    this.#scene = scene;
    this.#take = take;
    this.#place = `the take ${quote(take.name)}`;
  }

  /** Finds every channel's times, and is charged for them. The function that it returns does the sampling. */
  plan(): () => BakedTake {
    const take = this.#take,
      { written, inverseScales, shapes, document } = this.#scene,
      seconds = take.end - take.start;
    if (seconds > MAX_TAKE_SECONDS) {
      const fault = `has ${Math.round(seconds)} s in ${this.#place}, and the most is ${MAX_TAKE_SECONDS} s`;
      throw fbxTooLarge(fault, "cut it into shorter takes");
    }
    document.budget.spend(SAMPLE_COST * written.size, this.#place);
    const steps = [...written.keys()].map((node) => {
      const curves = [TRANSLATION, ROTATION, SCALE].flatMap((property) => take.curvesOf(node.object, property));
      const above = node.parent ? take.curvesOf(node.parent.object, SCALE) : [];
      const times = this.#times([...curves, ...above], 1);
      return () => this.#nodeChannels(node, times);
    });
    for (const [node, inverseScale] of inverseScales) {
      const curves = take.curvesOf(node.parent!.object, SCALE), times = curves.length > 0 && this.#times(curves, 1);
      if (times) steps.push(() => [this.#inverseScaleChannel(node, inverseScale, times)]);
    }
    for (const [node, targets] of shapes) {
      document.budget.spend(SAMPLE_COST * targets.length, this.#place);
      const curves = targets.flatMap(({ channel }) => take.curvesOf(channel, PERCENT));
      const times = curves.length > 0 && this.#times(curves, targets.length / 8);
      if (times) steps.push(() => [this.#weightChannel(node, targets, times)]);
    }
    return () => ({ name: take.name, channels: steps.flatMap((step) => step()) });
  }

  /** `size` is the cost of a sample against a node's. Layers add to it. */
  #times(curves: readonly FbxCurve[], size: number): Float64Array {
    const { budget, settings } = this.#scene.document, { start, end } = this.#take;
    const cost = SAMPLE_COST * Math.max(size, curves.length / 12, 1);
    const spend = (count: number): void => budget.spend(cost * count, this.#place);
    return sampleTimes(curves, { start, end, rate: sampleRateOf(settings) }, spend);
  }

  /** A translation or a scale that stays at rest is left out. So is such a rotation, unless it has keys. */
  #nodeChannels(node: FbxNode, times: Float64Array): Channel[] {
    const take = this.#take, { space, written } = this.#scene, rest = written.get(node)!;
    const sampled = PATHS.map((path) => new Float32Array(rest[path].length * times.length));
    let previous = rest.rotation;
    times.forEach((time, i) => {
      const local = node.transform.local(take.poseAt(node, time), node.parent ? take.scaleAt(node.parent, time) : ONE);
      const { translation, rotation, scale } = space.convert(local), [x, y, z, w] = rotation;
      previous = quat.dot(previous, rotation) < 0 ? [-x, -y, -z, -w] : rotation;
      sampled[0].set(translation, 3 * i);
      sampled[1].set(previous, 4 * i);
      sampled[2].set(scale, 3 * i);
    });
    return PATHS.flatMap((path, i) => {
      const isKeyed = path === "rotation" && take.curvesOf(node.object, ROTATION).length > 0;
      return !isKeyed && holds(sampled[i], rest[path]) ? [] : this.#channel(node.index, path, times, sampled[i]);
    });
  }

  #inverseScaleChannel({ parent, transform }: FbxNode, inverseScale: number, times: Float64Array): Channel {
    const values = new Float32Array(3 * times.length);
    times.forEach((time, i) => values.set(transform.inverseScale(this.#take.scaleAt(parent!, time)).scale, 3 * i));
    return this.#channel(inverseScale, "scale", times, values);
  }

  #weightChannel(node: number, shapes: readonly BlendShape[], times: Float64Array): Channel {
    const values = new Float32Array(shapes.length * times.length).map((_, i) => {
      const { channel, weight } = shapes[i % shapes.length];
      return this.#take.weightAt(channel, times[Math.floor(i / shapes.length)], weight);
    });
    return this.#channel(node, "weights", times, values);
  }

  /** One that does not change keeps only its two ends. */
  #channel(node: number, path: Channel["path"], times: Float64Array, values: Float32Array): Channel {
    this.#scene.document.budget.spend(CHANNEL_COST, this.#place);
    if (!values.every(Number.isFinite)) throw invalidFbx(`has a ${path} that is no number in ${this.#place}`);
    const size = values.length / times.length;
    const isStill = times.length > 2 && path !== "weights" && holds(values, values.subarray(0, size));
    return {
      node,
      path,
      times: new Float32Array((isStill ? Float64Array.of(times[0], times.at(-1)!) : times).map((at) => at - times[0])),
      values: isStill ? values.slice(0, 2 * size) : values,
    };
  }
}

/**
 * Takes without keys are left out, and so is a default take in which nothing moves. If there are only such,
 * `keepsPose` keeps them.
 */
export function bakeTakes(scene: AnimatedScene, keepsPose: boolean): BakedTake[] {
  const { document } = scene, stacks = document.objects("AnimationStack"), targets = findTargets(document);
  if (stacks.length > MAX_TAKES) {
    throw fbxTooLarge(`has ${stacks.length} takes, and the most is ${MAX_TAKES}`, "export fewer");
  }
  const keyed = stacks.map((stack) => new FbxTake(document, stack, targets)).filter(({ curves }) => curves.length > 0);
  const meant = keyed.filter(({ name, curves }) =>
    !DEFAULT_NAME.test(name) || curves.some(({ isConstant }) => !isConstant)
  );
  return (meant.length === 0 && keepsPose ? keyed : meant).map((take) => new TakeBaker(scene, take).plan())
    .map((bake) => bake()).filter(({ channels }) => channels.length > 0);
}

export function addAnimation(gltf: GltfBuilder, { name, channels }: BakedTake): void {
  // Most channels have the times of one before them.
  const latest = new Map<number, { times: Float32Array; input: number }>();
  const samplers = channels.map(({ path, times, values }) => {
    if (!latest.get(times.length)?.times.every((time, i) => time === times[i])) {
      latest.set(times.length, { times, input: gltf.addArray(times, 1, { min: [times[0]], max: [times.at(-1)!] }) });
    }
    const width = path === "weights" ? 1 : values.length / times.length;
    return { input: latest.get(times.length)!.input, output: gltf.addArray(values, width) };
  });
  gltf.add("animations", {
    name,
    samplers,
    channels: channels.map(({ node, path }, sampler) => ({ sampler, target: { node, path } })),
  });
}
