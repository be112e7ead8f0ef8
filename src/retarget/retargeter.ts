import type { FrameChunk } from "../capture/chunk.ts";
import { FloorFinder } from "../solve/floor.ts";
import { People } from "../solve/people.ts";
import { kernelsFor } from "../kernels/backend.ts";
import { BODY_STRIDE } from "../kernels/body-layout.ts";
import type { Kernels } from "../kernels/kernels.ts";
import { BLOCK_ROWS } from "../kernels/layout.ts";
import { type Plan, planFor } from "../rig/plan.ts";
import type { Rig } from "../rig/rig.ts";
import { POSE_DOCUMENT_VERSION, type PoseHeader, type PoseSummary, type RigDescription } from "./document.ts";
import { Member } from "./member.ts";
import { resolveOptions, type RetargetInput, type RetargetSettings } from "./options.ts";
import { type Origin, RootCalibration } from "../solve/root-calibration.ts";
import { Resampler } from "./resample.ts";
import { sensedJoints } from "./sensed-skeleton.ts";
import type { SolvedFrame } from "./solved.ts";
import { SourceTap } from "./source-tap.ts";
import { Stature } from "../solve/stature.ts";
import { Survey } from "../solve/survey.ts";

/** Someone unseen for longer starts afresh when they return. */
const GONE_SECONDS = 1.2;
const NO_BODIES = new Float32Array(0);

/** The pipeline: chunks of sensor frames in, frames of poses out. The same frames give the same poses, however chunked. */
export class Retargeter {
  #rig: Rig;
  #rigByPerson: ReadonlyMap<string, Rig> = new Map();
  #settings: RetargetSettings;
  #kernels: Kernels;
  readonly #floor = new FloorFinder();
  readonly #people: People;
  readonly #resampler: Resampler | undefined;
  readonly #withSource: boolean;
  #survey: Survey | undefined;
  #statures = new Map<string, Stature>();

  /** In order of arrival, with those who have gone until their last poses are finished. */
  #members: Member[] = [];
  #origin: Origin = {};
  #plane = new Float64Array(4);
  /** Frames whose poses are not all finished. */
  readonly #waiting: SolvedFrame[] = [];
  #lastFrame: { bodies: Float32Array; seen: { member: Member; body: number }[] } = { bodies: NO_BODIES, seen: [] };
  #frameCount = 0;
  #bodyCount = 0;
  #poseCount = 0;

  /** `withSource` adds the sensor's own skeleton to each pose, raw and cleaned, so it does not go with `raw`. */
  constructor(rig: Rig, options: RetargetInput = {}, { withSource = false } = {}) {
    this.#withSource = withSource;
    this.#rig = rig;
    const settings = this.#settings = resolveOptions(options);
    this.#kernels = kernelsFor(settings.backend);
    this.#people = new People(settings);
    if (settings.fps) this.#resampler = new Resampler(settings.fps);
    if (!settings.live) this.#survey = new Survey(this.#floor, this.#people);
  }

