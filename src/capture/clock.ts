import { option, PosewireError } from "../errors.ts";
import { SENSOR_RATE, type Stamp, type WarnOnce } from "./frame.ts";
import { orGive, type Reading, UNITS_PER_SECOND } from "./options.ts";

type TimeUnit = keyof typeof UNITS_PER_SECOND;

/** Seconds. Between the sensor's two rates, 30 Hz and 15 Hz in poor light. */
const USUAL_STEP = 0.045;
/** Seconds. A step between frames must fall in this range in some unit, or the unit cannot be told. */
const LIKELY_STEPS = [1 / 300, 0.6];
/** Seconds. Steps outside this range put a unit in doubt, even if the times' name gives it. */
const UNDOUBTED_STEPS = [1 / 250, 2];
/** Seconds. Another unit is taken in its place only if that makes the steps a sensor's usual ones. */
const MENDED_STEPS = [1 / 125, 0.25];
/** Seconds. No recording of a body has steps outside this range. */
const POSSIBLE_STEPS = [0.9e-3, 10];
/** Whole numbers that go up by no more than this are a count of frames. As milliseconds they would be 200 Hz. */
const MAX_COUNT_STEP = 5;
/** Seconds. With longer steps, a number that looks like a date is the ticks of a machine that has been on for days. */
const MAX_DATED_STEP = 60;
/** Seconds. A smaller step back is a frame out of order; a larger one is a clock that started again. */
const MAX_REORDERING = 0.25;
/** Seconds. Up to this, a step forward is a pause. Beyond it, the clock was set, and float32 would soon merge keys. */
export const MAX_PAUSE = 86_400;
/** Seconds. A longer pause is kept, but may be a change of time zone. */
const LONG_PAUSE = 3600;
/** Seconds. A clock has come back if it lands this near to where it was, and strayed for no longer. */
const MAX_RETURN = 1;
/** While the unit is unknown, a step of this many usual ones is a leap. */
const LEAP_STEPS = 1e6;
/** 2001 to 2100, in seconds since 1970. */
const EPOCH_RANGE = [1e9, 4.1e9];
/** No count of seconds is this large, whatever its field is called. */
export const MAX_SECONDS = 1e11;
/** A repeated frame is common; this many at one time are a clock that counts whole seconds, or has stopped. */
const MAX_REPEATS = 10;

const FRAMES_TO_LEARN_UNIT = 9;
/** Fewer steps than this may all be pauses. */
const MIN_STEPS_FOR_RATE = 3;

type Stamps = readonly (Stamp | undefined)[];
const NO_STAMPS: Stamps = [];

/** A stamp's value, and the time that it stands for. */
interface Anchor {
  readonly value: number;
  readonly unit: number;
  readonly time: number;
}

const stepsOf = (values: readonly number[]): number[] => values.slice(1).map((value, i) => value - values[i]);
const risingSteps = (values: readonly number[]): number[] =>
  stepsOf(values).filter((step) => step > 0).sort((a, b) => a - b);

function medianStep(values: readonly number[]): number | undefined {
  const steps = risingSteps(values);
  return steps[steps.length >> 1];
}

/** The first values that one clock wrote, since those after a leap may have another unit. One alone shows nothing. */
function firstRun(stamps: Stamps): number[] {
  const values = stamps.flatMap((stamp) => stamp ? [stamp.value] : []), steps = risingSteps(values);
  const leap = stepsOf(values).findIndex((step) => Math.abs(step) > LEAP_STEPS * steps[steps.length - 1 >> 1]);
  return leap < 0 ? values : leap > 0 ? values.slice(0, leap + 1) : firstRun(stamps.slice(1));
}

const isWithin = (value: number, [min, max]: readonly number[]): boolean => value > min && value < max;
const isLikelyStep = (seconds: number): boolean => isWithin(seconds, LIKELY_STEPS);

const unitName = (perSecond: number | undefined): TimeUnit | null =>
  (Object.keys(UNITS_PER_SECOND) as TimeUnit[]).find((name) => UNITS_PER_SECOND[name] === perSecond) ?? null;

