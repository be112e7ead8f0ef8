import { leapWarning, MAX_PAUSE } from "../capture/clock.ts";
import { SENSOR_RATE } from "../capture/frame.ts";
import { chunkFromFrames } from "../capture/read.ts";
import { listWarnings, parseOrRefuse, PosewireError, WarningSet, warningsOf } from "../errors.ts";
import type { PoseFrame, PoseHeader, PoseSummary } from "../retarget/document.ts";
import { retargetOptionsSchema } from "../retarget/options.ts";
import { Retargeter } from "../retarget/retargeter.ts";
import { toPoseFrame } from "../retarget/solved.ts";
import type { LiveOptions } from "./options.ts";
import { resolveRig } from "./rigs.ts";

const optionsSchema = retargetOptionsSchema.omit({ live: true, fps: true });
/** A show may run for weeks, and its warnings must not pile up. */
const MAX_WARNINGS = 20;

/** A frame in, a frame of poses out, looking only backward. Give each sensor its own. */
export class LiveRetargeter {
  /** The skeleton that the poses are for. */
  readonly header: PoseHeader;
  readonly #retargeter: Retargeter;
  readonly #warnings = new WarningSet();
  #frames = 0;
  #time: number | undefined;
  /** Our time minus the frames' own; undefined after a frame that had none. */
  #offset: number | undefined;

  constructor({ rig, ...options }: LiveOptions = {}) {
    const settings = parseOrRefuse(optionsSchema, options, "invalid-option", "option");
    this.#retargeter = new Retargeter(resolveRig(rig).rig, { ...settings, live: true });
    this.header = structuredClone(this.#retargeter.header);
  }

  /** The floor and the warnings so far. */
  get summary(): PoseSummary {
    const { summary } = this.#retargeter;
    return { ...summary, ...listWarnings([...this.#warnings.all, ...warningsOf(summary)]) };
  }

  /**
   * Takes one parsed frame, such as kinect2's `bodyFrame`. Times start at 0 and keep the intervals of the frames' own
   * `time`, in seconds; a frame without one, from the past or over a day ahead follows 1/30 s after the last. A refused
   * frame changes nothing.
   */
  push(frame: object): PoseFrame {
    const onWarning = (message: string, code: string): void => this.#warn(code, message);
    const chunk = chunkFromFrames(frame, { keepClock: true, onWarning }), { length } = chunk.times;
    if (length !== 1) {
      throw new PosewireError("invalid-frame", `push() takes one frame and was given ${length}: call it for each.`);
    }
    const times = Float64Array.of(this.#advance(chunk.origins[0].timed ? chunk.times[0] : undefined));
    this.#frames++;
    return toPoseFrame(this.#retargeter.push({ ...chunk, times })[0]);
  }

  #warn(code: string, message: string): void {
    if (this.#warnings.all.length < MAX_WARNINGS) this.#warnings.add({ code, message });
  }

  #advance(own: number | undefined): number {
    const last = this.#time, offset = this.#offset;
    const time = own === undefined || offset === undefined ? NaN : own + offset, step = time - last!;
    if (step >= 0 && step <= MAX_PAUSE) return this.#time = time;
    if (step > MAX_PAUSE) this.#warn("time-leap", leapWarning(step, this.#frames));
    this.#time = last === undefined ? 0 : last + 1 / SENSOR_RATE;
    this.#offset = own === undefined ? undefined : this.#time - own;
    return this.#time;
  }
}
