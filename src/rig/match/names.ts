import { otherSide, type Side } from "../../pose/humanoid.ts";
import type { RigNode } from "../rig.ts";
import { type BoneKind, FILLER_WORDS, HELPER_WORDS, PART_WORDS, SECOND_MEANINGS } from "./name-tables.ts";

/** What a node's name says about it. */
interface ParsedName {
  readonly side?: Side;
  /** A word of the name tables. */
  readonly word?: string;
  readonly isHelper: boolean;
  /** Rigify's mark on the bones that its mesh follows. */
  readonly isDeform: boolean;
}

const KNOWN_WORDS: ReadonlySet<string> = new Set(Object.values(PART_WORDS).flat());
/** By part: each of its words' place among them. */
const RANKS = new Map(
  Object.entries(PART_WORDS).map(([part, words]) => [part, new Map<string, number>(words.map((word, i) => [word, i]))]),
);
const AMBIGUOUS_WORDS: ReadonlySet<string> = new Set(Object.values(SECOND_MEANINGS).flat());
/** Words for one segment of a limb, and never for the whole of it. */
const SEGMENT_WORDS: ReadonlySet<string> = new Set(
  (["UpperArm", "LowerArm", "UpperLeg", "LowerLeg"] as const).flatMap((part) => PART_WORDS[part])
    .filter((word) => !AMBIGUOUS_WORDS.has(word)),
);
const MIDLINE: readonly BoneKind[] = ["Hips", "Spine", "Neck", "Head"];
const SIDE_WORDS = new Map(Object.entries<Side>({ left: "left", l: "left", right: "right", r: "right" }));
/** Characters. What tells the bone is at the end of a name. */
const MAX_NAME_LENGTH = 100;

/** What a name adds to the cost of taking its node for a bone. No name outweighs a clear shape, or the skin. */
const COSTS = {
  likeliest: -2.5,
  perRank: 0.02,
  secondMeaning: -1.2,
  otherPart: 2.5,
  /** More, for a limb: rigs mix up the words for its parts, but none calls one a neck. */
  midlinePart: 6,
  /** For the second half of a bone that is cut in two, as "upperleg02" is. */
  laterPiece: 2.5,
  side: -0.3,
  otherSide: 3,
  helper: 2,
};

const isNumber = (token: string): boolean => /^\d/.test(token);

/** "mixamorig:LeftHandIndex1" gives left, hand, index, 1. */
function tokenize(name: string): string[] {
  const spaced = name.slice(-MAX_NAME_LENGTH).normalize("NFKC")
    .replace(/^.*[:|]|^mixamorig\d*/i, "")
    .replaceAll("左", " left ").replaceAll("右", " right ")
    .replace(/([a-z])([A-Z])/g, "$1 $2").replace(/([A-Z])([A-Z][a-z])/g, "$1 $2")
    .toLowerCase().replace(/left|right/g, " $& ");
  return (spaced.match(/[a-z]+|\d+|(?:(?![a-z])\p{L})+/gu) ?? []).flatMap((token) => {
    if (KNOWN_WORDS.has(token) || HELPER_WORDS.has(token)) return [token];
    // A side letter run into its word, as in "lfemur" and "upperarml".
    if (/^[lr]/.test(token) && KNOWN_WORDS.has(token.slice(1))) return [token[0], token.slice(1)];
    return /[lr]$/.test(token) && KNOWN_WORDS.has(token.slice(0, -1)) ? [token.slice(0, -1), token.at(-1)!] : [token];
  });
}

/** The longest known word that ends the name. So any prefix is allowed, and an unknown suffix spoils the match. */
function parseName(name: string): ParsedName {
  const tokens = tokenize(name), sides = tokens.filter((token) => SIDE_WORDS.has(token));
  const side = SIDE_WORDS.get(sides.findLast((token) => token.length > 1) ?? sides.at(-1) ?? "");
  const significant = tokens.filter((token) => !SIDE_WORDS.has(token) && !FILLER_WORDS.has(token));
  const words = significant.filter((token) => !isNumber(token));
  const number = significant[significant.findLastIndex((token) => !isNumber(token)) + 1] ?? "";
  const isDeform = tokens[0] === "def", isHelper = (token: string): boolean => HELPER_WORDS.has(token);
  for (let start = 0; start < words.length; start++) {
    const ending = words.slice(start).join(""), word = [ending + number, ending].find((it) => KNOWN_WORDS.has(it));
    if (word && !words.slice(0, start).some(isHelper)) return { side, word, isHelper: false, isDeform };
  }
  return { side, isHelper: words.some(isHelper), isDeform };
}

