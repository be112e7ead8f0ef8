// The sensor puts the head joint where it sees the head's bulk, so hair, a hood or the angle of view can hang a head
// forward by 20° for a whole take. People who move about hold their heads up: what pitch they show then is the bias.
// A nod or a bow on the spot teaches nothing, however long it lasts.
import { Joint } from "../capture/joints.ts";
import * as L from "../kernels/layout.ts";
import { clamp, DEGREE } from "../math/scalar.ts";

const { ROW_CLOCK, ROW_HEAD_BIAS } = L;
const BASE = 4 * Joint.spineBase, TOP = 4 * Joint.spineShoulder, NECK = 4 * Joint.neck, HEAD = 4 * Joint.head;
const LEFT = 4 * Joint.shoulderLeft, RIGHT = 4 * Joint.shoulderRight;
/** Metres along the floor that both ends of the spine must travel between samples. */
const MIN_TRAVEL = 0.03;
/** Any further, and it was a spike. */
const MAX_TRAVEL = 0.25;
/** Seconds between checks of the travel. */
const LOOK_SECONDS = 0.12;
/** The cosine of the furthest that the spine leans in a sample. */
const UPRIGHT = Math.cos(20 * DEGREE);
/** The sine of the furthest that it tilts toward a shoulder. */
const MAX_SKEW = Math.sin(20 * DEGREE);
/** The mean starts as if it had this many samples of no bias. */
const PRIOR_SAMPLES = 0.5;
/** Beyond this many, old samples fade. */
const MAX_SAMPLES = 16;
/** Once there are several samples, one that is further than this from their mean is a nod. */
const NOD = Math.sin(22 * DEGREE);
/** A nod counts as being only this far from the mean. */
const NOD_PULL = Math.sin(5 * DEGREE);
const MAX_BIAS = Math.sin(30 * DEGREE);
/** The time constant with which the correction follows the mean. */
const EASE_SECONDS = 0.2;

export class HeadBias {
  /** Sines of the pitch forward. */
  #mean = 0;
  #eased = 0;
  #samples = PRIOR_SAMPLES;
  #sinceLook = Infinity;
  /** Both ends of the spine at the last sample. */
  readonly #last = new Float32Array(6).fill(Infinity);

  /** Takes the next body row, and writes its bias to its root transform, which has its clock already. */
  write(bodies: Float32Array, body: number, plane: Float64Array, transforms: Float32Array, at: number): void {
    const dt = transforms[at + ROW_CLOCK];
    if ((this.#sinceLook += dt) > LOOK_SECONDS) {
      this.#sinceLook = 0;
      if (this.#hasTravelled(bodies, body, plane)) this.#sample(bodies, body, plane);
    }
    transforms[at + ROW_HEAD_BIAS] = this.#eased += (this.#mean - this.#eased) * dt / (dt + EASE_SECONDS);
  }

  #hasTravelled(bodies: Float32Array, body: number, plane: Float64Array): boolean {
    const last = this.#last;
    // The product of the two ends' travels, which is small unless they go the same way.
    let product = 0, baseRise = 0, topRise = 0, squared = 0;
    for (let c = 0; c < 3; c++) {
      const base = bodies[body + BASE + c] - last[c], top = bodies[body + TOP + c] - last[3 + c];
      product += base * top, baseRise += plane[c] * base, topRise += plane[c] * top, squared += (base - top) ** 2;
    }
    product -= baseRise * topRise;
    const isSpike = !(product < MAX_TRAVEL ** 2 && squared < MIN_TRAVEL ** 2 + Math.max(product, 0) / 4);
    if (!isSpike && product < MIN_TRAVEL ** 2) return false;
    for (let c = 0; c < 3; c++) last[c] = bodies[body + BASE + c], last[3 + c] = bodies[body + TOP + c];
    return !isSpike;
  }

  #sample(bodies: Float32Array, body: number, plane: Float64Array): void {
    const base = body + BASE, top = body + TOP, neck = body + NECK, head = body + HEAD;
    const left = body + LEFT, right = body + RIGHT, b = bodies;
    if (b[base + 3] * b[top + 3] * b[neck + 3] * b[head + 3] * b[left + 3] * b[right + 3] === 0) return;
    // The spine, the head, and the line across the shoulders.
    const sx = b[top] - b[base], sy = b[top + 1] - b[base + 1], sz = b[top + 2] - b[base + 2];
    const hx = b[head] - b[neck], hy = b[head + 1] - b[neck + 1], hz = b[head + 2] - b[neck + 2];
    const ax = b[left] - b[right], ay = b[left + 1] - b[right + 1], az = b[left + 2] - b[right + 2];
    if (plane[0] * sx + plane[1] * sy + plane[2] * sz < UPRIGHT * Math.sqrt(sx * sx + sy * sy + sz * sz)) return;
    const size = Math.sqrt((ax * ax + ay * ay + az * az) * (sx * sx + sy * sy + sz * sz));
    if (Math.abs(ax * sx + ay * sy + az * sz) >= MAX_SKEW * size) return;
    const ahead = hx * (ay * sz - az * sy) + hy * (az * sx - ax * sz) + hz * (ax * sy - ay * sx);
    const pitch = ahead / (size * Math.sqrt(hx * hx + hy * hy + hz * hz) + 1e-12);
    const surprise = pitch - this.#mean;
    const limit = Math.max(Math.abs(surprise) > NOD ? NOD_PULL : NOD, MAX_BIAS / this.#samples);
    this.#samples = Math.min(this.#samples + 1, MAX_SAMPLES);
    this.#mean = clamp(this.#mean + clamp(surprise, -limit, limit) / this.#samples, -MAX_BIAS, MAX_BIAS);
  }
}
