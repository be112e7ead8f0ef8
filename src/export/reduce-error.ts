// Measures how far a window's joints have moved in model space, as its tracks lose keys.
import type { Trs } from "../math/mat4.ts";

/** A track has a value for every frame, and is read anew for every check. */
export interface MeasuredNode extends Trs {
  /** An earlier node, or −1. */
  readonly parent: number;
  /** It may turn by the angle that moves a point this far from it by the tolerance. */
  readonly reach: number;
  /** A foot or toes, which counts as planted while it is still. */
  readonly isFoot: boolean;
  readonly translations?: Float64Array;
  readonly rotations?: Float64Array;
  readonly scales?: Float64Array;
}

/** Whether the frames after `from`, up to `to`, are within the tolerance as the tracks now stand. */
export type SpanCheck = (from: number, to: number) => boolean;

/** Metres a second over the floor. A slower foot is planted. */
const PLANTED_SPEED = 0.03;
/** Metres a second that a planted foot may slide, on average between two keys. */
const MAX_SLIDE = 0.01;
/** A transform in model space is a position, a rotation and a scale. */
const TRANSFORM = 10;
const ORIGIN = Float64Array.of(0, 0, 0, 0, 0, 0, 1, 1, 1, 1);

/** A track, or with a stride of 0 a value that stays. */
interface Values {
  readonly values: Float64Array;
  readonly stride: number;
}

const valuesOf = (track: Float64Array | undefined, rest: readonly number[]): Values =>
  track ? { values: track, stride: rest.length } : { values: Float64Array.from(rest), stride: 0 };

interface Joint {
  readonly parent: Joint | undefined;
  readonly isFoot: boolean;
  /** The cosine of half the angle that it may turn by. */
  readonly minDot: number;
  readonly translations: Values;
  readonly rotations: Values;
  readonly scales: Values;
  /** A transform for each frame: as last posed, as the pass began, and before any key was dropped. */
  readonly current: Float64Array;
  readonly start: Float64Array;
  readonly original: Float64Array;
}

/** A joint that is posed for each check, and those that follow it rigidly, itself among them. */
interface RigidGroup {
  readonly joint: Joint;
  /** For each member, where its `SAMPLE` is among those of a frame. */
  readonly offsets: Int32Array;
  readonly minDots: Float64Array;
}

/** A joint in a frame: its position as the pass began, its original one, and the rotation from then to the original. */
const SAMPLE = 10;

/** Forward kinematics for one joint. Like `isNear`, it is written out in scalars, since most of the time goes here. */
function pose({ parent, translations, rotations, scales, current }: Joint, frame: number): void {
  const at = TRANSFORM * frame, outer = parent ? parent.current : ORIGIN, o = parent ? at : 0;
  const { values: ts } = translations, { values: qs } = rotations, { values: ss } = scales;
  const t = translations.stride * frame, q = rotations.stride * frame, s = scales.stride * frame;
  const ax = outer[o + 3], ay = outer[o + 4], az = outer[o + 5], aw = outer[o + 6];
  const vx = outer[o + 7] * ts[t], vy = outer[o + 8] * ts[t + 1], vz = outer[o + 9] * ts[t + 2];
  const cx = 2 * (ay * vz - az * vy), cy = 2 * (az * vx - ax * vz), cz = 2 * (ax * vy - ay * vx);
  current[at] = outer[o] + vx + aw * cx + ay * cz - az * cy;
  current[at + 1] = outer[o + 1] + vy + aw * cy + az * cx - ax * cz;
  current[at + 2] = outer[o + 2] + vz + aw * cz + ax * cy - ay * cx;
  const bx = qs[q], by = qs[q + 1], bz = qs[q + 2], bw = qs[q + 3];
  // Normalizes by one step of Newton's method, for a length that is nearly 1.
  const k = 1.5 - 0.5 * (bx * bx + by * by + bz * bz + bw * bw);
  current[at + 3] = k * (aw * bx + ax * bw + ay * bz - az * by);
  current[at + 4] = k * (aw * by + ay * bw + az * bx - ax * bz);
  current[at + 5] = k * (aw * bz + az * bw + ax * by - ay * bx);
  current[at + 6] = k * (aw * bw - ax * bx - ay * by - az * bz);
  current[at + 7] = outer[o + 7] * ss[s];
  current[at + 8] = outer[o + 8] * ss[s + 1];
  current[at + 9] = outer[o + 9] * ss[s + 2];
}

