// The way in for frames: bytes or parsed objects to chunks.
import { PosewireError, type Warn } from "../errors.ts";
import type { FrameDecoder } from "../kernels/json-decoder.ts";
import { joinBytes } from "../text/bytes.ts";
import { ByteDecoder, type DecodeOptions } from "../text/decode.ts";
import { describeWrongFile } from "../text/file-kind.ts";
import { BinaryFrames } from "./binary/read.ts";
import { binaryKindOf } from "./binary/records.ts";
import { ChunkBuilder, type ReadChunk, type Recognised } from "./chunk-builder.ts";
import type { WarnOnce } from "./frame.ts";
import { JsonFrames } from "./json-frames.ts";
import { JsonRecords } from "./json-records.ts";
import { opensJson } from "./json-splitter.ts";
import { TextFrames } from "./layouts/text-frames.ts";
import { checkInputOptions, type Reading } from "./options.ts";

export type { FrameOrigin, ReadChunk, Recognised } from "./chunk-builder.ts";

export interface ReadOptions extends Reading, DecodeOptions {
  /** Keep the source's own clock. By default the first frame is at 0 s. */
  readonly keepClock?: boolean;
  /** The fast path for plain kinect2 JSON. It is passed in so that the bridge can read files without the WASM. */
  readonly decoder?: FrameDecoder;
  /** After a large piece of input, a few frames may wait for the next, since small chunks cost more to solve. */
  readonly gathers?: boolean;
  /** `input` where a clip would have done too, for the words with which a file of another kind is refused. */
  readonly role?: "recording" | "input";
  /** Hears of what was doubtful or repaired, once for each code. */
  readonly onWarning?: Warn;
}

const CHUNK_FRAMES = 256;
/** With `gathers`: a piece of this many bytes gives a chunk only once it has this many frames. */
const GATHERED_BYTES = 1 << 16, GATHERED_FRAMES = 100;
/** Input is taken this many bytes at a time, so that one huge push is never copied whole. */
const SLICE_BYTES = 1 << 18;
/** Kept until there is a frame, to say what else the input looks like. */
const HEAD_BYTES = 1 << 16;

function warnOnce(report: Warn | undefined): WarnOnce {
  const codes = new Set<string>();
  return (code, message) => {
    if (!codes.has(code)) report?.(code, message);
    codes.add(code);
  };
}

/**
 * Reads one recording of any layout from bytes that may be split anywhere. It holds a frame of JSON, or the first rows
 * of other text until they show their layout. Once it has thrown, it cannot be used again.
 */
export class FrameReader {
  readonly #role: NonNullable<ReadOptions["role"]>;
  readonly #gathers: boolean;
  readonly #warn: WarnOnce;
  readonly #builder: ChunkBuilder;
  readonly #records: JsonRecords;
  readonly #bytes: ByteDecoder;
  readonly #json: JsonFrames;
  readonly #openText: () => TextFrames;
  readonly #openBinary: () => BinaryFrames;
  /** Copies of the first pieces, while no frame has come of them. */
  readonly #head: Uint8Array[] = [];
  #headBytes = 0;
  #text: TextFrames | undefined;
  #binary: BinaryFrames | undefined;
  /** Told by the first byte that is not blank. */
  #isJson: boolean | undefined;

  constructor(
    { keepClock = false, onWarning, maxBytes, decoder, offersOptions, role, gathers = false, ...given }: ReadOptions =
      {},
  ) {
    this.#gathers = gathers;
    const options = { ...checkInputOptions(given), offersOptions }, warn = warnOnce(onWarning);
    this.#role = role ?? "recording";
    this.#warn = warn;
    this.#bytes = new ByteDecoder({ maxBytes });
    this.#builder = new ChunkBuilder(keepClock, warn, options);
    this.#records = new JsonRecords(this.#builder, warn);
    this.#json = new JsonFrames(this.#records, warn, decoder);
    this.#openText = () => this.#text ??= new TextFrames(this.#builder, warn);
    this.#openBinary = () => new BinaryFrames(keepClock, warn, options);
  }

