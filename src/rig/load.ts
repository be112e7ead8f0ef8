// From a file to a character: its skeleton, and the volumes of its body.
import { listWarnings, warningsOf } from "../errors.ts";
import type { GltfFile } from "../gltf/file.ts";
import { fitVolumes } from "./mesh-volumes/fit.ts";
import {
  matchSkeleton,
  type ReportedRig,
  type SkeletonOptions,
  sourceOf,
  withoutAttachments,
} from "./read-skeleton.ts";
import { TPose } from "./t-pose.ts";
import { withTwists } from "./twists.ts";
import { volumesFromProportions } from "./volumes.ts";

export { MissingBonesError, type ReportedRig } from "./read-skeleton.ts";
export { formatRigReport } from "./report-text.ts";
export { rigReport } from "./report.ts";
export type { RigReport } from "./report.ts";

/** Reads and refuses as `readSkeleton` does, and fits volumes to the file's meshes if it has any. */
export function readRig(file: Uint8Array | GltfFile, options: SkeletonOptions): ReportedRig {
  const source = sourceOf(file, options), whole = matchSkeleton(source, options), { file: gltf, props } = source;
  const rig = withTwists(withoutAttachments(whole, source), source), pose = new TPose(rig);
  const { volumes, warnings } = gltf && props?.size
    ? fitVolumes(gltf, whole, pose)
    : { volumes: volumesFromProportions(pose), warnings: [] };
  const found = { ...listWarnings([...warningsOf(rig), ...warnings]), volumes };
  return { ...rig, ...found, report: { ...rig.report, ...found } };
}
