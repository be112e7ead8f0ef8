// The model that stands for a rig in a glTF document.
import type { Model } from "../../gltf/model.ts";
import { builtInRig } from "../../rig/built-in.ts";
import type { Rig } from "../../rig/rig.ts";
import { lineageOf, type RigDescription, skeletonNodes } from "../../rig/skeleton.ts";
import type { Character } from "../writer.ts";
import { bareModel, mannequinModel, skeletonModel } from "./skeleton-models.ts";

/** A rig's model, and the model's node for each entry of the rig's skeleton. */
export interface RigModel {
  readonly model: Model;
  readonly nodes: readonly number[];
}

/** Every joint of its skins stays, so that an engine finds the same skeleton as in the whole model. */
function withoutMeshes(rig: Rig, model: Model): RigModel {
  const joints = new Set(model.json.skins?.flatMap(({ joints }) => joints)), animated = skeletonNodes(rig);
  const kept = lineageOf(rig, [...animated, ...rig.nodes.flatMap(({ node }, i) => joints.has(node!) ? i : [])]);
  return { model: bareModel(model, rig.nodes, kept), nodes: animated.map((node) => kept.indexOf(node)) };
}

export function rigModelOf({ skeleton }: RigDescription, { rig, model }: Character = {}, hasMesh: boolean): RigModel {
  if (model && hasMesh) return { model, nodes: skeleton.map(({ node }) => node!) };
  if (!rig) return { model: skeletonModel(skeleton), nodes: [...skeleton.keys()] };
  if (model) return withoutMeshes(rig, model);
  // A crowd's mannequin has no fingers, and a longer name.
  const isMannequin = hasMesh && rig.format === "built-in" && rig.name.startsWith(builtInRig("mannequin")!.name);
  return { model: (isMannequin ? mannequinModel : skeletonModel)(rig.nodes), nodes: skeletonNodes(rig) };
}
