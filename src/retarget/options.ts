import * as z from "zod";
import { parseOrRefuse, type Warning } from "../errors.ts";
import type { Kernels } from "../kernels/kernels.ts";
import { SPACES } from "../rig/space.ts";
import { solverOptionsSchema } from "../solve/options.ts";
import { editOptionsSchema, splitEditOptions } from "./edit/options.ts";

const { backend, ...solving } = solverOptionsSchema.shape;

/** The one definition of the options: the library, the CLI, POST and stages take types, defaults and words from it. */
export const retargetOptionsSchema = z.strictObject({
  ...solving,
  contacts: z.boolean().default(true).describe(
    "With contacts, hands keep what they touch and arms stay outside the body. Without, or with `raw`, they are as sensed.",
  ),
  fps: z.number().min(1).max(240).optional().describe("Resample to this rate. Without it, a frame in is a frame out."),
  space: z.enum(SPACES).default("gltf").describe(
    "`unity` gives values that a Unity script assigns as is. `univrm` does so for a GLB that UniVRM imported.",
  ),
  backend,
});

export type RetargetInput = z.input<typeof retargetOptionsSchema>;
export type RetargetSettings = z.output<typeof retargetOptionsSchema>;

/** For a whole recording or clip, which can also be edited. */
export const takeOptionsSchema = retargetOptionsSchema.extend(editOptionsSchema.shape);
export type TakeInput = z.input<typeof takeOptionsSchema>;
export type TakeSettings = z.output<typeof takeOptionsSchema>;

/** For an input that is a BVH, a VRMA, an FBX or a glTF. */
export const clipOptionsSchema = z.strictObject({
  animation: z.string().min(1).max(1000).optional().describe(
    "Which of a glTF's animations or an FBX's takes to retarget. Without it, a GLB, FBX or MD3 gets them all.",
  ),
  clipBones: z.string().max(10_000).regex(/^[^=,]+=[^,]*(,[^=,]+=[^,]*)*$/, "expected a list such as hips=Pelvis,neck=")
    .optional().describe("Corrections to the bones of a clip's own skeleton, such as `hips=Pelvis,neck=`."),
});

export type ClipOptions = z.output<typeof clipOptionsSchema>;

/** Parts a mixed set of options into the clip's, which are checked, and the rest. */
export function splitClipOptions<T extends ClipOptions>(options: T): [ClipOptions, Omit<T, keyof ClipOptions>] {
  const { animation, clipBones, ...rest } = options;
  return [parseOrRefuse(clipOptionsSchema, { animation, clipBones }, "invalid-option", "option"), rest];
}

/** Fills in the defaults, or refuses with `invalid-option`. */
export function resolveOptions(options: unknown): RetargetSettings {
  return parseOrRefuse(retargetOptionsSchema, options, "invalid-option", "option");
}

/** The same for a whole recording or clip. */
export function resolveTakeOptions(options: unknown): TakeSettings {
  const settings = parseOrRefuse(takeOptionsSchema, options, "invalid-option", "option");
  splitEditOptions(settings);
  return settings;
}

export const keepsContacts = ({ contacts, raw }: Pick<RetargetSettings, "contacts" | "raw">): boolean =>
  contacts && !raw;

export function backendWarnings(asked: Pick<RetargetSettings, "backend">, used: Kernels): Warning[] {
  if (asked.backend === "js" || used.backend !== "js") return [];
  return [{ code: "no-simd", message: "This runtime has no WebAssembly SIMD, so the slower JavaScript kernels ran." }];
}
