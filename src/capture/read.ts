// The way in for frames: bytes or parsed objects to chunks.
import type { FrameDecoder } from "../kernels/json-decoder.ts";
import { ByteDecoder, type DecodeOptions } from "../text/decode.ts";
import { BinaryFrames } from "./binary/read.ts";
import { binaryKindOf } from "./binary/records.ts";
import { ChunkBuilder, type ReadChunk, type Recognised } from "./chunk-builder.ts";
import type { WarnOnce } from "./frame.ts";
import { JsonFrames } from "./json-frames.ts";
import { Kinect2Records } from "./kinect2-records.ts";
import { TextFrames } from "./layouts/text-frames.ts";
import { checkInputOptions, type InputOptions } from "./options.ts";

export type { FrameOrigin, ReadChunk, Recognised } from "./chunk-builder.ts";

export interface ReadOptions extends InputOptions, DecodeOptions {
  /** Keep the source's own clock. By default the first frame is at 0 s. */
  readonly keepClock?: boolean;
  /** The fast path for plain kinect2 JSON. It is passed in so that the bridge can read files without the WASM. */
  readonly decoder?: FrameDecoder;
  /** Hears of what was doubtful or repaired, once for each kind of fault. */
  readonly onWarning?: (message: string) => void;
}

const CHUNK_FRAMES = 256;
/** Input is taken this many bytes at a time, so that one huge push is never copied whole. */
const SLICE_BYTES = 1 << 18;

const OPEN_OBJECT = 0x7b, OPEN_LIST = 0x5b;

function warnOnce(report: (message: string) => void): WarnOnce {
  const kinds = new Set<string>();
  return (kind, message) => {
    if (!kinds.has(kind)) report(message);
    kinds.add(kind);
  };
}

/**
 * Reads one recording of any layout from bytes that may be split anywhere. It holds a frame of JSON, or the first rows
 * of other text until they show their layout. Once it has thrown, it cannot be used again.
 */
export class FrameReader {
  readonly #warnings: string[] = [];
  readonly #builder: ChunkBuilder;
  readonly #records: Kinect2Records;
  readonly #decoder: ByteDecoder;
  readonly #json: JsonFrames;
  readonly #openText: () => TextFrames;
  readonly #openBinary: () => BinaryFrames;
  #text: TextFrames | undefined;
  #binary: BinaryFrames | undefined;
  /** Told by the first byte that is not blank. */
  #isJson: boolean | undefined;

  constructor({ keepClock = false, onWarning, maxBytes, decoder, ...given }: ReadOptions = {}) {
    const options = checkInputOptions(given);
    const warn = warnOnce((message) => {
      this.#warnings.push(message);
      onWarning?.(message);
    });
    this.#decoder = new ByteDecoder({ maxBytes });
    this.#builder = new ChunkBuilder(keepClock, warn, options);
    this.#records = new Kinect2Records(this.#builder, warn);
    this.#json = new JsonFrames(this.#records, warn, decoder);
    this.#openText = () => this.#text ??= new TextFrames(this.#builder, warn, options.columns);
    this.#openBinary = () => new BinaryFrames(keepClock, warn, options);
  }

  /** What the input has turned out to be so far. It is final after `finish`. */
  get recognised(): Recognised {
    const { encoding } = this.#decoder;
    if (this.#binary) return { ...this.#binary.recognised, encoding: encoding.replace("UTF-8", "little-endian") };
    return { ...this.#builder.recognised, encoding };
  }

  /** What was doubtful or repaired so far, as sentences for the user. */
  get warnings(): readonly string[] {
    return this.#warnings;
  }

  /** The frames that these bytes complete, in chunks of 1 to 256. The caller may reuse `bytes` afterwards. */
  push(bytes: Uint8Array): ReadChunk[] {
    return [...this.#chunksOf(bytes)];
  }

  /** The last frames. Refuses input that is empty or ends too soon. */
  finish(): ReadChunk[] {
    for (const plain of this.#decoder.finish()) this.#read(plain);
    if (this.#binary) {
      this.#binary.finish();
      return [];
    }
    if (this.#isJson) this.#json.finish();
    else this.#openText().finish();
    this.#records.flush();
    this.#builder.finish();
    return this.#drain(1, true);
  }

  /** All of `source`. Unlike `push`, it unpacks gzip only as fast as the chunks are taken. */
  async *read(source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): AsyncGenerator<ReadChunk> {
    for await (const bytes of source) for (const chunk of this.#chunksOf(bytes)) yield chunk;
    for (const chunk of this.finish()) yield chunk;
  }

  *#chunksOf(bytes: Uint8Array): Generator<ReadChunk> {
    for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
      for (const plain of this.#decoder.push(bytes.subarray(at, at + SLICE_BYTES))) {
        if (this.#isJson === undefined && !this.#text && binaryKindOf(plain)) this.#binary ??= this.#openBinary();
        if (this.#binary) yield* this.#binary.push(plain);
        else this.#read(plain);
        yield* this.#drain(CHUNK_FRAMES, false);
      }
    }
    yield* this.#drain(1, false);
  }

  #read(bytes: Uint8Array): void {
    if (this.#isJson === undefined) {
      const first = bytes.find((byte) => byte > 32);
      if (first !== undefined) this.#isJson = first === OPEN_OBJECT || first === OPEN_LIST;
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
  const { keepClock = false, onWarning, maxBytes: _, decoder: __, ...given } = options;
  const warn = warnOnce((message) => onWarning?.(message));
  const builder = new ChunkBuilder(keepClock, warn, checkInputOptions(given)),
    records = new Kinect2Records(builder, warn);
  records.addDocument(value);
  records.flush();
  builder.finish();
  return builder.take(Infinity, true);
}
