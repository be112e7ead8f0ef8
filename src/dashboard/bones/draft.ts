// Corrections to a rig's bone map that have not been applied yet. Only the whole has to make sense, not each step.
import { HUMAN_BONES, type HumanBone, otherSide, type Side } from "../../pose/humanoid.ts";
import type { RigReport } from "../../rig/report.ts";
import type { BoneOverrides } from "../../stage/protocol.ts";

/** A node's index, `null` for no node, or `auto` to leave the bone to be found. */
export type Correction = number | null | "auto";

const oppositeOf = (bone: HumanBone): HumanBone =>
  bone.replace(/^(left|right)/, (side) => otherSide(side as Side)) as HumanBone;

export class BoneDraft {
  readonly changes = new Map<HumanBone, Correction>();

  /** `applied` are the corrections that `report` was made with. */
  constructor(readonly report: RigReport, readonly applied: BoneOverrides) {}

  /** All the corrections, to take the place of those that are applied. */
  get boneMap(): BoneOverrides {
    const boneMap = { ...this.applied };
    for (const [bone, node] of this.changes) {
      if (node === "auto") delete boneMap[bone];
      else boneMap[bone] = node;
    }
    return boneMap;
  }

  nodeOf(bone: HumanBone): Correction {
    return this.changes.has(bone) ? this.changes.get(bone)! : this.#reported(bone);
  }

  /** The other bones that have this bone's node. */
  rivalsOf(bone: HumanBone): HumanBone[] {
    const node = this.nodeOf(bone);
    return typeof node === "number" ? HUMAN_BONES.filter((other) => other !== bone && this.nodeOf(other) === node) : [];
  }

  set(bone: HumanBone, node: Correction): void {
    if (node === "auto" ? bone in this.applied : node !== this.#reported(bone)) this.changes.set(bone, node);
    else this.changes.delete(bone);
  }

  swapSides(): void {
    const sided = HUMAN_BONES.filter((bone) => oppositeOf(bone) !== bone);
    const nodes = sided.map(oppositeOf).map((opposite) =>
      this.nodeOf(opposite) === "auto" ? this.#reported(opposite) : this.nodeOf(opposite)
    );
    sided.forEach((bone, i) => {
      const absent = this.#reported(bone) === "auto" ? "auto" : null;
      this.set(bone, typeof nodes[i] === "number" ? nodes[i] : absent);
    });
  }

  /** Takes every correction back. */
  reset(): void {
    for (const bone of HUMAN_BONES) this.set(bone, "auto");
  }

  /** A bone that was looked for and not found is `auto`, so that `null` can still be chosen for it. */
  #reported(bone: HumanBone): Correction {
    return this.report.bones.find((entry) => entry.bone === bone)?.index ?? (bone in this.applied ? null : "auto");
  }
}
