// The mannequin, cut to fit any skeleton: the body of every rig that brings no mesh of its own.
import * as THREE from "three";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { SkeletonNode } from "../../retarget/document.ts";
import { builtInRig } from "../../rig/built-in.ts";
import { BONE_PARENTS, HUMAN_BONES, type HumanBone } from "../../rig/humanoid.ts";
import { mannequinMesh } from "../../rig/mannequin-mesh.ts";
import { worldTransforms } from "../../rig/rig.ts";
import type { Body } from "./body.ts";
import { ADULT, type Stature } from "./stature.ts";

const mannequin = builtInRig("mannequin")!;
const mannequinWorld = worldTransforms(mannequin.nodes);
const own = (bone: HumanBone): Vec3 => mannequinWorld[mannequin.bones[bone]!].position;

/** The joint at which a limb's or a digit's bone ends. */
function nextBone(bone: HumanBone): HumanBone | undefined {
  if (bone.endsWith("Hand")) return bone.replace("Hand", "MiddleProximal") as HumanBone;
  return HUMAN_BONES.find((other) => BONE_PARENTS[other] === bone);
}

type Segment = readonly [start: Vec3, end: Vec3];

const vector = (from: Vec3): THREE.Vector3 => new THREE.Vector3(...from);

function moved(from: Vec3, to: Vec3, linear: THREE.Matrix4): THREE.Matrix4 {
  return linear.clone().setPosition(...to).multiply(new THREE.Matrix4().makeTranslation(vector(from).negate()));
}

/** Lays one segment on another. `width` and `girth` scale it across: along X for an upright segment, and otherwise. */
function laidOn(from: Segment, to: Segment, girth: number, width = girth): THREE.Matrix4 {
  const [source, target] = [from, to].map(([start, end]) => vector(end).sub(vector(start)));
  const scale = new THREE.Vector3(width, target.length() / source.length() || girth, girth);
  const upright = new THREE.Quaternion().setFromUnitVectors(source.normalize(), new THREE.Vector3(0, 1, 0));
  const turn = new THREE.Quaternion().setFromUnitVectors(source, target.normalize()).multiply(upright.clone().invert());
  const linear = new THREE.Matrix4().compose(new THREE.Vector3(), turn, scale);
  return moved(from[0], to[0], linear.multiply(new THREE.Matrix4().makeRotationFromQuaternion(upright)));
}

/** For each bone, the matrix that takes the mannequin's part to where the rig has that part at rest. */
function fits({ joints, height, floor }: Stature): Map<HumanBone, THREE.Matrix4> {
  const girth = height / ADULT.height, theirs = (bone: HumanBone): Vec3 => joints[bone]!;
  const trunkOf = (at: typeof own): Segment => [
    vec3.lerp(at("leftUpperLeg"), at("rightUpperLeg"), 0.5),
    vec3.lerp(at("leftUpperArm"), at("rightUpperArm"), 0.5),
  ];
  const span = (at: typeof own): number => vec3.distance(at("leftUpperArm"), at("rightUpperArm"));
  const width = span(theirs) / span(own), slim = Math.min(girth, (girth + width) / 2);
  const trunk = laidOn(trunkOf(own), trunkOf(theirs), slim, (width + slim) / 2);

  const fitted = new Map<HumanBone, THREE.Matrix4>();
  const fit = (bone: HumanBone): THREE.Matrix4 => {
    if (/^(hips|spine|chest|upperChest)$|Shoulder/.test(bone)) return trunk;
    if (bone === "neck") {
      const base = vector(own("neck")).applyMatrix4(trunk).toArray();
      return laidOn([own("neck"), own("head")], [base, theirs("head")], slim);
    }
    const parent = fitted.get(BONE_PARENTS[bone]!)!, next = nextBone(bone);
    if (!joints[bone] || bone.endsWith("Toes")) return parent;
    if (bone === "head") return moved(own(bone), theirs(bone), new THREE.Matrix4().makeScale(girth, girth, girth));
    if (bone.endsWith("Foot")) {
      // Feet rest flat whatever the slope from ankle to toes, so only their heading and length are taken from it.
      const [x, , z] = joints[next!] ? vec3.sub(theirs(next!), theirs(bone)) : vec3.ZERO;
      const length = THREE.MathUtils.clamp(Math.hypot(x, z) / own(next!)[2], 0.8 * girth, 1.2 * girth);
      const size = new THREE.Vector3(slim, (theirs(bone)[1] - floor) / ADULT.ankle, length);
      return moved(
        own(bone),
        theirs(bone),
        new THREE.Matrix4().makeRotationY(z > 0 ? Math.atan2(x, z) : 0).scale(size),
      );
    }
    if (next && joints[next]) return laidOn([own(bone), own(next)], [theirs(bone), theirs(next)], slim);
    const carriedOn = new THREE.Matrix4().extractRotation(parent).scale(new THREE.Vector3(slim, slim, slim));
    return moved(own(bone), theirs(bone), carriedOn);
  };
  for (const bone of HUMAN_BONES) fitted.set(bone, fit(bone));
  return fitted;
}

