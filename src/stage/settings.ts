import type { z } from "zod";
import { parseOrRefuse, PosewireError, quote } from "../errors.ts";
import { MERGED_SETTINGS, stageSettingsSchema } from "./protocol.ts";
import type { StageSettings } from "./protocol.ts";

/** What GET adds to the settings. They are ignored on the way in, so that an answer can be edited and sent back. */
const READ_ONLY = ["name", "status"];

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function writableFields(body: unknown): Record<string, unknown> {
  if (!isObject(body)) {
    const remedy = 'send an object such as {"mirror": true}';
    throw new PosewireError("invalid-option", `The stage's settings are ${quote(body)}: ${remedy}.`);
  }
  const fields = Object.entries(body).filter(([key]) => !READ_ONLY.includes(key));
  refuseUnknown(fields.map(([key]) => key), stageSettingsSchema, "stage setting");
  return Object.fromEntries(fields);
}

/** RFC 7396, to the two levels that settings have. */
function merge(target: object, patch: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries({ ...target, ...patch }).filter(([, value]) => value !== null));
}

/** Whole settings, with defaults for what `body` leaves out. */
export function parseSettings(body: unknown): StageSettings {
  const { scene, ...fields } = writableFields(body);
  // Left out when empty, so that a stage which uses neither is stored as earlier versions can read it.
  for (const name of ["sensor", "zones"]) {
    if (fields[name] === null || (isObject(fields[name]) && Object.keys(fields[name]).length === 0)) {
      delete fields[name];
    }
  }
  return parseOrRefuse(
    stageSettingsSchema,
    scene === null || scene === undefined ? fields : { ...fields, scene },
    "invalid-option",
    "stage setting",
  );
}

export function patchSettings(settings: StageSettings, body: unknown): StageSettings {
  const patch = writableFields(body);
  for (const name of MERGED_SETTINGS) if (isObject(patch[name])) patch[name] = merge(settings[name] ?? {}, patch[name]);
  return parseSettings(merge(settings, patch));
}

/** The names of the rigs that the settings use, the stage's own first. A scene may use more. */
export function rigsNamed(settings: StageSettings): string[] {
  return [...new Set([settings.rig, ...Object.values(settings.rigByPerson)])];
}

/** Unlike a strict schema's own refusal, this one lists the choices. */
export function refuseUnknown(names: Iterable<string>, schema: z.ZodObject, subject: string): void {
  for (const name of names) {
    if (Object.hasOwn(schema.shape, name)) continue;
    const choices = Object.keys(schema.shape);
    const remedy = choices.length > 0 ? `the choices are ${choices.join(", ")}` : "this route takes none";
    throw new PosewireError("invalid-option", `Unknown ${subject} ${quote(name)}: ${remedy}.`);
  }
}
