import { Joint } from "../capture/joints.ts";
import { TRACKED } from "../kernels/body-layout.ts";
import { clamp } from "../math/scalar.ts";
import { OpeningMedian } from "./opening-median.ts";

const LEGS = [Joint.hipLeft, Joint.hipRight];
/** Metres, for someone whose legs have not been seen. */
const USUAL_LEG = 0.76;
const USUAL_ANKLE = 0.09;
/** A take may start in mid-air, so a first ankle height is believed only up to this. */
const HIGHEST_ANKLE = 0.15;
/** Seconds over which each measure is averaged. The ground's is short, to follow an uneven or misjudged floor. */
const LEG_MEMORY = 30;
const GROUND_MEMORY = 3;
/** The samples that a first guess counts for. */
const GUESS_SAMPLES = 10;
/** Feet that stay this far from the ground, for longer than any jump, have found another one. */
const OFF_GROUND = 0.07;
const OFF_GROUND_SECONDS = 1.21;
/** Metres. No thigh or shin is longer. */
const LONGEST_BONE = 0.7;
/** Metres. A young mean that is further than this from its samples' median began with a spike. */
const FALSE_START = 0.1;

function gap(bodies: Float32Array, a: number, b: number): number {
  const x = bodies[a] - bodies[b], y = bodies[a + 1] - bodies[b + 1], z = bodies[a + 2] - bodies[b + 2];
  return Math.sqrt(x * x + y * y + z * z);
}

/** A performer's size. The sensor's limb lengths wander by a tenth, so each is a running mean that discounts outliers. */
export class Stature {
  /** Thigh plus shin, metres. */
  leg = USUAL_LEG;
  /** A standing ankle's height over the floor plane, metres. */
  ground = USUAL_ANKLE;
  readonly #firstLegs = new OpeningMedian(FALSE_START);
  #firstGrounds = new OpeningMedian(FALSE_START);
  #legSamples = 0;
  #groundSamples = 0;
  #offGroundSeconds = 0;
  #isGroundInDoubt = false;

  observe(bodies: Float32Array, body: number, plane: Float64Array, dt: number): void {
    let lowest = Infinity, longest = 0;
    for (let side = 0; side < 2; side++) {
      const hip = body + 4 * LEGS[side], knee = hip + 4, ankle = hip + 8;
      if (bodies[ankle + 3] < TRACKED) continue;
      const shin = gap(bodies, knee, ankle);
      if (shin > LONGEST_BONE && bodies[knee + 3] > 0) continue;
      const height = plane[0] * bodies[ankle] + plane[1] * bodies[ankle + 1] + plane[2] * bodies[ankle + 2] + plane[3];
      lowest = Math.min(lowest, height);
      if (bodies[hip + 3] < TRACKED || bodies[knee + 3] < TRACKED) continue;
      const thigh = gap(bodies, hip, knee);
      if (thigh <= LONGEST_BONE) longest = Math.max(longest, clamp(thigh + shin, 0.25, 1.3));
    }
    // A leg that the sensor sees badly comes out short, so the longer of the two is the better guess.
    if (longest > 0) {
      const gain = Math.max(1 / ++this.#legSamples, dt / LEG_MEMORY);
      this.leg = this.#legSamples === 1 ? longest : this.leg + gain * clamp(longest - this.leg, -0.06, 0.06);
      this.leg = this.#firstLegs.check(this.leg, longest);
    }
    if (lowest < Infinity) this.#findGround(lowest, dt);
  }

  /** Keeps the measures as a first guess. Takes often open with someone half in view, so they must not weigh much. */
  loosen(): void {
    this.#legSamples = Math.min(this.#legSamples, GUESS_SAMPLES);
    this.#groundSamples = Math.min(this.#groundSamples, GUESS_SAMPLES);
  }

  /** The frames so far were false, so the ground is learnt afresh unless the next ankle bears it out. */
  doubtGround(): void {
    this.#isGroundInDoubt = true;
  }

  #findGround(ankle: number, dt: number): void {
    if (this.#isGroundInDoubt && Math.abs(ankle - this.ground) > OFF_GROUND) {
      this.#groundSamples = 0;
      this.#firstGrounds = new OpeningMedian(FALSE_START);
    }
    this.#isGroundInDoubt = false;
    if (++this.#groundSamples === 1) this.ground = Math.min(ankle, HIGHEST_ANKLE);
    this.ground = this.#firstGrounds.check(this.ground, Math.min(ankle, HIGHEST_ANKLE));
    const off = ankle - this.ground;
    this.#offGroundSeconds = Math.abs(off) > OFF_GROUND ? this.#offGroundSeconds + dt : 0;
    if (this.#offGroundSeconds > OFF_GROUND_SECONDS) this.ground += off * Math.min(3 * dt, 1);
    // Feet leave the ground upward, so a high ankle says less than a low one.
    else this.ground += Math.max(1 / this.#groundSamples, dt / GROUND_MEMORY) * clamp(off, -0.03, 0.012);
  }
}
