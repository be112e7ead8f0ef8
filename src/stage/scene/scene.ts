// A scene, ready to be posed at any time. Where nothing is live, a frame depends on its time and the commands alone.
import { listWarnings, WarningSet } from "../../errors.ts";
import { PoseMixer } from "../../kernels/pose-mixer.ts";
import type { Item } from "../../motion/items/item.ts";
import { MAX_EVENTS } from "../../motion/mover-events.ts";
import { PathBatch } from "../../motion/paths/batch.ts";
import { PathFollower } from "../../motion/paths/follow.ts";
import { ClipSlots } from "../../motion/tracks/clip-slots.ts";
import {
  POSE_DOCUMENT_VERSION,
  type PoseHeader,
  type PoseSummary,
  type RigDescription,
  type SceneEvent,
} from "../../retarget/document.ts";
import type { SolvedFrame, SolvedPose } from "../../retarget/solved.ts";
import type { Normalization } from "../../rig/normalized.ts";
import { describeRig } from "../../rig/skeleton.ts";
import type { Space } from "../../rig/space.ts";
import { finish, type Steps } from "../../steps.ts";
import { invalidScene, SceneClips, unknownName, within } from "./assets.ts";
import { type CompiledScene, type CompileOptions, compileScene, parseScene } from "./compile.ts";
import { courseEvents, gatherEvents, type SceneEventSource } from "./scene-events.ts";
import type { SceneRig } from "./scene-rig.ts";
import { describeItem } from "./items.ts";
import { characterOf } from "./characters.ts";
import { type Command, LIVE, type SceneState } from "./schema.ts";
import type { Sequencer } from "./sequencer.ts";
import { itemInSpace } from "./space.ts";
import { posesOf } from "./batch-poses.ts";
import { type BatchContext, CharacterBatch } from "./character-batch.ts";
import type { Capture } from "./live.ts";
import { Meetings } from "./meetings.ts";
import { plantedOn } from "./planting.ts";

export interface SceneOptions extends CompileOptions {
  readonly space?: Space;
}

export interface FrameOptions {
  /** The time of the frame before, for the events since. −Infinity for the first frame; without it there are none. */
  readonly since?: number;
  readonly capture?: Capture;
  /** The normalized skeleton that characters are also fitted to. */
  readonly normalization?: Normalization;
  /** As the retargeting option, and on by default. A crowd has none. */
  readonly contacts?: boolean;
}

const INSTANCES_PER_STEP = 32;
const COMMANDS_PER_STEP = 64;

export class Scene {
  readonly compiled: CompiledScene;
  readonly clips: SceneClips;
  readonly warnings: WarningSet;
  /** What stands behind the rig names of its poses. */
  readonly sceneRigs = new Map<string, SceneRig>();
  readonly items = new Map<string, Item>();
  readonly batches: CharacterBatch[] = [];
  readonly #sequencers = new Map<string, Sequencer>();
  readonly #courseEvents: SceneEventSource[][] = [];
  readonly #meetings: Meetings;
  readonly #paths: PathBatch;
  #header!: PoseHeader;
  #duration = 0;

  /** Compiles and assembles a scene at once. Refuses a broken one, with the path of the field at fault. */
  static from(json: unknown, options: SceneOptions = {}): Scene {
    return finish(Scene.assemble(compileScene(parseScene(json), options), options));
  }

