// What `findContacts` and `plant` remember, as offsets in floats. Plain constants only: the AssemblyScript kernels import
// this file too. layout.ts explains the terms.

/** In a sensed pose, after the root: from 0 for someone who is walking or jumping to 1 for someone who stands. */
export const POSE_STANDING = 11;

// One performer's stance, in limb lanes.
/** Seconds for which each foot has been down, or 0 if it is up; then its eased contact weight. */
export const STANCE_AGE = 0;
export const STANCE_CONTACT = 4;
/** Lane vectors: the last row's points, and where each ankle was put down. */
export const STANCE_LAST = 8;
export const STANCE_PRINT = 20;
/** Of the whole body: how deep it has lately crouched, how far its ankles may stray for that, and seconds left of a jump. */
export const STANCE_CROUCH = 32;
export const STANCE_SLACK = 36;
export const STANCE_FLIGHT = 40;
/** Seconds for which each ankle has been out of sight. */
export const STANCE_UNSEEN = 44;
export const STANCE_LENGTH = 48;

// One character's foot locks, in limb lanes.
/** Lane vectors: each ankle before planting, and how far from there it was put. */
export const LOCK_FREE = 0;
export const LOCK_SHIFT = 12;
/** Lane vectors: each foot's heading, and the heading that it tends toward. */
export const LOCK_HEADING = 24;
export const LOCK_TREND = 36;
/** Seconds left of a corrective step; then seconds for which the foot has stood out of place. */
export const LOCK_STEP = 48;
export const LOCK_ASTRAY = 52;
/** How far the pelvis is raised from its sensed height; then how far it is lowered again to keep the heels down. */
export const LOCK_PELVIS = 56;
export const LOCK_SINK = 60;
export const LOCK_LENGTH = 64;
