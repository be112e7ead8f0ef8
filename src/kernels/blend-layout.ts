// What the `blend` and `fitFingers` kernels read and write, as offsets in 32-bit words. Plain constants only: the
// AssemblyScript kernels import this file too.

/** Bones go in groups of four, in the humanoid's order. The last body group is two toes and the first two fingers. */
export const BODY_GROUPS = 6;
export const ALL_GROUPS = 13;
export const FIRST_FINGER_GROUP = 5;
export const FINGER_GROUPS = ALL_GROUPS - FIRST_FINGER_GROUP;
/** Four local quaternions side by side: x x x x, y y y y, z z z z, w w w w. */
export const QUATS_STRIDE = 16;

// The library holds keys and weights. A key has `BODY_GROUPS` or `ALL_GROUPS` groups.
/** The root's offset from where it stands, in legs. */
export const KEY_ROOT = 0;
/** Contact weights and foot goals, as layout.ts has them for a pose. */
export const KEY_CONTACTS = 4;
export const KEY_GOALS = 8;
export const KEY_GROUPS = 40;

// Weights: how much of a layer reaches each part of the pose. They are 0 for whatever its keys lack.
/** The same number four times. */
export const WEIGHTS_ROOT = 0;
/**
 * Left, right, left, right. A layer that moves any part of a leg releases the contact below it, and gives its own only
 * as far as it moves the whole leg.
 */
export const WEIGHTS_ANY_OF_LEG = 4;
export const WEIGHTS_ALL_OF_LEG = 8;
export const WEIGHTS_GROUPS = 12;
export const WEIGHTS_LENGTH = WEIGHTS_GROUPS + 4 * ALL_GROUPS;

// A layer is one clip at one moment. Integers: where two neighbouring keys and the weights are in the library; flags.
export const LAYER_KEY = 0;
export const LAYER_NEXT = 1;
export const LAYER_WEIGHTS = 2;
export const LAYER_FLAGS = 3;
/** Floats: the share of the way from the key to the next; the layer's strength over the tracks below, unclamped. */
export const LAYER_BETWEEN = 4;
export const LAYER_ALPHA = 5;
/** How far its result takes the place of the track's earlier layers, 0 to 1. */
export const LAYER_MIX = 6;
export const LAYER_STRIDE = 8;

/** It is the first layer of its track. */
export const OPENS_TRACK = 1;
export const ADDITIVE = 2;

/** Per row, the blended finger groups, which wait here while the body is planted and fitted. */
export const FINGERS_STRIDE = FINGER_GROUPS * QUATS_STRIDE;

// A rig's hands: per finger group, each lane's output slot (or −1), then a 4 × 4 matrix by columns, in lanes.
export const HAND_SLOTS = 0;
export const HAND_MATRIX = 4;
export const HAND_STRIDE = HAND_MATRIX + 64;
export const HANDS_LENGTH = FINGER_GROUPS * HAND_STRIDE;
