// The pose document as docs/retargeting.md describes it, and its forward kinematics.
import { add, len, mul, rotate, scale, type Vector } from "./math.ts";

export interface Pose {
  readonly id: string;
  readonly hips: Vector;
  readonly rotations: Vector;
  readonly translations?: Readonly<Record<number, Vector>>;
}

export interface PoseDocument {
  readonly space?: string;
  readonly skeleton: readonly {
    readonly name: string;
    readonly humanoid?: string | null;
    readonly node?: number;
    readonly parent: number;
    readonly translation: Vector;
    readonly rotation: Vector;
    readonly scale?: Vector;
  }[];
  readonly animated: readonly number[];
  readonly frames: readonly { readonly poses: readonly Pose[] }[];
}

/** By humanoid bone: its world position `p` and rotation `q`. */
export type Bones = Readonly<Record<string, { readonly p: Vector; readonly q: Vector }>>;

export const SIDES = ["left", "right"] as const;

/** Where a pose puts each bone. Without a pose, at rest. */
export function forward(document: PoseDocument, pose?: Pose): Bones {
  const world: { p: Vector; q: Vector; s: number }[] = [], bones: Record<string, Bones[string]> = {};
  document.skeleton.forEach((node, i) => {
    const slot = document.animated.indexOf(i);
    const q = pose && slot >= 0 ? pose.rotations.slice(slot * 4, slot * 4 + 4) : node.rotation;
    const t = pose && node.humanoid === "hips" ? pose.hips : pose?.translations?.[i] ?? node.translation;
    if (![...q, ...t].every(Number.isFinite) || Math.abs(len(q) - 1) > 1e-3) {
      throw new Error(`The transform of ${node.name} is not finite, or its rotation is not of unit length.`);
    }
    const parent = world[node.parent] ?? { p: [0, 0, 0], q: [0, 0, 0, 1], s: 1 };
    world[i] = {
      p: add(parent.p, rotate(parent.q, scale(t, parent.s))),
      q: mul(parent.q, q),
      s: parent.s * (node.scale?.[0] ?? 1),
    };
    if (node.humanoid) bones[node.humanoid] = world[i];
  });
  return bones;
}
