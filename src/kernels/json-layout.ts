// What the JSON kernels read and write. Plain constants only: the AssemblyScript kernels import this file too.

/** Bytes of JSON per call, and the zeros that must follow them so that no 16-byte load sees stale text. */
export const TEXT_BYTES = 262144;
export const TEXT_PADDING = 64;
/** A call decodes no more than this many frames, and stops when fewer than a frame's bodies have room. */
export const DECODED_FRAMES = 64;
export const DECODED_BODIES = 128;
export const FRAME_BODIES = 6;

// A decoded frame, in 32-bit words. Offsets count bytes from the start of the text.
export const FRAME_END = 0;
export const FRAME_BODY_COUNT = 1;
/** Its members other than bodies and floor, such as a time: how many, then the offsets of each one's start and end. */
export const FRAME_EXTRA_COUNT = 2;
export const FRAME_HAS_FLOOR = 3;
/** Four float32s. */
export const FRAME_FLOOR = 4;
export const FRAME_EXTRAS = 8;
export const MAX_EXTRAS = 8;
export const FRAME_STRIDE = FRAME_EXTRAS + 2 * MAX_EXTRAS;

// A decoded body's label, in 32-bit words: its slot, and the offsets of its id's digits.
export const LABEL_SLOT = 0;
export const LABEL_ID_START = 1;
export const LABEL_ID_END = 2;
export const LABEL_STRIDE = 3;

// The keys that the decoder knows, by number. The table holds each in its quotes, in 16 bytes.
/** From here: cameraX, Y, Z, trackingState, orientationX, Y, Z, W, jointType, then four that are skipped. */
export const KEY_CAMERA = 0;
export const KEY_TRACKING_STATE = 3;
export const KEY_ORIENTATION = 4;
export const KEY_JOINT_TYPE = 8;
export const KEY_BODY_INDEX = 13;
export const KEY_TRACKED = 14;
export const KEY_TRACKING_ID = 15;
/** Left, then right. */
export const KEY_HAND_STATE = 16;
export const KEY_JOINTS = 18;
/** x, y, z, w. */
export const KEY_PLANE = 19;
export const KEY_BODIES = 23;
export const KEY_FLOOR = 24;
export const KEY_COUNT = 25;

/** Numbers per call of the encoder, and the most bytes that one of them, with its comma, can take. */
export const ENCODED_NUMBERS = 256;
export const ENCODED_NUMBER_BYTES = 10;
