// Writes a body's root transform (see kernels/layout.ts): its clock, its fingers, and where it stands in neutral space.
import { Joint } from "../capture/joints.ts";
import { KINECT2 } from "../capture/sensors/kinect.ts";
import type { Sensor } from "../capture/sensors/sensor.ts";
import * as L from "../kernels/layout.ts";
import { clamp } from "../math/scalar.ts";
import type { Vec3 } from "../math/vec3.ts";
import { EntryFinder } from "./entry.ts";
import { Grip } from "./grip.ts";
import { HeadBias } from "./head-bias.ts";
import { SideKeeper } from "./sides.ts";
import type { Stature } from "./stature.ts";

const { ROW_CLOCK, ROW_CURLS, ROW_HEAD_BIAS, TRANSFORM_LEVEL, TRANSFORM_POINTS } = L;
const { ankleLeft, ankleRight, hipLeft, hipRight } = Joint;

/** The point on the floor that people in view together share as their origin: metres, set by the first of them. */
export interface Origin {
  x?: number;
  z?: number;
  /** It is under the sensor, and the floor has one scale for all. Otherwise each travels by their own legs. */
  readonly isSensor?: boolean;
  /** That scale: the leg of the first of them, in metres. */
  leg?: number;
}

/** The share by which travel may leave a common scale, toward a person's own legs as they become better known. */
const SCALE_PLAY = 0.02;
/** Repeated frames still take a moment, so that no filter divides by zero. */
const MIN_SECONDS = 0.001;
/** Seconds by which a false start is set apart from the rows after it, which keeps it out of their look-ahead windows. */
const FALSE_START_GAP = 1.1;

export class RootCalibration {
  readonly sensor: Sensor;
  /** The legs of this person's character over those of the stage's own. A floor that all share is scaled by the latter. */
  characterSize = 1;
  readonly #stature: Stature;
  readonly #origin: Origin;
  readonly #sides: SideKeeper;
  readonly #grip = new Grip();
  readonly #entryFinder = new EntryFinder();
  readonly #headBias = new HeadBias();
  #setsOrigin = false;
  #time = NaN;
  #fresh = true;
  /** Where the person came in: in metres from the sensor, and in legs from the origin. */
  #entry: { x: number; z: number; legsX: number; legsZ: number } | undefined;
  /** The last root that was seen, in neutral space. */
  readonly #root = Float32Array.of(0, 1, 0, 0);

  constructor(stature: Stature, origin: Origin, sensor: Sensor = KINECT2) {
    this.sensor = sensor;
    this.#sides = new SideKeeper(sensor.seesBacks);
    this.#stature = stature;
    this.#origin = origin;
  }

  /** Multiplies a horizontal distance between two joints from `locate`, to give it in the person's own legs. */
  get spread(): number {
    return this.#size * this.#floorLeg / this.#stature.leg;
  }

