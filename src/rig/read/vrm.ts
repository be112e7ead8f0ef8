import * as z from "zod";
import { parseOrRefuse, type Warning } from "../../errors.ts";
import { HUMAN_BONES, type HumanBone } from "../../pose/humanoid.ts";
import type { RigSource } from "./source.ts";

/** Exporters write −1, null or nothing for a bone that the model lacks. */
const node = z.int().nullish();

const currentSchema = z.object({
  humanoid: z.object({ humanBones: z.record(z.string(), z.object({ node }).nullable()).optional() }).optional(),
});

const extensionsSchema = z.object({
  VRM: z.object({
    humanoid: z.object({ humanBones: z.array(z.object({ bone: z.string().optional(), node })).optional() }).optional(),
  }).optional(),
  VRMC_vrm: currentSchema.optional(),
  VRMC_vrm_animation: currentSchema.optional(),
});

type Entry = readonly [bone: string, node: number | null | undefined];

/** VRM 0.x and early 1.0 drafts call the thumb's bones Proximal, Intermediate and Distal. */
function renameThumbs(entries: readonly Entry[]): Entry[] {
  return entries.map(([bone, node]) => [
    bone.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal"),
    node,
  ]);
}

/** The bone map of a VRM or VRMA file, or nothing for plain glTF. `indices` turns a glTF node index into the rig's. */
export function readVrmHumanoid(extensions: unknown, indices: ReadonlyMap<number, number>): Partial<RigSource> {
  const { VRM, VRMC_vrm, VRMC_vrm_animation } = parseOrRefuse(extensionsSchema, extensions, "invalid-rig", "VRM field");
  const current = VRMC_vrm ?? VRMC_vrm_animation;
  if (!current && !VRM) return {};
  const written: Entry[] = current
    ? Object.entries(current.humanoid?.humanBones ?? {}).map(([bone, entry]) => [bone, entry?.node])
    : (VRM?.humanoid?.humanBones ?? []).map(({ bone = "", node }) => [bone, node]);
  const hasOldThumbs = !current || written.some(([bone]) => bone.endsWith("ThumbIntermediate"));

  const declared: Partial<Record<HumanBone, number>> = {}, warnings: Warning[] = [];
  for (const [name, node] of hasOldThumbs ? renameThumbs(written) : written) {
    const bone = HUMAN_BONES.find((known) => known === name);
    if (!bone || node === null || node === undefined || node < 0) continue;
    if (indices.has(node)) declared[bone] ??= indices.get(node);
    else {
      const message = `The VRM map gives ${bone} to node ${node}, which the file does not have, so that was ignored.`;
      warnings.push({ code: "vrm-map-ignored", message });
    }
  }
  return { format: current ? "vrm1" : "vrm0", declared, warnings };
}
