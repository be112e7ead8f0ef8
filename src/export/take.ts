// Turns frames of everybody into tracks of each person, which is how animation files hold them.
import { quote } from "../errors.ts";
import { FITTED_ROTATIONS } from "../kernels/layout.ts";
import * as quat from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import type { RigDescription, SceneFields } from "../retarget/document.ts";
import type { SolvedPose } from "../retarget/solved.ts";
import { KeyBuffer, type Stash } from "./key-buffer.ts";
import { MAX_PEOPLE, noMotion, tooManyPeople } from "./refusals.ts";
import type { WriterJob } from "./writer.ts";

/** People come and go this much before their frame, so that a player whose clock is rounded still shows them at it. */
const EARLY_SECONDS = 0.001;

export interface TimedKeys {
  readonly times: KeyBuffer;
  readonly keys: KeyBuffer;
}

/** The entry that a pose's `hips` moves. An item has no hips, and moves by its first node. */
export const hipsEntry = ({ skeleton }: RigDescription): number =>
  Math.max(skeleton.findIndex(({ humanoid }) => humanoid === "hips"), 0);

/** One person's motion on one rig. Every track has a key for each of `times`. */
export class Take {
  readonly id: string;
  readonly rig: string;
  readonly description: RigDescription;
  /** Seconds from the first frame, strictly increasing. */
  readonly times: KeyBuffer;
  /** Seconds at which the person appears and disappears, alternately. */
  readonly presence: number[] = [];
  /** The local translation of `hipsEntry`. */
  readonly hips: KeyBuffer;
  /** Local, one for each of the description's `animated`. */
  readonly rotations: readonly KeyBuffer[];
  root: { readonly position: KeyBuffer; readonly rotation: KeyBuffer } | undefined;
  /** By entry of the skeleton, as are `scales`. */
  readonly translations = new Map<number, KeyBuffer>();
  readonly scales = new Map<number, KeyBuffer>();
  /** Named values, such as expressions. */
  readonly values = new Map<string, KeyBuffer>();
  /** The tracks that reduce.ts has thinned. */
  readonly reduced = new Map<KeyBuffer, TimedKeys>();
  readonly #stash: Stash;

  constructor({ id, bones }: SolvedPose, rig: string, description: RigDescription, stash: Stash) {
    this.id = id;
    this.rig = rig;
    this.description = description;
    this.#stash = stash;
    this.times = new KeyBuffer(1, stash);
    this.hips = new KeyBuffer(3, stash);
    this.rotations = Array.from({ length: bones }, () => new KeyBuffer(4, stash));
  }

  get isAlwaysPresent(): boolean {
    return this.presence.length === 1 && this.presence[0] === 0;
  }

  /** One of its tracks as it is to be written. */
  keysOf(track: KeyBuffer): TimedKeys {
    return this.reduced.get(track) ?? { times: this.times, keys: track };
  }

  /** False, and nothing is added, if the last key has this time already. */
  add(time: number, { values, at, scene }: SolvedPose): boolean {
    if (this.times.count > 0 && time <= this.times.last[0]) return false;
    this.#addScene(scene ?? {});
    this.times.add([time]);
    this.hips.add(values, at);
    this.rotations.forEach((track, bone) => track.add(values, at + FITTED_ROTATIONS + 4 * bone));
    return true;
  }

