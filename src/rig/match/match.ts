// Finds a rig's humanoid bones: the user's map first, then the file's own, and then the likeliest body that has those.
import type { Vec3 } from "../../math/vec3.ts";
import { CORE_BONES, HUMAN_BONES, type HumanBone, type Side, SIDES } from "../../pose/humanoid.ts";
import { LIMB_PARTS, limbBones } from "../anatomy.ts";
import type { RigSource } from "../read/source.ts";
import { Assignment } from "./assignment.ts";
import { type BodyCandidate, findBody } from "./body.ts";
import { type MatchContext, nodesNamedLike, offerNode } from "./context.ts";
import { matchFingers, matchToes } from "./digits.ts";
import { addDoubts } from "./doubts.ts";
import { BACKWARD_FEET, CLEAR_FACING, facingOf } from "./facing.ts";
import { Influence } from "./influence.ts";
import type { BoneKind } from "./name-tables.ts";
import { Names } from "./names.ts";
import { Tree } from "./tree.ts";
import { matchTrunk } from "./trunk.ts";
import { applyUserMap, type UserBoneMap } from "./user-map.ts";

export interface Match extends MatchContext {
  /** Where the joints are of the core bones that have no node. */
  readonly impliedJoints: Partial<Record<HumanBone, Vec3>>;
  /** Core bones that have neither. With any, the rig is no humanoid as far as can be told. */
  readonly missing: readonly HumanBone[];
}

/** Heights on the torso of a spine and a head that have no node. */
const SPINE_HEIGHT = 0.25, HEAD_HEIGHT = 1.25;

const LIMBS = SIDES.flatMap((side) => (["arm", "leg"] as const).map((kind) => ({ kind, side })));

/** With the bones that the user and the file give. */
function contextOf(source: RigSource, boneMap: UserBoneMap, names: Names, influence: Influence): MatchContext {
  const { nodes, declared = {}, joints } = source;
  // Shapes are clearest without what hangs on the skeleton.
  const isBone = (node: number): boolean =>
    !influence.isAttachment[node] && (influence.weight(node) > 0 || !!joints?.has(node) || !!names.word(node));
  const tree = new Tree(nodes, isBone), found = new Assignment(tree);
  applyUserMap(nodes, boneMap, found);
  // Where two bones of the file's map clash, the core one stays.
  for (const bone of new Set([...CORE_BONES, ...HUMAN_BONES])) found.offer(bone, declared[bone], "file");
  // If the given hips are those of a skeleton that moves no mesh, the skin is no guide to the rest of it.
  const hips = found.node("hips");
  const isBare = influence.isKnown && hips !== undefined && tree.size[hips] > 10 && !influence.moves(hips);
  return isBare
    ? contextOf(source, boneMap, names, new Influence(source, false))
    : { source, tree, names, influence, found };
}

function matchBody(context: MatchContext, body: BodyCandidate): Match["impliedJoints"] {
  const { found } = context, joints: Match["impliedJoints"] = {};
  for (const { kind, side } of LIMBS) {
    const limb = body[`${kind}s`][side];
    limbBones(kind, side).forEach((bone, i) => {
      offerNode(context, bone, LIMB_PARTS[kind][i], limb.chain[i]);
      if (i > 0) joints[bone] = limb.joints[i];
    });
  }
  matchTrunk(context, body);
  for (const side of SIDES) {
    matchToes(context, body.legs[side], side);
    matchFingers(context, body.arms[side], side);
  }
  Object.assign(joints, { spine: body.torso.at(SPINE_HEIGHT), head: body.torso.at(HEAD_HEIGHT) });
  return Object.fromEntries(Object.entries(joints).filter(([bone]) => found.node(bone as HumanBone) === undefined));
}

/** What a user who has to finish the map by hand can start from. */
function matchNamesAlone(context: MatchContext): void {
  const { names, found } = context;
  const offer = (bone: HumanBone, part: BoneKind, side?: Side): void => {
    const named = nodesNamedLike(context, part, side).slice(0, 10);
    found.offer(bone, named.find((node) => names.is(node, part) && found.fits(bone, node)), "name");
  };
  for (const { kind, side } of LIMBS) {
    limbBones(kind, side).forEach((bone, i) => offer(bone, LIMB_PARTS[kind][i], side));
  }
  offer("hips", "Hips");
  offer("head", "Head");
  offer("spine", "Spine");
}

function match(context: MatchContext, boneMap: UserBoneMap): Match {
  const { source, names, influence, found } = context;
  const without = (joints: object): HumanBone[] =>
    CORE_BONES.filter((bone) => found.node(bone) === undefined && !(bone in joints));
  // A complete map is its author's choice, down to the bones it leaves out.
  if (without({}).length === 0 && CORE_BONES.every((bone) => source.declared?.[bone] !== undefined)) {
    return { ...context, impliedJoints: {}, missing: [] };
  }
  const isGiven = Object.keys(found.bones).some((bone) => /^left|^right/.test(bone)), body = findBody(context);
  if (!body) {
    matchNamesAlone(context);
    // If those that no rig can do without are there, it is for want of the others that they make no body.
    const absent = without({}), required = absent.filter((bone) => /hips|Upper/.test(bone));
    return { ...context, impliedJoints: {}, missing: required.length > 0 ? required : absent };
  }
  const { feet, knees } = facingOf(context, body.legs, body.torso);
  if (!isGiven && !names.swapsSides && feet < BACKWARD_FEET && knees < CLEAR_FACING) {
    return match(contextOf(source, boneMap, new Names(source.nodes, source.tips, true), influence), boneMap);
  }
  const impliedJoints = matchBody(context, body);
  return { ...context, impliedJoints, missing: without(impliedJoints) };
}

/** Refuses a faulty `boneMap` with `invalid-bone-map`. */
export function matchBones(source: RigSource, boneMap: UserBoneMap): Match {
  const result = match(
    contextOf(source, boneMap, new Names(source.nodes, source.tips), new Influence(source)),
    boneMap,
  );
  if (result.missing.length === 0) addDoubts(result, result.impliedJoints);
  return result;
}
