import type { Warning } from "../errors.ts";
import { BODY_STRIDE } from "../kernels/body-layout.ts";
import type { FrameChunk } from "../capture/chunk.ts";
import { uprightness } from "../capture/layouts/anatomy.ts";
import { sensorOf } from "../capture/sensors/sensors.ts";
import { FloorCheck } from "./floor-check.ts";
import { FloorFit } from "./floor-fit.ts";
import { MAX_SENSOR_HEIGHT, MIN_SENSOR_HEIGHT } from "./options.ts";
import { type Person, PersonTracker } from "./person-tracker.ts";

export type FloorSource = "sensor" | "estimated" | "none";

/** A sane plane has a normal within this of unit length, tilted by 70° at most. */
const NORMAL_TOLERANCE = 0.1;
const MIN_UP = 0.34;
/** A steeper plane may be a wall. It is the floor of a sensor on its side if someone stands on it, within 45°. */
const STANDING_COSINE = 0.7;
/** Seconds between samples of the bodies, at first and once settled. Frames closer together say little that is new. */
const INITIAL_INTERVAL = 0.09;
const SETTLED_INTERVAL = 0.29;
const SETTLED_CERTAINTY = 2;
/** The plane follows the estimate within a time that grows from the first to the second as it becomes certain. */
const MIN_EASE_SECONDS = 0.15;
const MAX_EASE_SECONDS = 2;
/** Seconds over which an estimate gives way to a plane from the sensor. */
const HANDOVER_SECONDS = 1;

/** Finds the floor, frame by frame. The same frames give the same planes, however they are chunked. */
export class FloorFinder {
  /** The unit normal x, y, z in camera space, and the sensor's height w in metres. Always usable. */
  readonly plane = Float64Array.of(0, 1, 0, 1);
  /** Whether ankles that the sensor only infers count as evidence. Under a desk they are made up. */
  trustsGuessedLegs = true;
  #source: FloorSource = "none";

  /** The sensor's last sane plane, or only its normal. */
  readonly #sensed = new Float64Array(4);
  #sensorGave: "nothing" | "normal" | "plane" = "nothing";

  #fixed: readonly number[] | undefined;

  readonly #check = new FloorCheck();
  readonly #fit = new FloorFit();
  readonly #tracker = new PersonTracker();
  readonly #ankles = new WeakMap<Person, Float64Array>();
  #lastSample = -Infinity;
  #hasSeenMovement = false;
  #stillBodiesSeen = 0;

  #lastTime = NaN;
  #handoverEnds = -Infinity;

  /** `estimated` includes a normal from the sensor with a height from the bodies. */
  get source(): FloorSource {
    return this.#source;
  }

