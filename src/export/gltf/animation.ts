import { clamp } from "../../math/scalar.ts";
import type { KeyBuffer } from "../key-buffer.ts";
import type { TimedKeys } from "../take.ts";
import type { GltfBuilder } from "../../gltf/builder.ts";
import { freeName } from "../../text/free-name.ts";

const NAME = "Posewire";

type Path = "translation" | "rotation" | "scale";

/** `wanted`, or that with the lowest number that no animation has. */
export function freeAnimationName({ json }: GltfBuilder, wanted: string): string {
  const taken = new Set(json.animations?.map(({ name }) => name));
  return freeName(wanted, (name) => taken.has(name));
}

/** One new animation, after any that the document has. */
export class AnimationBuilder {
  readonly #gltf: GltfBuilder;
  readonly #channels: object[] = [];
  readonly #samplers: object[] = [];
  readonly #inputs = new Map<KeyBuffer, number>();
  /** The first and the last moment, for what never changes. */
  readonly #ends: readonly number[];
  #endsInput: number | undefined;
  #reachesEnd = false;

  /** Without a `given` name, it takes one that is free. */
  constructor(gltf: GltfBuilder, duration: number, given?: string) {
    const name = given ?? freeAnimationName(gltf, NAME);
    gltf.add("animations", { name, channels: this.#channels, samplers: this.#samplers });
    this.#gltf = gltf;
    this.#ends = duration > 0 ? [0, Math.fround(duration)] : [0];
  }

  add(node: number, path: Path, { times, keys }: TimedKeys): void {
    this.#addKeys(node, path, times, keys, keys.width, (block) => block);
  }

  /** Keys a node's X translation with weights from 0 to 1. */
  addWeights(node: number, times: KeyBuffer, weights: KeyBuffer): void {
    this.#addKeys(node, "translation", times, weights, 3, (block) => {
      const vectors = new Float32Array(3 * block.length);
      block.forEach((weight, key) => vectors[3 * key] = clamp(weight, 0, 1));
      return vectors;
    });
  }

  /** Core glTF has no visibility, so the node has no size while away. `presence` is as in a `Take`. */
  addPresence(node: number, presence: readonly number[]): void {
    const times = presence[0] === 0 ? presence : [0, ...presence], away = times.length - presence.length;
    const scales = Float32Array.from({ length: 3 * times.length }, (_, i) => (Math.floor(i / 3) + away + 1) % 2);
    this.#channel(node, "scale", this.#addTimes(times), this.#gltf.addArray(scales, 3), "STEP");
  }

  #addKeys(
    node: number,
    path: Path,
    times: KeyBuffer,
    keys: KeyBuffer,
    width: number,
    encode: (block: Float32Array) => Float32Array,
  ): void {
    const gltf = this.#gltf, duration = this.#ends.at(-1)!;
    if (!keys.varies) {
      const output = gltf.addFloats(this.#ends.length, width, () => this.#ends.map(() => encode(keys.first)));
      return this.#channel(node, path, this.#endsInput ??= this.#addTimes(this.#ends), output);
    }
    // An animation lasts as long as its longest channel, so the first holds its last key to the end.
    const holds = !this.#reachesEnd && times.last[0] < duration, count = keys.count + Number(holds);
    this.#reachesEnd = true;
    function* blocks(
      track: KeyBuffer,
      end: Float32Array,
      change = (block: Float32Array) => block,
    ): Generator<Float32Array> {
      for (const block of track.blocks()) yield change(block);
      if (holds) yield change(end);
    }
    const bounds = { min: [times.first[0]], max: [holds ? duration : times.last[0]] };
    const input = this.#inputs.get(times) ??
      gltf.addFloats(count, 1, () => blocks(times, Float32Array.of(duration)), bounds);
    if (!holds) this.#inputs.set(times, input);
    this.#channel(node, path, input, gltf.addFloats(count, width, () => blocks(keys, keys.last, encode)));
  }

  #addTimes(times: readonly number[]): number {
    return this.#gltf.addArray(Float32Array.from(times), 1, { min: [times[0]], max: [times.at(-1)!] });
  }

  #channel(node: number, path: Path, input: number, output: number, interpolation = "LINEAR"): void {
    this.#channels.push({ sampler: this.#samplers.push({ input, output, interpolation }) - 1, target: { node, path } });
  }
}
