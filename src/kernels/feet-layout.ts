// What `findContacts` and `plant` remember, as offsets in floats. Plain constants only: the AssemblyScript kernels import
// this file too. layout.ts explains the terms.

// One performer's stance, in limb lanes.
/** Whether each foot is down; then its eased contact weight. */
export const STANCE_DOWN = 0;
export const STANCE_CONTACT = 4;
export const STANCE_LENGTH = 8;

// One character's foot locks, in limb lanes.
/** Lane vectors: each ankle before planting, and how far from there it was put. */
export const LOCK_FREE = 0;
export const LOCK_SHIFT = 12;
/** Lane vectors: each foot's heading, and the heading that it tends toward. */
export const LOCK_HEADING = 24;
export const LOCK_TREND = 36;
/** Seconds left of a corrective step. */
export const LOCK_STEP = 48;
/** How far the pelvis is raised from its sensed height. */
export const LOCK_PELVIS = 52;
export const LOCK_LENGTH = 56;
