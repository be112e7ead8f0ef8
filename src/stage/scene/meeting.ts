// Brings two characters' palms together. A clip's angles do that only for the body and the distance that it was made
// for, so the point is found afresh: one that both can reach, outside both bodies.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { Partner } from "./partner.ts";

/** Shares of an arm's length: beyond the first the trunk helps, and no meeting is put beyond the second. */
const EASY_REACH = 0.92, FULL_REACH = 0.98;
/** The most effort that a distance is chosen for, which leaves some in hand. */
const PLANNED_EFFORT = 0.85;
/** Between two bodies, as a share of their depth. */
const BODY_ROOM = 0.08;
/** The least distance, as a share of that at which the clip would bring their wrists together unaided. */
const ARM_ROOM = 0.7;
const BISECTIONS = 16, PROJECTIONS = 24;

export interface Approach {
  readonly partner: Partner;
  /** What its clip will still move the wrist by, before the hands meet or since they parted. */
  readonly toGo: Vec3;
  /** How its clip holds the hand, in neutral space. */
  readonly hand: Quat;
}

type Pair<T> = readonly [T, T];

/** The least value from `low` to `high` that passes, or `high`. */
function leastThat(passes: (value: number) => boolean, low: number, high: number): number {
  if (passes(low)) return low;
  for (let i = 0; i < BISECTIONS; i++) {
    const middle = (low + high) / 2;
    if (passes(middle)) high = middle;
    else low = middle;
  }
  return high;
}

/** Where its palm would be if its arm had no length. */
const pivotOf = ({ shoulder, toPalm }: Partner): Vec3 => vec3.add(shoulder, toPalm);

/** `apart` is added to the second one's place. */
function canReach([a, b]: readonly Partner[], apart: Vec3 = vec3.ZERO): boolean {
  return vec3.distance(pivotOf(a), vec3.add(pivotOf(b), apart)) <= EASY_REACH * (a.armLength + b.armLength);
}

/** By projecting in turn onto each thing that it must satisfy. Reach has the last word. */
function meetingPoint(partners: readonly Partner[], start: Vec3): Vec3 {
  let point = start;
  for (let i = 0; i < PROJECTIONS; i++) {
    const before = point;
    for (const partner of i < PROJECTIONS / 2 ? partners : []) {
      point = vec3.add(partner.clearOfBody(vec3.sub(point, partner.toPalm)), partner.toPalm);
    }
    for (const partner of partners) {
      const span = vec3.sub(point, pivotOf(partner)), beyond = vec3.length(span) - FULL_REACH * partner.armLength;
      if (beyond > 0) point = vec3.sub(point, vec3.scale(vec3.normalize(span), beyond));
    }
    if (point === before) break;
  }
  return point;
}

/** Both bodies' rotations in neutral space, `weight` of the way to meeting, and the metres that they would miss by. */
export function meet(approaches: Pair<Approach>, weight: number): { rotations: Quat[][]; miss: number } {
  const [first, second] = approaches.map(({ partner }) => partner.body.place);
  const line = vec3.reject(vec3.sub(second, first), vec3.Y);
  // Each palm faces along that line, whichever way its body does.
  const aimedBy = (share: number): Partner[] =>
    approaches.map(({ partner, hand }, i) => {
      const heading = quat.fromAxisAngle(vec3.Y, Math.atan2(line[0], line[2]) + i * Math.PI);
      return partner.withHand(quat.multiply(heading, hand), share);
    });
  const aimed = aimedBy(1), strainedBy = (effort: number): Partner[] => aimed.map((each) => each.straining(effort));
  const effort = leastThat((effort) => canReach(strainedBy(effort)), 0, 1), strained = strainedBy(effort);
  const bound = aimed.map(({ wrist, toPalm }, i) => [wrist, toPalm, approaches[i].toGo].reduce(vec3.add));
  const point = meetingPoint(strained, vec3.lerp(bound[0], bound[1], 0.5));
  const rotations = aimedBy(weight).map((partner, i) => {
    const goal = vec3.add(partner.wrist, vec3.scale(vec3.sub(point, bound[i]), weight));
    return partner.straining(effort, weight).reaching(goal, weight);
  });
  const [a, b] = strained;
  return { rotations, miss: Math.max(vec3.distance(pivotOf(a), pivotOf(b)) - a.armLength - b.armLength, 0) };
}

/**
 * How much further apart two characters must stand along `line`, from the first to the second: enough to leave room for
 * their bodies and arms, but never so much that their hands cannot meet. Below 0, they must stand nearer.
 */
export function standOff([a, b]: Pair<Partner>, line: Vec3): number {
  const distance = vec3.dot(vec3.sub(b.body.pelvis, a.body.pelvis), line);
  const forBodies = (1 + BODY_ROOM) * (a.bulk(line) + b.bulk(vec3.scale(line, -1)));
  const forArms = ARM_ROOM * (distance + vec3.dot(vec3.sub(a.wrist, b.wrist), line));
  const wanted = Math.max(forBodies - distance, forArms - distance, 0);
  const strained = [a, b].map((partner) => partner.straining(PLANNED_EFFORT));
  // Nearest is where the shoulders pass each other. If they cannot reach from there, no distance will do.
  const nearest = Math.min(vec3.dot(vec3.sub(pivotOf(strained[0]), pivotOf(strained[1])), line), wanted);
  const reaches = (by: number): boolean => canReach(strained, vec3.scale(line, by));
  return reaches(nearest) ? -leastThat((nearer) => reaches(-nearer), -wanted, -nearest) : wanted;
}
