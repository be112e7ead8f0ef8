// Clips, which FBX calls takes or stacks: a curve for each axis of each node's translation, rotation and scale.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type Keys, sampleKeys, timesOf } from "../../motion/clips/channel.ts";
import type { ModelClip, ModelNode } from "../model/animated-model.ts";
import { type FbxRecord, int, type Value } from "./binary.ts";
import { type EulerKeys, eulerKeys } from "./euler-keys.ts";
import type { AddedNode } from "./nodes.ts";
import { type FbxObjects, Names, properties, type Property } from "./objects.ts";

const TICKS_PER_SECOND = 46_186_158_000;
/** A key's flags: a line to the next, or a cubic whose slopes are given on each side. */
const LINEAR = 0x104, CUBIC = 0xc08;
/** Two handles' weights of a third, in the bits of one float. */
const USUAL_WEIGHTS = new Float32Array(Uint16Array.of(3333, 3333).buffer)[0];
/** Seconds that a step takes. Blender and three.js play every key as a line. */
const STEP_SECONDS = 0.001;
/** A time's error as a float32, as a share of it. */
const ROUNDING = 2 ** -23;
const AXES = ["d|X", "d|Y", "d|Z"];

export interface Take {
  readonly name: string;
  readonly stop: bigint;
}

function withoutSteps(keys: Keys): Keys {
  if (keys.interpolation !== "STEP") return keys;
  const times = Array.from(keys.times).flatMap((time, key) =>
    key === 0 ? [time] : [Math.max(time - STEP_SECONDS, (time + keys.times[key - 1]) / 2), time]
  );
  return { ...keys, times, values: times.flatMap((time) => sampleKeys(keys, time)), interpolation: "LINEAR" };
}

const isSame = (a: ArrayLike<number>, b: ArrayLike<number>): boolean => {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return a.length === b.length;
};

export class Takes {
  readonly all: Take[] = [];
  readonly #names = new Names();
  /** Most curves have the times of the one before. */
  #lastTimes: { seconds: ArrayLike<number>; ticks: Value } | undefined;

  /** `rate` is in frames a second, and `tolerance` the radians by which a rotation may stray between keys. */
  constructor(
    private readonly objects: FbxObjects,
    private readonly nodes: ReadonlyMap<ModelNode, AddedNode>,
    private readonly rate: number,
    private readonly tolerance: number,
  ) {}

  add({ name: wanted, times, tracks }: ModelClip): void {
    const { objects } = this, name = this.#names.take(wanted), stop = this.#ticks(Math.fround(times.at(-1)!));
    const span = ["Local", "Reference"]
      .flatMap((kind): Property[] => [[`${kind}Start`, "time", 0n], [`${kind}Stop`, "time", stop]]);
    const stack = objects.add("AnimationStack", name, "", [properties(...span)]);
    const layer = objects.add("AnimationLayer", name, "", []);
    objects.connect(layer, stack);
    this.all.push({ name, stop });

    for (const [node, readers] of tracks) {
      const { id, placement } = this.nodes.get(node)!;
      const [translation, rotation, scale] = [readers.translation, readers.rotation, readers.scale]
        .map((read) => read && withoutSteps(read()));
      const addVectors = (property: string, { times, values }: Keys, convert: (value: Vec3) => Vec3): void => {
        const axes = AXES.map(() => new Float32Array(times.length));
        for (let key = 0; key < times.length; key++) {
          convert(vec3.read(values, 3 * key)).forEach((part, axis) => axes[axis][key] = part);
        }
        this.#addCurves(layer, id, property, times, axes);
      };
      if (translation) addVectors("Translation", translation, (value) => placement.translation(value));
      if (scale) addVectors("Scaling", scale, (value) => placement.scale(value));
      if (!rotation) continue;
      // Blender keys a whole node wherever one of its curves has a key, and there it would blend the angles.
      const moments = timesOf([rotation, ...[translation, scale].flatMap((keys) => keys ?? [])]);
      const fromRest = quat.invert(placement.rest.rotation);
      const rotationAt = (key: number): Quat =>
        quat.multiply(fromRest, placement.rotation(quat.read(sampleKeys(rotation, moments[key]))));
      const { times, angles, slopes } = eulerKeys(moments, rotationAt, this.tolerance);
      const degrees = angles.map((axis) => new Float32Array(axis).map((_, key) => axis[key] / DEGREE));
      this.#addCurves(layer, id, "Rotation", times, degrees, slopes);
    }
  }

  /** The list that older readers go by. */
  record(): FbxRecord {
    const takes = this.all.map(({ name, stop }, i): FbxRecord => ["Take", [name], [
      ["FileName", [`take_${i + 1}.tak`]],
      ["LocalTime", [0n, stop]],
      ["ReferenceTime", [0n, stop]],
    ]]);
    return ["Takes", [], [["Current", [this.all[0].name]], ...takes]];
  }

  /** A time that only rounding keeps from a whole frame goes on it. */
  #ticks(seconds: number): bigint {
    const onFrame = Math.round(seconds * this.rate) / this.rate;
    return BigInt(
      Math.round(TICKS_PER_SECOND * (Math.abs(seconds - onFrame) <= ROUNDING * seconds ? onFrame : seconds)),
    );
  }

  #keyTimes(seconds: ArrayLike<number>): Value {
    if (this.#lastTimes && isSame(seconds, this.#lastTimes.seconds)) return this.#lastTimes.ticks;
    const ticks = new BigInt64Array(seconds.length);
    for (let key = 0; key < ticks.length; key++) {
      ticks[key] = this.#ticks(seconds[key]);
      if (ticks[key] <= ticks[key - 1]) ticks[key] = ticks[key - 1] + 1n;
    }
    return (this.#lastTimes = { seconds, ticks: this.objects.array(ticks) }).ticks;
  }

  #addCurves(
    layer: bigint,
    node: bigint,
    property: string,
    times: ArrayLike<number>,
    axes: readonly Float32Array[],
    slopes: EulerKeys["slopes"] = new Map(),
  ): void {
    const { objects } = this, ticks = this.#keyTimes(times);
    const defaults = AXES.map((name, axis): Property => [name, "number", axes[axis][0]]);
    const group = objects.add("AnimationCurveNode", property[0], "", [properties(...defaults)]);
    objects.connect(group, layer);
    objects.connect(group, node, `Lcl ${property}`);

    // A run of straight spans shares one entry.
    const runs: number[] = [];
    for (let key = 0; key < times.length; key++) {
      if (key === 0 || slopes.has(key) || slopes.has(key - 1)) runs.push(key);
    }
    const flags = objects.array(Int32Array.from(runs, (key) => slopes.has(key) ? CUBIC : LINEAR));
    const counts = objects.array(Int32Array.from(runs, (key, i) => (runs[i + 1] ?? times.length) - key));
    axes.forEach((values, axis) => {
      const data = new Float32Array(4 * runs.length);
      runs.forEach((key, i) => {
        slopes.get(key)?.forEach((slope, end) => data[4 * i + end] = slope[axis] / DEGREE);
        data[4 * i + 2] = USUAL_WEIGHTS;
      });
      const curve = objects.add("AnimationCurve", "", "", [
        ["Default", [values[0]]],
        ["KeyVer", [int(4009)]],
        ["KeyTime", [ticks]],
        ["KeyValueFloat", [objects.array(values, false)]],
        ["KeyAttrFlags", [flags]],
        ["KeyAttrDataFloat", [objects.array(data)]],
        ["KeyAttrRefCount", [counts]],
      ]);
      objects.connect(curve, group, AXES[axis]);
    });
  }
}
