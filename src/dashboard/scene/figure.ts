// The mannequin, scaled to fit any skeleton: the body of every rig that brings no mesh of its own.
import * as THREE from "three";
import { clamp } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { RigDescription, SkeletonNode } from "../../retarget/document.ts";
import { BODY_BONES, BONE_PARENTS, HUMAN_BONES, type HumanBone } from "../../pose/humanoid.ts";
import type { Stretch } from "../../rig/proportions.ts";
import { buildBones, type CharacterMesh } from "./character-mesh.ts";
import { detailedMesh, MANNEQUIN_RIG, mannequinJoint } from "./figure-meshes.ts";
import { Mouth } from "./mouth.ts";
import { ADULT, type RigSize } from "./rig-size.ts";

/** How many sets of proportions a figure keeps its fit for. A crowd's members share one figure. */
const MAX_FITS = 1024;

/** The joint at which a limb's or a digit's bone ends. */
function nextBone(bone: HumanBone): HumanBone | undefined {
  if (bone.endsWith("Hand")) return bone.replace("Hand", "MiddleProximal") as HumanBone;
  return HUMAN_BONES.find((other) => BONE_PARENTS[other] === bone);
}

type Segment = readonly [start: Vec3, end: Vec3];

const vector = (from: Vec3): THREE.Vector3 => new THREE.Vector3(...from);

/** Applies `linear` about the point `from`, then moves that point to `to`. */
function pivotTransform(from: Vec3, to: Vec3, linear: THREE.Matrix4): THREE.Matrix4 {
  return linear.clone().setPosition(...to).multiply(new THREE.Matrix4().makeTranslation(vector(from).negate()));
}

/**
 * The matrix that maps one segment onto another. With the segment stood along Y, `width` scales it along X and
 * `girth` along Z.
 */
function alignSegment(from: Segment, to: Segment, girth: number, width = girth): THREE.Matrix4 {
  const [source, target] = [from, to].map(([start, end]) => vector(end).sub(vector(start)));
  const scale = new THREE.Vector3(width, target.length() / source.length() || girth, girth);
  const upright = new THREE.Quaternion().setFromUnitVectors(source.normalize(), new THREE.Vector3(0, 1, 0));
  const rotation = new THREE.Quaternion().setFromUnitVectors(source, target.normalize()).multiply(
    upright.clone().invert(),
  );
  const linear = new THREE.Matrix4().compose(new THREE.Vector3(), rotation, scale);
  return pivotTransform(from[0], to[0], linear.multiply(new THREE.Matrix4().makeRotationFromQuaternion(upright)));
}

/** For each bone, the matrix that takes the mannequin's part to where the rig has that part at rest. */
function boneFits({ joints, height, floor }: RigSize): Map<HumanBone, THREE.Matrix4> {
  const girth = height / ADULT.height, rigJoint = (bone: HumanBone): Vec3 => joints[bone]!;
  const trunkOf = (at: typeof mannequinJoint): Segment => [
    vec3.lerp(at("leftUpperLeg"), at("rightUpperLeg"), 0.5),
    vec3.lerp(at("leftUpperArm"), at("rightUpperArm"), 0.5),
  ];
  const span = (at: typeof mannequinJoint): number => vec3.distance(at("leftUpperArm"), at("rightUpperArm"));
  const width = span(rigJoint) / span(mannequinJoint), slim = Math.min(girth, (girth + width) / 2);
  const trunk = alignSegment(trunkOf(mannequinJoint), trunkOf(rigJoint), slim, (width + slim) / 2);

  const fitted = new Map<HumanBone, THREE.Matrix4>();
  const fit = (bone: HumanBone): THREE.Matrix4 => {
    if (/^(hips|spine|chest|upperChest)$|Shoulder/.test(bone)) return trunk;
    if (bone === "neck") {
      const base = vector(mannequinJoint("neck")).applyMatrix4(trunk).toArray();
      return alignSegment([mannequinJoint("neck"), mannequinJoint("head")], [base, rigJoint("head")], slim);
    }
    const parent = fitted.get(BONE_PARENTS[bone]!)!, next = nextBone(bone);
    if (!joints[bone] || bone.endsWith("Toes")) return parent;
    if (bone === "head") {
      return pivotTransform(mannequinJoint(bone), rigJoint(bone), new THREE.Matrix4().makeScale(girth, girth, girth));
    }
    if (bone.endsWith("Foot")) {
      // Feet rest flat whatever the slope from ankle to toes, so only their heading and length are taken from it.
      const [x, , z] = joints[next!] ? vec3.sub(rigJoint(next!), rigJoint(bone)) : vec3.ZERO;
      const length = clamp(Math.hypot(x, z) / mannequinJoint(next!)[2], 0.8 * girth, 1.2 * girth);
      const size = new THREE.Vector3(slim, (rigJoint(bone)[1] - floor) / ADULT.ankle, length);
      return pivotTransform(
        mannequinJoint(bone),
        rigJoint(bone),
        new THREE.Matrix4().makeRotationY(z > 0 ? Math.atan2(x, z) : 0).scale(size),
      );
    }
    if (next && joints[next]) {
      return alignSegment([mannequinJoint(bone), mannequinJoint(next)], [rigJoint(bone), rigJoint(next)], slim);
    }
    const inherited = new THREE.Matrix4().extractRotation(parent).scale(new THREE.Vector3(slim, slim, slim));
    return pivotTransform(mannequinJoint(bone), rigJoint(bone), inherited);
  };
  for (const bone of HUMAN_BONES) fitted.set(bone, fit(bone));
  return fitted;
}

