import { PosewireError, quote } from "../errors.ts";

/** A real frame of six people is 60 kB, or 150 kB indented. */
const MAX_RECORD_BYTES = 4 << 20;
const MAX_DEPTH = 32;
/** Each wait means reading the object's start again, so one that trickles in is scanned instead. */
const MAX_WAITS = 8;

const QUOTE = 0x22, BACKSLASH = 0x5c, COMMA = 0x2c;
const OPEN_OBJECT = 0x7b, CLOSE_OBJECT = 0x7d, OPEN_LIST = 0x5b, CLOSE_LIST = 0x5d;

export const opensJson = (byte: number): boolean => byte === OPEN_OBJECT || byte === OPEN_LIST;

const byteSet = (...bytes: number[]): Uint8Array => new Uint8Array(256).map((_, byte) => Number(bytes.includes(byte)));
/** The bytes that matter inside a string, and outside one. */
const STOPS_STRING = byteSet(QUOTE, BACKSLASH);
const STOPS_VALUE = byteSet(QUOTE, OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST);

/** The offset of the first byte that is in `stops`, or `length`. This loop sees nearly every byte of the input. */
function skipTo(stops: Uint8Array, buffer: Uint8Array, at: number, length: number): number {
  while (at < length && stops[buffer[at]] === 0) at++;
  return at;
}

const NULL = [0x6e, 0x75, 0x6c, 0x6c];

const isSpace = (byte: number): boolean => byte === 32 || byte === 10 || byte === 13 || byte === 9;
const decoder = new TextDecoder();

export const severalLists = (): PosewireError =>
  new PosewireError("not-a-recording", "The input holds more than one list of frames. Give one at a time.");

/** An object comes from a `list` of frames or from the `top` level, or is the emptied `wrapper` of such a list. */
export type RecordSite = "list" | "top" | "wrapper";

export interface RecordSink {
  /** Whether a list under `key` is a part of one frame, and so cannot be a list of frames. */
  isFramePart(key: string): boolean;
  /** Whether the object in `text`, the first of a list inside another object, makes that a list of frames. */
  beginsFrames(text: string): boolean;
  /** One object, not yet checked. */
  record(text: string, from: RecordSite): void;
  /**
   * Offers the bytes from an object's brace on, to be read without splitting. Returns how many were taken, which end
   * with a whole record, or "wait" to be offered them again with more.
   */
  fastPath(bytes: Uint8Array, inList: boolean): number | "wait";
  /** A list at the top level, or a wrapped list of frames, has closed. */
  endList(): void;
  /** The frame being read, for messages: "frame 12". */
  place(): string;
}

/** Where the splitter is when it is not inside a record. */
type Between = "top" | "list-start" | "after-item" | "after-comma";

/**
 * Cuts a stream of JSON into one text per frame, without parsing it. It looks at each byte once and holds one record.
 * It checks the punctuation between records; whoever parses a record checks the rest.
 */
export class JsonSplitter {
  readonly #sink: RecordSink;
  /** Begins with the unfinished record, if there is one. */
  #buffer: Uint8Array = new Uint8Array(0);
  #length = 0;
  #at = 0;
  #between: Between = "top";
  /** How many letters of a `null` in a list have gone by. */
  #nullLetters = 0;
  /** How many pushes the fast path has been waiting for the rest of the object at `#at`. */
  #waits = 0;

  // The record being scanned. Offsets are from its first byte, which is at `#start`.
  #start = 0;
  #depth = 0;
  #inString = false;
  #stringStart = 0;
  #stringEnd = 0;
  /** The outermost open list of a top-level object: the depth inside it, or 0, and the offset after its bracket. */
  #listDepth = 0;
  #listStart = 0;
  #mayBeFrames = false;

  /** A top-level object that turned out to wrap the frames: its text so far, and its depth outside the list. */
  #wrapper: { text: string; depth: number } | undefined;

  constructor(sink: RecordSink) {
    this.#sink = sink;
  }

