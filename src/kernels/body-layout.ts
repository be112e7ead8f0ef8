// One sensed body as a row of float32s. Plain constants only: the AssemblyScript kernels import this file too.

export const JOINT_COUNT = 25;

/** Per joint: x, y, z in camera space (metres) and a confidence. A joint that is not tracked is all zero. */
export const BODY_POSITIONS = 0;
/** Per joint: the sensor's unit quaternion x, y, z, w in camera space, or all zero where it gave none. */
export const BODY_ORIENTATIONS = 100;
/** The left and right hand states, as the sensor numbers them, and two floats of padding. */
export const BODY_HANDS = 200;
export const BODY_STRIDE = 204;

// Confidences.
export const NOT_TRACKED = 0.0;
export const INFERRED = 0.5;
export const TRACKED = 1.0;

// The joints that the kernels name.
export const HAND_LEFT = 7;
export const HAND_RIGHT = 11;
export const HIP_LEFT = 12;
export const HIP_RIGHT = 16;
