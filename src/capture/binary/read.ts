// Binary frames to chunks: a copy and a check. Programs write these, so what is out of range is refused, not mended.
import { option, PosewireError, quote } from "../../errors.ts";
import * as B from "../../kernels/body-layout.ts";
import { MAX_SECONDS } from "../time-unit.ts";
import { BLOCK_FRAMES, checkFrameCount, END_TAG, type RecordReader, RecordSplitter } from "./records.ts";
import { FRAMES_TAG } from "./write.ts";
import { isId, MAX_ID_LENGTH, setOrientation } from "../body-row.ts";
import type { FrameOrigin, ReadChunk, Recognised } from "../chunk-builder.ts";
import { sensorField } from "../chunk.ts";
import { Clock } from "../clock.ts";
import { describe } from "../fields.ts";
import { BODY_SLOTS, MAX_SOURCE_LENGTH, type Stamp, type WarnOnce } from "../frame.ts";
import { isHandState, JOINT_NAMES } from "../joints.ts";
import { MAX_JOINT_DISTANCE } from "../layouts/normalizer.ts";
import type { Reading } from "../options.ts";
import { SENSOR_NAMES, type SensorName } from "../sensors/sensor.ts";
import { isSensorName } from "../sensors/sensors.ts";

/** A full record of six people is 1.3 MB. */
const MAX_RECORD_BYTES = 2 << 20;
/** What the format fixes. An option may repeat it, but not contradict it. */
const FIXED = { units: "m", timeUnit: "s", quaternions: "xyzw", columns: undefined, device: undefined } as const;

const { BODY_ORIENTATIONS, BODY_POSITIONS, JOINT_COUNT, NOT_TRACKED, TRACKED } = B;
const MAX_SQUARED = MAX_JOINT_DISTANCE ** 2;

/** Normalises a joint as `FrameChunk` requires, or returns what is wrong with it. */
function checkJoint(row: Float32Array, joint: number): string | undefined {
  const p = BODY_POSITIONS + 4 * joint, q = BODY_ORIENTATIONS + 4 * joint, confidence = row[p + 3];
  const x = Math.abs(row[p]), y = Math.abs(row[p + 1]), z = Math.abs(row[p + 2]);
  const square = row[q] ** 2 + row[q + 1] ** 2 + row[q + 2] ** 2 + row[q + 3] ** 2;
  if (!(Math.max(x, y, z) <= MAX_JOINT_DISTANCE)) {
    return `is at ${row.subarray(p, p + 3).join(", ")}, not within ${MAX_JOINT_DISTANCE} m`;
  }
  if (!(confidence >= NOT_TRACKED && confidence <= TRACKED)) {
    return `has the confidence ${confidence}, not one from 0 to 1`;
  }
  if (!(square === 0 || Math.abs(square - 1) < 0.1)) {
    return `has the quaternion ${row.subarray(q, q + 4).join(", ")}, neither of unit length nor zero`;
  }
  if (confidence > NOT_TRACKED && x + y + z > 1e-6) {
    setOrientation(row, joint, row[q], row[q + 1], row[q + 2], row[q + 3]);
  } else row.fill(0, p, p + 4).fill(0, q, q + 4);
}

