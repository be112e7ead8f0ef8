// Points out what is allowed but unlike a body, which usually means that a bone is mapped wrongly.
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type HumanBone, type Side, SIDES } from "../../pose/humanoid.ts";
import { limbBones, type LimbKind } from "../anatomy.ts";
import type { MatchContext } from "./context.ts";
import { BACKWARD_FEET, CLEAR_FACING, facingOf, type LimbJoints } from "./facing.ts";
import { Torso } from "./torso.ts";

type Pair = Readonly<Record<Side, LimbJoints>>;

/** The ratio between a bone and its twin from which one of them is in doubt. */
const UNEQUAL = 1.25;
/** The most that one segment of a limb is longer than the other on any body. */
const MAX_TAPER = 3;

const segment = ({ joints }: LimbJoints, i: number): number => vec3.distance(joints[i], joints[i + 1]);
const direction = ({ joints }: LimbJoints): Vec3 => vec3.sub(joints[2], joints[0]);

function doubtLengths({ found }: MatchContext, kind: LimbKind, pair: Pair): void {
  const check = `check the bones of both ${kind}s.`, [bones, twins] = SIDES.map((side) => limbBones(kind, side));
  if (SIDES.some((side) => pair[side].chain.includes(undefined))) return;
  for (const i of [0, 1]) {
    const ratio = segment(pair.left, i) / segment(pair.right, i);
    if (Math.max(ratio, 1 / ratio) < UNEQUAL) continue;
    found.doubt(bones[i], `${bones[i]} is ${ratio.toFixed(2)} times as long as ${twins[i]}: ${check}`);
  }
  const taper = segment(pair.left, 1) / segment(pair.left, 0);
  if (Math.max(taper, 1 / taper) > MAX_TAPER) {
    found.doubt(bones[1], `${bones[1]} is ${taper.toFixed(2)} times as long as ${bones[0]}: ${check}`);
  }
}

function doubtSides(context: MatchContext, arms: Pair, legs: Pair, torso: Torso): void {
  const { names, found } = context, { feet, knees } = facingOf(context, legs, torso);
  const bones = Object.keys(found.bones).filter((bone) => /^left|^right/.test(bone)) as HumanBone[];
  const isTold = bones.some((bone) => /user|file/.test(found.foundBy(bone)!) || names.side(found.node(bone)!));
  const across = ({ left, right }: Pair): Vec3 => vec3.sub(left.joints[0], right.joints[0]);
  const doubt = (sentence: string): void => found.doubt("leftUpperLeg", sentence);
  if (vec3.dot(across(arms), across(legs)) < 0) {
    doubt("The left arm and the left leg are on opposite sides: swap one pair.");
  } else if (feet + knees < BACKWARD_FEET) {
    doubt("The toes point backward: check that left and right are the character's own.");
  } else if (names.swapsSides) {
    doubt("The feet show that the nodes named left are on the character's right, so the sides were swapped.");
  } else if (feet < CLEAR_FACING && knees < -CLEAR_FACING) {
    doubt("The knees bend backward: check that left and right are the character's own.");
  } else if (!isTold && feet + knees < CLEAR_FACING) {
    doubt("No toes or bent knees show which way the rig faces, so left and right may be swapped.");
  }
}

export function addDoubts(context: MatchContext, impliedJoints: Partial<Record<HumanBone, Vec3>>): void {
  const { tree, found } = context;
  const jointOf = (bone: HumanBone): Vec3 => impliedJoints[bone] ?? tree.positions[found.node(bone)!];
  const [arms, legs] = (["arm", "leg"] as const).map((kind): Pair => {
    const [left, right] = SIDES.map((side): LimbJoints => {
      const [root, middle, end] = limbBones(kind, side);
      return {
        chain: [found.node(root)!, found.node(middle), found.node(end)],
        joints: [jointOf(root), jointOf(middle), jointOf(end)],
      };
    });
    doubtLengths(context, kind, { left, right });
    return { left, right };
  });
  const torso = new Torso(arms, legs), down = vec3.scale(torso.up, -1);
  doubtSides(context, arms, legs, torso);
  if (SIDES.every((side) => vec3.angle(direction(legs[side]), down) > 55 * DEGREE)) {
    found.doubt("hips", "The legs are not in line with the trunk: only a humanoid that rests standing moves properly.");
  }
  if (torso.height(jointOf("head")) < 0.7) found.doubt("head", "The head is well below the shoulders: check its node.");
}
