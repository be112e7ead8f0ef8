import { option, PosewireError, quote } from "../errors.ts";
import { BODY_STRIDE } from "../kernels/body-layout.ts";
import { type FrameChunk, sensorField } from "./chunk.ts";
import { Clock } from "./clock.ts";
import { BODY_SLOTS, type Layout, type SensedBody, type SensedFrame, type WarnOnce } from "./frame.ts";
import { BodyNormalizer } from "./layouts/normalizer.ts";
import { DeviceFilter } from "./layouts/devices.ts";
import { Gaps } from "./layouts/gaps.ts";
import type { InputOptions, Reading } from "./options.ts";
import { ImagePlacer } from "./sensors/placement.ts";
import type { SensorName } from "./sensors/sensor.ts";
import { SENSORS } from "./sensors/sensors.ts";

/** What a frame said about where it came from. */
export interface FrameOrigin {
  /** False where the frame had no usable time of its own, and was put 1/30 s after the one before. */
  readonly timed: boolean;
  readonly sequence: number | undefined;
  readonly source: string | undefined;
}

/** A chunk as the readers give it. */
export interface ReadChunk extends FrameChunk {
  /** One per frame. */
  readonly origins: readonly FrameOrigin[];
}

/** What a recording turned out to be. */
export interface Recognised {
  readonly layout: Layout;
  readonly sensor: SensorName;
  /** Such as "UTF-8" or "gzip, UTF-16". */
  readonly encoding: string;
  readonly units: NonNullable<InputOptions["units"]>;
  /** `none` where there are none, or none that agree with the positions. */
  readonly quaternions: NonNullable<InputOptions["quaternions"]>;
  /** Null where the frames' own times, if any, were not used. */
  readonly timeUnit: NonNullable<InputOptions["timeUnit"]> | null;
  /** How many of the 25 joints it has, and how many times one of those is missing from a body. */
  readonly joints: number;
  readonly gaps: number;
}

/** Gathers frames of any layout into chunks, and ensures what `FrameChunk` requires: rising times and distinct ids. */
export class ChunkBuilder {
  /** Set by the reader, before it adds the first body. */
  layout: Layout | undefined;
  readonly keepsClock: boolean;
  readonly options: Reading;
  /** Readers ask it before they gather bodies into frames. */
  readonly devices: DeviceFilter;
  readonly #normalizer: BodyNormalizer;
  readonly #gaps = new Gaps();
  readonly #clock: Clock;
  readonly #warn: WarnOnce;
  readonly #waiting: SensedFrame[] = [];
  readonly #placement = new ImagePlacer();
  /** That of the first body. */
  #sensor: SensorName | undefined;
  #added = 0;
  #taken = 0;
  /** The last frame's ids. Handing out the same string again makes comparing ids a pointer check downstream. */
  #lastIds: string[] = [];

  constructor(keepClock: boolean, warn: WarnOnce, options: Reading = {}) {
    this.keepsClock = keepClock;
    this.options = options;
    this.devices = new DeviceFilter(options);
    this.#normalizer = new BodyNormalizer(options, warn);
    this.#clock = new Clock(keepClock, warn, options);
    this.#warn = warn;
  }

  /** How many frames have been added. */
  get frames(): number {
    return this.#added;
  }

  /** How many of them have not been taken. */
  get waiting(): number {
    return this.#waiting.length;
  }

  /** Whether the bodies are as the sensor's own library gives them, as far as is known. */
  get isNative(): boolean {
    return this.layout === undefined || this.layout === "kinect2" || this.layout === "kinectron";
  }

