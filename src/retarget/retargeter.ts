import type { FrameChunk } from "../capture/chunk.ts";
import { listWarnings, warningsOf } from "../errors.ts";
import { Travel } from "../motion/travel.ts";
import type { PoseRows } from "../pose/chunk.ts";
import type { Normalization } from "../rig/normalized.ts";
import { type Plan, planFor } from "../rig/plan.ts";
import type { Rig } from "../rig/rig.ts";
import { descriptionOf } from "../rig/skeleton.ts";
import type { TrackedFrame } from "../solve/body-tracker.ts";
import type { FloorFinder } from "../solve/floor.ts";
import { Solver } from "../solve/solver.ts";
import type { SensedPoses, TrackedPerson } from "../solve/tracked-person.ts";
import { POSE_DOCUMENT_VERSION, type PoseHeader, type PoseSummary, type RigDescription } from "./document.ts";
import { type FittedPoses, Fitter, newCorrections, newLocks } from "./fitter.ts";
import { copyNeutral } from "./neutral.ts";
import {
  backendWarnings,
  keepsContacts,
  resolveOptions,
  type RetargetInput,
  type RetargetSettings,
} from "./options.ts";
import { poseBlend } from "./pose-blend.ts";
import { Resampler } from "./resampler.ts";
import { sensedJoints } from "./sensed-skeleton.ts";
import type { PoseExtras, SolvedFrame, SolvedPose } from "./solved.ts";

/** Floats. Live poses are cut from arrays of about this size, so that a frame seldom needs one of its own. */
const SLAB_LENGTH = 16384;
const NO_POSES: FittedPoses = { values: new Float32Array(0) };

/** A pose that has its place in a frame. It has no bones until the kernels have run. */
type PendingPose = { -readonly [Key in keyof SolvedPose]: SolvedPose[Key] };

/** What is kept for each tracked person. */
interface Character {
  readonly locks: Float32Array;
  readonly corrections: Float32Array;
  readonly travel: Travel | undefined;
  readonly pending: PendingPose[];
  slab: FittedPoses;
  slabUsed: number;
}

/** A solver and the fitter: chunks of sensor frames in, frames of poses out. */
export class Retargeter {
  /** The normalized skeleton that poses are also fitted to, from the next on. */
  normalization: Normalization | undefined;
  #rig: Rig;
  #rigByPerson: ReadonlyMap<string, Rig>;
  #settings: RetargetSettings;
  readonly #solver: Solver;
  readonly #withNeutral: boolean;
  readonly #resampler: Resampler<SolvedFrame> | undefined;
  readonly #characters = new WeakMap<TrackedPerson, Character>();
  /** Frames whose poses are not all finished. */
  readonly #waiting: SolvedFrame[] = [];

