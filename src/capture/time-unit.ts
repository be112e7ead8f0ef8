// The unit of a recording's times: from an option, from their name, or else from their size and their steps.
import { option, PosewireError } from "../errors.ts";
import { SENSOR_RATE, type Stamp, type WarnOnce } from "./frame.ts";
import { orGive, type Reading, UNITS_PER_SECOND } from "./options.ts";

export type TimeUnit = keyof typeof UNITS_PER_SECOND;
/** Those of consecutive frames. A frame may have none. */
export type Stamps = readonly (Stamp | undefined)[];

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
/** While the unit is unknown, a step of this many usual ones is a leap. */
const LEAP_STEPS = 1e6;
/** 2001 to 2100, in seconds since 1970. */
const EPOCH_RANGE = [1e9, 4.1e9];
/** No count of seconds is this large, whatever its field is called. */
export const MAX_SECONDS = 1e11;
/** Fewer steps than this may all be pauses. */
const MIN_STEPS_FOR_RATE = 3;

const isWithin = (value: number, [min, max]: readonly number[]): boolean => value > min && value < max;
export const isLikelyStep = (seconds: number): boolean => isWithin(seconds, LIKELY_STEPS);
export const isDoubtfulStep = (seconds: number): boolean => seconds > 0 && !isWithin(seconds, UNDOUBTED_STEPS);

/** The size of a number to three figures, for a message. */
export const roughly = (value: number): number => Number(Math.abs(value).toPrecision(3));

export const unitName = (perSecond: number | undefined): TimeUnit | null =>
  (Object.keys(UNITS_PER_SECOND) as TimeUnit[]).find((name) => UNITS_PER_SECOND[name] === perSecond) ?? null;

const stepsOf = (values: readonly number[]): number[] => values.slice(1).map((value, i) => value - values[i]);
/** The steps forward, shortest first. */
const risingSteps = (values: readonly number[]): number[] =>
  stepsOf(values).filter((step) => step > 0).sort((a, b) => a - b);
const lowerMedian = (sorted: readonly number[]): number => sorted[sorted.length - 1 >> 1];

function medianStep(values: readonly number[]): number | undefined {
  const steps = risingSteps(values);
  return steps[steps.length >> 1];
}

/** The values up to the first leap, after which the unit may be another. A lone value before a leap is passed over. */
function firstRun(stamps: Stamps): number[] {
  const values = stamps.flatMap((stamp) => stamp ? [stamp.value] : []), usual = lowerMedian(risingSteps(values));
  const leap = stepsOf(values).findIndex((step) => Math.abs(step) > LEAP_STEPS * usual);
  return leap < 0 ? values : leap > 0 ? values.slice(0, leap + 1) : firstRun(stamps.slice(1));
}

/** The unit that brings a step nearest to a sensor's, if it is then a likely one. */
function unitFromStep(step: number): number | undefined {
  const misfit = (unit: number): number => Math.abs(Math.log(step / unit / USUAL_STEP));
  const units = Object.values<number>(UNITS_PER_SECOND);
  const unit = units.reduce((best, unit) => misfit(unit) < misfit(best) ? unit : best);
  return isLikelyStep(step / unit) ? unit : undefined;
}

/** The unit in which a value is a date of this century. */
const unitFromDate = (value: number, step = 0): number | undefined =>
  [UNITS_PER_SECOND.ms, UNITS_PER_SECOND.us, UNITS_PER_SECOND.ns]
    .find((unit) => isWithin(value / unit, EPOCH_RANGE) && step / unit < MAX_DATED_STEP);

/** What is known of one recording's units. A unit is given as the number of them in a second. */
export class TimeUnits {
  readonly #options: Reading;
  readonly #warn: WarnOnce;
  #learntUnit: number | undefined;
  /** The median step that it was learnt from, as written. */
  #learntStep: number | undefined;
  #hasLearnt = false;
  /** The unit that the times' name gives, and the one that their steps show. */
  #mended: { readonly stated: number; readonly actual: number } | undefined;

  constructor(options: Reading, warn: WarnOnce) {
    this.#options = options;
    this.#warn = warn;
  }

  of(stamp: Stamp): number | undefined {
    return this.stated(stamp) ?? this.#learntUnit;
  }

