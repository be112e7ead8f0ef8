import type { WarningLists } from "../errors.ts";
import { clamp } from "../math/scalar.ts";
import { HUMAN_BONES, type HumanBone } from "../pose/humanoid.ts";
import { fileIndex } from "./read/source.ts";
import type { Rig, RigFormat } from "./rig.ts";
import { type BodyVolumes, volumesOf } from "./volumes.ts";

/** `user`: the user's bone map. `file`: the map in a VRM file or in rig JSON. */
export type FoundBy = "user" | "file" | "name" | "shape" | "built-in";

export interface BoneReport {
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
  const { name, format, nodes, bones, warnings, warningCodes } = rig,
    absent = HUMAN_BONES.filter((bone) => bones[bone] === undefined);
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

const FORMAT_NAMES: Readonly<Record<RigFormat, string>> = {
  "built-in": "built in",
  gltf: "glTF",
  vrm0: "VRM 0.x",
  vrm1: "VRM 1.0",
  fbx: "FBX",
  bvh: "BVH",
  json: "rig JSON",
};
const MAX_LISTED_NODES = 500;

/** A name from a file must not be able to steer the terminal. */
const printable = (text: string): string => text.replace(/\p{Cc}/gu, "\ufffd");

function table(rows: readonly (readonly string[])[]): string[] {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column])).join("  ").trimEnd());
}

/** Sizes are whole extents, with as many decimals as suit the rig's units. */
function volumeLines({ source, parts }: BodyVolumes): string[] {
  const decimals = clamp(2 - Math.floor(Math.log10(2 * parts.hips!.half[0])), 0, 9) || 0;
  const text = (value: number): string => (+value.toFixed(decimals)).toFixed(decimals);
  const rows = Object.entries(parts).map((
    [bone, { centre, half, radius }],
  ) => [bone, half.map((each) => text(2 * each)).join(" x "), text(radius), centre.map(text).join(", ")]);
  return [
    "",
    `Body volumes, from the ${source}: rounded boxes in the T-pose, in the file's units`,
    ...table([["Volume", "Size (X, Y, Z)", "Radius", "Centre from the joint"], ...rows]),
  ];
}

/** The report as text for a terminal, without a final line break. */
export function formatRigReport(report: RigReport): string {
  const { bones, nodes } = report, used = new Set(bones.map(({ index }) => index));
  const rows = bones.map((
    { bone, node, index, foundBy, doubts },
  ) => [bone, node, `${index}`, foundBy + (doubts.length > 0 ? " (doubtful)" : "")]);
  const others = nodes.filter(({ index }) => !used.has(index)).map(({ index, name }) => `${name} (${index})`);
  if (others.length > MAX_LISTED_NODES) {
    others.splice(MAX_LISTED_NODES, Infinity, `and ${others.length - MAX_LISTED_NODES} more`);
  }
  const list = (title: string, items: readonly string[]): string[] =>
    items.length > 0 ? ["", `${title}: ${items.join(", ")}`] : [];
  return [
    `${report.name}: ${
      FORMAT_NAMES[report.format]
    }, ${nodes.length} nodes, ${bones.length} of ${HUMAN_BONES.length} bones mapped`,
    ...rows.length > 0 ? ["", ...table([["Bone", "Node", "Index", "Found by"], ...rows])] : [],
    ...report.volumes ? volumeLines(report.volumes) : [],
    ...list("Missing required bones", report.missing),
    ...list("Unmapped optional bones", report.unmapped),
    ...list("Other nodes", others),
    ...report.warnings.length > 0 ? ["", ...report.warnings.map((warning) => `Warning: ${warning}`)] : [],
  ].map(printable).join("\n");
}
