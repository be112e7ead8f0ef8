// Other people's readers.
import assert from "node:assert/strict";
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { VRMAnimationLoaderPlugin } from "@pixiv/three-vrm-animation";
import validator from "gltf-validator";
import { AnimationMixer, LoopOnce, Texture } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { bvhName, worldOf } from "./exports.ts";

export function glbParts(bytes) {
  const length = new DataView(bytes.buffer, bytes.byteOffset).getUint32(12, true);
  const json = JSON.parse(new TextDecoder().decode(bytes.subarray(20, 20 + length)));
  return { json, binary: bytes.subarray(28 + length) };
}

export function floatsOf({ json, binary }, accessor) {
  const { byteOffset, byteLength } = json.bufferViews[json.accessors[accessor].bufferView];
  return new Float32Array(binary.slice(byteOffset, byteOffset + byteLength).buffer);
}

export async function errorsIn(bytes, externalResourceFunction = undefined) {
  const { issues } = await validator.validateBytes(bytes, { maxIssues: 0, externalResourceFunction });
  return issues.messages.filter(({ severity }) => severity === 0).map(({ code, pointer }) => `${code} at ${pointer}`);
}

export const assertValid = async (bytes) => assert.deepEqual(await errorsIn(bytes), []);

/** Textures are left blank, since no test looks at their pixels. */
export function loadGltf(bytes, { vrm = false } = {}) {
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).register((parser) => {
    parser.loadTextureImage = () => Promise.resolve(new Texture());
    return { name: "blank" };
  });
  if (vrm) {
    loader.register((parser) =>
      new VRMLoaderPlugin(parser, {
        metaPlugin: {
          afterRoot: (gltf) => void (gltf.userData.vrmMeta = { metaVersion: parser.json.extensions.VRM ? "0" : "1" }),
        },
      })
    );
  }
  loader.register((parser) => new VRMAnimationLoaderPlugin(parser));
  return loader.parseAsync(bytes.slice().buffer, "");
}

/** A function that seeks. */
export function play(root, clip) {
  const mixer = new AnimationMixer(root), action = mixer.clipAction(clip).setLoop(LoopOnce);
  action.clampWhenFinished = true;
  return (time) => {
    action.reset().play();
    mixer.setTime(Math.fround(time));
    root.updateMatrixWorld(true);
  };
}

/** For `assertMotion`. `pick` chooses the object for a skeleton entry. */
export async function readGlb(
  bytes,
  pick = ({ node, name }, nodes) => nodes[node] ?? nodes.find((of) => of.userData.name === name),
) {
  const gltf = await loadGltf(bytes), nodes = await gltf.parser.getDependencies("node");
  const seek = play(gltf.scene, gltf.animations.at(-1));
  return Object.assign((time) => {
    seek(time);
    return (entry) => worldOf(pick(entry, nodes));
  }, { gltf, nodes });
}

export function readBvh(text) {
  const { skeleton: { bones }, clip } = new BVHLoader().parse(text), seek = play(bones[0], clip);
  const names = bones.map(({ name }) => name);
  return Object.assign((time) => {
    seek(time);
    return (entry) => worldOf(bones[names.indexOf(bvhName(entry, names))]);
  }, { bones, clip });
}
