// A character, or a whole crowd: one rig and one set of tracks, through the kernels a block of members at a time.
import { MAX_LAYERS, type PoseMixer } from "../../kernels/pose-mixer.ts";
import * as L from "../../kernels/layout.ts";
import { Quat, Vec } from "../../kernels/twins/registers.ts";
import { RootState } from "../../motion/mover.ts";
import type { Gait } from "../../motion/tracks/gait.ts";
import { type Layer, Layers } from "../../motion/tracks/layers.ts";
import type { ClipSlot, ClipSlots } from "../../motion/tracks/clip-slots.ts";
import { type AlphaKey, MAX_FADING, type Playing } from "../../motion/tracks/track.ts";
import type { SceneRig } from "./scene-rig.ts";
import type { Proportions } from "./height.ts";
import type { LivePeople, LivePerson } from "./live.ts";
import type { Instance } from "./instances.ts";
import { SCENE_LIMITS } from "./schema.ts";
import type { Sequencer } from "./sequencer.ts";
import type { Walker } from "./walker.ts";

/** Each cue is at most two layers. */
const MAX_LAYERS_EACH = 2 * MAX_FADING * SCENE_LIMITS.tracks;
/** A root is a position and a quaternion. */
export const ROOT_STRIDE = 7;

export interface Capture {
  readonly people: LivePeople;
  /** As the retargeting options `raw` and `root: "in-place"`. */
  readonly raw: boolean;
  readonly inPlace: boolean;
}

export interface BatchParts {
  readonly body: SceneRig;
  readonly sequencer: Sequencer;
  readonly proportions: Proportions;
  readonly gait: Gait;
  readonly members: readonly Instance[];
  /** One per member. */
  readonly walkers: readonly Walker[];
}

/** A cue at this moment with its slots: a clip's; a gait's, one per clip; or a stand-in's and a live person's. */
interface Ready {
  readonly playing: Playing;
  readonly opens: boolean;
  readonly isGait: boolean;
  readonly slots: readonly ClipSlot[];
  readonly person: LivePerson | undefined;
}

interface Planting {
  readonly state: Float32Array;
  person: LivePerson;
  weight: number;
  frame: number;
}

const root = new RootState(), pelvis = new Vec(), hips = new Quat();

export class CharacterBatch {
  /** Who was there at the last `pose`, by index, and their roots. */
  readonly present: Int32Array;
  readonly roots: Float64Array;
  readonly parts: BatchParts;
  readonly #mixer: PoseMixer;
  readonly #library: ClipSlots;
  readonly #layers = new Layers();
  readonly #planting = new Map<number, Planting>();
  #ready: Ready[] = [];
  #heights: readonly AlphaKey[] = [];
  #time = 0.5;
  #frame = 0;

  constructor(parts: BatchParts, mixer: PoseMixer, library: ClipSlots) {
    this.parts = parts;
    this.#mixer = mixer;
    this.#library = library;
    this.present = new Int32Array(parts.members.length);
    this.roots = new Float64Array(ROOT_STRIDE * parts.members.length);
  }

  /** Whether the last `pose` played a clip that keys named values. */
  get hasValues(): boolean {
    return this.#ready.some(({ slots }) => slots.some(({ clip }) => clip && clip.values.size > 0));
  }

  /** Writes a fitted pose for each member who is there, one after another, and returns how many are. */
  pose(time: number, out: Float32Array, capture?: Capture): number {
    this.#prepare(time, capture);
    const { body, members } = this.parts, { present, roots } = this, buffers = this.#mixer.buffers;
    const layers = this.#layers, live = this.#ready.some(({ person }) => person) ? capture : undefined;
    this.#mixer.kernels.buffers().plan.set(body.plan.floats);
    buffers.hands.set(body.hands.table);

    let count = 0, rows = 0, layerCount = 0;
    for (let index = 0; index < members.length; index++) {
      const member = members[index], { position, rotation } = member.course.mover.at(time - member.delay, root);
      if (!root.present) continue;
      const at = ROOT_STRIDE * count;
      roots[at] = position[0] + member.offsetX;
      roots[at + 1] = position[1];
      roots[at + 2] = position[2] + member.offsetZ;
      for (let c = 0; c < 4; c++) roots[at + 3 + c] = rotation[c];
      present[count++] = index;

      this.#stack(index, root.distance);
      layers.write(buffers, rows++, layerCount);
      layerCount += layers.count;
      if (rows < L.BLOCK_ROWS && layerCount <= MAX_LAYERS - MAX_LAYERS_EACH) continue;
      this.#run(count - rows, rows, out, live);
      rows = layerCount = 0;
    }
    if (rows > 0) this.#run(count - rows, rows, out, live);
    return count;
  }

  /** A member's layers at the last `pose`. The next call overwrites them. */
  layersOf(index: number): Layers {
    const { course, delay } = this.parts.members[index];
    this.#stack(index, course.mover.at(this.#time - delay, root).distance);
    return this.#layers;
  }