/** A rig's node names, read against the tables. */
export class Names {
  readonly #parsed: readonly ParsedName[];
  readonly #isOnHead: boolean[] = [];
  readonly #isLaterPiece: readonly boolean[];

  /** `tips` are nodes whose names were made up by a reader. With `swapsSides`, "left" is read as the right. */
  constructor(nodes: readonly RigNode[], tips: ReadonlySet<number> = new Set(), readonly swapsSides: boolean = false) {
    const parsed = nodes.map(({ name }, i): ParsedName =>
      tips.has(i) ? { isHelper: true, isDeform: false } : parseName(name)
    );
    // Where the limbs have deform bones, the others are their ORG- and control twins.
    const hasDeformBones = parsed.some(({ isDeform, word }) => isDeform && word === "thigh");
    this.#parsed = parsed.map((name) => ({ ...name, isHelper: name.isHelper || (hasDeformBones && !name.isDeform) }));
    this.#isLaterPiece = nodes.map(({ parent }, node) => {
      const { word = "" } = this.#parsed[node], above = this.#parsed[parent];
      return SEGMENT_WORDS.has(word) && above?.word === word && !above.isHelper;
    });
    nodes.forEach(({ parent }, node) =>
      this.#isOnHead[node] = parent >= 0 && (this.#isOnHead[parent] || this.is(parent, "Head"))
    );
  }

  side(node: number): Side | undefined {
    const { side } = this.#parsed[node];
    return side && this.swapsSides ? otherSide(side) : side;
  }

  word(node: number): string | undefined {
    return this.#parsed[node].word;
  }

  isHelper(node: number): boolean {
    return this.#parsed[node].isHelper;
  }

  /** Whether the node has one of the part's own words. */
  is(node: number, part: BoneKind, side?: Side): boolean {
    return this.#rank(node, part) >= 0 && (!side || this.side(node) === side);
  }

  /** The same, or a word that some rigs use for it. */
  mayBe(node: number, part: BoneKind, side?: Side): boolean {
    return this.#wordCost(node, part) < 0 && (!side || this.side(node) === side);
  }

  /** Whether the name says that the node is some other bone. */
  contradicts(node: number, part: BoneKind): boolean {
    return this.#wordCost(node, part) > 0;
  }

  /** In nats: below 0 if the name speaks for the node being that bone. A bone without a `side` is on the midline. */
  cost(node: number, part: BoneKind, side?: Side): number {
    const its = this.side(node), sideCost = its === undefined ? 0 : its === side ? COSTS.side : COSTS.otherSide;
    const isOrnament = this.isHelper(node) || (this.#isOnHead[node] && !this.word(node));
    const isOnMidline = side !== undefined && its === undefined && MIDLINE.some((other) => this.is(node, other));
    return this.#wordCost(node, part) + (isOnMidline && this.contradicts(node, part) ? COSTS.midlinePart : 0) +
      sideCost + (isOrnament ? COSTS.helper : 0) +
      (this.#isLaterPiece[node] ? COSTS.laterPiece : 0);
  }

  #rank(node: number, part: BoneKind): number {
    const word = this.word(node);
    return word === undefined ? -1 : RANKS.get(part)!.get(word) ?? -1;
  }

  #wordCost(node: number, part: BoneKind): number {
    const word = this.word(node), rank = this.#rank(node, part);
    if (word === undefined) return 0;
    // A wrist and a hand are equally likely, so that the upper of the two is taken.
    if (rank >= 0) return COSTS.likeliest + (part === "Hand" ? 0 : rank * COSTS.perRank);
    return SECOND_MEANINGS[part]?.includes(word) ? COSTS.secondMeaning : COSTS.otherPart;
  }
}
