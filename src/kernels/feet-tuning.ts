// The numbers that decide when a foot stands and how it is planted, in seconds, radians and legs. Plain constants only,
// each with a decimal point: the AssemblyScript kernels import this file too.

// Crouching. The sensor misplaces the ankles during a squat, and reads the whole body too high just after it.
/** A crouch is the root's depth below this height, averaged over this lag. A deep squat reaches 0.35. */
export const CROUCH_BELOW = 0.95;
export const CROUCH_LAG = 0.5;
/** The ankles stray from the start of a descent. So it counts as deep as it will be after this long. */
export const CROUCH_LEAD = 0.2;
/** The most that a body on the floor reads too high. Below the second height it may be seated, with its feet up. */
export const MAX_MISREAD = 0.2;
export const SEATED_HEIGHT = 0.65;

// Jumping.
/** A jump passes this height at this speed, plus so much per leg of crouch. Rising from a squat reaches 1.3, a hop 1.8. */
export const LAUNCH_HEIGHT = 0.9;
export const LAUNCH_SPEED = 0.9;
export const CROUCH_SPEED = 2.5;
/** For an adult's legs. */
export const GRAVITY = 12.5;
export const MAX_FLIGHT = 0.8;
/** During a jump, an ankle above this has left the floor. */
export const FLIGHT_HEIGHT = 0.05;

// Contacts.
/** A foot moves if it crosses the floor at the first speed or, while the other foot is up, at the second. */
export const MOVING_SPEED = 0.3;
export const BEARING_SPEED = 0.6;
/** A foot that does not move is put down once its ankle's drift and height are below these. */
export const LOCK_DRIFT = 0.07;
export const LOCK_HEIGHT = 0.1;
/** It is picked up by rising this high, or by moving, with this drift, once it is this far from where it was put down. */
export const RELEASE_HEIGHT = 0.12;
export const RELEASE_DRIFT = 0.035;
export const RELEASE_TRAVEL = 0.1;
/** Added to that distance, and half to that height: per leg of crouch, for a guessed ankle, and for the only foot down. */
export const CROUCH_SLACK = 1.2;
export const MAX_CROUCH_SLACK = 0.25;
export const DOUBT_SLACK = 0.07;
export const BEARING_SLACK = 0.1;
/** A foot that has been out of sight for this long stays down until the root is this far from it. */
export const UNSEEN_SECONDS = 0.31;
export const UNSEEN_REACH = 0.45;
/** Outlier rejection lifts an ankle that is long lost above this. */
export const LOST_HEIGHT = 0.8;
/** Someone stands, rather than walks, once a foot has been down for this long, and fully after this much longer. */
export const STANDING_FROM = 1.5;
export const STANDING_SECONDS = 0.5;
/** How long a contact's weight takes to rise to 1, and to fall to 0. */
export const LOCK_SECONDS = 0.05;
export const RELEASE_SECONDS = 0.07;

// Planting.
/** The lag with which a walker's pelvis settles to the height at which the legs stand on the floor. */
export const SETTLE_LAG = 10.0;
/** The lags with which the pelvis of someone standing sinks to keep the heels down, and rises again. */
export const SINK_LAG = 1.5;
export const RISE_LAG = 0.25;
/** The most that a heel lifts meanwhile. The further foot's lifts as much again before the pelvis sinks for it… */
export const HEEL_PLAY = 0.01;
/** …which it does by no more than this. */
export const MAX_SINK_FOR_FAR_FOOT = 0.05;
/** The lag with which a released foot catches up. */
export const CATCH_UP_LAG = 0.02;
/** To reach a planted foot, a knee straightens only until the leg is this short of its length. Then the heel lifts. */
export const SLACK_KEPT = 0.06;
/** The tangent of half the steepest tiptoe (44°). */
export const MAX_TIPTOE = 0.4;
/** The duration and height of the step that a planted foot takes when it is left too far behind. */
export const STEP_SECONDS = 0.25;
export const STEP_HEIGHT = 0.05;
/** It also steps after this long at this share of that distance. */
export const ASTRAY_SECONDS = 1.01;
export const ASTRAY_SHARE = 0.5;
/** A planted foot pivots once its sensed heading, averaged over this lag, is this far off (a chord: 12°)… */
export const TREND_LAG = 0.6;
export const PIVOT_SLACK = 0.21;
/** …or once its own leg has turned this far from it (55°). */
export const MAX_PIVOT = 0.92;
