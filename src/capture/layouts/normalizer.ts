// Brings bodies of every layout to metres, +Y up and x, y, z, w, and refuses numbers that are not a body.
import { option, PosewireError } from "../../errors.ts";
import { BODY_ORIENTATIONS, BODY_POSITIONS, JOINT_COUNT } from "../../kernels/body-layout.ts";
import type { SensedFrame, WarnOnce } from "../frame.ts";
import { JOINT_NAMES } from "../joints.ts";
import { type InputOptions, orGive, type Reading, UNITS_PER_METRE } from "../options.ts";
import type { Sensor } from "../sensors/sensor.ts";
import { disagreeingLimbs, isInCameraSpace, kindOfBody, measureBody } from "./anatomy.ts";
import { type NotPositions, notPositions } from "./not-positions.ts";
import { rightBody, rightFloor, type Righting, rightingFor } from "./upside-down.ts";

type Units = keyof typeof UNITS_PER_METRE;

/** Metres. The sensor sees 8 m at best. */
export const MAX_JOINT_DISTANCE = 100;
/** A body with more joints than this beyond that distance is in another unit. */
const MAX_FAR_JOINTS = 14;
/** A small child and a giant, against a usual adult. Inches and feet fall outside in every unit. */
const SIZES = [0.5, 1.7];
/** The sensor's first fit of someone who walks in can be wild, so a verdict waits for up to this many frames. */
const MAX_HELD = 150;
/** A body draws a warning if this many of its eight limbs have quaternions that disagree with their positions. */
const MANY_LIMBS = 4;
/** A recording draws a warning if more than this share of its bodies lack human proportions. */
const MAX_MISSHAPEN = 0.2;

const isAdultSized = (size: number): boolean => size > SIZES[0] && size < SIZES[1];

export class BodyNormalizer {
  readonly #options: Reading;
  readonly #warn: WarnOnce;
  #units: Units | undefined;
  #usualUnits: Units = "m";
  #areQuaternionsOrdered = false;
  #order: InputOptions["quaternions"];
  /** Frames that wait for a body that shows the unit. */
  readonly #held: SensedFrame[] = [];
  /** The size of the last held body that had a human shape. */
  #oddSize: number | undefined;
  /** What the held bodies seem to be instead. */
  #kind: NotPositions | undefined;
  #righting: Righting | undefined;
  /** How many frames have been passed on. */
  #released = 0;
  readonly #shapes = { judged: 0, misshapen: 0, first: 0 };

  constructor(options: Reading, warn: WarnOnce) {
    this.#options = options;
    this.#warn = warn;
    this.#order = options.quaternions;
  }

  get units(): Units {
    return this.#units ?? this.#options.units ?? this.#usualUnits;
  }

  /** Rows that a sensor's table has made have their quaternions in order, and most likely its unit. */
  expectRowsFrom({ units }: Sensor): void {
    this.#usualUnits = units;
    this.#areQuaternionsOrdered = true;
  }

  /** As the file has them, by position or by name. */
  get quaternions(): NonNullable<InputOptions["quaternions"]> {
    return this.#order ?? "none";
  }

  /**
   * Moves the frames that are ready to `out`, converted in place. Those in the sensor's own layout are `trusted`: a
   * live feed must never wait or be refused because the sensor fitted someone badly.
   */
  add(frame: SensedFrame, trusted: boolean, out: SensedFrame[]): void {
    if (this.#units === undefined) {
      const isDoubtful = this.#learnUnits(frame, trusted) && !trusted;
      if (this.#units === undefined && (isDoubtful || this.#held.length > 0)) {
        if (this.#held.push(frame) === MAX_HELD) throw this.#refusal();
        return;
      }
      for (const held of this.#held.splice(0)) out.push(this.#convert(held, trusted));
    }
    out.push(this.#convert(frame, trusted));
  }

  finish(): void {
    if (this.#held.length > 0) throw this.#refusal();
    const { judged, misshapen, first } = this.#shapes;
    if (misshapen <= MAX_MISSHAPEN * judged) return;
    this.#warn(
      "misshapen-bodies",
      `${misshapen} of ${judged} bodies lack a person's proportions, the first in frame ${first}. ` +
        "Look there for a lost value or a change of layout.",
    );
  }

  /** Takes the unit and the way up from the first human body. Returns whether the frame must wait for one. */
  #learnUnits({ bodies, floor, sensor }: SensedFrame, trusted: boolean): boolean {
    let isDoubtful = false;
    for (const { row, sensor: own } of bodies) {
      const measures = measureBody(row);
      isDoubtful ||= measures !== undefined || row.some((value) => Math.abs(value) > MAX_JOINT_DISTANCE / 10);
      const kind = trusted ? undefined : kindOfBody(row);
      this.#kind ??= kind;
      if (!measures?.isHuman || kind) continue;
      this.#oddSize = measures.size;
      this.#units = this.#options.units ??
        (["m", "cm", "mm"] as const).find((unit) => isAdultSized(measures.size / UNITS_PER_METRE[unit]));
      if (this.#units === undefined) continue;
      // The newer trackers follow a handstand, and a live frame has no others around it to show that it is one.
      this.#righting = trusted && (own ?? sensor) ? undefined : rightingFor(row, floor);
      const isInView = isInCameraSpace(row, measures.size) || (floor && isInCameraSpace(row, measures.size, floor));
      this.#warnOfFirstBody(measures.size / UNITS_PER_METRE[this.#units], !trusted && !isInView);
      return false;
    }
    return isDoubtful;
  }

  /** `size` is against a usual adult's. */
  #warnOfFirstBody(size: number, isMisplaced: boolean): void {
    const subject = `In frame ${this.#released + this.#held.length}, the body`;
    if (this.#righting) {
      const axes = this.#righting === "half-turn" ? "x and y were" : "y was";
      this.#warn(
        "upside-down",
        `${subject} is upside down, as when +Y points down. So ${axes} negated in every frame.`,
      );
    }
    if (!isAdultSized(size)) {
      const fault = `${subject} is ${size.toPrecision(2)} times an adult's size`;
      this.#warn("odd-size", `${fault}. Check the option ${option("units")}.`);
    } else if (isMisplaced && !this.#righting) {
      this.#warn(
        "not-camera-space",
        `${subject} is not upright in front of the sensor. Unless that is so, the positions are not in ` +
          "camera space: give them with +Y up and +Z away from the sensor, not as pixels.",
      );
    }
  }

