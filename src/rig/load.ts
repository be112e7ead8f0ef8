// From a file to a character: its skeleton, and the volumes of its body.
import { listWarnings, warningsOf } from "../errors.ts";
import { GltfFile } from "../gltf/file.ts";
import type { UriResolver } from "../gltf/uri.ts";
import { fitVolumes } from "./mesh-volumes/fit.ts";
import {
  matchSkeleton,
  type ReportedRig,
  type SkeletonOptions,
  sourceOf,
  withoutAttachments,
} from "./read-skeleton.ts";
import { TPose } from "./t-pose.ts";
import { volumesFromProportions } from "./volumes.ts";

export { MissingBonesError, type ReportedRig } from "./read-skeleton.ts";
export { formatRigReport, rigReport } from "./report.ts";
export type { BoneReport, FoundBy, RigReport } from "./report.ts";
export type { UserBoneMap } from "./match/user-map.ts";

export interface ReadRigOptions extends SkeletonOptions {
  /** For the buffers that a .gltf keeps in other files. It is given URIs as the file spells them. */
  readonly resolve?: UriResolver;
}

/** A rig can do without its mesh, so a file that cannot be read is one that is missing. */
const forgiving = (resolve: UriResolver | undefined): UriResolver | undefined =>
  resolve && ((uri) => {
    try {
      return resolve(uri);
    } catch {
      return undefined;
    }
  });

/** Reads and refuses as `readSkeleton` does, and fits volumes to the file's meshes if it has any. */
export function readRig(file: Uint8Array | GltfFile, options: ReadRigOptions): ReportedRig {
  const source = sourceOf(file, options.name), whole = matchSkeleton(source, options), { file: gltf, props } = source;
  const rig = withoutAttachments(whole, source), pose = new TPose(rig);
  const { volumes, warnings } = gltf && props?.size
    ? fitVolumes(new GltfFile(gltf.json, gltf.binary, forgiving(options.resolve ?? gltf.resolve)), whole, pose)
    : { volumes: volumesFromProportions(pose), warnings: [] };
  const found = { ...listWarnings([...warningsOf(rig), ...warnings]), volumes };
  return { ...rig, ...found, report: { ...rig.report, ...found } };
}
