// Fingers and toes.
import * as vec3 from "../../math/vec3.ts";
import { type Finger, fingerBones, FINGERS, type Side } from "../../pose/humanoid.ts";
import type { FoundBy } from "../report.ts";
import type { MatchContext } from "./context.ts";
import { nodesNamedLike } from "./limbs-by-name.ts";
import { maxBy, type Tree } from "./tree.ts";

/** Whatever branches more than this is not a hand. */
const MAX_LINES = 40;

/** Joints from the hand outward. */
type Digit = readonly number[];

/** A finger's first bone is shorter than the palm. A metacarpal is longer than the way from the wrist to it. */
function withoutMetacarpal(tree: Tree, hand: number, digit: Digit): Digit {
  return digit.length > 3 && tree.distance(digit[0], digit[1]) > tree.distance(hand, digit[0]) ? digit.slice(1) : digit;
}

function takeDigit({ tree, found, tips }: MatchContext, side: Side, finger: Finger, digit: Digit, by: FoundBy): void {
  const hand = found.node(`${side}Hand`)!, bones = fingerBones(side, finger);
  const joints = (finger === "Thumb" ? digit : withoutMetacarpal(tree, hand, digit)).filter((node) => !tips.has(node));
  // A short thumb lacks the bone inside the palm; a short finger lacks its last.
  const first = finger === "Thumb" && joints.length < 3 ? 1 : 0;
  bones.slice(first).forEach((bone, i) => found.offer(bone, joints[i], by));
}

function digitByName({ tree, names }: MatchContext, hand: number, finger: Finger): Digit {
  const named = [...tree.nodes.keys()].filter((node) => names.is(node, finger) && tree.isBelow(node, hand));
  const last = maxBy(named, (node) => tree.depth(node));
  return last === undefined ? [] : tree.path(hand, last).filter((node) => names.is(node, finger));
}

/** The lines of joints that fan out from a hand, through any palm bones, and are short enough to be digits. */
function digitsOf({ tree, names }: MatchContext, hand: number, forearmLength: number): Digit[] {
  const digits: Digit[] = [], waiting = [...tree.children[hand]];
  for (let lines = 0; waiting.length > 0; lines++) {
    if (lines === MAX_LINES) return [];
    const line = tree.mainLine(waiting.pop()!);
    const palm = line.find((node) => tree.fan[node] > 1);
    if (palm !== undefined) {
      for (const child of tree.children[palm]) waiting.push(child);
      continue;
    }
    const digit = tree.distinct(line),
      isNear = (node: number): boolean => tree.distance(hand, node) < 1.5 * forearmLength;
    if (digit.length > 1 && digit.every(isNear) && !names.isHelper(digit[0])) digits.push(digit);
  }
  // What a hand holds has fewer joints than its fingers do.
  return digits.length > FINGERS.length ? digits.filter((digit) => digit.length > 2) : digits;
}

/** The thumb, then the fingers from its side of the hand. Nothing unless there are three to five digits. */
function digitsByShape(context: MatchContext, hand: number, elbow: number): Digit[] {
  const { tree } = context, digits = digitsOf(context, hand, tree.distance(elbow, hand));
  if (digits.length < 3 || digits.length > FINGERS.length) return [];
  // Measured along its joints, so that a fist gives the same answer, the thumb ends nearest to the wrist.
  const length = (digit: Digit): number =>
    digit.reduce((sum, node, i) => sum + tree.distance(digit[i - 1] ?? hand, node), 0);
  const thumb = maxBy(digits, (digit) => -length(digit))!, fingers = digits.filter((digit) => digit !== thumb);
  const knuckle = (digit: Digit): number => withoutMetacarpal(tree, hand, digit)[0];
  const farthestFrom = (node: number): number => maxBy(fingers.map(knuckle), (other) => tree.distance(node, other))!;
  const edge = farthestFrom(knuckle(fingers[0])), across = tree.span(edge, farthestFrom(edge));
  const place = (node: number): number => vec3.dot(tree.span(edge, node), across);
  const direction = place(thumb[1]) < vec3.dot(across, across) / 2 ? 1 : -1;
  return [thumb, ...fingers.sort((a, b) => direction * (place(knuckle(a)) - place(knuckle(b))))];
}

export function matchFingers(context: MatchContext, side: Side): void {
  const { found } = context, hand = found.node(`${side}Hand`), elbow = found.node(`${side}LowerArm`);
  if (hand === undefined || elbow === undefined) return;
  const named = FINGERS.map((finger) => digitByName(context, hand, finger));
  FINGERS.forEach((finger, i) => takeDigit(context, side, finger, named[i], "name"));
  // "Thumb" beside "Finger1" to "Finger4" is common, so one named digit does not end the search.
  if (named.filter((digit) => digit.length > 0).length > 1) return;
  digitsByShape(context, hand, elbow).forEach((digit, i) => takeDigit(context, side, FINGERS[i], digit, "shape"));
}

export function matchToes(context: MatchContext, side: Side): void {
  const { tree, names, found } = context, bone = `${side}Toes` as const;
  const [hip, knee, foot] = [found.node(`${side}UpperLeg`), found.node(`${side}LowerLeg`), found.node(`${side}Foot`)];
  if (hip === undefined || knee === undefined || foot === undefined) return;
  found.offer(bone, nodesNamedLike(context, "Toes", side).find((node) => found.fits(bone, node)), "name");

  const leg = tree.distance(hip, knee) + tree.distance(knee, foot);
  const candidates = tree.children[foot].flatMap((child) =>
    tree.mainLine(child).find((node) => !tree.coincide(node, foot)) ?? []
  )
    .filter((node) =>
      !names.isHelper(node) && !names.contradicts(node, "Toes") && tree.distance(foot, node) < 0.6 * leg
    );
  // A heel marker is nearer to the ankle than the toes are.
  found.offer(bone, maxBy(candidates, (node) => tree.distance(foot, node) + tree.reach[node]), "shape");
}
