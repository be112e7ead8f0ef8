// Estimates a skeleton's T-pose from its motion. Limbs show their own axes: a bone's length and a joint's hinge. The trunk
// and the head are taken as they are held when the body stands tallest, and the feet as they lie when they are lowest.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { clamp, DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { fingerBones, FINGERS, type Side, SIDES } from "../../pose/humanoid.ts";
import type { LimbKind } from "../anatomy.ts";
import { type RigNode, withAncestors } from "../rig.ts";
import { BvhFigure } from "./figure.ts";
import { Poser } from "./poser.ts";

const DOWN: Vec3 = [0, -1, 0], BACK: Vec3 = [0, 0, -1];
/** The share of the frames that count as the tallest, or as a foot's lowest. */
const CHOSEN = 1 / 3;
/** A trunk that leans further is not standing, and its head is no more level than it is. */
const MAX_LEAN = 45 * DEGREE;
/** Forward, from the hip joints to the shoulders, in someone who stands. More is the motion's, as in a run. */
const STANDING_LEAN = [-15 * DEGREE, 3 * DEGREE] as const;
/** The mean sine of a joint's bend that shows its hinge. */
const CLEAR_BEND = 0.15;
/** Where the pelvis and the thigh lie on their joints' axes, so does the trunk's left, if it is near one. */
const ON_AXIS = 0.5 * DEGREE, NEAR_AXIS = 35 * DEGREE;
/** From straight up to the line from ankle to toes, on a foot that is flat. */
const FLAT_FOOT = [80 * DEGREE, 150 * DEGREE];

const inSpaceOf = (rotation: Quat, direction: Vec3): Vec3 => quat.rotate(quat.invert(rotation), direction);
const outwardOf = (side: Side): Vec3 => [side === "left" ? 1 : -1, 0, 0];

/** The rotation that takes `main` to `toMain`, and `side` as near to `toSide` as that allows. */
const aligning = (main: Vec3, side: Vec3, toMain: Vec3, toSide: Vec3): Quat =>
  quat.multiply(quat.fromYZ(toMain, toSide), quat.invert(quat.fromYZ(main, side)));

function highest(frames: readonly BvhFigure[], score: (frame: BvhFigure) => number): BvhFigure[] {
  const scored = frames.map((frame) => ({ frame, score: score(frame) })).sort((a, b) => b.score - a.score);
  return scored.slice(0, Math.ceil(CHOSEN * frames.length)).map(({ frame }) => frame);
}

/** Each node with its mean rotation, and the first pose's translation. */
export const meanPose = (poses: readonly (readonly RigNode[])[]): RigNode[] =>
  poses[0].map((node, i) => ({ ...node, rotation: quat.mean(poses.map((pose) => pose[i].rotation)) }));

function standTrunk(poser: Poser, tallest: readonly BvhFigure[], up: Vec3): void {
  const [first] = tallest, { nodes, bones } = first, neck = bones.neck ?? bones.head;
  const limbRoots = SIDES.flatMap((side) => [bones[`${side}UpperLeg`]!, bones[`${side}UpperArm`]!]);
  const isTrunk = withAncestors(nodes, [...limbRoots.map((node) => nodes[node].parent), bones.head ?? -1]);
  const [left, right] = SIDES.map((side) =>
    withAncestors(nodes, [bones[`${side}UpperLeg`]!, bones[`${side}UpperArm`]!])
  );
  const pelvisLeft = inSpaceOf(first.world[bones.hips!].rotation, first.across("UpperLeg"));
  const [hip, knee = hip] = first.chain("left", "leg");
  const hasAxes = [pelvisLeft, poser.offset(hip, knee)].every((line) =>
    vec3.angle(line, vec3.nearestAxis(line)) < ON_AXIS
  );
  const level = ({ trunk, up: own }: BvhFigure): Quat =>
    vec3.angle(own, up) < MAX_LEAN ? quat.multiply(quat.fromTo(own, up), trunk) : trunk;

  const leans = tallest.map((frame) => Math.asin(inSpaceOf(level(frame), frame.up)[2]));
  const lean = clamp(leans.reduce((a, b) => a + b) / leans.length, ...STANDING_LEAN);
  const upright = ({ trunk }: BvhFigure): Quat => quat.multiply(trunk, quat.fromAxisAngle(vec3.X, -lean));

  for (let node = poser.base; node < nodes.length; node++) {
    if (!isTrunk[node]) continue;
    const isOfHead = neck !== undefined && node >= neck && !left[node] && !right[node];
    const seen = tallest.map((frame) =>
      quat.multiply(quat.invert(isOfHead ? level(frame) : upright(frame)), frame.world[node].rotation)
    );
    poser.orient(node, quat.mean(seen));
    if (left[node] !== right[node]) continue;
    // No turn or tilt to one side belongs in a rest pose.
    const sideways = inSpaceOf(poser.rotation(node), vec3.X), axis = vec3.nearestAxis(sideways);
    if (hasAxes && vec3.angle(sideways, axis) < NEAR_AXIS) poser.aim(node, axis, vec3.X);
    else if (node === bones.hips) poser.aim(node, pelvisLeft, vec3.X);
  }
}