  get #size(): number {
    return this.#origin.isSensor ? this.characterSize : 1;
  }

  /** The metres of travel that make a leg. */
  get #floorLeg(): number {
    const { leg } = this.#stature, shared = this.#origin.leg ?? leg;
    return clamp(leg, (1 - SCALE_PLAY) * shared, (1 + SCALE_PLAY) * shared);
  }

  /** Makes the next row start every filter afresh. */
  restart(): void {
    this.#fresh = true;
  }

  /** Unless `raw`, it also repairs swapped sides in the body row. */
  writeTransform(
    bodies: Float32Array,
    body: number,
    time: number,
    plane: Float64Array,
    raw: boolean,
    transforms: Float32Array,
    at: number,
  ): void {
    const dt = time - this.#time > MIN_SECONDS ? time - this.#time : MIN_SECONDS;
    this.#time = time;
    if (!raw) this.#sides.repair(bodies, body, dt);
    const entry = raw || this.#entryFinder.isFinal ? undefined : this.#entryFinder.revise(bodies, body, dt);
    if (entry) this.#stature.doubtGround();
    this.#stature.observe(bodies, body, plane, dt);
    if (entry) this.#enterAgain(entry, plane);

    transforms[at + ROW_CLOCK] = entry ? FALSE_START_GAP : dt;
    transforms[at + ROW_CLOCK + 1] = this.#fresh ? 1 : 0;
    if (raw || this.sensor.face) transforms[at + ROW_HEAD_BIAS] = 0;
    else this.#headBias.write(bodies, body, plane, transforms, at);
    this.#grip.write(bodies, body, dt, raw || this.#fresh, transforms, at + ROW_CURLS);
    this.#fresh = false;

    // The shortest rotation of the floor's normal onto +Y, then a half turn about Y.
    const k = 1 / Math.sqrt(2 + 2 * plane[1]), level = at + TRANSFORM_LEVEL;
    transforms[level] = plane[0] * k;
    transforms[level + 1] = (1 + plane[1]) * k;
    transforms[level + 2] = plane[2] * k;
    transforms[level + 3] = 0;

    const points = at + TRANSFORM_POINTS;
    this.#locateRoot(bodies, body, plane, transforms, points);
    for (let i = 4; i < 8; i++) transforms[points + i] = 0;
    this.locate(bodies, body + 4 * ankleLeft, plane, transforms, points + 8);
    this.locate(bodies, body + 4 * ankleRight, plane, transforms, points + 12);
  }

  /** Writes the joint at `joint` in neutral space, with its confidence. */
  locate(bodies: Float32Array, joint: number, plane: Float64Array, to: Float32Array, at: number): void {
    const px = bodies[joint], py = bodies[joint + 1], pz = bodies[joint + 2], confidence = bodies[joint + 3];
    const up = plane[0] * px + plane[1] * py + plane[2] * pz, lean = (up + py) / (1 + plane[1]);
    const x = plane[0] * lean - px, z = plane[2] * lean - pz, { leg, ground } = this.#stature;
    const entry = this.#entry ?? (confidence > 0 ? this.#enter(x, z) : undefined);
    const floorLeg = this.#floorLeg, size = this.#size;
    // Measured from the entry, so that refining the leg's length does not move someone who is far from the origin.
    to[at] = entry ? (entry.legsX + (x - entry.x) / floorLeg) / size : 0;
    to[at + 1] = (up + plane[3] - ground) / leg;
    to[at + 2] = entry ? (entry.legsZ + (z - entry.z) / floorLeg) / size : 0;
    to[at + 3] = confidence;
  }

  #enter(x: number, z: number): { x: number; z: number; legsX: number; legsZ: number } {
    const origin = this.#origin, { leg } = this.#stature;
    this.#setsOrigin = (origin.isSensor ? origin.leg : origin.x) === undefined;
    const shared = origin.isSensor ? origin.leg ??= leg : leg;
    const [x0, z0] = origin.isSensor ? [0, 0] : [origin.x ??= x, origin.z ??= z];
    return this.#entry = { x, z, legsX: (x - x0) / shared, legsZ: (z - z0) / shared };
  }

  /** What was seen so far was a spike: starts over from the true `root`, in camera space. */
  #enterAgain(root: Vec3, plane: Float64Array): void {
    if (this.#setsOrigin) this.#origin.x = this.#origin.z = this.#origin.leg = undefined;
    this.#entry = undefined;
    this.locate(Float32Array.of(...root, 1), 0, plane, this.#root, 0);
    this.restart();
  }

  /** The root is over the spine's base, level with the hip joints. Unseen, it stays where it was. */
  #locateRoot(bodies: Float32Array, body: number, plane: Float64Array, transforms: Float32Array, at: number): void {
    const root = this.#root, left = body + 4 * hipLeft, right = body + 4 * hipRight;
    if (bodies[body + 3] > 0) {
      this.locate(bodies, body, plane, root, 0);
      if (bodies[left + 3] * bodies[right + 3] > 0) {
        let rise = 0;
        for (let c = 0; c < 3; c++) rise += plane[c] * ((bodies[left + c] + bodies[right + c]) / 2 - bodies[body + c]);
        root[1] += rise / this.#stature.leg;
      }
    }
    for (let c = 0; c < 3; c++) transforms[at + c] = root[c];
    transforms[at + 3] = 1;
  }
}
