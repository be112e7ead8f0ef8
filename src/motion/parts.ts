// Flat characters and items: slots in draw order, split into parts that can interleave with another rig's.
import { PosewireError, quote } from "../errors.ts";
import type { Vec3 } from "../math/vec3.ts";

/** One part of a flat model. Parts are drawn from the lowest `order` up, across all the poses of a frame. */
export interface Part {
  readonly order: number;
  /** Back to front. */
  readonly slots: readonly string[];
}

/** Metres, in the space of the slot's bone. On a humanoid that is the neutral T-pose's axes, from the bone's joint. */
export type Shape =
  | { readonly kind: "capsule"; readonly from: Vec3; readonly to: Vec3; readonly radius: number }
  | { readonly kind: "box"; readonly centre: Vec3; readonly size: Vec3 }
  /** A tube bent round the vertical through `centre`. Degrees run from +Z (0) toward +X (90). */
  | {
    readonly kind: "arc";
    readonly centre: Vec3;
    readonly radius: number;
    readonly tube: number;
    readonly from: number;
    readonly to: number;
  };

export interface Slot {
  readonly name: string;
  /** A humanoid bone, or the name of an item's node. */
  readonly bone: string;
  /** A slot without one draws nothing, and can still be a separator. */
  readonly shape?: Shape;
  /** `#rrggbb`. */
  readonly color?: string;
}

/** How a rig is drawn flat. */
export interface Cutout {
  /** Back to front. */
  readonly slots: readonly Slot[];
  /** Names of slots, each of which is the first of a new part. */
  readonly separators: readonly string[];
  /** The hindmost part's order. */
  readonly baseOrder: number;
}

/** From one part's order to the next, which leaves room for four other rigs between them. */
const ORDER_STEP = 5;

/** k separators give k + 1 parts. An empty part still uses up its order. Refuses with `invalid-separator`. */
export function splitParts({ slots, separators, baseOrder }: Cutout): Part[] {
  const unknown = separators.find((name) => !slots.some((slot) => slot.name === name));
  if (unknown !== undefined) {
    throw new PosewireError(
      "invalid-separator",
      `The separator ${quote(unknown)} is not a slot: add a slot of that name, which may be empty, or leave it out.`,
    );
  }
  const parts: string[][] = [[]];
  for (const { name } of slots) {
    if (separators.includes(name)) parts.push([]);
    parts.at(-1)!.push(name);
  }
  return parts.map((names, i) => ({ order: baseOrder + ORDER_STEP * i, slots: names }));
}
