// A rig's report, for a terminal.
import { clamp } from "../math/scalar.ts";
import { HUMAN_BONES } from "../pose/humanoid.ts";
import type { RigReport } from "./report.ts";
import type { RigFormat } from "./rig.ts";
import type { BodyVolumes } from "./volumes.ts";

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
  const format = FORMAT_NAMES[report.format];
  return [
    `${report.name}: ${format}, ${nodes.length} nodes, ${bones.length} of ${HUMAN_BONES.length} bones mapped`,
    ...rows.length > 0 ? ["", ...table([["Bone", "Node", "Index", "Found by"], ...rows])] : [],
    ...report.volumes ? volumeLines(report.volumes) : [],
    ...list("Missing required bones", report.missing),
    ...list("Unmapped optional bones", report.unmapped),
    ...list("Other nodes", others),
    ...report.warnings.length > 0 ? ["", ...report.warnings.map((warning) => `Warning: ${warning}`)] : [],
  ].map(printable).join("\n");
}
