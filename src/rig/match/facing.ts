// Which way a body faces, and so which of its sides is the left.
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { Side } from "../../pose/humanoid.ts";
import type { MatchContext } from "./context.ts";
import { lastNodeOf } from "./limb-chains.ts";
import type { LimbCandidate } from "./limbs.ts";
import type { Torso } from "./torso.ts";

export type LimbJoints = Pick<LimbCandidate, "chain" | "joints">;

/** In legs: with less than the first, nothing shows which way a body faces; the second outweighs its nodes' names. */
export const CLEAR_FACING = 0.01, BACKWARD_FEET = -0.08;

/** How far each points forward, in legs. Below 0, the sides are the wrong way round. */
interface RestFacing {
  readonly feet: number;
  /** A weaker sign: a bird's and a goat's seem to bend backward. */
  readonly knees: number;
}

/** Toes reach further ahead of the ankle than a heel does behind it, in the mesh and in the joints. */
function footAhead({ tree, influence }: MatchContext, { chain, joints }: LimbJoints, forward: Vec3): number {
  const last = lastNodeOf(chain), nodes = tree.size[last] > 100 ? [] : tree.subtree(last);
  // Without a foot bone, the foot is the part of the leg's mesh that lies beyond the ankle.
  const shin = vec3.sub(joints[2], joints[1]);
  const isFoot = (point: Vec3): boolean => vec3.dot(vec3.sub(point, joints[2]), shin) > 0;
  const mesh = influence.points(nodes).filter((point) => chain[2] !== undefined || isFoot(point));
  const points = mesh.length > 0 || chain[2] === undefined ? mesh : nodes.map((node) => tree.positions[node]);
  const ahead = points.map((point) => vec3.dot(vec3.sub(point, joints[2]), forward));
  return Math.max(0, ...ahead) + Math.min(0, ...ahead);
}

function kneeAhead({ chain, joints: [hip, knee, ankle] }: LimbJoints, forward: Vec3): number {
  // An ankle that is only guessed leans toward the toes, which would put the knee behind.
  if (chain.includes(undefined)) return 0;
  return vec3.dot(vec3.reject(vec3.sub(knee, hip), vec3.normalize(vec3.sub(ankle, hip))), forward);
}

export function facingOf(
  context: MatchContext,
  { left, right }: Record<Side, LimbJoints>,
  { forward }: Torso,
): RestFacing {
  const [hip, knee, ankle] = left.joints, length = vec3.distance(hip, knee) + vec3.distance(knee, ankle);
  return {
    feet: (footAhead(context, left, forward) + footAhead(context, right, forward)) / 2 / length,
    knees: (kneeAhead(left, forward) + kneeAhead(right, forward)) / 4 / length,
  };
}