/**
 * For each of the mannequin's nodes, the matrix from its mesh at rest to the space of the rig's bone that moves that
 * part.
 */
function inverseBinds(skeleton: readonly SkeletonNode[], rigSize: RigSize, stretch: Stretch): THREE.Matrix4[] {
  const { anatomy, joints: atRest } = rigSize, { nodes } = buildBones(skeleton), joints: RigSize["joints"] = {};
  const toStage = new THREE.Matrix4().makeRotationFromQuaternion(new THREE.Quaternion(...rigSize.upright))
    .scale(new THREE.Vector3().setScalar(rigSize.unit));
  const world = nodes.map(({ matrixWorld }) => matrixWorld.premultiply(toStage));
  const jointOf = (bone: HumanBone): Vec3 => {
    const parent = anatomy.parent(bone);
    if (!parent) return atRest[bone]!;
    return vec3.add(jointOf(parent), vec3.scale(vec3.sub(atRest[bone]!, atRest[parent]!), stretch(parent)));
  };
  for (const bone of HUMAN_BONES.filter((bone) => anatomy.hasJoint(bone))) {
    joints[bone] = jointOf(bone);
    if (anatomy.has(bone)) world[anatomy.nodeOf(bone)].setPosition(...joints[bone]);
  }
  const floor = rigSize.floor + joints.leftFoot![1] - rigSize.joints.leftFoot![1];
  // Girth changes by less than height does.
  const height = rigSize.height * ((joints.head![1] - floor) / (rigSize.joints.head![1] - rigSize.floor)) ** 0.6;

  const inverses = MANNEQUIN_RIG.nodes.map(() => new THREE.Matrix4());
  for (const [bone, fit] of boneFits({ ...rigSize, joints, floor, height })) {
    inverses[MANNEQUIN_RIG.bones[bone]!].copy(world[anatomy.nodeOf(bone)]).invert().multiply(fit);
  }
  return inverses;
}

interface Figure extends CharacterMesh {
  /** From metres about the mannequin's joint, along its axes at rest, to the stage. */
  partMatrix(bone: HumanBone): THREE.Matrix4;
}

export function buildFigure({ skeleton }: RigDescription, rigSize: RigSize, figureMesh = detailedMesh): Figure {
  const { root, nodes } = buildBones(skeleton), skinEntries = MANNEQUIN_RIG.nodes.map(() => 0);
  const { anatomy } = rigSize;
  for (const bone of HUMAN_BONES) skinEntries[MANNEQUIN_RIG.bones[bone]!] = anatomy.nodeOf(bone);

  // The fit goes into the inverse bind matrices, so that every figure draws the same vertices.
  const bones = skinEntries.map((entry) => nodes[entry]), inverses = skinEntries.map(() => new THREE.Matrix4());
  const mesh = new THREE.SkinnedMesh(...figureMesh());
  mesh.bind(new THREE.Skeleton(bones, inverses), new THREE.Matrix4());
  // Left unset, three.js would skin every vertex on the CPU to find it, though it serves only for sorting.
  mesh.boundingSphere = new THREE.Sphere();
  root.add(mesh);
  const mouth = figureMesh === detailedMesh ? new Mouth() : undefined;
  if (mouth) nodes[anatomy.nodeOf("head")].add(mouth.mesh);
  /** From metres about the mannequin's joint to the space of the rig's bone. */
  const inBone = (bone: HumanBone): THREE.Matrix4 =>
    new THREE.Matrix4().makeTranslation(...mannequinJoint(bone)).premultiply(inverses[MANNEQUIN_RIG.bones[bone]!]);

  const fitCache = new Map<string, THREE.Matrix4[]>();
  let currentKey: string | undefined;
  function fitBoneLengths(stretch: Stretch): void {
    // Lengths within half a percent of each other share a fit.
    let key = "";
    for (const bone of BODY_BONES) key += `${Math.round(200 * stretch(bone))} `;
    if (key === currentKey) return;
    if (fitCache.size > MAX_FITS) fitCache.clear();
    if (!fitCache.has(key)) fitCache.set(key, inverseBinds(skeleton, rigSize, stretch));
    currentKey = key;
    fitCache.get(key)!.forEach((inverse, joint) => inverses[joint].copy(inverse));
    mouth?.mesh.matrix.copy(inBone("head"));
  }
  fitBoneLengths(() => 1);
  return {
    root,
    nodes,
    fitBoneLengths,
    setExpressions: (values) => mouth?.shape(values),
    partMatrix: (bone) => inBone(bone).premultiply(bones[MANNEQUIN_RIG.bones[bone]!].matrixWorld),
    dispose(): void {
      mesh.skeleton.dispose();
      mouth?.mesh.geometry.dispose();
    },
  };
}
