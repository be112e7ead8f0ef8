import * as THREE from "three";
import type { Pose, SkeletonNode } from "../../retarget/document.ts";
import type { Stretch } from "../../rig/proportions.ts";

/** A mesh with the nodes of its rig's skeleton. */
export interface CharacterMesh {
  /** In the rig file's own space and units. */
  readonly root: THREE.Object3D;
  /** The object for each entry of the skeleton. */
  readonly nodes: readonly THREE.Object3D[];
  /** The object for each node of a model's file, by its index there. */
  readonly fileNodes?: ReadonlyMap<number, THREE.Object3D>;
  /** The height of the top of its mesh at rest, in the file's units, where that is more than a guess. */
  readonly top?: number;
  /** Takes a scene's named values, such as a mouth's opening. */
  setExpressions?(values: Pose["values"]): void;
  /** Fits its mesh to bones of other lengths. A mesh that cannot is stretched by its skin. */
  fitBoneLengths?(stretch: Stretch): void;
  /** Advances secondary motion, such as the spring bones of hair. */
  updateSprings?(seconds: number): void;
  dispose(): void;
}

/** A body on the stage: a person's or an item's. */
export interface Actor {
  readonly object: THREE.Object3D;
  /**
   * Without `seconds`, expressions and spring bones are left alone, so one actor can be posed as each member of a
   * crowd.
   */
  setPose(pose: Pose | undefined, seconds?: number): void;
  dispose(): void;
}

export function placeAtRest(object: THREE.Object3D, { translation, rotation, scale }: SkeletonNode): void {
  object.position.set(...translation);
  object.quaternion.set(...rotation);
  object.scale.set(...scale);
}

export function buildBones(skeleton: readonly SkeletonNode[]): { root: THREE.Group; nodes: THREE.Bone[] } {
  const root = new THREE.Group(), nodes: THREE.Bone[] = [];
  for (const rest of skeleton) {
    const node = new THREE.Bone();
    node.name = rest.name;
    placeAtRest(node, rest);
    (nodes[rest.parent] ?? root).add(node);
    nodes.push(node);
  }
  root.updateMatrixWorld(true);
  return { root, nodes };
}

export function castShadows(root: THREE.Object3D): void {
  root.traverse((object) => {
    object.castShadow = object.receiveShadow = true;
    // A skinned mesh's bounds stay where it rested.
    object.frustumCulled = false;
  });
}
