import { type Side, SIDES } from "../../pose/humanoid.ts";
import { limbBones, type LimbKind } from "./assignment.ts";
import type { MatchContext } from "./context.ts";
import type { BoneKind } from "./name-tables.ts";
import { maxBy } from "./tree.ts";

export const LIMB_PARTS: Readonly<Record<LimbKind, readonly BoneKind[]>> = {
  arm: ["UpperArm", "LowerArm", "Hand"],
  leg: ["UpperLeg", "LowerLeg", "Foot"],
};

/** Nodes considered for one bone. */
const MAX_NAME_MATCHES = 10;

/** Of nodes named like one part, one that moves a skin wins, then the likelier word, then the larger subtree. */
function nameScore({ tree, names, joints }: MatchContext, node: number, part: BoneKind): number {
  // A wrist and a hand are equally likely, so that the upper of the two is taken.
  const rank = part === "Hand" ? 0 : names.rank(node, part);
  return (joints.has(node) ? 20 : 0) - rank - 1 / (1 + tree.size[node]);
}

/** The nodes named like a part, best first. */
export function nodesNamedLike(context: MatchContext, part: BoneKind, side?: Side): number[] {
  const { tree, names } = context;
  return [...tree.nodes.keys()].filter((node) => names.is(node, part, side))
    .sort((a, b) => nameScore(context, b, part) - nameScore(context, a, part)).slice(0, MAX_NAME_MATCHES);
}

/** Picks the fullest chain of suitably named nodes, each below the one before. */
function matchLimb(context: MatchContext, kind: LimbKind, side: Side): void {
  const { tree, found } = context, bones = limbBones(kind, side), parts = LIMB_PARTS[kind];
  const options = bones.map((bone, i) => found.isOpen(bone) ? nodesNamedLike(context, parts[i], side) : []);
  let chains: (number | undefined)[][] = [[]];
  bones.forEach((bone, i) => {
    const fitting = options[i].filter((node) => found.fits(bone, node));
    const follows = (node: number, above?: number): boolean =>
      above === undefined || (tree.isBelow(node, above) && !tree.coincide(node, above));
    chains = chains.flatMap((chain) =>
      [...fitting.filter((node) => chain.every((above) => follows(node, above))), undefined].map((
        node,
      ) => [...chain, node])
    );
  });
  // In a file with several characters, stay with the one whose limbs were found first.
  const earlier = Object.values(found.bones)[0];
  const score = (node: number | undefined, i: number): number => {
    if (node === undefined) return 0;
    const sharedDepth = earlier === undefined ? 0 : Math.min(tree.depth(tree.commonAncestor(node, earlier)), 100);
    return 1000 + sharedDepth + nameScore(context, node, parts[i]);
  };
  const best = maxBy(chains, (chain) => chain.reduce((sum: number, node, i) => sum + score(node, i), 0))!;
  bones.forEach((bone, i) => found.offer(bone, best[i], "name"));
  // Offering a suitably named node that lost records why it does not fit.
  bones.forEach((bone, i) => found.offer(bone, options[i][0], "name"));
}

export function matchLimbsByName(context: MatchContext): void {
  for (const kind of ["leg", "arm"] as const) for (const side of SIDES) matchLimb(context, kind, side);
}
