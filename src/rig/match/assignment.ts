import { BONE_PARENTS, type HumanBone, isAnatomicallyBelow } from "../../pose/humanoid.ts";
import { nodeLabel } from "../read/source.ts";
import type { FoundBy } from "../report.ts";
import type { BoneMap } from "../rig.ts";
import type { Tree } from "./tree.ts";

/** Any bone may hang from the trunk, as Biped's thighs do from its spine, but none from another limb or from the head. */
const mayCarry = (carrier: HumanBone, bone: HumanBone): boolean =>
  isAnatomicallyBelow(bone, carrier) || (!/^(left|right|head)/.test(carrier) && !isAnatomicallyBelow(carrier, bone));

const isLimbSegment = (upper: HumanBone, lower: HumanBone): boolean =>
  BONE_PARENTS[lower] === upper && /Arm|Leg/.test(upper);

/** The bones found so far. It takes no bone that would break the `Rig` contract, so every result keeps it. */
export class Assignment {
  readonly #found = new Map<HumanBone, { readonly node: number; readonly by: FoundBy }>();
  readonly #doubts = new Map<HumanBone, Set<string>>();
  readonly #excluded = new Set<HumanBone>();

  constructor(private readonly tree: Tree) {}

  get bones(): BoneMap {
    return Object.fromEntries([...this.#found].map(([bone, { node }]) => [bone, node]));
  }

  node(bone: HumanBone): number | undefined {
    return this.#found.get(bone)?.node;
  }

  foundBy(bone: HumanBone): FoundBy | undefined {
    return this.#found.get(bone)?.by;
  }

  doubts(bone: HumanBone): string[] {
    return [...this.#doubts.get(bone) ?? []];
  }

  doubt(bone: HumanBone, sentence: string): void {
    this.#doubts.set(bone, (this.#doubts.get(bone) ?? new Set<string>()).add(sentence));
  }

  /** Keeps the bone unmapped. */
  exclude(bone: HumanBone): void {
    this.#excluded.add(bone);
  }

  isOpen(bone: HumanBone): boolean {
    return !this.#found.has(bone) && !this.#excluded.has(bone);
  }

  /** Why the node cannot be this bone, as the end of a sentence about the node. Undefined if it can. */
  conflict(bone: HumanBone, node: number): string | undefined {
    const { tree } = this;
    for (const [other, { node: its }] of this.#found) {
      if (other === bone) continue;
      const name = (): string => `${other}, ${nodeLabel(tree.nodes, its)}`;
      if (its === node) return `is already ${other}`;
      if (tree.isBelow(node, its) && !mayCarry(other, bone)) return `is below ${name()}`;
      if (tree.isBelow(its, node) && !mayCarry(bone, other)) return `is above ${name()}`;
      if ((isLimbSegment(other, bone) || isLimbSegment(bone, other)) && tree.coincide(node, its)) {
        return `is at the same place as ${name()}, which leaves the limb no length`;
      }
    }
  }

  fits(bone: HumanBone, node: number): boolean {
    return this.conflict(bone, node) === undefined;
  }

  /** Takes the node if the bone is still open and the node fits. A fault in the file's own map becomes a doubt. */
  offer(bone: HumanBone, node: number | undefined, by: FoundBy): void {
    if (node === undefined || node < 0 || !this.isOpen(bone)) return;
    const conflict = this.conflict(bone, node);
    if (!conflict) this.#found.set(bone, { node, by });
    else if (by === "file") {
      this.doubt(bone, `${nodeLabel(this.tree.nodes, node)} is ${bone} in the file's own map, but it ${conflict}.`);
    }
  }
}