  /** The unit that an option or the stamp's name gives. */
  stated({ value, perSecond, isClock }: Stamp): number | undefined {
    const { timeUnit } = this.#options;
    if (timeUnit && !isClock) return UNITS_PER_SECOND[timeUnit];
    if (perSecond === undefined || Math.abs(value) / perSecond >= MAX_SECONDS) return undefined;
    return perSecond === this.#mended?.stated ? this.#mended.actual : perSecond;
  }

  mustLearn(stamp: Stamp | undefined): boolean {
    return !this.#hasLearnt && stamp !== undefined && !this.#options.inputRate && !this.of(stamp);
  }

  /** Works out the unit of a field such as `timestamp`, from the stamps of `frame` and the next few. */
  learn(stamps: Stamps, frame: number): void {
    const values = firstRun(stamps), step = this.#learntStep = medianStep(values);
    const showsUnit = step !== undefined && !(step <= MAX_COUNT_STEP && values.every(Number.isInteger));
    this.#learntUnit = unitFromDate(values[0], step) ?? (showsUnit ? this.#unitOrRefuse(step, frame) : undefined);
    this.#hasLearnt = this.#learntUnit !== undefined || step !== undefined;
    if (this.#learntUnit !== undefined || values.length < 2) return;
    // A count that skips is the sensor's own, and the frames between were not recorded.
    if (step !== undefined && step > 1) this.#learntUnit = SENSOR_RATE;
    const fault = step
      ? `The times go up by ${step}, like a count, so they were taken to count frames at ${SENSOR_RATE} Hz`
      : `Frames have the same timestamp, ${values[0]}, so the frames were taken as ${SENSOR_RATE} Hz`;
    const remedy = `If that is wrong, write times in seconds${orGive(this.#options, "inputRate", "timeUnit")}`;
    this.#warn("stuck-clock", `${fault}. ${remedy}.`);
  }

  /** After a leap, as from seconds since the start to milliseconds since 1970. */
  learnAgain(stamps: Stamps, frame: number): void {
    const values = firstRun(stamps), step = medianStep(values);
    if (step === undefined || isLikelyStep(step / this.#learntUnit!)) return;
    // A slow recording's steps are unlikely in any unit, but they stay as they were.
    if (step < 3 * this.#learntStep! && step > this.#learntStep! / 3) return;
    this.#learntUnit = unitFromDate(values[0], step) ?? this.#unitOrRefuse(step, frame);
    this.#learntStep = step;
  }

  /**
   * For a doubtful step from `start` to `stamp`, which is that of `frame`. If the steps `ahead` are as odd, finds the
   * unit in which they are usual, or else warns of them or refuses them. Returns the unit to go on with.
   */
  review(start: { readonly value: number; readonly unit: number }, stamp: Stamp, ahead: Stamps, frame: number): number {
    const values = firstRun([{ ...stamp, value: start.value }, stamp, ...ahead]);
    const steps = values[0] === start.value ? risingSteps(values) : [];
    const step = lowerMedian(steps), seconds = step / start.unit;
    if (steps.length < MIN_STEPS_FOR_RATE || !isDoubtfulStep(seconds)) return start.unit;
    const fault = `From frame ${frame - 1} on, frames are ${roughly(seconds)} s apart, which is no sensor's rate`;
    const actual = stamp.isClock || !this.stated(stamp) ? undefined : unitFromStep(step);
    if (actual !== undefined && isWithin(step / actual, MENDED_STEPS)) {
      this.#mended = { stated: start.unit, actual };
      const remedy = this.#options.offersOptions ? ` If that is wrong, give the option ${option("timeUnit")}.` : "";
      const repair = `The times were read in ${unitName(actual)}, as ${roughly(actual / step)} Hz`;
      this.#warn("time-unit-mended", `${fault}. ${repair}.${remedy}`);
      return actual;
    }
    const message = `${fault}. Correct the times${orGive(this.#options, "inputRate", "timeUnit")}.`;
    if (!isWithin(seconds, POSSIBLE_STEPS)) throw new PosewireError("ambiguous-time", message);
    if (seconds > 1) this.#warn("slow-clock", message);
    return start.unit;
  }

  #unitOrRefuse(step: number, frame: number): number {
    const unit = unitFromStep(step);
    if (unit !== undefined) return unit;
    throw new PosewireError(
      "ambiguous-time",
      `From frame ${frame} on, times are ${Number(step.toPrecision(4))} apart, which is no likely rate in any unit. ` +
        `Put the unit in their name, as in time_ms${orGive(this.#options, "timeUnit", "inputRate")}.`,
    );
  }
}
