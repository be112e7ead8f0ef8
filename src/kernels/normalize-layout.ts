// What the `normalizePoses` kernel reads and writes, as offsets in 32-bit words. Plain constants only: the
// AssemblyScript kernels import this file too.

/** Frames per job: a multiple of four. */
export const NORMALIZE_FRAMES = 128;

// A node of the source's skeleton, in integers. Parents come first. Node 0 takes the file's space to neutral space.
export const NODE_PARENT = 0;
/** Each is two words: where its first frame is among the tracks, and the floats from frame to frame (0 if constant). */
export const NODE_TRANSLATION = 1;
export const NODE_ROTATION = 3;
export const NODE_SCALE = 5;
export const NODE_STRIDE = 7;

// A humanoid bone of the source. Integers, −1 for none: its node, its nearest humanoid parent that the source has, and
// for a long bone the node at its far end.
export const SOURCE_NODE = 0;
export const SOURCE_PARENT = 1;
export const SOURCE_FAR_NODE = 2;
/** Floats: the inverse of its node's rotation in the T-pose, and the unit direction to its far end in that pose. */
export const SOURCE_UNDO = 4;
export const SOURCE_DIRECTION = 8;
export const SOURCE_STRIDE = 12;

// Per frame, beside its key: what contacts are found from, in neutral space.
export const FOOTING_HIPS = 0;
/** The left foot's, then `FOOTING_SIDE` further on the right's: the ankle's x, y, z, padding, and its quaternion. */
export const FOOTING_ANKLE = 4;
export const FOOTING_ROTATION = 8;
export const FOOTING_SIDE = 8;
export const FOOTING_STRIDE = 20;

/** A node's transform in model space. The SIMD kernel keeps four frames of each number. */
export const MODEL_POSITION = 0;
export const MODEL_ROTATION = 3;
export const MODEL_SCALE = 7;
export const MODEL_STRIDE = 10;
