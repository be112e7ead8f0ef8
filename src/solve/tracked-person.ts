import type { Kernels } from "../kernels/kernels.ts";
import type { PoseChunk } from "../pose/chunk.ts";
import type { SolverSettings } from "./options.ts";
import { Performer } from "./performer.ts";
import type { RootCalibration } from "./root-calibration.ts";
import type { SourceTap } from "./source-tap.ts";

export interface SensedPoses extends PoseChunk {
  /** On request: the sensor's own skeleton for each pose, laid out as source-tap.ts says. */
  readonly sources?: readonly Float32Array[];
}

/** A person from their arrival until they have gone, with their rows that wait for the kernels. */
export class TrackedPerson {
  readonly id: string;
  readonly performer: Performer;
  lastSeen = 0;
  /** Set once the person has gone, when their last poses need wait no longer. */
  gone = false;

  readonly #tap: SourceTap | undefined;
  readonly #indices: number[] = [];
  readonly #times: number[] = [];
  readonly #planes: Float64Array[] = [];
  /** The times of all the rows whose poses are not finished. */
  readonly #unfinished: number[] = [];

  constructor(id: string, calibration: RootCalibration, tap?: SourceTap) {
    this.#tap = tap;
    this.id = id;
    this.performer = new Performer(calibration, tap);
  }

  /** Queues a row of the current chunk. */
  queue(index: number, time: number, plane: Float64Array): void {
    this.lastSeen = time;
    this.#indices.push(index);
    this.#times.push(time);
    this.#planes.push(plane);
    this.#unfinished.push(time);
  }

  /** Runs the queued rows of `bodies` through the kernels, and returns the poses that this finishes, if any. */
  solve(bodies: Float32Array, kernels: Kernels, settings: SolverSettings): SensedPoses | undefined {
    if (this.#indices.length === 0 && !(this.gone && this.#unfinished.length > 0)) return undefined;
    const queued = {
      bodies,
      count: this.#indices.length,
      indices: this.#indices,
      times: this.#times,
      planes: this.#planes,
    };
    const { rows, first, count, contacts, fingers } = this.performer.advance(kernels, settings, queued, this.gone);
    this.#indices.length = this.#times.length = this.#planes.length = 0;
    if (count === 0) return undefined;
    const sources = this.#tap?.finish(kernels.buffers(), first, count);
    return { id: this.id, times: this.#unfinished.splice(0, count), rows, first, count, contacts, fingers, sources };
  }
}
