// The way in for frames: bytes or parsed objects to chunks.
import { PosewireError } from "../errors.ts";
import { ChunkBuilder, type ReadChunk } from "./chunk-builder.ts";
import type { Warn } from "./frame.ts";
import { JsonFrames } from "./json-frames.ts";
import { Kinect2Records } from "./kinect2-records.ts";

export type { FrameOrigin, ReadChunk } from "./chunk-builder.ts";

export interface ReadOptions {
  /** Keep the source's own clock. By default the first frame is at 0 s. */
  readonly keepClock?: boolean;
  /** Hears of what was doubtful or repaired, once for each kind of fault. */
  readonly onWarning?: (message: string) => void;
}

const CHUNK_FRAMES = 256;
/** Input is taken this many bytes at a time, so that one huge push is never copied whole. */
const SLICE_BYTES = 1 << 16;

const BYTE_ORDER_MARK = [0xef, 0xbb, 0xbf];

function warnOnce(report: (message: string) => void): Warn {
  const kinds = new Set<string>();
  return (kind, message) => {
    if (!kinds.has(kind)) report(message);
    kinds.add(kind);
  };
}

/** Refuses input whose first two bytes show that it is not UTF-8 text. */
function checkEncoding([first, second]: readonly number[]): void {
  if (first === 0x1f && second === 0x8b) {
    throw new PosewireError("unsupported-encoding", "The input is compressed with gzip. Unpack it first.");
  }
  if ((first === 0) !== (second === 0) || (first >= 0xfe && second >= 0xfe)) {
    throw new PosewireError("unsupported-encoding", "The input looks like UTF-16 text. Save it as UTF-8.");
  }
}

/**
 * Reads one recording from bytes that may be split anywhere, holding no more than a frame of them. Once it has thrown,
 * it is spent.
 */
export class FrameReader {
  readonly #warnings: string[] = [];
  readonly #builder: ChunkBuilder;
  readonly #records: Kinect2Records;
  readonly #json: JsonFrames;
  /** The first bytes, until there are enough to tell the encoding. */
  #head: number[] | undefined = [];
  #isBlank = true;

  constructor({ keepClock = false, onWarning }: ReadOptions = {}) {
    const warn = warnOnce((message) => {
      this.#warnings.push(message);
      onWarning?.(message);
    });
    this.#builder = new ChunkBuilder(keepClock, warn);
    this.#records = new Kinect2Records(this.#builder, warn);
    this.#json = new JsonFrames(this.#records, warn);
  }

  /** What was doubtful or repaired so far, as sentences for the user. */
  get warnings(): readonly string[] {
    return this.#warnings;
  }

  /** The frames that these bytes complete, in chunks of 1 to 256. The caller may reuse `bytes` afterwards. */
  push(bytes: Uint8Array): ReadChunk[] {
    const chunks: ReadChunk[] = [];
    let at = 0;
    if (this.#head) {
      at = BYTE_ORDER_MARK.length - this.#head.length;
      if (this.#head.push(...bytes.subarray(0, at)) === BYTE_ORDER_MARK.length) this.#releaseHead();
    }
    for (; at < bytes.length; at += SLICE_BYTES) {
      this.#read(bytes.subarray(at, at + SLICE_BYTES));
      this.#drain(chunks, CHUNK_FRAMES, false);
    }
    return this.#drain(chunks, 1, false);
  }

  /** The last frames. Refuses input that is empty or ends too soon. */
  finish(): ReadChunk[] {
    this.#releaseHead();
    if (this.#isBlank) {
      throw new PosewireError(
        "not-a-recording",
        "The input is empty. Give kinect2 body frames as JSON, or [] for none.",
      );
    }
    this.#json.finish();
    this.#records.flush();
    return this.#drain([], 1, true);
  }

  #releaseHead(): void {
    const head = this.#head;
    if (!head) return;
    this.#head = undefined;
    checkEncoding(head);
    if (!BYTE_ORDER_MARK.every((byte, i) => head[i] === byte)) this.#read(Uint8Array.from(head));
  }

  #read(bytes: Uint8Array): void {
    this.#isBlank &&= bytes.every((byte) => byte <= 32);
    this.#json.push(bytes);
  }

  #drain(chunks: ReadChunk[], fewestFrames: number, ended: boolean): ReadChunk[] {
    while (this.#builder.waiting >= fewestFrames) {
      const chunk = this.#builder.take(CHUNK_FRAMES, ended);
      if (chunk.times.length === 0) break;
      chunks.push(chunk);
    }
    return chunks;
  }
}

/** Reads a recording of any length from a stream, such as a file's or a request's body. */
export async function* readFrames(
  source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  options: ReadOptions = {},
): AsyncGenerator<ReadChunk> {
  const reader = new FrameReader(options);
  for await (const bytes of source) yield* reader.push(bytes);
  yield* reader.finish();
}

/** One chunk from parsed JSON of any layout that `FrameReader` takes, or from kinect2's own frame objects. */
export function chunkFromFrames(value: unknown, { keepClock = false, onWarning }: ReadOptions = {}): ReadChunk {
  const warn = warnOnce((message) => onWarning?.(message));
  const builder = new ChunkBuilder(keepClock, warn), records = new Kinect2Records(builder, warn);
  records.addDocument(value);
  records.flush();
  return builder.take(Infinity, true);
}