function straightenLimb(poser: Poser, frames: readonly BvhFigure[], side: Side, limb: LimbKind): void {
  const [root, middle, end] = frames[0].chain(side, limb);
  const [along, fold] = limb === "arm" ? [outwardOf(side), vec3.Z] : [DOWN, BACK];
  if (middle === undefined) return;
  const upper = poser.offset(root, middle);
  poser.aim(root, upper, along);
  if (end === undefined) return;
  const bends = frames.map((frame) => inSpaceOf(frame.world[root].rotation, vec3.normalize(frame.span(middle, end))));
  const bend = vec3.reject(bends.reduce(vec3.add), vec3.normalize(upper));
  if (vec3.length(bend) > CLEAR_BEND * frames.length) poser.orient(root, aligning(upper, bend, along, fold));
  poser.aim(middle, poser.offset(middle, end), along);
}

function openHand(poser: Poser, figure: BvhFigure, side: Side): void {
  const { bones } = figure, hand = bones[`${side}Hand`];
  if (hand === undefined) return;
  const fingers = FINGERS.slice(1).map((finger) => fingerBones(side, finger).flatMap((bone) => bones[bone] ?? []));
  const knuckles = fingers.flatMap((finger) => finger.slice(0, 1)), tip = figure.tipOf(hand);
  // A thumb is no guide to where a hand points.
  const hasThumb = fingerBones(side, "Thumb").some((bone) => bone in bones);
  const ends = knuckles.length > 0 || hasThumb || tip === undefined ? knuckles : [tip];
  poser.aim(hand, ends.map((end) => poser.offset(hand, end)).reduce(vec3.add, vec3.ZERO), outwardOf(side));
  for (const node of fingers.flat()) {
    const next = figure.tipOf(node);
    if (next !== undefined) poser.aim(node, poser.offset(node, next), outwardOf(side));
  }
}

function flattenFoot(poser: Poser, frames: readonly BvhFigure[], side: Side, up: Vec3): void {
  const foot = frames[0].bones[`${side}Foot`], toes = frames[0].bones[`${side}Toes`];
  if (foot === undefined) return;
  const lowest = highest(frames, ({ world }) => -vec3.dot(world[foot].position, up));
  const upIn = (node: number): Vec3 => lowest.map(({ world }) => inSpaceOf(world[node].rotation, up)).reduce(vec3.add);
  const tip = toes ?? frames[0].tipOf(foot);
  if (tip === undefined) return poser.aim(foot, upIn(foot), vec3.Y);
  const ahead = poser.offset(foot, tip), pitch = vec3.angle(upIn(foot), ahead);
  if (pitch < FLAT_FOOT[0] || pitch > FLAT_FOOT[1]) return;
  poser.orient(foot, aligning(upIn(foot), ahead, vec3.Y, vec3.Z));
  if (toes !== undefined) poser.aim(toes, upIn(toes), vec3.Y);
}

/** Upright along +Y, facing +Z. There must be a frame. */
export function tPoseFromMotion(frames: readonly BvhFigure[]): RigNode[] {
  const rise = (frame: BvhFigure, side: Side): Vec3 =>
    vec3.sub(frame.between("UpperArm"), frame.world[frame.chain(side, "leg").at(-1)!].position);
  const up = vec3.nearestAxis(frames.flatMap((frame) => SIDES.map((side) => rise(frame, side))).reduce(vec3.add));
  const tallest = highest(frames, (frame) => Math.max(...SIDES.map((side) => vec3.dot(rise(frame, side), up))));
  const poser = new Poser(new BvhFigure(meanPose(tallest.map(({ nodes }) => nodes)), frames[0].bones));
  standTrunk(poser, tallest, up);
  for (const side of SIDES) {
    straightenLimb(poser, frames, side, "arm");
    straightenLimb(poser, frames, side, "leg");
    openHand(poser, frames[0], side);
    flattenFoot(poser, frames, side, up);
  }
  return poser.standing();
}
