// A jointed figure in exactly known poses, written down as other sensors write theirs. All of it is simulated.
import { PerspectiveCamera, Vector3 } from "three";

const Y = new Vector3(0, 1, 0), X = new Vector3(1, 0, 0), DEGREE = Math.PI / 180;

/**
 * Joints in the room: metres, +Y up, the floor at 0. With no `heading` it faces +Z, and its left is +X.
 * `squat` is the thighs' angle from the vertical, and `look` turns the head to its left.
 */
export function puppet({ x = 0, z = 0, lift = 0, heading = 0, squat = 0, look = 0, raise = 0 } = {}) {
  const joints = {},
    at = (a, b, c) => new Vector3(a, b, c),
    bent = (length, angle) => at(0, length, 0).applyAxisAngle(X, angle * DEGREE);
  // Like a person, it stands with its weight 5 cm ahead of its ankles.
  const knee = at(0, 0.09, 0).add(bent(0.41, 3.4 + squat / 2)), hips = knee.clone().add(bent(0.43, 3.4 - squat));
  const onTrunk = (a, b, c) => at(a, b, c).applyAxisAngle(X, squat / 2 * DEGREE).add(hips);
  const onHead = (a, b, c) => at(a, b, c).applyAxisAngle(Y, look * DEGREE).add(onTrunk(0, 0.68, 0));
  Object.assign(joints, { pelvis: hips, nose: onHead(0, -0.02, 0.11), head: onHead(0, -0.04, 0) });
  for (const [name, height] of Object.entries({ spineNavel: 0.18, spineChest: 0.33, neck: 0.55 })) {
    joints[name] = onTrunk(0, height, 0);
  }
  for (const [side, s] of [["Left", 1], ["Right", -1]]) {
    const angle = (side === "Left" ? 15 + raise : 15) * DEGREE, aside = at(s * 0.1, 0, 0);
    const onArm = (along, ahead = 0) =>
      onTrunk(s * (0.18 + along * Math.sin(angle)), 0.5 - along * Math.cos(angle), ahead);
    // deno-fmt-ignore
    const parts = {
      clavicle: onTrunk(s * 0.04, 0.52, 0), shoulder: onArm(0), elbow: onArm(0.28), wrist: onArm(0.53), hand: onArm(0.61),
      handTip: onArm(0.7), thumb: onArm(0.6, 0.05), index: onArm(0.62, 0.03), pinky: onArm(0.61, -0.03),
      hip: hips.clone().add(aside), knee: knee.clone().add(aside), ankle: at(s * 0.1, 0.09, 0), foot: at(s * 0.1, 0.01, 0.14),
      heel: at(s * 0.1, 0.04, -0.04), footIndex: at(s * 0.1, 0.02, 0.16), ear: onHead(s * 0.075, 0, 0), mouth: onHead(s * 0.02, -0.05, 0.09),
      eyeInner: onHead(s * 0.02, 0.01, 0.09), eye: onHead(s * 0.03, 0.01, 0.09), eyeOuter: onHead(s * 0.04, 0.01, 0.09),
    };
    for (const [part, position] of Object.entries(parts)) joints[part + side] = position;
  }
  const placed = (position) => position.clone().applyAxisAngle(Y, heading * DEGREE).add(at(x, lift, z));
  return Object.fromEntries(Object.entries(joints).map(([name, position]) => [name, placed(position)]));
}

/** 3.5 m from the origin, on +Z. */
export function camera({ height = 1, aspect = 4 / 3, fov = 50 } = {}) {
  const made = new PerspectiveCamera(fov, aspect);
  made.position.set(0, height, 3.5);
  made.lookAt(0, 1, 0);
  made.updateMatrixWorld();
  return made;
}

/** +X right, +Y down, +Z ahead. */
const seenBy = (view, position) =>
  position.clone().applyMatrix4(view.matrixWorldInverse).multiply(new Vector3(1, -1, -1));
const sided = (parts, side) => parts.split(" ").map((part) => part + side);
const paired = (parts) => parts.split(" ").flatMap((part) => [`${part}Left`, `${part}Right`]);

const ARM = "clavicle shoulder elbow wrist hand handTip thumb", LEG = "hip knee ankle foot";
// deno-fmt-ignore
export const AZURE_ORDER = [
  "pelvis", "spineNavel", "spineChest", "neck", ...sided(ARM, "Left"), ...sided(ARM, "Right"), ...sided(LEG, "Left"),
  ...sided(LEG, "Right"), "head", "nose", "eyeLeft", "earLeft", "eyeRight", "earRight",
];
// deno-fmt-ignore
export const MEDIAPIPE_ORDER = [
  "nose", ...sided("eyeInner eye eyeOuter", "Left"), ...sided("eyeInner eye eyeOuter", "Right"),
  ...paired("ear mouth shoulder elbow wrist pinky index thumb hip knee ankle heel footIndex"),
];
// deno-fmt-ignore
const KINECT1_ORDER = [
  "pelvis", "spineNavel", "neck", "head", ...sided("shoulder elbow wrist hand", "Left"),
  ...sided("shoulder elbow wrist hand", "Right"), ...sided(LEG, "Left"), ...sided(LEG, "Right"),
];

export const azurePositions = (joints, view = camera()) =>
  AZURE_ORDER.map((name) => seenBy(view, joints[name]).multiplyScalar(1000).toArray());

export const kinect1Positions = (joints, view = camera()) =>
  KINECT1_ORDER.map((name) => seenBy(view, joints[name]).multiply(new Vector3(-1, -1, 1)).toArray());

/** The world landmarks are as a camera would have them that looked straight at the hips. */
export function landmarks(joints, view = camera(), visibility = (_name) => 1) {
  const aimed = view.clone();
  aimed.lookAt(joints.pelvis);
  aimed.updateMatrixWorld();
  const each = (point) => MEDIAPIPE_ORDER.map((name) => ({ ...point(joints[name]), visibility: visibility(name) }));
  return {
    world: each((at) => seenBy(aimed, at).sub(seenBy(aimed, joints.pelvis))),
    image: each((at) => {
      const { x, y } = at.clone().project(view);
      return { x: (1 + x) / 2, y: (1 - y) / 2, z: 0 };
    }),
  };
}
