// Capture on a track. Locking a sensed foot takes the frames before, and a mix must not depend on those, so the fitter
// plants capture on the character's rig before it is mixed: a recording once, and a live person frame by frame.
import { quote, type WarningSet } from "../../errors.ts";
import { kernelsFor } from "../../kernels/backend.ts";
import { ROW_CLOCK } from "../../kernels/layout.ts";
import { buildClips } from "../../motion/clips/build.ts";
import { capturedMotion } from "../../motion/clips/capture.ts";
import type { Clip } from "../../motion/clips/clip.ts";
import { Travel } from "../../motion/travel.ts";
import { copyPoses, type PoseRows } from "../../pose/chunk.ts";
import { Fitter, newLocks } from "../../retarget/fitter.ts";
import type { Proportions } from "../../rig/proportions.ts";
import type { CompiledScene } from "./compile.ts";
import type { Capture, LivePerson } from "./live.ts";
import { sceneRigOf } from "./scene-rig.ts";
import { SCENE_LIMITS } from "./schema.ts";

/** Of all a scene's planted recordings together. */
const MAX_PLANTED_KEYS = 2 * SCENE_LIMITS.keys;

/** By a recording's name among the clips, and then by a scene rig's. Any other clip has goals that suit every rig. */
export type PlantedRecordings = ReadonlyMap<string, ReadonlyMap<string, Clip>>;

/** Every recording on every rig, since a command may ask for any. If there is no room, the script's come first. */
export function plantRecordings(
  { players, commands, clips, rigs }: Pick<CompiledScene, "players" | "commands" | "clips" | "rigs">,
  backend: "wasm" | "js",
): PlantedRecordings {
  const recordings = [...clips.values()].filter(({ capture }) => capture);
  const planted = new Map(recordings.map(({ name }) => [name, new Map<string, Clip>()]));
  const pairs = players.flatMap(({ spec }) => {
    const cues = [...spec.tracks, ...commands.filter(({ id }) => id === spec.id)];
    const scripted = new Set([spec.gait, ...cues.map((cue) => "clip" in cue && [cue.clip, cue.standIn])].flat());
    const sceneRig = sceneRigOf(rigs.get(spec.rig)!, spec);
    return recordings.map((clip) => ({ clip, sceneRig, isScripted: scripted.has(clip.name) }));
  });
  let spareKeys = MAX_PLANTED_KEYS;
  for (const { clip, sceneRig: { rig, plan } } of pairs.sort((a, b) => +b.isScripted - +a.isScripted)) {
    const byRig = planted.get(clip.name)!;
    if (byRig.has(rig.name) || clip.keyCount > spareKeys) continue;
    spareKeys -= clip.keyCount;
    const poses = copyPoses(clip.capture!);
    new Fitter(kernelsFor(backend), plan).adapt(poses, { locks: newLocks() });
    byRig.set(rig.name, { ...buildClips([capturedMotion(clip.name, poses, plan.fingers)])[0], speed: clip.speed });
  }
  return planted;
}

/** The clip as that rig plays it. */
export function plantedOn(rig: string, clip: Clip, planted: PlantedRecordings, warnings: WarningSet): Clip {
  const byRig = planted.get(clip.name);
  if (byRig && !byRig.has(rig)) {
    warnings.add({
      code: "not-planted",
      message: `Too many rigs play long recordings, so ${quote(clip.name)} is not planted on them all: use fewer rigs.`,
    });
  }
  return byRig?.get(rig) ?? clip;
}

/** The people whom one character follows. */
export class LivePlanter {
  readonly #fitter: Fitter;
  readonly #people = new WeakMap<LivePerson, { locks: Float32Array; travel?: Travel; frame: number; pose: PoseRows }>();
  #frame = 0;

  constructor(fitter: Fitter) {
    this.#fitter = fitter;
  }

  /** Call before each frame. Someone who is not asked for in one starts afresh in the next. */
  nextFrame(): void {
    this.#frame++;
  }

  poseOf(person: LivePerson, { raw, inPlace }: Capture, proportions: Proportions): PoseRows {
    const last = this.#people.get(person), frame = this.#frame;
    if (last?.frame === frame) return last.pose;
    const rows = person.row.slice(), locks = last?.locks ?? newLocks();
    const pose: PoseRows = { rows, first: 0, count: 1, contacts: raw ? "raw" : "sensed", fingers: "curls" };
    rows[ROW_CLOCK] = Math.max(person.elapsed, 0.001);
    rows[ROW_CLOCK + 1] = +(person.fresh || last?.frame !== frame - 1);
    const travel = inPlace ? last?.travel ?? new Travel(false) : undefined;
    this.#fitter.adapt(pose, { proportions, locks, travel });
    this.#people.set(person, { locks, travel, frame, pose });
    return pose;
  }
}
