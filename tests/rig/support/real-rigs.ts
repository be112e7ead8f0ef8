import { filesBeside } from "../../../src/cli/model-files.ts";
import { readRig } from "../../../src/rig/load.ts";
import { sharedPath } from "../../support/needs.ts";

/** The real Unity-chan's nodes, moved from Unity's space to glTF's, and Unity's own bone map for her. */
export function realUnityChan() {
  const file = JSON.parse(Deno.readTextFileSync(sharedPath("data/rigs/unitychan_skeleton.json")));
  const nodes = file.nodes.map(({ name, parent, position: [x, y, z], rotation: q, scale }) => ({
    name,
    parent: file.nodes.findIndex((node) => node.name === parent),
    translation: [-x, y, z],
    rotation: [q[0], -q[1], -q[2], q[3]],
    scale,
  }));
  return { nodes, humanBones: file.humanBones };
}

export const REAL_RIGS = {
  vrm0: "rigs/vrm0_cool_loops.vrm",
  vrm1: "rigs/vrm1_debug_robot.vrm",
  vrm1beta: "rigs/vrm1beta_human_male.vrm",
  unreal: "rigs/unreal_names_male.glb",
  kaykit: "rigs/kaykit_mage.glb",
  rigify: "rigs/rigify_quaternius/AnimationLibrary_Godot_Standard.gltf",
};

export const readData = (path) => Deno.readFileSync(sharedPath(`data/${path}`));

export const readRealRig = (path) =>
  readRig(readData(path), { name: path.split("/").at(-1), resolve: filesBeside(sharedPath(`data/${path}`)) });

/** The JSON of a .gltf, .glb or .vrm file. */
export function gltfJson(path) {
  const bytes = readData(path);
  const json = path.endsWith(".gltf") ? bytes : bytes.subarray(20, 20 + new DataView(bytes.buffer).getUint32(12, true));
  return JSON.parse(new TextDecoder().decode(json));
}
