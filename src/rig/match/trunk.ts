// The bones between the limbs. The body says where each must be; names only choose among the nodes there.
import * as vec3 from "../../math/vec3.ts";
import { type HumanBone, otherSide, type Side, SIDES } from "../../pose/humanoid.ts";
import { type BodyCandidate, hasMeshAside } from "./body.ts";
import { type MatchContext, nodesNamedLike, offerNode } from "./context.ts";
import { findHead } from "./head.ts";
import type { BoneKind } from "./name-tables.ts";
import { maxBy } from "./costs.ts";

/** In torsos: how far the hips' node may be from between the hip joints, unless it is named as the hips. */
const NEAR_HIPS = 0.6;

/** The nodes of a line that could be the bone: those named like it, or failing that, those not named like another. */
function choices(context: MatchContext, line: readonly number[], bone: HumanBone, part: BoneKind): number[] {
  const { tree, names, influence, found } = context;
  const fitting = line.filter((node) => found.fits(bone, node)), named = fitting.filter((node) => names.is(node, part));
  if (named.length > 0) return named;
  const hasWeight = (node: number): boolean => influence.isKnown && influence.weight(node) > 0;
  return tree.distinct(
    fitting.filter((node) => (hasWeight(node) || !names.isHelper(node)) && !names.contradicts(node, part)),
  );
}

/** Where no skin says so, the name does. */
const isDeforming = ({ names, influence }: MatchContext, node: number): boolean =>
  influence.isKnown ? influence.weight(node) > 0 : !names.isHelper(node);

const isInTrunk = ({ tree }: MatchContext, { torso }: BodyCandidate, node: number): boolean => {
  const at = tree.positions[node];
  return torso.height(at) > -NEAR_HIPS && torso.fromAxis(at) < (torso.height(at) > 1 ? 1.5 : NEAR_HIPS);
};

/** For a rig whose trunk is not one chain: the nodes on its midline that move the mesh, from the lowest up. */
function midline(context: MatchContext, body: BodyCandidate, head: number | undefined): number[] {
  const { tree, names } = context, { torso } = body, arm = body.arms.left.chain[0];
  const height = (node: number): number => torso.height(tree.positions[node]);
  const nodes = [...tree.nodes.keys()].filter((node) =>
    tree.keeps(node) && isDeforming(context, node) && !names.side(node) && !hasMeshAside(context, body, node) &&
    node !== head &&
    isInTrunk(context, body, node) && Math.abs(torso.aside(tree.positions[node])) < 0.05 &&
    height(node) < (head === undefined ? 1.1 : height(head)) && torso.fromAxis(tree.positions[node]) < 0.3
  );
  const nearest = Math.min(...nodes.map((node) => tree.stepsUpTo(arm, node)));
  return nodes.filter((node) => tree.stepsUpTo(arm, node) === nearest).sort((a, b) => height(a) - height(b));
}

/** The nodes from the pelvis up to the head, without the head: what it or the arms hang from, if they hang from a spine. */
function spinalColumn(context: MatchContext, body: BodyCandidate, head: number | undefined): number[] {
  const { tree, influence } = context, height = (node: number): number => body.torso.height(tree.positions[node]);
  const lineTo = (top: number): number[] => {
    const line = top < 0 ? [] : tree.path(-1, top);
    return line.slice(line.findLastIndex((node) => !isInTrunk(context, body, node)) + 1);
  };
  const neck = head === undefined ? [] : lineTo(tree.parent(head)), chest = lineTo(body.arms.fork);
  const joined = [...chest, ...neck.filter((node) => !chest.includes(node) && height(node) > 0.9)];
  const worth = (line: readonly number[]): number =>
    line.filter((node) => isDeforming(context, node) && height(node) < 0.9).length;
  const best = maxBy([neck, joined], (line) => worth(line) + line.length / 1000)!, loose = midline(context, body, head);
  return worth(best) < 2 && worth(loose) > worth(best) + (influence.isKnown ? 0 : 1) ? loose : best;
}

