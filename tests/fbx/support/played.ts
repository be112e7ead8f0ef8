// A converted file as three.js plays it.
import assert from "node:assert/strict";
import { Vector3 } from "three";
import { fbxToGlb } from "../../../src/fbx/convert.ts";
import { errorsIn, loadGltf, play } from "../../export/support/peers.ts";

/** Skinned and morphed, in the world. */
export function verticesIn(root) {
  const vertices = [];
  root.traverse((mesh) => {
    if (mesh.isMesh) mesh.updateWorldMatrix(true, false);
    for (let i = 0; mesh.isMesh && i < mesh.geometry.attributes.position.count; i++) {
      vertices.push(mesh.getVertexPosition(i, new Vector3()).applyMatrix4(mesh.matrixWorld));
    }
  });
  return vertices;
}

/** At rest until `seek` plays its first animation. */
export async function playGlb(glb) {
  const { scene, animations, parser } = await loadGltf(glb), nodes = await parser.getDependencies("node");
  const node = (name) => nodes.find(({ userData }) => userData.name === name);
  scene.updateMatrixWorld(true);
  return {
    json: parser.json,
    animations,
    node,
    seek: animations[0] && play(scene, animations[0]),
    position: (name) => node(name).getWorldPosition(new Vector3()),
    vertices: (name) => verticesIn(name ? node(name) : scene),
  };
}

/** Also holds it against the glTF Validator. */
export async function converted(bytes, resolve = undefined) {
  const { glb, warnings } = fbxToGlb(bytes, "model", resolve);
  assert.deepEqual(await errorsIn(glb), []);
  return { ...await playGlb(glb), glb, warnings };
}

export function assertNear(actual, expected, millimetres, label = "") {
  const off = 1000 * actual.distanceTo(new Vector3(...expected));
  assert.ok(off < millimetres, `${label} is at ${[...actual]}, ${off} mm from ${[...expected]}`);
}

/** Millimetres from the worst of `points` to the nearest of `others`. Readers order and split vertices as they like. */
function worstGap(points, others) {
  const sorted = others.toSorted((a, b) => a.x - b.x);
  return 1000 * points.reduce((worst, point) => {
    let first = 0, gap = Infinity;
    for (let step = 1 << 20; step > 0; step >>= 1) if (sorted[first + step]?.x < point.x) first += step;
    for (let i = first; sorted[i]?.x < point.x + gap; i++) gap = Math.min(gap, sorted[i].distanceTo(point));
    for (let i = first; sorted[i]?.x > point.x - gap; i--) gap = Math.min(gap, sorted[i].distanceTo(point));
    return Math.max(worst, gap);
  }, 0);
}

/** Millimetres between two sets of points, whichever way is worse. */
export const cloudGap = (a, b) => Math.max(worstGap(a, b), worstGap(b, a));

export function assertSameCloud(actual, expected, millimetres, label = "") {
  const gap = cloudGap(actual, expected);
  assert.ok(actual.length > 0 && gap < millimetres, `${label} has a vertex that is ${gap} mm off`);
}
