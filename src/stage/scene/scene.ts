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
import type { Normalization } from "../../rig/normalized.ts";
import type { Rig } from "../../rig/rig.ts";
import { describeRig, type Space } from "../../rig/skeleton.ts";
import { invalidScene, NO_FILES, SceneAssets, type SceneFiles, unknownName, within } from "./assets.ts";
import type { SceneRig } from "./scene-rig.ts";
import { describeItem } from "./items.ts";
import { charactersOf, type SceneCharacter } from "./characters.ts";
import { type Command, LIVE, sceneSchema, type SceneSpec, type SceneState } from "./schema.ts";
import type { Placed, Sequencer } from "./sequencer.ts";
import { itemInSpace, poseInSpace } from "./space.ts";
import { CharacterBatch, ROOT_STRIDE } from "./character-batch.ts";
import type { Capture } from "./live.ts";
import { PlantedRecordings } from "./planting.ts";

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
  /** The normalized skeleton that characters are also fitted to. */
  readonly normalization?: Normalization;
}

export class Scene {
  readonly spec: SceneSpec;
  readonly header: PoseHeader;
  /** Seconds: the scene's own, or else until its script has run out and every loop has been round once. */
  readonly duration: number;
  readonly assets: SceneAssets;
  /** What stands behind the rig names of its poses. */
  readonly sceneRigs = new Map<string, SceneRig>();
  readonly items = new Map<string, Item>();
  readonly batches: readonly CharacterBatch[];
  readonly #characters: readonly SceneCharacter[];

  /** Refuses a broken scene, with the path of the field at fault. */
  constructor(json: unknown, { files = NO_FILES, rig: usual, space = "gltf", backend = "wasm" }: SceneOptions = {}) {
    const spec = this.spec = parseOrRefuse(sceneSchema, json, "invalid-scene", "scene field");
    const assets = this.assets = new SceneAssets(spec, files), { rig: named } = spec;
    const rig = named === undefined ? usual ?? builtInRig("mannequin")! : within("rig", () => assets.rig(named));
    const everyone = this.#characters = charactersOf(spec, rig, assets);
    spec.commands.forEach((command, i) =>
      within(`commands.${i}`, () => {
        const sequencer = this.#sequencerOf(command);
        sequencer.script(sequencer.translate(command, command.at ?? 0));
      })
    );
    for (const { sequencer, sceneRig, items } of everyone) {
      sequencer.seal();
      this.sceneRigs.set(sceneRig.rig.name, sceneRig);
      for (const { rig, item } of items) this.items.set(rig, item);
    }
    this.duration = spec.duration ??
      everyone.reduce((latest, { sequencer, instances }) =>
        instances.reduce((end, { course, delay }) => {
          const { duration } = course.mover;
          return Math.max(end, delay + (duration < Infinity ? duration : course.end));
        }, Math.max(latest, sequencer.end)), 0);

    const mixer = new PoseMixer(backend, "scene");
    const shared = { mixer, slots: new ClipSlots(mixer), recordings: new PlantedRecordings(assets.warnings) };
    this.batches = everyone.map((character) => new CharacterBatch(character, shared));
    const rigs = [
      ...[...this.sceneRigs].filter(([name]) => name !== rig.name).map((
        [name, sceneRig],
      ) => [name, describeRig(sceneRig.rig, space)]),
      ...[...this.items].map((
        [name, item],
      ) => [name, itemInSpace(describeItem(item), space)]),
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
    return this.#characters.some(({ sequencer }) =>
      sequencer.playing(time).flat().some(({ cue }) => cue.source === LIVE)
    );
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
    return this.#characters.map(({ sequencer }) => sequencer.state(time));
  }

  /** `time` is in seconds, from 0. */
  frame(time: number, options: FrameOptions = {}): SolvedFrame {
    const { since = time } = options, poses = this.batches.flatMap((batch) => this.#pose(batch, time, options));
    return { time, poses, events: this.eventsBetween(since, time), camera: this.spec.camera };
  }

  /** Those with `from < time ≤ to`. Ticks of any size give the same sequence. */
  eventsBetween(from: number, to: number): SceneEvent[] {
    const events: SceneEvent[] = [];
    for (const { sequencer, instances } of from < to ? this.#characters : []) {
      for (const { id, course, delay } of instances) {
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
  *frames(
    fps: number = this.spec.fps,
    duration: number = this.duration,
    normalization?: Normalization,
  ): Generator<SolvedFrame> {
    for (let frame = 0; frame <= duration * fps + 1e-6; frame++) {
      yield this.frame(frame / fps, { since: frame === 0 ? -Infinity : (frame - 1) / fps, normalization });
    }
  }

  #sequencerOf(command: Command): Sequencer {
    const { id } = command, found = this.#characters.find(({ sequencer }) => sequencer.id === id);
    if (found) return found.sequencer;
    if (id !== undefined) throw unknownName("character", id, this.#characters.map(({ sequencer }) => sequencer.id));
    throw invalidScene(
      `The command "${command.do}" needs an "id" and a "track": only a stage's own clock goes without.`,
    );
  }

  #pose(batch: CharacterBatch, time: number, { capture, normalization }: FrameOptions): SolvedPose[] {
    const { sceneRig, instances, items, cutout } = batch.character, { stride, plan } = batch.fitter;
    const fitted = batch.fitter.allocate(instances.length, normalization), count = batch.pose(time, fitted, capture);
    const { values } = fitted,
      normalized = fitted.normalized?.values,
      { roots, hasValues } = batch,
      poses: SolvedPose[] = [];
    const rig = sceneRig.rig.name === this.header.rig ? undefined : sceneRig.rig.name;
    const turnRound = quat.invert(plan.tPose.facing), { space } = this.header;

    for (let row = 0, at = 0; row < count; row++, at += stride) {
      const index = batch.present[row], { id } = instances[index], { height, translations } = batch.stretchedOf(index);
      const rotation = quat.multiply(quat.read(roots, ROOT_STRIDE * row + 3), turnRound);
      const root = { position: vec3.read(roots, ROOT_STRIDE * row), rotation };
      const layers = hasValues || items.length > 0 ? batch.layersOf(index) : undefined;
      const held = items.map((item) =>
        item.pose({ id, root, pose: values.subarray(at, at + stride), translations, height, layers: layers! })
      );
      const scene = { root, translations, values: layers?.values(), parts: cutout };
      const own = { id, rig, values, at, bones: plan.animated.length, normalized, scene };
      if (space === "gltf") poses.push(own, ...held);
      else poses.push(poseInSpace(own, space, sceneRig.rig), ...held.map((item) => poseInSpace(item, space)));
    }
    return poses;
  }
}
