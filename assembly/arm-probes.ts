// Twin: src/kernels/twins/arm-work.ts. The lanes are the left arm, the right arm, and the same again.
import * as A from "../src/kernels/arms-layout";
import * as L from "../src/kernels/layout";
import { firstPair, otherSide, read, secondPair } from "./lanes";
import { END, LIMB_ROOT, placeEnds, UPPER } from "./limbs";
import { Quat, Vec } from "./registers";

/** Three lane vectors each, in the order of arms-layout.ts. */
export const PROBES = memory.data(144, 16);
export const SOURCE_PROBES = memory.data(144, 16);
/** In limb lanes, as the upper and lower bones' are. */
export const END_ROTATION = L.LOCAL + memory.data(64, 16);
/** How firmly each hand rests on the body, and how firmly the two meet. */
export const WEIGHTS = memory.data(32, 16);
export const RESTING = 0, MEETING = 4;

export function armsOf(out: Vec, a: Vec): Vec {
  return out.set(firstPair(a.x), firstPair(a.y), firstPair(a.z));
}

export function palmsOf(out: Vec, probes: usize): Vec {
  const hands = Vec.at(probes, 12);
  return out.set(secondPair(hands.x), secondPair(hands.y), secondPair(hands.z));
}

export function swapped(out: Vec, a: Vec): Vec {
  return out.set(otherSide(a.x), otherSide(a.y), otherSide(a.z));
}

/** The limbs have their directions, and their roots on `body`. */
export function placeProbes(body: usize, table: usize, probes: usize): void {
  placeEnds(body);
  const a = Vec.at(L.LOCAL + memory.data(48, 16)), wrist = armsOf(Vec.at(L.LOCAL + memory.data(48, 16)), Vec.at(END));
  armsOf(a, a.copy(Vec.at(LIMB_ROOT)).addScaled(Vec.at(UPPER), read(body, L.SIZE_UPPER)));
  Vec.at(probes).copy(a.lerp(wrist, f32x4(0, 0, 0.5, 0.5)));
  armsOf(a, a.copy(Vec.at(table, A.SHAPE_PALM)).rotate(Quat.at(END_ROTATION)));
  Vec.at(probes, 12).copy(wrist.addScaled(a, f32x4(0, 0, 1, 1)));
}
