// The export formats and their options. The library, the CLI and POST take types, defaults and words from here.
import { z } from "zod";
import { BINARY_TYPES } from "../capture/binary/records.ts";
import { option, parseOrRefuse, PosewireError } from "../errors.ts";
import type { PoseExtras } from "../retarget/solved.ts";

/** Each name is also its files' extension. */
export const FORMATS = ["json", "jsonl", "pwp", "glb", "vrma", "bvh", "csv"] as const;
export type Format = typeof FORMATS[number];

/** The pose document itself: as JSON, as JSON Lines, and in binary. */
export const DOCUMENT_FORMATS: readonly Format[] = ["json", "jsonl", "pwp"];

export const MEDIA_TYPES: Readonly<Record<Format, string>> = {
  json: "application/json",
  jsonl: "application/x-ndjson",
  pwp: BINARY_TYPES.poses,
  glb: "model/gltf-binary",
  vrma: "model/gltf-binary",
  bvh: "text/plain; charset=utf-8",
  csv: "text/csv; charset=utf-8",
};

/** What a format's writer needs with each pose. */
export const extrasFor = (format: Format = "json"): PoseExtras =>
  format === "vrma" || format === "bvh" ? { normalization: format } : { withSource: format === "csv" };

export const exportOptionsSchema = z.strictObject({
  format: z.enum(FORMATS).default("json").describe(
    "The pose document as JSON, JSON Lines or binary; the animated model, a VRM animation, BVH, or a table of joint angles.",
  ),
  from: z.number().min(0).optional().describe("Leave out the frames before this many seconds."),
  to: z.number().min(0).optional().describe("Leave out the frames after this many seconds."),
});

export type ExportOptions = z.input<typeof exportOptionsSchema>;
export type ExportSettings = z.output<typeof exportOptionsSchema>;

/** Fills in the defaults, or refuses with `invalid-option`. `space` is that of the poses to be written. */
export function resolveExportOptions(options: unknown, space = "gltf"): ExportSettings {
  const settings = parseOrRefuse(exportOptionsSchema, options, "invalid-option", "option");
  const { format, from = 0, to = Infinity } = settings;
  if (from > to) {
    const fault = `The option ${option("from")} is ${from}, later than ${option("to")} at ${to}`;
    throw new PosewireError("invalid-option", `${fault}: swap them.`);
  }
  if (space !== "gltf" && !DOCUMENT_FORMATS.includes(format) && format !== "csv") {
    throw new PosewireError(
      "invalid-option",
      `The option ${
        option("space")
      } is "${space}", but ${format.toUpperCase()} has axes of its own, which importers convert: ` +
        "leave the option out.",
    );
  }
  return settings;
}