let shared: { geometry: THREE.BufferGeometry; materials: THREE.Material[] } | undefined;

function look(): NonNullable<typeof shared> {
  if (shared) return shared;
  const { positions, normals, joints, weights, indices, groups } = mannequinMesh();
  const geometry = new THREE.BufferGeometry()
    .setAttribute("position", new THREE.BufferAttribute(positions, 3))
    .setAttribute("normal", new THREE.BufferAttribute(normals, 3))
    .setAttribute("skinIndex", new THREE.BufferAttribute(joints, 4))
    .setAttribute("skinWeight", new THREE.BufferAttribute(weights, 4))
    .setIndex(new THREE.BufferAttribute(indices, 1));
  const materials = groups.map(({ start, count, material: { color, emissive, ...rest } }, i) => {
    geometry.addGroup(start, count, i);
    const colours = { color: new THREE.Color(...color), emissive: new THREE.Color(...emissive) };
    return new THREE.MeshStandardMaterial({ ...rest, ...colours });
  });
  return shared = { geometry, materials };
}

export function buildFigure(skeleton: readonly SkeletonNode[], stature: Stature): Body {
  const root = new THREE.Group(), nodes: THREE.Bone[] = [];
  for (const { name, parent, translation, rotation, scale } of skeleton) {
    const node = new THREE.Bone();
    node.name = name;
    node.position.set(...translation);
    node.quaternion.set(...rotation);
    node.scale.set(...scale);
    (nodes[parent] ?? root).add(node);
    nodes.push(node);
  }
  root.updateMatrixWorld(true);

  // The fit goes into the inverse bind matrices, so that every figure draws the same vertices.
  const carrier = (bone: HumanBone): THREE.Bone =>
    nodes[skeleton.findIndex(({ humanoid }) => humanoid === bone)] ?? carrier(BONE_PARENTS[bone]!);
  const toFile = new THREE.Matrix4().makeRotationFromQuaternion(new THREE.Quaternion(...stature.upright).invert())
    .scale(new THREE.Vector3().setScalar(1 / stature.unit));
  const bones = mannequin.nodes.map(() => nodes[0]), inverses = mannequin.nodes.map(() => new THREE.Matrix4());
  for (const [bone, fit] of fits(stature)) {
    const joint = mannequin.bones[bone]!;
    bones[joint] = carrier(bone);
    inverses[joint].copy(bones[joint].matrixWorld).invert().multiply(toFile).multiply(fit);
  }
  const mesh = new THREE.SkinnedMesh(look().geometry, look().materials);
  mesh.bind(new THREE.Skeleton(bones, inverses), new THREE.Matrix4());
  // Left unset, three.js would skin every vertex on the CPU to find it, though it serves only for sorting.
  mesh.boundingSphere = new THREE.Sphere();
  root.add(mesh);
  return { root, nodes, dispose: () => mesh.skeleton.dispose() };
}
