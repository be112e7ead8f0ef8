// The nodes that a pose moves on their own account: bones, followers and twist bones. Any other node is a rigid part of
// the one above it, so the drivers never visit it. A "delta" is a world rotation from rest, about the file's axes.
import { FITTED_ROTATIONS } from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import type { HumanBone } from "../../pose/humanoid.ts";
import type { Anatomy } from "../anatomy.ts";
import { IDENTITY_TRANSFORM, type Rig, type WorldTransform, worldTransforms } from "../rig.ts";
import { animatedNodes, describeRig, skeletonNodes } from "../skeleton.ts";
import type { Space } from "../space.ts";
import { flat, multiplyInto, newQuat } from "./flat.ts";

export class DrivenNode {
  /** The driven node above it in the hierarchy, and the one that it has to move with. Either may be `still`. */
  above: DrivenNode = this;
  carrier: DrivenNode = this;
  readonly parentRotation: Float64Array;
  readonly inverseRest: Float64Array;

  /**
   * `node` is its index in the rig, `entry` that in the described skeleton, and `floats` where its rotation is in a
   * fitted pose. It is `bone` or moves with it. `rest` and `parent` are in the world, at rest.
   */
  constructor(
    readonly node: number,
    readonly entry: number,
    readonly floats: number,
    readonly bone: HumanBone,
    readonly isBone: boolean,
    readonly rest: WorldTransform,
    readonly parent: WorldTransform,
  ) {
    this.parentRotation = flat(parent.rotation);
    this.inverseRest = flat(quat.invert(rest.rotation));
  }

  /** Its delta, if its parent node has turned by `base` and it has the local rotation that the pose at `at` gives it. */
  deltaIn(out: Float64Array, base: Float64Array, values: Float32Array, at: number): void {
    for (let c = 0; c < 4; c++) out[c] = values[at + this.floats + c];
    multiplyInto(out, out, this.inverseRest);
    multiplyInto(out, this.parentRotation, out);
    multiplyInto(out, base, out);
  }
}

export class DrivenNodes {
  /** Stands for all that no bone moves. */
  readonly still: DrivenNode = new DrivenNode(-1, -1, -1, "hips", false, IDENTITY_TRANSFORM, IDENTITY_TRANSFORM);
  readonly byNode = new Map<number, DrivenNode>();

  constructor(readonly rig: Rig, readonly anatomy: Anatomy, space: Space) {
    const { skeleton } = describeRig(rig, space), world = worldTransforms(skeleton), { byNode, still } = this;
    const twisting = new Set(rig.twists?.map(({ node }) => node));
    const slots = new Map(animatedNodes(rig).map((node, slot) => [node, slot])), nearest: DrivenNode[] = [];
    skeletonNodes(rig).forEach((node, entry) => {
      const { parent, humanoid } = skeleton[entry], above = nearest[entry] = nearest[parent] ?? still;
      if (!anatomy.anchors.has(node) && !twisting.has(node)) return;
      const floats = FITTED_ROTATIONS + 4 * slots.get(node)!, bone = anatomy.boneOf(node)!;
      const driven = new DrivenNode(
        node,
        entry,
        floats,
        bone,
        humanoid !== null,
        world[entry],
        world[parent] ?? IDENTITY_TRANSFORM,
      );
      byNode.set(node, nearest[entry] = Object.assign(driven, { above, carrier: above }));
    });
    for (const [node, driven] of byNode) {
      if (anatomy.isLoose(node)) driven.carrier = byNode.get(anatomy.carrierOf(node)) ?? still;
    }
  }

  /** The driven node of a bone, or of the bone that an implied one is part of. Without a bone, `still`. */
  of(bone: HumanBone | undefined): DrivenNode {
    return bone ? this.byNode.get(this.anatomy.nodeOf(bone))! : this.still;
  }

  /** `wanted` and all that they depend on, each after what `needs` gives for it. `still` is left out. */
  ordered(wanted: Iterable<DrivenNode>, needs: (driven: DrivenNode) => DrivenNode): DrivenNode[] {
    const found = new Set([this.still]);
    for (let driven of wanted) {
      const chain: DrivenNode[] = [];
      for (; !found.has(driven); driven = needs(driven)) chain.unshift(driven);
      for (const each of chain) found.add(each);
    }
    return [...found].slice(1);
  }
}

/** A quaternion of scratch for each driven node, which starts as the identity. */
export function scratchFor(): (driven: DrivenNode) => Float64Array {
  const made = new Map<DrivenNode, Float64Array>();
  return (driven) => made.get(driven) ?? made.set(driven, newQuat()).get(driven)!;
}
