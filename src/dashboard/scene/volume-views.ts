// The body volumes that hands rest on and arms stay out of, drawn through the characters that they belong to.
import * as THREE from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { BodyBone } from "../../pose/humanoid.ts";
import type { RigReport } from "../../rig/report.ts";
import { describedRig, type RigDescription } from "../../rig/skeleton.ts";
import { TPose } from "../../rig/t-pose.ts";
import { type BodyVolumes, jointOf } from "../../rig/volumes.ts";
import { getJson, rigPath } from "../service.ts";
import type { Avatar } from "./avatar.ts";

const translucent = (color: number): THREE.Material =>
  new THREE.MeshLambertMaterial({ color, transparent: true, opacity: 0.35, depthTest: false, depthWrite: false });
const BODY = translucent(0x45dcc0), ARMS = translucent(0xffc247);

/** One volume of a rig, which all its avatars share. */
interface Volume {
  readonly bone: BodyBone;
  /** The entry of the skeleton that carries it. */
  readonly entry: number;
  readonly geometry: THREE.BufferGeometry;
  /** From the T-pose's axes and units to the bone's own. */
  readonly toBone: THREE.Matrix4;
}

function volumesOf(rig: RigDescription, { parts }: BodyVolumes): Volume[] {
  const pose = new TPose(describedRig(rig)), { anatomy } = pose;
  const own = Object.entries(parts).filter(([bone]) => anatomy.hasJoint(bone as BodyBone));
  return own.map(([name, { centre, half, radius }]) => {
    const bone = name as BodyBone, entry = anatomy.nodeOf(bone), owner = anatomy.owner(bone);
    const toBone = new THREE.Matrix4().makeScale(...pose.rest[entry].scale).invert()
      .multiply(
        new THREE.Matrix4().makeRotationFromQuaternion(new THREE.Quaternion(...quat.invert(pose.rotation(owner)))),
      );
    const geometry = new RoundedBoxGeometry(...vec3.scale(half, 2), 4, radius)
      .translate(...vec3.add(centre, vec3.sub(jointOf(pose, bone), jointOf(pose, owner))));
    return { bone, entry, geometry, toBone };
  });
}

export class VolumeViews {
  readonly object = Object.assign(new THREE.Group(), { name: "volumes", visible: false });
  /** By the descriptions of the rigs in view, which are new whenever a file or a bone map is. Empty until loaded. */
  readonly #volumes = new Map<RigDescription, Volume[]>();
  readonly #meshes: THREE.Mesh[] = [];
  /** Told why a rig's volumes could not be fetched. */
  onError: ((error: unknown) => void) | undefined;

  /** `rigNameOf` gives the name by which the service knows an avatar's rig. */
  update(avatars: readonly Avatar[], rigNameOf: (avatar: Avatar) => string): void {
    const shown = this.object.visible ? avatars : [], stretch = new THREE.Matrix4();
    for (const [rig, volumes] of this.#volumes) {
      if (shown.some((avatar) => avatar.rig === rig)) continue;
      for (const { geometry } of volumes) geometry.dispose();
      this.#volumes.delete(rig);
    }
    this.object.clear();
    for (const avatar of shown) {
      const { rig, body: { nodes } } = avatar;
      if (!this.#volumes.has(rig)) this.#load(rig, rigNameOf(avatar));
      for (const { bone, entry, geometry, toBone } of this.#volumes.get(rig)!) {
        const isArm = /Arm|Hand/.test(bone), mesh = this.#meshes[this.object.children.length] ??= new THREE.Mesh();
        const length = avatar.stretch(bone);
        stretch.makeScale(isArm ? length : 1, isArm ? 1 : length, 1);
        Object.assign(mesh, { name: bone, geometry, material: isArm ? ARMS : BODY, matrixAutoUpdate: false });
        mesh.matrix.multiplyMatrices(nodes[entry].matrixWorld, toBone).multiply(stretch);
        this.object.add(mesh);
      }
    }
    this.object.updateMatrixWorld(true);
  }

  async #load(rig: RigDescription, name: string): Promise<void> {
    const volumes: Volume[] = [];
    this.#volumes.set(rig, volumes);
    try {
      const { report } = await getJson<{ report: RigReport }>(rigPath(name));
      volumes.push(...volumesOf(rig, report.volumes!));
    } catch (error) {
      this.onError?.(error);
    }
  }
}
