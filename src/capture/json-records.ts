// Parsed JSON objects to frames: each may be a frame, a bare body, one of a body's joints, or a recording's header.
import { PosewireError, quote } from "../errors.ts";
import type { DecodedFrame } from "../kernels/json-decoder.ts";
import type { ChunkBuilder } from "./chunk-builder.ts";
import { describe, type Fields, invalidField, isAbsent, isFields } from "./fields.ts";
import { BODY_SLOTS, MAX_SOURCE_LENGTH, type SensedBody, SENSOR_RATE, type Stamp, type WarnOnce } from "./frame.ts";
import { layoutOfBody, readBody } from "./json-body.ts";
import { severalLists } from "./json-splitter.ts";
import { FrameAssembler, type UnframedBody } from "./layouts/frame-assembler.ts";
import { PictureShape } from "./layouts/image-landmarks.ts";
import { components, isJoint, normalizeKeys, unquoted } from "./layouts/json-shapes.ts";
import { findFrameLists, findRecord, listOfBodies } from "./layouts/json-wrappers.ts";
import { aliasLookup, timeField } from "./layouts/names.ts";
import { SlotList } from "./layouts/slot-list.ts";
import { stampOf } from "./layouts/stamp.ts";
import { orGive } from "./options.ts";
import { isEmptyResult } from "./sensors/landmark-frames.ts";
import type { PictureGuess } from "./sensors/own-json.ts";
import { isSensorName, MAX_JOINTS } from "./sensors/sensors.ts";
import { RECORDING_HEADER } from "./write.ts";

const rateField = aliasLookup({ fps: "frameRate rate" });

/** Five minutes of them. */
const MAX_EMPTY_RESULTS = 9000;
const NO_FIELDS: Fields = {};
const EMPTY_SLOT: UnframedBody = { body: undefined, stamp: undefined };
/** What most frames have beside their bodies. */
const LONE_TIME = /^\{"time":(?:0|[1-9]\d*)(?:\.\d+)?\}$/;

/** The members, if they are valid JSON and say only when a frame was taken and by what. */
function plainExtras(text: string): Fields | undefined {
  if (LONE_TIME.test(text)) return { time: Number(text.slice(8, -1)) };
  try {
    const fields: Fields = JSON.parse(text);
    return Object.keys(fields).every((key) => key === "sequence" || key === "source" || timeField(key))
      ? fields
      : undefined;
  } catch {
    return undefined;
  }
}

/** Reads parsed objects into a builder, in order. */
export class JsonRecords {
  readonly #builder: ChunkBuilder;
  readonly #warn: WarnOnce;
  readonly #assembler: FrameAssembler;
  readonly #slots: SlotList;
  readonly #picture: PictureGuess;
  /** The items so far of a list that is one frame's joints, or that has held only nulls. */
  #loose: unknown[] = [];
  /** Objects that are frames with nobody in view if the others turn out to have landmarks. */
  readonly #emptyResults: Fields[] = [];
  #hasLandmarks = false;
  #statedRate: unknown;
  #hasTimes = false;
  #hasOurHeader = false;
  #timedWrappers = 0;

  constructor(builder: ChunkBuilder, warn: WarnOnce) {
    this.#builder = builder;
    this.#warn = warn;
    this.#assembler = new FrameAssembler(builder);
    this.#slots = new SlotList(this.#assembler);
    this.#picture = { shape: builder.keepsClock ? undefined : new PictureShape(), isUsed: false };
  }

  /** The index of the frame that the next record begins. */
  get frame(): number {
    return this.#assembler.frame;
  }

  /** A whole JSON value: a record, a list of them, or an object that holds such a list. */
  addDocument(value: unknown): void {
    const lists = Array.isArray(value)
      ? [value]
      : isFields(value) && !findRecord(value)
      ? findFrameLists(value, 1)
      : [];
    if (lists.length === 0) return this.#add(value);
    if (isFields(value)) this.checkHeader(value);
    const filled = lists.filter((list) => list.length > 0);
    if (filled.length > 1) throw severalLists();
    for (const item of filled[0] ?? []) this.addRecord(item);
    this.endList();
  }

