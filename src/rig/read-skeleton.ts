// From a file to a skeleton with its humanoid bones found. That is all that a clip needs of a rig.
import { byPlace, listWarnings, PosewireError, quote, type Warning, warningsOf } from "../errors.ts";
import type { GltfFile } from "../gltf/file.ts";
import type { UriResolver } from "../gltf/uri.ts";
import * as vec3 from "../math/vec3.ts";
import { inBindPose } from "./bind-pose/rest.ts";
import { matchStanding } from "./bvh-rest/rest.ts";
import { checkSkin } from "./check-skin.ts";
import { checkTransforms } from "./check-transforms.ts";
import { CORE_BONES, HUMAN_BONES, type HumanBone } from "../pose/humanoid.ts";
import type { Assignment } from "./match/assignment.ts";
import { findFollowers } from "./match/followers.ts";
import { matchBones } from "./match/match.ts";
import { type UserBoneMap, whereNodesAreListed } from "./match/user-map.ts";
import { readRigSource } from "./read/read.ts";
import type { RigSource } from "./read/source.ts";
import { buildReport, type RigReport } from "./report.ts";
import { type Rig, withAncestors, worldTransforms } from "./rig.ts";
import { readSkin } from "./skin.ts";

export interface SkeletonOptions {
  readonly name: string;
  /** Overrides what would be found, bone by bone. */
  readonly boneMap?: UserBoneMap;
  /** How the user can give a missing bone its node, where that is not by a `boneMap`. */
  readonly remedyFor?: (bone: HumanBone) => string;
  /** For the buffers that a .gltf keeps in other files. It is given URIs as the file spells them. */
  readonly resolve?: UriResolver;
}

export interface ReportedRig extends Rig {
  readonly report: RigReport;
}

const byBoneMap = (bone: HumanBone): string => `Assign each in "boneMap", as in {"${bone}":"NODE"}.`;

/** The refusal of a rig that lacks required bones. Its report has what was found, and the nodes to choose from. */
export class MissingBonesError extends PosewireError {
  readonly report: RigReport;

  constructor(
    report: Omit<RigReport, "warningCodes"> & Partial<RigReport>,
    reasons: readonly string[],
    remedy: string = byBoneMap(report.missing[0]),
  ) {
    super(
      "missing-bones",
      [
        `Cannot map rig ${quote(report.name)}: no node was found for ${report.missing.join(", ")}.`,
        ...reasons,
        remedy,
        whereNodesAreListed(),
      ].join(" "),
    );
    this.report = { ...report, ...listWarnings(warningsOf(report)) };
  }
}

/** The limbs and the head say where the trunk is, and fingers and toes do little harm: those raise no warning. */
function guessWarning(found: Assignment): Warning[] {
  const guessed = CORE_BONES.filter((bone) => found.foundBy(bone) === "shape" && bone !== "hips" && bone !== "spine");
  if (guessed.length === 0) return [];
  const isAll = CORE_BONES.every((bone) => (found.foundBy(bone) ?? "shape") === "shape");
  const which = isAll ? "All bones" : `Some bones (${guessed.join(", ")})`;
  const remedy = byPlace({ commandLine: "check them with `posewire inspect`", elsewhere: "check them" });
  const message = `${which} were found from the skeleton's shape, not from names: ${remedy}.`;
  return [{ code: "bones-by-shape", message }];
}

/** About the core bones without a node, except those that the user mapped to null. */
function absenceWarning(found: Assignment): Warning[] {
  const absent = CORE_BONES.filter((bone) => found.isOpen(bone));
  if (absent.length === 0) return [];
  const message = `No node was found for ${absent.join(", ")}, so the character does not bend there. ` +
    "If it has those bones, map them; if not, map them to null to hide this.";
  return [{ code: "bones-absent", message }];
}

/** A file's nodes in their bind pose, with a summary of its skin. */
export function sourceOf(file: Uint8Array | GltfFile, { name, resolve }: SkeletonOptions): RigSource {
  try {
    const source = inBindPose(readRigSource(file, resolve));
    return { ...source, skin: source.file && readSkin(source.file, source.nodes) };
  } catch (error) {
    if (error instanceof PosewireError) error.message = `Cannot load the rig ${quote(name)}. ${error.message}`;
    throw error;
  }
}

