// The sensor's own joints, coloured by confidence.
import * as THREE from "three";
import { JOINT_PARENTS } from "../../capture/joints.ts";
import type { SensedSkeleton } from "../../stage/protocol.ts";
import type { Avatar } from "./avatar.ts";
import { ADULT } from "./stature.ts";

/** Not tracked, inferred and tracked. The legend in style.css has the same three. */
const COLOURS = [0xff5c72, 0xffc247, 0x45dcc0].map((hex) => new THREE.Color(hex));
const JOINTS = JOINT_PARENTS.length, MOST_PEOPLE = 16;
const HEAD = 3, UP = new THREE.Vector3(0, 1, 0);

function instances(geometry: THREE.BufferGeometry): THREE.InstancedMesh {
  const mesh = new THREE.InstancedMesh(geometry, new THREE.MeshLambertMaterial(), JOINTS * MOST_PEOPLE);
  mesh.setColorAt(0, COLOURS[0]);
  mesh.castShadow = true;
  mesh.frustumCulled = false;
  return mesh;
}

export class SensedSkeletons {
  readonly #joints = instances(new THREE.SphereGeometry(1, 12, 8));
  readonly #bones = instances(new THREE.CylinderGeometry(1, 1, 1, 8, 1, true).translate(0, 0.5, 0));
  readonly object = new THREE.Group().add(this.#joints, this.#bones);
  /** Metres to the side. It grows to clear a group, and stays put while one person moves. */
  #aside = 0;

  /** Draws each skeleton at its avatar's size, beside the avatars. Returns where each stands. */
  show(skeletons: readonly SensedSkeleton[], avatars: readonly Avatar[], seconds: number): THREE.Vector3[] {
    const across = avatars.map((avatar) => avatar.position("hips")[0]);
    if (avatars.length > 0) {
      const wanted = Math.max(...across) - Math.min(...across) + 0.7 * Math.max(...avatars.map(({ height }) => height));
      this.#aside += (wanted - this.#aside) * (this.#joints.count > 0 && this.#aside > 0 ? 1 - 0.5 ** seconds : 1);
    }
    this.#joints.count = this.#bones.count = 0;
    const places = skeletons.slice(0, MOST_PEOPLE).flatMap(({ id, joints }) => {
      const avatar = avatars.find(({ object }) => object.name === id);
      return avatar ? [this.#draw(joints, avatar)] : [];
    });
    for (const mesh of [this.#joints, this.#bones]) {
      mesh.instanceMatrix.needsUpdate = mesh.instanceColor!.needsUpdate = true;
    }
    return places;
  }

  #draw(joints: readonly number[], avatar: Avatar): THREE.Vector3 {
    const size = avatar.height / ADULT.height;
    // An avatar's travel goes by its legs and not by its height. The skeleton has to keep up with it.
    const drift = avatar.stature.leg / ADULT.leg - size;
    const offset = new THREE.Vector3(drift * joints[0] + this.#aside, 0, drift * joints[2]);
    const points = JOINT_PARENTS.map((_, i) =>
      new THREE.Vector3().fromArray(joints, 4 * i).multiplyScalar(size).add(offset)
    );
    const matrix = new THREE.Matrix4(), turn = new THREE.Quaternion(), scale = new THREE.Vector3();
    const add = (mesh: THREE.InstancedMesh, at: THREE.Vector3, confidence: number): void => {
      mesh.setMatrixAt(mesh.count, matrix.compose(at, turn, scale));
      mesh.setColorAt(mesh.count++, COLOURS[Math.round(2 * confidence)]);
    };
    JOINT_PARENTS.forEach((parent, i) => {
      const confidence = joints[4 * i + 3];
      scale.setScalar(size * (i === HEAD ? 0.055 : i > 20 ? 0.014 : 0.022));
      add(this.#joints, points[i], confidence);
      // A joint that is not tracked may be anywhere, so no bone leads to it.
      const weaker = parent < 0 ? 0 : Math.min(confidence, joints[4 * parent + 3]);
      if (weaker === 0) return;
      const along = points[i].clone().sub(points[parent]);
      scale.set(0.008 * size, along.length(), 0.008 * size);
      turn.setFromUnitVectors(UP, along.normalize());
      add(this.#bones, points[parent], weaker);
    });
    return points[0];
  }
}
