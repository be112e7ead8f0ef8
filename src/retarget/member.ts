import type { Kernels } from "../kernels/kernels.ts";
import { FITTED_ROTATIONS } from "../kernels/layout.ts";
import type { Plan } from "../rig/plan.ts";
import type { RetargetSettings } from "./options.ts";
import { Performer } from "./performer.ts";
import type { RootCalibration } from "../solve/root-calibration.ts";
import type { SolvedPose } from "./solved.ts";
import type { SourceTap } from "./source-tap.ts";

/** A pose that has its place in a frame. It has no bones until the kernels have run. */
export type PromisedPose = { -readonly [Key in keyof SolvedPose]: SolvedPose[Key] };

const NOTHING = new Float32Array(0);
/** Floats. Live poses are cut from arrays of this size, so that a frame seldom needs one of its own. */
const SLAB_LENGTH = 16384;

/** A person being posed: the rows that wait for the kernels, and the poses promised for them. */
export class Member {
  readonly id: string;
  readonly performer: Performer;
  lastSeen = 0;
  /** Set once the person has gone, when their last poses need wait no longer. */
  gone = false;

  readonly #tap: SourceTap | undefined;
  readonly #indices: number[] = [];
  readonly #times: number[] = [];
  readonly #planes: Float64Array[] = [];
  readonly #promised: PromisedPose[] = [];
  #slab = NOTHING;
  #slabUsed = 0;

  constructor(id: string, calibration: RootCalibration, tap?: SourceTap) {
    this.#tap = tap;
    this.id = id;
    this.performer = new Performer(calibration);
  }

  /** Queues a row of the current chunk. */
  promise(index: number, time: number, plane: Float64Array): PromisedPose {
    const pose = { id: this.id, rig: undefined, values: NOTHING, at: 0, bones: 0 };
    this.lastSeen = time;
    this.#indices.push(index);
    this.#times.push(time);
    this.#planes.push(plane);
    this.#promised.push(pose);
    return pose;
  }

  /** Runs the queued rows of `bodies` through the kernels. `rig` names the plan's rig, unless it is the default. */
  run(bodies: Float32Array, kernels: Kernels, plan: Plan, rig: string | undefined, settings: RetargetSettings): void {
    const count = this.#indices.length, bones = plan.animated.length, stride = FITTED_ROTATIONS + 4 * bones;
    if (count === 0 && !(this.gone && this.#promised.length > 0)) return;
    const deliver = (fitted: Float32Array, finished: number, sources?: Float32Array[]): void => {
      const start = this.#keep(fitted.subarray(0, finished * stride));
      this.#promised.splice(0, finished).forEach((pose, row) => {
        pose.rig = rig;
        pose.values = this.#slab;
        pose.at = start + row * stride;
        pose.bones = bones;
        if (sources) pose.source = sources[row];
      });
    };
    const rows = { bodies, count, indices: this.#indices, times: this.#times, planes: this.#planes };
    this.performer.advance({ kernels, plan, settings, tap: this.#tap, deliver }, rows, this.gone);
    this.#indices.length = this.#times.length = this.#planes.length = 0;
  }

  /** Copies `values` into the slab and returns where they start. */
  #keep(values: Float32Array): number {
    if (this.#slabUsed + values.length > this.#slab.length) {
      this.#slab = new Float32Array(Math.max(values.length, SLAB_LENGTH));
      this.#slabUsed = 0;
    }
    this.#slab.set(values, this.#slabUsed);
    return (this.#slabUsed += values.length) - values.length;
  }
}
