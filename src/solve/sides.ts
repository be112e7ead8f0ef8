import { Joint } from "../capture/joints.ts";
import { BODY_HANDS, BODY_ORIENTATIONS, INFERRED } from "../kernels/body-layout.ts";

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

/** The sensor confuses these separately. */
const PARTS = [
  part(1, "shoulder"),
  part(2, "elbow", "wrist", "hand", "handTip", "thumb"),
  part(1, "hip"),
  part(2, "knee", "ankle", "foot"),
];
/** Square metres of movement in one frame below which nothing is suspected. */
const SUSPECT = 0.01;
/** How much better the swapped labels must fit. Legs that really pass each other stay a hip's width apart. */
const BETTER = 0.15;
/** A swap that lasts longer is taken as the sensor correcting itself. */
const BRIEF_SECONDS = 0.51;

/** Undoes brief swaps of the sensor's left and right labels, and marks those joints as inferred. */
export class SideKeeper {
  /** The last frame's judged joints, after any repair. */
  readonly #last = new Float32Array(BODY_ORIENTATIONS);
  readonly #swappedSeconds = new Float64Array(PARTS.length);

  repair(bodies: Float32Array, body: number, dt: number): void {
    for (let i = 0; i < PARTS.length; i++) {
      const { pairs, judged } = PARTS[i], kept = this.#moved(bodies, body, pairs, judged, 0);
      const swapped = kept > SUSPECT && this.#moved(bodies, body, pairs, judged, 1) < BETTER * kept;
      this.#swappedSeconds[i] = swapped ? this.#swappedSeconds[i] + dt : 0;
      if (swapped && this.#swappedSeconds[i] <= BRIEF_SECONDS) swap(bodies, body, pairs);
      for (let k = 0; k < 2 * judged; k++) {
        const joint = 4 * pairs[k];
        for (let c = 0; c < 4; c++) this.#last[joint + c] = bodies[body + joint + c];
      }
    }
  }

  /** The joints' summed squared distance from where they were; with `crossed` 1, from where their opposites were. */
  #moved(bodies: Float32Array, body: number, pairs: Int32Array, judged: number, crossed: number): number {
    const last = this.#last;
    let sum = 0;
    for (let k = 0; k < 2 * judged; k++) {
      const now = body + 4 * pairs[k], then = 4 * pairs[k ^ crossed];
      if (bodies[now + 3] * last[then + 3] === 0) return NaN;
      const x = bodies[now] - last[then], y = bodies[now + 1] - last[then + 1], z = bodies[now + 2] - last[then + 2];
      sum += x * x + y * y + z * z;
    }
    return sum;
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
