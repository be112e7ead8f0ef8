// NTU RGB+D's .skeleton files: counts, each followed by that many frames, bodies or joints.
import { PosewireError, quote } from "../../errors.ts";
import { JOINT_COUNT } from "../../kernels/body-layout.ts";
import type { Line } from "../../text/lines.ts";
import { type Dialect, splitCells } from "../../text/table.ts";
import type { ChunkBuilder } from "../chunk-builder.ts";
import { BODY_SLOTS, type SensedBody, type WarnOnce } from "../frame.ts";
import { JOINTS_WITHOUT_FINGERS } from "../joints.ts";
import { BodyBuilder, Cells, jointColumnsAt, type LineLayout, widthOf } from "./cells.ts";

const BODY = { width: 10, id: 0, leftHandState: 3, rightHandState: 5 };
/** The quaternion is taken in the order written, like every unnamed one: the bones then show that w is first. */
const JOINT_FIELDS = ["x", "y", "z", "skip", "skip", "skip", "skip", "qx", "qy", "qz", "qw", "state"];
const JOINT_COLUMNS = jointColumnsAt(0, JOINT_FIELDS);

/** The index of the row with the frame count, or −1 for another layout. */
export function findNtuStart(rows: readonly (readonly string[])[]): number {
  const isCount = (cells: readonly string[] = []): boolean => widthOf(cells) === 1 && /^\d+$/.test(cells[0]);
  const start = rows.findIndex(isCount), body = rows.findIndex((cells, i) => i > start && !isCount(cells));
  if (start < 0) return -1;
  if (body < 0) return rows.length > start + 1 && rows[start + 1][0] === "0" ? start : -1;
  return body > start + 1 && widthOf(rows[body]) === BODY.width && isCount(rows[body + 1]) ? start : -1;
}

/**
 * A coroutine that is sent each line's cells. It yields, for the next line, what it should be and how many values it
 * should have.
 */
type LineParser<T> = Generator<readonly [meaning: string, width: number], T, Cells>;

export class NtuLayout implements LineLayout {
  readonly #builder: ChunkBuilder;
  readonly #dialect: Dialect;
  readonly #warn: WarnOnce;
  readonly #parser = this.#files();
  #wanted = this.#parser.next().value;
  #framesLeft = 0;

  constructor(builder: ChunkBuilder, dialect: Dialect, warn: WarnOnce) {
    this.#builder = builder;
    this.#dialect = dialect;
    this.#warn = warn;
  }

  add({ line, text }: Line): boolean {
    const texts = splitCells(text, this.#dialect.delimiter), [meaning, width] = this.#wanted;
    if (widthOf(texts) < width) return false;
    if (widthOf(texts) > width) {
      const message = `Line ${line} is ${quote(text)} where ${meaning} belongs. Check the counts above it.`;
      throw new PosewireError("invalid-frame", message);
    }
    this.#wanted = this.#parser.next(new Cells(line, texts, this.#dialect.decimal)).value;
    return true;
  }

  finish(): void {
    if (this.#framesLeft === 0) return;
    const { frames } = this.#builder,
      fault = `The file is cut off after ${frames} of its ${frames + this.#framesLeft} frames.`;
    if (frames === 0) throw new PosewireError("invalid-frame", `${fault} Save or copy it again.`);
    this.#warn("cut-off", fault);
  }

  *#files(): LineParser<never> {
    while (true) {
      this.#framesLeft = (yield ["the frame count", 1]).integer(0, Number.MAX_SAFE_INTEGER, "the number of frames");
      for (; this.#framesLeft > 0; this.#framesLeft--) {
        const count = (yield ["a body count", 1]).integer(0, BODY_SLOTS, `the number of bodies, up to ${BODY_SLOTS}`);
        const bodies: SensedBody[] = [];
        for (let slot = 0; slot < count; slot++) {
          const body = yield* this.#body(slot);
          if (body) bodies.push(body);
        }
        this.#builder.add({ stamp: undefined, floor: undefined, bodies });
      }
    }
  }

  *#body(slot: number): LineParser<SensedBody | undefined> {
    const head = yield [`a body's ${BODY.width} values`, BODY.width], body = new BodyBuilder();
    body.setHands(head.handState(BODY.leftHandState), head.handState(BODY.rightHandState));
    const counted = yield ["a joint count", 1], count = counted.number(0);
    if (count !== JOINT_COUNT && count !== JOINTS_WITHOUT_FINGERS) throw counted.refusal(0, "Give 25 joints, or 21");
    for (let joint = 0; joint < count; joint++) {
      body.setJoint(joint, yield [`a joint's ${JOINT_FIELDS.length} values`, JOINT_FIELDS.length], JOINT_COLUMNS);
    }
    return body.finish(head.id(BODY.id), slot);
  }
}
