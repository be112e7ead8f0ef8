// A GLB as a game plays it, in three.js, and what an animator looks at there.
import { Quaternion, Vector3 } from "three";
import { convert, retarget, simulate } from "../../../src/mod.ts";
import { loadGltf, play } from "./peers.ts";

export const DEGREES = 180 / Math.PI;
export const FEET = ["leftFoot", "rightFoot"];
export const overFloor = (a, b = new Vector3()) => Math.hypot(a.x - b.x, a.z - b.z);
export const largest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
export const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length;
const angleBetween = (a, b) => {
  const { x, y, z, w } = a.clone().invert().multiply(b);
  return 2 * Math.atan2(Math.hypot(x, y, z), Math.abs(w)) * DEGREES;
};

function mapValues(object, change) {
  const changed = { ...object };
  for (const key in changed) changed[key] = change(changed[key]);
  return changed;
}

const skeletons = new Map();

async function skeletonOf(rig) {
  if (!skeletons.has(rig)) skeletons.set(rig, (await retarget(simulate({ duration: 0.1 }), { rig })).skeleton);
  return skeletons.get(rig);
}

/** Each frame has the bones' places by humanoid name, their local rotations, and the root bone's world matrix. */
export async function playedClip(input, options = {}) {
  const { files: [{ bytes }], warnings, warningCodes } = await convert(input, { ...options, format: "glb" });
  const skeleton = await skeletonOf(options.rig);
  const gltf = await loadGltf(bytes), nodes = await gltf.parser.getDependencies("node"), clip = gltf.animations.at(-1);
  const bones = Object.fromEntries(
    skeleton.flatMap(({ humanoid, node, name }) =>
      humanoid ? [[humanoid, nodes[node] ?? nodes.find((each) => each.userData.name === name)]] : []
    ),
  );
  const isKeyed = (node) => clip.tracks.some(({ name }) => name === `${node.name || node.uuid}.position`);
  let root;
  if (options.root === "motion") bones.hips.traverseAncestors((node) => root = isKeyed(node) ? node : root);
  gltf.scene.updateMatrixWorld(true);
  const unrest = root?.matrixWorld.clone().invert(), seek = play(gltf.scene, clip);
  const times = [...clip.tracks.map(({ times }) => times).reduce((a, b) => b.length > a.length ? b : a)];
  const frameAt = (time) => {
    seek(time);
    return {
      time,
      at: mapValues(bones, (node) => new Vector3().setFromMatrixPosition(node.matrixWorld)),
      local: mapValues(bones, (node) => node.quaternion.clone().normalize()),
      root: root?.matrixWorld.clone().multiply(unrest),
    };
  };
  return { frames: times.map(frameAt), frameAt, root, bytes, gltf, warnings, warningCodes };
}

/** As an engine does it: each lap starts where the root ended. */
export function repeated(frames, laps) {
  const { time: duration, root: end } = frames.at(-1), move = end.clone().identity(), all = [];
  for (let lap = 0; lap < laps; lap++, move.multiply(end)) {
    for (const { time, at, local } of frames.slice(0, -1)) {
      all.push({ time: time + lap * duration, at: mapValues(at, (place) => place.clone().applyMatrix4(move)), local });
    }
  }
  return all;
}

/** Degrees between the first frame and the last, in the worst bone. */
export const seamOf = (frames) =>
  largest(Object.entries(frames[0].local).map(([bone, first]) => angleBetween(first, frames.at(-1).local[bone])));

/** Per bone: the change of speed at the seam, and the largest elsewhere. Turns are in °/s, and places in m/s. */
export function joltsOf(frames) {
  const count = frames.length - 1, laps = frames[0].root ? repeated(frames, 2) : undefined;
  const jolts = (speed) => {
    const changes = Array.from({ length: count }, (_, i) => speed(i + 1).sub(speed(i)).length());
    return { seam: changes.at(-1), elsewhere: largest(changes.slice(0, -1)) };
  };
  return Object.keys(frames[0].local).flatMap((bone) => {
    const turning = (step) => {
      const [a, b] = frames.slice(step % count, step % count + 2),
        { x, y, z, w } = new Quaternion().copy(b.local[bone])
          .multiply(a.local[bone].clone().invert());
      return new Vector3(x, y, z).multiplyScalar(2 * Math.sign(w) * DEGREES / (b.time - a.time));
    };
    const moving = (i) =>
      laps[i + 1].at[bone].clone().sub(laps[i].at[bone]).divideScalar(laps[i + 1].time - laps[i].time);
    return [
      { what: `${bone} turning`, ...jolts(turning) },
      ...laps ? [{ what: `${bone} moving`, ...jolts(moving) }] : [],
    ];
  });
}

/** The speeds over the floor, in cm/s, of ankles that are within `height` of their lowest from one frame to the next. */
export function slidesOf(frames, height = 0.01) {
  return FEET.flatMap((foot) => {
    const floor = -largest(frames.map(({ at }) => -at[foot].y));
    return frames.slice(1).flatMap(({ at, time }, i) => {
      if (Math.max(at[foot].y, frames[i].at[foot].y) > floor + height) return [];
      return 100 * overFloor(at[foot], frames[i].at[foot]) / (time - frames[i].time);
    });
  });
}

/** Degrees from +Z toward +X, by the line across the hips. */
export function facingOf({ at }) {
  const { x, z } = at.leftUpperLeg.clone().sub(at.rightUpperLeg);
  return Math.atan2(-z, x) * DEGREES;
}

/** The furthest that a bone gets over the floor from where it starts. */
export const rangeOf = (frames, bone) => largest(frames.map(({ at }) => overFloor(at[bone], frames[0].at[bone])));
