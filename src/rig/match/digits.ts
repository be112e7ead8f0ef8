// Fingers and toes.
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type Finger, fingerBones, FINGERS, otherSide, type Side } from "../../pose/humanoid.ts";
import type { FoundBy } from "../report.ts";
import { type MatchContext, nodesNamedLike, offerNode } from "./context.ts";
import { lastNodeOf } from "./limb-chains.ts";
import type { LimbCandidate } from "./limbs.ts";
import { maxBy } from "./costs.ts";
import type { Tree } from "./tree.ts";

/** Whatever branches more than this is not a hand. */
const MAX_LINES = 40;

/** Joints from the hand outward. */
type Digit = readonly number[];

interface Hand {
  /** The node that the fingers hang from: the forearm's, if there is no hand bone. */
  readonly node: number;
  readonly wrist: Vec3;
  readonly side: Side;
  /** How far from the wrist a finger's joint can be. */
  readonly reach: number;
}

const fromWrist = (tree: Tree, { wrist }: Hand, node: number): number => vec3.distance(wrist, tree.positions[node]);

/** A finger's first bone is shorter than the palm. A metacarpal is longer than the way from the wrist to it. */
function withoutMetacarpal(tree: Tree, hand: Hand, digit: Digit): Digit {
  const isInPalm = digit.length > 2 &&
    tree.distance(digit[0], digit[1]) > (digit.length > 3 ? 1 : 2) * fromWrist(tree, hand, digit[0]);
  return isInPalm ? digit.slice(1) : digit;
}

function takeDigit({ source, tree, found }: MatchContext, hand: Hand, finger: Finger, digit: Digit, by: FoundBy): void {
  const joints = (finger === "Thumb" ? digit : withoutMetacarpal(tree, hand, digit))
    .filter((node) => !source.tips?.has(node));
  // A short thumb lacks the bone inside the palm; a short finger lacks its last.
  const first = finger === "Thumb" && joints.length < 3 ? 1 : 0;
  fingerBones(hand.side, finger).slice(first).forEach((bone, i) => found.offer(bone, joints[i], by));
}

/** The longest line of nodes with the finger's name: below the hand, or else loose beside it. */
function digitByName({ tree, names, influence }: MatchContext, hand: Hand, finger: Finger): Digit {
  const named = [...tree.nodes.keys()].filter((node) =>
    names.is(node, finger) && !names.isHelper(node) && fromWrist(tree, hand, node) < hand.reach
  );
  const below = named.filter((node) => tree.isBelow(node, hand.node));
  const loose = named.filter((node) =>
    names.side(node) === hand.side && influence.weight(node) > 0 && tree.stepsUpTo(hand.node, node) < 12
  );
  const pool = below.some((node) => influence.moves(node)) || loose.length === 0 ? below : loose;
  const lineTo = (last: number): Digit => pool.filter((node) => tree.contains(node, last));
  const line = maxBy(pool.slice(0, MAX_LINES).map(lineTo), (each) => each.length) ?? [];
  if (pool === below || line.length > 1) return line;
  return tree.distinct(pool.toSorted((a, b) => fromWrist(tree, hand, a) - fromWrist(tree, hand, b)));
}

/** The lines of joints that fan out from a hand, through any palm bones, and are short enough to be digits. */
function digitsOf({ tree, names, influence }: MatchContext, hand: Hand): Digit[] {
  const digits: Digit[] = [], waiting = [...tree.children[hand.node]];
  for (let lines = 0; waiting.length > 0; lines++) {
    if (lines === MAX_LINES) return [];
    const line = tree.mainLine(waiting.pop()!);
    const palm = line.find((node) => tree.fan[node] > 1);
    if (palm !== undefined) {
      for (const child of tree.children[palm]) waiting.push(child);
      continue;
    }
    const digit = tree.distinct(line), isNear = (node: number): boolean => fromWrist(tree, hand, node) < hand.reach;
    const isOwn = influence.moves(digit[0]) && !names.isHelper(digit[0]) &&
      names.side(digit[0]) !== otherSide(hand.side);
    if (digit.length > 1 && digit.every(isNear) && isOwn) digits.push(digit);
  }
  // What a hand holds has fewer joints than its fingers do.
  return digits.length > FINGERS.length ? digits.filter((digit) => digit.length > 2) : digits;
}

/**
 * A thumb starts near the wrist, ends near it, and stands apart from the row of the others. A little finger may be as
 * short, but it is in that row.
 */
