import type { Side } from "../../pose/humanoid.ts";
import type { RigNode } from "../rig.ts";
import { type BoneKind, FALLBACK_WORDS, FILLER_WORDS, HELPER_WORDS, PART_WORDS } from "./name-tables.ts";

/** What a node's name says about it. */
export interface ParsedName {
  readonly side?: Side;
  /** A word of the name tables. */
  readonly word?: string;
  readonly isHelper: boolean;
  /** Rigify's mark on the bones that its mesh follows. */
  readonly isDeform: boolean;
}

const KNOWN_WORDS: ReadonlySet<string> = new Set(Object.values(PART_WORDS).flat());
const SIDE_WORDS: ReadonlyMap<string, Side> = new Map([["left", "left"], ["right", "right"], ["l", "left"], [
  "r",
  "right",
]]);
const CENTRAL_PARTS: readonly BoneKind[] = ["Hips", "Spine", "Neck", "Head"];
/** Characters. What tells the bone is at the end of a name. */
const MAX_NAME_LENGTH = 100;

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
  readonly #words = new Map<BoneKind, readonly string[]>();

  /** `tips` are nodes whose names were made up by a reader. */
  constructor(nodes: readonly RigNode[], tips: ReadonlySet<number> = new Set()) {
    const parsed = nodes.map(({ name }, i): ParsedName =>
      tips.has(i) ? { isHelper: true, isDeform: false } : parseName(name)
    );
    // Where the limbs have deform bones, their ORG- and control twins move no mesh.
    const deformOnly = parsed.some(({ isDeform, word }) => isDeform && word === "thigh");
    this.#parsed = parsed.map((it) => deformOnly && !it.isDeform ? { isHelper: true, isDeform: false } : it);
    const present = new Set(this.#parsed.map(({ word }) => word));
    const hasAny = (words: readonly string[]): boolean => words.some((word) => present.has(word));
    for (const [part, words] of Object.entries(PART_WORDS) as [BoneKind, readonly string[]][]) {
      const fallback = FALLBACK_WORDS[part];
      this.#words.set(part, fallback && !hasAny(words) && hasAny(fallback.beside) ? fallback.words : words);
    }
  }

  /** 0 for the likeliest word for the part, more for others, and −1 if the node is not named like it. */
  rank(node: number, part: BoneKind, side?: Side): number {
    const name = this.#parsed[node];
    return side && name.side !== side ? -1 : this.#words.get(part)!.indexOf(name.word ?? "");
  }

  is(node: number, part: BoneKind, side?: Side): boolean {
    return this.rank(node, part, side) >= 0;
  }

  isHelper(node: number): boolean {
    return this.#parsed[node].isHelper;
  }

  /** Whether the name says that the node is some other bone, which no guess from shape may overrule. */
  contradicts(node: number, part: BoneKind, side?: Side): boolean {
    const name = this.#parsed[node];
    if (!name.word) return false;
    if (side && name.side && name.side !== side) return true;
    // Rigify numbers its neck and head as spine bones, and not always alike.
    return !this.is(node, part) && !(CENTRAL_PARTS.includes(part) && name.word.startsWith("spine"));
  }
}
