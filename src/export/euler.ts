import type { Quat } from "../math/quat.ts";

/** Three different axes, 0 to 2 for X to Z. The rotation is their product in this order, so the last acts first. */
export type EulerOrder = readonly [number, number, number];

const FULL_TURN = 2 * Math.PI;
/** Below this cosine of the middle angle, the first and last axes are as good as one. */
const LOCKED = 1e-6;

const nearest = (angle: number, to: number): number => angle + FULL_TURN * Math.round((to - angle) / FULL_TURN);

/** Euler angles for one rotation after another. Of all the triples that give each, it takes the nearest to the last. */
export class EulerCurve {
  /** Radians, about the order's first, middle and last axis. */
  readonly angles = [0, 0, 0];
  readonly #order: EulerOrder;

  constructor(order: EulerOrder) {
    this.#order = order;
  }

  /** The quaternion need not be of unit length. */
  advance(q: Quat): void {
    const [i, j, k] = this.#order, { angles } = this, parity = (j - i + 3) % 3 === 1 ? 1 : -1;
    // The half sum and half difference of the outer angles come straight from the quaternion, which stays exact at
    // gimbal lock (Bernardes and Viollet, 2022).
    const w = q[3], x = q[i], y = q[j], z = parity * q[k];
    const sumSize = Math.hypot(w + y, x + z), differenceSize = Math.hypot(w - y, x - z);
    const sum = sumSize < LOCKED ? (angles[0] + parity * angles[2]) / 2 : Math.atan2(x + z, w + y);
    const difference = differenceSize < LOCKED ? (angles[0] - parity * angles[2]) / 2 : Math.atan2(x - z, w - y);
    const a = sum + difference, b = 2 * Math.atan2(sumSize, differenceSize) - Math.PI / 2;
    const c = parity * (sum - difference);

    const distance = (first: number, middle: number, last: number): number =>
      Math.abs(nearest(first, angles[0]) - angles[0]) + Math.abs(nearest(middle, angles[1]) - angles[1]) +
      Math.abs(nearest(last, angles[2]) - angles[2]);
    const flipped = distance(a + Math.PI, Math.PI - b, c + Math.PI) < distance(a, b, c);
    angles[0] = nearest(flipped ? a + Math.PI : a, angles[0]);
    angles[1] = nearest(flipped ? Math.PI - b : b, angles[1]);
    angles[2] = nearest(flipped ? c + Math.PI : c, angles[2]);
  }
}
