// Finds a rig's humanoid bones: the user's map first, then the file's own, then names, then the skeleton's shape.
import * as vec3 from "../../math/vec3.ts";
import { HUMAN_BONES, REQUIRED_BONES, SIDES } from "../../pose/humanoid.ts";
import type { RigSource } from "../read/source.ts";
import { Assignment, limbBones } from "./assignment.ts";
import type { MatchContext } from "./context.ts";
import { matchFingers, matchToes } from "./digits.ts";
import { matchLimbsByName } from "./limbs-by-name.ts";
import { facingEvidence, matchLimbsByShape } from "./limbs-by-shape.ts";
import { Names } from "./names.ts";
import { maxBy, Tree } from "./tree.ts";
import { matchTrunk } from "./trunk.ts";
import { applyUserMap, type UserBoneMap } from "./user-map.ts";

/** Points out what is allowed but unlike a body, which usually means that a bone is mapped wrongly. */
function addDoubts({ tree, found }: MatchContext): void {
  const limb = (kind: "arm" | "leg", side: "left" | "right"): number[] =>
    limbBones(kind, side).map((bone) => found.node(bone)!);
  for (const kind of ["arm", "leg"] as const) {
    for (const i of [0, 1]) {
      const [left, right] = SIDES.map((side) => tree.distance(limb(kind, side)[i], limb(kind, side)[i + 1]));
      if (Math.max(left / right, right / left) < 1.25) continue;
      const [bone, twin] = SIDES.map((side) => limbBones(kind, side)[i]);
      found.doubt(
        bone,
        `${bone} is ${(left / right).toFixed(2)} times as long as ${twin}: check the bones of both ${kind}s.`,
      );
    }
  }
  const [left, right] = SIDES.map((side) => limb("leg", side));
  const up = vec3.add(tree.span(left[0], found.node("head")!), tree.span(right[0], found.node("head")!));
  if (facingEvidence(tree, left, right, up) < -0.08) {
    found.doubt("leftUpperLeg", "The toes point backward: check that left and right are the character's own.");
  }
}

function attempt(source: RigSource, boneMap: UserBoneMap, names: Names, tree: Tree): Assignment {
  const { nodes, declared = {}, joints = new Set(), tips = new Set() } = source;
  const found = new Assignment(tree), context: MatchContext = { tree, names, joints, tips, found };
  applyUserMap(nodes, boneMap, found);
  // Where two bones of the file's map clash, the required one stays.
  for (const bone of new Set([...REQUIRED_BONES, ...HUMAN_BONES])) found.offer(bone, declared[bone], "file");
  // A complete map is its author's choice, down to the bones it leaves out.
  if (found.missing.length > 0 || REQUIRED_BONES.some((bone) => declared[bone] === undefined)) {
    matchLimbsByName(context);
    matchLimbsByShape(context);
    matchTrunk(context);
    for (const side of SIDES) {
      matchToes(context, side);
      matchFingers(context, side);
    }
  }
  if (found.missing.length === 0) addDoubts(context);
  return found;
}

/** The result may lack required bones. Refuses a faulty `boneMap` with `invalid-bone-map`. */
export function matchBones(source: RigSource, boneMap: UserBoneMap): Assignment {
  const { nodes, joints, props } = source, names = new Names(nodes, source.tips);
  // Shapes are clearest among the skin's joints. But a skin may cover only a cape, and a robot's joints may be meshes.
  const nodeFilters = [
    ...joints?.size ? [(node: number) => joints.has(node)] : [],
    ...props?.size ? [(node: number) => !props.has(node)] : [],
    () => true,
  ];
  const attempts: Assignment[] = [];
  for (const wanted of nodeFilters) {
    const found = attempt(source, boneMap, names, new Tree(nodes, wanted));
    if (found.missing.length === 0) return found;
    attempts.push(found);
  }
  return maxBy(attempts, (found) => -found.missing.length)!;
}