  /** What the input has turned out to be so far. It is final after `finish`. */
  get recognised(): Recognised {
    const { encoding } = this.#bytes;
    if (this.#binary) return { ...this.#binary.recognised, encoding: encoding.replace("UTF-8", "little-endian") };
    return { ...this.#builder.recognised, encoding };
  }

  /** The frames that these bytes complete, in chunks of 1 to 256. The caller may reuse `bytes` afterwards. */
  push(bytes: Uint8Array): ReadChunk[] {
    return [...this.#chunksOf(bytes)];
  }

  /** The last frames. Refuses input that is empty, or ends before its first frame does. */
  finish(): ReadChunk[] {
    try {
      if (this.#bytes.isCutOff && !this.#binary) this.#finishCutGzip();
      else {
        for (const plain of this.#bytes.finish()) this.#read(plain);
        this.#finishLayout();
      }
      return this.#drain(1, true);
    } catch (error) {
      throw this.#explained(error);
    }
  }

  /** All of `source`. Unlike `push`, it unpacks gzip only as fast as the chunks are taken. */
  async *read(source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): AsyncGenerator<ReadChunk> {
    for await (const bytes of source) for (const chunk of this.#chunksOf(bytes)) yield chunk;
    for (const chunk of this.finish()) yield chunk;
  }

  *#chunksOf(bytes: Uint8Array): Generator<ReadChunk> {
    try {
      for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
        for (const plain of this.#bytes.push(bytes.subarray(at, at + SLICE_BYTES))) {
          if (this.#isJson === undefined && !this.#text && binaryKindOf(plain)) this.#binary ??= this.#openBinary();
          if (this.#binary) yield* this.#binary.push(plain);
          else this.#read(plain);
          yield* this.#drain(CHUNK_FRAMES, false);
        }
      }
      yield* this.#drain(this.#gathers && bytes.length >= GATHERED_BYTES ? GATHERED_FRAMES : 1, false);
    } catch (error) {
      this.#keepHead(bytes);
      throw this.#explained(error);
    }
    this.#keepHead(bytes);
  }

  /** Whether the input has shown itself to be a recording, whatever else is wrong with it. */
  get #isRecording(): boolean {
    return this.#binary ? this.#binary.hasFrames : this.#builder.frames > 0 && this.#isJson === true;
  }

  #keepHead(bytes: Uint8Array): void {
    if (this.#isRecording || this.#headBytes === HEAD_BYTES) return;
    const piece = new Uint8Array(bytes.subarray(0, HEAD_BYTES - this.#headBytes));
    this.#head.push(piece);
    this.#headBytes += piece.length;
  }

  #explained(error: unknown): unknown {
    if (!(error instanceof PosewireError) || this.#isRecording) return error;
    error.message = describeWrongFile(joinBytes(this.#head), this.#role) ?? error.message;
    return error;
  }

  #finishLayout(): void {
    if (this.#binary) return this.#binary.finish();
    if (this.#isJson) this.#json.finish();
    else this.#openText().finish(this.#bytes.isCutOff);
    this.#records.flush();
    this.#builder.finish();
  }

  /** What could be unpacked is read like any input that is cut off. If that fails, the gzip is the fault to report. */
  #finishCutGzip(): void {
    try {
      this.#finishLayout();
      const { frames } = this.#builder;
      if (frames > 0) {
        return this.#warn("cut-off", `The gzip data is cut off at frame ${frames}. Those before were read.`);
      }
    } catch (error) {
      if (!(error instanceof PosewireError)) throw error;
    }
    this.#bytes.refuseCutOff();
  }

  #read(bytes: Uint8Array): void {
    if (this.#isJson === undefined) {
      const first = bytes.find((byte) => byte > 32);
      if (first !== undefined) this.#isJson = opensJson(first);
    }
    if (this.#isJson) this.#json.push(bytes);
    else this.#openText().push(bytes);
  }

  #drain(minFrames: number, ended: boolean): ReadChunk[] {
    const chunks: ReadChunk[] = [];
    while (this.#builder.waiting >= minFrames) {
      const chunk = this.#builder.take(CHUNK_FRAMES, ended);
      if (chunk.times.length === 0) break;
      chunks.push(chunk);
    }
    return chunks;
  }
}

/** Reads a recording of any length from a stream, such as a file's or a request's body. */
export function readFrames(
  source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  options: ReadOptions = {},
): AsyncGenerator<ReadChunk> {
  return new FrameReader(options).read(source);
}

/** One chunk from parsed JSON of any layout that `FrameReader` takes, or from kinect2's own frame objects. */
export function chunkFromFrames(value: unknown, options: ReadOptions = {}): ReadChunk {
  const { keepClock = false, onWarning, offersOptions, maxBytes: _, decoder: __, role: ___, ...given } = options;
  const warn = warnOnce(onWarning);
  const builder = new ChunkBuilder(keepClock, warn, { ...checkInputOptions(given), offersOptions }),
    records = new JsonRecords(builder, warn);
  records.addDocument(value);
  records.flush();
  builder.finish();
  return builder.take(Infinity, true);
}
