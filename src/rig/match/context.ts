import type { HumanBone, Side } from "../../pose/humanoid.ts";
import type { RigSource } from "../read/source.ts";
import type { Assignment } from "./assignment.ts";
import type { Influence } from "./influence.ts";
import type { BoneKind } from "./name-tables.ts";
import type { Names } from "./names.ts";
import type { Tree } from "./tree.ts";

/** What every step of matching reads, and the assignment that it adds to. */
export interface MatchContext {
  readonly source: RigSource;
  readonly tree: Tree;
  readonly names: Names;
  readonly influence: Influence;
  readonly found: Assignment;
}

/** Offers a node for a bone, and records whether its name or only its shape spoke for it. */
export function offerNode(
  { names, found }: MatchContext,
  bone: HumanBone,
  part: BoneKind,
  node: number | undefined,
): void {
  if (node !== undefined) found.offer(bone, node, names.mayBe(node, part) ? "name" : "shape");
}

/** The nodes that may be named like a part: first those that move a mesh, then by their words, then larger subtrees. */
export function nodesNamedLike({ tree, names, influence }: MatchContext, part: BoneKind, side?: Side): number[] {
  const cost = (node: number): number =>
    names.cost(node, part, side) + (influence.moves(node) ? 0 : 20) + 0.01 / (1 + tree.size[node]);
  return [...tree.nodes.keys()].filter((node) => tree.keeps(node) && names.mayBe(node, part, side))
    .sort((a, b) => cost(a) - cost(b));
}
