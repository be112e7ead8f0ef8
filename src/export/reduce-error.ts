// A window of a take, and how far points on its skeleton have moved from where they were as its keys are dropped.
import { multiply, newQuat, rotate } from "../rig/drive/flat.ts";
import type { Vec3 } from "../math/vec3.ts";
import type { LocalTransform } from "../rig/rig.ts";
import type { KeyBuffer } from "./key-buffer.ts";

export interface Probe {
  /** In its node's space. */
  readonly offset: Vec3;
  /** Whether it counts as planted while it is still. */
  readonly mayStand: boolean;
}

export interface ProbedNode extends LocalTransform {
  /** An earlier node, or −1. */
  readonly parent: number;
  readonly probes: readonly Probe[];
  readonly translations?: KeyBuffer;
  readonly rotations?: KeyBuffer;
  readonly scales?: KeyBuffer;
}

/** Changes to one track. Both take two of its keys, as frames of the window, and would interpolate between them. */
export interface TrackEdit {
  fits(from: number, to: number): boolean;
  bridge(from: number, to: number): void;
}

/** Metres a second over the floor: a foot that is slower than the first is planted, and may slide by the second. */
const PLANTED_SPEED = 0.03, MAX_SLIDE = 0.02;
/** The cosine of half of 30°. Across more, players that blend quaternions part by part would stray from the arc. */
const MIN_DOT = 0.966;
/** A node's transform in model space: a position, a rotation and a scale. */
const WORLD = 10, ROTATION = 3, SCALE = 7;

export class ProbedMotion {
  readonly #nodes: readonly ProbedNode[];
  readonly #times: Float64Array;
  readonly #maxSlide: number;
  readonly #values = new Map<KeyBuffer, Float64Array>();
  /** Per node and frame. Only the nodes before `#placed` are up to date. */
  readonly #world: Float64Array[];
  #placed = 0;
  /** Per probe and frame: where it was, where it is, and whether it has stood since the frame before. */
  readonly #probes: { was: Float64Array; now: Float64Array; stands: Uint8Array | undefined }[] = [];
  /** Per node: the probes that it moves, the furthest first. */
  readonly #moved: number[][];
  #share = 0;
  #tolerance = 0;

  constructor(nodes: readonly ProbedNode[], times: KeyBuffer, first: number, frames: number, metre: number) {
    const read = (keys: KeyBuffer): Float64Array =>
      Float64Array.from(
        { length: keys.width * frames },
        (_, i) => keys.value(first + Math.floor(i / keys.width), i % keys.width),
      );
    this.#nodes = nodes;
    this.#times = read(times);
    this.#maxSlide = MAX_SLIDE * metre;
    this.#world = nodes.map(() => new Float64Array(WORLD * frames));
    this.#moved = nodes.map(() => []);
    nodes.forEach((node, index) => {
      for (const keys of [node.translations, node.rotations, node.scales]) if (keys) this.#values.set(keys, read(keys));
      this.#place(index);
      for (const { offset, mayStand } of node.probes) {
        const was = this.#pathOf(index, offset),
          stands = mayStand ? this.#standing(was, PLANTED_SPEED * metre) : undefined;
        const probe = this.#probes.push({ was, now: was.slice(), stands }) - 1;
        for (let above = index; above >= 0; above = nodes[above].parent) this.#moved[above].unshift(probe);
      }
    });
  }

  valuesOf(keys: KeyBuffer): Float64Array {
    return this.#values.get(keys)!;
  }

  /** Within a pass, tracks are edited in the order of their nodes, a translation before a rotation. */
  beginPass(share: number, tolerance: number): void {
    this.#share = share;
    this.#tolerance = tolerance;
    this.#placed = 0;
  }

