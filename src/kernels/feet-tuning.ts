// The numbers that decide when a foot stands and how it is planted, in seconds, radians and legs. Plain constants only,
// each with a decimal point: the AssemblyScript kernels import this file too.

// Contacts. Each has two thresholds, so that noise cannot make a foot chatter.
/** The ankle's drift and height, in legs, below which a contact begins and above which it ends. */
export const LOCK_DRIFT = 0.07;
export const RELEASE_DRIFT = 0.09;
export const LOCK_HEIGHT = 0.1;
export const RELEASE_HEIGHT = 0.12;
/** How long a contact's weight takes to rise to 1, and to fall to 0. */
export const LOCK_SECONDS = 0.05;
export const RELEASE_SECONDS = 0.07;

// Planting.
/** The lag with which the pelvis settles to the height at which the legs stand on the floor. */
export const SETTLE_LAG = 10.0;
/** The lag with which a released foot catches up. */
export const CATCH_UP_LAG = 0.02;
/** To reach a planted foot, a knee straightens only until the leg is this short of its length. Then the heel lifts. */
export const SLACK_KEPT = 0.06;
/** The tangent of half the steepest tiptoe (44°). */
export const MAX_TIPTOE = 0.4;
/** The duration and height of the step that a planted foot takes when it is left too far behind. */
export const STEP_SECONDS = 0.25;
export const STEP_HEIGHT = 0.05;
/** A planted foot pivots once its sensed heading, averaged over this lag, is this far off (a chord: 12°)… */
export const TREND_LAG = 0.6;
export const PIVOT_SLACK = 0.21;
/** …or once its own leg has turned this far from it (55°). */
export const MAX_PIVOT = 0.92;
