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

/** With a Kinect v2, the asset's ticks are 10,000 times the SDK's. */
const LARGE_TICKS_PER_SECOND = 1e4 * UNITS_PER_SECOND.ticks;
/** Seconds, and a share of the span, by which the game's clock may differ from the sensor's. */
const JITTER = 0.05, DRIFT = 0.1;

/** Undefined where the seconds are the better clock. The sensor's ticks are steadier, so they win if the two agree. */
function ticksPerSecond(sample: readonly Line[]): number | undefined {
  const lines = sample.flatMap(({ text, isOpen }) => !isOpen && split(text.trim()) || []);
  const spanOf = (values: number[]): number => values.at(-1)! - values[0];
  const ticks = spanOf(lines.map(({ texts }) => Number(texts[TICKS]))) / UNITS_PER_SECOND.ticks;
  const seconds = spanOf(lines.map(({ seconds }) => Number(seconds?.replace(",", "."))));
  if (!(ticks > 0)) return undefined;
  if (seconds > 0) return Math.abs(ticks - seconds) < JITTER + DRIFT * seconds ? UNITS_PER_SECOND.ticks : undefined;
  return ticks / lines.length > 10 ? LARGE_TICKS_PER_SECOND : UNITS_PER_SECOND.ticks;
}

export class K2Layout implements LineLayout {
  readonly #builder: ChunkBuilder;
  readonly #ticksPerSecond: number | undefined;

  constructor(builder: ChunkBuilder, sample: readonly Line[]) {
    this.#builder = builder;
    this.#ticksPerSecond = ticksPerSecond(sample);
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
    const stamp = this.#ticksPerSecond
      ? stampOf(cells.number(TICKS), this.#ticksPerSecond)
      : stampOf(parts.seconds?.replace(",", "."), 1);
    this.#builder.add({ stamp, floor: undefined, bodies });
    return true;
  }

  finish(): void {}
}
