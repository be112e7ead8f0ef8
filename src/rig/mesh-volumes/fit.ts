// A model's body volumes: from its mesh where that shows a body, and from its proportions elsewhere.
import { PosewireError, quote, type Warning } from "../../errors.ts";
import type { GltfFile } from "../../gltf/file.ts";
import type { HumanBone } from "../../pose/humanoid.ts";
import type { Rig } from "../rig.ts";
import type { TPose } from "../t-pose.ts";
import { type BodyVolumes, volumesFromProportions } from "../volumes.ts";
import { measureParts } from "./parts.ts";
import { readBodySurface } from "./surface.ts";

/** `rig` must have all the nodes of `file`. A mesh that cannot be used is never a reason to refuse the rig. */
export function fitVolumes(file: GltfFile, rig: Rig, pose: TPose): { volumes: BodyVolumes; warnings: Warning[] } {
  const usual = volumesFromProportions(pose);
  const warning = (which: string, reason: string): Warning[] => [{
    code: "volumes-guessed",
    message: `The ${which} of ${quote(rig.name)} come from its proportions, so hands may miss or enter it. ${reason}`,
  }];
  try {
    const surface = readBodySurface(file, rig, pose);
    if (surface.corners.length === 0) return { volumes: usual, warnings: [] };
    const measured = measureParts(surface, pose);
    const lacking = Object.keys(usual.parts).filter((bone) => !(bone in measured) && pose.has(bone as HumanBone));
    const reason = "No mesh surrounds those bones: check the bone map and the skin's bind pose.";
    if (!measured.hips) {
      return { volumes: usual, warnings: warning("body volumes", reason.replace("those bones", "its spine")) };
    }
    return {
      volumes: { source: "mesh", parts: { ...usual.parts, ...measured } },
      warnings: lacking.length > 0 ? warning(`volumes for ${lacking.join(", ")}`, reason) : [],
    };
  } catch (error) {
    if (!(error instanceof PosewireError)) throw error;
    return { volumes: usual, warnings: warning("body volumes", error.message) };
  }
}
