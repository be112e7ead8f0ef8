import { Bone, Skeleton, SkinnedMesh } from "three";
import type { RigDescription } from "../rig/skeleton.ts";

/** A rig's skeleton as three.js's retargeter takes it. */
export function skinnedMeshOf({ skeleton }: RigDescription): SkinnedMesh {
  const figure = new SkinnedMesh(), bones: Bone[] = [];
  for (const { name, parent, translation, rotation } of skeleton) {
    const bone = new Bone();
    bone.name = name;
    bone.position.fromArray(translation);
    bone.quaternion.fromArray(rotation);
    (bones[parent] ?? figure).add(bone);
    bones.push(bone);
  }
  figure.updateMatrixWorld(true);
  figure.bind(new Skeleton(bones));
  return figure;
}
