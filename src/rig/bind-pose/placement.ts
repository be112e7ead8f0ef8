// Where a skeleton stood when it was bound. Bind matrices give only its shape: they lead to its meshes' space, which
// may be the world's, the mesh node's or the armature's, or none of them once a mesh is quantized or has a bind shape.
import { boundsOf } from "../../math/bounds.ts";
import * as mat4 from "../../math/mat4.ts";
import type { Mat4 } from "../../math/mat4.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type BoundSkeleton, RIGID_TOLERANCE } from "./skeletons.ts";
import type { SavedPose } from "./skins.ts";

interface RestTransform {
  /** Moves the skeleton as it was pieced together to where it rests. */
  readonly matrix: Mat4;
  /** Little in the file says which way is up. */
  readonly isGuess: boolean;
}

/** Shares of the size: how far a body that stands on the floor may reach below it, and end above it. */
const BELOW_FLOOR = 0.02, ABOVE_FLOOR = 0.06;
/** A model that was saved reaching further below 0, as a share of its size, has no floor there. */
const SUNK = 0.25;
/** A body is lying if it is lower than this share of its greatest extent. */
const LYING = 0.35;
const USUAL_LEAN = 15 * DEGREE, MAX_LEAN = 45 * DEGREE;

const rotationOf = (matrix: Mat4): Quat => mat4.decompose(matrix).rotation;
const leanOf = (rotation: Quat): number => vec3.angle(quat.rotate(rotation, vec3.Y), vec3.Y);
const keepsScale = (matrix: Mat4): boolean => mat4.decompose(matrix).scale.every((value) => Math.abs(value - 1) < 0.02);
const moved = (matrix: Mat4, points: readonly Vec3[]): Vec3[] => points.map((at) => mat4.transformPoint(matrix, at));

function lowestOf(meshes: readonly Float32Array[], m: Mat4): number {
  let lowest = Infinity;
  for (const xyz of meshes) {
    for (let i = 0; i < xyz.length; i += 3) {
      lowest = Math.min(lowest, m[1] * xyz[i] + m[5] * xyz[i + 1] + m[9] * xyz[i + 2] + m[13]);
    }
  }
  return lowest;
}

/** The least rotation that makes one of a space's axes vertical. */
function levelled(space: Mat4): Quat {
  const axes = [vec3.X, vec3.Y, vec3.Z].map((axis) => vec3.normalize(mat4.transformVector(space, axis)));
  const nearest = axes.reduce((a, b) => Math.abs(b[1]) > Math.abs(a[1]) ? b : a);
  return quat.fromTo(vec3.scale(nearest, Math.sign(nearest[1])), vec3.Y);
}

export function placementOf({ nodes, world }: SavedPose, { skin, unposing, spaces }: BoundSkeleton): RestTransform {
  // Everything below is relative to the skeleton with its top joint left as saved.
  const top = Math.min(...unposing.keys()), asSaved = mat4.invert(unposing.get(top)!), at = mat4.originOf(world[top]);
  const placed = (move: Mat4, isGuess = false): RestTransform => ({ matrix: mat4.multiply(move, asSaved), isGuess });
  const saved = [...unposing.keys()].map((node) => mat4.originOf(world[node]));
  const joints = moved(asSaved, [...unposing.values()].map((matrix, i) => mat4.transformPoint(matrix, saved[i])));
  const lowestJoint = (move: Mat4): number => boundsOf(moved(move, joints)).low[1];
  const lowestVertex = (move: Mat4): number =>
    Math.min(...[...spaces].map(([{ meshes }, space]) => lowestOf(meshes, mat4.multiply(move, asSaved, space))));
  const isUpright = (move: Mat4): boolean => {
    const { extent } = boundsOf(moved(move, joints));
    return extent[1] > LYING * Math.max(...extent);
  };
  const isOnFloor = (height: number): boolean => height > -BELOW_FLOOR * skin.size && height < ABOVE_FLOOR * skin.size;
  const stands = (move: Mat4): boolean =>
    keepsScale(move) && isUpright(move) && isOnFloor(Math.min(lowestJoint(move), lowestVertex(move)));

  const space = mat4.multiply(asSaved, spaces.get(skin)!), toMesh = mat4.invert(space);
  const [[root, { skinning }]] = skin.joints;
  const declared = [world[skin.meshNode ?? -1], mat4.IDENTITY, world[nodes[root].parent]]
    .flatMap((matrix) => matrix ? [mat4.multiply(matrix, toMesh)] : [])
    .sort((a, b) => mat4.angleOf(a) - mat4.angleOf(b));
  const byRoot = mat4.multiply(skinning, toMesh);
  const isByRoot = (move: Mat4): boolean =>
    joints.every((joint) =>
      vec3.distance(mat4.transformPoint(move, joint), mat4.transformPoint(byRoot, joint)) <
        RIGID_TOLERANCE / 10 * skin.size
    );
  // A root that moves no vertex is seldom tilted.
  const standing = declared.find(isByRoot) ?? [...declared, ...skin.weighted.has(root) ? [] : [byRoot]].find(stands);
  if (standing) return placed(standing);

  const upright = declared.filter(isUpright).map(rotationOf)
    .find((rotation) => leanOf(rotation) < MAX_LEAN || !isUpright(mat4.IDENTITY));
  const rotation = upright ?? levelled(space), turned = mat4.rigid(rotation, at, at), floor = boundsOf(saved).low[1];
  const sole = lowestVertex(turned), hasSoles = sole <= lowestJoint(turned) + BELOW_FLOOR * skin.size;
  const lift = hasSoles && floor > -SUNK * skin.size ? -sole : floor - lowestJoint(turned);
  return placed(mat4.rigid(rotation, at, vec3.add(at, [0, lift, 0])), leanOf(rotation) > USUAL_LEAN);
}
