// Recordings of the Unity asset "Kinect v2 Examples with MS-SDK": `seconds|kb,ticks,6,25,` and then each slot.
// Its Azure Kinect edition writes `seconds|k4b;ticks;bodies;32;-1;-1;1;` and then each body.
import { PosewireError, quote } from "../../errors.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { Line } from "../../text/lines.ts";
import { decimalMarkOf } from "../../text/number.ts";
import type { ChunkBuilder } from "../chunk-builder.ts";
import { BODY_SLOTS, type SensedBody } from "../frame.ts";
import { JOINTS_WITHOUT_FINGERS } from "../joints.ts";
import { UNITS_PER_SECOND } from "../options.ts";
import { leftThenRight, type Sensor } from "../sensors/sensor.ts";
import { SENSORS, sensorWithCount } from "../sensors/sensors.ts";
import { bodyBuilder } from "./body-builder.ts";
import { Cells, type LineLayout, widthOf } from "./cells.ts";
import { stampOf } from "./stamp.ts";
import { jointColumnsAt } from "./table-plan.ts";

const START = /^(?:" *)?(?:([\d.,]+)\|)?k4?b *"?([,;\t])/i;
/** The asset's other kinds of line, such as `kh` for hands. */
const OTHER_KIND = /^(?:[\d.,]+\|)?k4?[a-z][,;]/i;
/** Columns. */
const TICKS = 1, SLOTS = 2, JOINTS = 3, K4B_SIGNS = 4;
const JOINT_FIELDS = ["state", "x", "y", "z"];

/** The asset has the SDK's 32 joints in an order of its own. */
const K4B_ORDER = [
  ...["pelvis", "spineNavel", "spineChest", "neck", "head"],
  ...leftThenRight("clavicle", "shoulder", "elbow", "wrist", "hand"),
  ...leftThenRight("hip", "knee", "ankle", "foot"),
  ...["nose", ...leftThenRight("eye", "ear"), ...leftThenRight("handTip", "thumb")],
].map((name) => SENSORS.azure.joints.indexOf(name));

export const isK2Line = ({ text }: Line): boolean => START.test(text.trimStart());

function split(text: string): { seconds: string | undefined; texts: string[] } | undefined {
  const [, seconds, delimiter] = START.exec(text) ?? [];
  if (!delimiter) return undefined;
  const texts = text.replaceAll('"', "").split("|")[seconds ? 1 : 0].split(delimiter).map((cell) => cell.trim());
  return { seconds, texts: texts.slice(0, widthOf(texts)) };
}

/** What the counts at the start of a line say of the rest. */
interface Edition {
  readonly sensor: Sensor;
  /** The sensor's own index of each joint, in the line's order. */
  readonly order: readonly number[];
  readonly firstSlot: number;
  /** Values in a joint, from its state on. */
  readonly jointWidth: number;
}

function editionOf(cells: Cells): Edition {
  const count = cells.number(JOINTS);
  if (/4/.test(cells.text(0))) {
    if (count !== K4B_ORDER.length) throw cells.refusal(JOINTS, `Give ${K4B_ORDER.length} joints`);
    // The three more values are Euler angles for an avatar, which the asset works out from the positions.
    return { sensor: SENSORS.azure, order: K4B_ORDER, firstSlot: K4B_SIGNS + 3, jointWidth: JOINT_FIELDS.length + 3 };
  }
  const sensor = count === JOINTS_WITHOUT_FINGERS ? SENSORS.kinect2 : sensorWithCount(count);
  if (sensor !== SENSORS.kinect2 && sensor !== SENSORS.kinect1) throw cells.refusal(JOINTS, "Give 25 joints, 21 or 20");
  const order = Array.from({ length: count }, (_, joint) => joint);
  return { sensor, order, firstSlot: JOINTS + 1, jointWidth: JOINT_FIELDS.length };
}

/**
 * The columns of each tracked slot's id and joints, if the cells come out even. Otherwise, how many are left over, or
 * below zero how many are lacking. With `omitsLost`, a joint that is not tracked has only its state.
 */
function locate(
  cells: Cells,
  { order, firstSlot, jointWidth }: Edition,
  omitsLost: boolean,
): { slot: number; id: number; joints: number[] }[] | number {
  const slots = cells.integer(SLOTS, BODY_SLOTS, `the number of slots, up to ${BODY_SLOTS}`), bodies = [];
  let at = firstSlot;
  for (let slot = 0; slot < slots; slot++) {
    if (cells.number(at++) === 0) continue;
    const id = at++, joints: number[] = [];
    while (joints.length < order.length) {
      joints.push(at);
      at += omitsLost && cells.number(at) === 0 ? 1 : jointWidth;
    }
    bodies.push({ slot, id, joints });
  }
  return at === cells.texts.length ? bodies : cells.texts.length - at;
}

/** A `k4b` line has the signs that take its axes to camera space. They are not an Azure's if another sensor made it. */
function axesOf(cells: Cells, { sensor }: Edition): Vec3 | undefined {
  if (sensor !== SENSORS.azure) return undefined;
  return vec3.read([0, 1, 2].map((axis) => {
    const sign = cells.number(K4B_SIGNS + axis);
    if (Math.abs(sign) !== 1) throw cells.refusal(K4B_SIGNS + axis, "Give the axis' sign, 1 or -1");
    return sign;
  }));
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
    if (parts.texts.length <= JOINTS + 1) return false;
    const cells = new Cells(line, parts.texts, text.includes(";") && decimalMarkOf(parts.texts) || ".");
    // The asset writes no position for a joint that is not tracked. Other programs write zeros.
    const edition = editionOf(cells), skipping = locate(cells, edition, true);
    const found = typeof skipping === "number" ? locate(cells, edition, false) : skipping;
    if (typeof found === "number") {
      if (found < 0) return false;
      throw new PosewireError(
        "invalid-frame",
        `Line ${line} has ${found} values too many: ${quote(text)}. If commas mark both decimals and columns, ` +
          "record it again with points.",
      );
    }
    const bodies = found.flatMap(({ slot, id, joints }): SensedBody | [] => {
      const body = bodyBuilder({ sensor: edition.sensor, axes: axesOf(cells, edition) });
      cells.integer(id - 1, 1, "1 for a tracked slot, or 0");
      joints.forEach((at, i) => {
        const fields = cells.number(at) === 0 ? JOINT_FIELDS.slice(0, 1) : JOINT_FIELDS;
        body.setJoint(edition.order[i], cells, jointColumnsAt(at, fields));
      });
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