  /** Refuses tracks and commands that make no sense. */
  static *assemble(compiled: CompiledScene, options: Pick<SceneOptions, "space" | "backend">): Steps<Scene> {
    const { space = "gltf", backend = "wasm" } = options, scene = new Scene(compiled, new PathBatch(backend));
    const mixer = new PoseMixer(backend, "scene"), slots = new ClipSlots(mixer);
    yield* scene.#addPlayers({
      mixer,
      slots,
      paths: scene.#paths,
      plantedOn: (rig, clip) => plantedOn(rig, clip, compiled.planted, scene.warnings),
    });
    yield* scene.#runScript();
    yield* scene.#describe(space, mixer.kernels.backend);
    const playable = [...compiled.clips.values()].flatMap((
      clip,
    ) => [...compiled.planted.get(clip.name)?.values() ?? [clip]]);
    yield* slots.preload(playable);
    yield* scene.#meetings.space((batch) =>
      "stand" in compiled.players[scene.batches.indexOf(batch)].courses[0].course
    );
    return scene;
  }

  private constructor(compiled: CompiledScene, paths: PathBatch) {
    this.#paths = paths;
    this.compiled = compiled;
    this.clips = new SceneClips(compiled.clips);
    this.warnings = new WarningSet(compiled.warnings);
    this.#meetings = new Meetings(this.batches, this.warnings);
  }

  get header(): PoseHeader {
    return this.#header;
  }

  /** Seconds: the scene's own, or else until its script has run out and every loop has been round once. */
  get duration(): number {
    return this.compiled.duration ?? this.#duration;
  }

  /** By the id of each character and crowd. */
  get sequencers(): ReadonlyMap<string, Sequencer> {
    return this.#sequencers;
  }

  /** About how much work a frame is, in characters. An item's node is an eighth of one. */
  get size(): number {
    return this.batches.reduce((sum, { character: { instances, items } }) => {
      return sum + instances.length * items.reduce((size, { item }) => size + item.nodes.length / 8, 1);
    }, 0);
  }

  get summary(): PoseSummary {
    return { floor: { source: "none", plane: [0, 1, 0, 0] }, ...listWarnings(this.warnings.all) };
  }

  wantsCapture(time: number): boolean {
    return [...this.#sequencers.values()].some((sequencer) =>
      sequencer.playing(time).flat().some(({ cue }) => cue.source === LIVE)
    );
  }

  /** Those whose script has a live track with nothing to stand in for it. */
  unplayedLive(): Set<string> {
    const { players, commands } = this.compiled;
    const cues = [
      ...players.flatMap(({ spec: { id, tracks } }) => tracks.map((cue) => ({ ...cue, id }))),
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
      orders = sequencer.translate(command, command.at ?? now);
    for (const each of orders) sequencer.refuseIfFull(each, now);
    return () => orders.forEach((each) => sequencer.add(each, now));
  }

  /** As `prepare`, for a command that is only being tried. */
  prepareTrial(command: Command, now: number): () => void {
    const sequencer = this.#sequencerOf(command), orders = sequencer.translate(command, now);
    for (const each of orders) sequencer.refuseIfFull(each, now);
    return () => orders.forEach((each) => sequencer.tryOut(each, now));
  }

  players(time: number): SceneState["players"] {
    return [...this.#sequencers.values()].map((sequencer) => sequencer.state(time));
  }

  /** `time` is in seconds, from 0. */
  frame(time: number, options: FrameOptions = {}): SolvedFrame {
    return finish(this.frameInSteps(time, options));
  }

  /** Finish one frame before beginning another. */
  *frameInSteps(time: number, options: FrameOptions = {}): Steps<SolvedFrame> {
    const { since = time, capture, normalization, contacts = true } = options, poses: SolvedPose[] = [];
    for (const batch of this.batches) batch.nextFrame(contacts);
    yield* this.#paths.locate(time);
    const reaches = yield* this.#meetings.at(time, capture);
    for (const batch of this.batches) {
      const { instances, items } = batch.character, step = items.length > 0 ? 1 : INSTANCES_PER_STEP;
      batch.prepare(time, capture, reaches.get(batch));
      for (let first = 0; first < instances.length; first += step) {
        poses.push(...posesOf(batch, [first, Math.min(first + step, instances.length)], this.header, normalization));
        yield;
      }
    }
    return { time, poses, events: yield* this.eventsBetween(since, time), camera: this.compiled.camera };
  }

  /** Those with `from < time ≤ to`. Ticks of any size give the same sequence, short of the bound on one frame's. */
  *eventsBetween(from: number, to: number): Steps<SceneEvent[]> {
    if (!(from < to)) return [];
    const sources = this.batches.flatMap(({ character }, i) =>
      this.#courseEvents[i].concat(character.sequencer.eventSources)
    );
    const { events, areAll } = yield* gatherEvents(sources, from, to);
    // What went before a first frame is history, which nobody has missed.
    if (!areAll && from > -Infinity) {
      this.warnings.add({
        code: "too-many-events",
        message: `A frame has over ${MAX_EVENTS} events, so only the latest are given: lengthen the shortest loops.`,
      });
    }
    return events;
  }

  /** Frames at a fixed rate, from 0 to `duration` with both ends. */
  *frames(
    fps: number = this.compiled.fps,
    duration: number = this.duration,
    options: Pick<FrameOptions, "normalization" | "contacts"> = {},
  ): Generator<SolvedFrame> {
    for (let frame = 0; frame <= duration * fps + 1e-6; frame++) {
      yield this.frame(frame / fps, { ...options, since: frame === 0 ? -Infinity : (frame - 1) / fps });
    }
  }

  *#addPlayers(shared: BatchContext): Steps<void> {
    for (const player of this.compiled.players) {
      const character = yield* characterOf(player, this.compiled, this.clips), { sequencer, sceneRig } = character;
      this.batches.push(new CharacterBatch(character, shared));
      const [{ course: { mover }, delay }] = character.instances;
      if (mover instanceof PathFollower) this.#paths.add(mover, delay);
      this.#sequencers.set(sequencer.id, sequencer);
      this.#courseEvents.push(character.instances.map(courseEvents));
      this.sceneRigs.set(sceneRig.rig.name, sceneRig);
      for (const { rig, item } of character.items) this.items.set(rig, item);
    }
  }

  *#runScript(): Steps<void> {
    for (const [i, command] of this.compiled.commands.entries()) {
      if (i % COMMANDS_PER_STEP === 0) yield;
      within(`commands.${i}`, () => {
        const sequencer = this.#sequencerOf(command);
        sequencer.script(sequencer.translate(command, command.at ?? 0));
      });
    }
    for (const { character: { sequencer, instances } } of this.batches) {
      sequencer.seal();
      this.#duration = instances.reduce((end, { course, delay }) => {
        const { duration } = course.mover;
        return Math.max(end, delay + (duration < Infinity ? duration : course.end));
      }, Math.max(this.#duration, sequencer.end));
      yield;
    }
  }

  *#describe(space: Space, backend: PoseHeader["backend"]): Steps<void> {
    const rig = this.compiled.rigs.get(this.compiled.rig)!, others: [string, RigDescription][] = [];
    for (const [name, sceneRig] of this.sceneRigs) {
      if (name !== rig.name) others.push([name, describeRig(sceneRig.rig, space)]);
      yield;
    }
    for (const [name, item] of this.items) others.push([name, itemInSpace(describeItem(item), space)]);
    this.#header = {
      version: POSE_DOCUMENT_VERSION,
      rig: rig.name,
      space,
      backend,
      ...describeRig(rig, space),
      ...(others.length > 0 && { rigs: Object.fromEntries(others) }),
    };
  }

  #sequencerOf(command: Command): Sequencer {
    const { id } = command, found = this.#sequencers.get(id!);
    if (found) return found;
    if (id !== undefined) throw unknownName("character", id, this.#sequencers.keys());
    throw invalidScene(
      `The command "${command.do}" needs an "id" and a "track": only a stage's own clock goes without.`,
    );
  }
}