  /** An item of a list. Adds nothing if it throws. */
  addRecord(value: unknown): void {
    const record = findRecord(value);
    if (value === null && this.#slots.isOpen) return this.#slots.add(EMPTY_SLOT);
    if (!record && this.#loose.length <= MAX_JOINTS && (value === null || isJoint(value))) {
      return void this.#loose.push(value);
    }
    if (!record || "bodies" in record) {
      this.#endAsRun();
      return this.#add(value, record);
    }
    if (!this.#isFromDevice(record)) return;
    this.#addEmptyResults();
    const item = this.#readBareBody(record);
    if (!item.stamp && this.#loose.length < BODY_SLOTS && this.#loose.every((item) => item === null)) {
      for (const _ of this.#loose.splice(0)) this.#slots.add(EMPTY_SLOT);
    } else if (this.#loose.length > 0) this.#endAsRun();
    this.#slots.add(item);
  }

  /** A frame from the WASM decoder. False, and nothing is added, if its other members need the general reading. */
  addDecoded({ bodies, floor, extras }: DecodedFrame): boolean {
    const record = extras === undefined ? NO_FIELDS : plainExtras(extras);
    if (!record || this.#emptyResults.length > 0) return false;
    if (this.#loose.length > 0 || this.#slots.isOpen) this.#endAsRun();
    if (bodies.length > 0) this.#builder.layout ??= "kinect2";
    this.#addSensed(record, bodies, floor);
    return true;
  }

  endList(): void {
    const loose = this.#loose;
    if (loose.length === BODY_SLOTS && loose.every((item) => item === null)) {
      for (const _ of loose.splice(0)) this.#slots.add(EMPTY_SLOT);
    } else if (loose.length > 0) this.#endAsRun();
    this.#slots.end();
  }

  /** The input has ended inside a list. */
  cutOff(): void {
    this.#slots.cutOff();
  }

  /** Adds the items that were held while their list could still have been one frame. */
  #endAsRun(): void {
    this.#slots.endAsRun();
    const loose = this.#loose.splice(0);
    if (loose.some((item) => item !== null)) return this.#assembler.add(this.#readBareBody({ joints: loose }));
    for (const _ of loose) {
      this.#warn("null-frame", `Frame ${this.frame} is null. Such frames count as having nobody in view.`);
      this.#addFrame({ bodies: [] });
    }
  }

  #add(value: unknown, record = findRecord(value)): void {
    if (isFields(value) && "posewire" in value && this.checkHeader(value) && !record) return;
    if (!record && isEmptyResult(value) && this.#emptyResults.length < MAX_EMPTY_RESULTS) {
      this.#emptyResults.push(value);
      return this.#hasLandmarks ? this.#addEmptyResults() : undefined;
    }
    this.#hasLandmarks ||= record?.sensor === "mediapipe";
    this.#addEmptyResults();
    if (!record) throw this.#notAFrame(value);
    if (!this.#isFromDevice(record)) return;
    if ("bodies" in record) this.#addFrame(record);
    else this.#assembler.add(this.#readBareBody(record));
  }

  #addEmptyResults(): void {
    for (const value of this.#emptyResults.splice(0)) {
      if (!this.#hasLandmarks) throw this.#notAFrame(value);
      this.#addFrame({ ...value, bodies: [] });
    }
  }

  #notAFrame(value: unknown): PosewireError {
    return new PosewireError(
      "not-a-recording",
      `Cannot read frame ${this.frame}: ${describe(value)} has no "bodies" or "joints". ` +
        "Give kinect2 body frames: one frame, an array of them, or one on each line.",
    );
  }

  #isFromDevice({ deviceId }: Fields): boolean {
    return (typeof deviceId !== "string" && typeof deviceId !== "number") ||
      this.#builder.devices.accepts(`${deviceId}`);
  }

  /** Whether `value` heads one of our recordings. Refuses other files of ours, and versions that we cannot read. */
  checkHeader(value: Fields): boolean {
    const { posewire, version } = value;
    this.#statedRate ??= normalizeKeys(value, rateField).fps;
    if (timeKey(value) && ++this.#timedWrappers === 2 && !this.#hasTimes) {
      this.#warn(
        "unused-times",
        'The times beside the lists were not used. If each list is one frame, name it "bodies".',
      );
    }
    if (posewire === undefined) return false;
    if (posewire !== RECORDING_HEADER.posewire) {
      const message = `The input is a Posewire ${describe(posewire)} file. Give a recording of body frames.`;
      throw new PosewireError("not-a-recording", message);
    }
    if (version === RECORDING_HEADER.version) return this.#hasOurHeader = true;
    throw new PosewireError(
      "unsupported-version",
      `The recording's version is ${quote(version)}, and this Posewire reads version ${RECORDING_HEADER.version}. ` +
        "Update Posewire to read a newer recording.",
    );
  }

  /** Ends the frame that bare bodies were being gathered into. Call it when the input ends. */
  flush(): void {
    this.#addEmptyResults();
    this.#assembler.flush();
    if (this.#picture.isUsed) this.#warn("image-landmarks", (this.#picture.shape ?? new PictureShape()).warning);
    const rate = this.#statedRate, { options } = this.#builder;
    if (typeof rate !== "number" || rate === SENSOR_RATE || this.#hasTimes || options.inputRate) return;
    this.#warn(
      "unused-rate",
      `The file names a rate of ${rate}, but was read as ${SENSOR_RATE} Hz. ` +
        `Write a time in each frame${orGive(options, "inputRate")}.`,
    );
  }

  #addFrame(record: Fields): void {
    const frame = this.frame, place = `frame ${frame}`;
    const list = listOfBodies(record.bodies);
    if (!list) {
      throw invalidField(place, "bodies", record.bodies, "Give an array of bodies, empty if nobody is in view");
    }
    const bodies = list.flatMap((body, i) => this.#readBody(body, i, frame, "kinect2") ?? []);
    this.#addSensed(record, bodies, readFloor(record.floorClipPlane, place));
  }

  #addSensed(record: Fields, bodies: readonly SensedBody[], floor: readonly number[] | undefined): void {
    const stamp = record === NO_FIELDS ? undefined : this.#readStamp(record, `frame ${this.frame}`);
    // Other recorders use these three names for other things, so a value of another kind is not a fault.
    const sequence = Number.isSafeInteger(record.sequence) ? record.sequence as number : undefined;
    const source = typeof record.source === "string" ? record.source.slice(0, MAX_SOURCE_LENGTH) : undefined;
    const sensor = isSensorName(record.sensor) ? record.sensor : undefined;
    this.#assembler.flush();
    this.#builder.add({ stamp, floor, bodies, sensor, sequence, source });
  }

  #readBareBody(record: Fields): UnframedBody {
    const place = `frame ${this.frame}`, body = this.#readBody(record, 0, this.frame, "kinectron");
    const [frameNumber, slot] = [record.frameNumber, record.bodyIndex].map(unquoted)
      .map((value) => typeof value === "number" ? value : undefined);
    const stamp = this.#readStamp(record, place), floor = readFloor(record.floorClipPlane, place);
    return { body, stamp, frameNumber, slot, floor };
  }

  /** `native` is the layout if the body is spelled as kinect2 spells it. */
  #readBody(value: unknown, index: number, frame: number, native: "kinect2" | "kinectron"): SensedBody | undefined {
    const body = readBody(value, index, frame, this.#picture);
    if (body && !this.#builder.layout) {
      const layout = layoutOfBody(value);
      this.#builder.layout = layout === "kinect2" ? native : layout;
    }
    return body;
  }

  #readStamp(record: Fields, place: string): Stamp | undefined {
    const key = timeKey(record);
    if (key === undefined) return undefined;
    // Our own `time` is in seconds. Other recorders use that name for any unit.
    const isOurs = key === "time" && (this.#builder.isNative || this.#builder.keepsClock);
    const stamp = stampOf(record[key], isOurs ? 1 : timeField(key)!.perSecond);
    if (!stamp) throw invalidField(place, key, record[key], "Give a number, or an ISO 8601 date and time");
    this.#hasTimes = true;
    return this.#hasOurHeader ? { ...stamp, isCertain: true } : stamp;
  }
}

/** Of several times, `time` comes first, and then one whose name gives its unit. */
function timeKey(record: Fields): string | undefined {
  if (typeof record.time === "number") return "time";
  const keys = Object.keys(record).filter((key) => timeField(key) && !isAbsent(unquoted(record[key])));
  return keys.find((key) => timeField(key)!.perSecond) ?? keys.sort()[0];
}

function readFloor(plane: unknown, place: string): number[] | undefined {
  if (isAbsent(plane)) return undefined;
  if (typeof plane !== "object") {
    throw invalidField(place, "floorClipPlane", plane, "Give {x, y, z, w} or leave it out");
  }
  const parts = components(plane)!;
  const values = ["x", "y", "z", "w"].map((key, i) => {
    const value = parts[i] ?? NaN;
    if (typeof value === "number") return value;
    throw invalidField(place, `floorClipPlane.${key}`, value, "Give a number");
  });
  return values.every((value) => Number.isFinite(Math.fround(value))) ? values : undefined;
}