/** The same for the row at `at`. Most joints are plainly as they should be. */
function checkRow(rows: Float32Array, at: number): string | undefined {
  for (
    let joint = 0, p = at + BODY_POSITIONS, q = at + BODY_ORIENTATIONS;
    joint < JOINT_COUNT;
    joint++, p += 4, q += 4
  ) {
    const x = rows[p], y = rows[p + 1], z = rows[p + 2], confidence = rows[p + 3], reach = x * x + y * y + z * z;
    const qx = rows[q],
      qy = rows[q + 1],
      qz = rows[q + 2],
      qw = rows[q + 3],
      square = qx * qx + qy * qy + qz * qz + qw * qw;
    if (Math.abs(square - 1) < 9e-7 || square === 0) {
      if (confidence > NOT_TRACKED && confidence <= TRACKED && reach > 1e-11 && reach <= MAX_SQUARED) continue;
      if (confidence === NOT_TRACKED && reach + square === 0) continue;
    }
    const fault = checkJoint(rows.subarray(at), joint);
    if (fault) return `joint ${joint} (${JOINT_NAMES[joint]}) ${fault}`;
  }
  const hands = at + B.BODY_HANDS;
  if (isHandState(rows[hands]) && isHandState(rows[hands + 1]) && rows[hands + 2] === 0 && rows[hands + 3] === 0) {
    return;
  }
  return `the row ends ${rows.subarray(hands, hands + 4).join(", ")}, not with two hand states of 0 to 4 and two zeros`;
}

function readLabels(record: RecordReader): FrameOrigin & Pick<ReadChunk, "ids" | "sensor"> {
  const { ids, source, sequence, sensor, timed = true } = record.json();
  const refusal = (key: string, value: unknown, wanted: string): PosewireError =>
    record.fault(`"${key}" is ${describe(value)}`, `Give ${wanted}`);
  if (!Array.isArray(ids) || !ids.every((id) => typeof id === "string" && id !== "" && isId(id))) {
    throw refusal("ids", ids, `a list of strings of 1 to ${MAX_ID_LENGTH} printable characters`);
  }
  if (source !== undefined && typeof source !== "string") throw refusal("source", source, "a string");
  if (sequence !== undefined && !Number.isSafeInteger(sequence)) throw refusal("sequence", sequence, "a whole number");
  if (typeof timed !== "boolean") throw refusal("timed", timed, "true or false");
  if (sensor !== undefined && !isSensorName(sensor)) {
    throw refusal("sensor", sensor, `one of ${SENSOR_NAMES.join(", ")}`);
  }
  return { ids, source: source?.slice(0, MAX_SOURCE_LENGTH), sequence: sequence as number | undefined, timed, sensor };
}

/** The time that a frame came with, before the clock has replaced it. */
const stampAt = ({ times, origins }: ReadChunk, frame: number): Stamp | undefined =>
  origins[frame].timed ? { value: times[frame], perSecond: 1 } : undefined;

export class BinaryFrames {
  readonly #splitter = new RecordSplitter("frames", [FRAMES_TAG, END_TAG], MAX_RECORD_BYTES);
  readonly #clock: Clock;
  readonly #dropsQuaternions: boolean;
  #hasQuaternions = false;
  #sensor: SensorName = "kinect2";
  #frames = 0;
  #framesTimed = 0;
  /** A chunk whose last time cannot be judged without the next record's first. */
  #held: ReadChunk | undefined;

  constructor(keepClock: boolean, warn: WarnOnce, options: Reading) {
    this.#clock = new Clock(keepClock, warn, options);
    this.#dropsQuaternions = options.quaternions === "none";
    for (const [name, fixed] of Object.entries(FIXED)) {
      const given = options[name as keyof typeof FIXED];
      if (given === undefined || given === fixed || given === "none") continue;
      const fault = `The option ${option(name)} is ${quote(given)}, but binary frames have a fixed layout and units`;
      throw new PosewireError("invalid-option", `${fault}: leave it out.`);
    }
  }

  get recognised(): Omit<Recognised, "encoding"> {
    const quaternions = this.#hasQuaternions ? "xyzw" : "none";
    return {
      layout: "binary",
      sensor: this.#sensor,
      units: "m",
      quaternions,
      timeUnit: this.#clock.unit,
      joints: B.JOINT_COUNT,
      gaps: 0,
    };
  }

  get hasFrames(): boolean {
    return this.#frames > 0;
  }

