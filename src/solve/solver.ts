import type { FrameChunk } from "../capture/chunk.ts";
import type { Sensor } from "../capture/sensors/sensor.ts";
import { sensorOf } from "../capture/sensors/sensors.ts";
import { option, type Warning } from "../errors.ts";
import { kernelsFor } from "../kernels/backend.ts";
import { BODY_STRIDE } from "../kernels/body-layout.ts";
import type { Kernels } from "../kernels/kernels.ts";
import { BLOCK_ROWS } from "../kernels/layout.ts";
import { FloorFinder } from "./floor.ts";
import { Grounding } from "./grounding.ts";
import type { SolverSettings } from "./options.ts";
import { People } from "./people.ts";
import { type Origin, RootCalibration } from "./root-calibration.ts";
import { SourceTap } from "./source-tap.ts";
import { Stature } from "./stature.ts";
import { Survey } from "./survey.ts";
import { type SensedPoses, TrackedPerson } from "./tracked-person.ts";

/** Someone unseen for longer starts afresh when they return. */
const GONE_SECONDS = 1.2;
const NO_BODIES = new Float32Array(0);

/** Where a solver's results go. */
export interface PoseSink {
  /** Hears of each frame, in order, before its poses are finished. */
  frame?(time: number, people: readonly TrackedPerson[]): void;
  /** Takes a person's next poses. They are in the kernels' buffer: use or copy them before returning. */
  poses(chunk: SensedPoses, person: TrackedPerson): void;
}

/** Chunks of sensor frames in, neutral poses out. The same frames give the same poses, however they are chunked. */
export class Solver {
  readonly floor: FloorFinder = new FloorFinder();
  #settings: SolverSettings;
  readonly #sink: PoseSink;
  readonly #people: People;
  readonly #grounding = new Grounding();
  readonly #withSource: boolean;
  #survey: Survey | undefined;
  #statures = new Map<string, Stature>();

  /** In order of arrival, with those who have gone until their last poses are finished. */
  #tracked: TrackedPerson[] = [];
  #origin: Origin = {};
  #plane = new Float64Array(4);
  #lastFrame: readonly { person: TrackedPerson; body: Float32Array }[] = [];
  #frameCount = 0;
  #bodyCount = 0;
  #poseCount = 0;

  /** `withSource` adds the sensor's own skeleton to each pose, raw and cleaned, so it does not go with `raw`. */
  constructor(settings: SolverSettings, sink: PoseSink, withSource = false) {
    this.#settings = settings;
    this.#sink = sink;
    this.#withSource = withSource;
    this.#people = new People(settings);
    this.floor.trustsGuessedLegs = settings.body === "full";
    if (!settings.live) this.#survey = new Survey(this.floor, this.#people);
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

  /** The floor plane that the last frame was solved with. */
  get plane(): Float64Array {
    return this.#plane;
  }

  get warnings(): Warning[] {
    if (this.#frameCount === 0 || this.#poseCount > 0) return this.floor.warnings;
    if (this.#bodyCount === 0) {
      return [{ code: "nobody-tracked", message: "Nobody is tracked in any frame, so there are no poses." }];
    }
    const options = `${option("follow")} and ${option("zone")}`;
    const message = `People are in view, but the options ${options} chose none of them, so there are no poses.`;
    return [{ code: "nobody-chosen", message }];
  }

  /** With `live`, all the chunk's poses have reached the sink when this returns. */
  push(sensed: FrameChunk): void {
    const survey = this.#survey, chunk = sensorOf(sensed).seesDepth ? sensed : this.#grounding.apply(sensed);
    if (!survey || (!survey.hasBegun && chunk.ids.length === 0)) this.#solve(chunk);
    else if (survey.add(chunk)) this.#concludeSurvey(survey);
  }

  /** Finishes the poses that were held back for look-ahead. */
  finish(): void {
    if (this.#survey) this.#concludeSurvey(this.#survey);
    for (const person of this.#tracked) person.gone = true;
    this.#run(NO_BODIES);
  }

  /** Changes a live solver from its next frame on. People keep their identities. */
  configure(settings: SolverSettings): void {
    const before = this.#settings;
    if (!before.live || !settings.live) throw new Error("Only a live solver can be reconfigured.");
    this.#settings = settings;
    this.#people.choose(settings);
    this.floor.trustsGuessedLegs = settings.body === "full";
    if (settings.root !== before.root) this.#tracked = [];
    if ((["solver", "raw", "mirror", "body"] as const).every((name) => settings[name] === before[name])) return;
    for (const person of this.#tracked) person.performer.calibration.restart();
  }

  #concludeSurvey(survey: Survey): void {
    const { chunks, statures } = survey.conclude();
    this.#survey = undefined;
    this.#statures = statures;
    for (const chunk of chunks) this.#solve(chunk);
  }

  #solve(chunk: FrameChunk): void {
    const frames = chunk.times.length;
    for (let frame = 0; frame < frames; frame++) {
      this.#admit(chunk, frame);
      if ((frame + 1) % BLOCK_ROWS === 0 || frame + 1 === frames) this.#run(chunk.bodies);
    }
    this.#frameCount += frames;
    this.#bodyCount += chunk.ids.length;
  }

  /** Finds the floor and the people in one frame, and queues their rows. */
  #admit(chunk: FrameChunk, frame: number): void {
    const time = chunk.times[frame], { floor } = this;
    floor.observe(chunk, frame);
    // Queued rows keep their own plane, which seldom changes.
    const now = floor.plane, was = this.#plane;
    if (now[0] !== was[0] || now[1] !== was[1] || now[2] !== was[2] || now[3] !== was[3]) this.#plane = now.slice();
    for (const person of this.#tracked) person.gone ||= time - person.lastSeen > GONE_SECONDS;

    const sightings = this.#people.observe(chunk, frame, now);
    const people = sightings.map(({ id, body }) => {
      const person = this.#person(id, sensorOf(chunk));
      person.queue(body, time, this.#plane);
      return person;
    });
    this.#sink.frame?.(time, people);
    this.#poseCount += people.length;
    if (this.#settings.live && frame + 1 === chunk.times.length) {
      this.#lastFrame = sightings.map(({ body }, i) => (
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
      this.#origin = this.#settings.root === "sensor" ? { x: 0, z: 0 } : {};
    }
    const calibration = new RootCalibration(this.#statures.get(id) ?? new Stature(), this.#origin, sensor);
    const person = new TrackedPerson(id, calibration, this.#withSource ? new SourceTap() : undefined);
    this.#statures.delete(id);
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
