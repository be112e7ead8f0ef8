// Where a take begins and which way is forward, for bringing that to the origin. A clip that an animator has placed
// stays as it is: a fighter's hips are turned away, a sitter's are behind the origin, and the clips of a pack must agree.
import { DEGREE, wrapAngle } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import { BODY_BONES, type BodyBone } from "../../pose/humanoid.ts";
import { headingOf, ORIGIN, type Placement } from "../../pose/placement.ts";
import type { Proportions } from "../../rig/proportions.ts";
import { feetOf, floorDistance } from "./feet.ts";
import { askew } from "./gait.ts";
import { type Key, rootOf, rotationIn } from "./key.ts";

/** In legs: a clip was placed if its origin is this near to its hips, its feet, or midway between. */
const AT_ORIGIN = 0.15;
/** A body faces forward if +Z is among the headings of its hips, chest, head and feet, give or take this. */
const AHEAD = 3 * DEGREE;
/** The same for a loop on the spot. */
const ROUGHLY_AHEAD = 50 * DEGREE;
/** A cycle that goes this nearly forward, backward or sideways is made to go exactly so. */
const NEARLY_ALONG = 15 * DEGREE;

function facesForward({ row }: Key, slack: number): boolean {
  const heading = (bone: BodyBone): number => wrapAngle(headingOf(rotationIn(row, BODY_BONES.indexOf(bone))));
  const feet = heading("leftFoot") + wrapAngle(heading("rightFoot") - heading("leftFoot")) / 2;
  const parts = [heading("hips"), heading("upperChest"), heading("head"), feet];
  const least = Math.min(...parts), most = Math.max(...parts);
  return most - least < Math.PI && Math.abs(least + most) / 2 < most - least + slack;
}

function placedStart(first: Key, body: Proportions, isOnTheSpot: boolean): Placement {
  const root = first.root!, [left, right] = feetOf(first.row, body), feet = vec3.lerp(left.ankle, right.ankle, 0.5);
  const isPlaced = [0, 0.5, 1].some((t) => floorDistance(vec3.lerp(rootOf(first.row), feet, t), vec3.ZERO) < AT_ORIGIN);
  const heading = facesForward(first, isOnTheSpot ? ROUGHLY_AHEAD : AHEAD) ? 0 : root.heading;
  return { ...isPlaced ? ORIGIN : root, heading };
}

/** The root to count from, for a take whose `first` key has its own. `stride` is a cycle's. */
export function startOf(first: Key, body: Proportions, isClip: boolean, stride: Placement | undefined): Placement {
  const start = isClip && first.time === 0 ? placedStart(first, body, stride === ORIGIN) : first.root!;
  const off = stride ? askew(stride, start.heading) : 0;
  return Math.abs(off) < NEARLY_ALONG ? { ...start, heading: start.heading + off } : start;
}
