// Capture on a track. Locking a sensed foot takes the frames before, and a mix must not depend on those, so the fitter
// plants capture on the character's rig before it is mixed: a recording once, and a live person frame by frame.
import { quote } from "../../errors.ts";
import { POSE_ROOT, ROW_CLOCK } from "../../kernels/layout.ts";
import { buildClips } from "../../motion/clips/build.ts";
import { capturedMotion } from "../../motion/clips/capture.ts";
import type { Clip } from "../../motion/clips/clip.ts";
import { copyPoses, type PoseRows } from "../../pose/chunk.ts";
import { type Fitter, newLocks } from "../../retarget/fitter.ts";
import type { Plan } from "../../rig/plan.ts";
import type { Proportions } from "../../rig/proportions.ts";
import type { Capture, LivePerson } from "./live.ts";
import { SCENE_LIMITS } from "./schema.ts";

/** One scene's recordings, each on each rig that has played it. */
export class PlantedRecordings {
  readonly #clips = new Map<Plan, Map<Clip, Clip>>();
  readonly #warnings: Set<string>;
  #spareKeys = 2 * SCENE_LIMITS.keys;

  constructor(warnings: Set<string>) {
    this.#warnings = warnings;
  }

  /** Any other clip has goals that suit every rig, and is returned as it is. */
  on(fitter: Fitter, clip: Clip): Clip {
    if (!clip.capture) return clip;
    const known = this.#clips.get(fitter.plan) ?? new Map<Clip, Clip>();
    if (!known.has(clip)) this.#clips.set(fitter.plan, known.set(clip, this.#plant(fitter, clip)));
    return known.get(clip)!;
  }

  #plant(fitter: Fitter, clip: Clip): Clip {
    if (clip.keyCount > this.#spareKeys) {
      this.#warnings.add(
        `Too many rigs play long recordings, so ${quote(clip.name)} is not planted on them all: use fewer rigs.`,
      );
      return clip;
    }
    this.#spareKeys -= clip.keyCount;
    const poses = copyPoses(clip.capture!);
    fitter.adapt(poses, { locks: newLocks() });
    return { ...buildClips([capturedMotion(clip.name, poses, fitter.plan.fingers)])[0], speed: clip.speed };
  }
}

/** The people whom one character follows. */
export class LivePlanter {
  readonly #fitter: Fitter;
  readonly #people = new WeakMap<LivePerson, { locks: Float32Array; frame: number; pose: PoseRows }>();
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
    this.#fitter.adapt(pose, { proportions, locks });
    // Only now, because planting has to see the travel in order to hold a foot against it.
    if (inPlace) rows[POSE_ROOT] = rows[POSE_ROOT + 2] = 0;
    this.#people.set(person, { locks, frame, pose });
    return pose;
  }
}
