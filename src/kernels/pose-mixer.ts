// Runs `blend` on either backend, with a library that holds the keys and weights that it samples.
import { kernelsFor, wasmKernels } from "./backend.ts";
import * as B from "./blend-layout.ts";
import { jsKernels } from "./js-backend.ts";
import type { Kernels } from "./kernels.ts";
import { BLOCK_ROWS } from "./layout.ts";
import { blend, type BlendBuffers } from "./twins/blend.ts";
import { asIntegers, plainArrays, type WasmMachine, wasmMachine } from "./wasm.ts";

/** Per job. */
export const MAX_LAYERS = 4096;

const LENGTHS = { rows: BLOCK_ROWS, layers: MAX_LAYERS * B.LAYER_STRIDE };

export class PoseMixer {
  readonly kernels: Kernels;
  readonly #machine: WasmMachine | undefined;
  #buffers: BlendBuffers;
  #used = 0;

  /**
   * For a `scene`, the library stays from frame to frame. In WASM it then has an instance of its own: no other job lays
   * out or grows its memory, and it is freed with the scene. For one `job`, it is the shared scratch space.
   */
  constructor(backend: "wasm" | "js", lifetime: "scene" | "job") {
    const shared = backend === "wasm" ? wasmMachine() ?? undefined : undefined;
    this.#machine = lifetime === "job" ? shared : shared?.fork();
    this.kernels = lifetime === "job" ? kernelsFor(backend) : this.#machine ? wasmKernels(this.#machine) : jsKernels();
    this.#buffers = this.#layOut(0);
  }

  /** Ask again after `reserve`. */
  get buffers(): BlendBuffers {
    return this.#buffers;
  }

  /** Sets floats aside in the library for good, and returns where they start. In a scene's they are 0. */
  reserve(length: number): number {
    const at = this.#used, { library } = this.#buffers;
    this.#used += 4 * Math.ceil(length / 4);
    if (this.#used > library.length) {
      this.#buffers = this.#layOut(Math.ceil(1.25 * this.#used));
      if (!this.#machine) this.#buffers.library.set(library);
    }
    return at;
  }

  /** Rows and layers to the kernels' first `count` poses and fingers; if `withGoals`, with contacts and goals. */
  blend(count: number, groups: number, withGoals: boolean): void {
    if (!this.#machine) return blend(this.#buffers, this.kernels.buffers(), count, groups, withGoals);
    const { rows, layers, library } = this.#buffers;
    this.#machine.kernels.blend(rows.byteOffset, layers.byteOffset, library.byteOffset, count, groups, +withGoals);
  }

  /** The library comes last, so in WASM it grows where it is. */
  #layOut(library: number): BlendBuffers {
    const lengths = { ...LENGTHS, library }, arrays = this.#machine?.layOut(lengths) ?? plainArrays(lengths);
    return { ...arrays, rows: asIntegers(arrays.rows), layers: asIntegers(arrays.layers), layerFloats: arrays.layers };
  }
}
