// Runs assembly/decode.ts: plain kinect2 frames, from bytes to body rows, without `JSON.parse`.
import { bytesOf } from "../text/bytes.ts";
import { BODY_STRIDE } from "./body-layout.ts";
import * as J from "./json-layout.ts";
import { asIntegers, type WasmMachine, wasmMachine } from "./wasm.ts";

export interface DecodedFrame {
  /** The offset after its closing brace. */
  readonly end: number;
  readonly bodies: readonly { readonly id: string; readonly slot: number; readonly row: Float32Array }[];
  readonly floor: readonly number[] | undefined;
  /** Its other members, such as a time, as the text of a JSON object that has not been checked. */
  readonly extras: string | undefined;
}

export interface FrameDecoder {
  /**
   * The plain frames with which `bytes` begin: comma-separated if `inList`. With none, "incomplete" means that the first
   * frame is plain as far as it goes, and "unusual" that it is for the general reader.
   */
  decode(bytes: Uint8Array, inList: boolean): readonly DecodedFrame[] | "incomplete" | "unusual";
}

/** In the order of json-layout.ts. */
// deno-fmt-ignore
const KEYS = [
  "cameraX", "cameraY", "cameraZ", "trackingState", "orientationX", "orientationY", "orientationZ", "orientationW",
  "jointType", "depthX", "depthY", "colorX", "colorY",
  "bodyIndex", "tracked", "trackingId", "leftHandState", "rightHandState", "joints",
  "x", "y", "z", "w", "bodies", "floorClipPlane",
];
const LENGTHS = {
  jsonText: (J.TEXT_BYTES + J.TEXT_PADDING) / 4,
  jsonKeys: 4 * J.KEY_COUNT,
  decodedFrames: J.DECODED_FRAMES * J.FRAME_STRIDE,
  decodedLabels: J.DECODED_BODIES * J.LABEL_STRIDE,
  decodedBodies: J.DECODED_BODIES * BODY_STRIDE,
};
const CLOSE_OBJECT = 0x7d;
const utf8 = new TextDecoder();

/** A call to the decoder costs more than a short run of ASCII does. */
function textBetween(text: Uint8Array, start: number, end: number): string {
  const codes: number[] = [];
  for (let at = start; at < end; at++) {
    if (codes.push(text[at]) > 64 || text[at] > 127) return utf8.decode(text.subarray(start, end));
  }
  return String.fromCharCode(...codes);
}

interface Views {
  readonly text: Uint8Array;
  readonly frames: Int32Array;
  readonly floors: Float32Array;
  readonly labels: Int32Array;
  readonly bodies: Float32Array;
}

function viewsOf(machine: WasmMachine): Views {
  const { jsonText, jsonKeys, decodedFrames: floors, decodedLabels, decodedBodies: bodies } = machine.view(LENGTHS);
  KEYS.forEach((key, i) => bytesOf(jsonKeys).set(new TextEncoder().encode(`"${key}"`), 16 * i));
  return { text: bytesOf(jsonText), frames: asIntegers(floors), floors, labels: asIntegers(decodedLabels), bodies };
}

class WasmFrameDecoder implements FrameDecoder {
  readonly #machine: WasmMachine;
  #views: Views;
  /** The id last seen in each slot, which saves making its string again. */
  readonly #ids: string[] = [];

  constructor(machine: WasmMachine) {
    this.#machine = machine;
    this.#views = viewsOf(machine);
  }

  decode(all: Uint8Array, inList: boolean): readonly DecodedFrame[] | "incomplete" | "unusual" {
    if (this.#views.text.length === 0) this.#views = viewsOf(this.#machine);
    const { text, frames, floors, labels } = this.#views,
      { kernels } = this.#machine,
      bytes = all.subarray(0, J.TEXT_BYTES);
    text.set(bytes);
    text.fill(0, bytes.length, bytes.length + J.TEXT_PADDING);
    const count = kernels.decodeFrames(+inList);
    if (count === 0) {
      // No frame ends without a brace. If there is one past the last thing understood, more bytes would not help.
      return all.length > J.TEXT_BYTES || bytes.includes(CLOSE_OBJECT, kernels.decodedUpTo())
        ? "unusual"
        : "incomplete";
    }

    let bodyCount = 0, body = 0;
    for (let i = 0; i < count; i++) bodyCount += frames[i * J.FRAME_STRIDE + J.FRAME_BODY_COUNT];
    const rows = this.#views.bodies.slice(0, bodyCount * BODY_STRIDE), decoded: DecodedFrame[] = [];
    for (let at = 0; at < count * J.FRAME_STRIDE; at += J.FRAME_STRIDE) {
      const bodies = [], floor = at + J.FRAME_FLOOR;
      for (const last = body + frames[at + J.FRAME_BODY_COUNT]; body < last; body++) {
        const label = body * J.LABEL_STRIDE, slot = labels[label + J.LABEL_SLOT];
        const id = this.#id(slot, labels[label + J.LABEL_ID_START], labels[label + J.LABEL_ID_END]);
        bodies.push({ id, slot, row: rows.subarray(body * BODY_STRIDE, (body + 1) * BODY_STRIDE) });
      }
      decoded.push({
        end: frames[at + J.FRAME_END],
        bodies,
        floor: frames[at + J.FRAME_HAS_FLOOR]
          ? [floors[floor], floors[floor + 1], floors[floor + 2], floors[floor + 3]]
          : undefined,
        extras: this.#extras(at),
      });
    }
    return decoded;
  }

  #id(slot: number, start: number, end: number): string {
    const { text } = this.#views, last = this.#ids[slot];
    let same = last?.length === end - start;
    for (let i = start; same && i < end; i++) same = text[i] === last.charCodeAt(i - start);
    return same ? last : this.#ids[slot] = utf8.decode(text.subarray(start, end));
  }

  #extras(frame: number): string | undefined {
    const { text, frames } = this.#views, first = frame + J.FRAME_EXTRAS;
    let members = "";
    for (let at = first; at < first + 2 * frames[frame + J.FRAME_EXTRA_COUNT]; at += 2) {
      members += (at > first ? "," : "") + textBetween(text, frames[at], frames[at + 1]);
    }
    return members ? `{${members}}` : undefined;
  }
}

let shared: FrameDecoder | undefined;

/** Undefined where the runtime has no WASM SIMD. */
export function frameDecoder(): FrameDecoder | undefined {
  const machine = wasmMachine();
  return machine ? shared ??= new WasmFrameDecoder(machine) : undefined;
}
