import { BONE_PARENTS, type HumanBone, REQUIRED_BONES, type Side } from "../../pose/humanoid.ts";
import { nodeLabel } from "../read/source.ts";
import type { FoundBy } from "../report.ts";
import type { BoneMap } from "../rig.ts";
import type { Tree } from "./tree.ts";

export type LimbKind = "arm" | "leg";

/** A limb's three required bones, from the trunk outward. */
export function limbBones(kind: LimbKind, side: Side): HumanBone[] {
  return kind === "arm"
    ? [`${side}UpperArm`, `${side}LowerArm`, `${side}Hand`]
    : [`${side}UpperLeg`, `${side}LowerLeg`, `${side}Foot`];
}

function isAnatomicallyBelow(bone: HumanBone, ancestor: HumanBone): boolean {
  for (let above = BONE_PARENTS[bone]; above; above = BONE_PARENTS[above]) if (above === ancestor) return true;
  return false;
}

/** 3ds Max's Biped hangs the thighs from the first spine bone, and the collarbones from the neck. */
function mayBeAncestor(ancestor: HumanBone, bone: HumanBone): boolean {
  if (ancestor === "spine") return bone !== "hips";
  return ancestor === "neck" ? isAnatomicallyBelow(bone, "upperChest") : isAnatomicallyBelow(bone, ancestor);
}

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

  get missing(): HumanBone[] {
    return REQUIRED_BONES.filter((bone) => !this.#found.has(bone));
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
      const below = tree.isBelow(node, its), above = tree.isBelow(its, node);
      if (below ? !mayBeAncestor(other, bone) : isAnatomicallyBelow(bone, other)) {
        return `is ${below ? "" : "not "}below ${name()}`;
      }
      if (above ? !mayBeAncestor(bone, other) : isAnatomicallyBelow(other, bone)) {
        return `is ${above ? "" : "not "}above ${name()}`;
      }
      if ((isLimbSegment(other, bone) || isLimbSegment(bone, other)) && tree.coincide(node, its)) {
        return `is at the same place as ${name()}, which leaves the limb no length`;
      }
    }
  }

  fits(bone: HumanBone, node: number): boolean {
    return this.conflict(bone, node) === undefined;
  }

  /** Takes the node if the bone is still open and the node fits. A refusal that the user should hear of becomes a doubt. */
  offer(bone: HumanBone, node: number | undefined, by: FoundBy): void {
    if (node === undefined || node < 0 || !this.isOpen(bone)) return;
    const conflict = this.conflict(bone, node);
    if (!conflict) this.#found.set(bone, { node, by });
    else if (by !== "shape") {
      const claim = by === "name" ? `is named like ${bone}` : `is ${bone} in the file's own map`;
      this.doubt(bone, `${nodeLabel(this.tree.nodes, node)} ${claim}, but it ${conflict}.`);
    }
  }
}