  *push(bytes: Uint8Array): Generator<ReadChunk> {
    for (const record of this.#splitter.push(bytes)) {
      const chunk = record.tag === FRAMES_TAG ? this.#chunkOf(record) : undefined;
      if (!chunk) checkFrameCount(record, record.json().frames, this.#frames);
      if (this.#held) yield this.#setTime(this.#held, this.#held.times.length - 1, chunk && stampAt(chunk, 0));
      this.#held = undefined;
      if (!chunk) continue;
      const last = chunk.times.length - 1;
      for (let i = 0; i < last; i++) this.#setTime(chunk, i, stampAt(chunk, i + 1));
      if (this.#clock.lookAhead(stampAt(chunk, last)) > 0) this.#held = chunk;
      else yield this.#setTime(chunk, last, undefined);
    }
  }

  finish(): void {
    this.#splitter.finish();
  }

  #setTime(chunk: ReadChunk, frame: number, following: Stamp | undefined): ReadChunk {
    chunk.times[frame] = this.#clock.next(stampAt(chunk, frame), this.#framesTimed++, [following]);
    return chunk;
  }

  #chunkOf(record: RecordReader): ReadChunk {
    const frames = record.count("frames", 1, BLOCK_FRAMES),
      bodyCount = record.count("bodies", 0, BODY_SLOTS * frames);
    const times = record.doubles(frames), floors = record.floats(4 * frames), counts = record.words(frames);
    const idIndices = record.words(bodyCount), bodies = record.floats(B.BODY_STRIDE * bodyCount);
    const labels = readLabels(record), { source, sequence } = labels;
    const firstBody = new Uint32Array(frames + 1), ids: string[] = [], origins: FrameOrigin[] = [];
    const refusal = (fault: string): PosewireError => record.fault(`frame ${this.#frames}${fault}`);

    for (let i = 0; i < frames; i++, this.#frames++) {
      if (!(Math.abs(times[i]) < MAX_SECONDS)) throw refusal(` has the time ${times[i]}, which is not in seconds`);
      if (!Number.isFinite(floors[4 * i] + floors[4 * i + 1] + floors[4 * i + 2] + floors[4 * i + 3])) {
        throw refusal(` has the floor ${floors.subarray(4 * i, 4 * i + 4).join(", ")}, where zeros stand for none`);
      }
      const first = ids.length, maxBodies = Math.min(BODY_SLOTS, bodyCount - first);
      if (counts[i] > maxBodies) throw refusal(` has ${counts[i]} bodies, and there is room for ${maxBodies}`);
      for (let body = first; body < first + counts[i]; body++) {
        const id = labels.ids[idIndices[body]];
        const fault = id === undefined
          ? `the id's index is ${idIndices[body]}, past the end of "ids"`
          : ids.includes(id, first)
          ? `the id ${quote(id)} is another body's too`
          : checkRow(bodies, B.BODY_STRIDE * body);
        if (fault) throw refusal(`, body ${body - first}: ${fault}`);
        ids.push(id);
        if (!this.#hasQuaternions) this.#noteQuaternions(bodies, B.BODY_STRIDE * body + B.BODY_ORIENTATIONS);
      }
      firstBody[i + 1] = ids.length;
      const timed = labels.timed && this.#clock.canUse({ value: times[i], perSecond: 1 });
      origins.push({ timed, sequence: sequence === undefined ? undefined : sequence + i, source });
    }
    if (ids.length < bodyCount) throw record.fault(`the frames have ${ids.length} of its ${bodyCount} bodies`);
    if (bodyCount > 0) this.#sensor = labels.sensor ?? "kinect2";
    return { times, floors, firstBody, ids, bodies, origins, ...sensorField(labels.sensor) };
  }

  #noteQuaternions(bodies: Float32Array, at: number): void {
    const end = at + 4 * B.JOINT_COUNT;
    if (this.#dropsQuaternions) bodies.fill(0, at, end);
    else for (; at < end; at++) this.#hasQuaternions ||= bodies[at] !== 0;
  }
}