function unitFromStep(step: number): number | undefined {
  const misfit = (unit: number): number => Math.abs(Math.log(step / unit / USUAL_STEP));
  const unit = Object.values<number>(UNITS_PER_SECOND).reduce((best, unit) =>
    misfit(unit) < misfit(best) ? unit : best
  );
  return isLikelyStep(step / unit) ? unit : undefined;
}

const unitFromDate = (value: number, step = 0): number | undefined =>
  [1e3, 1e6, 1e9].find((unit) =>
    value / unit > EPOCH_RANGE[0] && value / unit < EPOCH_RANGE[1] && step / unit < MAX_DATED_STEP
  );

const rounded = (seconds: number): number => Number(Math.abs(seconds).toPrecision(3));

export const leapWarning = (seconds: number, frame: number): string =>
  `Time leaps by ${rounded(seconds)} s at frame ${frame}, as when a clock is set. ` +
  "This and any later leap were closed, so the motion goes on with no pause.";

/** Turns the times that a source wrote into seconds that never decrease, and never leap. */
export class Clock {
  readonly #keepOrigin: boolean;
  readonly #warn: WarnOnce;
  readonly #options: Reading;
  #learntUnit: number | undefined;
  #learntStep: number | undefined;
  #hasLearnt = false;
  #hasJudgedRate = false;
  /** The unit that the times' name gives, and the one that their steps show. */
  #mendedUnit: { readonly stated: number; readonly actual: number } | undefined;
  #anchor: Anchor | undefined;
  /** The anchor before the last jump, for a clock that comes back. */
  #formerAnchor: Anchor | undefined;
  #last: number | undefined;
  #lastTimed = 0;
  #untimedSince = 0;
  #repeats = 0;

  constructor(keepOrigin: boolean, warn: WarnOnce, options: Reading = {}) {
    this.#options = options;
    this.#keepOrigin = keepOrigin;
    this.#warn = warn;
  }

