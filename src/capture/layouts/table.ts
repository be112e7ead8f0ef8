// Tables with a body on each row, or a joint on each row.
import { PosewireError, quote } from "../../errors.ts";
import type { Line } from "../../text/lines.ts";
import { isMissing, parseNumber } from "../../text/number.ts";
import { type Dialect, splitCells } from "../../text/table.ts";
import type { ChunkBuilder } from "../chunk-builder.ts";
import type { WarnOnce } from "../frame.ts";
import type { Reading } from "../options.ts";
import { type BodyBuilder, bodyBuilder, bodyFromCells } from "./body-builder.ts";
import { Cells, type LineLayout, widthOf } from "./cells.ts";
import type { DeviceFilter } from "./devices.ts";
import { FrameAssembler } from "./frame-assembler.ts";
import { isPoseRow, labelledJoint } from "./joint-labels.ts";
import { stampOf } from "./stamp.ts";
import { planFromHeader } from "./table-header.ts";
import type { LongFormat, TablePlan } from "./table-plan.ts";

/** More people than this in one frame are an id column that is something else. */
const MAX_PARTIAL_BODIES = 25;

export class TableLayout implements LineLayout {
  readonly #assembler: FrameAssembler;
  readonly #devices: DeviceFilter;
  readonly #options: Reading;
  readonly #dialect: Dialect;
  readonly #warn: WarnOnce;
  #plan: TablePlan;
  #firstJointColumn = 0;
  #hasRows = false;
  /** With a joint on each row: each person's first row so far in this frame, and the joints that have come. */
  readonly #partialBodies = new Map<string, { cells: Cells; partial: BodyBuilder; joints: Set<number> }>();

  constructor(builder: ChunkBuilder, dialect: Dialect, plan: TablePlan, warn: WarnOnce) {
    this.#assembler = new FrameAssembler(builder);
    this.#devices = builder.devices;
    this.#options = builder.options;
    this.#dialect = dialect;
    this.#warn = warn;
    this.#plan = this.#adopt(plan);
  }

