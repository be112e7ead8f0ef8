// Clips, which FBX calls takes or stacks: a curve for each axis of each node's translation, rotation and scale.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type Keys, sampleKeys, timesOf } from "../../motion/clips/channel.ts";
import { multiplyInto, newQuat } from "../../rig/drive/flat.ts";
import type { ModelClip, ModelNode } from "../model/animated-model.ts";
import { int, type OutputRecord, type OutputValue } from "./binary.ts";
import { type EulerKeys, eulerKeys } from "./euler-keys.ts";
import type { AddedNode } from "./nodes.ts";
import { type FbxObjects, properties, type Property, UniqueNames } from "./objects.ts";

const TICKS_PER_SECOND = 46_186_158_000;
/** A key's flags: a line to the next, or a cubic whose slopes are given on each side. */
const LINEAR = 0x104, CUBIC = 0xc08;
/** Two handles' weights of a third, in the bits of one float. */
const DEFAULT_WEIGHTS = new Float32Array(Uint16Array.of(3333, 3333).buffer)[0];
/** Seconds that a step takes. Blender and three.js play every key as a line. */
const STEP_SECONDS = 0.001;
/** A time's error as a float32, as a share of it. */
const ROUNDING = 2 ** -23;
const STRAIGHT = { cubics: new Int32Array(0), slopes: new Float32Array(0) };
const AXES = ["d|X", "d|Y", "d|Z"];

interface AnimationStack {
  readonly name: string;
  /** In ticks. */
  readonly stop: bigint;
}

function withoutSteps(keys: Keys): Keys {
  if (keys.interpolation !== "STEP") return keys;
  const times = Array.from(keys.times).flatMap((time, key) =>
    key === 0 ? [time] : [Math.max(time - STEP_SECONDS, (time + keys.times[key - 1]) / 2), time]
  );
  return { ...keys, times, values: times.flatMap((time) => sampleKeys(keys, time)), interpolation: "LINEAR" };
}

const axesOf = ({ times, values }: Keys, factors: Vec3): Float32Array[] =>
  factors.map((factor, axis) => new Float32Array(times.length).map((_, key) => factor * values[3 * key + axis]));

/**
 * The rotation from `rest` at each of `moments`. It uses no helper that also makes lasting values: V8 would put an hour
 * of its results in the old generation, which takes 70 MB more.
 */
function rotationsOf(keys: Keys, moments: Float64Array, factors: Quat, rest: Quat): (moment: number) => Quat {
  const fromRest = Float64Array.from(quat.invert(rest)), q = newQuat(), isOwn = isSame(moments, keys.times);
  return (moment) => {
    const values = isOwn ? keys.values : sampleKeys(keys, moments[moment]), at = isOwn ? 4 * moment : 0;
    for (let c = 0; c < 4; c++) q[c] = factors[c] * values[at + c];
    multiplyInto(q, fromRest, q);
    const size = Math.sqrt(q[0] ** 2 + q[1] ** 2 + q[2] ** 2 + q[3] ** 2);
    return [q[0] / size, q[1] / size, q[2] / size, q[3] / size];
  };
}

/** Keys that follow one another in straight lines share their flags. A cubic has its own. */
function runsOf(keys: number, cubics: Int32Array): { flags: Int32Array; counts: Int32Array } {
  const flags = new Int32Array(2 * cubics.length + 1), counts = flags.slice();
  let runs = 0, covered = 0;
  const add = (flag: number, end: number): void => {
    if (end > covered) {
      flags[runs] = flag;
      counts[runs++] = end - covered;
    }
    covered = end;
  };
  for (const key of cubics) add(LINEAR, key), add(CUBIC, key + 1);
  add(LINEAR, keys);
  return { flags: flags.subarray(0, runs), counts: counts.subarray(0, runs) };
}

const isSame = (a: ArrayLike<number>, b: ArrayLike<number>): boolean => {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return a.length === b.length;
};

export class AnimationStacks {
  readonly all: AnimationStack[] = [];
  readonly #names = new UniqueNames();
  /** Most curves have the times of the one before. */
  #lastTimes: { seconds: ArrayLike<number>; ticks: OutputValue } | undefined;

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
      const { id, conversion } = this.nodes.get(node)!;
      const [translation, rotation, scale] = [readers.translation, readers.rotation, readers.scale]
        .map((read) => read && withoutSteps(read()));
      const { factors, rest } = conversion;
      if (translation) {
        this.#addCurves(layer, id, "Translation", translation.times, axesOf(translation, factors.translation));
      }
      if (scale) this.#addCurves(layer, id, "Scaling", scale.times, axesOf(scale, factors.scale));
      if (!rotation) continue;
      // Blender keys a whole node wherever one of its curves has a key, and there it would blend the angles.
      const moments = timesOf([rotation, ...[translation, scale].flatMap((keys) => keys ?? [])]);
      const keys = eulerKeys(moments, rotationsOf(rotation, moments, factors.rotation, rest.rotation), this.tolerance);
      this.#addCurves(layer, id, "Rotation", keys.times, keys.angles, keys);
    }
  }

  /** The list that older readers go by. */
  record(): OutputRecord {
    const takes = this.all.map(({ name, stop }, i): OutputRecord => ["Take", [name], [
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

  #keyTimes(seconds: ArrayLike<number>): OutputValue {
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
    { cubics, slopes }: Pick<EulerKeys, "cubics" | "slopes"> = STRAIGHT,
  ): void {
    const { objects } = this, ticks = this.#keyTimes(times);
    const defaults = AXES.map((name, axis): Property => [name, "number", axes[axis][0]]);
    const group = objects.add("AnimationCurveNode", property[0], "", [properties(...defaults)]);
    objects.connect(group, layer);
    objects.connect(group, node, `Lcl ${property}`);

    const { flags, counts } = runsOf(times.length, cubics),
      [flagArray, countArray] = [flags, counts].map((each) => objects.array(each));
    axes.forEach((values, axis) => {
      const data = new Float32Array(4 * flags.length);
      for (let run = 0, at = axis; run < flags.length; run++) {
        data[4 * run + 2] = DEFAULT_WEIGHTS;
        if (flags[run] === LINEAR) continue;
        data[4 * run] = slopes[at], data[4 * run + 1] = slopes[at + 3];
        at += 6;
      }
      const curve = objects.add("AnimationCurve", "", "", [
        ["Default", [values[0]]],
        ["KeyVer", [int(4009)]],
        ["KeyTime", [ticks]],
        ["KeyValueFloat", [objects.array(values, false)]],
        ["KeyAttrFlags", [flagArray]],
        ["KeyAttrDataFloat", [objects.array(data)]],
        ["KeyAttrRefCount", [countArray]],
      ]);
      objects.connect(curve, group, AXES[axis]);
    });
  }
}