  push(bytes: Uint8Array): void {
    if (this.#depth > 0 || this.#at !== this.#length) {
      this.#append(bytes);
      return this.#advance();
    }
    // With nothing left over, the bytes are read where they lie, and only an unfinished record is kept.
    const own = this.#buffer;
    this.#buffer = bytes;
    this.#length = bytes.length;
    this.#at = 0;
    this.#advance();
    const done = this.#depth > 0 ? this.#start : this.#at, at = this.#at - done;
    this.#buffer = own;
    this.#length = this.#at = this.#start = 0;
    this.#append(bytes.subarray(done));
    this.#at = at;
  }

  /** If the input ended before its brackets closed: the unfinished record, which may be empty, and where it is. */
  finish(): { text: string; from: RecordSite } | undefined {
    this.#waits = MAX_WAITS;
    this.#advance();
    const inList = this.#between !== "top", wrapper = this.#wrapper;
    if (this.#depth === 0 && !inList) return undefined;
    // What came before the frames may give their version or their rate.
    if (wrapper) this.#sink.record(wrapper.text + (inList ? "]" : "") + "}".repeat(wrapper.depth), "wrapper");
    return { text: this.#depth > 0 ? this.#text(0) : "", from: inList ? "list" : wrapper ? "wrapper" : "top" };
  }

  #advance(): void {
    while (this.#at < this.#length) {
      if (this.#depth > 0) {
        this.#scanRecord();
        continue;
      }
      const taken = this.#tryFastPath();
      if (taken === "wait") return;
      if (taken === 0) this.#stepBetween(this.#buffer[this.#at++]);
    }
    if (this.#depth > 0) this.#checkSize();
  }

  #tryFastPath(): number | "wait" {
    if (this.#buffer[this.#at] !== OPEN_OBJECT || this.#between === "after-item" || this.#nullLetters > 0) return 0;
    const inList = this.#between !== "top";
    const taken = this.#waits < MAX_WAITS
      ? this.#sink.fastPath(this.#buffer.subarray(this.#at, this.#length), inList)
      : 0;
    this.#waits = taken === "wait" ? this.#waits + 1 : 0;
    if (taken === "wait" || taken === 0) return taken;
    this.#at += taken;
    if (inList) this.#between = "after-item";
    return taken;
  }

  #append(bytes: Uint8Array): void {
    const done = this.#depth > 0 ? this.#start : this.#at;
    if (done > 0) this.#buffer.copyWithin(0, done, this.#length);
    this.#length -= done;
    this.#at -= done;
    this.#start = 0;
    if (this.#length + bytes.length > this.#buffer.length) {
      const larger = new Uint8Array(2 * this.#length + bytes.length);
      larger.set(this.#buffer.subarray(0, this.#length));
      this.#buffer = larger;
    }
    this.#buffer.set(bytes, this.#length);
    this.#length += bytes.length;
  }

  #stepBetween(byte: number): void {
    const between = this.#between, wantsItem = between === "list-start" || between === "after-comma";
    if (wantsItem && byte === NULL[this.#nullLetters]) {
      this.#nullLetters = (this.#nullLetters + 1) % NULL.length;
      if (this.#nullLetters > 0) return;
      this.#between = "after-item";
      this.#sink.record("null", "list");
    } else if (this.#nullLetters > 0) {
      throw this.#malformed("a word that is not null stands where a frame belongs", "Correct or remove it");
    } else if (isSpace(byte)) return;
    else if ((byte === OPEN_OBJECT && between !== "after-item") || (byte === OPEN_LIST && wantsItem)) {
      this.#start = this.#at - 1;
      this.#depth = 1;
    } else if (byte === OPEN_LIST && between === "top") {
      this.#between = "list-start";
    } else if (byte === COMMA && between === "after-item") {
      this.#between = "after-comma";
    } else if (byte === CLOSE_LIST && between !== "top") {
      // A recorder that writes a comma after every frame leaves one before the bracket.
      this.#between = "top";
      this.#sink.endList();
      if (this.#wrapper) {
        this.#start = this.#at;
        this.#depth = this.#wrapper.depth;
        this.#wrapper.text += "]";
      }
    } else if (byte !== COMMA || between !== "top") {
      const found = decoder.decode(this.#buffer.subarray(this.#at - 1, Math.min(this.#length, this.#at + 20)));
      const expected = between === "after-item" ? 'a comma or "]"' : 'a frame, which begins with "{",';
      throw this.#malformed(
        `found ${quote(found)} where ${expected} belongs`,
        "Give kinect2 body frames as JSON: one frame, an array of them, or one on each line",
      );
    }
  }

  /** Advances to the next bracket and acts on it. */
  #scanRecord(): void {
    const buffer = this.#buffer, length = this.#length;
    let at = this.#at, inString = this.#inString, bracket = 0;
    while (bracket === 0 && (at = skipTo(inString ? STOPS_STRING : STOPS_VALUE, buffer, at, length)) < length) {
      const byte = buffer[at++];
      if (inString) {
        // An escape may step past the end. The next bytes to arrive then begin with the one to skip.
        if (byte === BACKSLASH) at++;
        else {
          inString = false;
          this.#stringEnd = at - 1 - this.#start;
        }
      } else if (byte === QUOTE) {
        inString = true;
        this.#stringStart = at - this.#start;
      } else bracket = byte;
    }
    this.#at = at;
    this.#inString = inString;
    if (bracket === OPEN_OBJECT || bracket === OPEN_LIST) this.#open(bracket);
    else if (bracket !== 0) this.#close();
  }

  #open(bracket: number): void {
    if (++this.#depth > MAX_DEPTH) {
      throw this.#malformed(
        `brackets are nested more than ${MAX_DEPTH} deep`,
        "Look for a frame that was cut short, or check that this is a recording",
      );
    }
    if (bracket === OPEN_LIST && this.#listDepth === 0 && this.#between === "top") {
      this.#listDepth = this.#depth;
      this.#listStart = this.#at - this.#start;
      this.#mayBeFrames = !this.#sink.isFramePart(this.#text(this.#stringStart, this.#stringEnd));
    }
  }

  #close(): void {
    const depth = --this.#depth;
    if (depth < this.#listDepth) {
      this.#listDepth = 0;
      this.#mayBeFrames = false;
    }
    if (depth === 0) this.#endRecord();
    else if (depth === this.#listDepth && this.#mayBeFrames) this.#tryUnwrapping();
  }

  #endRecord(): void {
    this.#checkSize();
    const text = this.#text(0), wrapper = this.#wrapper;
    if (this.#between !== "top") {
      this.#sink.record(text, "list");
      this.#between = "after-item";
    } else {
      this.#wrapper = undefined;
      this.#sink.record(wrapper ? wrapper.text + text : text, wrapper ? "wrapper" : "top");
    }
  }

