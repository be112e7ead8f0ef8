// The export formats and their options. The library, the CLI and POST take types, defaults and words from here.
import * as z from "zod";
import { BINARY_TYPES } from "../capture/binary/records.ts";
import { option, parseOrRefuse, PosewireError } from "../errors.ts";
import { rangeOf, rangeSchema } from "../retarget/edit/options.ts";
import type { PoseExtras } from "../retarget/solved.ts";

export const FORMATS = ["json", "jsonl", "pwp", "glb", "fbx", "md3", "vrma", "bvh", "csv", "joints", "trc"] as const;
export type Format = typeof FORMATS[number];

/** A format's name is its files' extension, but for the second kind of CSV. */
export const extensionOf = (format: Format): string => format === "joints" ? "joints.csv" : format;

/** Those that hold the positions of a sensor's own joints, and no poses. */
export const holdsJoints = (format: Format = "json"): format is "joints" | "trc" =>
  format === "joints" || format === "trc";

/** The pose document itself: as JSON, as JSON Lines, and in binary. */
export const DOCUMENT_FORMATS: readonly Format[] = ["json", "jsonl", "pwp"];

export const MEDIA_TYPES: Readonly<Record<Format, string>> = {
  json: "application/json",
  jsonl: "application/x-ndjson",
  pwp: BINARY_TYPES.poses,
  glb: "model/gltf-binary",
  fbx: "application/octet-stream",
  md3: "application/octet-stream",
  vrma: "model/gltf-binary",
  bvh: "text/plain; charset=utf-8",
  csv: "text/csv; charset=utf-8",
  joints: "text/csv; charset=utf-8",
  trc: "text/tab-separated-values; charset=utf-8",
};

/** What a format's writer needs with each pose. */
export const extrasFor = (format: Format = "json"): PoseExtras =>
  format === "vrma" || format === "bvh" ? { normalization: format } : { withSource: format === "csv" };

/** Those with named clips, whose tracks have times of their own. The others have every bone in every frame. */
export const KEYED_FORMATS: readonly Format[] = ["glb", "fbx", "vrma"];
/** Those that hold a model with several clips. */
export const PACK_FORMATS: readonly Format[] = ["glb", "fbx", "md3"];
export const holdsClips = (format: Format = "json"): boolean => PACK_FORMATS.includes(format);
/** For a message: "glb, fbx or md3". */
export const anyOf = (formats: readonly Format[]): string => formats.join(", ").replace(/, (?=\w+$)/, " or ");
/** Millimetres, for `reduce: true`. */
export const DEFAULT_REDUCTION = 5;

export const exportOptionsSchema = z.strictObject({
  format: z.enum(FORMATS).default("json").describe(
    "The pose document as JSON, JSON Lines or binary; the animated model as GLB, FBX or MD3; a VRM animation or BVH; a table of joint angles; or joint positions as CSV or TRC.",
  ),
  ...rangeSchema.shape,
  reduce: z.union([z.boolean(), z.number().min(0.01).max(100)], "expected true, or millimetres from 0.01 to 100")
    .optional().describe(
      `Drop keys while no joint moves further than this many millimetres, ${DEFAULT_REDUCTION} if none is given.`,
    ),
  name: z.string().min(1).max(200).regex(/^\P{Cc}+$/u, "expected one line of text").optional().describe(
    "What the clip is called. Without it, a clip keeps its own name, and a recording is called Posewire.",
  ),
  mesh: z.boolean().default(true).describe(
    "With its mesh, a model is written whole. Without, only its skeleton and the new clips are.",
  ),
});

export type ExportOptions = z.input<typeof exportOptionsSchema>;
export type ExportSettings = z.output<typeof exportOptionsSchema>;

/** Splits a mixed set of options into the export's and the rest. */
export function splitExportOptions<T extends ExportOptions>(options: T): [ExportOptions, Omit<T, keyof ExportOptions>] {
  const entries = Object.entries(options),
    isOwn = ([name]: [string, unknown]): boolean => name in exportOptionsSchema.shape;
  const rest = Object.fromEntries(entries.filter((entry) => !isOwn(entry))) as Omit<T, keyof ExportOptions>;
  return [Object.fromEntries(entries.filter(isOwn)), rest];
}

/** Fills in the defaults, or refuses with `invalid-option`. `space` is that of the poses to be written. */
export function resolveExportOptions(options: unknown, space = "gltf"): ExportSettings {
  const settings = parseOrRefuse(exportOptionsSchema, options, "invalid-option", "option");
  const { format } = settings, name = format.toUpperCase();
  // Refuses a range that ends before it starts.
  rangeOf(settings);
  if (settings.reduce && !KEYED_FORMATS.includes(format)) {
    const fault = `The option ${option("reduce")} drops keys, but ${name} has every bone in every frame`;
    throw new PosewireError("invalid-option", `${fault}: write ${anyOf(KEYED_FORMATS)}, or lower ${option("fps")}.`);
  }
  if (format === "md3" && !settings.mesh) {
    const fault = "The mesh is to be left out, but MD3 holds nothing else";
    throw new PosewireError("invalid-option", `${fault}: write glb or fbx, or keep the mesh.`);
  }
  if (space !== "gltf" && !DOCUMENT_FORMATS.includes(format) && format !== "csv" && !holdsJoints(format)) {
    const fault = `The option ${option("space")} is "${space}", but ${name} has axes of its own`;
    throw new PosewireError("invalid-option", `${fault}, which importers convert: leave the option out.`);
  }
  return settings;
}
