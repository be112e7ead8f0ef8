// The sensor puts the head joint where it sees the head's bulk, so hair, a hood or the angle of view can hang a head
// forward by 20° for a whole take. People who move about hold their heads up: what pitch they show then is the bias.
// A nod or a bow on the spot teaches nothing, however long it lasts.
import { Joint } from "../capture/joints.ts";
import { NOT_TRACKED } from "../kernels/body-layout.ts";
import { clamp, DEGREE } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";

const BASE = 4 * Joint.spineBase, TOP = 4 * Joint.spineShoulder, NECK = 4 * Joint.neck, HEAD = 4 * Joint.head;
const LEFT = 4 * Joint.shoulderLeft, RIGHT = 4 * Joint.shoulderRight;
/** Metres along the floor that both ends of the spine travel between samples. Beyond the second, it was a spike. */
const MIN_TRAVEL = 0.03;
const MAX_TRAVEL = 0.25;
/** Seconds between looks at how far they have. */
const LOOK_SECONDS = 0.09;
/** The cosine of the furthest that the spine leans in a sample. */
const UPRIGHT = Math.cos(20 * DEGREE);
/** The sine of the furthest that its neck tilts toward a shoulder. */
const MAX_SKEW = Math.sin(20 * DEGREE);
/** The mean starts as if it had the first number of samples of no bias, and remembers the second. */
const PRIOR_SAMPLES = 0.5;
const MAX_SAMPLES = 20;
/** The furthest from the mean that a sample counts as being, once there are several, so that a nod in passing survives. */
const MAX_SURPRISE = 10 * DEGREE;
const MAX_BIAS = 30 * DEGREE;
/** The time constant with which the correction follows the mean. */
const EASE_SECONDS = 0.2;

export class HeadBias {
  /** Radians forward. */
  #mean = 0;
  #eased = 0;
  #samples = PRIOR_SAMPLES;
  #sinceLook = Infinity;
  /** Both ends of the spine at the last sample. */
  readonly #last = new Float32Array(6).fill(Infinity);

  /** Takes the next body row, and returns the radians by which its head hangs further forward than the person's. */
  observe(bodies: Float32Array, body: number, plane: Float64Array, dt: number): number {
    if ((this.#sinceLook += dt) > LOOK_SECONDS) {
      this.#sinceLook = 0;
      if (this.#hasTravelled(bodies, body, plane)) this.#sample(bodies, body, plane);
    }
    return this.#eased += (this.#mean - this.#eased) * dt / (dt + EASE_SECONDS);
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
    if ([TOP, NECK, HEAD, LEFT, RIGHT].some((joint) => bodies[body + joint + 3] === NOT_TRACKED)) return;
    const direction = (from: number, to: number): vec3.Vec3 =>
      vec3.normalize(vec3.sub(vec3.read(bodies, body + to), vec3.read(bodies, body + from)));
    if (vec3.dot(direction(BASE, TOP), vec3.read(plane)) < UPRIGHT) return;
    const neck = direction(TOP, NECK), head = direction(NECK, HEAD), left = direction(RIGHT, LEFT);
    if (Math.abs(vec3.dot(left, neck)) > MAX_SKEW) return;
    const pitch = Math.asin(clamp(vec3.dot(head, vec3.cross(left, neck)), -1, 1));
    const limit = Math.max(MAX_SURPRISE, MAX_BIAS / this.#samples);
    this.#samples = Math.min(this.#samples + 1, MAX_SAMPLES);
    this.#mean = clamp(this.#mean + clamp(pitch - this.#mean, -limit, limit) / this.#samples, -MAX_BIAS, MAX_BIAS);
  }
}
