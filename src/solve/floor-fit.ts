// The floor as the bodies on it imply it. Two kinds of evidence meet in one least-squares fit:
// - someone standing straight is balanced over their feet, which gives "up" to a degree or two wherever they stand;
// - planted ankles lie in a plane, which gives the height, and the slope too once they have spread over a metre or so.
import { BODY_POSITIONS, TRACKED } from "../kernels/body-layout.ts";
import { Joint } from "../capture/joints.ts";

const offsetOf = (joint: number): number => BODY_POSITIONS + 4 * joint;
const BASE = offsetOf(Joint.spineBase), TOP = offsetOf(Joint.spineShoulder);
const LEFT_HIP = offsetOf(Joint.hipLeft), RIGHT_HIP = offsetOf(Joint.hipRight);
const LEFT_KNEE = offsetOf(Joint.kneeLeft), RIGHT_KNEE = offsetOf(Joint.kneeRight);
const LEFT_ANKLE = offsetOf(Joint.ankleLeft), RIGHT_ANKLE = offsetOf(Joint.ankleRight);

/** Metres above the floor of the sensor's ankle joint, and of spineBase when the legs are out of view. */
export const SENSED_ANKLE_HEIGHT = 0.1;
const BASE_HEIGHT = 0.88;
/** Metres: a short adult's spine, and thigh plus shin. */
const SHORT_SPINE = 0.49;
const SHORT_LEG = 0.72;
/** Radians by which a balanced body leans forward from its ankles, its weight being over the middle of the feet. */
const FORWARD_LEAN = 0.018;
/** The variance of the foot points, in square metres, at which they count for as much as the body axis. */
const EVEN_SPREAD = 0.3;
/** The least share of "up" along the sensor's own +Y. Anything flatter is someone lying down. */
const MIN_UP = 0.6;
/** Seconds of newer evidence that replace older. Time without evidence forgets nothing. */
const AXIS_MEMORY = 15;
const FEET_MEMORY = 20;
/** People who stand this many metres off the plane for this long mean that the sensor has been moved. */
const MISFIT = 0.12;
const MISFIT_SECONDS = 3;
/** Evidence of less weight than this may have been a spike, if an ankle then moves by so many metres. */
const GLIMPSE = 0.02;
const LEAP = 0.35;
/** The weights of an inferred ankle, and of a guess made with no legs in view. */
const INFERRED_WEIGHT = 0.1;
const GUESS_WEIGHT = 0.001;
/** The weight of the prior that the sensor is level, which is less than that of a glimpse of someone standing. */
const LEVEL_WEIGHT = 3e-5;

/** 1 for no error, a quarter at `scale`, and falling fast but never to 0, so that a lasting change wins in the end. */
function robustWeight(errorSquared: number, scale: number): number {
  const cauchy = 1 / (1 + errorSquared / (scale * scale));
  return cauchy * cauchy;
}

const length = (x: number, y: number, z: number): number => Math.sqrt(x * x + y * y + z * z);

/** A body's size, up to 1 for any adult's: by its spine or by the leg that ends at `ankle`, whichever says more. */
function shareOfAdult(b: Float32Array, row: number, ankle: number): number {
  const gap = (from: number, to: number): number =>
    b[from + 3] * b[to + 3] > 0 ? length(b[to] - b[from], b[to + 1] - b[from + 1], b[to + 2] - b[from + 2]) : Infinity;
  const leg = gap(ankle - 8, ankle - 4) + gap(ankle - 4, ankle);
  return Math.min(Math.max(gap(row + BASE, row + TOP) / SHORT_SPINE, leg / SHORT_LEG), 1);
}

export class FloorFit {
  /** The unit normal and the sensor's height, as of the last `solve`. */
  readonly plane = Float64Array.of(0, 1, 0, 1);
  /** Σ weight, then the weighted sums of the body axes' slopes x/y and z/y. */
  readonly #axes = new Float64Array(3);
  /** Σ weight, then the weighted sums of x, y, z, xx, xz, zz, xy, zy over planted ankles. */
  readonly #feet = new Float64Array(9);
  #misfitSeconds = 0;

  get hasEvidence(): boolean {
    return this.#feet[0] > 0;
  }

  /** Seconds for which someone has been seen standing straight, up to about `AXIS_MEMORY`. */
  get certainty(): number {
    return this.#axes[0];
  }

  clear(): void {
    this.#misfitSeconds = 0;
    this.#axes.fill(0);
    this.#feet.fill(0);
  }

