import type { FrameChunk } from "../capture/chunk.ts";
import type { Sensor } from "../capture/sensors/sensor.ts";
import { sensorOf } from "../capture/sensors/sensors.ts";
import type { Warning } from "../errors.ts";
import { kernelsFor } from "../kernels/backend.ts";
import { BODY_STRIDE } from "../kernels/body-layout.ts";
import type { Kernels } from "../kernels/kernels.ts";
import { BLOCK_ROWS } from "../kernels/layout.ts";
import { BodyTracker, type TrackedFrame } from "./body-tracker.ts";
import type { FloorFinder } from "./floor.ts";
import type { SolverSettings } from "./options.ts";
import { MEMORY_SECONDS } from "./person-tracker.ts";
import { type Origin, RootCalibration } from "./root-calibration.ts";
import { SourceTap } from "./source-tap.ts";
import { Stature } from "./stature.ts";
import { type SensedPoses, TrackedPerson } from "./tracked-person.ts";

const NO_BODIES = new Float32Array(0);

/** Where a solver's results go. */
interface PoseSink {
  /** Hears of each frame, in order, before its poses are finished. */
  frame?(time: number, people: readonly TrackedPerson[]): void;
  /** Takes a person's next poses. They are in the kernels' buffer: use or copy them before returning. */
  poses(chunk: SensedPoses, person: TrackedPerson): void;
}

/** Chunks of sensor frames in, neutral poses out. The same frames give the same poses, however they are chunked. */
export class Solver {
  #settings: SolverSettings;
  readonly #sink: PoseSink;
  readonly #tracker: BodyTracker;
  readonly #withSource: boolean;

  /** In order of arrival, with those who have gone until their last poses are finished. */
  #tracked: TrackedPerson[] = [];
  #origin: Origin = {};
  #lastFrame: readonly { person: TrackedPerson; body: Float32Array }[] = [];
  #lastTracked: TrackedFrame | undefined;

  /** `withSource` adds the sensor's own skeleton to each pose, raw and cleaned, so it does not go with `raw`. */
  constructor(settings: SolverSettings, sink: PoseSink, withSource = false) {
    this.#settings = settings;
    this.#sink = sink;
    this.#withSource = withSource;
    this.#tracker = new BodyTracker(settings);
  }

  get floor(): FloorFinder {
    return this.#tracker.floor;
  }

  get kernels(): Kernels {
    return kernelsFor(this.#settings.backend);
  }

  get tracked(): readonly TrackedPerson[] {
    return this.#tracked;
  }

  /** Live only: who was in the last frame, each with their body row. */
  get lastFrame(): readonly { readonly person: TrackedPerson; readonly body: Float32Array }[] {
    return this.#lastFrame;
  }

  /** The last frame as it was before anyone was posed. */
  get lastTracked(): TrackedFrame | undefined {
    return this.#lastTracked;
  }

  /** The floor plane that the last frame was solved with. */
  get plane(): Float64Array {
    return this.#tracker.plane;
  }

  get warnings(): Warning[] {
    return this.#tracker.warnings;
  }

  /** With `live`, all the chunk's poses have reached the sink when this returns. */
  push(sensed: FrameChunk): void {
    for (const chunk of this.#tracker.push(sensed)) this.#solve(chunk);
  }

  /** Finishes the poses that were held back for look-ahead. */
  finish(): void {
    for (const chunk of this.#tracker.finish()) this.#solve(chunk);
    for (const person of this.#tracked) person.gone = true;
    this.#run(NO_BODIES);
  }

  /** Changes a live solver from its next frame on. People keep their identities. */
  configure(settings: SolverSettings): void {
    const before = this.#settings;
    if (!before.live || !settings.live) throw new Error("Only a live solver can be reconfigured.");
    this.#settings = settings;
    this.#tracker.configure(settings);
    if (settings.root !== before.root) this.#tracked = [];
    if ((["solver", "raw", "mirror", "body"] as const).every((name) => settings[name] === before[name])) return;
    for (const person of this.#tracked) person.performer.calibration.restart();
  }

  #solve(chunk: FrameChunk): void {
    const frames = chunk.times.length;
    for (let frame = 0; frame < frames; frame++) {
      this.#admit(chunk, frame);
      if ((frame + 1) % BLOCK_ROWS === 0 || frame + 1 === frames) this.#run(chunk.bodies);
    }
  }

  /** Finds the floor and the people in one frame, and queues their rows. */
  #admit(chunk: FrameChunk, frame: number): void {
    const { time, plane, chosen } = this.#lastTracked = this.#tracker.observe(chunk, frame);
    for (const person of this.#tracked) person.gone ||= time - person.lastSeen > MEMORY_SECONDS;

    const people = chosen.map(({ id, body }) => {
      const person = this.#person(id, sensorOf(chunk));
      person.queue(body, time, plane);
      return person;
    });
    this.#sink.frame?.(time, people);
    if (this.#settings.live && frame + 1 === chunk.times.length) {
      this.#lastFrame = chosen.map(({ body }, i) => (
        { person: people[i], body: chunk.bodies.subarray(body * BODY_STRIDE) }
      ));
    }
  }

  #person(id: string, sensor: Sensor): TrackedPerson {
    for (const person of this.#tracked) {
      person.gone ||= person.performer.calibration.sensor !== sensor;
      if (person.id === id && !person.gone) return person;
    }
    // People in view together share an origin, and so keep their places among each other.
    if (this.#tracked.every((person) => person.gone)) {
      this.#origin = { isSensor: this.#settings.root === "sensor" };
    }
    const calibration = new RootCalibration(this.#tracker.statures.get(id) ?? new Stature(), this.#origin, sensor);
    const person = new TrackedPerson(id, calibration, this.#withSource ? new SourceTap() : undefined);
    this.#tracker.statures.delete(id);
    this.#tracked.push(person);
    return person;
  }

  #run(bodies: Float32Array): void {
    const { kernels } = this;
    for (const person of this.#tracked) {
      const poses = person.solve(bodies, kernels, this.#settings);
      if (poses) this.#sink.poses(poses, person);
    }
    this.#tracked = this.#tracked.filter((person) => !person.gone);
  }
}