/** Writes to `out[to]` the rotation that takes the transform `from[at]` to `onto[at]`. */
function rotationBetween(from: Float64Array, onto: Float64Array, at: number, out: Float64Array, to: number): void {
  const ax = onto[at + 3], ay = onto[at + 4], az = onto[at + 5], aw = onto[at + 6];
  const bx = -from[at + 3], by = -from[at + 4], bz = -from[at + 5], bw = from[at + 6];
  out[to] = aw * bx + ax * bw + ay * bz - az * by;
  out[to + 1] = aw * by + ay * bw + az * bx - ax * bz;
  out[to + 2] = aw * bz + az * bw + ax * by - ay * bx;
  out[to + 3] = aw * bw - ax * bx - ay * by - az * bz;
}

const change = new Float64Array(4);

/** Whether the group, moved as its joint has been since the pass began, is within the tolerance of the original. */
function isNear(group: RigidGroup, frame: number, samples: Float64Array, first: number, tolerance: number): boolean {
  const { joint: { current, start }, offsets, minDots } = group, at = TRANSFORM * frame;
  rotationBetween(start, current, at, change, 0);
  const x = change[0], y = change[1], z = change[2], w = change[3];
  const xx = 1 - 2 * (y * y + z * z), xy = 2 * (x * y - z * w), xz = 2 * (x * z + y * w);
  const yx = 2 * (x * y + z * w), yy = 1 - 2 * (x * x + z * z), yz = 2 * (y * z - x * w);
  const zx = 2 * (x * z - y * w), zy = 2 * (y * z + x * w), zz = 1 - 2 * (x * x + y * y);
  const tx = current[at] - (xx * start[at] + xy * start[at + 1] + xz * start[at + 2]);
  const ty = current[at + 1] - (yx * start[at] + yy * start[at + 1] + yz * start[at + 2]);
  const tz = current[at + 2] - (zx * start[at] + zy * start[at + 1] + zz * start[at + 2]);
  // From the last, since the furthest joints are the likeliest to have strayed.
  for (let i = offsets.length - 1; i >= 0; i--) {
    const s = first + offsets[i], px = samples[s], py = samples[s + 1], pz = samples[s + 2];
    const dx = xx * px + xy * py + xz * pz + tx - samples[s + 3];
    const dy = yx * px + yy * py + yz * pz + ty - samples[s + 4];
    const dz = zx * px + zy * py + zz * pz + tz - samples[s + 5];
    const dot = x * samples[s + 6] + y * samples[s + 7] + z * samples[s + 8] + w * samples[s + 9];
    if (dx * dx + dy * dy + dz * dz > tolerance * tolerance || Math.abs(dot) < minDots[i]) return false;
  }
  return true;
}

/** Whether a foot, which has been posed in these frames, slides little enough wherever it was planted. */
function staysPlanted(foot: Joint, from: number, to: number, times: Float64Array, metre: number): boolean {
  const { current, original } = foot;
  let spare = 0;
  for (let frame = from + 1; frame <= to; frame++) {
    const at = TRANSFORM * frame, before = at - TRANSFORM, seconds = times[frame] - times[frame - 1];
    const stepX = original[at] - original[before], stepZ = original[at + 2] - original[before + 2];
    if (stepX ** 2 + stepZ ** 2 >= (PLANTED_SPEED * metre * seconds) ** 2) continue;
    const slideX = current[at] - current[before] - stepX, slideZ = current[at + 2] - current[before + 2] - stepZ;
    spare += MAX_SLIDE * metre * seconds - Math.sqrt(slideX ** 2 + slideZ ** 2);
  }
  return spare >= 0;
}

/**
 * Tracks are changed in passes, each from the top of the skeleton down. So all that is below a changing node is still as
 * the pass found it, and follows that node rigidly: it takes one transform to check, not the forward kinematics of each.
 */
