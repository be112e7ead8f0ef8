// One character at one moment, as a flat list of layers from the lowest track up. Each layer is laid over the tracks
// below by its alpha, and a track's results are then mixed by their shares. For plain numbers that gives Spine 4.3's
// weights, α·(1 − m) / (1 − m·α′) for the outgoing layer, with no division that an unclamped alpha could make zero.
import * as B from "../../kernels/blend-layout.ts";
import type { BlendBuffers } from "../../kernels/twins/blend.ts";
import type { ClipSlot } from "./clip-slots.ts";
import type { Playing } from "./track.ts";

export class Layer {
  /** Seconds, loops included. */
  time = 0.5;
  mix = 0.5;
  opens = true;

  constructor(public slot: ClipSlot, public playing: Playing, public loop: boolean) {}

  /** How far it is through a clip of this length, in seconds. Past the end it loops or holds. */
  within(duration: number): number {
    const { time } = this;
    return this.loop && duration > 0 ? time - Math.floor(time / duration) * duration : Math.min(time, duration);
  }

  /** In keys. */
  place(): number {
    const { duration, lastKey } = this.slot;
    return lastKey > 0 ? Math.max(this.within(duration), 0) / duration * lastKey : 0;
  }
}

/** Filled again for each character, without allocating. */
export class Layers {
  count = 0;
  readonly #pool: Layer[] = [];
  #shares = 0;

  at(index: number): Layer {
    return this.#pool[index];
  }

  openTrack(): void {
    this.#shares = 0;
  }

  /** `part` is of the cue's share. */
  add(slot: ClipSlot, playing: Playing, part: number, time: number, loop: boolean): void {
    const share = part * playing.share;
    if (share <= 0) return;
    const layer = this.#pool[this.count++] ??= new Layer(slot, playing, loop);
    layer.slot = slot;
    layer.playing = playing;
    layer.loop = loop;
    layer.time = time;
    layer.opens = this.#shares === 0;
    layer.mix = share / (this.#shares += share);
  }

  /** Writes them for the kernel, as `row`, from layer `first` of its list on. */
  write({ rows, layers, layerFloats }: BlendBuffers, row: number, first: number): void {
    for (let i = 0, at = first * B.LAYER_STRIDE; i < this.count; i++, at += B.LAYER_STRIDE) {
      const layer = this.#pool[i], { slot, playing } = layer, place = layer.place(), key = place | 0;
      layers[at + B.LAYER_KEY] = slot.keys + key * slot.stride;
      layers[at + B.LAYER_NEXT] = slot.keys + (key < slot.lastKey ? key + 1 : key) * slot.stride;
      layers[at + B.LAYER_WEIGHTS] = slot.weights;
      layers[at + B.LAYER_FLAGS] = (layer.opens ? B.OPENS_TRACK : 0) | (playing.cue.additive ? B.ADDITIVE : 0);
      layerFloats[at + B.LAYER_BETWEEN] = place - key;
      layerFloats[at + B.LAYER_ALPHA] = playing.alpha;
      layerFloats[at + B.LAYER_MIX] = layer.mix;
    }
    rows[row] = this.count;
  }

  /**
   * Blends one property as the kernel does a bone. `over` lays a layer over what is below it, or gives that back if the
   * layer does not key the property.
   */
  fold<T>(rest: T, over: (below: T, layer: Layer) => T, mix: (a: T, b: T, share: number) => T): T {
    let below = rest, value = rest;
    for (let i = 0; i < this.count; i++) {
      const layer = this.#pool[i];
      if (layer.opens) below = value;
      value = layer.opens ? over(below, layer) : mix(value, over(below, layer), layer.mix);
    }
    return value;
  }

  /** A number that is 0 at rest. `weightOf` is 0 for a layer that does not key it. */
  number(weightOf: (layer: Layer) => number, valueOf: (layer: Layer) => number): number {
    return this.fold(0, (below, layer) => {
      const { alpha, cue } = layer.playing, weight = alpha * weightOf(layer);
      return weight === 0 ? below : below + weight * (valueOf(layer) - (cue.additive ? 0 : below));
    }, (a, b, share) => a + (b - a) * share);
  }

  /** Every named value that a layer keys. Masks do not apply to them. */
  values(): Record<string, number> | undefined {
    let names: Set<string> | undefined;
    for (let i = 0; i < this.count; i++) {
      for (const name of this.#pool[i].slot.clip?.values.keys() ?? []) (names ??= new Set()).add(name);
    }
    return names && Object.fromEntries([...names].map((name) => {
      const keyed = ({ slot }: Layer): number => slot.clip?.values.has(name) ? 1 : 0;
      return [name, this.number(keyed, (layer) => sampleRow(layer.slot.clip!.values.get(name)!, layer.place()))];
    }));
  }
}

function sampleRow(row: Float32Array, place: number): number {
  const key = Math.floor(place);
  return row[key] + (row[Math.min(key + 1, row.length - 1)] - row[key]) * (place - key);
}
