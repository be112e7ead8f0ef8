// The two meshes that a figure can have, both skinned to the mannequin at rest.
import * as THREE from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Vec3 } from "../../math/vec3.ts";
import { HUMANOID_CUTOUT } from "../../motion/parts-humanoid.ts";
import { builtInRig } from "../../rig/built-in.ts";
import type { HumanBone } from "../../pose/humanoid.ts";
import { mannequinMesh } from "../../rig/mannequin-mesh/mesh.ts";
import { worldTransforms } from "../../rig/rig.ts";
import { solidOf } from "./prop.ts";

export const MANNEQUIN_RIG = builtInRig("mannequin")!;
const mannequinWorld = worldTransforms(MANNEQUIN_RIG.nodes);
/** A joint's position in the mannequin's rest pose: model space, metres. */
export const mannequinJoint = (bone: HumanBone): Vec3 => mannequinWorld[MANNEQUIN_RIG.bones[bone]!].position;

export type FigureMesh = readonly [THREE.BufferGeometry, THREE.Material | THREE.Material[]];
let detailed: FigureMesh | undefined, lowPoly: FigureMesh | undefined;

export function detailedMesh(): FigureMesh {
  if (detailed) return detailed;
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
  return detailed = [geometry, materials];
}

/** The cut-out's shapes as solids, for crowds: about a twentieth of the mannequin's triangles. */
export function lowPolyMesh(): FigureMesh {
  if (lowPoly) return lowPoly;
  const parts = HUMANOID_CUTOUT.slots.flatMap(({ name, bone, shape, color }) => {
    if (shape?.kind !== "capsule" || shape.radius < 0.02) return [];
    const part = solidOf(shape, 7).deleteAttribute("uv"), { count } = part.attributes.position;
    // Seen from the front the trunk's depth does not matter, so the cut-out gives it none of its own.
    if (bone === "spine" || bone === "chest") part.scale(1.05, 1, 0.75);
    const constantAttribute = (values: number[]): THREE.BufferAttribute =>
      new THREE.Float32BufferAttribute(Array(count).fill(values).flat(), values.length);
    return part.translate(...mannequinJoint(bone as HumanBone))
      .setAttribute("color", constantAttribute(new THREE.Color(color).toArray()))
      .setAttribute("tinted", constantAttribute([Number(/sleeve|belly|chest|shoulders/.test(name))]))
      .setAttribute("skinIndex", constantAttribute([MANNEQUIN_RIG.bones[bone as HumanBone]!, 0, 0, 0]))
      .setAttribute("skinWeight", constantAttribute([1, 0, 0, 0]));
  });
  return lowPoly = [mergeGeometries(parts), new THREE.MeshLambertMaterial({ vertexColors: true })];
}
