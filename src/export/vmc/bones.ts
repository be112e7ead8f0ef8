// How a rig's bones are named and measured in VMC. The protocol knows humanoid bones only, and only those move, so
// whatever lies between two of them comes down to a constant on each side of the pose's own rotation.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { HUMAN_BONES, type HumanBone } from "../../pose/humanoid.ts";
import { NormalizedSkeleton } from "../../rig/normalized.ts";
import { ownSkeleton, planFor } from "../../rig/plan.ts";
import { type Rig, worldTransforms } from "../../rig/rig.ts";
import { spaceOf } from "../../rig/space.ts";
import type { TPose } from "../../rig/t-pose.ts";
import type { VmcMode } from "./modes.ts";

/** Takes a pose's local values to the values that are sent, in Unity's space. */
export interface VmcBone {
  /** Its position at rest. Only the hips have another in a pose. */
  readonly offset: Vec3;
  hips(translation: Vec3): Vec3;
  rotation(local: Quat): Quat;
}

interface VmcSkeleton {
  /** The rotation of the whole model that makes it face +Z. */
  readonly root: Quat;
  /** Which of a pose's floats its bones take. */
  readonly floats: "values" | "normalized";
  /** In the humanoid's order, not the file's, so that how well they pack does not depend on the file. */
  readonly bones: ReadonlyMap<HumanBone, VmcBone>;
}

/** Unity's `HumanBodyBones` name. Its thumbs are VRM 0.x's, where "Proximal" is one bone nearer the wrist. */
export function unityBoneName(bone: HumanBone): string {
  const name = bone.replace("ThumbProximal", "ThumbIntermediate").replace("ThumbMetacarpal", "ThumbProximal");
  return name[0].toUpperCase() + name.slice(1);
}

const isVrm = (rig: Rig): boolean => rig.format === "vrm0" || rig.format === "vrm1";

/** Where a bone with this local translation is, in the file's space, while the rest of the rig is at rest. */
function modelPosition(rig: Rig, bone: HumanBone, translation: Vec3): Vec3 {
  const chain = [{ ...rig.nodes[rig.bones[bone]!], translation }];
  while (chain[0].parent >= 0) chain.unshift(rig.nodes[chain[0].parent]);
  return worldTransforms(chain.map((node, i) => ({ ...node, parent: i - 1 })))[chain.length - 1].position;
}

/** For a receiver that has only the humanoid bones, with the rig's axes. */
function foldedBone(rig: Rig, pose: TPose, bone: HumanBone): VmcBone {
  const unity = spaceOf(rig, "unity"), humanoidParent = pose.humanoidParent(bone);
  const above = humanoidParent
    ? pose.restOf(pose.anatomy.owner(humanoidParent))
    : { position: vec3.ZERO, rotation: quat.IDENTITY };
  const intoParent = quat.invert(above.rotation);
  const parent = pose.rest[rig.nodes[rig.bones[bone]!].parent]?.rotation ?? quat.IDENTITY;
  const between = quat.multiply(intoParent, parent);
  const position = (local: Vec3): Vec3 =>
    unity.position(quat.rotate(intoParent, vec3.sub(modelPosition(rig, bone, local), above.position)));
  return {
    offset: position(rig.nodes[rig.bones[bone]!].translation),
    hips: position,
    rotation: (local) => unity.rotation(quat.multiply(between, local)),
  };
}

/** For a receiver that has only the humanoid bones, all with the world's axes in the T-pose. */
function normalizedSkeleton(rig: Rig): VmcSkeleton {
  // The T-pose faces +Z whatever the file does, so it converts as VRM 1.0 does.
  const { position, rotation } = spaceOf({ format: "vrm1" }, "unity"), rest = new NormalizedSkeleton(rig, "vmc").rest();
  const bones = HUMAN_BONES.flatMap((bone): [HumanBone, VmcBone][] => {
    const found = rest.find((each) => each.bone === bone);
    return found ? [[bone, { offset: position(found.offset), hips: position, rotation }]] : [];
  });
  return { root: quat.IDENTITY, floats: "normalized", bones: new Map(bones) };
}

/**
 * Makes a bone take the normalized pose. A rig's own pose is for its real hierarchy and leaves part of each roll to the
 * twist bones, and the receiver gets neither.
 */
function fromNormalized(rig: Rig): (bone: HumanBone, sent: VmcBone) => VmcBone {
  const source = new NormalizedSkeleton(rig, "vmc"), own = ownSkeleton(rig, source.tPose, "gltf");
  return (bone, { offset, hips, rotation }) => ({
    offset,
    hips: (translation) => hips(own.hips(translation)),
    rotation: (local) => rotation(own.rotation(bone, source.neutral(bone, local))),
  });
}

export function vmcSkeleton(rig: Rig, mode: VmcMode): VmcSkeleton {
  if (mode !== "original") return normalizedSkeleton(rig);

  const { tPose: pose, rotationDriver } = planFor(rig, "gltf"), unity = spaceOf(rig, "unity");
  const facesAway = unity.position(quat.rotate(pose.facing, vec3.Z))[2] < 0;
  const convert = rotationDriver && fromNormalized(rig);
  const bones = HUMAN_BONES.filter((bone) => pose.has(bone)).map((bone): [HumanBone, VmcBone] => {
    const offset = unity.position(rig.nodes[rig.bones[bone]!].translation);
    // The receiver of a VRM has loaded the same file. It has the nodes in between, and would apply them twice.
    const sent = isVrm(rig) ? { offset, hips: unity.position, rotation: unity.rotation } : foldedBone(rig, pose, bone);
    return [bone, convert?.(bone, sent) ?? sent];
  });
  return {
    root: facesAway ? quat.HALF_TURN_Y : quat.IDENTITY,
    floats: convert ? "normalized" : "values",
    bones: new Map(bones),
  };
}
