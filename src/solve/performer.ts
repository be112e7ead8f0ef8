// One person's way through the kernels, from body rows to neutral poses. All that outlives a job is here, in ordinary
// arrays, so any number of people share one set of kernel buffers.
import { BODY_STRIDE } from "../kernels/body-layout.ts";
import { STANCE_LENGTH } from "../kernels/feet-layout.ts";
import type { Buffers, Kernels } from "../kernels/kernels.ts";
import * as L from "../kernels/layout.ts";
import { DRIFT_REACH, WIDE_REACH } from "../kernels/tuning.ts";
import type { Contacts, PoseRows } from "../pose/chunk.ts";
import { senseFaces, turnHeads } from "./head-turn.ts";
import type { SolverSettings } from "./options.ts";
import { RestingLegs } from "./resting-legs.ts";
import type { RootCalibration } from "./root-calibration.ts";
import type { SourceTap } from "./source-tap.ts";

type FilterSettings = Pick<SolverSettings, "solver" | "raw" | "live" | "mirror" | "smoothing" | "body">;

/** Up to a block of one person's rows, in time order. */
export interface BodyRows {
  readonly bodies: Float32Array;
  readonly count: number;
  /** Per row: its index in `bodies`, its time, and its floor plane. */
  readonly indices: ArrayLike<number>;
  readonly times: ArrayLike<number>;
  readonly planes: readonly Float64Array[];
}

const NOTHING = new Float32Array(0);

export class Performer {
  readonly calibration: RootCalibration;
  readonly #tap: SourceTap | undefined;
  readonly #latest = new Float32Array(L.POSE_STRIDE);
  #contacts: Contacts = "sensed";
  readonly #state = new Float32Array(L.STATE_LENGTH);
  readonly #stance = new Float32Array(STANCE_LENGTH);
  readonly #restingLegs = new RestingLegs();
  /** Look-ahead keeps `held` rows of samples between jobs. The first `past` are finished, and serve only as neighbours. */
  #samples = NOTHING;
  #poses = NOTHING;
  #held = 0;
  #past = 0;

  constructor(calibration: RootCalibration, tap?: SourceTap) {
    this.calibration = calibration;
    this.#tap = tap;
  }

  /** Live only: the last pose, as it was before the fitter had it. */
  get latest(): PoseRows {
    return { rows: this.#latest, first: 0, count: 1, contacts: this.#contacts, fingers: "curls" };
  }

  /** Takes more rows, and returns every pose that can be finished: all of them, if these rows are the `last`. */
  advance(kernels: Kernels, settings: FilterSettings, rows: BodyRows, last: boolean): PoseRows {
    const { solver, raw, live, mirror, smoothing } = settings, contacts = this.#contacts = raw ? "raw" : "sensed";
    const buffers = kernels.buffers(), held = this.#held, total = held + rows.count, first = this.#past;
    const seesFace = this.calibration.sensor.face !== undefined, filtered = !raw || solver === "stable" || seesFace;
    if (filtered) buffers.state.set(this.#state);
    if (held > 0) this.#restoreHeld(buffers);
    this.#load(buffers, rows, raw);
    if (seesFace) senseFaces(buffers, rows.count);
    this.#tap?.sense(rows, buffers);

    if (solver === "orientation") kernels.solveOrientations(held, rows.count);
    if (filtered) kernels.rejectOutliers(held, rows.count, raw);

    const looksAhead = !raw && !live, reach = Math.max(smoothing * WIDE_REACH, DRIFT_REACH) + 0.001;
    const end = looksAhead && !last ? Math.max(first, rowsBack(buffers.samples, total - 1, reach) + 1) : total;
    const count = end - first;
    if (looksAhead) kernels.smoothAhead(first, count, total, smoothing);
    else if (!raw) kernels.smoothLive(first, count, smoothing);

    if (solver === "stable") kernels.solve(first, count, raw);
    else if (!raw) kernels.aim(first, count);
    if (seesFace) turnHeads(raw ? buffers.samples : buffers.smoothed, buffers.poses, first, count);
    if (!raw) {
      buffers.stance.set(this.#stance);
      kernels.findContacts(first, count);
      this.#stance.set(buffers.stance);
    }
    if (settings.body === "upper") this.#restingLegs.apply(buffers.poses, first, count);
    if (mirror) kernels.mirror(first, count);
    if (live && count > 0) this.#latest.set(buffers.poses.subarray((end - 1) * L.POSE_STRIDE, end * L.POSE_STRIDE));

    if (filtered) this.#state.set(buffers.state);
    if (looksAhead && !last) {
      this.#hold(buffers, Math.max(rowsBack(buffers.samples, end, reach), 0), end, total, solver === "orientation");
    }
    return { rows: buffers.poses, first, count, contacts, fingers: "curls" };
  }

  #load({ bodies, transforms }: Buffers, rows: BodyRows, raw: boolean): void {
    const { indices, count } = rows;
    // One copy per run of neighbouring rows: a lone person's block is a single run.
    for (let from = 0, to = 1; from < count; from = to++) {
      while (to < count && indices[to] === indices[to - 1] + 1) to++;
      const run = rows.bodies.subarray(indices[from] * BODY_STRIDE, (indices[to - 1] + 1) * BODY_STRIDE);
      bodies.set(run, from * BODY_STRIDE);
    }
    for (let row = 0; row < count; row++) {
      this.calibration.writeTransform(
        bodies,
        row * BODY_STRIDE,
        rows.times[row],
        rows.planes[row],
        raw,
        transforms,
        row * L.TRANSFORM_STRIDE,
      );
    }
  }

  #restoreHeld({ samples, poses }: Buffers): void {
    samples.set(this.#samples.subarray(0, this.#held * L.SAMPLE_STRIDE));
    poses.set(this.#poses.subarray(0, this.#held * L.POSE_STRIDE));
  }

  #hold({ samples, poses }: Buffers, from: number, end: number, total: number, withPoses: boolean): void {
    this.#samples = copyInto(this.#samples, samples.subarray(from * L.SAMPLE_STRIDE, total * L.SAMPLE_STRIDE));
    if (withPoses) this.#poses = copyInto(this.#poses, poses.subarray(from * L.POSE_STRIDE, total * L.POSE_STRIDE));
    this.#held = total - from;
    this.#past = end - from;
  }
}

/** Returns `buffer` with `values` at its start, or a new array if they do not fit. */
function copyInto(buffer: Float32Array<ArrayBuffer>, values: Float32Array): Float32Array<ArrayBuffer> {
  if (values.length > buffer.length) return values.slice();
  buffer.set(values);
  return buffer;
}

/** The latest row that is `seconds`, or a whole reach of rows, before `row`; −1 if there is none. */
function rowsBack(samples: Float32Array, row: number, seconds: number): number {
  const furthest = Math.max(row - L.REACH_ROWS, -1);
  for (; row > furthest && seconds > 0; row--) seconds -= samples[row * L.SAMPLE_STRIDE + L.ROW_CLOCK];
  return row;
}
