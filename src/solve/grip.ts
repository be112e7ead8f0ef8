import { HandState } from "../capture/joints.ts";
import { BODY_HANDS } from "../kernels/body-layout.ts";

/** A curl, from 0 for an open hand to 1 for a fist. */
const RELAXED = 0.22;
/**
 * The sensor often loses a hand's state for a few frames, so the last one is kept this long. It is no multiple of a usual
 * frame interval, so that rounding cannot decide on which frame it ends.
 */
export const HOLD_SECONDS = 0.61;
/** Seconds: the time constant with which fingers follow their state. */
const CURL_LAG = 0.06;

/** Turns the sensor's hand states into the four finger curls of a pose. */
export class Grip {
  readonly #states = new Int32Array(2);
  readonly #unknownSeconds = new Float64Array(2);
  readonly #curls = new Float64Array(4);

  /** With `atOnce` the fingers jump to their state instead of moving there. */
  write(bodies: Float32Array, body: number, dt: number, atOnce: boolean, to: Float32Array, at: number): void {
    const gain = atOnce ? 1 : dt / (dt + CURL_LAG), curls = this.#curls;
    for (let hand = 0; hand < 2; hand++) {
      const sensed = bodies[body + BODY_HANDS + hand] | 0, known = sensed >= HandState.open;
      this.#unknownSeconds[hand] = known ? 0 : this.#unknownSeconds[hand] + dt;
      if (known || this.#unknownSeconds[hand] > HOLD_SECONDS) this.#states[hand] = sensed;

      // A lasso is a fist with the index and middle fingers out.
      const state = this.#states[hand], others = state < HandState.open ? RELAXED : state === HandState.open ? 0 : 1;
      to[at + hand] = curls[hand] += gain * ((state === HandState.lasso ? 0 : others) - curls[hand]);
      to[at + hand + 2] = curls[hand + 2] += gain * (others - curls[hand + 2]);
    }
  }
}