function thumbOf({ tree, names }: MatchContext, hand: Hand, digits: readonly Digit[]): Digit {
  // Measured along its joints, so that a fist gives the same answer.
  const length = (digit: Digit): number =>
    digit.reduce((sum, node, i) => sum + (i > 0 ? tree.distance(digit[i - 1], node) : fromWrist(tree, hand, node)), 0);
  const base = (digit: Digit): number => fromWrist(tree, hand, withoutMetacarpal(tree, hand, digit)[0]);
  const direction = (digit: Digit): Vec3 => vec3.normalize(vec3.sub(tree.positions[digit.at(-1)!], hand.wrist));
  const apart = (digit: Digit): number =>
    Math.min(
      ...digits.filter((other) => other !== digit).map((other) => vec3.angle(direction(digit), direction(other))),
    );
  const longest = Math.max(...digits.map(length));
  return digits.find((digit) => digit.some((node) => names.is(node, "Thumb"))) ??
    maxBy(digits, (digit) => apart(digit) - (length(digit) + base(digit)) / longest)!;
}

/** The thumb, then the fingers from its side of the hand. Nothing unless there are two to five digits. */
function digitsByShape(context: MatchContext, hand: Hand): Digit[] {
  const { tree, names } = context, digits = digitsOf(context, hand);
  const hasNamedThumb = digits.some((digit) => digit.filter((node) => names.is(node, "Thumb")).length > 1);
  if (digits.length < (hasNamedThumb ? 2 : 3) || digits.length > FINGERS.length) return [];
  const thumb = thumbOf(context, hand, digits), fingers = digits.filter((digit) => digit !== thumb);
  const knuckle = (digit: Digit): number => withoutMetacarpal(tree, hand, digit)[0];
  const farthestFrom = (node: number): number => maxBy(fingers.map(knuckle), (other) => tree.distance(node, other))!;
  const edge = farthestFrom(knuckle(fingers[0]));
  const along = vec3.normalize(
    fingers.map((digit) => vec3.sub(tree.positions[knuckle(digit)], hand.wrist)).reduce(vec3.add),
  );
  // The row of knuckles slants toward the wrist at the little finger, which must not count as being near the thumb.
  const across = vec3.reject(tree.span(edge, farthestFrom(edge)), along);
  const place = (node: number): number => vec3.dot(tree.span(edge, node), across);
  const direction = place(thumb[1]) < vec3.dot(across, across) / 2 ? 1 : -1;
  return [thumb, ...fingers.sort((a, b) => direction * (place(knuckle(a)) - place(knuckle(b))))];
}

export function matchFingers(context: MatchContext, { chain, joints, lower }: LimbCandidate, side: Side): void {
  const node = lastNodeOf(chain);
  const hand: Hand = { node, wrist: joints[2], side, reach: 2 * lower };
  const named = FINGERS.map((finger) => digitByName(context, hand, finger));
  FINGERS.forEach((finger, i) => takeDigit(context, hand, finger, named[i], "name"));
  // "Thumb" beside "Finger1" to "Finger4" is common, so one named digit does not end the search.
  if (named.filter((digit) => digit.length > 0).length > 1) return;
  digitsByShape(context, hand).forEach((digit, i) => takeDigit(context, hand, FINGERS[i], digit, "shape"));
}

export function matchToes(context: MatchContext, { chain: [, , foot], upper, lower }: LimbCandidate, side: Side): void {
  const { tree, names, influence, found } = context, bone = `${side}Toes` as const;
  if (foot === undefined) return;
  const isNear = (node: number): boolean => tree.distance(foot, node) < 0.6 * (upper + lower) && found.fits(bone, node);
  const isLoose = (node: number): boolean =>
    names.is(node, "Toes") && !names.isHelper(node) && influence.weight(node) > 0 && tree.stepsUpTo(node, foot) < 3;
  const named = nodesNamedLike(context, "Toes", side).filter((node) => !tree.coincide(node, foot) && isNear(node));
  const below = named.find((node) => tree.isBelow(node, foot));
  offerNode(
    context,
    bone,
    "Toes",
    below !== undefined && influence.moves(below) ? below : named.find(isLoose) ?? below,
  );

  const candidates = tree.children[foot]
    .flatMap((child) => tree.mainLine(child).find((node) => !tree.coincide(node, foot)) ?? [])
    .filter((node) => !names.isHelper(node) && !names.contradicts(node, "Toes") && isNear(node));
  // A heel marker is nearer to the ankle than the toes are.
  found.offer(bone, maxBy(candidates, (node) => tree.distance(foot, node) + tree.reach[node]), "shape");
}
