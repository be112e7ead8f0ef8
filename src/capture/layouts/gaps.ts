import { JOINT_COUNT } from "../../kernels/body-layout.ts";
import type { SensedBody, WarnOnce } from "../frame.ts";
import { JOINT_NAMES, JOINTS_WITHOUT_FINGERS } from "../joints.ts";

/** Counts the joints that a file leaves out, as opposed to those that it marks as not tracked. */
export class Gaps {
  #bodies = 0;
  /** Per joint: how many bodies lack it, and the first frame in which one does. */
  readonly #missing: { count: number; first: number }[] = [];

  add({ missing }: SensedBody, frame: number): void {
    this.#bodies++;
    for (let joint = 0; missing && joint < JOINT_COUNT; joint++) {
      if (missing >> joint & 1) (this.#missing[joint] ??= { count: 0, first: frame }).count++;
    }
  }

  /** How many of the 25 joints the recording has at all. */
  get joints(): number {
    return JOINT_COUNT - this.#missing.filter(({ count }) => count === this.#bodies).length;
  }

  /** How many times one of those is missing from a body. */
  get count(): number {
    return this.#missing.reduce((sum, { count }) => count < this.#bodies ? sum + count : sum, 0);
  }

  report(warn: WarnOnce): void {
    if (this.#missing.length === 0) return;
    const missing = this.#missing.flatMap((gap, joint) => ({ ...gap, joint })), { count } = this;
    const absent = missing.filter((gap) => gap.count === this.#bodies && gap.joint < JOINTS_WITHOUT_FINGERS);
    if (absent.length > 0) {
      const names = absent.map(({ joint }) => JOINT_NAMES[joint]).join(", ");
      warn("absent-joints", `These joints are missing from every frame, and count as not tracked: ${names}.`);
    }
    if (count === 0) return;
    const [{ joint, first }] = missing.filter((gap) => gap.count < this.#bodies).sort((a, b) => a.first - b.first);
    const gaps = count === 1 ? "1 joint is missing:" : `${count} joints are missing, the first being`;
    warn("joint-gaps", `${gaps} ${JOINT_NAMES[joint]} in frame ${first}. Such gaps are filled.`);
  }
}
