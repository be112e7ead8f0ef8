import { joinBytes } from "../text/bytes.ts";
import { ENCODED_NUMBER_BYTES, ENCODED_NUMBERS, TEXT_BYTES } from "./json-layout.ts";
import { type WasmMachine, wasmMachine } from "./wasm.ts";

const utf8 = new TextEncoder();

/**
 * Builds JSON as UTF-8, with long lists of numbers written by a kernel. The bytes gather in WASM memory, which all users
 * share: call `take` before anything else runs.
 */
export class JsonEncoder {
  readonly #machine: WasmMachine;
  #text: Uint8Array = new Uint8Array(0);
  #numbers: Float32Array = new Float32Array(0);
  #length = 0;
  #full: Uint8Array[] = [];

  private constructor(machine: WasmMachine) {
    this.#machine = machine;
  }

  static #shared: JsonEncoder | undefined;

  /** The encoder, empty; or undefined where the runtime has no WASM SIMD. */
  static start(): JsonEncoder | undefined {
    const machine = wasmMachine();
    if (!machine) return undefined;
    const encoder = JsonEncoder.#shared ??= new JsonEncoder(machine);
    if (encoder.#text.length === 0) {
      const { jsonText, numbersIn } = machine.view({ jsonText: 0, numbersIn: ENCODED_NUMBERS });
      encoder.#text = new Uint8Array(jsonText.buffer, jsonText.byteOffset, TEXT_BYTES);
      encoder.#numbers = numbersIn;
    }
    encoder.#length = 0;
    encoder.#full = [];
    return encoder;
  }

  text(text: string): void {
    const bytes = this.#text, start = this.#length, count = text.length;
    if (count < 256 && start + count <= TEXT_BYTES) {
      let i = 0;
      for (let code; i < count && (code = text.charCodeAt(i)) < 128; i++) bytes[start + i] = code;
      if (i === count) return void (this.#length += count);
    }
    this.#flush();
    this.#full.push(utf8.encode(text));
  }

  /** The numbers with commas between them, rounded to six decimals. Each must be of a size below 10. */
  numbers(values: Float32Array, from: number, count: number): void {
    for (let done = 0; done < count; done += ENCODED_NUMBERS) {
      const now = Math.min(count - done, ENCODED_NUMBERS);
      if (this.#length + now * ENCODED_NUMBER_BYTES > TEXT_BYTES) this.#flush();
      if (now < 8) { for (let i = 0; i < now; i++) this.#numbers[i] = values[from + done + i]; }
      else this.#numbers.set(values.subarray(from + done, from + done + now));
      this.#length = this.#machine.kernels.encodeNumbers(now, this.#length);
    }
    if (count > 0) this.#length--;
  }

  take(): Uint8Array {
    if (this.#full.length === 0) return this.#text.slice(0, this.#length);
    return joinBytes([...this.#full.splice(0), this.#text.subarray(0, this.#length)]);
  }

  #flush(): void {
    if (this.#length > 0) this.#full.push(this.#text.slice(0, this.#length));
    this.#length = 0;
  }
}
