import { SENSOR_RATE, type Stamp, type WarnOnce } from "./frame.ts";
import { orGive, type Reading } from "./options.ts";
import { isDoubtfulStep, isLikelyStep, roughly, type Stamps, type TimeUnit, TimeUnits, unitName } from "./time-unit.ts";

/** Seconds. A smaller step back is a frame out of order; a larger one is a clock that started again. */
const MAX_REORDERING = 0.25;
/** Seconds. Up to this, a step forward is a pause. Beyond it, the clock was set, and float32 would soon merge keys. */
export const MAX_PAUSE = 86_400;
/** Seconds. A longer pause is kept, but may be a change of time zone. */
const LONG_PAUSE = 3600;
/** Seconds. A clock has come back if it lands this near to where it was, and strayed for no longer. */
const MAX_RETURN = 1;
/** A repeated frame is common; this many at one time are a clock that counts whole seconds, or has stopped. */
const MAX_REPEATS = 10;
/** How many more stamps it takes to tell a stamp's unit. */
const STAMPS_FOR_UNIT = 8;

const NO_STAMPS: Stamps = [];

/** A stamp's value, its units in a second, and the time in seconds that it stands for. */
interface Anchor {
  readonly value: number;
  readonly unit: number;
  readonly time: number;
}

export const leapWarning = (seconds: number, frame: number): string =>
  `Time leaps by ${roughly(seconds)} s at frame ${frame}, as when a clock is set. ` +
  "This and any later leap were closed, so the motion goes on with no pause.";

/** Turns the times that a source wrote into seconds that never decrease, and never leap. */
export class Clock {
  readonly #keepOrigin: boolean;
  readonly #warn: WarnOnce;
  readonly #options: Reading;
  readonly #units: TimeUnits;
  /** Whether the first step is still to come, which may put the unit in doubt. */
  #awaitsFirstStep = true;
  #anchor: Anchor | undefined;
  /** The anchor before the last jump, for a clock that comes back. */
  #formerAnchor: Anchor | undefined;
  /** Seconds: the time of the last frame, and of the last that had a stamp. */
  #last: number | undefined;
  #lastTimed = 0;
  #untimedSince = 0;
  #repeats = 0;

  /** Without `keepOrigin`, the first frame is at 0 s. */
  constructor(keepOrigin: boolean, warn: WarnOnce, options: Reading = {}) {
    this.#options = options;
    this.#keepOrigin = keepOrigin;
    this.#warn = warn;
    this.#units = new TimeUnits(options, warn);
  }

