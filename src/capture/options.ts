import * as z from "zod";
import { option, parseOrRefuse } from "../errors.ts";
import { SENSOR_NAMES } from "./sensors/sensor.ts";

export const UNITS_PER_METRE = { m: 1, cm: 100, mm: 1000 } as const;
/** `ticks` are the SDK's, of 100 ns. */
export const UNITS_PER_SECOND = { s: 1, ms: 1e3, us: 1e6, ticks: 1e7, ns: 1e9 } as const;

const LEADING = "(time|frame|id|skip)", PER_JOINT = "(x|y|z|state|q[xyzw]|skip)";
const COLUMNS = new RegExp(`^(${LEADING}(,${LEADING})*:)?${PER_JOINT}(,${PER_JOINT})*$`);

function namesEachOnce(columns: string): boolean {
  const names = columns.split(/[,:]/).filter((name) => name !== "skip");
  return new Set(names).size === names.length && ["x", "y", "z"].every((axis) => names.includes(axis)) &&
    names.filter((name) => name[0] === "q").length % 4 === 0;
}

/** What settles a recording whose content leaves doubt. Each is worked out from the content when it is left out. */
export const inputOptionsSchema = z.strictObject({
  sensor: z.enum(SENSOR_NAMES).optional().describe("What made the recording, where its joints leave doubt."),
  columns: z.string().max(200)
    .refine((text) => COLUMNS.test(text) && namesEachOnce(text), "expected a list such as time,id:x,y,z,state")
    .optional().describe("A table's leading columns, then each joint's, such as `time,id:x,y,z,state`."),
  device: z.string().min(1).max(200).optional().describe(
    "Which sensor's frames to read, by its id, where a recording holds those of several.",
  ),
  units: z.enum(["m", "cm", "mm"]).optional().describe("The unit of the recording's positions."),
  timeUnit: z.enum(["s", "ms", "us", "ticks", "ns"]).optional().describe("The unit of its times. A tick is 100 ns."),
  inputRate: z.number().min(0.1).max(1000).optional().describe("Its frames a second, in place of any times it has."),
  quaternions: z.enum(["xyzw", "wxyz", "none"]).optional().describe("The order of its quaternions. `none` drops them."),
});

export type InputOptions = z.output<typeof inputOptionsSchema>;

/** The options, as the parts of a reader get them. */
export interface Reading extends InputOptions {
  /** Whether the user has a way to give them. Live frames, uploads and a scene's files have none. */
  readonly offersOptions?: boolean;
}

/** The end of a remedy: the options that would also settle the matter, if the user can give them. */
export function orGive({ offersOptions }: Reading, ...names: (keyof InputOptions)[]): string {
  return offersOptions ? `, or give the option ${names.map(option).join(" or ")}` : "";
}

/** Parts a mixed set of options into the reader's, which are checked, and the rest. */
export function splitInputOptions<T extends InputOptions>(options: T): [InputOptions, Omit<T, keyof InputOptions>] {
  const { sensor, columns, device, units, timeUnit, inputRate, quaternions, ...rest } = options;
  return [checkInputOptions({ sensor, columns, device, units, timeUnit, inputRate, quaternions }), rest];
}

export function checkInputOptions(options: InputOptions): InputOptions {
  // A live frame comes with none, and should not pay for the check.
  return Object.keys(options).length > 0 ? parseOrRefuse(inputOptionsSchema, options, "invalid-option", "option") : {};
}
