// The one module that knows about WebAssembly. The shared memory is scratch space: nothing in it outlives a job.
import { wasmBase64 } from "../../build/kernels.js";

const PAGE_BYTES = 65536;

/** A kernel's arguments are byte addresses, counts and plain numbers. */
type Kernel = (...args: number[]) => number;

export class WasmMachine {
  readonly kernels: Readonly<Record<string, Kernel>>;
  readonly #module: WebAssembly.Module;
  readonly #exports: WebAssembly.Exports;
  readonly #memory: WebAssembly.Memory;
  readonly #scratchStart: number;

  constructor(module: WebAssembly.Module) {
    const { exports } = new WebAssembly.Instance(module);
    this.#module = module;
    this.#exports = exports;
    this.kernels = exports as Record<string, Kernel>;
    this.#memory = exports.memory as WebAssembly.Memory;
    this.#scratchStart = this.#memory.buffer.byteLength;
  }

  /** Another machine with the same kernels. Its memory is its owner's alone, so what is put there stays. */
  fork(): WasmMachine {
    return new WasmMachine(this.#module);
  }

  /** Puts the kernels' own data back as it was compiled. Like growth, this empties every array over the memory. */
  reset(): void {
    new Uint8Array(this.#memory.buffer).set(new Uint8Array(this.fork().#memory.buffer));
    this.#memory.grow(0);
  }

  /** Arrays over the buffers that the module exports under these names. Growth empties them: view again then. */
  view<Name extends string>(lengths: Readonly<Record<Name, number>>): Record<Name, Float32Array> {
    const arrays: Record<string, Float32Array> = {};
    for (const [name, length] of Object.entries<number>(lengths)) {
      arrays[name] = new Float32Array(this.#memory.buffer, (this.#exports[name] as WebAssembly.Global).value, length);
    }
    return arrays;
  }

  /**
   * Lays out 16-byte aligned arrays of the given lengths, growing the memory if need be. Pass a kernel an array's
   * `byteOffset`. Every layout starts at the same address, and growth empties earlier arrays, so lay out again
   * whenever an array's length has become 0.
   */
  layOut<Name extends string>(lengths: Readonly<Record<Name, number>>): Record<Name, Float32Array> {
    const entries = Object.entries<number>(lengths);
    const bytesOf = (length: number): number => Math.ceil(length / 4) * 16;
    const end = entries.reduce((sum, [, length]) => sum + bytesOf(length), this.#scratchStart);
    const missing = end - this.#memory.buffer.byteLength;
    if (missing > 0) this.#memory.grow(Math.ceil(missing / PAGE_BYTES));

    const arrays: Record<string, Float32Array> = {};
    let at = this.#scratchStart;
    for (const [name, length] of entries) {
      arrays[name] = new Float32Array(this.#memory.buffer, at, length);
      at += bytesOf(length);
    }
    return arrays;
  }
}

/** What `layOut` gives, for the twins. */
export function plainArrays<Name extends string>(lengths: Readonly<Record<Name, number>>): Record<Name, Float32Array> {
  const arrays = Object.entries<number>(lengths).map(([name, length]) => [name, new Float32Array(length)]);
  return Object.fromEntries(arrays);
}

export const asIntegers = ({ buffer, byteOffset, length }: Float32Array): Int32Array =>
  new Int32Array(buffer, byteOffset, length);

let machine: WasmMachine | null | undefined;

/** The shared machine, or null where the runtime has no WASM SIMD. */
export function wasmMachine(): WasmMachine | null {
  if (machine === undefined) {
    const text = atob(wasmBase64), bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    const supported = typeof WebAssembly === "object" && WebAssembly.validate(bytes);
    machine = supported ? new WasmMachine(new WebAssembly.Module(bytes)) : null;
  }
  return machine;
}

/** Says whether `error` is a trap. A kernel may have written anywhere before it, so the shared machine is then reset. */
export function recoverFromTrap(error: unknown): boolean {
  if (!machine || !(error instanceof WebAssembly.RuntimeError)) return false;
  machine.reset();
  return true;
}
