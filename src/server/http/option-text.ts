// Options as people type them, in a query or on a command line, read by the schema that defines them.
import * as z from "zod";
import { parseOrRefuse, PosewireError, quote } from "../../errors.ts";
import { refuseUnknown } from "../../stage/settings.ts";

export interface OptionFacts {
  readonly type?: string;
  /** For an option that is either switched on or given a number. */
  readonly anyOf?: readonly unknown[];
  readonly enum?: readonly string[];
  readonly default?: unknown;
  readonly description?: string;
}

const known = new WeakMap<z.ZodObject, ReadonlyMap<string, OptionFacts>>();

/** Each option's type, choices, default and description. */
export function optionFacts(schema: z.ZodObject): ReadonlyMap<string, OptionFacts> {
  if (!known.has(schema)) {
    const properties = z.toJSONSchema(schema, { io: "input" }).properties as Record<string, OptionFacts>;
    known.set(schema, new Map(Object.entries(properties)));
  }
  return known.get(schema)!;
}

const BOOLEANS = new Map([["", true], ["true", true], ["1", true], ["false", false], ["0", false]]);
export const isNumber = (text: string): boolean => text.trim() !== "" && Number.isFinite(Number(text));
const numberOrText = (text: string): number | string => isNumber(text) ? Number(text) : text;

/** The value that `text` stands for. Text that stands for none is passed on for the schema to refuse by name. */
export function fromText({ type, anyOf }: OptionFacts, text: string): unknown {
  if (anyOf && isNumber(text)) return Number(text);
  if (type === "boolean" || anyOf) return BOOLEANS.get(text.toLowerCase()) ?? text;
  if (type === "number" || type === "integer") return numberOrText(text);
  return type === "array" ? text.split(",").map(numberOrText) : text;
}

export function parseQuery(schema: z.ZodObject, query: URLSearchParams): Record<string, unknown> {
  refuseUnknown(query.keys(), schema, "query option");
  const values: Record<string, unknown> = {};
  for (const [name, text] of query) {
    if (name in values) {
      throw new PosewireError("invalid-option", `The query option ${quote(name)} is given twice: keep one.`);
    }
    values[name] = fromText(optionFacts(schema).get(name)!, text);
  }
  return parseOrRefuse(schema, values, "invalid-option", "query option");
}
