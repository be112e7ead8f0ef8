// A scene, ready to be posed at any time. Where nothing is live, a frame depends on its time and the commands alone.
import { parseOrRefuse } from "../../errors.ts";
import { PoseMixer } from "../../kernels/pose-mixer.ts";
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Item } from "../../motion/items/item.ts";
import { ClipSlots } from "../../motion/tracks/clip-slots.ts";
import { POSE_DOCUMENT_VERSION, type PoseHeader, type PoseSummary, type SceneEvent } from "../../retarget/document.ts";
import type { SolvedFrame, SolvedPose } from "../../retarget/solved.ts";
import { builtInRig } from "../../rig/built-in.ts";
import type { Rig } from "../../rig/rig.ts";
import { describeRig, type Space } from "../../rig/skeleton.ts";
import { invalidScene, NO_FILES, SceneAssets, type SceneFiles, unknownName, within } from "./assets.ts";
import type { SceneRig } from "./scene-rig.ts";
import type { Translations } from "./height.ts";
import { describeItem } from "./items.ts";
import { charactersOf, type SceneCharacter } from "./characters.ts";
import { type Command, LIVE, sceneSchema, type SceneSpec, type SceneState } from "./schema.ts";
import type { Placed, Sequencer } from "./sequencer.ts";
import { itemInUnity, poseInUnity } from "./space.ts";
import { type Capture, CharacterBatch, ROOT_STRIDE } from "./character-batch.ts";

export interface SceneOptions {
  readonly files?: SceneFiles;
  /** For characters who name no rig, in a scene that names none. By default the mannequin. */
  readonly rig?: Rig;
  readonly space?: Space;
  readonly backend?: "wasm" | "js";
}

export interface FrameOptions {
  /** The time of the frame before, for the events since. −Infinity for the first frame; without it there are none. */
  readonly since?: number;
  readonly capture?: Capture;
}

export class Scene {
  readonly spec: SceneSpec;
  readonly header: PoseHeader;
  /** Seconds: the scene's own, or else until its script has run out and every loop has been round once. */
  readonly duration: number;
  readonly assets: SceneAssets;
  /** What stands behind the rig names of its poses. */
  readonly bodies = new Map<string, SceneRig>();
  readonly items = new Map<string, Item>();
  readonly batches: readonly CharacterBatch[];
  readonly #players: readonly SceneCharacter[];
  /** Per player and member: the last height and its translations, so that frames share them while it holds. */
  readonly #heights: { height: number; translations: Translations }[][];

  /** Refuses a broken scene, with the path of the field at fault. */
  constructor(json: unknown, { files = NO_FILES, rig: usual, space = "gltf", backend = "wasm" }: SceneOptions = {}) {
    const spec = this.spec = parseOrRefuse(sceneSchema, json, "invalid-scene", "scene field");
    const assets = this.assets = new SceneAssets(spec, files), { rig: named } = spec;
    const rig = named === undefined ? usual ?? builtInRig("mannequin")! : within("rig", () => assets.rig(named));
    const players = this.#players = charactersOf(spec, rig, assets);
    spec.commands.forEach((command, i) =>
      within(`commands.${i}`, () => {
        const sequencer = this.#sequencerOf(command);
        sequencer.script(sequencer.translate(command, command.at ?? 0));
      })
    );
    for (const { sequencer, body, items } of players) {
      sequencer.seal();
      this.bodies.set(body.rig.name, body);
      for (const { rig, item } of items) this.items.set(rig, item);
    }
    this.duration = spec.duration ??
      players.reduce((latest, { sequencer, members }) =>
        members.reduce((end, { course, delay }) => {
          const { duration } = course.mover;
          return Math.max(end, delay + (duration < Infinity ? duration : course.end));
        }, Math.max(latest, sequencer.end)), 0);

    const mixer = new PoseMixer(backend), library = new ClipSlots(mixer);
    this.batches = players.map((player) => new CharacterBatch(player, mixer, library));
    this.#heights = players.map(() => []);
    const rigs = [
      ...[...this.bodies].filter(([name]) => name !== rig.name).map((
        [name, body],
      ) => [name, describeRig(body.rig, space)]),
      ...[...this.items].map((
        [name, item],
      ) => [name, space === "unity" ? itemInUnity(describeItem(item)) : describeItem(item)]),
    ];
    this.header = {
      version: POSE_DOCUMENT_VERSION,
      rig: rig.name,
      space,
      backend: mixer.kernels.backend,
      ...describeRig(rig, space),
      ...(rigs.length > 0 && { rigs: Object.fromEntries(rigs) }),
    };
  }

  get summary(): PoseSummary {
    return { floor: { source: "none", plane: [0, 1, 0, 0] }, warnings: [...this.assets.warnings] };
  }

  wantsCapture(time: number): boolean {
    return this.#players.some(({ sequencer }) => sequencer.playing(time).flat().some(({ cue }) => cue.source === LIVE));
  }

