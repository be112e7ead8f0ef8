import { Joint } from "../capture/joints.ts";
import { BODY_HANDS, BODY_ORIENTATIONS, INFERRED } from "../kernels/body-layout.ts";
import * as vec3 from "../math/vec3.ts";

interface Part {
  /** Left and right joints, alternating. The first `judged` pairs decide; all are swapped. */
  readonly pairs: Int32Array;
  readonly judged: number;
}

const part = (judged: number, ...names: string[]): Part => ({
  pairs: Int32Array.from(
    names.flatMap((name) => [`${name}Left`, `${name}Right`]),
    (n) => Joint[n as keyof typeof Joint],
  ),
  judged,
});

/** The sensor confuses these separately. Each pair of limbs follows the joints that it hangs from. */
const PARTS = [
  part(1, "shoulder"),
  part(2, "elbow", "wrist", "hand", "handTip", "thumb"),
  part(1, "hip"),
  part(2, "knee", "ankle", "foot"),
];
/** Square metres of movement in one frame below which nothing is suspected. */
const SUSPECT = 0.01;
/** Swapping the labels must leave under this share of the movement. Legs that really pass each other stay a hip's width apart. */
const BETTER = 0.15;
/** A swap that lasts longer is taken as the sensor correcting itself. */
const BRIEF_SECONDS = 0.51;

/** The frames before a swap may be the wrong ones, so labels are defended for only this share of the time they stood. */
const DEFENDED_SHARE = 0.2;
/** Where the new labels look right, the old are defended for only this share of that again. */
const AGAINST_LOOKS = 0.2;
/** The cosine beyond which labels look clearly right or wrong. */
const CLEAR = 0.25;

/**
 * How right a part's labels look, as a cosine. Each limb belongs on the side of its own shoulder or hip. A sensor that
 * sees no backs expects the shoulders and hips of someone who faces it, and one that does expects them to agree.
 */
function plausibility(bodies: Float32Array, body: number, index: number, seesBacks: boolean): number {
  const across = ({ pairs }: Part): vec3.Vec3 =>
    vec3.normalize(vec3.sub(vec3.read(bodies, body + 4 * pairs[1]), vec3.read(bodies, body + 4 * pairs[0])));
  const expected = index % 2 === 1 ? across(PARTS[index - 1]) : seesBacks ? across(PARTS[2 - index]) : vec3.X;
  return vec3.dot(across(PARTS[index]), expected);
}

/** The joints' summed squared distance from where their opposites were. */
function movedIfSwapped(bodies: Float32Array, body: number, last: Float32Array, { pairs, judged }: Part): number {
  let sum = 0;
  for (let k = 0; k < 2 * judged; k++) {
    const now = body + 4 * pairs[k], then = 4 * pairs[k ^ 1];
    sum += (bodies[now] - last[then]) ** 2 + (bodies[now + 1] - last[then + 1]) ** 2 +
      (bodies[now + 2] - last[then + 2]) ** 2;
  }
  return sum;
}

/** Undoes brief swaps of the sensor's left and right labels, and marks those joints as inferred. */
export class SideKeeper {
  /** The judged joints of the last frame, after any repair, and of this one. They change places after each frame. */
  #last = new Float32Array(BODY_ORIENTATIONS);
  #next = new Float32Array(BODY_ORIENTATIONS);
  readonly #swappedSeconds = new Float64Array(PARTS.length);
  /** Per part: the age at which its labels last changed sides for good. */
  readonly #establishedAt = new Float64Array(PARTS.length);
  #age = 0;

  constructor(readonly seesBacks: boolean) {}

  repair(bodies: Float32Array, body: number, dt: number): void {
    const last = this.#last, next = this.#next, swappedSeconds = this.#swappedSeconds;
    this.#age += dt;
    for (let i = 0; i < PARTS.length; i++) {
      const { pairs, judged } = PARTS[i];
      let moved = 0, seen = 1;
      for (let k = 0; k < 2 * judged; k++) {
        const joint = 4 * pairs[k], now = body + joint;
        const x = (next[joint] = bodies[now]) - last[joint], y = (next[joint + 1] = bodies[now + 1]) - last[joint + 1];
        const z = (next[joint + 2] = bodies[now + 2]) - last[joint + 2];
        moved += x * x + y * y + z * z;
        seen *= (next[joint + 3] = bodies[now + 3]) * last[joint + 3];
      }
      const swapped = seen > 0 && moved > SUSPECT && movedIfSwapped(bodies, body, last, PARTS[i]) < BETTER * moved;
      swappedSeconds[i] = swapped ? swappedSeconds[i] + dt : 0;
      if (!swapped) continue;
      if (swappedSeconds[i] > this.#patience(bodies, body, i)) {
        this.#establishedAt[i] = this.#age;
        swappedSeconds[i] = 0;
        continue;
      }
      swap(bodies, body, pairs);
      next.set(bodies.subarray(body, body + BODY_ORIENTATIONS));
    }
    this.#last = next;
    this.#next = last;
  }

  /** Seconds for which a part's swap is undone. */
  #patience(bodies: Float32Array, body: number, index: number): number {
    const looks = plausibility(bodies, body, index, this.seesBacks);
    if (looks < -CLEAR) return BRIEF_SECONDS;
    const earned = Math.min(DEFENDED_SHARE * (this.#age - this.#establishedAt[index]), BRIEF_SECONDS);
    return looks > CLEAR ? AGAINST_LOOKS * earned : earned;
  }
}

function swap(bodies: Float32Array, body: number, pairs: Int32Array): void {
  for (let k = 0; k < pairs.length; k += 2) {
    const left = body + 4 * pairs[k], right = body + 4 * pairs[k + 1];
    for (let c = 0; c < 4; c++) [bodies[left + c], bodies[right + c]] = [bodies[right + c], bodies[left + c]];
    for (const joint of [left, right]) bodies[joint + 3] = Math.min(bodies[joint + 3], INFERRED);
  }
  // The quaternions and hand states were worked out for the wrong sides.
  bodies.fill(0, body + BODY_ORIENTATIONS, body + BODY_HANDS + 2);
}
