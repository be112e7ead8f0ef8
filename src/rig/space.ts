// The coordinate systems that poses can be given in.
import { HALF_TURN_Y, IDENTITY, type Quat } from "../math/quat.ts";
import type { Vec3 } from "../math/vec3.ts";
import type { Rig } from "./rig.ts";

/** `unity` and `univrm` are both Unity's space. They differ in the axis that the model's importer negated. */
export const SPACES = ["gltf", "unity", "univrm"] as const;
export type Space = typeof SPACES[number];

export interface SpaceMap {
  position(p: Vec3): Vec3;
  rotation(q: Quat): Quat;
}

const UNCHANGED: SpaceMap = { position: (p) => p, rotation: (q) => q };
const X_NEGATED: SpaceMap = {
  position: ([x, y, z]) => [0 - x, y, z],
  rotation: ([x, y, z, w]) => [x, 0 - y, 0 - z, w],
};
const Z_NEGATED: SpaceMap = {
  position: ([x, y, z]) => [x, y, 0 - z],
  rotation: ([x, y, z, w]) => [0 - x, 0 - y, z, w],
};

/** From a model's file to `space`. VRM 0.x has Z negated and VRM 1.0 has X. The rest have X, or Z under UniVRM. */
export function spaceOf({ format }: Pick<Rig, "format">, space: Space): SpaceMap {
  if (space === "gltf") return UNCHANGED;
  return format === "vrm0" || (space === "univrm" && format !== "vrm1") ? Z_NEGATED : X_NEGATED;
}

/** From a scene's world to `space`. Every model shares it, whichever axis its importer negated. */
export const worldSpaceOf = (space: Space): SpaceMap => space === "gltf" ? UNCHANGED : X_NEGATED;

/** Negating Z in a world that has X negated turns a model round, which a scene's root must allow for. */
export const importRotation = (model: Pick<Rig, "format">, space: Space): Quat =>
  spaceOf(model, space) === Z_NEGATED ? HALF_TURN_Y : IDENTITY;
