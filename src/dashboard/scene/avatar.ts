// One person's body on the stage.
import * as THREE from "three";
import { clamp } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { CameraStep, Capsule } from "../../motion/orbit-camera.ts";
import type { Pose, RigDescription } from "../../retarget/document.ts";
import { BONE_PARENTS, HUMAN_BONES, type HumanBone, SIDES } from "../../pose/humanoid.ts";
import type { Stretch } from "../../rig/proportions.ts";
import { type Actor, castShadows, type CharacterMesh } from "./character-mesh.ts";
import { ADULT, type RigSize } from "./rig-size.ts";

/** What the camera keeps out of, besides the head: two joints, and a radius in metres for an adult. */
const COLLISION_CAPSULES: readonly (readonly [HumanBone, HumanBone, number])[] = [
  ["hips", "head", 0.22],
  ...SIDES.flatMap((side) =>
    [
      [`${side}UpperArm`, `${side}LowerArm`, 0.08],
      [`${side}LowerArm`, `${side}Hand`, 0.07],
      [`${side}Hand`, `${side}Hand`, 0.19],
      [`${side}UpperLeg`, `${side}LowerLeg`, 0.11],
      [`${side}LowerLeg`, `${side}Foot`, 0.08],
      [`${side}Foot`, `${side}Foot`, 0.2],
    ] as const
  ),
];

/** From a bone's joint to a child's, with the metres between them at rest. */
interface Span {
  readonly from: HumanBone;
  readonly to: HumanBone;
  readonly length: number;
}

/** A loose bone's translation says nothing of its length, so lengths are measured between joints. */
function spansOf({ anatomy, joints, leg }: RigSize): Map<HumanBone, Span> {
  const spans = new Map<HumanBone, Span>();
  for (const to of HUMAN_BONES.filter((bone) => bone !== "hips" && anatomy.has(bone))) {
    const from = anatomy.owner(anatomy.parent(to)!), length = vec3.distance(joints[from]!, joints[to]!);
    if (length > 1e-3 * leg && !spans.has(from)) spans.set(from, { from, to, length });
  }
  return spans;
}

export class Avatar implements Actor {
  /** Rotates and scales the file's space into the stage's, so that poses are assigned to the nodes as they are. */
  readonly object = new THREE.Group();
  /** Metres from soles to crown. */
  readonly height: number;
  /** An implied bone has an empty object at its joint. */
  readonly #bones = new Map<HumanBone, THREE.Object3D>();
  /** Undoes the hips' world rotation at rest. */
  readonly #fromRestHips: THREE.Quaternion;
  /** The middle of the head, in the head bone's space, and its radius in metres. */
  readonly #skull: { centre: THREE.Vector3; radius: number };
  readonly #spans: ReadonlyMap<HumanBone, Span>;
  /** Whether the last pose had translations, which the next must undo if it has none. */
  #hadTranslations = false;

  constructor(readonly rig: RigDescription, readonly rigSize: RigSize, readonly body: CharacterMesh) {
    rig.skeleton.forEach(({ humanoid }, i) => humanoid && this.#bones.set(humanoid, body.nodes[i]));
    this.#spans = spansOf(rigSize);
    castShadows(body.root);
    this.object.quaternion.set(...rigSize.upright);
    this.object.scale.setScalar(rigSize.unit);
    this.object.add(body.root).updateMatrixWorld(true);
    for (const bone of rigSize.anatomy.implied) {
      const owner = body.nodes[rigSize.anatomy.nodeOf(bone)], joint = new THREE.Object3D();
      owner.worldToLocal(joint.position.set(...rigSize.joints[bone]!));
      owner.add(joint);
      this.#bones.set(bone, joint);
    }

    const meshHeight = (body.top ?? 0) * rigSize.unit - rigSize.floor;
    this.height = clamp(meshHeight || 0, rigSize.height, 2.5 * rigSize.height);
    this.#fromRestHips = this.#bones.get("hips")!.getWorldQuaternion(new THREE.Quaternion()).invert();
    const [x, y, z] = rigSize.joints.head!, half = (this.height + rigSize.floor - y) / 2;
    const centre = this.#bones.get("head")!.worldToLocal(new THREE.Vector3(x, y + half, z));
    this.#skull = { centre, radius: 1.5 * half };
  }

  /** Without a pose, it stands at rest on the floor. */
  setPose(pose: Pose | undefined, seconds?: number): void {
    const { skeleton, animated } = this.rig, { nodes } = this.body, hips = this.#bones.get("hips")!;
    this.object.name = pose?.id ?? "";
    this.object.quaternion.fromArray(pose ? pose.root?.rotation ?? this.rigSize.facing : this.rigSize.upright);
    this.object.position.fromArray(pose?.root?.position ?? [0, pose ? 0 : -this.rigSize.floor, 0]);
    const setsTranslations = pose?.translations !== undefined || this.#hadTranslations;
    this.#hadTranslations = pose?.translations !== undefined;
    if (setsTranslations) {
      skeleton.forEach(({ translation }, i) => nodes[i].position.fromArray(pose?.translations?.[i] ?? translation));
    }
    hips.position.fromArray(pose?.hips ?? skeleton[nodes.indexOf(hips)].translation);
    animated.forEach((entry, i) => {
      if (pose) nodes[entry].quaternion.fromArray(pose.rotations, 4 * i);
      else nodes[entry].quaternion.set(...skeleton[entry].rotation);
    });
    this.object.updateMatrixWorld(true);
    if (setsTranslations) this.body.fitBoneLengths?.(this.stretch);
    if (seconds === undefined) return;
    this.body.setExpressions?.(pose?.values);
    this.body.updateSprings?.(seconds);
  }

  /** How many times as long as at rest a bone is in the current pose. One that ends at no other bone counts as 1. */
  readonly stretch: Stretch = (bone) => {
    const span = this.#spans.get(this.rigSize.anatomy.owner(bone));
    return span ? vec3.distance(this.position(span.from), this.position(span.to)) / span.length : 1;
  };

  /** On the stage, in metres. A bone that the rig lacks is where its parent is. */
  position(bone: HumanBone): Vec3 {
    const node = this.#bones.get(bone);
    if (!node) return this.position(BONE_PARENTS[bone]!);
    const { elements } = node.matrixWorld;
    return [elements[12], elements[13], elements[14]];
  }

  /** A bone's position with the hips' heading alone, so that a camera that turns with it stays level. */
  followed(bone: HumanBone): NonNullable<CameraStep["followed"]> {
    const { y, w } = this.#bones.get("hips")!.getWorldQuaternion(new THREE.Quaternion()).multiply(this.#fromRestHips);
    return { position: this.position(bone), rotation: [0, y, 0, w] };
  }

  capsules(): Capsule[] {
    const size = this.height / ADULT.height;
    const skull = this.#skull.centre.clone().applyMatrix4(this.#bones.get("head")!.matrixWorld).toArray();
    return [
      { from: skull, to: skull, radius: this.#skull.radius },
      ...COLLISION_CAPSULES.map(([from, to, radius]) => ({
        from: this.position(from),
        to: this.position(to),
        radius: radius * size,
      })),
    ];
  }

  dispose(): void {
    this.object.removeFromParent();
    this.body.dispose();
  }
}
