// An item on the stage, and the solid form of the shapes that items and cut-outs are made of.
import * as THREE from "three";
import { DEGREE } from "../../math/scalar.ts";
import type { Shape, Slot } from "../../motion/parts.ts";
import type { Pose, RigDescription, SkeletonNode } from "../../retarget/document.ts";
import { type Actor, buildBones, castShadows, type CharacterMesh } from "./character-mesh.ts";

export const DEFAULT_COLOR = "#c9ced8";

/** `sides` is the number of faces round a tube. */
export function solidOf(shape: Shape, sides: number): THREE.BufferGeometry {
  if (shape.kind === "box") return new THREE.BoxGeometry(...shape.size).translate(...shape.centre);
  if (shape.kind === "arc") {
    const span = Math.min(Math.abs(shape.to - shape.from), 360), start = Math.min(shape.from, shape.to);
    return new THREE.TorusGeometry(shape.radius, shape.tube, sides, Math.ceil(span / 7.5) || 1, span * DEGREE)
      .rotateX(-Math.PI / 2).rotateY((start - 90) * DEGREE).translate(...shape.centre);
  }
  const from = new THREE.Vector3(...shape.from), along = new THREE.Vector3(...shape.to).sub(from);
  const rotation = new THREE.Quaternion().setFromUnitVectors(new THREE.Vector3(0, 1, 0), along.clone().normalize());
  return new THREE.CapsuleGeometry(shape.radius, along.length(), Math.ceil(sides / 4), sides).applyQuaternion(rotation)
    .translate(...from.addScaledVector(along, 0.5).toArray());
}

export function buildShapes(skeleton: readonly SkeletonNode[], slots: readonly Slot[]): CharacterMesh {
  const { root, nodes } = buildBones(skeleton);
  const meshes = slots.flatMap(({ name, bone, shape, color = DEFAULT_COLOR }) => {
    if (!shape) return [];
    const material = new THREE.MeshStandardMaterial({ color, roughness: 0.4, side: THREE.DoubleSide });
    const mesh = Object.assign(new THREE.Mesh(solidOf(shape, 16), material), { name });
    (nodes.find((node) => node.name === bone) ?? nodes[0]).add(mesh);
    return [mesh];
  });
  const dispose = (): void => meshes.forEach(({ geometry, material }) => (geometry.dispose(), material.dispose()));
  return { root, nodes, dispose };
}

export class Prop implements Actor {
  readonly object = new THREE.Group();

  constructor(readonly rig: RigDescription, readonly body: CharacterMesh) {
    castShadows(body.root);
    this.object.add(body.root);
  }

  /** An item's `root` is in the world, so it needs nothing of its holder. */
  setPose(pose: Pose | undefined): void {
    if (!pose) return;
    const { skeleton, animated } = this.rig, { nodes } = this.body;
    this.object.name = pose.id;
    this.object.position.fromArray(pose.root?.position ?? [0, 0, 0]);
    this.object.quaternion.fromArray(pose.root?.rotation ?? [0, 0, 0, 1]);
    skeleton.forEach(({ translation, scale }, i) => {
      nodes[i].position.fromArray(i === 0 ? pose.hips : pose.translations?.[i] ?? translation);
      nodes[i].scale.fromArray(pose.scales?.[i] ?? scale);
    });
    animated.forEach((entry, i) => nodes[entry].quaternion.fromArray(pose.rotations, 4 * i));
    this.object.updateMatrixWorld(true);
  }

  dispose(): void {
    this.object.removeFromParent();
    this.body.dispose();
  }
}
