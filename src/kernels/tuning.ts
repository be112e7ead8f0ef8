// The numbers that shape the motion, in seconds, radians and legs. Plain constants only, each with a decimal point: the
// AssemblyScript kernels import this file too. Those that differ from segment to segment are in tables.ts.

// Outlier rejection.
/** The sensor's own period. Frames that arrive in a burst were still taken this far apart. */
export const FRAME_SECONDS = 0.0333;
/** Doubt is the time that a segment's samples have been rejected for. It widens the gate, and stops growing here. */
export const MAX_DOUBT = 0.6;
/** Doubt drains this many times faster than it builds. */
export const DOUBT_DRAIN = 2.0;
/** The time constant with which the estimate rejoins accepted samples, per second of doubt. */
export const DOUBT_EASE = 0.4;
/** Two rejected samples agree if they are within this many gates of each other. */
export const RIVAL_GATES = 2.0;
/** The most doubt that is left once a rival is believed: enough to spread the jump over two frames. */
export const CONFIRMED_DOUBT = 0.05;
/** For how long a rival must last if it is only inferred, and if it is longer than any body's segment. */
export const INFERRED_CONFIRM = 0.28;
export const OVERLONG_CONFIRM = 0.58;
/** An untracked segment keeps its direction until the first time, and has faded out by the second. */
export const LOST_HOLD = 0.5;
export const LOST_GONE = 1.3;
/** Once tracked again, it fades in this many times faster. */
export const LOST_RETURN = 2.0;
/** Weights in smoothing, where a tracked sample has 1: an inferred sample's, and the least that any has. */
export const INFERRED_WEIGHT = 0.3;
export const MIN_WEIGHT = 0.12;
/** How fast the weight falls with the confidence, from a tracked sample's to an inferred one's. */
export const WEIGHT_SLOPE = 1.5;

// Smoothing.
/** Live: the One Euro filter's cutoff for its estimate of speed, in Hz. */
export const DERIVATIVE_CUTOFF = 1.59155;
/** Live: the time constant of a point's trailing average. Its distance from that average is its drift. */
export const TRAIL_LAG = 0.1;
/** Look-ahead: the half-widths of the window for motion, the window for stillness, and the one that finds contacts. */
export const NARROW_REACH = 0.105;
export const WIDE_REACH = 0.25;
export const DRIFT_REACH = 0.145;
/** Both windows flatten a peak, the wide one more. Extrapolating from wide to narrow by this factor restores it. */
export const SHARPEN = 1.2;

// Solving.
/** Smoothing shortens a rotating direction a little. Only below this length does it count as fading out. */
export const FULL_PRESENCE = 0.85;
/** 1 − cos(bend) over which a joint's bend plane comes to be trusted: 12° to 35° for elbows, 18° to 42° for knees. */
export const ELBOW_STRAIGHT = 0.022;
export const ELBOW_BENT = 0.18;
/** An elbow that folds against its natural hinge is overstretched, or noise, unless it is bent this far (45°). */
export const ELBOW_SURELY_BENT = 0.29;
export const KNEE_STRAIGHT = 0.049;
export const KNEE_BENT = 0.257;
/** Time constants of a hinge axis: following a half-trusted bend plane and, if raw, returning to its natural direction. */
export const HINGE_LAG = 0.1;
export const RELAX_LAG = 0.5;
/** Otherwise it returns at a steady speed in radians a second, and so arrives. Beyond its usual range, it hurries. */
export const ELBOW_RELAX_SPEED = 2.0;
export const KNEE_RELAX_SPEED = 0.7;
/** That range as a chord, and the speed added per unit beyond it. */
export const ELBOW_HINGE_RANGE = 1.0;
export const KNEE_HINGE_RANGE = 0.55;
export const RELAX_HASTE = 20.0;
/** The time constant with which a straight arm rolls outward under a palm that is turned up, and back. */
export const PALM_UP_LAG = 0.2;
/** A smaller share of that roll counts as none. */
export const MIN_PALM_UP = 0.0001;
/** The neck's share of the head's bias. */
export const NECK_BIAS_SHARE = 0.7;
/** The fastest that a limb or the trunk rolls, in radians a second. */
export const ROLL_SPEED = 9.0;
/** The fastest that the sine of half the forearm's twist changes, per second. */
export const FOREARM_SPEED = 2.8;
/** The sine of the furthest that a knee bends backward. */
export const KNEE_OVERSTRETCH = 0.05;

// Reaching a clip's foot goals.
/** A knee straightens only until the leg is this short of its length (23° of bend). Then the pelvis sinks, this far at most. */
export const GOAL_SLACK = 0.02;
export const MAX_PELVIS_DROP = 0.25;
/** The sine of the bend below which a joint's own hinge axis outweighs the plane of its two bones. */
export const CLEAR_BEND = 0.35;
/** IK takes over a leg fully at this contact weight. */
export const FULL_IK_CONTACT = 0.125;
