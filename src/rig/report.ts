// What was found in a rig, as plain JSON.
import type { WarningLists } from "../errors.ts";
import { HUMAN_BONES, type HumanBone } from "../pose/humanoid.ts";
import { fileIndex } from "./read/source.ts";
import type { Rig, RigFormat } from "./rig.ts";
import { type BodyVolumes, volumesOf } from "./volumes.ts";

/** `user`: the user's bone map. `file`: the map in a VRM file or in rig JSON. */
export type FoundBy = "user" | "file" | "name" | "shape" | "built-in";

interface BoneReport {
  readonly bone: HumanBone;
  /** The node's name, and its index in the file. A bone map takes either. */
  readonly node: string;
  readonly index: number;
  readonly foundBy: FoundBy;
  readonly doubts: readonly string[];
}

/** How a rig's bones were found. Its warnings are the bones' doubts, and those about the whole rig. Plain JSON. */
export interface RigReport extends WarningLists {
  readonly name: string;
  readonly format: RigFormat;
  readonly bones: readonly BoneReport[];
  /** Required bones without a node. Empty, except in the report of a `MissingBonesError`. */
  readonly missing: readonly HumanBone[];
  /** Optional bones without a node. */
  readonly unmapped: readonly HumanBone[];
  /** Every node of the file, parents first. `index` and `parent` count as the file does; a root's parent is −1. */
  readonly nodes: readonly { readonly index: number; readonly name: string; readonly parent: number }[];
  /** The solid body that hands rest on and arms stay out of. Absent from the report of a `MissingBonesError`. */
  readonly volumes?: BodyVolumes;
}

export const reportedNodes = (nodes: Rig["nodes"]): RigReport["nodes"] =>
  nodes.map(({ name, parent }, i) => ({
    index: fileIndex(nodes, i),
    name,
    parent: parent < 0 ? -1 : fileIndex(nodes, parent),
  }));

/** `account` says how each mapped bone was found. `missing` are the bones for want of which the rig is refused. */
export function buildReport(
  rig: Rig,
  account: (bone: HumanBone) => Pick<BoneReport, "foundBy" | "doubts">,
  missing: readonly HumanBone[] = [],
): RigReport {
  const { name, format, nodes, bones, warnings, warningCodes } = rig;
  const absent = HUMAN_BONES.filter((bone) => bones[bone] === undefined);
  return {
    name,
    format,
    bones: HUMAN_BONES.flatMap((bone) => {
      const node = bones[bone];
      return node === undefined
        ? []
        : [{ bone, node: nodes[node].name, index: fileIndex(nodes, node), ...account(bone) }];
    }),
    missing,
    unmapped: absent.filter((bone) => !missing.includes(bone)),
    nodes: reportedNodes(nodes),
    warnings,
    warningCodes,
  };
}

/** The report of a loaded rig, or of a built-in one. */
export function rigReport(rig: Rig & { readonly report?: RigReport }): RigReport {
  const foundBy = rig.format === "built-in" ? "built-in" : "user";
  return rig.report ?? { ...buildReport(rig, () => ({ foundBy, doubts: [] })), volumes: volumesOf(rig) };
}
