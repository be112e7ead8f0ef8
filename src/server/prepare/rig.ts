// An uploaded rig, with the corrections that were made to an earlier upload of its model.
import { listWarnings, PosewireError, quote, warningsOf } from "../../errors.ts";
import { readRig, type ReportedRig, type RigReport } from "../../rig/load.ts";
import { planFor } from "../../rig/plan.ts";
import { readSkeleton } from "../../rig/read-skeleton.ts";
import { readRigSource } from "../../rig/read/read.ts";
import { reportedNodes } from "../../rig/report.ts";
import type { BoneOverrides } from "../../stage/protocol.ts";
import { joinBytes } from "../../text/bytes.ts";
import type { Pieces } from "../pieces.ts";

export interface RigJob {
  readonly name: string;
  readonly file: Pieces;
  readonly boneMap: BoneOverrides;
  /** Where `boneMap` was made for another file: the report of that. Then only what still applies is kept. */
  readonly madeFor?: RigReport;
}

export interface PreparedRig {
  readonly rig: ReportedRig;
  readonly boneMap: BoneOverrides;
}

type Nodes = RigReport["nodes"];

/** The names above a node, the nearest first. */
function ancestorsOf({ parent }: Nodes[number], nodes: Nodes): string[] {
  const byIndex = new Map(nodes.map((node) => [node.index, node])), names: string[] = [];
  for (let above = byIndex.get(parent); above; above = byIndex.get(above.parent)) names.push(above.name);
  return names;
}

/**
 * The same node in the new file, as a bone map would name it. An index may have shifted, so a node is matched by its
 * name, and among namesakes by their order. One that is no longer under its old parent does not count.
 */
function counterpart(index: number, before: Nodes, after: Nodes): string | number | undefined {
  const old = before.find((node) => node.index === index)!, { name } = old;
  const [was, is] = [before, after].map((nodes) => nodes.filter((node) => node.name === name));
  if (was.length !== is.length) return undefined;
  const node = is[was.findIndex((node) => node.index === index)];
  const [parent] = ancestorsOf(old, before);
  if (after.some(({ name }) => name === parent) && !ancestorsOf(node, after).includes(parent)) return undefined;
  return is.length === 1 && name !== "" ? name : node.index;
}

/** The corrections whose nodes are still there. One that leaves a bone out needs the skeleton to be much the same. */
function carriedOver(boneMap: BoneOverrides, { nodes: before, bones }: RigReport, after: Nodes): BoneOverrides {
  const known = new Map(bones.map(({ bone, index }) => [bone as string, counterpart(index, before, after)]));
  const isSameSkeleton = [...known.values()].filter((node) => node !== undefined).length > bones.length / 2;
  return Object.fromEntries(
    Object.entries(boneMap).flatMap(([bone, was]) => {
      const node = was === null ? isSameSkeleton ? null : undefined : known.get(bone);
      return node === undefined ? [] : [[bone, node]];
    }),
  );
}

/** Corrections are added one at a time, as long as the new hierarchy allows them. */
function readWithThoseThatFit(bytes: Uint8Array, name: string, wanted: BoneOverrides): PreparedRig {
  const refusalOf = (boneMap: BoneOverrides): string | undefined => {
    try {
      readSkeleton(bytes, { name, boneMap });
    } catch (error) {
      if (error instanceof PosewireError) return error.code;
      throw error;
    }
  };
  let boneMap = wanted;
  if (refusalOf(wanted)) {
    boneMap = Object.entries(wanted).reduce((kept, [bone, node]) => {
      const more = { ...kept, [bone]: node };
      return refusalOf(more) === "invalid-bone-map" ? kept : more;
    }, {});
    // A file that maps by itself is never refused for what was said of another.
    if (refusalOf(boneMap) && !refusalOf({})) boneMap = {};
  }
  return { rig: readRig(bytes, { name, boneMap }), boneMap };
}

function read({ name, file, boneMap, madeFor }: RigJob): PreparedRig {
  const bytes = joinBytes(file);
  if (!madeFor || Object.keys(boneMap).length === 0) return { rig: readRig(bytes, { name, boneMap }), boneMap };
  const { nodes } = readRigSource(bytes), after = reportedNodes(nodes);
  const prepared = readWithThoseThatFit(bytes, name, carriedOver(boneMap, madeFor, after));
  const lost = Object.keys(boneMap).filter((bone) => !Object.hasOwn(prepared.boneMap, bone));
  if (lost.length === 0) return prepared;
  const { rig } = prepared, fault = `The corrections to ${lost.join(", ")} do not fit the new file of ${quote(name)}`;
  const dropped = { code: "corrections-dropped", message: `${fault}, and were dropped: check those bones.` };
  const warnings = listWarnings([...warningsOf(rig), dropped]);
  return { ...prepared, rig: { ...rig, ...warnings, report: { ...rig.report, ...warnings } } };
}

export function prepareRig(job: RigJob): PreparedRig {
  const prepared = read(job);
  // A rig that cannot be posed is refused now, not when a stage first uses it.
  planFor(prepared.rig, "gltf");
  return prepared;
}
