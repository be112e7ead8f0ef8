import { PosewireError, quote } from "../errors.ts";
import type { Fields } from "./fields.ts";
import type { Warn } from "./frame.ts";
import { JsonSplitter, type RecordSink, type RecordSite } from "./json-splitter.ts";
import { ID_KEYS, ROUNDED_ID } from "./kinect2-body.ts";
import { findRecord, type Kinect2Records } from "./kinect2-records.ts";

/** An id written as a number that a double may not hold. */
const LONG_BARE_ID = new RegExp(
  String.raw`("(?:${ID_KEYS.join("|")})"\s*:\s*)(-?[1-9](?:\d{15,}(?:\.\d+)?|(?:\.\d+)?[eE]\+?\d\d))(?=\s*[,}])`,
  "g",
);

/** Reads UTF-8 JSON, split anywhere, into records. */
export class JsonFrames implements RecordSink {
  readonly #splitter = new JsonSplitter(this);
  readonly #records: Kinect2Records;
  readonly #warn: Warn;
  #hasRead = false;
  #hasLongIds = false;

  constructor(records: Kinect2Records, warn: Warn) {
    this.#records = records;
    this.#warn = warn;
  }

  push(bytes: Uint8Array): void {
    this.#splitter.push(bytes);
  }

  finish(): void {
    const rest = this.#splitter.finish();
    if (rest === undefined) return;
    // A recorder that was stopped leaves part of one line. More than that would be whole frames lost.
    if (!this.#hasRead || rest.trimEnd().includes("\n")) {
      throw new PosewireError(
        "malformed-json",
        `Malformed JSON at ${this.place()}: its brackets never close. It was cut off: send or save it again.`,
      );
    }
    this.#warn("cut-off", `The last line is cut off, so ${this.place()} was left out.`);
  }

  place(): string {
    return `frame ${this.#records.frame}`;
  }

  isFramePart(key: string): boolean {
    return key === "bodies" || key === "joints";
  }

  beginsFrames(text: string): boolean {
    return text.trimStart().startsWith("{") && findRecord(this.#parse(text, "list")) !== undefined;
  }

  record(text: string, from: RecordSite): void {
    try {
      const value = this.#parse(this.#hasLongIds ? text.replace(LONG_BARE_ID, '$1"$2"') : text, from);
      if (from === "list") this.#records.addRecord(value);
      else if (from === "top") this.#records.addDocument(value);
      else this.#records.checkHeader(value);
      this.#hasRead = true;
    } catch (error) {
      // JSON.parse has rounded an id. Only such files pay for the search that puts their ids in quotes.
      if (this.#hasLongIds || !(error instanceof PosewireError) || error.code !== ROUNDED_ID) throw error;
      this.#hasLongIds = true;
      this.record(text, from);
    }
  }

  #parse(text: string, from: RecordSite): Fields {
    try {
      return JSON.parse(text);
    } catch (error) {
      const [fault, position] = (error as Error).message.replace(/\s+/g, " ").split(/ in JSON at position (\d+)/);
      const place = from === "wrapper" ? "in the object around the frames" : `at ${this.place()}`;
      const near = position
        ? ` near ${quote(text.slice(Math.max(0, Number(position) - 20), Number(position) + 20))}`
        : "";
      // Python writes these for the pixel fields of a joint behind the sensor.
      const remedy = /:\s*-?(NaN|Infinity)/.test(text) ? "Write null for NaN and Infinity" : "Correct or remove it";
      throw new PosewireError("malformed-json", `Malformed JSON ${place}: ${fault}${near}. ${remedy}.`);
    }
  }
}