  #refusal(): PosewireError {
    const place = `From frame ${this.#released} on`;
    if (this.#kind) return notPositions(`${place}, the joints seem to be`, this.#kind);
    return this.#oddSize === undefined
      ? new PosewireError(
        "not-a-body",
        `${place}, the joints do not have a person's proportions. Give their 3D positions, and check that ` +
          "their names or their order are the sensor's.",
      )
      : new PosewireError(
        "ambiguous-units",
        `${place}, the body is about ${Number((1.7 * this.#oddSize).toPrecision(2))} units tall, which fits neither ` +
          `metres, centimetres nor millimetres. Convert the positions${orGive(this.#options, "units")}.`,
      );
  }

  #convert(frame: SensedFrame, trusted: boolean): SensedFrame {
    const perMetre = UNITS_PER_METRE[this.units], righting = this.#righting;
    for (const { row } of frame.bodies) {
      this.#toMetres(row, perMetre);
      this.#orderQuaternions(row, trusted);
      if (righting) rightBody(row, righting);
      const measures = trusted ? undefined : measureBody(row);
      if (measures) this.#shapes.judged++;
      if (measures?.isHuman === false && this.#shapes.misshapen++ === 0) this.#shapes.first = this.#released;
    }
    this.#released++;
    let { floor } = frame;
    // Some recorders scale the joints and leave the plane in metres.
    if (floor && perMetre > 1 && floor[3] > 10) floor = floor.with(3, floor[3] / perMetre);
    if (floor && righting) floor = rightFloor(floor, righting);
    return floor === frame.floor ? frame : { ...frame, floor };
  }

  #toMetres(row: Float32Array, perMetre: number): void {
    for (let joint = 0, far = 0; joint < JOINT_COUNT; joint++) {
      const at = BODY_POSITIONS + 4 * joint;
      if (perMetre !== 1) { for (let axis = 0; axis < 3; axis++) row[at + axis] /= perMetre; }
      const x = Math.abs(row[at]), y = Math.abs(row[at + 1]), z = Math.abs(row[at + 2]);
      if (x <= MAX_JOINT_DISTANCE && y <= MAX_JOINT_DISTANCE && z <= MAX_JOINT_DISTANCE) continue;
      const place = `In frame ${this.#released}, joint ${joint} (${JOINT_NAMES[joint]})`;
      const fault = `${place} is over ${MAX_JOINT_DISTANCE} m away.`;
      if (++far > MAX_FAR_JOINTS) {
        throw new PosewireError("invalid-frame", `${fault} Write metres throughout${orGive(this.#options, "units")}.`);
      }
      this.#warn("far-joint", `${fault} Such joints count as not tracked.`);
      row.fill(0, at, at + 4).fill(0, BODY_ORIENTATIONS + 4 * joint, BODY_ORIENTATIONS + 4 * joint + 4);
    }
  }

  #orderQuaternions(row: Float32Array, trusted: boolean): void {
    const end = BODY_ORIENTATIONS + 4 * JOINT_COUNT;
    if (this.#order === "none") return void row.fill(0, BODY_ORIENTATIONS, end);
    if (this.#areQuaternionsOrdered) {
      return void (this.#order ??= disagreeingLimbs(row) === undefined ? undefined : "xyzw");
    }
    if (this.#order === undefined) {
      const asGiven = disagreeingLimbs(row), asWFirst = disagreeingLimbs(row, true)!;
      if (asGiven === undefined) return;
      if (asGiven !== asWFirst && Math.min(asGiven, asWFirst) <= 1) this.#order = asGiven < asWFirst ? "xyzw" : "wxyz";
      if (this.#order === "wxyz" && trusted) {
        this.#warn(
          "quaternions-w-first",
          "The quaternions agree with the joint positions only as w, x, y, z, and were read so.",
        );
      }
    }
    for (let at = BODY_ORIENTATIONS; this.#order === "wxyz" && at < end; at += 4) {
      const w = row[at];
      row.copyWithin(at, at + 1, at + 4)[at + 3] = w;
    }
    if ((disagreeingLimbs(row) ?? 0) < MANY_LIMBS) return;
    const how = this.#options.offersOptions ? ` by setting the option ${option("quaternions")} to none` : "";
    this.#warn(
      "quaternions-disagree",
      `In frame ${this.#released}, the joint quaternions disagree with the joint positions. Check that they are ` +
        `absolute and in camera space, or leave them out${how}.`,
    );
  }
}
