// The kernels of one scene, on either backend, with a library in which its clips stay from frame to frame. In WASM that
// is an instance of its own: no other job lays out or grows its memory, and it is freed with the scene.
import { wasmKernels } from "./backend.ts";
import * as B from "./blend-layout.ts";
import { jsKernels } from "./js-backend.ts";
import type { Kernels } from "./kernels.ts";
import { BLOCK_ROWS } from "./layout.ts";
import { blend, type BlendBuffers, fitFingers } from "./twins/blend.ts";
import { type WasmMachine, wasmMachine } from "./wasm.ts";

/** Per job. */
export const MAX_LAYERS = 4096;

const LENGTHS = {
  rows: BLOCK_ROWS,
  layers: MAX_LAYERS * B.LAYER_STRIDE,
  fingers: BLOCK_ROWS * B.FINGERS_STRIDE,
  hands: B.HANDS_LENGTH,
};

const integers = ({ buffer, byteOffset, length }: Float32Array): Int32Array =>
  new Int32Array(buffer, byteOffset, length);

export class PoseMixer {
  readonly kernels: Kernels;
  readonly #machine: WasmMachine | undefined;
  #buffers: BlendBuffers;
  #used = 0;

  constructor(backend: "wasm" | "js") {
    this.#machine = backend === "wasm" ? wasmMachine()?.fork() : undefined;
    this.kernels = this.#machine ? wasmKernels(this.#machine) : jsKernels();
    this.#buffers = this.#layOut(0);
  }

  /** Ask again after `reserve`. */
  get buffers(): BlendBuffers {
    return this.#buffers;
  }

  /** Sets floats aside in the library for good, and returns where they start. They are 0. */
  reserve(length: number): number {
    const at = this.#used, { library } = this.#buffers;
    this.#used += 4 * Math.ceil(length / 4);
    if (this.#used > library.length) {
      this.#buffers = this.#layOut(Math.ceil(1.25 * this.#used));
      if (!this.#machine) this.#buffers.library.set(library);
    }
    return at;
  }

  /** Rows and layers to the first `count` poses, and to the waiting fingers. */
  blend(count: number, groups: number): void {
    if (!this.#machine) return blend(this.#buffers, this.kernels.buffers().poses, count, groups);
    const { rows, layers, library, fingers } = this.#buffers;
    this.#machine.kernels.blend(
      rows.byteOffset,
      layers.byteOffset,
      library.byteOffset,
      fingers.byteOffset,
      count,
      groups,
    );
  }

  /** After `fit`, whose rows are `stride` floats long. */
  fitFingers(count: number, stride: number): void {
    if (!this.#machine) return fitFingers(this.#buffers, this.kernels.buffers().fitted, count, stride);
    const { fingers, hands } = this.#buffers;
    this.#machine.kernels.fitFingers(fingers.byteOffset, hands.byteOffset, count, stride);
  }

  /** The library comes last, so in WASM it grows where it is. */
  #layOut(library: number): BlendBuffers {
    const lengths = { ...LENGTHS, library };
    const arrays = this.#machine?.layOut(lengths) ?? Object.fromEntries<Float32Array>(
      Object.entries(lengths).map(([name, length]) => [name, new Float32Array(length)]),
    ) as Record<keyof typeof lengths, Float32Array>;
    return { ...arrays, rows: integers(arrays.rows), layers: integers(arrays.layers), layerFloats: arrays.layers };
  }
}
