// A window of a take, and whether its joints are still where they were once its tracks have been changed.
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

const ORIGIN = Float64Array.of(0, 0, 0, 0, 0, 0, 1, 1, 1, 1);

/** A track, or a value that stays. */
interface Values {
  readonly values: Float64Array;
  readonly stride: number;
}

const valuesOf = (track: Float64Array | undefined, rest: readonly number[]): Values =>
  track ? { values: track, stride: rest.length } : { values: Float64Array.from(rest), stride: 0 };

interface Joint {
  readonly reach: number;
  readonly mayStand: boolean;
  readonly parent: Joint | undefined;
  readonly translations: Values;
  readonly rotations: Values;
  readonly scales: Values;
  /** In model space, frame by frame. */
  readonly now: Float64Array;
  readonly was: Float64Array;
}

/** Nearly all the time goes here, so it is written out in scalars. */
function place({ parent, translations, rotations, scales, now }: Joint, frame: number): void {
  const at = WORLD * frame, outer = parent ? parent.now : ORIGIN, o = parent ? at : 0;
  const { values: ts } = translations, { values: qs } = rotations, { values: ss } = scales;
  const t = translations.stride * frame, q = rotations.stride * frame, s = scales.stride * frame;
  const ax = outer[o + 3], ay = outer[o + 4], az = outer[o + 5], aw = outer[o + 6];
  const vx = outer[o + 7] * ts[t], vy = outer[o + 8] * ts[t + 1], vz = outer[o + 9] * ts[t + 2];
  const cx = 2 * (ay * vz - az * vy), cy = 2 * (az * vx - ax * vz), cz = 2 * (ax * vy - ay * vx);
  now[at] = outer[o] + vx + aw * cx + ay * cz - az * cy;
  now[at + 1] = outer[o + 1] + vy + aw * cy + az * cx - ax * cz;
  now[at + 2] = outer[o + 2] + vz + aw * cz + ax * cy - ay * cx;
  const bx = qs[q], by = qs[q + 1], bz = qs[q + 2], bw = qs[q + 3];
  // One step of Newton's method, for a length that is nearly 1.
  const k = 1.5 - 0.5 * (bx * bx + by * by + bz * bz + bw * bw);
  now[at + 3] = k * (aw * bx + ax * bw + ay * bz - az * by);
  now[at + 4] = k * (aw * by + ay * bw + az * bx - ax * bz);
  now[at + 5] = k * (aw * bz + az * bw + ax * by - ay * bx);
  now[at + 6] = k * (aw * bw - ax * bx - ay * by - az * bz);
  now[at + 7] = outer[o + 7] * ss[s];
  now[at + 8] = outer[o + 8] * ss[s + 1];
  now[at + 9] = outer[o + 9] * ss[s + 2];
}

const isUnder = (joint: Joint | undefined, top: Joint): boolean =>
  joint !== undefined && (joint === top || isUnder(joint.parent, top));

export class MeasuredWindow {
  readonly #joints: Joint[] = [];
  readonly #times: Float64Array;
  readonly #tolerance: number;
  readonly #metre: number;

  constructor(nodes: readonly MeasuredNode[], times: Float64Array, tolerance: number, metre: number) {
    this.#tolerance = tolerance;
    this.#times = times;
    this.#metre = metre;
    for (const node of nodes) {
      const now = new Float64Array(WORLD * times.length);
      const joint = {
        reach: node.reach,
        mayStand: node.mayStand,
        parent: this.#joints[node.parent],
        translations: valuesOf(node.translations, node.translation),
        rotations: valuesOf(node.rotations, node.rotation),
        scales: valuesOf(node.scales, node.scale),
        now,
        was: now.slice(),
      };
      times.forEach((_, frame) => place(joint, frame));
      joint.was.set(now);
      this.#joints.push(joint);
    }
  }

  /** For changes to the tracks of a node and of those under it. */
  checkUnder(index: number): Check {
    const times = this.#times, top = this.#joints[index], moved = this.#joints.filter((joint) => isUnder(joint, top));
    for (const joint of this.#joints) if (isUnder(top, joint)) times.forEach((_, frame) => place(joint, frame));
    const limit = this.#tolerance, planted = PLANTED_SPEED * this.#metre, slide = MAX_SLIDE * this.#metre;
    const minDots = moved.map(({ reach }) => Math.cos(Math.min(limit / reach, 1) / 2));

    /** Per joint: how much further it may yet slide. */
    const spare = new Float64Array(moved.length);

    return (from, to) => {
      spare.fill(0);
      for (const joint of moved) place(joint, from);
      for (let frame = from + 1; frame <= to; frame++) {
        const at = WORLD * frame, seconds = times[frame] - times[frame - 1];
        for (let i = 0; i < moved.length; i++) {
          place(moved[i], frame);
          const { mayStand, now, was } = moved[i];
          const x = now[at] - was[at], y = now[at + 1] - was[at + 1], z = now[at + 2] - was[at + 2];
          let dot = 0;
          for (let c = at + ROTATION; c < at + SCALE; c++) dot += now[c] * was[c];
          if (x * x + y * y + z * z > limit * limit || Math.abs(dot) < minDots[i]) return false;
          if (!mayStand) continue;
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
}
