// An FBX as three.js plays it.
import { LoadingManager, Texture } from "three";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { verticesIn } from "../../fbx/support/played.ts";
import { worldOf } from "./exports.ts";
import { play } from "./peers.ts";

/** In metres. There is nothing here to decode images with. */
export function inThree(bytes) {
  const loader = { path: "", setPath: () => loader, load: () => new Texture() };
  const root = new FBXLoader(new LoadingManager().addHandler(/./, loader)).parse(bytes.buffer, "");
  root.scale.multiplyScalar(root.userData.unitScaleFactor / 100);
  const seek = play(root, root.animations[0]), byName = new Map();
  root.traverse((node) => byName.has(node.userData.originalName) || byName.set(node.userData.originalName, node));
  return { root, seek, node: (name) => byName.get(name), vertices: () => verticesIn(root) };
}

/** For `assertMotion`. */
export const reading = ({ seek, node }) => (time) => (seek(time), ({ name }) => worldOf(node(name)));