  /** Whether all the evidence is a glimpse that the body at `row` belies. `ankles` is as for `add`. */
  isBelied(bodies: Float32Array, row: number, ankles: Float64Array): boolean {
    return this.#feet[0] < GLIMPSE && [row + LEFT_ANKLE, row + RIGHT_ANKLE].some((at, side) => {
      const was = 3 * side;
      const moved = length(
        bodies[at] - ankles[was],
        bodies[at + 1] - ankles[was + 1],
        bodies[at + 2] - ankles[was + 2],
      );
      return bodies[at + 3] > 0 && moved > LEAP;
    });
  }

  /**
   * Takes in the body at offset `row`, standing for `seconds` of observation. `ankles` holds both ankles' x, y, z at
   * the last sample (NaN at first), and is brought up to date.
   */
  add(bodies: Float32Array, row: number, ankles: Float64Array, seconds: number, withGuessedLegs: boolean): void {
    const left = row + LEFT_ANKLE, right = row + RIGHT_ANKLE, { plane } = this;
    const confidence = Math.min(bodies[left + 3], bodies[right + 3]);
    if (confidence === 0 || (confidence < TRACKED && !withGuessedLegs)) {
      return this.#addWithoutLegs(bodies, row, seconds);
    }
    const isStanding = this.#addStance(bodies, row, seconds);

    const leftIsLower = plane[0] * (bodies[left] - bodies[right]) + plane[1] * (bodies[left + 1] - bodies[right + 1]) +
        plane[2] * (bodies[left + 2] - bodies[right + 2]) < 0;
    const at = leftIsLower ? left : right, was = leftIsLower ? 0 : 3;
    const movedSquared = (bodies[at] - ankles[was]) ** 2 + (bodies[at + 1] - ankles[was + 1]) ** 2 +
      (bodies[at + 2] - ankles[was + 2]) ** 2;
    // A child's ankle is lower, so it counts from where an adult's would be.
    const lift = SENSED_ANKLE_HEIGHT * (1 - shareOfAdult(bodies, row, at));
    const x = bodies[at] + lift * plane[0], y = bodies[at + 1] + lift * plane[1], z = bodies[at + 2] + lift * plane[2];
    const planted = Number.isNaN(movedSquared) ? 0.1 : robustWeight(movedSquared, 0.08);
    const weight = seconds * planted * (bodies[at + 3] === TRACKED ? 1 : INFERRED_WEIGHT);
    if (isStanding && this.hasEvidence) {
      this.#misfitSeconds = Math.abs(this.#heightOfSole(x, y, z)) > MISFIT ? this.#misfitSeconds + weight : 0;
      // A misfit also wins as soon as it outweighs all the evidence so far, which may have been a spike.
      if (this.#misfitSeconds > Math.min(MISFIT_SECONDS, this.#feet[0])) return this.clear();
    }
    this.#addFoot(x, y, z, weight);
    for (let k = 0; k < 3; k++) {
      ankles[k] = bodies[left + k];
      ankles[3 + k] = bodies[right + k];
    }
  }

  /** Updates `plane`. With `normal`, only the height is left to find. */
  solve(normal: Float64Array | undefined): void {
    const axes = this.#axes, feet = this.#feet, { plane } = this;
    if (feet[0] === 0) return;
    const share = 1 / feet[0], x = feet[1] * share, y = feet[2] * share, z = feet[3] * share;
    if (normal) {
      for (let k = 0; k < 3; k++) plane[k] = normal[k];
    } else {
      // With the normal along (p, 1, q), minimise the variance of y + p·x + q·z plus the pull of the mean body axis.
      // Until anyone has stood straight, the pull is weak and toward a level sensor.
      const axisShare = 1 / (axes[0] + LEVEL_WEIGHT), pull = EVEN_SPREAD * (axes[0] + 0.05) / (axes[0] + 0.5);
      const xx = feet[4] * share - x * x + pull, xz = feet[5] * share - x * z, zz = feet[6] * share - z * z + pull;
      const u = pull * axes[1] * axisShare - (feet[7] * share - x * y);
      const v = pull * axes[2] * axisShare - (feet[8] * share - z * y);
      const determinant = xx * zz - xz * xz, p = u * zz - v * xz, q = v * xx - u * xz;
      const scale = 1 / length(p, determinant, q);
      if (determinant * scale > MIN_UP / 2) {
        plane[0] = p * scale;
        plane[1] = determinant * scale;
        plane[2] = q * scale;
      }
    }
    plane[3] = SENSED_ANKLE_HEIGHT - (plane[0] * x + plane[1] * y + plane[2] * z);
  }

  #heightOfSole(ankleX: number, ankleY: number, ankleZ: number): number {
    const { plane } = this;
    return plane[0] * ankleX + plane[1] * ankleY + plane[2] * ankleZ + plane[3] - SENSED_ANKLE_HEIGHT;
  }

  /** Returns whether the body is standing. */
  #addStance(b: Float32Array, row: number, seconds: number): boolean {
    const la = row + LEFT_ANKLE, ra = row + RIGHT_ANKLE, lk = row + LEFT_KNEE, rk = row + RIGHT_KNEE;
    const lh = row + LEFT_HIP, rh = row + RIGHT_HIP, base = row + BASE, top = row + TOP;
    if (b[lk + 3] * b[rk + 3] * b[lh + 3] * b[rh + 3] * b[base + 3] * b[top + 3] === 0) return false;
    const ax = (b[la] + b[ra]) / 2, ay = (b[la + 1] + b[ra + 1]) / 2, az = (b[la + 2] + b[ra + 2]) / 2;
    const kx = (b[lk] + b[rk]) / 2, ky = (b[lk + 1] + b[rk + 1]) / 2, kz = (b[lk + 2] + b[rk + 2]) / 2;
    const path = length(kx - ax, ky - ay, kz - az) + length(b[base] - kx, b[base + 1] - ky, b[base + 2] - kz) +
      length(b[top] - b[base], b[top + 1] - b[base + 1], b[top + 2] - b[base + 2]);
    // Squats, bows and sitting shorten the way from ankles to shoulders by 5% and more; standing, by about 1%.
    const bend = 1 - length(b[top] - ax, b[top + 1] - ay, b[top + 2] - az) / path;
    if (!(bend < 0.14)) return false;
    const weight = robustWeight(bend * bend, 0.02) * (b[la + 3] + b[ra + 3] === 2 * TRACKED ? 1 : INFERRED_WEIGHT);

    // From between the ankles to the centre of mass, a little way up the trunk.
    const x = 0.85 * b[base] + 0.15 * b[top] - ax;
    const y = 0.85 * b[base + 1] + 0.15 * b[top + 1] - ay;
    const z = 0.85 * b[base + 2] + 0.15 * b[top + 2] - az;
    const sx = b[lh] - b[rh], sy = b[lh + 1] - b[rh + 1], sz = b[lh + 2] - b[rh + 2];
    const back = FORWARD_LEAN / (length(sx, sy, sz) + 1e-6);
    const upX = x - back * (sy * z - sz * y), upY = y - back * (sz * x - sx * z), upZ = z - back * (sx * y - sy * x);
    return this.#addAxis(upX, upY, upZ, seconds * weight) && bend < 0.04;
  }

  #addWithoutLegs(b: Float32Array, row: number, seconds: number): void {
    const base = row + BASE, top = row + TOP, { plane } = this, weight = seconds * GUESS_WEIGHT;
    // A guess is better than nothing, but must not wear away what real legs have shown.
    if (b[base + 3] * b[top + 3] === 0 || this.#feet[0] > FEET_MEMORY * GUESS_WEIGHT) return;
    this.#addAxis(b[top] - b[base], b[top + 1] - b[base + 1], b[top + 2] - b[base + 2], weight * 10);
    const axes = this.#axes, p = axes[1] / (axes[0] + LEVEL_WEIGHT), q = axes[2] / (axes[0] + LEVEL_WEIGHT);
    const drop = (BASE_HEIGHT - SENSED_ANKLE_HEIGHT) * (this.hasEvidence ? plane[1] : 1 / length(p, 1, q));
    this.#addFoot(b[base] - drop * p, b[base + 1] - drop, b[base + 2] - drop * q, weight);
  }

  /** Returns whether the axis is upright enough to count. */
  #addAxis(x: number, y: number, z: number, seconds: number): boolean {
    if (!(y > MIN_UP * length(x, y, z))) return false;
    const axes = this.#axes, p = x / y, q = z / y, keep = 1 - seconds / AXIS_MEMORY;
    // Leaning is told from standing by the mean so far, and the more firmly the more that mean rests on.
    const error = axes[0] > 0 ? (p - axes[1] / axes[0]) ** 2 + (q - axes[2] / axes[0]) ** 2 : 0;
    const weight = seconds * robustWeight(error * axes[0] / (axes[0] + 1), 0.2);
    axes[0] = axes[0] * keep + weight;
    axes[1] = axes[1] * keep + weight * p;
    axes[2] = axes[2] * keep + weight * q;
    return true;
  }

  #addFoot(x: number, y: number, z: number, seconds: number): void {
    const feet = this.#feet, keep = 1 - seconds / FEET_MEMORY;
    // A foot well above the plane is in the air or on a step. One well below it says that the plane is too high.
    const above = this.#heightOfSole(x, y, z);
    const weight = seconds * robustWeight(above * above * feet[0] / (feet[0] + 0.2), above > 0 ? 0.06 : 0.25);
    feet[0] = feet[0] * keep + weight;
    feet[1] = feet[1] * keep + weight * x;
    feet[2] = feet[2] * keep + weight * y;
    feet[3] = feet[3] * keep + weight * z;
    feet[4] = feet[4] * keep + weight * x * x;
    feet[5] = feet[5] * keep + weight * x * z;
    feet[6] = feet[6] * keep + weight * z * z;
    feet[7] = feet[7] * keep + weight * x * y;
    feet[8] = feet[8] * keep + weight * z * y;
  }
}