  get header(): PoseHeader {
    const describe = (rig: Rig): RigDescription => {
      const { skeleton, animated } = this.#plan(rig);
      return { skeleton, animated };
    };
    const others = [...this.#rigByPerson.values()].filter((rig) => rig.name !== this.#rig.name);
    return {
      version: POSE_DOCUMENT_VERSION,
      rig: this.#rig.name,
      space: this.#settings.space,
      backend: this.#kernels.backend,
      ...describe(this.#rig),
      ...(others.length > 0 ? { rigs: Object.fromEntries(others.map((rig) => [rig.name, describe(rig)])) } : {}),
    };
  }

  /** The floor and the warnings so far. */
  get summary(): PoseSummary {
    const [x, y, z, w] = Array.from(this.#floor.plane, (value) => +value.toFixed(5));
    const warnings = [...this.#rig.warnings];
    if (this.#settings.backend === "wasm" && this.#kernels.backend === "js") {
      warnings.push("This runtime has no WebAssembly SIMD, so the slower JavaScript kernels ran.");
    }
    if (this.#frameCount > 0 && this.#poseCount === 0) {
      warnings.push(
        this.#bodyCount === 0
          ? "Nobody is tracked in any frame, so there are no poses."
          : 'People are in view, but the options "follow" and "zone" chose none of them, so there are no poses.',
      );
    }
    return { floor: { source: this.#floor.source, plane: [x, y, z, w] }, warnings };
  }

  /** Returns the frames that are finished. With `live` and no `fps` those are the chunk's own. */
  push(chunk: FrameChunk): SolvedFrame[] {
    const survey = this.#survey;
    if (!survey || (!survey.hasBegun && chunk.ids.length === 0)) this.#solve(chunk);
    else if (survey.add(chunk)) this.#concludeSurvey(survey);
    return this.#finished();
  }

  /** Returns the frames that were held back for look-ahead. */
  finish(): SolvedFrame[] {
    if (this.#survey) this.#concludeSurvey(this.#survey);
    for (const member of this.#members) member.gone = true;
    this.#run(NO_BODIES);
    return this.#finished();
  }

  /** Changes a live pipeline from its next frame on. People keep their identities. */
  configure(rig: Rig, options: RetargetInput, rigByPerson: ReadonlyMap<string, Rig> = new Map()): void {
    const before = this.#settings, settings = resolveOptions(options);
    if (!before.live || !settings.live) throw new Error("Only a live Retargeter can be reconfigured.");
    const rigsBefore = this.#members.map((member) => this.#rigOf(member));
    this.#rig = rig;
    this.#rigByPerson = rigByPerson;
    this.#settings = settings;
    this.#kernels = kernelsFor(settings.backend);
    this.#people.choose(settings);

    if (settings.root !== before.root) this.#members = [];
    const sameKernels = (["solver", "raw", "mirror"] as const).every((name) => settings[name] === before[name]);
    this.#members.forEach((member, i) => {
      if (!sameKernels || this.#rigOf(member) !== rigsBefore[i]) member.performer.calibration.restart();
    });
  }

  /** The sensor's own joints in a live pipeline's last frame, placed as the poses are. */
  sensedSkeletons(): { id: string; joints: number[] }[] {
    const { bodies, seen } = this.#lastFrame;
    return seen.map(({ member, body }) => {
      const row = bodies.subarray(body * BODY_STRIDE), plan = this.#plan(this.#rigOf(member));
      return {
        id: member.id,
        joints: sensedJoints(row, this.#plane, member.performer.calibration, plan, this.#settings),
      };
    });
  }

  /** A live pipeline's last frame on the neutral humanoid, for scenes to blend. The next push overwrites the rows. */
  neutralPoses(): { id: string; row: Float32Array }[] {
    return this.#lastFrame.seen.map(({ member }) => ({ id: member.id, row: member.performer.neutral }));
  }

  #rigOf(member: Member): Rig {
    return this.#rigByPerson.get(member.id) ?? this.#rig;
  }

  #plan(rig: Rig): Plan {
    return planFor(rig, this.#settings.space, this.#settings.root === "in-place");
  }

  #concludeSurvey(survey: Survey): void {
    const { chunks, statures } = survey.conclude();
    this.#survey = undefined;
    this.#statures = statures;
    for (const chunk of chunks) this.#solve(chunk);
  }

  #solve(chunk: FrameChunk): void {
    const frames = chunk.times.length;
    for (let frame = 0; frame < frames; frame++) {
      this.#admit(chunk, frame);
      if ((frame + 1) % BLOCK_ROWS === 0 || frame + 1 === frames) this.#run(chunk.bodies);
    }
    this.#frameCount += frames;
    this.#bodyCount += chunk.ids.length;
  }

  /** Finds the floor and the people in one frame, and queues their rows. */
  #admit(chunk: FrameChunk, frame: number): void {
    const time = chunk.times[frame], floor = this.#floor;
    floor.observe(chunk, frame);
    // Queued rows keep their own plane, which seldom changes.
    const now = floor.plane, was = this.#plane;
    if (now[0] !== was[0] || now[1] !== was[1] || now[2] !== was[2] || now[3] !== was[3]) this.#plane = now.slice();
    for (const member of this.#members) member.gone ||= time - member.lastSeen > GONE_SECONDS;

    const sightings = this.#people.observe(chunk, frame, now);
    const poses = sightings.map(({ id, body }) => this.#member(id).promise(body, time, this.#plane));
    this.#waiting.push({ time, poses });
    this.#poseCount += poses.length;
    if (this.#settings.live && frame + 1 === chunk.times.length) {
      const seen = sightings.map(({ id, body }) => ({ member: this.#member(id), body }));
      this.#lastFrame = { bodies: chunk.bodies, seen };
    }
  }

  #member(id: string): Member {
    for (const member of this.#members) if (member.id === id && !member.gone) return member;
    // People in view together share an origin, and so keep their places among each other.
    if (this.#members.every((member) => member.gone)) {
      this.#origin = this.#settings.root === "sensor" ? { x: 0, z: 0 } : {};
    }
    const calibration = new RootCalibration(this.#statures.get(id) ?? new Stature(), this.#origin);
    const member = new Member(id, calibration, this.#withSource ? new SourceTap() : undefined);
    this.#statures.delete(id);
    this.#members.push(member);
    return member;
  }

  #run(bodies: Float32Array): void {
    for (const member of this.#members) {
      const rig = this.#rigOf(member), name = rig.name === this.#rig.name ? undefined : rig.name;
      member.run(bodies, this.#kernels, this.#plan(rig), name, this.#settings);
    }
    this.#members = this.#members.filter((member) => !member.gone);
  }

  #finished(): SolvedFrame[] {
    const waiting = this.#waiting,
      unfinished = waiting.findIndex(({ poses }) => poses.some((pose) => pose.bones === 0));
    const frames = waiting.splice(0, unfinished < 0 ? waiting.length : unfinished);
    return this.#resampler?.push(frames) ?? frames;
  }
}
