// Models as three.js skins them, and a rig's volumes placed on their bones.
import { Quaternion, Vector3 } from "three";
import { TPose } from "../../../src/rig/t-pose.ts";
import { volumesOf } from "../../../src/rig/volumes.ts";
import { loadGltf } from "../../export/support/peers.ts";

/** Signed, from a point that is measured from the volume's joint. */
export function distanceTo({ centre, half, radius }, point) {
  const beyond = point.map((value, axis) => Math.abs(value - centre[axis]) - half[axis] + radius);
  return Math.hypot(...beyond.map((value) => Math.max(value, 0))) + Math.min(Math.max(...beyond), 0) - radius;
}

export async function skinned(bytes, rig) {
  const { scene, parser } = await loadGltf(bytes), tPose = new TPose(rig), meshes = [];
  const nodes = await parser.getDependencies("node");
  const objects = Object.fromEntries(Object.entries(rig.bones).map(([bone, i]) => [bone, nodes[rig.nodes[i].node]]));
  const names = new Map(Object.entries(objects).map(([bone, object]) => [object, bone]));
  const boneOf = (object) => object ? names.get(object) ?? boneOf(object.parent) : "";
  scene.traverse((object) => object.isSkinnedMesh && meshes.push(object));
  const vertices = meshes.flatMap((mesh) => {
    const { position, skinIndex, skinWeight } = mesh.geometry.attributes;
    return Array.from({ length: position.count }, (_, index) => {
      const weights = [0, 1, 2, 3].map((k) => skinWeight.getComponent(index, k));
      const joint = skinIndex.getComponent(index, weights.indexOf(Math.max(...weights)));
      return { mesh, index, bone: boneOf(mesh.skeleton.bones[joint]) };
    });
  });
  const triangles = meshes.flatMap((mesh) => {
    const first = vertices.findIndex((vertex) => vertex.mesh === mesh), order = mesh.geometry.index.array;
    return Array.from({ length: order.length / 3 }, (_, i) => [0, 1, 2].map((k) => first + order[3 * i + k]));
  });

  /** Without a pose of the document, at rest. */
  function posed(document?, pose?) {
    if (pose) {
      if (pose.root) scene.position.fromArray(pose.root.position), scene.quaternion.fromArray(pose.root.rotation);
      document.skeleton.forEach(({ node, translation }, entry) =>
        nodes[node].position.fromArray(pose.translations?.[entry] ?? translation)
      );
      objects.hips.position.fromArray(pose.hips);
      document.animated.forEach((entry, slot) =>
        objects[document.skeleton[entry].humanoid].quaternion.fromArray(pose.rotations, 4 * slot)
      );
    }
    scene.updateMatrixWorld(true);
    const joint = (bone) => objects[bone].getWorldPosition(new Vector3());
    const placed = Object.entries(volumesOf(rig).parts).map(([bone, volume]) => {
      const toBone = objects[bone].getWorldQuaternion(new Quaternion()).invert();
      const toTPose = toBone.premultiply(new Quaternion(...tPose.rotation(bone))), origin = joint(bone);
      return {
        bone,
        distance: (point) => distanceTo(volume, point.clone().sub(origin).applyQuaternion(toTPose).toArray()),
      };
    });
    return {
      joint,
      points: vertices.map(({ mesh, index }) =>
        mesh.getVertexPosition(index, new Vector3()).applyMatrix4(mesh.matrixWorld)
      ),
      /** To the nearest volume among those bones'. */
      distance: (point, bones) =>
        Math.min(...placed.filter(({ bone }) => bones.test(bone)).map((each) => each.distance(point))),
    };
  }
  return { vertices, triangles, posed };
}

/** By the winding number. */
export function isInside(point, points, triangles) {
  const u = new Float64Array(3 * points.length);
  for (let i = 0; i < points.length; i++) {
    const x = points[i].x - point.x, y = points[i].y - point.y, z = points[i].z - point.z;
    const length = Math.sqrt(x * x + y * y + z * z) || 1;
    u[3 * i] = x / length, u[3 * i + 1] = y / length, u[3 * i + 2] = z / length;
  }
  let angle = 0;
  for (const corners of triangles) {
    const a = 3 * corners[0], b = 3 * corners[1], c = 3 * corners[2];
    const ax = u[a], ay = u[a + 1], az = u[a + 2], bx = u[b], by = u[b + 1], bz = u[b + 2];
    const cx = u[c], cy = u[c + 1], cz = u[c + 2];
    const volume = ax * (by * cz - bz * cy) + ay * (bz * cx - bx * cz) + az * (bx * cy - by * cx);
    angle += 2 * Math.atan2(volume, 1 + ax * (bx + cx) + ay * (by + cy) + az * (bz + cz) + bx * cx + by * cy + bz * cz);
  }
  return Math.abs(angle) > 2 * Math.PI;
}