  /** The unit of the last time that was used. */
  get unit(): TimeUnit | null {
    return unitName(this.#anchor?.unit);
  }

  /** How many of the stamps that follow this one `next` must see, unless the input ends first. Usually none. */
  lookAhead(stamp: Stamp | undefined): number {
    if (this.#mustLearn(stamp)) return FRAMES_TO_LEARN_UNIT - 1;
    if (!this.#anchor || !this.canUse(stamp)) return 0;
    if (this.#doubtsRate(stamp)) return FRAMES_TO_LEARN_UNIT - 1;
    const jump = Math.abs(this.#read(stamp, this.#anchor) - this.#last!);
    return jump <= MAX_REORDERING ? 0 : jump > MAX_PAUSE && !this.#statedUnit(stamp) ? FRAMES_TO_LEARN_UNIT - 1 : 1;
  }

  /** Whether `next` takes its time from this stamp. */
  canUse(stamp: Stamp | undefined): stamp is Stamp {
    return stamp !== undefined && !this.#options.inputRate && this.#unitOf(stamp) !== undefined;
  }

  /** The time of the next frame, whose index is `frame`. */
  next(stamp: Stamp | undefined, frame: number, ahead = NO_STAMPS): number {
    if (this.#mustLearn(stamp)) this.#learn(firstRun([stamp, ...ahead]), frame);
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
    if (this.#doubtsRate(stamp)) this.#judgeRate(stamp, frame, ahead);
    const origin = this.#keepOrigin ? stamp.value / this.#unitOf(stamp)! : 0;
    const time = this.#anchor
      ? this.#follow(stamp, frame, ahead)
      : this.#restart(stamp, last === undefined ? origin : last + 1 / SENSOR_RATE);
    this.#repeats = time === last ? this.#repeats + 1 : 0;
    if (this.#repeats === MAX_REPEATS) {
      const remedy = `Write finer times${orGive(this.#options, "inputRate")}`;
      this.#warn("stuck-clock", `Many frames up to frame ${frame} have the same time. ${remedy}.`);
    }
    this.#untimedSince = 0;
    this.#hasJudgedRate ||= time > this.#anchor!.time;
    return this.#last = this.#lastTimed = time;
  }

  #mustLearn(stamp: Stamp | undefined): boolean {
    return !this.#hasLearnt && stamp !== undefined && !this.#options.inputRate && !this.#unitOf(stamp);
  }

  /** Works out the unit of a field such as `timestamp`, from its size or else from its steps. */
  #learn(values: readonly number[], frame: number): void {
    const step = this.#learntStep = medianStep(values),
      isCount = step! <= MAX_COUNT_STEP && values.every(Number.isInteger);
    this.#learntUnit = unitFromDate(values[0], step) ??
      (step === undefined || isCount ? undefined : this.#unitFromStep(step, frame));
    this.#hasLearnt = this.#learntUnit !== undefined || step !== undefined;
    if (this.#learntUnit !== undefined || values.length < 2) return;
    // A count that skips is the sensor's own, and the frames between were not recorded.
    if (step! > 1) this.#learntUnit = SENSOR_RATE;
    const fault = step
      ? `The times go up by ${step}, like a count, so they were taken to count frames at ${SENSOR_RATE} Hz`
      : `Frames have the same timestamp, ${values[0]}, so the frames were taken as ${SENSOR_RATE} Hz`;
    const remedy = `If that is wrong, write times in seconds${orGive(this.#options, "inputRate", "timeUnit")}`;
    this.#warn("stuck-clock", `${fault}. ${remedy}.`);
  }

  /** Whether this stamp ends a recording's first step, and no sensor takes such steps. */
  #doubtsRate(stamp: Stamp): boolean {
    if (this.#hasJudgedRate || !this.#anchor || this.#keepOrigin || stamp.isCertain || this.#options.timeUnit) {
      return false;
    }
    const step = this.#read(stamp, this.#anchor) - this.#anchor.time;
    return step > 0 && !isWithin(step, UNDOUBTED_STEPS);
  }

  /** If the steps that follow are as odd, takes the unit in which they are usual, or refuses them. */
  #judgeRate(stamp: Stamp, frame: number, ahead: Stamps): void {
    this.#hasJudgedRate = true;
    const anchor = this.#anchor!, values = firstRun([{ ...stamp, value: anchor.value }, stamp, ...ahead]);
    const steps = values[0] === anchor.value ? risingSteps(values) : [];
    const step = steps[steps.length - 1 >> 1], seconds = step / anchor.unit;
    if (steps.length < MIN_STEPS_FOR_RATE || isWithin(seconds, UNDOUBTED_STEPS)) return;
    const fault = `From frame ${frame - 1} on, frames are ${rounded(seconds)} s apart, which is no sensor's rate`;
    const actual = stamp.isClock || !this.#statedUnit(stamp) ? undefined : unitFromStep(step);
    if (actual !== undefined && isWithin(step / actual, MENDED_STEPS)) {
      this.#mendedUnit = { stated: anchor.unit, actual };
      this.#anchor = { ...anchor, unit: actual };
      const remedy = this.#options.offersOptions ? ` If that is wrong, give the option ${option("timeUnit")}.` : "";
      const repair = `The times were read in ${unitName(actual)}, as ${rounded(actual / step)} Hz`;
      return this.#warn("time-unit-mended", `${fault}. ${repair}.${remedy}`);
    }
    const message = `${fault}. Correct the times${orGive(this.#options, "inputRate", "timeUnit")}.`;
    if (!isWithin(seconds, POSSIBLE_STEPS)) throw new PosewireError("ambiguous-time", message);
    if (seconds > 1) this.#warn("slow-clock", message);
  }

  /** After a leap, as from seconds since the start to milliseconds since 1970. */
  #learnAgain(values: readonly number[], frame: number): void {
    const step = medianStep(values);
    if (step === undefined || isLikelyStep(step / this.#learntUnit!)) return;
    // A slow recording's steps are unlikely in any unit, but they stay as they were.
    if (step < 3 * this.#learntStep! && step > this.#learntStep! / 3) return;
    this.#learntUnit = unitFromDate(values[0], step) ?? this.#unitFromStep(step, frame);
    this.#learntStep = step;
  }

  #unitFromStep(step: number, frame: number): number {
    const unit = unitFromStep(step);
    if (unit !== undefined) return unit;
    throw new PosewireError(
      "ambiguous-time",
      `From frame ${frame} on, times are ${Number(step.toPrecision(4))} apart, which is no likely rate in any unit. ` +
        `Put the unit in their name, as in time_ms${orGive(this.#options, "timeUnit", "inputRate")}.`,
    );
  }

  #statedUnit({ value, perSecond, isClock }: Stamp): number | undefined {
    const { timeUnit } = this.#options;
    if (timeUnit && !isClock) return UNITS_PER_SECOND[timeUnit];
    if (perSecond === undefined || Math.abs(value) / perSecond >= MAX_SECONDS) return undefined;
    return perSecond === this.#mendedUnit?.stated ? this.#mendedUnit.actual : perSecond;
  }

  #unitOf(stamp: Stamp): number | undefined {
    return this.#statedUnit(stamp) ?? this.#learntUnit;
  }

  /** The stamp's time, if the clock has run on since the anchor. */
  #read(stamp: Stamp, anchor: Anchor): number {
    const { value } = stamp, unit = this.#unitOf(stamp)!;
    // Gives back the source's own number, which the sums below may miss by a rounding.
    if (anchor.time === anchor.value / anchor.unit) return value / unit;
    if (unit !== anchor.unit) return anchor.time + value / unit - anchor.value / anchor.unit;
    const time = anchor.time + (value - anchor.value) / unit;
    // A double holds a date to a fifth of a microsecond.
    return stamp.isClock ? Math.round(time * 1e6) / 1e6 : time;
  }

  #restart(stamp: Stamp, time: number): number {
    this.#formerAnchor = this.#anchor;
    this.#anchor = { value: stamp.value, unit: this.#unitOf(stamp)!, time };
    return time;
  }

  /** The time of a stamp that is not the first. */
  #follow(stamp: Stamp, frame: number, ahead: Stamps): number {
    const anchor = this.#anchor!, last = this.#last!, time = this.#read(stamp, anchor), step = time - last;
    const isLeap = Math.abs(step) > MAX_PAUSE;
    if (!isLeap && this.#unitOf(stamp) !== anchor.unit) return this.#restart(stamp, last + 1 / SENSOR_RATE);
    if (step >= 0 && step <= MAX_REORDERING) return time;

    const isJump = Math.abs(step) > MAX_REORDERING;
    const mended = isJump ? this.#comeBack(stamp) ?? this.#passOver(step, frame, ahead[0]) : undefined;
    if (mended !== undefined) return mended;
    this.#warnOfStep(step, frame);
    if (isLeap) return this.#closeLeap(stamp, frame, ahead);
    return step > 0 ? time : isJump ? this.#restart(stamp, last + 1 / SENSOR_RATE) : last;
  }

  /** The stamp's time by the former anchor, if the frames since the last jump were a run of strays. */
  #comeBack(stamp: Stamp): number | undefined {
    const former = this.#formerAnchor, last = this.#last!;
    const time = former && last < this.#anchor!.time + MAX_RETURN ? this.#read(stamp, former) : NaN;
    if (!(time > last - MAX_REORDERING && time < last + MAX_RETURN)) return undefined;
    this.#anchor = former;
    this.#formerAnchor = undefined;
    return Math.max(time, last);
  }

  /** A time halfway between a frame's neighbours, if they agree with each other and not with it. */
  #passOver(step: number, frame: number, following: Stamp | undefined): number | undefined {
    const last = this.#last!, span = this.canUse(following) ? this.#read(following, this.#anchor!) - last : NaN;
    if (!(span >= 0 && span < Math.min(Math.abs(step) / 2, MAX_PAUSE))) return undefined;
    this.#warn(
      "stray-time",
      `The time of frame ${frame} is ${rounded(step)} s away from its neighbours'. Such frames were put between them.`,
    );
    return last + span / 2;
  }

  /** Takes the step that follows the leap for the leap itself, so that an even rate stays even. */
  #closeLeap(stamp: Stamp, frame: number, ahead: Stamps): number {
    if (!this.#statedUnit(stamp)) this.#learnAgain(firstRun([stamp, ...ahead]), frame);
    const step = ((ahead[0]?.value ?? NaN) - stamp.value) / this.#unitOf(stamp)!;
    return this.#restart(stamp, this.#last! + (isLikelyStep(step) ? step : 1 / SENSOR_RATE));
  }

  #warnOfStep(step: number, frame: number): void {
    const seconds = rounded(step);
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
