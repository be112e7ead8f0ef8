// Humanoid motion from FBX. A file of takes alone need not have a rest pose: its nodes are then as they were saved, on
// whichever frame the editor showed.
import type { Warn } from "../../errors.ts";
import { openFbxClips } from "../../fbx/open.ts";
import type { GltfFile } from "../../gltf/file.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type HumanBone, SIDES } from "../../pose/humanoid.ts";
import { type Rig, worldTransforms } from "../../rig/rig.ts";
import type { Channel } from "./channel.ts";
import { floorAlong, SURVEYED_FRAMES } from "./floor.ts";
import { gltfMotions } from "./gltf.ts";
import type { Motion } from "./motion.ts";
import { ClipSource, type ClipSpace } from "./nodes.ts";

/**
 * In a rest pose: how far the trunk and each part of a leg lean, and how unlike the two sides are, in heights. An actor
 * who holds a T-pose for calibration passes.
 */
const MAX_LEAN = 25 * DEGREE, MAX_ASYMMETRY = 0.06;
const SAME_ROTATION = DEGREE;
const LIMB_JOINTS = ["UpperArm", "LowerArm", "Hand", "LowerLeg", "Foot"] as const;

const NO_REST_POSE = "The FBX file has no bind pose, and its skeleton was not saved standing at rest, so the trunk, " +
  "head, hands and feet may be turned wrongly throughout: export it with its skin, or from a frame in its T-pose.";

/** Upright, on straight legs, and the same on both sides. A bone that the rig lacks counts neither way. */
function isStanding({ nodes, bones }: Rig): boolean {
  const world = worldTransforms(nodes);
  const between = (from: HumanBone, to: HumanBone): Vec3 | undefined =>
    bones[from] === undefined || bones[to] === undefined
      ? undefined
      : vec3.sub(world[bones[to]].position, world[bones[from]].position);
  const rising = [
    between("hips", "head"),
    ...SIDES.flatMap((
      side,
    ) => [between(`${side}Foot`, `${side}LowerLeg`), between(`${side}LowerLeg`, `${side}UpperLeg`)]),
  ].filter((span) => span !== undefined);
  if (rising.some((span) => vec3.angle(span, vec3.Y) > MAX_LEAN)) return false;

  const height = vec3.length(between("leftFoot", "head") ?? rising.reduce(vec3.add, vec3.ZERO));
  const across = vec3.normalize(between("rightUpperLeg", "leftUpperLeg") ?? vec3.X);
  return LIMB_JOINTS.every((joint) => {
    const [left, right] = SIDES.map((side) => between("hips", `${side}${joint}`));
    if (!left || !right) return true;
    const mirrored = vec3.sub(left, vec3.scale(across, 2 * vec3.dot(left, across)));
    return vec3.distance(mirrored, right) < MAX_ASYMMETRY * height;
  });
}

/** With the joints from the hips down at their orients. Undefined if that is how they were saved. */
function unposed(rig: Rig, orients: ReadonlyMap<number, Quat>): Rig | undefined {
  const isBody: boolean[] = [];
  const nodes = rig.nodes.map((node, i) => {
    isBody[i] = i === rig.bones.hips || isBody[node.parent];
    return { ...node, rotation: isBody[i] && orients.get(node.node!) || node.rotation };
  });
  const differs = nodes.some(({ rotation }, i) => quat.angle(rotation, rig.nodes[i].rotation) > SAME_ROTATION);
  return differs ? { ...rig, nodes } : undefined;
}

/** The file's own origin, with the floor where the ankles mostly come down to. */
function surveyedSpace(source: ClipSource, channels: readonly Channel[], toNeutral: Quat): ClipSpace {
  const motion = source.motion("", channels, { toNeutral, origin: vec3.ZERO });
  const times = Float64Array.from({ length: SURVEYED_FRAMES }, (_, i) => i * motion.duration / SURVEYED_FRAMES);
  return { toNeutral, origin: [0, floorAlong(vec3.Y, motion.sample(times).feet!.footings), 0] };
}

interface FbxClipOptions {
  readonly stem: string;
  readonly backend: "wasm" | "js" | undefined;
  readonly skeletonIn: (file: GltfFile) => Rig;
  readonly warn: Warn;
}

export function fbxMotions(bytes: Uint8Array, { stem, backend, skeletonIn, warn }: FbxClipOptions): Motion[] {
  const { file, orients } = openFbxClips(bytes);
  if (!orients || file.part("animations", "invalid-fbx").animations === undefined) {
    return gltfMotions(file, () => new ClipSource(skeletonIn(file), backend), stem);
  }
  const saved = skeletonIn(file), zeroed = unposed(saved, orients);
  const rest = [zeroed, saved].find((rig) => rig && isStanding(rig)), source = new ClipSource(rest ?? saved, backend);
  if (rest === saved) return gltfMotions(file, () => source, stem);
  if (!rest) warn("no-rest-pose", NO_REST_POSE);
  const toNeutral = rest ? source.restSpace().toNeutral : quat.IDENTITY;
  return gltfMotions(file, () => source, stem, (channels) => surveyedSpace(source, channels, toNeutral));
}
