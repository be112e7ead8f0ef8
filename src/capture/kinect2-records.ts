// What a parsed JSON object means: a frame, a bare body, a recording's header, or something wrapped around frames.
import { PosewireError, quote } from "../errors.ts";
import type { ChunkBuilder } from "./chunk-builder.ts";
import { describe, type Fields, firstKey, invalidField, isAbsent, isFields } from "./fields.ts";
import type { SensedBody, Stamp, Warn } from "./frame.ts";
import { readBody } from "./kinect2-body.ts";
import { RECORDING_HEADER } from "./write.ts";

/** Each spelling of a frame's time, with its units in a second where the name settles that. */
const TIME_FIELDS: Readonly<Record<string, number | undefined>> = {
  time: 1,
  record_timestamp: 1e3,
  timeMs: 1e3,
  time_ms: 1e3,
  timestampMs: 1e3,
  timestamp_ms: 1e3,
  timestamp: undefined,
  timeStamp: undefined,
  Timestamp: undefined,
  TimeStamp: undefined,
  time_stamp: undefined,
  relativeTime: undefined,
  RelativeTime: undefined,
};
const TIME_KEYS = Object.keys(TIME_FIELDS);
const ISO_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)?$/;
/** Nanoseconds since 1970 stay below this. */
const LARGEST_STAMP = 1e19;
/** Where Kinectron's messages and kinect2's multi-source frames keep a frame, and where recorders keep their lists. */
const WRAPPER_KEYS = ["bodyFrame", "bodyFrames", "frames", "frame", "data", "body", "recording"];
const DEEPEST_WRAPPING = 4;
/** Kinectron stamps each body as it arrives, so the bodies of one frame can be a tick or two apart. */
const SAME_FRAME_SECONDS = 0.003;
const LONGEST_SOURCE = 128;

const isFrameOrBody = (value: unknown): value is Fields =>
  isFields(value) && ("bodies" in value || "joints" in value || ("tracked" in value && "bodyIndex" in value));

/** The frame or bare body that `value` is, or that it carries as a message does. */
export function findRecord(value: unknown): Fields | undefined {
  if (isFrameOrBody(value)) return value;
  if (!isFields(value)) return undefined;
  const inner = WRAPPER_KEYS.map((key) => value[key]).find(isFrameOrBody);
  return inner && { ...value, ...inner };
}

function findFrameLists(value: Fields, depth: number): unknown[][] {
  return Object.entries(value).flatMap(([key, inner]) => {
    if (Array.isArray(inner)) return WRAPPER_KEYS.includes(key) || findRecord(inner[0]) ? [inner] : [];
    return isFields(inner) && depth < DEEPEST_WRAPPING ? findFrameLists(inner, depth + 1) : [];
  });
}

/** Reads parsed objects into a builder, in order. */
export class Kinect2Records {
  readonly #builder: ChunkBuilder;
  readonly #warn: Warn;
  /** Bare bodies of the frame that is being gathered. */
  #gathered: { stamp: Stamp | undefined; bodies: SensedBody[] } | undefined;

  constructor(builder: ChunkBuilder, warn: Warn) {
    this.#builder = builder;
    this.#warn = warn;
  }

  /** The index of the frame that the next record begins. */
  get frame(): number {
    return this.#builder.frames + (this.#gathered ? 1 : 0);
  }

  /** A whole JSON value: a record, a list of them, or an object that holds such a list. */
  addDocument(value: unknown): void {
    const lists = Array.isArray(value)
      ? [value]
      : isFields(value) && !findRecord(value)
      ? findFrameLists(value, 1)
      : [];
    if (lists.length === 0) return this.addRecord(value);
    if (isFields(value)) this.checkHeader(value);
    const filled = lists.filter((list) => list.length > 0);
    if (filled.length > 1) {
      throw new PosewireError("not-a-recording", "The input holds more than one list of frames. Give one at a time.");
    }
    for (const item of filled[0] ?? []) this.addRecord(item);
  }

  /** Adds nothing if it throws. */
  addRecord(value: unknown): void {
    if (isFields(value) && this.checkHeader(value) && !isFrameOrBody(value)) return;
    const record = findRecord(value);
    if (!record) {
      throw new PosewireError(
        "not-a-recording",
        `Cannot read frame ${this.frame}: ${describe(value)} has no "bodies" or "joints". ` +
          "Give kinect2 body frames: one frame, an array of them, or one on each line.",
      );
    }
    if ("bodies" in record) this.#addFrame(record);
    else this.#addBareBody(record);
  }

