/** The Kinect v2 joints, in the sensor's order. */
// deno-fmt-ignore
export const JOINT_NAMES = [
  "spineBase", "spineMid", "neck", "head",
  "shoulderLeft", "elbowLeft", "wristLeft", "handLeft",
  "shoulderRight", "elbowRight", "wristRight", "handRight",
  "hipLeft", "kneeLeft", "ankleLeft", "footLeft",
  "hipRight", "kneeRight", "ankleRight", "footRight",
  "spineShoulder", "handTipLeft", "thumbLeft", "handTipRight", "thumbRight",
] as const;

/** The sensor's order without hand tips and thumbs. */
export const JOINTS_WITHOUT_FINGERS = 21;

export type JointName = typeof JOINT_NAMES[number];

/** Each joint's index. */
export const Joint = Object.fromEntries(JOINT_NAMES.map((name, i) => [name, i])) as Readonly<Record<JointName, number>>;

/** Each joint's parent, −1 for the root. Index order is not parents first: spineShoulder comes after its children. */
// deno-fmt-ignore
export const JOINT_PARENTS: readonly number[] = [
  -1, 0, 20, 2, 20, 4, 5, 6, 20, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18, 1, 7, 7, 11, 11,
];

export const HandState = { unknown: 0, notTracked: 1, open: 2, closed: 3, lasso: 4 } as const;

export const isHandState = (value: number): boolean =>
  Number.isInteger(value) && value >= 0 && value <= HandState.lasso;