  add({ line, text, isOpen }: Line): boolean {
    const plan = this.#plan, texts = splitCells(text, this.#dialect.delimiter), width = widthOf(texts);
    const cells = new Cells(line, texts, this.#dialect.decimal, plan.names);
    if (this.#hasOnlyWords(cells)) return this.#addWords(cells, text);
    // A time with no joints after it, or with any number of zeros, is a frame with nobody in view.
    const isEmpty = width !== plan.width && !isOpen && cells.isBlankFrom(this.#firstJointColumn);
    if (width > plan.width && !isEmpty) {
      throw new PosewireError(
        "invalid-frame",
        `Line ${line} has ${width} values, and ${plan.names ? "the header names" : "the first rows have"} ` +
          `${plan.width}. Look for a stray separator, or for commas that mark both decimals and columns.`,
      );
    }
    if (texts.length < plan.width && !isEmpty) return false;
    this.#hasRows = true;
    if (!this.#devices.accepts(cells.text(plan.device))) return true;
    for (const [column, label] of isEmpty ? [] : plan.labels ?? []) {
      if (texts[column] !== label) throw cells.refusal(column, `Give ${quote(label)} here, as the first rows do`);
    }
    if (plan.long) this.#addJoint(cells, plan.long);
    else this.#addBody(cells, bodyFromCells(cells, plan));
    return true;
  }

  finish(): void {
    this.#flushPartialBodies();
    this.#assembler.flush();
    if (!this.#hasRows) this.#warn("no-rows", "The table has a header and no rows.");
  }

  #adopt(plan: TablePlan): TablePlan {
    const joints = plan.long ? [plan.long.columns] : plan.joints;
    this.#firstJointColumn = Math.min(
      ...joints.flatMap((columns) => columns ? [columns.x!, columns.y!, columns.z!] : []),
    );
    return plan;
  }

  #hasOnlyWords({ texts, decimal }: Cells): boolean {
    const isValue = (text: string): boolean => (parseNumber(text, decimal) ?? stampOf(text, undefined)) !== undefined;
    return !texts.some(isValue) && !texts.every(isMissing);
  }

  /** Units under the header, a remark, or the header again where files were joined. */
  #addWords({ texts, line }: Cells, text: string): true {
    const { sensor, long, isImage, aspect } = this.#plan;
    const plan = planFromHeader(texts, line, [], { ...this.#options, sensor: sensor.name });
    if (plan) {
      this.#flushPartialBodies();
      // What the first rows showed still holds.
      const shown = plan.long && { ...plan.long, labels: (long ?? plan.long).labels, part: long?.part };
      this.#plan = this.#adopt({ ...plan, isImage, aspect, long: shown });
    } else if (this.#hasRows) {
      this.#warn("row-without-numbers", `Line ${line} has no numbers and was left out: ${quote(text)}.`);
    }
    return true;
  }

  #addJoint(cells: Cells, { label, labels, columns, part }: LongFormat): void {
    if (!isPoseRow(cells, part)) return;
    const { id, slot, time, frameNumber, sensor: { joints: names, title } } = this.#plan;
    const joint = labelledJoint(labels, cells.text(label)) ?? NaN;
    if (labels.hasOthers && joint >= names.length) return;
    if (cells.text(label) === "" && cells.isBlankFrom(this.#firstJointColumn)) {
      this.#flushPartialBodies();
      return this.#addBody(cells, bodyBuilder(this.#plan));
    }
    if (!(joint >= 0 && joint < names.length)) {
      const numbers = `from ${labels.first} to ${labels.first + names.length - 1}`;
      throw cells.refusal(
        label,
        `Give the name of one of ${title}'s joints, such as ${names[0]}, or its number ${numbers}`,
      );
    }
    const person = `${cells.text(id)} ${cells.text(slot)}`, moment = frameNumber ?? time;
    const [first] = this.#partialBodies.values();
    // Some recorders stamp each joint as they write it, so a new time ends a frame only at the frame's first joint.
    const hasMoved = first && cells.text(moment) !== first.cells.text(moment) &&
      (frameNumber !== undefined || joint === first.joints.values().next().value);
    if (
      hasMoved || this.#partialBodies.get(person)?.joints.has(joint) || this.#partialBodies.size > MAX_PARTIAL_BODIES
    ) {
      this.#flushPartialBodies();
    }
    if (!this.#partialBodies.has(person)) {
      this.#partialBodies.set(person, { cells, partial: bodyBuilder(this.#plan), joints: new Set() });
    }
    const { partial, joints } = this.#partialBodies.get(person)!;
    partial.setJoint(joint, cells, columns);
    joints.add(joint);
  }

  #flushPartialBodies(): void {
    for (const { cells, partial } of this.#partialBodies.values()) this.#addBody(cells, partial);
    this.#partialBodies.clear();
  }

  #addBody(cells: Cells, partial: BodyBuilder): void {
    const plan = this.#plan, time = cells.text(plan.time), stamp = stampOf(time, plan.perSecond, cells.decimal);
    if (!stamp && !isMissing(time)) {
      throw cells.refusal(plan.time!, "Give a number, an ISO 8601 date and time, or a time such as 00:00:40.129");
    }
    const slot = cells.numberOrNone(plan.slot), floor = plan.floor?.map((column) => cells.number(column));
    partial.setHands(cells.handState(plan.hands?.[0]), cells.handState(plan.hands?.[1]));
    const pictureSize = plan.pictureSize?.map((column) => cells.numberOrNone(column) ?? NaN);
    this.#assembler.add({
      body: cells.flag(plan.tracked) === false ? undefined : partial.finish(cells.id(plan.id), slot, pictureSize),
      stamp,
      slot,
      frameNumber: cells.numberOrNone(plan.frameNumber),
      floor: floor?.every((value) => Number.isFinite(Math.fround(value))) ? floor : undefined,
    });
  }
}