  get report(): { source: FloorSource; plane: [x: number, y: number, z: number, w: number] } {
    const [x, y, z, w] = Array.from(this.plane, (value) => +value.toFixed(5));
    return { source: this.#source, plane: [x, y, z, w] };
  }

  /** What is wrong with the floor, or with the bodies on it, so far. */
  get warnings(): Warning[] {
    return this.#check.warnings(this.plane, this.#source, this.#fixed !== undefined);
  }

  /** Believes this plane in place of the sensor's and the bodies', or with none, those again. */
  fix(plane: readonly number[] | undefined): void {
    if (plane === this.#fixed || String(plane) === String(this.#fixed)) return;
    this.#fixed = plane;
    this.#sensorGave = "nothing";
    this.#source = "none";
    this.#check.forgetFeet();
  }

  /** Takes in a frame ahead of `observe`, so that the first frames of a file already stand on a settled floor. */
  preview(chunk: FrameChunk, frame: number): void {
    this.#learn(chunk, frame);
    this.#lerpPlane(1);
  }

  /** Takes in the next frame and brings `plane` and `source` up to date. */
  observe(chunk: FrameChunk, frame: number): void {
    const time = chunk.times[frame], before = this.#source;
    this.#learn(chunk, frame);
    this.#check.observe(chunk, frame, this.#source === "sensor" ? this.#sensed : this.#fit.plane);
    const elapsed = time - this.#lastTime;
    this.#lastTime = time;
    if (before === "none" || Number.isNaN(elapsed)) return this.#lerpPlane(1);
    if (this.#source === "sensor") {
      if (before === "estimated") this.#handoverEnds = time + HANDOVER_SECONDS;
      return this.#lerpPlane(time < this.#handoverEnds ? elapsed / (elapsed + this.#handoverEnds - time) : 1);
    }
    this.#lerpPlane(elapsed / (elapsed + Math.min(MAX_EASE_SECONDS, MIN_EASE_SECONDS + this.#fit.certainty / 2)));
  }

  #learn(chunk: FrameChunk, frame: number): void {
    this.#readSensor(chunk, frame);
    if (this.#sensorGave === "plane") {
      this.#source = "sensor";
      return;
    }
    // Frames that `preview` has seen are not later than the last sample, so they do not count twice.
    const time = chunk.times[frame],
      interval = this.#fit.certainty < SETTLED_CERTAINTY ? INITIAL_INTERVAL : SETTLED_INTERVAL;
    if (time - this.#lastSample < interval || chunk.firstBody[frame] === chunk.firstBody[frame + 1]) return;
    this.#lastSample = time;
    this.#sampleBodies(chunk, frame, interval);
    this.#fit.solve(this.#sensorGave === "normal" ? this.#sensed : undefined);
    if (this.#fit.hasEvidence) this.#source = "estimated";
  }

  #readSensor(chunk: FrameChunk, frame: number): void {
    // The bodies of a camera with no depth have been stood on a floor of their own.
    const fixed = sensorOf(chunk).seesDepth ? this.#fixed : undefined;
    const floors = fixed ?? chunk.floors, at = fixed ? 0 : 4 * frame;
    const x = floors[at], y = floors[at + 1], z = floors[at + 2], w = floors[at + 3];
    const size = Math.sqrt(x * x + y * y + z * z);
    if (Math.abs(size - 1) > NORMAL_TOLERANCE) return;
    // A plane is the same plane with all four signs flipped.
    const isSteep = Math.abs(y) < MIN_UP * size, scale = ((isSteep ? w : y) < 0 ? -1 : 1) / size, height = w * scale;
    const hasHeight = height >= MIN_SENSOR_HEIGHT && height <= MAX_SENSOR_HEIGHT;
    if (isSteep && !fixed && !(hasHeight && this.#isStoodOn(chunk, frame, [x * scale, y * scale, z * scale]))) return;
    if (!hasHeight && this.#sensorGave === "plane") return;
    if (!hasHeight && Math.abs(height) >= MIN_SENSOR_HEIGHT) this.#check.droppedHeight = height;
    this.#sensed[0] = x * scale;
    this.#sensed[1] = y * scale;
    this.#sensed[2] = z * scale;
    this.#sensed[3] = height;
    this.#sensorGave = hasHeight ? "plane" : "normal";
  }

  /** Whether a plane with this normal is the one that was last believed, or someone in the frame stands on it. */
  #isStoodOn({ bodies, firstBody }: FrameChunk, frame: number, normal: readonly number[]): boolean {
    const [x, y, z] = this.#sensed;
    if (this.#sensorGave === "plane") return normal[0] * x + normal[1] * y + normal[2] * z > STANDING_COSINE;
    for (let body = firstBody[frame]; body < firstBody[frame + 1]; body++) {
      if (uprightness(bodies.subarray(BODY_STRIDE * body), normal) > STANDING_COSINE) return true;
    }
    return false;
  }

  /** Bodies that never move may be furniture, so they count only until somebody does move. */
  #sampleBodies(chunk: FrameChunk, frame: number, seconds: number): void {
    this.#tracker.update(chunk, frame);
    const { people } = this.#tracker;
    for (let i = 0; i < people.length; i++) {
      const person = people[i], { hasMoved } = person.movement;
      if (person.body < 0 || (this.#hasSeenMovement && !hasMoved)) continue;
      let ankles = this.#ankles.get(person);
      if (!ankles) {
        this.#ankles.set(person, ankles = new Float64Array(6).fill(NaN));
        this.#stillBodiesSeen++;
      }
      if (hasMoved && !this.#hasSeenMovement) {
        this.#hasSeenMovement = true;
        if (this.#stillBodiesSeen > 1) this.#fit.clear();
      }
      if (this.#fit.isBelied(chunk.bodies, BODY_STRIDE * person.body, ankles)) {
        this.#fit.clear();
        ankles.fill(NaN);
        // As for a first estimate, there is nothing worth easing from.
        this.#lastTime = NaN;
      }
      this.#fit.add(chunk.bodies, BODY_STRIDE * person.body, ankles, seconds, this.trustsGuessedLegs);
    }
  }

  /** Moves the plane a share of the way to the best that is known. */
  #lerpPlane(share: number): void {
    const { plane } = this, goal = this.#source === "sensor" ? this.#sensed : this.#fit.plane;
    if (share === 1) {
      for (let k = 0; k < 4; k++) plane[k] = goal[k];
      return;
    }
    for (let k = 0; k < 4; k++) plane[k] += share * (goal[k] - plane[k]);
    const scale = 1 / Math.sqrt(plane[0] * plane[0] + plane[1] * plane[1] + plane[2] * plane[2]);
    for (let k = 0; k < 4; k++) plane[k] *= scale;
  }
}
