// A character, or a whole crowd: one rig and one set of tracks, mixed and fitted a block of instances at a time.
import * as L from "../../kernels/layout.ts";
import { MAX_LAYERS, type PoseMixer } from "../../kernels/pose-mixer.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { clamp } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { Clip } from "../../motion/clips/clip.ts";
import { RootState } from "../../motion/mover.ts";
import type { PathBatch } from "../../motion/paths/batch.ts";
import type { ClipSlot, ClipSlots } from "../../motion/tracks/clip-slots.ts";
import { Layers } from "../../motion/tracks/layers.ts";
import { type AlphaKey, MAX_FADING, type Playing } from "../../motion/tracks/track.ts";
import type { PoseRows } from "../../pose/chunk.ts";
import { BODY_BONES } from "../../pose/humanoid.ts";
import { type FittedPoses, Fitter } from "../../retarget/fitter.ts";
import type { SceneCharacter } from "./characters.ts";
import type { FootCorrection } from "./footsteps.ts";
import type { Stretched } from "./height.ts";
import type { Capture, LivePerson } from "./live.ts";
import type { Standing } from "./partner.ts";
import { LivePlanter } from "./planting.ts";
import { SCENE_LIMITS } from "./schema.ts";

/** Each cue is at most two layers. */
const MAX_LAYERS_EACH = 2 * MAX_FADING * SCENE_LIMITS.tracks;
/** A root is a position and a quaternion. */
export const ROOT_STRIDE = 7;

/** What all the batches of a scene share. */
export interface BatchContext {
  readonly mixer: PoseMixer;
  readonly slots: ClipSlots;
  /** Located before a frame is posed. */
  readonly paths: PathBatch;
  /** The clip as the rig of that name plays it. */
  plantedOn(rig: string, clip: Clip): Clip;
}

/** A lone character's body rotations in neutral space, `weight` of the way to meeting another. */
export interface Reach {
  readonly rotations: readonly Quat[];
  readonly weight: number;
}

/** A cue that is playing now. */
interface ActiveCue {
  readonly playing: Playing;
  /** Whether it is the first of its track. */
  readonly opens: boolean;
  readonly isGait: boolean;
  /** One for a clip, and one for each clip of a gait. For `live`: the stand-in's, then that of the person if in view. */
  readonly slots: readonly ClipSlot[];
  readonly person: LivePerson | undefined;
}

export class CharacterBatch {
  readonly character: SceneCharacter;
  readonly fitter: Fitter;
  /** The instances that were there at the last `pose`, by index, and their roots. */
  readonly present: Int32Array;
  readonly roots: Float64Array;
  /** Added to where the scene puts it, to give it room for a meeting. */
  shift: Vec3 = vec3.ZERO;
  readonly #shared: BatchContext;
  readonly #live: LivePlanter;
  readonly #layers = new Layers();
  readonly #root = new RootState();
  /** Per instance, at its last height. */
  readonly #stretched: Stretched[] = [];
  /** Per row of the block that is being mixed: its gait's `shuffle`. */
  readonly #shuffles = new Float32Array(L.BLOCK_ROWS);
  #cues: ActiveCue[] = [];
  #reach: Reach | undefined;
  #heights: readonly AlphaKey[] = [];
  #height = 0.5;
  #time = 0.5;
  #keepsContacts = false;

  constructor(character: SceneCharacter, shared: BatchContext) {
    this.character = character;
    this.fitter = new Fitter(shared.mixer.kernels, character.sceneRig.plan);
    this.present = new Int32Array(character.instances.length);
    this.roots = new Float64Array(ROOT_STRIDE * character.instances.length);
    this.#shared = shared;
    this.#live = new LivePlanter(this.fitter);
  }

  /** Whether the last `pose` played a clip that keys named values. */
  get hasValues(): boolean {
    return this.#cues.some(({ slots }) => slots.some(({ clip }) => clip && clip.values.size > 0));
  }

  /**
   * Writes a fitted pose for each instance that is there, one after another, and returns how many are. It is for the
   * time of the last `prepare`, and the instances from `first` up to `end`.
   */
  pose(out: FittedPoses, first = 0, end: number = this.character.instances.length): number {
    const time = this.#time,
      { instances, gait } = this.character,
      { present, roots } = this,
      { buffers } = this.#shared.mixer;
    const layers = this.#layers, root = this.#root, hasGait = this.#cues.some(({ isGait }) => isGait);
    const onPath = this.#shared.paths.rootOf(instances[0].course.mover);
    let count = 0, rows = 0, layerCount = 0;
    for (let index = first; index < end; index++) {
      const instance = instances[index], found = onPath ?? instance.course.mover.at(time - instance.delay, root);
      if (!found.present) continue;
      const { position, rotation } = found;
      const at = ROOT_STRIDE * count;
      roots[at] = position[0] + instance.offsetX + this.shift[0];
      roots[at + 1] = position[1];
      roots[at + 2] = position[2] + instance.offsetZ + this.shift[2];
      for (let c = 0; c < 4; c++) roots[at + 3 + c] = rotation[c];
      present[count++] = index;

      this.layersOf(index).write(buffers, rows, layerCount);
      this.#shuffles[rows++] = hasGait ? gait.shuffle : 0;
      layerCount += layers.count;
      if (rows < L.BLOCK_ROWS && layerCount <= MAX_LAYERS - MAX_LAYERS_EACH) continue;
      this.#mixAndFit(count - rows, rows, out);
      rows = layerCount = 0;
    }
    if (rows > 0) this.#mixAndFit(count - rows, rows, out);
    return count;
  }