  /** Whether `value` heads one of our recordings. Refuses other files of ours, and versions that we cannot read. */
  checkHeader({ posewire, version }: Fields): boolean {
    if (posewire === undefined) return false;
    if (posewire !== RECORDING_HEADER.posewire) {
      const message = `The input is a Posewire ${describe(posewire)} file. Give a recording of body frames.`;
      throw new PosewireError("not-a-recording", message);
    }
    if (version === RECORDING_HEADER.version) return true;
    throw new PosewireError(
      "unsupported-version",
      `The recording's version is ${quote(version)}, and this Posewire reads version ${RECORDING_HEADER.version}. ` +
        "Update Posewire to read a newer recording.",
    );
  }

  /** Ends the frame that bare bodies were being gathered into. */
  flush(): void {
    if (this.#gathered) this.#builder.add({ ...this.#gathered, floor: undefined });
    this.#gathered = undefined;
  }

  #addFrame(record: Fields): void {
    const frame = this.frame, place = `frame ${frame}`;
    if (!Array.isArray(record.bodies)) {
      throw invalidField(place, "bodies", record.bodies, "Give an array of bodies, empty if nobody is in view");
    }
    const bodies = record.bodies.flatMap((body, i) => readBody(body, i, frame, this.#warn) ?? []);
    const stamp = readStamp(record, place), floor = readFloor(record.floorClipPlane, place);
    // Other recorders use these two names for other things, so a value of another kind is not a fault.
    const sequence = Number.isSafeInteger(record.sequence) ? record.sequence as number : undefined;
    const source = typeof record.source === "string" ? record.source.slice(0, LONGEST_SOURCE) : undefined;
    this.flush();
    this.#builder.add({ stamp, floor, bodies, sequence, source });
  }

  #addBareBody(record: Fields): void {
    const stamp = readStamp(record, `frame ${this.frame}`), body = readBody(record, 0, this.frame, this.#warn);
    if (!this.#belongsToGathered(stamp, body?.id, body?.slot ?? Number(record.bodyIndex))) this.flush();
    this.#gathered ??= { stamp, bodies: [] };
    if (body) this.#gathered.bodies.push(body);
  }

  #belongsToGathered(stamp: Stamp | undefined, id: string | undefined, slot: number): boolean {
    const gathered = this.#gathered;
    if (!gathered || gathered.bodies.some((other) => other.id === id && other.slot === slot)) return false;
    // Without times, only the order tells: the sensor lists a frame's bodies by slot.
    if (!stamp || !gathered.stamp) return gathered.bodies.every((other) => other.slot < slot);
    return Math.abs(stamp.value - gathered.stamp.value) <= SAME_FRAME_SECONDS * (stamp.perSecond ?? 0);
  }
}

function readStamp(record: Fields, place: string): Stamp | undefined {
  const key = firstKey(record, TIME_KEYS);
  if (key === undefined) return undefined;
  const value = record[key];
  if (typeof value === "number" && Math.abs(value) < LARGEST_STAMP) return { value, perSecond: TIME_FIELDS[key] };
  const iso = typeof value === "string" ? ISO_TIME.exec(value) : null;
  // Without a zone, Date.parse would use this machine's.
  const milliseconds = iso ? Date.parse(iso[0].replace(" ", "T") + (iso[2] ? "" : "Z")) : NaN;
  if (!Number.isNaN(milliseconds)) return { value: milliseconds, perSecond: 1e3 };
  const unit = TIME_FIELDS[key] === 1 ? "seconds" : "milliseconds";
  throw invalidField(place, key, value, `Give a number of ${unit} without quotes, or an ISO 8601 date and time`);
}

function readFloor(plane: unknown, place: string): number[] | undefined {
  if (isAbsent(plane)) return undefined;
  if (typeof plane !== "object") {
    throw invalidField(place, "floorClipPlane", plane, "Give {x, y, z, w} or leave it out");
  }
  const values = ["x", "y", "z", "w"].map((key, i) => {
    const fields = plane as Fields, value = fields[key] ?? fields[key.toUpperCase()] ?? fields[i] ?? NaN;
    if (typeof value === "number") return value;
    throw invalidField(place, `floorClipPlane.${key}`, value, "Give a number without quotes");
  });
  return values.every((value) => Number.isFinite(Math.fround(value))) ? values : undefined;
}
