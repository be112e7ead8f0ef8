import { parseOrRefuse } from "../errors.ts";
import type { PoseFrame, PoseHeader, PoseSummary } from "../retarget/document.ts";
import { retargetOptionsSchema } from "../retarget/options.ts";
import { Retargeter } from "../retarget/retargeter.ts";
import { toPoseFrame } from "../retarget/solved.ts";
import { LiveFrames } from "./live-frames.ts";
import type { LiveOptions } from "./options.ts";
import { resolveRig } from "./rigs.ts";

const optionsSchema = retargetOptionsSchema.omit({ live: true, fps: true });

/** A frame in, a frame of poses out, looking only backward. Give each sensor its own. */
export class LiveRetargeter {
  /** The skeleton that the poses are for. */
  readonly header: PoseHeader;
  readonly #retargeter: Retargeter;
  readonly #frames = new LiveFrames();

  constructor({ rig, ...options }: LiveOptions = {}) {
    const settings = parseOrRefuse(optionsSchema, options, "invalid-option", "option");
    this.#retargeter = new Retargeter(resolveRig(rig).rig, { ...settings, live: true });
    this.header = structuredClone(this.#retargeter.header);
  }

  /** The floor and the warnings so far. */
  get summary(): PoseSummary {
    return this.#frames.addWarnings(this.#retargeter.summary);
  }

  /**
   * Takes one parsed frame, such as kinect2's `bodyFrame`. Times start at 0 and keep the intervals of the frames' own
   * `time`, in seconds; a frame without one, from the past or over a day ahead follows 1/30 s after the last. A refused
   * frame changes nothing.
   */
  push(frame: object): PoseFrame {
    return toPoseFrame(this.#retargeter.push(this.#frames.read(frame))[0]);
  }
}
