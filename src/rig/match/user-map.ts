import { byPlace, PosewireError, quote } from "../../errors.ts";
import { HUMAN_BONES, type HumanBone } from "../../pose/humanoid.ts";
import { fileIndex, nodeLabel } from "../read/source.ts";
import type { RigNode } from "../rig.ts";
import type { Assignment } from "./assignment.ts";

/** Bone name to a node's name, its index in the file, or null to leave the bone unmapped. */
export type UserBoneMap = Readonly<Record<string, string | number | null>>;

const refuse = (message: string): PosewireError => new PosewireError("invalid-bone-map", message);

export const whereNodesAreListed = (): string =>
  byPlace({ commandLine: "`posewire inspect` lists the nodes.", elsewhere: "A rig's report lists its nodes." });

function letterPairs(text: string): Set<string> {
  const plain = ` ${text.slice(-100).toLowerCase().replace(/[^\p{L}\d]/gu, "")} `;
  return new Set(Array.from({ length: plain.length - 1 }, (_, i) => plain.slice(i, i + 2)));
}

/** Up to three names that share the most letter pairs with `wanted`, as a question; or nothing. */
function suggest(wanted: string, names: readonly string[]): string {
  const pairs = letterPairs(wanted);
  const near = [...new Set(names)].map((name) => {
    const its = letterPairs(name);
    return { name, likeness: 2 * [...its].filter((pair) => pairs.has(pair)).length / (its.size + pairs.size) };
  }).filter(({ likeness }) => likeness > 0.3).sort((a, b) => b.likeness - a.likeness).slice(0, 3);
  return near.length > 0 ? ` Did you mean ${near.map(({ name }) => quote(name)).join(" or ")}?` : "";
}

function findNode(nodes: readonly RigNode[], bone: HumanBone, wanted: unknown): number {
  const gives = `The bone map gives ${bone} to ${quote(wanted)}`;
  if (typeof wanted !== "string" && typeof wanted !== "number") {
    throw refuse(`${gives}: use a node's name, its index, or null.`);
  }
  const named = [...nodes.keys()].filter((i) => nodes[i].name === wanted);
  if (named.length === 1) return named[0];
  if (named.length > 1) {
    const indices = named.slice(0, 10).map((i) => fileIndex(nodes, i)).join(", ");
    throw refuse(`${gives}, but ${named.length} nodes have that name: use one of the indices ${indices}.`);
  }
  // A command line has only text, so digits that name no node are an index.
  const node = nodes.findIndex((_, i) => String(fileIndex(nodes, i)) === String(wanted));
  if (node >= 0) return node;
  if (typeof wanted === "number") {
    throw refuse(`${gives}: use a node's index from 0 to ${nodes.length - 1}, or its name.`);
  }
  const hint = suggest(wanted, nodes.map(({ name }) => name));
  throw refuse(`${gives}, but no node has that name.${hint} ${whereNodesAreListed()}`);
}

/** The user's word is final: what cannot be honoured is refused, never worked around. */
export function applyUserMap(nodes: readonly RigNode[], boneMap: UserBoneMap, found: Assignment): void {
  if (typeof boneMap !== "object" || boneMap === null || Array.isArray(boneMap)) {
    throw refuse(`The bone map is ${quote(boneMap)}: give an object such as {"hips": "Pelvis"}.`);
  }
  for (const [name, wanted] of Object.entries(boneMap)) {
    const bone = HUMAN_BONES.find((known) => known === name);
    if (!bone) {
      throw refuse(
        `The bone map has ${quote(name)}: use VRM 1.0 bone names, such as "leftUpperArm".${suggest(name, HUMAN_BONES)}`,
      );
    }
    if (wanted === null) {
      found.exclude(bone);
      continue;
    }
    const node = findNode(nodes, bone, wanted), conflict = found.conflict(bone, node);
    if (conflict) {
      throw refuse(
        `The bone map gives ${bone} to ${nodeLabel(nodes, node)}, but that ${conflict}: change one of the two.`,
      );
    }
    found.offer(bone, node, "user");
  }
}
