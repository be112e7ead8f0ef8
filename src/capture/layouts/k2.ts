// Recordings of the Unity asset "Kinect v2 Examples with MS-SDK": `seconds|kb,ticks,6,25,` and then each slot.
import { PosewireError, quote } from "../../errors.ts";
import { JOINT_COUNT } from "../../kernels/body-layout.ts";
import type { Line } from "../../text/lines.ts";
import { decimalMarkOf } from "../../text/number.ts";
import type { ChunkBuilder } from "../chunk-builder.ts";
import { BODY_SLOTS, type SensedBody } from "../frame.ts";
import { JOINTS_WITHOUT_FINGERS } from "../joints.ts";
import { UNITS_PER_SECOND } from "../options.ts";
import { BodyBuilder, Cells, jointColumnsAt, type LineLayout, widthOf } from "./cells.ts";
import { stampOf } from "./stamp.ts";

const START = /^(?:" *)?(?:([\d.,]+)\|)?kb *"?([,;\t])/i;
/** The asset's other kinds of line, such as `kh` for hands. */
const OTHER_KIND = /^(?:[\d.,]+\|)?k[a-z][,;]/i;
const TICKS = 1, SLOTS = 2, JOINTS = 3, FIRST_SLOT = 4;
const JOINT_FIELDS = ["state", "x", "y", "z"];

export const isK2Line = ({ text }: Line): boolean => START.test(text.trimStart());

function split(text: string): { seconds: string | undefined; texts: string[] } | undefined {
  const [, seconds, delimiter] = START.exec(text) ?? [];
  if (!delimiter) return undefined;
  const texts = text.replaceAll('"', "").split("|")[seconds ? 1 : 0].split(delimiter).map((cell) => cell.trim());
  return { seconds, texts: texts.slice(0, widthOf(texts)) };
}

/** Where each tracked slot's id and joints are, if the cells come out even. Otherwise, how many are left over. */
function locate(cells: Cells, skipsLost: boolean): { slot: number; id: number; joints: number[] }[] | number {
  const slots = cells.integer(SLOTS, BODY_SLOTS, `the number of slots, up to ${BODY_SLOTS}`),
    count = cells.number(JOINTS);
  if (count !== JOINT_COUNT && count !== JOINTS_WITHOUT_FINGERS) throw cells.refusal(JOINTS, "Give 25 joints, or 21");
  const bodies = [];
  let at = FIRST_SLOT;
  for (let slot = 0; slot < slots; slot++) {
    if (cells.number(at++) === 0) continue;
    const id = at++, joints: number[] = [];
    while (joints.length < count) {
      joints.push(at);
      at += skipsLost && cells.number(at) === 0 ? 1 : JOINT_FIELDS.length;
    }
    bodies.push({ slot, id, joints });
  }
  return at === cells.texts.length ? bodies : cells.texts.length - at;
}

export class K2Layout implements LineLayout {
  readonly #builder: ChunkBuilder;
  /** The sensor's ticks are steadier than the game's seconds, where they run. */
  readonly #hasTicks: boolean;

  constructor(builder: ChunkBuilder, sample: readonly Line[]) {
    this.#builder = builder;
    this.#hasTicks = new Set(sample.flatMap(({ text }) => split(text.trim())?.texts[TICKS] ?? [])).size > 1;
  }

  add({ line, text, isOpen }: Line): boolean {
    const parts = split(text.trim());
    if (!parts && (isOpen || OTHER_KIND.test(text))) return OTHER_KIND.test(text);
    if (!parts) {
      const message = `Line ${line} is ${quote(text)}, and the others begin like "0.033|kb,". Correct or remove it.`;
      throw new PosewireError("invalid-frame", message);
    }
    if (parts.texts.length <= FIRST_SLOT) return false;
    const cells = new Cells(line, parts.texts, text.includes(";") && decimalMarkOf(parts.texts) || ".");
    // The asset writes no position for a joint that is not tracked. Other programs write zeros.
    const skipping = locate(cells, true), found = typeof skipping === "number" ? locate(cells, false) : skipping;
    if (typeof found === "number") {
      if (found < 0) return false;
      throw new PosewireError(
        "invalid-frame",
        `Line ${line} has ${found} values too many: ${quote(text)}. If commas mark both decimals and columns, ` +
          "record it again with points.",
      );
    }
    const bodies = found.flatMap(({ slot, id, joints }): SensedBody | [] => {
      const body = new BodyBuilder();
      cells.integer(id - 1, 1, "1 for a tracked slot, or 0");
      joints.forEach((at, joint) => body.setJoint(joint, cells, jointColumnsAt(at, JOINT_FIELDS)));
      return body.finish(cells.id(id), slot) ?? [];
    });
    const stamp = this.#hasTicks
      ? stampOf(cells.number(TICKS), UNITS_PER_SECOND.ticks)
      : stampOf(parts.seconds?.replace(",", "."), 1);
    this.#builder.add({ stamp, floor: undefined, bodies });
    return true;
  }

  finish(): void {}
}
