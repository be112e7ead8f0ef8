import { PosewireError } from "../errors.ts";
import { SENSOR_RATE, type Stamp, type WarnOnce } from "./frame.ts";
import { type InputOptions, UNITS_PER_SECOND } from "./options.ts";

type TimeUnit = keyof typeof UNITS_PER_SECOND;

/** Seconds. Between the sensor's two rates, 30 Hz and 15 Hz in poor light. */
const USUAL_STEP = 0.045;
/** Seconds. A step between frames must fall in this range in some unit, or the unit cannot be told. */
const LIKELY_STEPS = [1 / 300, 0.6];
/** Seconds. With longer steps, a number that looks like a date is the ticks of a machine that has been on for days. */
const MAX_DATED_STEP = 60;
/** Seconds. A smaller step back is a frame out of order; a larger one is a clock that started again. */
const MAX_REORDERING = 0.25;
/** 2001 to 2100, in seconds since 1970. */
const EPOCH_RANGE = [1e9, 4.1e9];
/** No count of seconds is this large, whatever its field is called. */
export const MAX_SECONDS = 1e11;
/** A repeated frame is common; this many at one time are a clock that counts whole seconds, or has stopped. */
const MAX_REPEATS = 10;

/** How many frames `Clock.learn` wants to see. */
export const FRAMES_TO_LEARN_UNIT = 9;

function medianStep(values: readonly number[]): number | undefined {
  const steps = values.slice(1).map((value, i) => value - values[i]).filter((step) => step > 0).sort((a, b) => a - b);
  return steps[steps.length >> 1];
}

function unitFromStep(step: number): number {
  const misfit = (unit: number): number => Math.abs(Math.log(step / unit / USUAL_STEP));
  const unit = Object.values<number>(UNITS_PER_SECOND).reduce((best, unit) =>
    misfit(unit) < misfit(best) ? unit : best
  );
  if (step / unit > LIKELY_STEPS[0] && step / unit < LIKELY_STEPS[1]) return unit;
  throw new PosewireError(
    "ambiguous-time",
    `The first frames' times are ${Number(step.toPrecision(4))} apart, which is no likely rate in any unit. ` +
      "Name the unit with --time-unit, or set the times aside with --input-rate.",
  );
}

const unitFromDate = (value: number): number | undefined =>
  [1e3, 1e6, 1e9].find((unit) => value / unit > EPOCH_RANGE[0] && value / unit < EPOCH_RANGE[1]);

/** Turns the times that a source wrote into seconds that never decrease. */
export class Clock {
  readonly #keepOrigin: boolean;
  readonly #warn: WarnOnce;
  readonly #options: InputOptions;
  #learntUnit: number | undefined;
  #hasLearnt = false;
  /** A stamp's value, and the time that it stands for. */
  #anchor: { value: number; unit: number; time: number } | undefined;
  #last: number | undefined;
  #lastTimed = 0;
  #untimedSince = 0;
  #repeats = 0;

  constructor(keepOrigin: boolean, warn: WarnOnce, options: InputOptions = {}) {
    this.#options = options;
    this.#keepOrigin = keepOrigin;
    this.#warn = warn;
  }

  /** The unit of the last time that was used. */
  get unit(): TimeUnit | null {
    const names = Object.keys(UNITS_PER_SECOND) as TimeUnit[];
    return names.find((name) => UNITS_PER_SECOND[name] === this.#anchor?.unit) ?? null;
  }

  /** Whether `learn` must see the frames from this one on before it can be timed. */
  mustLearn(stamp: Stamp | undefined): boolean {
    return !this.#hasLearnt && stamp !== undefined && !this.#options.inputRate && !this.#unitOf(stamp);
  }

  /** Works out the unit of a field such as `timestamp`, from its steps or else from its size. */
  learn(stamps: readonly (Stamp | undefined)[]): void {
    const values = stamps.flatMap((stamp) => stamp ? [stamp.value] : []);
    const step = medianStep(values), dated = unitFromDate(values[0]);
    if (dated && (step ?? 0) / dated < MAX_DATED_STEP) this.#learntUnit = dated;
    else if (step !== undefined && (step !== 1 || !values.every(Number.isInteger))) {
      this.#learntUnit = unitFromStep(step);
    }
    this.#hasLearnt = this.#learntUnit !== undefined || step !== undefined;
    if (this.#learntUnit !== undefined || values.length < 2) return;
    const fault = step ? "The times go up by 1, like a count" : `Frames have the same timestamp, ${values[0]}`;
    this.#warn(
      "stuck-clock",
      `${fault}, so the frames were taken as ${SENSOR_RATE} Hz. If that is wrong, give --input-rate or --time-unit.`,
    );
  }

  #unitOf({ value, perSecond, isClock }: Stamp): number | undefined {
    const { timeUnit } = this.#options;
    if (timeUnit && !isClock) return UNITS_PER_SECOND[timeUnit];
    return perSecond !== undefined && Math.abs(value) / perSecond < MAX_SECONDS ? perSecond : this.#learntUnit;
  }

  /** Whether `next` will take its time from this stamp. */
  canUse(stamp: Stamp | undefined): stamp is Stamp {
    return stamp !== undefined && !this.#options.inputRate && this.#unitOf(stamp) !== undefined;
  }

  /** The time of the next frame, whose index is `frame`. */
  next(stamp: Stamp | undefined, frame: number): number {
    if (!this.#keepOrigin && frame > 0 && this.canUse(stamp) !== (this.#anchor !== undefined)) {
      const untimed = this.#anchor ? frame : frame - 1;
      this.#warn(
        "untimed",
        `Frame ${untimed} has no time, though others do. Such frames take 1/${SENSOR_RATE} s each.`,
      );
    }
    if (!this.canUse(stamp)) {
      // Counted, not summed, so that frame 30 is at exactly 1 s.
      if (this.#last !== undefined) this.#untimedSince++;
      return this.#last = this.#lastTimed + this.#untimedSince / (this.#options.inputRate ?? SENSOR_RATE);
    }
    const { value } = stamp, unit = this.#unitOf(stamp)!, last = this.#last;
    const following = last === undefined ? (this.#keepOrigin ? value / unit : 0) : last + 1 / SENSOR_RATE;
    if (this.#anchor?.unit !== unit) this.#anchor = { value, unit, time: following };
    let time = this.#anchor.time + (value - this.#anchor.value) / unit;
    // A double holds a date to a fifth of a microsecond.
    if (stamp.isClock) time = Math.round(time * 1e6) / 1e6;
    // Gives back the source's own number, which the sum above may miss by a rounding.
    if (this.#anchor.time === this.#anchor.value / unit) time = value / unit;

    if (last !== undefined && time < last) {
      this.#warn(
        "time-backward",
        `Time goes back by ${Number((last - time).toPrecision(3))} s at frame ${frame}. ` +
          "The frames were kept in their order and their times repaired.",
      );
      if (last - time > MAX_REORDERING) this.#anchor = { value, unit, time: time = following };
      else time = last;
    }
    if (frame === 1 && last !== undefined && time - last > 10) {
      const gap = Number((time - last).toPrecision(3));
      this.#warn("slow-clock", `The first two frames are ${gap} s apart. If that is wrong, give --time-unit.`);
    }
    this.#repeats = time === last ? this.#repeats + 1 : 0;
    if (this.#repeats === MAX_REPEATS) {
      this.#warn(
        "stuck-clock",
        `Many frames up to frame ${frame} have the same time. Give finer times, or set them aside with --input-rate.`,
      );
    }
    this.#untimedSince = 0;
    return this.#last = this.#lastTimed = time;
  }
}
