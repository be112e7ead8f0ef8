// A body's volumes as `keepContacts` reads them: offsets in floats, and lengths in that body's legs. Plain constants
// only: the AssemblyScript kernels import this file too.
//
// There are three groups of four volumes, each a rounded box that turns with one neutral bone:
//   0  hips, spine, chest, upper chest
//   1  none (it turns with the neck), none, left thigh, right thigh
//   2  head, none, left shin, right shin
export const VOLUME_COUNT = 12;
export const HEAD_VOLUME = 8;
export const THIGH_VOLUME = 6;
/** A bit for each volume: all that exist, those that a hand can rest on, and the thighs. */
export const ALL_VOLUMES = 0b1101_1100_1111;
export const RESTED_ON = 0b0001_1100_1111;
export const THIGHS = 0b0000_1100_0000;

/** Per group, lane vectors: the box's centre from its joint, and its half extents less its rounding. */
export const VOLUME_CENTRE = 0;
export const VOLUME_CORE = 12;
/** The rounding. Where there is no volume it is `NO_VOLUME`. */
export const VOLUME_RADIUS = 24;
export const VOLUME_STRIDE = 28;
export const NO_VOLUME = -1000;

/** From the root to the joints of group 0, and then of group 1: four lane vectors, turned by each trunk bone. */
export const SHAPE_JOINTS = 3 * VOLUME_STRIDE;
export const SHAPE_JOINTS_STRIDE = 48;
/** From the joints of group 1 to those of group 2. */
export const SHAPE_LINKS = SHAPE_JOINTS + 2 * SHAPE_JOINTS_STRIDE;

// The lanes of the rest are left arm, right arm, and the same again.
/** Lane vectors: from the wrist to the middle of the hand, and the hand's half extents. */
export const SHAPE_PALM = SHAPE_LINKS + 12;
export const SHAPE_HAND = SHAPE_PALM + 12;
/**
 * How thick each probe is. Against the body: the two elbows and mid-forearms, then the two wrists and palms. Against the
 * other forearm: the nearest point of each forearm, and the palms.
 */
export const SHAPE_PROBES = SHAPE_HAND + 12;
export const SHAPE_LENGTH = SHAPE_PROBES + 12;

/**
 * A sensed character's state: the rotation that each limb bone was last given, for the upper, lower and end bones, as
 * x x x x, y y y y, z z z z, w w w w.
 */
export const CORRECTIONS_LENGTH = 48;
