// The rows and tables that the kernels read and write, as offsets in floats. Plain constants only: the AssemblyScript
// kernels import this file too.
//
// "Neutral space" is level, +Y up, with a performer who faces the sensor facing +Z. Lengths in it are in legs (thigh
// plus shin) and y = 0 is a standing ankle's height, so that a pose suits a body of any size.
// A "lane vector" is four vectors side by side: x x x x, y y y y, z z z z.

/** Added to the address of a kernel's scratch vector, this has the build keep it in WASM locals instead of memory. */
export const LOCAL = 0x50000000;

/** New rows per job: few enough for every buffer to stay in the cache. */
export const BLOCK_ROWS = 128;
/** The most rows that look-ahead smoothing reads on either side of a row. */
export const REACH_ROWS = 64;
export const WINDOW_ROWS = BLOCK_ROWS + 2 * REACH_ROWS;

// Every kind of row below starts with the same two vectors.
/** Seconds since the person's previous row; then 1 if this row starts every filter afresh. */
export const ROW_CLOCK = 0;
/** The sine of the angle by which the sensor hangs the head further forward than the person holds it; then padding. */
export const ROW_HEAD_BIAS = 2;
/** Finger curl from 0 to 1: left and right index and middle, then left and right ring, little and thumb. */
export const ROW_CURLS = 4;

// A root transform: a body row's clock, and what takes it from camera space to neutral space.
/** The quaternion from camera space to neutral space. It is always a rotation by 180°: its w is 0. */
export const TRANSFORM_LEVEL = 8;
/** The root (between the hip joints), the way that any face looks, and both ankles: x, y, z in neutral space, confidence. */
export const TRANSFORM_POINTS = 12;
export const TRANSFORM_STRIDE = 28;

// A sample: a body as seven groups, each a lane vector and four weights. The first six hold directions in neutral
// space, of unit length while a segment is tracked and fading to zero once it is lost.
export const SAMPLE_GROUPS = 8;
export const GROUP_STRIDE = 16;
export const GROUP_WEIGHT = 12;
/** Lower spine, upper spine, and the lines across the hips and the shoulders. */
export const TRUNK = 0;
/** Left and right collarbone, neck, head. */
export const GIRDLE = 1;
// The limb groups' lanes are left arm, right arm, left leg, right leg.
export const UPPER = 2;
export const LOWER = 3;
export const END = 4;
/** The thumb side of each hand. */
export const THUMBS = 5;
/** The root transform's points. Once smoothed, their weights hold drift: how far each moves around then, in legs. */
export const POINTS = 6;
export const GROUP_COUNT = 7;
export const SAMPLE_STRIDE = SAMPLE_GROUPS + GROUP_COUNT * GROUP_STRIDE;

// A pose of the neutral humanoid.
/** Midway between the hip joints. */
export const POSE_ROOT = 8;
/** How firmly each limb is planted, 0 to 1, in limb lanes. */
export const POSE_CONTACTS = 12;
/** A quaternion per body bone, in neutral space (not local). Bones 4·g to 4·g + 3 belong to group g. */
export const POSE_ROTATIONS = 16;
export const BONE_COUNT = 22;
export const HIPS_BONE = 0;
export const CHEST_BONE = 3;
export const TOES_BONE = 20;
export const POSE_STRIDE = POSE_ROTATIONS + 4 * BONE_COUNT;

/**
 * Where a clip's feet belong, beside its pose. On any body, a footprint (the ankle of a foot that lies flat) is at
 * base + hip width · A + ball ahead · B + ball below · C: four vectors from the root, along the hips' axes. Each number
 * is there for the left foot and then the right, already multiplied by that foot's contact weight so that goals blend.
 */
export const GOAL_BASE = 0;
export const GOAL_PER_HIP_WIDTH = 6;
export const GOAL_PER_BALL_AHEAD = 12;
export const GOAL_PER_BALL_BELOW = 18;
/** A fifth, which turns the foot and its toes: the axis times the tangent of half the angle. Then padding. */
export const GOAL_ROTATION = 24;
export const GOAL_STRIDE = 32;

/** A fitted pose is the hips' translation, padding, and a local quaternion per animated bone. */
export const FITTED_ROTATIONS = 4;
export const FINGER_COUNT = 30;
export const MAX_FITTED_STRIDE = FITTED_ROTATIONS + 4 * (BONE_COUNT + FINGER_COUNT);

