// Bytes as people save them to plain UTF-8: gzip, byte order marks and UTF-16 are all told from the content.
import { PosewireError } from "../errors.ts";
import { joinBytes } from "./bytes.ts";
import { Gunzip, isGzip } from "./gunzip.ts";

export interface DecodeOptions {
  /** The most that gzip may unpack to. Its expansion is limited in any case. */
  readonly maxBytes?: number;
}

/** The default limit on text that is held whole. */
const MAX_TEXT_BYTES = 128 << 20;
/** Enough to tell every encoding, and few enough that a live frame is never held back. */
const HEAD_BYTES = 4;

type Encoding = "gzip" | "utf-8" | "utf-8-bom" | "utf-16le" | "utf-16be";

function encodingOf(bytes: Uint8Array): Encoding {
  const [a, b, c, d] = bytes;
  if (isGzip(bytes)) return "gzip";
  if (a === 0xef && b === 0xbb && c === 0xbf) return "utf-8-bom";
  if (a === 0x50 && b === 0x4b && c === 3 && d === 4) {
    const message = "The input is a zip archive or a workbook. Unpack it, or save the sheet as CSV.";
    throw new PosewireError("unsupported-encoding", message);
  }
  if ((a === 0 && b === 0) || (c === 0 && d === 0)) {
    throw new PosewireError("unsupported-encoding", "The input is binary, or UTF-32. Give UTF-8 or UTF-16 text.");
  }
  if (a === 0xff && b === 0xfe) return "utf-16le";
  if (a === 0xfe && b === 0xff) return "utf-16be";
  // With no mark, the zero half of an ASCII character gives UTF-16 away.
  return b === 0 || d === 0 ? "utf-16le" : a === 0 || c === 0 ? "utf-16be" : "utf-8";
}

/**
 * Turns bytes that may be split anywhere into UTF-8 with no byte order mark. Plain UTF-8 passes through uncopied and
 * unchecked. Use up what one call yields before the next.
 */
export class ByteDecoder {
  readonly #maxBytes: number;
  /** The first bytes, until there are enough to tell the encoding. */
  #head: Uint8Array | undefined = new Uint8Array(0);
  #gzip: { gunzip: Gunzip; content: ByteDecoder } | undefined;
  #isInsideGzip = false;
  #utf16: TextDecoder | undefined;

  constructor({ maxBytes = Infinity }: DecodeOptions = {}) {
    this.#maxBytes = maxBytes;
  }

  /** Such as "UTF-8" or "gzip, UTF-16". */
  get encoding(): string {
    return this.#gzip ? `gzip, ${this.#gzip.content.encoding}` : this.#utf16 ? "UTF-16" : "UTF-8";
  }

  /** Whether the bytes so far stop in the middle of gzip data, which `finish` refuses. */
  get isCutOff(): boolean {
    return this.#gzip?.gunzip.isWhole === false;
  }

  *push(bytes: Uint8Array): Generator<Uint8Array> {
    if (!this.#head) return yield* this.#convert(bytes);
    if (this.#head.length + bytes.length < HEAD_BYTES) this.#head = joinBytes([this.#head, bytes]);
    else yield* this.#begin(this.#head.length > 0 ? joinBytes([this.#head, bytes]) : bytes);
  }

  *finish(): Generator<Uint8Array> {
    if (this.#head) yield* this.#begin(this.#head);
    this.refuseCutOff();
    if (this.#gzip) yield* this.#gzip.content.finish();
  }

  refuseCutOff(): void {
    this.#gzip?.gunzip.finish();
  }

  #begin(bytes: Uint8Array): Generator<Uint8Array> {
    this.#head = undefined;
    const encoding = encodingOf(bytes);
    if (encoding === "gzip") {
      // Each layer would multiply the limit on expansion.
      if (this.#isInsideGzip) {
        throw new PosewireError("invalid-gzip", "The input is compressed twice. Unpack it first.");
      }
      this.#gzip = { gunzip: new Gunzip(this.#maxBytes), content: new ByteDecoder() };
      this.#gzip.content.#isInsideGzip = true;
    } else if (encoding.startsWith("utf-16")) this.#utf16 = new TextDecoder(encoding);
    return this.#convert(encoding === "utf-8-bom" ? bytes.subarray(3) : bytes);
  }

  *#convert(bytes: Uint8Array): Generator<Uint8Array> {
    if (this.#gzip) {
      for (const piece of this.#gzip.gunzip.push(bytes)) yield* this.#gzip.content.push(piece);
    } else yield this.#utf16 ? new TextEncoder().encode(this.#utf16.decode(bytes, { stream: true })) : bytes;
  }
}

/** A whole file as text. Bytes that are not UTF-8 are taken as Windows-1252, which Excel writes in the West. */
export function decodeText(bytes: Uint8Array, { maxBytes = MAX_TEXT_BYTES }: DecodeOptions = {}): string {
  const decoder = new ByteDecoder({ maxBytes }), plain = joinBytes([...decoder.push(bytes), ...decoder.finish()]);
  if (plain.length > maxBytes) {
    throw new PosewireError("text-too-large", `The text is over ${Math.round(maxBytes / 2 ** 20)} MB. Give less.`);
  }
  return decodeUtf8(plain) ?? new TextDecoder("windows-1252").decode(plain);
}

/** Undefined if the bytes are not valid UTF-8. */
export function decodeUtf8(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
