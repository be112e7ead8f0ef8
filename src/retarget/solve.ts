import { type InputOptions, splitInputOptions } from "../capture/options.ts";
import { chunkFromFrames, readFrames } from "../capture/read.ts";
import { frameDecoder } from "../kernels/json-decoder.ts";
import type { Rig } from "../rig/rig.ts";
import type { DecodeOptions } from "../text/decode.ts";
import type { PoseHeader, PoseSummary } from "./document.ts";
import type { RetargetInput } from "./options.ts";
import { Retargeter } from "./retargeter.ts";
import type { SolvedFrame } from "./solved.ts";

export type SolveOptions = RetargetInput & InputOptions & DecodeOptions;

/** A recording that is already JavaScript values. */
export interface ParsedFrames {
  readonly parsed: unknown;
}

/** One recording on its way to solved frames, for the library, POST and the CLI alike. */
export class Solve {
  readonly #retargeter: Retargeter;
  readonly #reading: InputOptions & DecodeOptions;
  readonly #readerWarnings: string[] = [];
  /** How many frames have come out. */
  frames = 0;

  constructor(rig: Rig, { maxBytes, ...given }: SolveOptions, extras?: { withSource: boolean }) {
    const [input, options] = splitInputOptions(given);
    this.#reading = { ...input, maxBytes };
    this.#retargeter = new Retargeter(rig, options, extras);
  }

  get header(): PoseHeader {
    return this.#retargeter.header;
  }

  get summary(): PoseSummary {
    const { summary } = this.#retargeter;
    return { ...summary, warnings: [...this.#readerWarnings, ...summary.warnings] };
  }

  async *batches(recording: AsyncIterable<Uint8Array> | ParsedFrames): AsyncGenerator<SolvedFrame[]> {
    const options = { ...this.#reading, onWarning: (text: string) => this.#readerWarnings.push(text) };
    const chunks = "parsed" in recording
      ? [chunkFromFrames(recording.parsed, options)]
      : readFrames(recording, { ...options, decoder: frameDecoder() });
    for await (const chunk of chunks) yield this.#counted(this.#retargeter.push(chunk));
    yield this.#counted(this.#retargeter.finish());
  }

  #counted(frames: SolvedFrame[]): SolvedFrame[] {
    this.frames += frames.length;
    return frames;
  }
}
