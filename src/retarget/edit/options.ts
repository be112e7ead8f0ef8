// The options that edit a whole take, and so have no meaning on a stage.
import * as z from "zod";
import { option, parseOrRefuse, PosewireError, quote } from "../../errors.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import { HUMAN_BONES, type HumanBone } from "../../pose/humanoid.ts";
import { solverOptionsSchema } from "../../solve/options.ts";

/** A longer span is a part of the performance, which no curve can make up. */
const MAX_BRIDGE_SECONDS = 10;

const NUMBER = String.raw`\s*(?:\d+(?:\.\d*)?|\.\d+)\s*`, SIGNED = String.raw`\s*[-+]?(?:\d+(?:\.\d*)?|\.\d+)\s*`;
const listOf = (item: string): RegExp => new RegExp(`^${item}(?:,${item})*$`);

export const rangeSchema = z.strictObject({
  from: z.number().min(0).optional().describe("Leave out the frames before this many seconds."),
  to: z.number().min(0).optional().describe("Leave out the frames after this many seconds."),
});

/** Its `root` takes the place of the live one. */
export const editOptionsSchema = z.strictObject({
  root: z.enum([...solverOptionsSchema.shape.root.unwrap().options, "motion"]).default("start").describe(
    "The origin is where the performance starts, or under the sensor. `in-place` takes the travel out, and `motion` " +
      "puts it and the heading on a root bone.",
  ),
  recenter: z.boolean().default(false).describe("Start at the origin, facing forward, as root motion always does."),
  loop: z.boolean().default(false).describe("Keep only the best cycle between `from` and `to`, and close it."),
  bridge: z.string().max(10_000).regex(listOf(`${NUMBER}-${NUMBER}`), "expected spans of seconds such as 2.1-2.6,8-8.5")
    .optional().describe("Spans of seconds to replace with a blend of their two sides, such as `2.1-2.6,8-8.5`."),
  offset: z.string().max(10_000)
    .regex(
      listOf(`[^=,]+=${SIGNED}:${SIGNED}:${SIGNED}`),
      "expected bones and degrees such as head=-10:0:0,spine=5:0:0",
    )
    .optional().describe("Degrees about X, Y and Z to add to bones in every frame, such as `head=-10:0:0`."),
});

export type EditOptions = z.input<typeof editOptionsSchema> & z.input<typeof rangeSchema>;
/** Seconds. */
export type TimeSpan = readonly [from: number, to: number];

export interface Edits extends Pick<z.output<typeof editOptionsSchema>, "root" | "recenter" | "loop"> {
  readonly range: TimeSpan;
  /** In order, and apart. */
  readonly bridges: readonly TimeSpan[];
  readonly offsets: readonly (readonly [HumanBone, Quat])[];
}

const refusal = (message: string): PosewireError => new PosewireError("invalid-option", message);

export function rangeOf({ from = -Infinity, to = Infinity }: z.output<typeof rangeSchema>): TimeSpan {
  if (from <= to) return [from, to];
  throw refusal(`The option ${option("from")} is ${from}, later than ${option("to")} at ${to}: swap them.`);
}

/** Spans that overlap or touch become one. */
function spansIn(text: string | undefined): TimeSpan[] {
  const given = text?.split(",").map((span) => span.split("-").map(Number)) ?? [], spans: TimeSpan[] = [];
  for (const [from, to] of given.sort((a, b) => a[0] - b[0])) {
    const overlapped = from <= (spans.at(-1)?.[1] ?? -Infinity) ? spans.pop() : undefined;
    const start = overlapped?.[0] ?? from, end = Math.max(to, overlapped?.[1] ?? to);
    const fault = `The option ${option("bridge")} has the span`;
    if (from > to) throw refusal(`${fault} ${from}-${to}, which ends before it starts: swap the two.`);
    if (end - start > MAX_BRIDGE_SECONDS) {
      throw refusal(
        `${fault} ${start}-${end}, and the longest is ${MAX_BRIDGE_SECONDS} s: shorten it, or cut the take there with ` +
          `${option("from")} and ${option("to")}.`,
      );
    }
    spans.push([start, end]);
  }
  return spans;
}

function offsetsIn(text: string | undefined): Edits["offsets"] {
  return text?.split(",").map((entry) => {
    const [name, angles] = entry.split("="), degrees = angles.split(":").map(Number);
    const bone = HUMAN_BONES.find((bone) => bone.toLowerCase() === name.trim().toLowerCase());
    if (!bone) {
      throw refusal(
        `The option ${option("offset")} names ${quote(name)}, which is no humanoid bone: use a VRM 1.0 name, such as ` +
          "head, spine or leftUpperArm.",
      );
    }
    if (degrees.some((angle) => Math.abs(angle) > 360)) {
      throw refusal(`The option ${option("offset")} has ${quote(entry)}: give degrees from -360 to 360.`);
    }
    const [x, y, z] = [vec3.X, vec3.Y, vec3.Z].map((axis, i) => quat.fromAxisAngle(axis, degrees[i] * DEGREE));
    return [bone, quat.multiply(z, y, x)] as const;
  }) ?? [];
}

const schema = editOptionsSchema.extend(rangeSchema.shape);

/** Parts a mixed set of options into the edits, which are checked, and the rest. */
export function splitEditOptions<T extends EditOptions>(options: T): [Edits, Omit<T, keyof EditOptions>] {
  const { root, recenter, loop, bridge, offset, from, to, ...rest } = options;
  const own = parseOrRefuse(schema, { root, recenter, loop, bridge, offset, from, to }, "invalid-option", "option");
  return [{ ...own, range: rangeOf(own), bridges: spansIn(own.bridge), offsets: offsetsIn(own.offset) }, rest];
}