  get recognised(): Omit<Recognised, "encoding"> {
    const { units, quaternions } = this.#normalizer, { joints, count: gaps } = this.#gaps;
    const layout = this.layout ?? "kinect2", sensor = this.#sensor ?? "kinect2";
    return { layout, sensor, units, quaternions, timeUnit: this.#clock.unit, joints, gaps };
  }

  add(frame: SensedFrame): void {
    if (frame.bodies.length > BODY_SLOTS) {
      throw new PosewireError(
        "invalid-frame",
        `In frame ${this.frames}, there are ${frame.bodies.length} tracked bodies, and the sensor tracks ` +
          `${BODY_SLOTS} at most. Give each moment a frame of its own.`,
      );
    }
    for (const body of frame.bodies) {
      const sensor = body.sensor ?? frame.sensor ?? "kinect2";
      if (sensor !== this.#sensor) this.#adoptSensor(sensor);
      if (body.unplaced) this.#placement.place(body.row, body.unplaced);
      if (body.sensor) this.#normalizer.expectRowsFrom(SENSORS[body.sensor]);
      this.#gaps.add(body, this.#added);
    }
    this.#added++;
    // Live frames of the other sensors come from their own libraries too.
    this.#normalizer.add(frame, this.isNative || (this.keepsClock && this.#sensor !== "kinect2"), this.#waiting);
  }

  /** Runs the checks that need every frame. */
  finish(): void {
    this.devices.finish(this.#warn);
    this.#normalizer.finish();
    this.#gaps.report(this.#warn);
  }

  /** Up to `maxFrames` frames. Until the input has `ended`, a few may be held back until their times can be judged. */
  take(maxFrames: number, ended: boolean): ReadChunk {
    const times: number[] = [], origins: FrameOrigin[] = [], ids: string[] = [];
    for (const { stamp, sequence, source } of this.#waiting) {
      const i = times.length;
      if (i === maxFrames) break;
      const wanted = this.#clock.lookAhead(stamp);
      if (i + wanted >= this.#waiting.length && !ended) break;
      const ahead = wanted > 0 ? this.#waiting.slice(i + 1, i + 1 + wanted).map((frame) => frame.stamp) : undefined;
      times.push(this.#clock.next(stamp, this.#taken + i, ahead));
      origins.push({ timed: this.#clock.canUse(stamp), sequence, source });
    }

    const frames = this.#waiting.splice(0, times.length);
    const floors = new Float32Array(4 * frames.length), firstBody = new Uint32Array(frames.length + 1);
    const bodies = new Float32Array(BODY_STRIDE * frames.reduce((sum, frame) => sum + frame.bodies.length, 0));
    for (let i = 0; i < frames.length; i++) {
      const { floor, bodies: seen } = frames[i], distinct = this.#distinctIds(seen, this.#taken + i);
      if (floor) { for (let k = 0; k < 4; k++) floors[4 * i + k] = floor[k]; }
      for (let b = 0; b < seen.length; b++) bodies.set(seen[b].row, BODY_STRIDE * (ids.push(distinct[b]) - 1));
      firstBody[i + 1] = ids.length;
    }
    this.#taken += frames.length;
    return { times: new Float64Array(times), floors, firstBody, ids, bodies, origins, ...sensorField(this.#sensor) };
  }

  #adoptSensor(sensor: SensorName): void {
    const expected = this.#sensor ?? this.options.sensor ?? sensor;
    if (expected === sensor) return void (this.#sensor = sensor);
    const conflict = this.#sensor
      ? `those before are ${SENSORS[expected].title}'s. Give each sensor's frames as a recording of their own`
      : `the option ${option("sensor")} is ${expected}. Correct it, or leave it out`;
    throw new PosewireError(
      "invalid-frame",
      `In frame ${this.frames}, the joints are ${SENSORS[sensor].title}'s, and ${conflict}.`,
    );
  }

  #distinctIds(bodies: readonly SensedBody[], frame: number): string[] {
    const lastIds = this.#lastIds;
    if (bodies.length === lastIds.length && bodies.every(({ id }, i) => id === lastIds[i])) return lastIds;
    const ids: string[] = [];
    for (const body of bodies) {
      let id = body.id;
      while (ids.includes(id)) id = `${id}-${body.slot}`;
      if (id !== body.id) {
        const message = `In frame ${frame}, two bodies have the id ${quote(body.id)}. The second became ${quote(id)}.`;
        this.#warn("shared-id", message);
      }
      ids.push(lastIds.find((last) => last === id) ?? id);
    }
    return this.#lastIds = ids;
  }
}