// The segment table: per group, four lanes of each field.
/** The sensor's joints at the segment's two ends. */
export const SEGMENT_FROM = 0;
export const SEGMENT_TO = 4;
/** Outlier rejection: the residual that is accepted at once, in metres (legs for points), and its growth a second. */
export const SEGMENT_GATE = 8;
export const SEGMENT_GATE_RATE = 12;
/** One Euro: the cutoff at rest in Hz, and the Hz added per unit of speed (radians, or for points legs, a second). */
export const SEGMENT_MIN_CUTOFF = 16;
export const SEGMENT_BETA = 20;
/** Look-ahead smoothing: the deviation that is as likely to be noise as motion, in radians (legs for points). */
export const SEGMENT_NOISE = 24;
/** A lane vector: where the segment points in the T-pose. */
export const SEGMENT_REST = 28;
/** The cosine of half of its furthest swing from there, relative to the parent bone. */
export const SEGMENT_LIMIT = 40;
/** The square of the longest that it is on any body, in metres. */
export const SEGMENT_MAX_SQUARED = 44;
/** Seconds for which tracked but rejected samples must agree with each other to be believed. */
export const SEGMENT_CONFIRM = 48;
export const SEGMENT_STRIDE = 52;

// The sensor table: per body bone, how the orientation solver finds it.
/** The joint whose quaternion orients the bone, or −1; the joints at its two ends; its humanoid parent, or −1. */
export const SENSOR_JOINTS = 0;
/** The inverse of that joint's quaternion in the T-pose; zero where there is no joint. */
export const SENSOR_OFFSET = 4;
/** Where the bone points in the T-pose. */
export const SENSOR_REST = 8;
export const SENSOR_STRIDE = 12;

// A rig's binding: how neutral rotations become its bones' local ones.
/** How many body bones and finger bones are animated; then the hips bone's height over the root at rest, in legs. */
export const PLAN_COUNTS = 0;
/** Four columns that take the root's x, y, z, 1 to the hips' local translation. */
export const PLAN_HIPS = 4;
/** Per body bone: its output slot, its neutral bone, its parent's (or −1), padding, then a 4 × 4 matrix by columns. */
export const PLAN_BONES = 20;
export const PLAN_BONE_STRIDE = 20;
/** Per finger bone: its output slot, which curl it follows, padding, then its local quaternion open and closed. */
export const PLAN_FINGERS = PLAN_BONES + BONE_COUNT * PLAN_BONE_STRIDE;
export const PLAN_FINGER_STRIDE = 12;
export const PLAN_LENGTH = PLAN_FINGERS + FINGER_COUNT * PLAN_FINGER_STRIDE;

// A body's proportions, in its own legs. Lanes are the four limbs unless said otherwise.
/** From the root to each shoulder and hip joint: five lane vectors, turned by each trunk bone and by the collarbones. */
export const SIZE_LIMB_ROOTS = 0;
/** The lengths of the upper bone, the lower bone and the foot. */
export const SIZE_UPPER = 60;
export const SIZE_LOWER = 64;
export const SIZE_FOOT = 68;
/** The lowest that a wrist may go. */
export const SIZE_FLOOR = 72;
/** How far behind a planted foot may be left before it takes a step. */
export const SIZE_STRAIN = 76;
/** From the hips bone to the root: a lane vector whose four parts are turned by the four trunk bones. */
export const SIZE_PELVIS = 80;
/** Single floats: a hip joint's distance from the midline, and how far the ball of a foot is ahead of and below its ankle. */
export const SIZE_HIP_WIDTH = 92;
export const SIZE_BALL_AHEAD = 93;
export const SIZE_BALL_BELOW = 94;
/** A single float: how many times as long its legs are as the rig's own. */
export const SIZE_SCALE = 95;
export const SIZE_LENGTH = 96;

// One person's filter state.
/** Per group: lane vectors of the believed value and its last step; seconds in doubt; seconds lost. */
export const STATE_OUTLIERS = 0;
export const OUTLIER_STEP = 12;
export const OUTLIER_DOUBT = 24;
export const OUTLIER_LOST = 28;
/** The rival: the last rejected sample, the seconds for which such samples have agreed, and those that they must. */
export const OUTLIER_RIVAL = 32;
export const OUTLIER_SUPPORT = 44;
export const OUTLIER_NEEDED = 48;
export const OUTLIER_STRIDE = 52;
/** Per group: lane vectors of the smoothed value and its velocity. Then one of the points, smoothed far more. */
export const STATE_SMOOTH = STATE_OUTLIERS + GROUP_COUNT * OUTLIER_STRIDE;
export const SMOOTH_VELOCITY = 12;
export const SMOOTH_STRIDE = 24;
export const STATE_TRAIL = STATE_SMOOTH + GROUP_COUNT * SMOOTH_STRIDE;
/** Each a lane vector of directions and one of side axes. */
export const STATE_TRUNK = STATE_TRAIL + 12;
export const STATE_LIMBS = STATE_TRUNK + 24;
/** The sine of half of each forearm's roll. */
export const STATE_ROLL = STATE_LIMBS + 24;
/** How far each straight arm has rolled outward to turn its palm up, from 0 to 1. */
export const STATE_PALM_UP = STATE_ROLL + 4;
export const STATE_LENGTH = STATE_PALM_UP + 4;
