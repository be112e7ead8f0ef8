// A window of a take, and whether its joints are still where they were once its tracks have been changed.
import { multiply, newQuat, rotate } from "../rig/drive/flat.ts";
import type { LocalTransform } from "../rig/rig.ts";

/** Its tracks are flat, a frame after a frame, and are read anew for every check. */
export interface MeasuredNode extends LocalTransform {
  /** An earlier node, or −1. */
  readonly parent: number;
  /** It may turn by the angle that moves a point this far from it by the tolerance. */
  readonly reach: number;
  /** Whether it counts as planted while it is still. */
  readonly mayStand: boolean;
  readonly translations?: Float64Array;
  readonly rotations?: Float64Array;
  readonly scales?: Float64Array;
}

/** Whether the frames from one to another are good as the tracks now stand. */
export type Check = (from: number, to: number) => boolean;

/** Metres a second over the floor: a foot that is slower than the first is planted, and may slide by the second on average between two keys. */
const PLANTED_SPEED = 0.03, MAX_SLIDE = 0.01;
/** A node's transform in model space: a position, a rotation and a scale. */
const WORLD = 10, ROTATION = 3, SCALE = 7;

interface Joint {
  readonly node: MeasuredNode;
  readonly parent: Joint | undefined;
  /** In model space, frame by frame. */
  readonly now: Float64Array;
  readonly was: Float64Array;
}

const isUnder = (joint: Joint | undefined, top: Joint): boolean =>
  joint !== undefined && (joint === top || isUnder(joint.parent, top));

export class MeasuredWindow {
  readonly #joints: Joint[] = [];
  readonly #times: Float64Array;
  readonly #tolerance: number;
  readonly #metre: number;
  readonly #work = { v: new Float64Array(3), q: newQuat(), above: newQuat() };

  constructor(nodes: readonly MeasuredNode[], times: Float64Array, tolerance: number, metre: number) {
    this.#tolerance = tolerance;
    this.#times = times;
    this.#metre = metre;
    for (const node of nodes) {
      const now = new Float64Array(WORLD * times.length);
      const joint = { node, parent: this.#joints[node.parent], now, was: now.slice() };
      times.forEach((_, frame) => this.#place(joint, frame));
      joint.was.set(now);
      this.#joints.push(joint);
    }
  }

  /** For changes to the tracks of a node and of those under it. */
  checkUnder(index: number): Check {
    const times = this.#times, top = this.#joints[index], moved = this.#joints.filter((joint) => isUnder(joint, top));
    for (const joint of this.#joints) if (isUnder(top, joint)) times.forEach((_, frame) => this.#place(joint, frame));
    const limit = this.#tolerance, planted = PLANTED_SPEED * this.#metre, slide = MAX_SLIDE * this.#metre;
    const minDots = moved.map(({ node }) => Math.cos(Math.min(limit / node.reach, 1) / 2));

    /** Per joint: how much further it may yet slide. */
    const spare = new Float64Array(moved.length);

    return (from, to) => {
      spare.fill(0);
      for (const joint of moved) this.#place(joint, from);
      for (let frame = from + 1; frame <= to; frame++) {
        const at = WORLD * frame, seconds = times[frame] - times[frame - 1];
        for (let i = 0; i < moved.length; i++) {
          this.#place(moved[i], frame);
          const { node, now, was } = moved[i];
          const x = now[at] - was[at], y = now[at + 1] - was[at + 1], z = now[at + 2] - was[at + 2];
          let dot = 0;
          for (let c = at + ROTATION; c < at + SCALE; c++) dot += now[c] * was[c];
          if (x * x + y * y + z * z > limit * limit || Math.abs(dot) < minDots[i]) return false;
          if (!node.mayStand) continue;
          const before = at - WORLD, stepX = was[at] - was[before], stepZ = was[at + 2] - was[before + 2];
          const slideX = now[at] - now[before] - stepX, slideZ = now[at + 2] - now[before + 2] - stepZ;
          if (stepX ** 2 + stepZ ** 2 < (planted * seconds) ** 2) {
            spare[i] += slide * seconds - Math.sqrt(slideX ** 2 + slideZ ** 2);
          }
        }
      }
      return spare.every((distance) => distance >= 0);
    };
  }

  #place({ node, parent, now }: Joint, frame: number): void {
    const { translations, rotations, scales } = node, { v, q, above } = this.#work;
    const at = WORLD * frame, outer = parent?.now;
    for (let c = 0; c < 4; c++) {
      above[c] = outer ? outer[at + ROTATION + c] : +(c === 3);
      q[c] = rotations ? rotations[4 * frame + c] : node.rotation[c];
    }
    for (let c = 0; c < 3; c++) {
      const scale = outer ? outer[at + SCALE + c] : 1;
      v[c] = scale * (translations ? translations[3 * frame + c] : node.translation[c]);
      now[at + SCALE + c] = scale * (scales ? scales[3 * frame + c] : node.scale[c]);
    }
    rotate(v, above, v);
    multiply(q, above, q);
    const size = Math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    for (let c = 0; c < 3; c++) now[at + c] = v[c] + (outer ? outer[at + c] : 0);
    for (let c = 0; c < 4; c++) now[at + ROTATION + c] = q[c] / size;
  }
}