  /** Those whose script has a live track with nothing to stand in for it. */
  unplayedLive(): Set<string> {
    const { characters, crowds, commands } = this.spec;
    const cues = [
      ...[...characters, ...crowds].flatMap(({ id, tracks }) => tracks.map((cue) => ({ ...cue, id }))),
      ...commands,
    ];
    return new Set(cues.flatMap((cue) => "clip" in cue && cue.clip === LIVE && !cue.standIn ? [cue.id] : []));
  }

  /**
   * Checks a command for a character or a crowd, and returns the step that adds it to the log. `now` is the scene's
   * time, at which it takes effect unless it has one of its own.
   */
  prepare(command: Command, now: number): () => void {
    const sequencer = this.#sequencerOf(command),
      placed: readonly Placed[] = sequencer.translate(command, command.at ?? now);
    for (const each of placed) sequencer.refuseIfFull(each, now);
    return () => placed.forEach((each) => sequencer.add(each, now));
  }

  players(time: number): SceneState["players"] {
    return this.#players.map(({ sequencer }) => sequencer.state(time));
  }

  /** `time` is in seconds, from 0. */
  frame(time: number, { since = time, capture }: FrameOptions = {}): SolvedFrame {
    const poses = this.#players.flatMap((_, index) => this.#pose(index, time, capture));
    return { time, poses, events: this.eventsBetween(since, time), camera: this.spec.camera };
  }

  /** Those with `from < time ≤ to`. Ticks of any size give the same sequence. */
  eventsBetween(from: number, to: number): SceneEvent[] {
    const events: SceneEvent[] = [];
    for (const { sequencer, members } of from < to ? this.#players : []) {
      for (const { id, course, delay } of members) {
        for (const { time, type, index, name } of course.mover.eventsBetween(from - delay, to - delay)) {
          const point = index === undefined ? undefined : { waypoint: index, ...(name !== undefined && { name }) };
          events.push({ time: time + delay, type, id, ...point });
        }
      }
      for (const event of sequencer.eventsBetween(from, to)) events.push(event);
    }
    return events.sort((a, b) => a.time - b.time);
  }

  /** Frames at a fixed rate, from 0 to `duration` with both ends. */
  *frames(fps: number = this.spec.fps, duration: number = this.duration): Generator<SolvedFrame> {
    for (let frame = 0; frame <= duration * fps + 1e-6; frame++) {
      yield this.frame(frame / fps, { since: frame === 0 ? -Infinity : (frame - 1) / fps });
    }
  }

  #sequencerOf(command: Command): Sequencer {
    const { id } = command, found = this.#players.find(({ sequencer }) => sequencer.id === id);
    if (found) return found.sequencer;
    if (id !== undefined) throw unknownName("character", id, this.#players.map(({ sequencer }) => sequencer.id));
    throw invalidScene(
      `The command "${command.do}" needs an "id" and a "track": only a stage's own clock goes without.`,
    );
  }

  #pose(index: number, time: number, capture: Capture | undefined): SolvedPose[] {
    const { body, members, sequencer, proportions, items, keepsHands, cutout } = this.#players[index];
    const batch = this.batches[index], values = new Float32Array(members.length * body.stride);
    const count = batch.pose(time, values, capture), poses: SolvedPose[] = [], { roots, hasValues } = batch;
    const rig = body.rig.name === this.header.rig ? undefined : body.rig.name, shared = sequencer.height(time);
    const turnRound = quat.invert(body.tPose.facing), inUnity = this.header.space === "unity";

    for (let row = 0; row < count; row++) {
      const member = batch.present[row], { id, taller } = members[member], at = row * body.stride;
      const pose = values.subarray(at, at + body.stride), height = shared + taller;
      const rotation = quat.multiply(quat.read(roots, ROOT_STRIDE * row + 3), turnRound);
      const root = { position: vec3.read(roots, ROOT_STRIDE * row), rotation };
      const translations = height === 0 ? undefined : this.#translations(index, member, height);
      if (height !== 0) proportions.correct(pose, height, keepsHands);

      const layers = hasValues || items.length > 0 ? batch.layersOf(member) : undefined;
      const held = items.map((item) => item.pose({ id, root, pose, translations, height, layers: layers! }));
      const scene = { root, translations, values: layers?.values(), parts: cutout };
      const own = { id, rig, values, at, bones: body.plan.animated.length, scene };
      if (inUnity) poses.push(poseInUnity(own, body.rig), ...held.map((item) => poseInUnity(item, undefined)));
      else poses.push(own, ...held);
    }
    return poses;
  }

  #translations(player: number, member: number, height: number): Translations {
    const known = this.#heights[player];
    if (known[member]?.height !== height) {
      known[member] = { height, translations: this.#players[player].proportions.translations(height) };
    }
    return known[member].translations;
  }
}