  #addScene({ root, translations = {}, scales = {}, values = {} }: SceneFields): void {
    if (root) this.root ??= { position: this.#restingSoFar(vec3.ZERO), rotation: this.#restingSoFar(quat.IDENTITY) };
    for (const name of Object.keys(values)) if (!this.values.has(name)) this.values.set(name, this.#restingSoFar([0]));

    this.root?.position.add(root?.position ?? vec3.ZERO);
    this.root?.rotation.add(root?.rotation ?? quat.IDENTITY);
    this.#addToNodes(this.translations, translations, "translation");
    this.#addToNodes(this.scales, scales, "scale");
    for (const [name, track] of this.values) track.add([Object.hasOwn(values, name) ? values[name] : 0]);
  }

  #addToNodes(
    tracks: Map<number, KeyBuffer>,
    given: NonNullable<SceneFields["scales"]>,
    path: "translation" | "scale",
  ): void {
    const { skeleton } = this.description;
    for (const entry of Object.keys(given).map(Number)) {
      if (!tracks.has(entry)) tracks.set(entry, this.#restingSoFar(skeleton[entry][path]));
    }
    for (const [entry, track] of tracks) track.add(given[entry] ?? skeleton[entry][path]);
  }

  /** A new track, which has had the value `rest` at every key so far. */
  #restingSoFar(rest: readonly number[]): KeyBuffer {
    const track = new KeyBuffer(rest.length, this.#stash);
    while (track.count < this.times.count) track.add(rest);
    return track;
  }
}

export interface GatheredTakes {
  /** In order of arrival. Never empty. */
  readonly takes: readonly Take[];
  /** Every frame's, with or without people: seconds from the first, strictly increasing in float32 too. */
  readonly times: readonly number[];
}

/** Changes a pose on its way into a take, or leaves it out. */
type Adapt = (pose: SolvedPose, rig: string) => SolvedPose | undefined;

export function warnOfValues({ warn }: WriterJob, format: string, takes: readonly Take[]): void {
  if (takes.every(({ values }) => values.size === 0)) return;
  warn("values-left-out", `The ${format} leaves out named values such as expressions. VRMA holds them.`);
}

/** Reads all the job's frames, and warns of what none of the animation formats holds. */
export async function gather(job: WriterJob, format: string, adapt: Adapt = (pose) => pose): Promise<GatheredTakes> {
  const takes = new Map<string, Take>(), times: number[] = [], lost = new Set<string>();
  let start: number | undefined, defaultRig: string | undefined, present = new Set<Take>();
  /** The moment at which those who come or go with this frame do so. */
  let edge = 0;
  const merged = { frames: 0, first: 0 };

  const takeOf = (pose: SolvedPose, rig: string): Take => {
    const { id } = pose, key = JSON.stringify([id, rig]);
    if (takes.has(key)) return takes.get(key)!;
    if (takes.size === MAX_PEOPLE) throw tooManyPeople(quote(id), MAX_PEOPLE, format, "JSON");
    const { header } = job.source, description = rig === header.rig ? header : header.rigs![rig];
    return takes.set(key, new Take(pose, rig, description, job.stash)).get(key)!;
  };

  for await (const frames of job.batches) {
    for (const frame of frames) {
      const seconds = frame.time - (start ??= frame.time), time = Math.fround(seconds), now = new Set<Take>();
      edge = Math.max(edge, Math.fround(Math.max(seconds - EARLY_SECONDS, (seconds + (times.at(-1) ?? 0)) / 2)));
      if (times.length === 0 || time > Math.fround(times.at(-1)!)) times.push(seconds);
      let isMerged = false;
      if (frame.events?.length) lost.add("events");
      if (frame.camera) lost.add("camera");
      for (const given of frame.poses) {
        const rig = given.rig ?? (defaultRig ??= job.source.header.rig), pose = adapt(given, rig);
        if (given.scene?.parts) lost.add("draw order of flat parts");
        if (!pose) continue;
        const take = takeOf(pose, rig);
        if (!take.add(time, pose)) isMerged = true;
        now.add(take);
      }
      if (isMerged && merged.frames++ === 0) merged.first = frame.time;
      for (const { presence } of [...now, ...present].filter((take) => now.has(take) !== present.has(take))) {
        if (presence.at(-1) === edge) presence.pop();
        else presence.push(edge);
      }
      present = now;
    }
  }
  if (takes.size === 0) throw noMotion(format, job.source.summary.warnings.at(-1), job.name);
  if (merged.frames > 0) {
    const which = merged.frames === 1 ? "the frame" : `${merged.frames} frames, the first`;
    job.warn(
      "merged-frames",
      `The ${format} leaves out ${which} at ${+merged.first.toFixed(3)} s, since its keys' float32 times cannot tell ` +
        "such a frame from the one before. The pose document holds every frame.",
    );
  }
  for (const what of lost) {
    job.warn(
      "scene-fields-left-out",
      `The ${format} leaves out the scene's ${what}, which only the pose document holds.`,
    );
  }
  return { takes: [...takes.values()], times };
}