export class MeasuredWindow {
  /** The feet, and the nodes above them. */
  readonly legNodes = new Set<number>();
  readonly #joints: Joint[] = [];
  /** By frame, then joint. */
  readonly #samples: Float64Array;
  /** The joints before this one are posed as their tracks stand. */
  #posed = 0;

  /** `tolerance` is in the nodes' units, of which `metre` make a metre. */
  constructor(
    private readonly nodes: readonly MeasuredNode[],
    private readonly times: Float64Array,
    private readonly tolerance: number,
    private readonly metre: number,
  ) {
    const transforms = (): Float64Array => new Float64Array(TRANSFORM * times.length);
    nodes.forEach((node, index) => {
      this.#joints.push({
        parent: this.#joints[node.parent],
        isFoot: node.isFoot,
        minDot: Math.cos(Math.min(tolerance / node.reach, 1) / 2),
        translations: valuesOf(node.translations, node.translation),
        rotations: valuesOf(node.rotations, node.rotation),
        scales: valuesOf(node.scales, node.scale),
        current: transforms(),
        start: transforms(),
        original: transforms(),
      });
      for (let above = index; node.isFoot && above >= 0; above = nodes[above].parent) this.legNodes.add(above);
    });
    this.#samples = new Float64Array(SAMPLE * nodes.length * times.length);
    this.#poseUpTo(nodes.length);
    for (const { current, original } of this.#joints) original.set(current);
  }

  startPass(): void {
    const samples = this.#samples, stride = SAMPLE * this.nodes.length;
    this.#poseUpTo(this.nodes.length);
    this.#posed = 0;
    this.#joints.forEach(({ current, start, original }, index) => {
      start.set(current);
      for (let at = 0, to = SAMPLE * index; at < start.length; at += TRANSFORM, to += stride) {
        for (let c = 0; c < 3; c++) samples[to + c] = start[at + c], samples[to + 3 + c] = original[at + c];
        rotationBetween(start, original, at, samples, to + 6);
      }
    });
  }

  /** For changes to the tracks of the node `top`, and of the `legNodes` below it. No `top` may precede the pass's last. */
  checkUnder(top: number): SpanCheck {
    this.#poseUpTo(top);
    const { times, tolerance, metre } = this, samples = this.#samples, stride = SAMPLE * this.nodes.length;
    const groups = this.#groupsUnder(top), feet = groups.map(({ joint }) => joint).filter(({ isFoot }) => isFoot);
    const fits = (frame: number): boolean => {
      for (const group of groups) {
        pose(group.joint, frame);
        if (!isNear(group, frame, samples, stride * frame, tolerance)) return false;
      }
      return true;
    };
    // Most checks fail, and most of those where the last one did.
    let failed = 0;
    return (from, to) => {
      if (failed > from && failed <= to && !fits(failed)) return false;
      for (let frame = from + 1; frame <= to; frame++) {
        if (fits(frame)) continue;
        failed = frame;
        return false;
      }
      if (feet.length === 0) return true;
      for (const { joint } of groups) pose(joint, from);
      return feet.every((foot) => staysPlanted(foot, from, to, times, metre));
    };
  }

  #poseUpTo(end: number): void {
    for (; this.#posed < end; this.#posed++) {
      for (let frame = 0; frame < this.times.length; frame++) pose(this.#joints[this.#posed], frame);
    }
  }

  /** Parents first. */
  #groupsUnder(top: number): RigidGroup[] {
    const membersOf = new Map<number, number[]>();
    this.nodes.forEach(({ parent }, index) => {
      if (index !== top && !membersOf.has(parent)) return;
      const members = index === top || this.legNodes.has(index) ? [] : membersOf.get(parent)!;
      members.push(index);
      membersOf.set(index, members);
    });
    return [...new Set(membersOf.values())].map((members) => ({
      joint: this.#joints[members[0]],
      offsets: Int32Array.from(members, (index) => SAMPLE * index),
      minDots: Float64Array.from(members, (index) => this.#joints[index].minDot),
    }));
  }
}
