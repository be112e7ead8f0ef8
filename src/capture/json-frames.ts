import { PosewireError, quote } from "../errors.ts";
import type { FrameDecoder } from "../kernels/json-decoder.ts";
import { closedAfterLastFrame, hasSwallowedRecords } from "./cut-off.ts";
import type { Fields } from "./fields.ts";
import type { WarnOnce } from "./frame.ts";
import { JsonSplitter, type RecordSink, type RecordSite } from "./json-splitter.ts";
import { ROUNDED_ID } from "./json-body.ts";
import type { JsonRecords } from "./json-records.ts";
import { isFramePart } from "./layouts/json-shapes.ts";
import { beginsFrames } from "./layouts/json-wrappers.ts";

/** An id written as a number that a double may not hold. */
const LONG_BARE_ID =
  /("(?:[\w -]{0,20}id|person)"\s*:\s*)(-?[1-9](?:\d{15,}(?:\.\d+)?|(?:\.\d+)?e\+?\d\d))(?=\s*[,}])/gi;
/** A string, or what Python writes for the pixel fields of a joint behind the sensor. */
const STRING_OR_NOT_FINITE = /("[^"\\]*(?:\\.[^"\\]*)*")|-?(?:NaN|Infinity)/g;

/**
 * After the WASM decoder has declined this many records in a row, the file is taken to be of another layout and the
 * decoder is not asked again.
 */
const MAX_DECODER_MISSES = 16;

/** Reads UTF-8 JSON, split anywhere, into records. */
export class JsonFrames implements RecordSink {
  readonly #splitter = new JsonSplitter(this);
  readonly #records: JsonRecords;
  readonly #warn: WarnOnce;
  readonly #decoder: FrameDecoder | undefined;
  #hasLongIds = false;
  #hasNotFinite = false;
  /** Records in a row that the WASM decoder has declined. */
  #decoderMisses = 0;

  constructor(records: JsonRecords, warn: WarnOnce, decoder?: FrameDecoder) {
    this.#decoder = decoder;
    this.#records = records;
    this.#warn = warn;
  }

  push(bytes: Uint8Array): void {
    this.#splitter.push(bytes);
  }

  finish(): void {
    const rest = this.#splitter.finish();
    if (rest === undefined) return;
    const { text, from } = rest;
    this.#records.cutOff();
    const closed = from === "top" ? closedAfterLastFrame(text, (part) => this.#parse(part, from)) : undefined;
    if (closed) this.record(closed, from);
    // A recorder that was stopped leaves part of one frame. More than that would be whole frames lost.
    const hasFrames = this.#records.frame > 0;
    if (!hasFrames || (!closed && hasSwallowedRecords(text))) {
      const cause = hasFrames
        ? "It was cut short, and more frames follow: complete or remove it"
        : "It was cut off: send or save it again";
      throw new PosewireError("invalid-json", `Malformed JSON at ${this.place()}: its brackets never close. ${cause}.`);
    }
    this.#warn("cut-off", `The input is cut off at ${this.place()}. The frames before it were read.`);
  }

  place(): string {
    return `frame ${this.#records.frame}`;
  }

  isFramePart(key: string): boolean {
    return isFramePart(key);
  }

  endList(): void {
    this.#records.endList();
  }

  beginsFrames(text: string): boolean {
    return /^\s*[{[]/.test(text) && beginsFrames(this.#parse(text, "list"));
  }

  fastPath(bytes: Uint8Array, inList: boolean): number | "wait" {
    const frames = this.#decoderMisses < MAX_DECODER_MISSES ? this.#decoder?.decode(bytes, inList) : undefined;
    if (frames === "incomplete") return "wait";
    let taken = 0;
    for (const frame of typeof frames === "object" ? frames : []) {
      if (!this.#records.addDecoded(frame)) break;
      taken = frame.end;
    }
    this.#decoderMisses = taken > 0 ? 0 : this.#decoderMisses + 1;
    return taken;
  }

  record(text: string, from: RecordSite): void {
    try {
      const value = this.#parse(this.#hasLongIds ? text.replace(LONG_BARE_ID, '$1"$2"') : text, from);
      if (from === "list") this.#records.addRecord(value);
      else if (from === "top") this.#records.addDocument(value);
      else this.#records.checkHeader(value);
    } catch (error) {
      // JSON.parse has rounded an id. Only such files pay for the search that puts their ids in quotes.
      if (this.#hasLongIds || !(error instanceof PosewireError) || error.code !== ROUNDED_ID) throw error;
      this.#hasLongIds = true;
      this.record(text, from);
    }
  }

  #parse(text: string, from: RecordSite): Fields {
    try {
      return JSON.parse(this.#hasNotFinite ? text.replace(STRING_OR_NOT_FINITE, (_, kept) => kept ?? "null") : text);
    } catch (error) {
      if (!this.#hasNotFinite && /NaN|Infinity/.test(text)) {
        this.#hasNotFinite = true;
        return this.#parse(text, from);
      }
      const [fault, position] = (error as Error).message.replace(/\s+/g, " ").split(/ in JSON at position (\d+)/);
      const place = from === "wrapper" ? "in the object around the frames" : `at ${this.place()}`;
      const near = position
        ? ` near ${quote(text.slice(Math.max(0, Number(position) - 20), Number(position) + 20))}`
        : "";
      throw new PosewireError("invalid-json", `Malformed JSON ${place}: ${fault}${near}. Correct or remove it.`);
    }
  }
}
