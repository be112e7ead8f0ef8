// A scene may be kilometres from its origin, where a GPU's floats are too coarse, so the page draws from a nearer one.
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { Pose } from "../../retarget/document.ts";

/** Metres from the scene's own origin, along the ground and in height, within which that one is kept. */
const MAX_DISTANCE = 500, MAX_HEIGHT = 3;

/** For a scene that opens with these poses. The floor is drawn at its height. */
export function originFor(poses: readonly Pose[]): Vec3 {
  const positions = poses.flatMap(({ root, attachedTo }) => root && !attachedTo ? [root.position] : []);
  if (positions.length === 0) return vec3.ZERO;
  const [x, , z] = positions[0],
    lowest = Math.min(...positions.map(([, y]) => y)),
    isFar = Math.hypot(x, z) > MAX_DISTANCE;
  return [isFar ? Math.round(x) : 0, Math.abs(lowest) > MAX_HEIGHT ? lowest : 0, isFar ? Math.round(z) : 0];
}

export function measuredFrom(origin: Vec3, poses: readonly Pose[]): readonly Pose[] {
  if (vec3.length(origin) === 0) return poses;
  return poses.map((pose) =>
    pose.root ? { ...pose, root: { ...pose.root, position: vec3.sub(pose.root.position, origin) } } : pose
  );
}