  constructor(
    rig: Rig,
    options: RetargetInput = {},
    { withSource, normalization, withNeutral = false }: PoseExtras = {},
    rigByPerson: ReadonlyMap<string, Rig> = new Map(),
  ) {
    const settings = this.#settings = resolveOptions(options);
    this.#rig = rig;
    this.#rigByPerson = rigByPerson;
    this.normalization = normalization;
    this.#withNeutral = withNeutral;
    this.#solver = new Solver(settings, {
      frame: (time, people) => this.#waiting.push({ time, poses: people.map((person) => this.#expect(person)) }),
      poses: (chunk, person) => this.#fit(chunk, this.#characters.get(person)!),
    }, withSource);
    if (settings.fps) {
      this.#resampler = new Resampler(
        settings.fps,
        poseBlend(({ id }) => this.#plan(this.#rigOf(id)).translationDriver),
      );
    }
  }

  get header(): PoseHeader {
    const describe = (rig: Rig): RigDescription => descriptionOf(this.#plan(rig));
    const others = [...this.#rigByPerson.values()].filter((rig) => rig.name !== this.#rig.name);
    return {
      version: POSE_DOCUMENT_VERSION,
      rig: this.#rig.name,
      space: this.#settings.space,
      backend: this.#solver.kernels.backend,
      ...describe(this.#rig),
      ...(others.length > 0 ? { rigs: Object.fromEntries(others.map((rig) => [rig.name, describe(rig)])) } : {}),
    };
  }

  get floor(): FloorFinder {
    return this.#solver.floor;
  }

  /** A live pipeline's last frame, as it was before anyone was posed. */
  get lastTracked(): TrackedFrame | undefined {
    return this.#solver.lastTracked;
  }

  /** The floor and the warnings so far. */
  get summary(): PoseSummary {
    const { floor, kernels, warnings } = this.#solver;
    return {
      floor: floor.report,
      ...listWarnings([...warningsOf(this.#rig), ...backendWarnings(this.#settings, kernels), ...warnings]),
    };
  }

  /** Returns the frames that are finished. With `live` and no `fps` those are the chunk's own. */
  push(chunk: FrameChunk): SolvedFrame[] {
    this.#solver.push(chunk);
    return this.#finished();
  }

  /** Returns the frames that were held back for look-ahead. */
  finish(): SolvedFrame[] {
    this.#solver.finish();
    return this.#finished();
  }

  /** Changes a live pipeline from its next frame on. People keep their identities. */
  configure(rig: Rig, options: RetargetInput, rigByPerson: ReadonlyMap<string, Rig> = new Map()): void {
    const settings = resolveOptions(options);
    this.#solver.configure(settings);
    for (const { id, performer } of this.#solver.tracked) {
      if ((rigByPerson.get(id) ?? rig) !== this.#rigOf(id)) performer.calibration.restart();
    }
    this.#rig = rig;
    this.#rigByPerson = rigByPerson;
    this.#settings = settings;
  }

  /** The sensor's own joints in a live pipeline's last frame, placed as the poses are. */
  sensedSkeletons(): { id: string; joints: number[] }[] {
    const { lastFrame, plane } = this.#solver;
    return lastFrame.map(({ person, body }) => {
      const { id, performer: { calibration } } = person, { tPose } = this.#plan(this.#rigOf(id));
      const root = this.#characters.get(person)?.travel?.root;
      return { id, joints: sensedJoints(body, plane, calibration, tPose, this.#settings.mirror, root) };
    });
  }

  /** A live pipeline's last frame as neutral poses, for scenes to blend. The next push overwrites them. */
  neutralPoses(): { id: string; pose: PoseRows }[] {
    return this.#solver.lastFrame.map(({ person: { id, performer } }) => ({ id, pose: performer.latest }));
  }

  #rigOf(id: string): Rig {
    return this.#rigByPerson.get(id) ?? this.#rig;
  }

  #plan(rig: Rig): Plan {
    return planFor(rig, this.#settings.space);
  }

  #expect(person: TrackedPerson): PendingPose {
    let character = this.#characters.get(person);
    if (!character) {
      this.#characters.set(
        person,
        character = {
          locks: newLocks(),
          corrections: newCorrections(),
          travel: this.#settings.root === "in-place" ? new Travel(false) : undefined,
          pending: [],
          slab: NO_POSES,
          slabUsed: 0,
        },
      );
    }
    const own = this.#rigByPerson.get(person.id);
    person.performer.calibration.characterSize = own
      ? this.#plan(own).tPose.legLength / this.#plan(this.#rig).tPose.legLength
      : 1;
    const pose = { id: person.id, rig: undefined, values: NO_POSES.values, at: 0, bones: 0, normalized: undefined };
    character.pending.push(pose);
    return pose;
  }

  #fit(chunk: SensedPoses, character: Character): void {
    const rig = this.#rigOf(chunk.id), fitter = new Fitter(this.#solver.kernels, this.#plan(rig)), { stride } = fitter;
    const isFull = character.slabUsed + chunk.count * stride > character.slab.values.length;
    if (isFull || character.slab.normalized?.kind !== this.normalization) {
      character.slab = fitter.allocate(Math.max(chunk.count, Math.floor(SLAB_LENGTH / stride)), this.normalization);
      character.slabUsed = 0;
    }
    const { slab, slabUsed: start, locks, corrections, travel } = character;
    fitter.fit(chunk, { locks, corrections, travel, keepsContacts: keepsContacts(this.#settings) }, slab, start);
    const neutral = this.#withNeutral ? copyNeutral(chunk, fitter.kernels.buffers(), fitter.plan.fingers) : undefined;
    character.slabUsed += chunk.count * stride;
    character.pending.splice(0, chunk.count).forEach((pose, row) => {
      pose.rig = rig.name === this.#rig.name ? undefined : rig.name;
      pose.values = slab.values;
      pose.normalized = slab.normalized?.values;
      pose.at = start + row * stride;
      pose.bones = fitter.plan.animated.length;
      if (fitter.plan.translationDriver) pose.scene = fitter.plan.translationDriver.place(pose.values, pose.at);
      if (chunk.sources) pose.source = chunk.sources[row];
      if (neutral) pose.neutral = neutral[row];
    });
  }

  #finished(): SolvedFrame[] {
    const waiting = this.#waiting;
    const unfinished = waiting.findIndex(({ poses }) => poses.some((pose) => pose.bones === 0));
    const frames = waiting.splice(0, unfinished < 0 ? waiting.length : unfinished);
    return this.#resampler?.push(frames) ?? frames;
  }
}