  edit(index: number, keys: KeyBuffer): TrackEdit {
    for (; this.#placed < index; this.#placed++) this.#place(this.#placed);
    this.#place(index);
    const values = this.valuesOf(keys), { width } = keys, times = this.#times, own = this.#world[index];
    const above: Float64Array | undefined = this.#world[this.#nodes[index].parent];
    const probes = this.#moved[index].map((probe) => this.#probes[probe]);
    const limit = (this.#share * this.#tolerance) ** 2, slide = this.#share * this.#maxSlide;
    const value = newQuat(),
      change = newQuat(),
      parent = newQuat(),
      v = new Float64Array(3),
      shift = new Float64Array(3);
    /** Per probe: its last x and z. */
    const last = new Float64Array(2 * probes.length);

    const visit = (from: number, to: number, writes: boolean): boolean => {
      if (width === 4 && dot(values, 4 * from, 4 * to) < MIN_DOT) return false;
      probes.forEach(({ now }, i) => (last[2 * i] = now[3 * from], last[2 * i + 1] = now[3 * from + 2]));
      for (let frame = from + 1; frame <= to; frame++) {
        const at = WORLD * frame, t = (times[frame] - times[from]) / (times[to] - times[from]);
        interpolate(value, values, width, from, to, t);
        for (let c = 0; c < 4; c++) parent[c] = above ? above[at + ROTATION + c] : +(c === 3);
        if (width === 4) {
          // The new rotation in model space, times the inverse of the old.
          multiply(change, parent, value);
          for (let c = 0; c < 4; c++) parent[c] = (c < 3 ? -1 : 1) * own[at + ROTATION + c];
          multiply(change, change, parent);
        } else {
          for (let c = 0; c < 3; c++) v[c] = (value[c] - values[3 * frame + c]) * (above ? above[at + SCALE + c] : 1);
          rotate(shift, parent, v);
        }
        const step = (slide * (times[frame] - times[frame - 1])) ** 2, p = 3 * frame;
        for (let i = 0; i < probes.length; i++) {
          const { was, now, stands } = probes[i];
          for (let c = 0; c < 3; c++) v[c] = now[p + c] - own[at + c];
          if (width === 4) rotate(v, change, v);
          const x = own[at] + v[0] + shift[0], y = own[at + 1] + v[1] + shift[1], z = own[at + 2] + v[2] + shift[2];
          if (writes) now[p] = x, now[p + 1] = y, now[p + 2] = z;
          else if ((x - was[p]) ** 2 + (y - was[p + 1]) ** 2 + (z - was[p + 2]) ** 2 > limit) return false;
          else if (stands?.[frame]) {
            const dx = x - last[2 * i] - (was[p] - was[p - 3]), dz = z - last[2 * i + 1] - (was[p + 2] - was[p - 1]);
            if (dx * dx + dz * dz > step) return false;
          }
          last[2 * i] = x, last[2 * i + 1] = z;
        }
        if (writes && frame < to) { for (let c = 0; c < width; c++) values[width * frame + c] = value[c]; }
      }
      return true;
    };
    return { fits: (from, to) => visit(from, to, false), bridge: (from, to) => void visit(from, to, true) };
  }

  #place(index: number): void {
    const node = this.#nodes[index],
      world = this.#world[index],
      above: Float64Array | undefined = this.#world[node.parent];
    const [translations, rotations, scales] = [node.translations, node.rotations, node.scales]
      .map((keys) => keys && this.#values.get(keys));
    const v = new Float64Array(3), q = newQuat(), parent = newQuat();
    for (let frame = 0, at = 0; frame < this.#times.length; frame++, at += WORLD) {
      for (let c = 0; c < 4; c++) {
        parent[c] = above ? above[at + ROTATION + c] : +(c === 3);
        q[c] = rotations ? rotations[4 * frame + c] : node.rotation[c];
      }
      for (let c = 0; c < 3; c++) {
        const scale = above ? above[at + SCALE + c] : 1;
        v[c] = scale * (translations ? translations[3 * frame + c] : node.translation[c]);
        world[at + SCALE + c] = scale * (scales ? scales[3 * frame + c] : node.scale[c]);
      }
      rotate(v, parent, v);
      multiply(q, parent, q);
      const k = 1 / Math.sqrt(dot(q, 0, 0));
      for (let c = 0; c < 3; c++) world[at + c] = v[c] + (above ? above[at + c] : 0);
      for (let c = 0; c < 4; c++) world[at + ROTATION + c] = k * q[c];
    }
  }

  #pathOf(index: number, offset: Vec3): Float64Array {
    const world = this.#world[index], path = new Float64Array(3 * this.#times.length);
    const v = new Float64Array(3), q = newQuat();
    for (let frame = 0, at = 0; frame < this.#times.length; frame++, at += WORLD) {
      for (let c = 0; c < 3; c++) v[c] = offset[c] * world[at + SCALE + c];
      for (let c = 0; c < 4; c++) q[c] = world[at + ROTATION + c];
      rotate(v, q, v);
      for (let c = 0; c < 3; c++) path[3 * frame + c] = world[at + c] + v[c];
    }
    return path;
  }

  #standing(path: Float64Array, speed: number): Uint8Array {
    return Uint8Array.from(this.#times, (time, frame) => {
      const at = 3 * frame;
      return +(Math.hypot(path[at] - path[at - 3], path[at + 2] - path[at - 1]) <
        speed * (time - this.#times[frame - 1]));
    });
  }
}

const dot = (values: Float64Array, a: number, b: number): number =>
  values[a] * values[b] + values[a + 1] * values[b + 1] + values[a + 2] * values[b + 2] + values[a + 3] * values[b + 3];

/** As glTF does: a straight line for vectors, and the arc for quaternions. */
function interpolate(
  out: Float64Array,
  values: Float64Array,
  width: number,
  from: number,
  to: number,
  t: number,
): void {
  const angle = width === 4 ? Math.acos(Math.min(dot(values, 4 * from, 4 * to), 1)) : 0, isArc = angle > 1e-3;
  const a = isArc ? Math.sin((1 - t) * angle) : 1 - t, b = isArc ? Math.sin(t * angle) : t;
  for (let c = 0; c < width; c++) out[c] = a * values[width * from + c] + b * values[width * to + c];
  const size = width === 4 ? Math.sqrt(dot(out, 0, 0)) : 1;
  for (let c = 0; c < width; c++) out[c] /= size;
}
