// The sensor's own joints, coloured by confidence. A skeleton has four numbers for each: x, y, z and confidence.
import * as THREE from "three";
import { Joint, JOINT_PARENTS } from "../../capture/joints.ts";
import type { SensedSkeleton } from "../../stage/protocol.ts";
import type { Avatar } from "./avatar.ts";
import { ADULT } from "./rig-size.ts";

/** Not tracked, inferred and tracked. The legend in stage.css has the same three. */
const COLOURS = [0xff5c72, 0xffc247, 0x45dcc0].map((hex) => new THREE.Color(hex));
const JOINTS = JOINT_PARENTS.length, MAX_PEOPLE = 16;
const UP = new THREE.Vector3(0, 1, 0);
/** Seconds. */
const ASIDE_HALF_LIFE = 0.4;

function instances(geometry: THREE.BufferGeometry): THREE.InstancedMesh {
  const mesh = new THREE.InstancedMesh(geometry, new THREE.MeshLambertMaterial(), JOINTS * MAX_PEOPLE);
  mesh.setColorAt(0, COLOURS[0]);
  mesh.count = 0;
  mesh.castShadow = true;
  mesh.frustumCulled = false;
  return mesh;
}

/** A sensed skeleton comes scaled to its rig's legs. This is its size as a share of an adult's. */
export const sensedSize = (avatar: Avatar): number => avatar.rigSize.leg / ADULT.leg;

export class SensedSkeletons {
  readonly #joints = instances(new THREE.SphereGeometry(1, 12, 8));
  readonly #bones = instances(new THREE.CylinderGeometry(1, 1, 1, 8, 1, true).translate(0, 0.5, 0));
  readonly object = new THREE.Group().add(this.#joints, this.#bones);
  /** For each avatar, every joint's offset from its parent when both last had a position. */
  readonly #lastOffsets = new WeakMap<Avatar, THREE.Vector3[]>();

  /** Metres to the side. It grows to clear a group, and stays put while one person moves. */
  get sideOffset(): number {
    return this.object.position.x;
  }

  /** Draws the skeletons beside the avatars, and returns the avatars that have one. */
  update(skeletons: readonly SensedSkeleton[], avatars: readonly Avatar[], seconds: number): Avatar[] {
    const wasShown = this.object.visible;
    this.#joints.count = this.#bones.count = 0;
    const drawn = skeletons.slice(0, MAX_PEOPLE).flatMap(({ id, joints }) => {
      const avatar = avatars.find(({ object }) => object.name === id);
      if (avatar) this.#draw(joints, avatar);
      return avatar ?? [];
    });
    this.object.visible = drawn.length > 0;
    if (drawn.length === 0) return drawn;

    const across = avatars.map((avatar) => avatar.position("hips")[0]);
    const wanted = Math.max(...across) - Math.min(...across) + 0.7 * Math.max(...avatars.map(({ height }) => height));
    this.object.position.x += (wanted - this.sideOffset) * (wasShown ? 1 - 0.5 ** (seconds / ASIDE_HALF_LIFE) : 1);
    for (const mesh of [this.#joints, this.#bones]) {
      mesh.instanceMatrix.needsUpdate = mesh.instanceColor!.needsUpdate = true;
    }
    return drawn;
  }

  /** A joint that is not tracked has no position of its own, so it hangs from its parent as it last did. */
  #positions(joints: readonly number[], avatar: Avatar): (THREE.Vector3 | undefined)[] {
    const offsets = this.#lastOffsets.get(avatar) ?? [];
    this.#lastOffsets.set(avatar, offsets);
    const sensed = JOINT_PARENTS.map((_, i) =>
      joints[4 * i + 3] > 0
        ? new THREE.Vector3().fromArray(joints, 4 * i).multiplyScalar(avatar.rigSize.unit)
        : undefined
    );
    JOINT_PARENTS.forEach((parent, i) => {
      if (sensed[i] && sensed[parent]) offsets[i] = sensed[i].clone().sub(sensed[parent]);
    });
    const position = (i: number): THREE.Vector3 | undefined =>
      sensed[i] ?? (offsets[i] && position(JOINT_PARENTS[i])?.clone().add(offsets[i]));
    return JOINT_PARENTS.map((_, i) => position(i));
  }

  #draw(joints: readonly number[], avatar: Avatar): void {
    const size = sensedSize(avatar), positions = this.#positions(joints, avatar);
    const matrix = new THREE.Matrix4(), rotation = new THREE.Quaternion(), scale = new THREE.Vector3();
    positions.forEach((position, i) => {
      if (!position) return;
      const add = (mesh: THREE.InstancedMesh): void => {
        mesh.setMatrixAt(mesh.count, matrix.compose(position, rotation, scale));
        mesh.setColorAt(mesh.count++, COLOURS[Math.round(2 * joints[4 * i + 3])]);
      };
      scale.setScalar(size * (i === Joint.head ? 0.055 : i >= Joint.handTipLeft ? 0.014 : 0.022));
      add(this.#joints);
      const toParent = positions[JOINT_PARENTS[i]]?.clone().sub(position);
      if (!toParent) return;
      scale.set(0.008 * size, toParent.length(), 0.008 * size);
      rotation.setFromUnitVectors(UP, toParent.normalize());
      add(this.#bones);
    });
  }
}