  /** All that the members have in common at this moment. */
  #prepare(time: number, capture: Capture | undefined): void {
    const { sequencer, gait, body } = this.parts, library = this.#library;
    library.clear();
    this.#time = time;
    this.#frame++;
    this.#heights = sequencer.heights(time);
    this.#ready = sequencer.playing(time).flatMap((track) =>
      track.map((playing, i): Ready => {
        const { source, mask, standIn, person: who = 0 } = playing.cue;
        const person = source === "live" ? capture?.people.find(who) : undefined;
        const clips = source === "gait" ? gait.clips : [typeof source === "string" ? standIn : source];
        const slots = clips.map((clip) => clip ? library.clip(clip, mask) : library.nothing);
        if (person) slots.push(library.live(person.row, body.hands, mask));
        return { playing, opens: i === 0, isGait: source === "gait", slots, person };
      })
    );
  }

  #stack(index: number, distance: number): void {
    const { members, walkers, gait, proportions } = this.parts, layers = this.#layers, ready = this.#ready;
    const { stagger } = members[index];
    layers.count = 0;
    for (let i = 0; i < ready.length; i++) {
      const { playing, opens, isGait, slots, person } = ready[i];
      if (opens) layers.openTrack();
      const first = slots[0], loop = isGait || playing.cue.loop || playing.cue.standIn !== undefined;
      const time = loop ? playing.time + stagger * first.duration : playing.time;
      if (isGait) {
        gait.choose(walkers[index].speed(this.#time));
        const cycles = walkers[index].cycles(this.#time, distance, this.#heights, proportions);
        const slower = slots[gait.faster - 1], faster = slots[gait.faster];
        layers.add(slower, playing, 1 - gait.share, slower === first ? time : cycles * slower.duration, true);
        layers.add(faster, playing, gait.share, cycles * faster.duration, true);
      } else if (person) {
        layers.add(first, playing, 1 - person.presence, time, loop);
        layers.add(slots[1], playing, person.presence, time, loop);
      } else layers.add(first, playing, 1, time, loop);
    }
  }

  #run(first: number, count: number, out: Float32Array, live: Capture | undefined): void {
    const mixer = this.#mixer, { kernels } = mixer, { body } = this.parts, { poses, fitted } = kernels.buffers();
    mixer.blend(count, body.groups);
    const [x, y, z] = body.pelvis;
    for (let row = 0, at = L.POSE_ROOT; row < count; row++, at += L.POSE_STRIDE) {
      if (live && this.#plant(this.present[first + row], row, live)) continue;
      // The root is between the hip joints, so the pelvis tilts about them. Planting sees to that itself.
      pelvis.set(x, y, z).rotate(hips.load(poses, row * L.POSE_STRIDE + L.POSE_ROTATIONS));
      poses[at] -= pelvis.x;
      poses[at + 1] -= pelvis.y - y;
      poses[at + 2] -= pelvis.z;
    }
    kernels.fit(0, count);
    if (body.hands.curls.length > 0) mixer.fitFingers(count, body.stride);
    out.set(fitted.subarray(0, count * body.stride), first * body.stride);
  }

  /** Plants the feet of a member whose legs follow capture, and says whether it did. */
  #plant(index: number, row: number, { raw, inPlace }: Capture): boolean {
    const { kernels } = this.#mixer, { poses, state } = kernels.buffers(), layers = this.layersOf(index);
    const personOf = ({ slot }: Layer): LivePerson | undefined =>
      this.#ready.find(({ slots }) => slots[1] === slot)?.person;
    let person: LivePerson | undefined;
    const weight = layers.number(({ slot }) => slot.legs, (layer) => {
      person = personOf(layer) ?? person;
      return personOf(layer) ? 1 : 0;
    });
    const pose = row * L.POSE_STRIDE, plants = person !== undefined && weight > 0 && !raw;
    if (plants) {
      const kept = this.#planting.get(index) ??
        { state: new Float32Array(L.STATE_LENGTH), person: person!, weight, frame: 0 };
      const fresh = person!.fresh || kept.person !== person || kept.frame !== this.#frame - 1 || kept.frame === 0;
      poses[pose + L.ROW_CLOCK] = Math.max(person!.elapsed, 0.001);
      poses[pose + L.ROW_CLOCK + 1] = fresh ? 1 : 0;
      state.set(kept.state);
      // What planting has learnt fades with the capture, so that nothing jumps when it is gone.
      state[L.STATE_PELVIS] *= Math.min(weight / kept.weight, 1);
      kernels.plant(row, 1);
      kept.state.set(state);
      this.#planting.set(index, Object.assign(kept, { person, weight, frame: this.#frame }));
    }
    // Only now, because planting has to see the travel in order to hold a foot against it.
    for (const axis of inPlace ? [0, 2] : []) {
      const travel = (layer: Layer): number => personOf(layer)?.row[L.POSE_ROOT + axis] ?? 0;
      poses[pose + L.POSE_ROOT + axis] -= layers.number(({ slot }) => slot.root, travel);
    }
    return plants;
  }
}