  /** The first item of a list has ended. If it is a frame, the list is streamed and the object around it set aside. */
  #tryUnwrapping(): void {
    this.#mayBeFrames = false;
    const item = this.#text(this.#listStart);
    if (!this.#sink.beginsFrames(item)) return;
    if (this.#wrapper) throw severalLists();
    this.#wrapper = { text: this.#text(0, this.#listStart), depth: this.#depth - 1 };
    this.#depth = this.#listDepth = 0;
    this.#between = "after-item";
    this.#sink.record(item, "list");
  }

  #text(from: number, to = Math.min(this.#at, this.#length) - this.#start): string {
    return decoder.decode(this.#buffer.subarray(this.#start + from, this.#start + to));
  }

  #checkSize(): void {
    if (this.#at - this.#start <= MAX_RECORD_BYTES) return;
    throw new PosewireError(
      "frame-too-large",
      `Cannot read ${this.#sink.place()}: it runs on for more than ${MAX_RECORD_BYTES >> 20} MB. ` +
        'Look for a missing quote or bracket, and check that the frames are objects with "bodies".',
    );
  }

  #malformed(fault: string, remedy: string): PosewireError {
    return new PosewireError("invalid-json", `Malformed JSON at ${this.#sink.place()}: ${fault}. ${remedy}.`);
  }
}
