import * as THREE from "three";

/** A model in daylight, before a pale background. */
export function litScene(model: THREE.Object3D): THREE.Scene {
  const scene = new THREE.Scene(), sun = new THREE.DirectionalLight(0xffffff, 2);
  scene.background = new THREE.Color(0xdde3ea);
  sun.position.set(1, 2, 2);
  // A skinned mesh's bounds are those of its rest pose.
  model.traverse((object) => object.frustumCulled = false);
  return scene.add(model, sun, new THREE.HemisphereLight(0xffffff, 0x555566, 1.5));
}