/** The hips carry the legs if anything near them does. A root on the floor serves only where nothing else can. */
function findHips(context: MatchContext, body: BodyCandidate, column: readonly number[]): number | undefined {
  const { tree, names, influence, found } = context, { legs, torso } = body;
  const distance = (node: number): number => vec3.distance(tree.positions[node], legs.centre) / torso.length;
  const fork = tree.commonAncestor(legs.fork, column.at(-1) ?? body.arms.fork);
  const low = column.filter((node) => distance(node) < NEAR_HIPS);
  const aboveAll = fork < 0 ? [] : tree.path(-1, fork), isNamed = (node: number): boolean => names.is(node, "Hips");
  const first = low.find((node) => !influence.isKnown || influence.weight(node) > 0) ?? low[0];
  return [
    aboveAll.findLast((node) => isNamed(node) && !names.isHelper(node) && distance(node) < 2 * NEAR_HIPS),
    // A Biped's thighs hang from its spine, and the pelvis above that has part of the mesh.
    low.includes(fork)
      ? low.find((node) =>
        influence.isMeasured && influence.weight(node) > 0 && distance(node) < distance(fork) && aboveAll.includes(node)
      ) ?? fork
      : undefined,
    low.findLast(isNamed),
    nodesNamedLike(context, "Hips").find((node) =>
      isNamed(node) && !names.side(node) && distance(node) < NEAR_HIPS && influence.moves(node) &&
      tree.stepsUpTo(node, legs.left.chain[0]) < 3
    ),
    legs.fork >= 0 && distance(legs.fork) < NEAR_HIPS && isDeforming(context, legs.fork) ? legs.fork : undefined,
    first,
    aboveAll.at(-1),
    column[0],
  ].find((node) => node !== undefined && found.fits("hips", node));
}

/** Of more than three spine bones the first, the middle and the last are driven. The rest keep their rest rotations. */
function matchSpine(context: MatchContext, line: readonly number[]): void {
  const { tree, found } = context;
  offerNode(context, "spine", "Spine", choices(context, line, "spine", "Spine")[0]);
  const spine = found.node("spine");
  if (spine === undefined) return;
  const rest = choices(context, line.slice(line.indexOf(spine) + 1), "chest", "Spine")
    .filter((node) => !tree.coincide(node, spine));
  if (found.node("chest") !== undefined) {
    offerNode(context, "upperChest", "Spine", choices(context, line, "upperChest", "Spine").at(-1));
  } else if (rest.length > 1) offerNode(context, "upperChest", "Spine", rest.at(-1));
  const top = found.node("upperChest") ?? rest.at(-1);
  if (top === undefined) return;
  const middle = vec3.lerp(tree.positions[spine], tree.positions[top], 0.5);
  const fitting = rest.filter((node) => found.fits("chest", node));
  offerNode(context, "chest", "Spine", maxBy(fitting, (node) => -vec3.distance(tree.positions[node], middle)));
}

function matchCollarbone(context: MatchContext, { arms, torso }: BodyCandidate, side: Side): void {
  const { tree, names, influence } = context, bone: HumanBone = `${side}Shoulder`, arm = arms[side].chain[0];
  const isNear = (node: number): boolean =>
    tree.distance(node, arm) < vec3.distance(arms[side].joints[0], arms[otherSide(side)].joints[0]) &&
    torso.height(tree.positions[node]) > 0.5;
  const inLine = choices(context, tree.path(arms.fork, tree.parent(arm)).filter(isNear), bone, "Shoulder")[0];
  const weighted = nodesNamedLike(context, "Shoulder", side).find((node) =>
    influence.weight(node) > 0 && !names.isHelper(node) && isNear(node) && tree.stepsUpTo(node, arm) < 2 &&
    !tree.coincide(node, arm) && context.found.fits(bone, node)
  );
  const isSound = inLine !== undefined && influence.weight(inLine) > 0 && !names.isHelper(inLine);
  offerNode(context, bone, "Shoulder", isSound ? inLine : weighted ?? inLine);
}

export function matchTrunk(context: MatchContext, body: BodyCandidate): void {
  const { tree, names, found } = context, height = (node: number): number => body.torso.height(tree.positions[node]);
  offerNode(context, "head", "Head", findHead(context, body));
  const column = spinalColumn(context, body, found.node("head"));
  offerNode(context, "hips", "Hips", findHips(context, body, column));
  const line = column.slice(column.indexOf(found.node("hips") ?? -1) + 1);

  // The spine ends where the arms leave it, or else at their height.
  const { fork } = body.arms, chest = line.findLastIndex((node) => tree.contains(node, fork));
  const end = 1 + (fork >= 0 && chest >= 0 ? chest : line.findLastIndex((node) => height(node) < 0.95));
  const above = line.slice(end).filter((node) => names.is(node, "Spine") && height(node) < 0.95).length;
  matchSpine(context, line.slice(0, end + above));
  const named = line.find((node) => names.is(node, "Neck") && height(node) > 0.5 && found.fits("neck", node));
  if (found.node("head") !== undefined) {
    offerNode(context, "neck", "Neck", named ?? choices(context, line.slice(end + above), "neck", "Neck")[0]);
  }
  for (const side of SIDES) matchCollarbone(context, body, side);
}