  /** The unit of the last time that was used. */
  get unit(): TimeUnit | null {
    return unitName(this.#anchor?.unit);
  }

  /** How many of the stamps that follow this one `next` must see, unless the input ends first. Usually none. */
  lookAhead(stamp: Stamp | undefined): number {
    if (this.#units.mustLearn(stamp)) return STAMPS_FOR_UNIT;
    if (!this.#anchor || !this.canUse(stamp)) return 0;
    if (this.#doubtsRate(stamp)) return STAMPS_FOR_UNIT;
    const jump = Math.abs(this.#timeOf(stamp, this.#anchor) - this.#last!);
    if (jump <= MAX_REORDERING) return 0;
    // A leap may change the unit. For any other jump, the next stamp shows whether this one is a stray.
    return jump > MAX_PAUSE && !this.#units.stated(stamp) ? STAMPS_FOR_UNIT : 1;
  }

  /** Whether `next` takes its time from this stamp. */
  canUse(stamp: Stamp | undefined): stamp is Stamp {
    return stamp !== undefined && !this.#options.inputRate && this.#units.of(stamp) !== undefined;
  }

  /** The time of the next frame, whose index is `frame`. */
  next(stamp: Stamp | undefined, frame: number, ahead = NO_STAMPS): number {
    if (this.#units.mustLearn(stamp)) this.#units.learn([stamp, ...ahead], frame);
    if (!this.#keepOrigin && frame > 0 && this.canUse(stamp) !== (this.#anchor !== undefined)) {
      const untimed = this.#anchor ? frame : frame - 1;
      this.#warn(
        "untimed-frames",
        `Frame ${untimed} has no time, though others do. Such frames take 1/${SENSOR_RATE} s each.`,
      );
    }
    const last = this.#last;
    if (!this.canUse(stamp)) {
      // Counted, not summed, so that frame 30 is at exactly 1 s.
      if (last !== undefined) this.#untimedSince++;
      return this.#last = this.#lastTimed + this.#untimedSince / (this.#options.inputRate ?? SENSOR_RATE);
    }
    if (this.#doubtsRate(stamp)) {
      this.#awaitsFirstStep = false;
      this.#anchor = { ...this.#anchor!, unit: this.#units.review(this.#anchor!, stamp, ahead, frame) };
    }
    const origin = this.#keepOrigin ? stamp.value / this.#units.of(stamp)! : 0;
    const time = this.#anchor
      ? this.#follow(stamp, frame, ahead)
      : this.#restart(stamp, last === undefined ? origin : last + 1 / SENSOR_RATE);
    this.#repeats = time === last ? this.#repeats + 1 : 0;
    if (this.#repeats === MAX_REPEATS) {
      const remedy = `Write finer times${orGive(this.#options, "inputRate")}`;
      this.#warn("stuck-clock", `Many frames up to frame ${frame} have the same time. ${remedy}.`);
    }
    this.#untimedSince = 0;
    if (time > this.#anchor!.time) this.#awaitsFirstStep = false;
    return this.#last = this.#lastTimed = time;
  }

  /** Whether this stamp ends a recording's first step, and no sensor takes such steps. */
  #doubtsRate(stamp: Stamp): boolean {
    if (!this.#awaitsFirstStep || !this.#anchor || this.#keepOrigin || stamp.isCertain || this.#options.timeUnit) {
      return false;
    }
    return isDoubtfulStep(this.#timeOf(stamp, this.#anchor) - this.#anchor.time);
  }

  /** The stamp's time, if the clock has run on since the anchor. */
  #timeOf(stamp: Stamp, anchor: Anchor): number {
    const { value } = stamp, unit = this.#units.of(stamp)!;
    // Gives back the source's own number, which the sums below may miss by a rounding.
    if (anchor.time === anchor.value / anchor.unit) return value / unit;
    if (unit !== anchor.unit) return anchor.time + value / unit - anchor.value / anchor.unit;
    const time = anchor.time + (value - anchor.value) / unit;
    // A double holds a date to a fifth of a microsecond.
    return stamp.isClock ? Math.round(time * 1e6) / 1e6 : time;
  }

  /** Makes this stamp the anchor, standing for `time`. */
  #restart(stamp: Stamp, time: number): number {
    this.#formerAnchor = this.#anchor;
    this.#anchor = { value: stamp.value, unit: this.#units.of(stamp)!, time };
    return time;
  }

  /** The time of a stamp that is not the first. */
  #follow(stamp: Stamp, frame: number, ahead: Stamps): number {
    const anchor = this.#anchor!, last = this.#last!, time = this.#timeOf(stamp, anchor), step = time - last;
    const isLeap = Math.abs(step) > MAX_PAUSE;
    if (!isLeap && this.#units.of(stamp) !== anchor.unit) return this.#restart(stamp, last + 1 / SENSOR_RATE);
    if (step >= 0 && step <= MAX_REORDERING) return time;

    const isJump = Math.abs(step) > MAX_REORDERING;
    const mended = isJump ? this.#comeBack(stamp) ?? this.#interpolateStray(step, frame, ahead[0]) : undefined;
    if (mended !== undefined) return mended;
    this.#warnOfStep(step, frame);
    if (isLeap) return this.#closeLeap(stamp, frame, ahead);
    if (step > 0) return time;
    return isJump ? this.#restart(stamp, last + 1 / SENSOR_RATE) : last;
  }

  /** The stamp's time by the former anchor, if the frames since the last jump were a run of strays. */
  #comeBack(stamp: Stamp): number | undefined {
    const former = this.#formerAnchor, last = this.#last!;
    const time = former && last < this.#anchor!.time + MAX_RETURN ? this.#timeOf(stamp, former) : NaN;
    if (!(time > last - MAX_REORDERING && time < last + MAX_RETURN)) return undefined;
    this.#anchor = former;
    this.#formerAnchor = undefined;
    return Math.max(time, last);
  }

  /** A time halfway between a frame's neighbours, if they agree with each other and not with it. */
  #interpolateStray(step: number, frame: number, following: Stamp | undefined): number | undefined {
    const last = this.#last!, span = this.canUse(following) ? this.#timeOf(following, this.#anchor!) - last : NaN;
    if (!(span >= 0 && span < Math.min(Math.abs(step) / 2, MAX_PAUSE))) return undefined;
    this.#warn(
      "stray-time",
      `The time of frame ${frame} is ${roughly(step)} s away from its neighbours'. Such frames were put between them.`,
    );
    return last + span / 2;
  }

  /** Takes the step that follows the leap for the leap itself, so that an even rate stays even. */
  #closeLeap(stamp: Stamp, frame: number, ahead: Stamps): number {
    if (!this.#units.stated(stamp)) this.#units.learnAgain([stamp, ...ahead], frame);
    const step = ((ahead[0]?.value ?? NaN) - stamp.value) / this.#units.of(stamp)!;
    return this.#restart(stamp, this.#last! + (isLikelyStep(step) ? step : 1 / SENSOR_RATE));
  }

  #warnOfStep(step: number, frame: number): void {
    const seconds = roughly(step);
    if (step < 0) {
      const repair = "The frames were kept in their order and their times repaired";
      this.#warn("time-backward", `Time goes back by ${seconds} s at frame ${frame}. ${repair}.`);
    } else if (step > MAX_PAUSE) this.#warn("time-leap", leapWarning(step, frame));
    else if (frame === 1 && step > 10) {
      const remedy = `If that is wrong, write the times in seconds${orGive(this.#options, "timeUnit")}`;
      this.#warn("slow-clock", `The first two frames are ${seconds} s apart. ${remedy}.`);
    } else if (step >= LONG_PAUSE) {
      const remedy = `If the clock was set instead, correct the times${orGive(this.#options, "inputRate")}`;
      this.#warn("long-pause", `There is a pause of ${seconds} s before frame ${frame}, which was kept. ${remedy}.`);
    }
  }
}
