// The bones between the limbs. The hierarchy says where each must be; names only choose among the nodes there.
import * as vec3 from "../../math/vec3.ts";
import { type HumanBone, SIDES } from "../../pose/humanoid.ts";
import { limbBones, type LimbKind } from "./assignment.ts";
import type { MatchContext } from "./context.ts";
import { headByShape } from "./head.ts";
import { nodesNamedLike } from "./limbs-by-name.ts";
import type { BoneKind } from "./name-tables.ts";
import { maxBy } from "./tree.ts";

/** The topmost node found so far in each limb of a kind. */
function limbRoots({ found }: MatchContext, kind: LimbKind): number[] {
  return SIDES.flatMap((side) => limbBones(kind, side).flatMap((bone) => found.node(bone) ?? []).slice(0, 1));
}

/** The nodes of a line that could be the bone: those named like it, or failing that, those not named like another. */
function choices(
  { tree, names, found }: MatchContext,
  line: readonly number[],
  bone: HumanBone,
  part: BoneKind,
): number[] {
  const fitting = line.filter((node) => found.fits(bone, node)), named = fitting.filter((node) => names.is(node, part));
  if (named.length > 0) return named;
  return tree.distinct(fitting.filter((node) => !names.isHelper(node) && !names.contradicts(node, part)));
}

function take({ names, found }: MatchContext, bone: HumanBone, part: BoneKind, node: number | undefined): void {
  if (node !== undefined) found.offer(bone, node, names.is(node, part) ? "name" : "shape");
}

function matchHead(context: MatchContext, arms: readonly number[], legs: readonly number[]): void {
  const { tree, found } = context, named = nodesNamedLike(context, "Head");
  const sharedDepth = (node: number): number => arms.length > 0 ? tree.depth(tree.commonAncestor(node, arms[0])) : 0;
  found.offer("head", maxBy(named.filter((node) => found.fits("head", node)), sharedDepth) ?? named[0], "name");
  if (found.isOpen("head") && arms.length === 2 && legs.length === 2) {
    found.offer("head", headByShape(context, arms, legs), "shape");
  }
}

function matchHips(context: MatchContext, below: readonly number[], hasLimbs: boolean): void {
  const { tree, names, found } = context;
  const fitting = nodesNamedLike(context, "Hips").filter((node) => found.fits("hips", node));
  found.offer("hips", maxBy(fitting, (node) => tree.depth(node)), "name");
  if (!hasLimbs) return;
  const fork = tree.commonAncestor(below[0], ...below);
  // Rigify calls its hips "spine".
  if (fork >= 0) found.offer("hips", fork, names.is(fork, "Spine") ? "name" : "shape");
  found.offer("hips", nodesNamedLike(context, "Hips")[0], "name");
}

/** Of more than three spine bones the first, the middle and the last are driven. The rest keep their rest rotations. */
function matchSpine(context: MatchContext, line: readonly number[]): void {
  const { tree, found } = context;
  take(context, "spine", "Spine", choices(context, line, "spine", "Spine")[0]);
  const spine = found.node("spine");
  if (spine === undefined) return;
  const rest = choices(context, line, "chest", "Spine").filter((node) => !tree.coincide(node, spine));
  if (found.node("chest") !== undefined) {
    take(context, "upperChest", "Spine", choices(context, line, "upperChest", "Spine").at(-1));
  } else if (rest.length > 1) take(context, "upperChest", "Spine", rest.at(-1));
  const top = found.node("upperChest") ?? rest.at(-1);
  if (top === undefined) return;
  const middle = vec3.lerp(tree.positions[spine], tree.positions[top], 0.5);
  const fitting = rest.filter((node) => found.fits("chest", node));
  take(context, "chest", "Spine", maxBy(fitting, (node) => -vec3.distance(tree.positions[node], middle)));
}

export function matchTrunk(context: MatchContext): void {
  const { tree, found } = context, arms = limbRoots(context, "arm"), legs = limbRoots(context, "leg");
  matchHead(context, arms, legs);
  const head = found.node("head"), upper = head === undefined ? arms : [...arms, head];
  matchHips(context, [...legs, ...upper], legs.length > 0 && upper.length > 0);
  const hips = found.node("hips");
  if (hips === undefined || upper.length === 0) {
    return found.offer("spine", nodesNamedLike(context, "Spine")[0], "name");
  }

  const chest = tree.commonAncestor(upper[0], ...upper);
  matchSpine(context, tree.path(hips, chest));
  if (found.isOpen("spine")) found.offer("spine", nodesNamedLike(context, "Spine")[0], "name");
  if (head !== undefined) {
    const named = tree.path(hips, head).find((node) => context.names.is(node, "Neck") && found.fits("neck", node));
    take(context, "neck", "Neck", named ?? choices(context, tree.path(chest, head), "neck", "Neck")[0]);
  }
  for (const side of SIDES) {
    const arm = found.node(`${side}UpperArm`), bone: HumanBone = `${side}Shoulder`;
    if (arm === undefined || arms.length < 2) continue;
    take(
      context,
      bone,
      "Shoulder",
      choices(context, tree.path(tree.commonAncestor(arms[0], arms[1]), arm), bone, "Shoulder")[0],
    );
  }
}