  /** A lone character's body at the time of the last `prepare`, as its tracks alone pose it, if it is there. */
  standing(): Standing | undefined {
    const { instances: [{ course, delay }], sceneRig: { plan, groups }, heightCorrection } = this.character;
    const { mixer } = this.#shared, { present, position, rotation } = course.mover.at(this.#time - delay, this.#root);
    if (!present) return undefined;
    const place = vec3.read(position),
      heading = quat.read(rotation),
      height = this.#height,
      { proportions } = this.stretchedOf(0);
    this.layersOf(0).write(mixer.buffers, 0, 0);
    mixer.blend(1, groups, true);
    this.#followFootsteps();
    const rows = this.#adaptAlone(), [x, y, z] = vec3.scale(vec3.read(rows, L.POSE_ROOT), proportions.legLength);
    return {
      plan,
      place,
      stretch: (bone) => heightCorrection.bone(bone, height),
      pelvis: [place, this.shift, quat.rotate(heading, [x, y + plan.tPose.ankleHeight, z])].reduce(vec3.add),
      heading,
      rotations: BODY_BONES.map((_, bone) => quat.multiply(heading, quat.read(rows, L.POSE_ROTATIONS + 4 * bone))),
    };
  }

  /** An instance's rig at the last `pose`. */
  stretchedOf(index: number): Stretched {
    const { instances, heightCorrection } = this.character, height = this.#height + instances[index].taller;
    if (this.#stretched[index]?.height !== height) this.#stretched[index] = heightCorrection.at(height);
    return this.#stretched[index];
  }

  /** An instance's layers at the last `pose`. The next call overwrites them. */
  layersOf(index: number): Layers {
    const { instances, walkers, gait } = this.character, layers = this.#layers, cues = this.#cues;
    const { stagger } = instances[index];
    layers.count = 0;
    for (let i = 0; i < cues.length; i++) {
      const { playing, opens, isGait, slots, person } = cues[i];
      if (opens) layers.openTrack();
      const first = slots[0], loop = isGait || playing.cue.loop || playing.cue.standIn !== undefined;
      const time = loop ? playing.time + stagger * first.duration : playing.time;
      if (isGait) {
        gait.choose(walkers[index].speed(this.#time));
        const cycles = walkers[index].cycles(this.#time, this.#heights);
        const slower = slots[gait.faster - 1], faster = slots[gait.faster];
        layers.add(slower, playing, 1 - gait.share, slower === first ? time : cycles * slower.duration, true);
        layers.add(faster, playing, gait.share, cycles * faster.duration, true);
      } else if (person) {
        layers.add(first, playing, 1 - person.presence, time, loop);
        layers.add(slots[1], playing, person.presence, time, loop);
      } else layers.add(first, playing, 1, time, loop);
    }
    return layers;
  }

  /** Call once before each frame, however often that is prepared. `contacts` is as the retargeting option. */
  nextFrame(contacts: boolean): void {
    this.#keepsContacts = contacts && !this.character.isCrowd;
    this.#live.nextFrame();
  }

  /**
   * Works out all that the instances have in common at this moment. It lasts until any batch of the scene is prepared.
   * `reach` takes the place of a lone character's body rotations, while it meets another.
   */
  prepare(time: number, capture?: Capture, reach?: Reach): void {
    const { sequencer, gait, heightCorrection, sceneRig } = this.character,
      { fitter } = this,
      library = this.#shared.slots;
    library.clear();
    this.#time = time;
    this.#reach = reach;
    this.#height = sequencer.height(time);
    this.#heights = sequencer.heights(time);
    this.#cues = sequencer.playing(time).flatMap((track) =>
      track.map((playing, i): ActiveCue => {
        const { source, mask, standIn, person: who = 0 } = playing.cue;
        const person = source === "live" ? capture?.people.find(who) : undefined;
        const clips = source === "gait" ? gait.clips : [typeof source === "string" ? standIn : source];
        const slots = clips.map((clip) =>
          clip ? library.clip(this.#shared.plantedOn(sceneRig.rig.name, clip), mask) : library.empty
        );
        if (person) {
          const pose = this.#live.poseOf(person, capture!, heightCorrection.at(this.#height).proportions);
          slots.push(library.live(pose, fitter.plan.fingers, mask));
        }
        return { playing, opens: i === 0, isGait: source === "gait", slots, person };
      })
    );
  }

  /** `first` counts among those present. A crowd at its rig's own height goes through in one piece, mostly unplanted. */
  #mixAndFit(first: number, count: number, out: FittedPoses): void {
    const { isCrowd, heightsVary, keepsHands, sceneRig } = this.character, { fitter } = this, { mixer } = this.#shared;
    const oneByOne = !isCrowd || heightsVary || this.#height !== 0;
    const shuffles = !oneByOne && this.#shuffles.subarray(0, count).some((weight) => weight > 0);
    mixer.blend(count, sceneRig.groups, oneByOne || shuffles);
    const { poses: rows } = mixer.kernels.buffers();
    const poses: PoseRows = { rows, first: 0, count, contacts: oneByOne ? "goals" : "none", fingers: "rotations" };
    if (shuffles) this.#plantShufflers(poses);
    if (!oneByOne) return fitter.fit(poses, {}, out, first * fitter.stride);
    if (!isCrowd) this.#followFootsteps();
    const reach = this.#reach;
    if (reach) this.#takeReach(reach);
    for (let row = 0; row < count; row++) {
      const { proportions } = this.stretchedOf(this.present[first + row]);
      const pose: PoseRows = { ...poses, first: row, count: 1, contacts: reach ? "none" : "goals" };
      const body = reach ? { proportions } : { proportions, keepsHands, keepsContacts: this.#keepsContacts };
      fitter.fit(pose, body, out, (first + row) * fitter.stride);
    }
  }

  /** Plants each pose as far as its gait shuffles. Goals come multiplied by their contact, so both scale alike. */
  #plantShufflers(poses: PoseRows): void {
    const { goals } = this.#shared.mixer.kernels.buffers();
    for (let row = 0; row < poses.count; row++) {
      const weight = this.#shuffles[row];
      for (let lane = 2; lane < 4; lane++) poses.rows[row * L.POSE_STRIDE + L.POSE_CONTACTS + lane] *= weight;
      if (weight === 0) continue;
      for (let at = row * L.GOAL_STRIDE; at < (row + 1) * L.GOAL_STRIDE; at++) goals[at] *= weight;
      this.fitter.adapt({ ...poses, first: row, count: 1, contacts: "goals" });
    }
  }

  /** Adapts the mixed pose of a lone character to its height, and returns the rows that it is the first of. */
  #adaptAlone(): Float32Array {
    const { poses: rows } = this.#shared.mixer.kernels.buffers(), { keepsHands } = this.character;
    const { proportions } = this.stretchedOf(0);
    this.fitter.adapt({ rows, first: 0, count: 1, contacts: "goals", fingers: "rotations" }, {
      proportions,
      keepsHands,
    });
    return rows;
  }

  /** A meeting keeps the arm clear of the body by itself, so the pose's own contacts fade out as it takes over. */
  #takeReach({ rotations, weight }: Reach): void {
    const rows = this.#adaptAlone(), { proportions } = this.stretchedOf(0);
    rows.set(rotations.flat(), L.POSE_ROTATIONS);
    const pose: PoseRows = { rows, first: 0, count: 1, contacts: "none", fingers: "rotations" };
    this.fitter.adapt(pose, { proportions, keepsContacts: this.#keepsContacts });
    rotations.forEach((rotation, bone) => {
      const at = L.POSE_ROTATIONS + 4 * bone;
      rows.set(quat.slerp(quat.read(rows, at), rotation, weight), at);
    });
  }

  /** Moves a lone character's feet onto its footsteps, as far as the gait has its legs. */
  #followFootsteps(): void {
    if (!this.#cues.some(({ isGait }) => isGait)) return;
    this.character.footsteps.forEach((footsteps, side) => {
      const weight = this.#layers.number(
        ({ slot }) => slot.legs[side],
        ({ playing }) => +(playing.cue.source === "gait"),
      );
      const correction = weight > 0 && footsteps.at(this.#time, this.#heights);
      if (correction) this.#moveFoot(side, correction, clamp(weight, 0, 1));
    });
  }

  #moveFoot(side: number, { shift, rotation }: FootCorrection, weight: number): void {
    const { poses, goals } = this.#shared.mixer.kernels.buffers(), share = weight * poses[L.POSE_CONTACTS + 2 + side];
    const toHips = quat.invert(quat.read(poses, L.POSE_ROTATIONS + 4 * L.HIPS_BONE));
    const add = (term: number, vector: Vec3): void =>
      quat.rotate(toHips, vector).forEach((value, axis) => goals[term + 2 * axis + side] += share * value);
    add(L.GOAL_BASE, shift);
    add(L.GOAL_ROTATION, vec3.scale(vec3.read(rotation), 1 / rotation[3]));
  }
}
