// What `keepContacts` goes by. Lengths are in legs: 0.01 is about 8 mm. Plain constants only.

/**
 * Between the middles of the reference body's hands: they touch up to the first, and are unrelated from the second.
 * Between, the weight is squared, so that hands which only pass each other are hardly drawn in.
 */
export const MEET_NEAR = 0.145;
export const MEET_FAR = 0.4;
/** Hands that are at one point are taken to be this far apart, each on its own side. */
export const MEET_BIAS = 0.05;
/** The same two, from the middle of its hand to its surface. */
export const TOUCH_NEAR = 0.06;
export const TOUCH_FAR = 0.15;
/** The cosines of an elbow's bend between which a hand near the trunk comes to rest on it, and no longer hangs there. */
export const HANGING_BEND = 0.7;
export const RESTING_BEND = 0.25;
/** The same for the share of a forearm's direction that is across the body. A runner's hand brushes the hip end on. */
export const PASSING_INWARD = 0.25;
export const RESTING_INWARD = 0.45;
/** How far below a thigh's middle, in halves of its length, a hand begins to rest on the knee, and does in full. */
export const KNEE_FROM = 0.1;
export const KNEE_TO = 0.55;
/** A palm inside a box's core is on the side that it is off centre. This is how much that counts against the way out. */
export const CENTRE_SHARE = 0.1;
/** Likewise for a place inside the character's core: how much of its radius the source's way out counts for. */
export const NORMAL_SHARE = 0.2;
/** A contact of this weight has the whole of its IK, which straightens a little even an arm that is at its goal. */
export const FULL_IK_WEIGHT = 0.125;

/** A probe begins to be pushed this far outside a volume, so that it eases in. */
export const CLEARANCE_MARGIN = 0.015;
/** Hands that meet press the arms into the body, by this share of the elbows' and forearms' thickness. */
export const SQUEEZE = 0.8;
/** After the first round, a probe that is no deeper than this is left where it is. */
export const CLEARANCE_SLACK = 0.004;
/** The most rounds of pulling hands and pushing arms. */
export const CLEARANCE_ROUNDS = 10;
export const RESTING_ROUNDS = 4;
/** A lever shorter than this share of the arm moves its probe less than it should, instead of swinging the arm round. */
export const MIN_LEVER = 0.33;
/** Radians in the first round, and the share of that left for the next: an arm in a crevice settles, and does not rattle. */
export const MAX_PUSH = 0.7;
export const PUSH_DECAY = 0.62;
/** Forearms that are nearly parallel have no one nearest point, and are taken to be nearest midway. This says how near. */
export const PARALLEL = 0.02;
/** How readily the elbow gives, against the shoulder. */
export const ELBOW_SHARE = 0.7;
/** The cosine of an elbow's greatest bend. */
export const FOLDED_BEND = -0.85;
/** The share of a direction along the trunk or a leg that counts: their ends are inside other volumes. */
export const AXIAL_SHARE = 0.15;
/** Radians a second: how fast the correction of a sensed arm's bone may change. */
export const MAX_CORRECTION_RATE = 6;
