import { BODY_POSITIONS, TRACKED } from "../kernels/body-layout.ts";
import { Joint } from "../capture/joints.ts";

const WATCHED = [Joint.spineBase, Joint.head, Joint.wristLeft, Joint.wristRight, Joint.ankleLeft, Joint.ankleRight];
/** Metres that each must travel: beyond the shake of a skeleton that the sensor has fitted to a chair. */
const MIN_TRAVEL = [0.1, 0.12, 0.18, 0.18, 0.18, 0.18];
const SAMPLE_SECONDS = 0.06;
/** A spike is over sooner than this many samples in a row. */
const MIN_SAMPLES_AWAY = 3;

/** Tells a person from furniture, by whether the body has ever left the pose in which it was first seen. */
export class MovementDetector {
  hasMoved = false;
  /** Per watched joint: where it was first tracked, and whether it has been. */
  readonly #first = new Float32Array(4 * WATCHED.length);
  #nextSample = -Infinity;
  #samplesAway = 0;

  /** `row` is the offset of the body in `bodies`. */
  watch(bodies: Float32Array, row: number, time: number): void {
    if (this.hasMoved || time < this.#nextSample) return;
    this.#nextSample = time + SAMPLE_SECONDS;
    const first = this.#first;
    let isAway = false;
    for (let i = 0; i < WATCHED.length; i++) {
      const at = row + BODY_POSITIONS + 4 * WATCHED[i], was = 4 * i;
      if (bodies[at + 3] !== TRACKED) continue;
      if (first[was + 3] === 0) { for (let k = 0; k < 4; k++) first[was + k] = bodies[at + k]; }
      const x = bodies[at] - first[was], y = bodies[at + 1] - first[was + 1], z = bodies[at + 2] - first[was + 2];
      if (x * x + y * y + z * z > MIN_TRAVEL[i] * MIN_TRAVEL[i]) isAway = true;
    }
    this.#samplesAway = isAway ? this.#samplesAway + 1 : 0;
    this.hasMoved = this.#samplesAway >= MIN_SAMPLES_AWAY;
  }
}
