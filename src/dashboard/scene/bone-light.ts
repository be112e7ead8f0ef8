// Points out a node of a rig, on each avatar that has the rig: a ball at its joint, and a rod to each child's.
import * as THREE from "three";
import type { RigReport } from "../../rig/report.ts";
import type { Avatar } from "./avatar.ts";

const MATERIAL = new THREE.MeshBasicMaterial({
  color: 0xff3df2,
  transparent: true,
  depthTest: false,
  toneMapped: false,
});
const BALL = new THREE.SphereGeometry(1, 16, 12);
/** From the origin to a point, one unit along Z. */
const ROD = new THREE.ConeGeometry(0.7, 1, 12).translate(0, 0.5, 0).rotateX(Math.PI / 2);
/** The ball's, as a share of the character's height. */
const RADIUS = 0.02;

/** Each node of a report that is in the avatar's skeleton, by its index: the bones, and all above them. */
function skeletonObjects(
  { bones, nodes }: RigReport,
  { rig: { skeleton }, body }: Avatar,
): Map<number, THREE.Object3D> {
  const parents = new Map(nodes.map(({ index, parent }) => [index, parent])), found = new Map<number, THREE.Object3D>();
  for (let { bone, index } of bones) {
    let entry = skeleton.findIndex(({ humanoid }) => humanoid === bone);
    for (; entry >= 0 && !found.has(index); entry = skeleton[entry].parent, index = parents.get(index)!) {
      found.set(index, body.nodes[entry]);
    }
  }
  return found;
}

export class BoneLight {
  readonly object = Object.assign(new THREE.Group(), { name: "bone-light" });
  /** `node` is an index of the report. */
  lit: { readonly report: RigReport; readonly node: number } | undefined;

  /** `rigNameOf` gives the name by which the service knows an avatar's rig. */
  update(avatars: readonly Avatar[], rigNameOf: (avatar: Avatar) => string): void {
    this.object.clear();
    if (!this.lit) return;
    const { report, node } = this.lit, children = report.nodes.filter(({ parent }) => parent === node);
    for (const avatar of avatars.filter((each) => rigNameOf(each) === report.name)) {
      const objects = skeletonObjects(report, avatar), radius = RADIUS * avatar.height;
      const jointOf = (index: number): THREE.Vector3 | undefined =>
        (avatar.body.fileNodes?.get(index) ?? objects.get(index))?.getWorldPosition(new THREE.Vector3());
      const joint = jointOf(node);
      if (!joint) continue;
      this.#add(BALL, joint).scale.setScalar(radius);
      for (const end of children.flatMap(({ index }) => jointOf(index) ?? [])) {
        const rod = this.#add(ROD, joint);
        rod.lookAt(end);
        rod.scale.set(radius, radius, joint.distanceTo(end));
      }
    }
  }

  #add(geometry: THREE.BufferGeometry, position: THREE.Vector3): THREE.Mesh {
    const mesh = Object.assign(new THREE.Mesh(geometry, MATERIAL), { renderOrder: 10 });
    mesh.position.copy(position);
    this.object.add(mesh);
    return mesh;
  }
}