/**
 * Drops what a glTF file hangs on its skeleton without being part of it: meshes, and placeholders left at the origin.
 * Under a foot, they would pass for the toes or the sole.
 */
export function withoutAttachments(rig: ReportedRig, { joints, props }: RigSource): ReportedRig {
  if (!joints || !props) return rig;
  const world = worldTransforms(rig.nodes), bones = Object.entries(rig.bones);
  const size = vec3.distance(world[rig.bones.leftUpperArm!].position, world[rig.bones.leftUpperLeg!].position);
  const isSkeletal = (node: number): boolean =>
    joints.has(node) || (!props.has(node) && vec3.length(world[node].position) > 1e-4 * size);
  const kept = withAncestors(rig.nodes, [
    ...bones.map(([, node]) => node),
    ...rig.followers?.map(({ node }) => node) ?? [],
    ...[...rig.nodes.keys()].filter(isSkeletal),
  ]);
  const places = new Map([...rig.nodes.keys()].filter((node) => kept[node]).map((node, place) => [node, place]));
  return {
    ...rig,
    nodes: [...places.keys()].map((node) => ({ ...rig.nodes[node], parent: places.get(rig.nodes[node].parent) ?? -1 })),
    bones: Object.fromEntries(bones.map(([bone, node]) => [bone, places.get(node)])),
    ...rig.followers && { followers: rig.followers.map(({ node, bone }) => ({ node: places.get(node)!, bone })) },
  };
}

/** The rig with all of its file's nodes. */
export function matchSkeleton(given: RigSource, { name, boneMap = {}, remedyFor }: SkeletonOptions): ReportedRig {
  const match = given.format === "bvh" ? matchStanding(given, boneMap) : matchBones(given, boneMap);
  const { source, found, impliedJoints, missing } = match, { format, nodes } = source, { bones } = found;
  // A flattened skeleton has no limbs to find, and its scale is then the fault to report.
  const relevant = missing.length > 0
    ? nodes.flatMap(({ parent }) => parent < 0 ? [] : [parent])
    : Object.values(bones);
  const transformWarnings = checkTransforms(nodes, withAncestors(nodes, relevant));
  const followers = missing.length > 0 ? [] : findFollowers(match);
  const mapped: Rig = {
    name,
    format,
    nodes,
    bones,
    ...Object.keys(impliedJoints).length > 0 && { impliedJoints },
    ...followers.length > 0 && { followers },
    ...listWarnings([]),
  };
  const warnings = [
    ...source.warnings ?? [],
    ...transformWarnings,
    ...guessWarning(found),
    ...HUMAN_BONES.flatMap((bone) => found.doubts(bone)).map((message) => ({ code: "doubtful-bone", message })),
    ...missing.length > 0 ? [] : [...absenceWarning(found), ...checkSkin(mapped, source)],
  ];
  const rig: Rig = { ...mapped, ...listWarnings(warnings) };
  const report = buildReport(rig, (bone) => ({ foundBy: found.foundBy(bone)!, doubts: found.doubts(bone) }), missing);
  if (missing.length > 0) {
    throw new MissingBonesError(
      report,
      missing.flatMap((bone) => found.doubts(bone)).slice(0, 3),
      remedyFor?.(missing[0]),
    );
  }
  return { ...rig, report };
}

/**
 * Reads a GLB, glTF, VRM, FBX, BVH or rig JSON file and finds its humanoid bones.
 * A glTF file that is already open is not parsed again. Refuses with `invalid-rig`, `invalid-bvh`, `invalid-fbx`,
 * `fbx-too-large`, `invalid-bone-map` or a {@link MissingBonesError}.
 */
export function readSkeleton(file: Uint8Array | GltfFile, options: SkeletonOptions): ReportedRig {
  const source = sourceOf(file, options);
  return withoutAttachments(matchSkeleton(source, options), source);
}
