// All that the fitter needs of a rig, compiled once.
import { END, LOWER } from "../kernels/layout.ts";
import * as quat from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { BODY_BONES } from "../pose/humanoid.ts";
import { bind, type Binding, type TargetSkeleton } from "./binding.ts";
import { DrivenNodes } from "./drive/driven-nodes.ts";
import { RotationDriver } from "./drive/rotations.ts";
import { TranslationDriver } from "./drive/translations.ts";
import { type FingerRange, fingerRanges } from "./fingers.ts";
import { type Normalization, NormalizedSkeleton } from "./normalized.ts";
import { type Proportions, proportionsOf } from "./proportions.ts";
import type { Rig } from "./rig.ts";
import { animatedBones, describeRig, type RigDescription } from "./skeleton.ts";
import { type Space, spaceOf } from "./space.ts";
import { TPose } from "./t-pose.ts";
import { type BodyVolumes, volumesOf } from "./volumes.ts";

/** Its own binding is to the rig's skeleton as the file has it. */
export interface Plan extends RigDescription, Binding {
  readonly tPose: TPose;
  readonly proportions: Proportions;
  readonly volumes: BodyVolumes;
  readonly fingers: readonly FingerRange[];
  /** By limb lane: whether it has no elbow or knee. Absent if every limb has. */
  readonly stiffLimbs?: readonly boolean[];
  /** Absent where the bones' own rotations and the hips' translation are all that a pose needs. */
  readonly rotationDriver?: RotationDriver;
  readonly translationDriver?: TranslationDriver;
  /** The binding to one of the rig's normalized skeletons, which have the same bones in the same order. */
  normalized(kind: Normalization): Binding;
}

/** The rig's skeleton as the file has it, but as if each bone hung from its humanoid parent. */
export function ownSkeleton(rig: Rig, pose: TPose, space: Space): TargetSkeleton {
  const map = spaceOf(rig, space), above = pose.rest[rig.nodes[rig.bones.hips!].parent];
  return {
    bones: animatedBones(rig),
    parent: (bone) => pose.humanoidParent(bone),
    rotation: (bone, neutral) =>
      map.rotation(quat.multiply(quat.invert(pose.parentRotation(bone)), neutral, pose.rotation(bone))),
    hips(neutral: Vec3): Vec3 {
      const world = quat.rotate(pose.facing, neutral);
      if (!above) return map.position(world);
      const [x, y, z] = quat.rotate(quat.invert(above.rotation), vec3.sub(world, above.position));
      return map.position([x / above.scale[0], y / above.scale[1], z / above.scale[2]]);
    },
  };
}

function driversOf(
  rig: Rig,
  { anatomy }: TPose,
  description: RigDescription,
  space: Space,
): Pick<Plan, "rotationDriver" | "translationDriver"> {
  const bones = Object.values(rig.bones);
  const isTidy = description.animated.length === bones.length &&
    bones.every((node) => !anatomy.isLoose(node) && !rig.nodes[node].saved);
  if (isTidy) return {};
  const nodes = new DrivenNodes(rig, anatomy, space), translations = new TranslationDriver(nodes, description);
  return {
    rotationDriver: new RotationDriver(nodes, description),
    translationDriver: translations.isNeeded ? translations : undefined,
  };
}

function compile(rig: Rig, space: Space): Plan {
  const tPose = new TPose(rig), bindings: Partial<Record<Normalization, Binding>> = {};
  const description = describeRig(rig, space);
  const stiffLimbs = BODY_BONES.slice(4 * LOWER, 4 * END).map((bone) => !tPose.has(bone));
  return {
    ...description,
    ...driversOf(rig, tPose, description, space),
    stiffLimbs: stiffLimbs.includes(true) ? stiffLimbs : undefined,
    ...bind(tPose, ownSkeleton(rig, tPose, space)),
    tPose,
    proportions: proportionsOf(tPose),
    volumes: volumesOf(rig, tPose),
    fingers: fingerRanges(tPose),
    normalized: (kind) => bindings[kind] ??= bind(tPose, new NormalizedSkeleton(rig, kind)),
  };
}

const plans = new WeakMap<Rig, Map<Space, Plan>>();

/** The rig's plan, compiled on first use. */
export function planFor(rig: Rig, space: Space): Plan {
  const known = plans.get(rig) ?? new Map<Space, Plan>();
  if (!known.has(space)) plans.set(rig, known.set(space, compile(rig, space)));
  return known.get(space)!;
}
