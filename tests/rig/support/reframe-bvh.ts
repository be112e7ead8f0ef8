// The same motion as another exporter would write it, worked out with three.js alone. Such files are simulated.
import { Euler, Matrix4, Quaternion, Vector3 } from "three";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";

const [X, Y, Z] = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)];

/** A joint's frame whose `main` axis is along its bone, and whose Z is as near to the body's left or front as can be. */
function alongBone(main, bone) {
  const along = bone.clone().normalize(), hint = Math.abs(along.x) > 0.7 ? Z : X;
  const z = hint.clone().projectOnPlane(along).normalize();
  const axes = main === X ? [along, z.clone().cross(along), z] : [along.clone().cross(z), along, z];
  return new Quaternion().setFromRotationMatrix(new Matrix4().makeBasis(...axes));
}

/** Each gives a joint's world rotation at rest, from its bone, its place and its index. */
export const JOINT_FRAMES = {
  "as they are": () => new Quaternion(),
  "along X": (bone) => alongBone(X, bone),
  "along Y": (bone) => alongBone(Y, bone),
  "along X, and -X on the right": (bone, at) =>
    alongBone(X, at.x + bone.x < -0.3 * bone.length() ? bone.clone().negate() : bone),
  "along X with any roll": (bone, _, i) =>
    alongBone(X, bone).multiply(new Quaternion().setFromAxisAngle(X, 2.4 * i + 1)),
  "at random": (_bone, _at, i) => new Quaternion().setFromEuler(new Euler(2.4 * i + 1, 1.7 * i * i, 0.9 * i)),
  "lying along Z": () => new Quaternion().setFromAxisAngle(X, -Math.PI / 2),
};

/** By text. Nothing here changes what was parsed. */
const parsed = new Map();

/**
 * `frames` are indices, and "rest" is the pose of the offsets. `up` is the file's vertical. `positions` gives every joint
 * position channels: `whole` translations, the same with `only` zeros for offsets, or what is `added` to the offset.
 */
export function reframeBvh(text, frameOf, frames, { up = Y, positions, named = true } = {}) {
  if (!parsed.has(text)) parsed.set(text, new BVHLoader().parse(text));
  const { skeleton: { bones }, clip } = parsed.get(text), [root] = bones;
  const track = (bone, path) => clip.tracks.find(({ name }) => name === `${bone.name}.${path}`);
  root.updateMatrixWorld();
  const placeOf = (bone) => new Vector3().setFromMatrixPosition(bone.matrixWorld);
  const boneOf = (bone) => {
    const ends = [];
    bone.traverse((below) => ends.push(placeOf(below).sub(placeOf(bone))));
    const isOnMidline = Math.abs(placeOf(bone).x) < 1e-6 && bone.children.length > 1;
    return isOnMidline ? Y : ends.find((end) => end.length() > 1e-6) ?? Y;
  };
  const rest = new Map(bones.map((bone, i) => [bone, frameOf(boneOf(bone), placeOf(bone), i)]));
  const above = (bone) =>
    bone === root ? new Quaternion().setFromUnitVectors(Y, up) : rest.get(bone.parent).clone().invert();
  const offsetOf = (bone) => bone.position.clone().applyQuaternion(above(bone));
  const words = (values) => values.map((value) => value.toFixed(5)).join(" ");

  const block = (bone) => {
    const isEnd = bone.name === "ENDSITE", isZero = bone === root || (positions === "only" && !isEnd);
    const offset = `OFFSET ${isZero ? "0 0 0" : words(offsetOf(bone).toArray())}`;
    if (isEnd) return `End Site\n{\n${offset}\n}\n`;
    const channels = `${
      positions || bone === root ? "6 Xposition Yposition Zposition" : 3
    } Zrotation Xrotation Yrotation`;
    const title = `${bone === root ? "ROOT" : "JOINT"} ${named ? bone.name : `joint_${bones.indexOf(bone)}`}`;
    return `${title}\n{\n${offset}\nCHANNELS ${channels}\n${bone.children.map(block).join("")}}\n`;
  };
  const joints = bones.filter(({ name }) => name !== "ENDSITE");
  const keys = joints.map((bone) => track(bone, "quaternion").values), travel = track(root, "position").values;
  const row = (frame) =>
    joints.flatMap((bone, i) => {
      const own = frame === "rest" ? new Quaternion() : new Quaternion().fromArray(keys[i], 4 * frame).normalize();
      const { x, y, z } = new Euler().setFromQuaternion(above(bone).multiply(own).multiply(rest.get(bone)), "ZXY");
      const position = bone === root
        ? new Vector3().fromArray(travel, frame === "rest" ? 0 : 3 * frame).applyQuaternion(above(bone)).toArray()
        : { whole: offsetOf(bone).toArray(), only: offsetOf(bone).toArray(), added: [0, 0, 0] }[positions] ?? [];
      return [...position, ...[z, x, y].map((angle) => angle * 180 / Math.PI)];
    });
  const rows = frames.map((frame) => `${words(row(frame))}\n`).join("");
  return `HIERARCHY\n${block(root)}MOTION\nFrames: ${frames.length}\nFrame Time: 0.03125\n${rows}`;
}
