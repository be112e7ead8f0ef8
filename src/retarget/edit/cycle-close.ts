// Makes a cycle end as it begins. The body's error is spread over the whole cycle. A foot's is spread over its swings
// alone, and the leg follows by IK, so what was planted stays planted.
import { POSE_ROTATIONS } from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import { smoothstep, wrapAngle } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import {
  headingOf,
  invert,
  ORIGIN,
  partOf,
  type Placement,
  placePoint,
  placePose,
  rotationOf,
} from "../../pose/placement.ts";
import type { Proportions } from "../../rig/proportions.ts";
import { closeGap, matchSpeeds, POSITIONS, ROTATIONS } from "./curves.ts";
import { feetOf, floorDistance, type PlacedFoot, putFeet, STANDING_SPEED, SWINGING_SPEED } from "./feet.ts";
import { CLEARANCE, clearOfFloor, squareUp, withoutCreep } from "./gait.ts";
import { type Key, toLocal, writeLocal } from "./key.ts";

/** Seconds either side of the seam in which a foot's height and tilt are brought to meet. */
const SETTLE_SECONDS = 0.25;

const placeFoot = (placement: Placement, { ankle, rotation }: PlacedFoot): PlacedFoot => (
  { ankle: placePoint(placement, ankle), rotation: quat.multiply(rotationOf(placement), rotation) }
);

/** How a cycle moves the body. A turn under `minTurn`, or with no turn a move under `minTravel`, is taken for error. */
export function strideOf(keys: readonly Key[], body: Proportions, minTurn: number, minTravel: number): Placement {
  const ends = [keys[0].row, keys.at(-1)!.row], [first, last] = ends.map((row) => feetOf(row, body));
  const turn = wrapAngle(headingOf(ends[1], POSE_ROTATIONS) - headingOf(ends[0], POSE_ROTATIONS));
  const feetTurn = Math.min(...first.map(({ rotation }, side) => quat.angle(rotation, last[side].rotation)));
  const heading = Math.abs(turn) > minTurn && feetTurn > minTurn / 2 ? turn : 0;
  const moves = first.map(({ ankle }, side) => vec3.sub(last[side].ankle, placePoint({ ...ORIGIN, heading }, ankle)));
  if (heading === 0 && moves.some((move) => floorDistance(move, vec3.ZERO) < minTravel)) return ORIGIN;
  const [x, , z] = vec3.lerp(moves[0], moves[1], 0.5);
  return { x, z, heading };
}

/** For each key, from 0 to 1: how much of its swinging the foot has done, and how freely it moves there. */
function swingOf(
  path: readonly PlacedFoot[],
  times: readonly number[],
  body: Proportions,
): { done: number[]; freedom: number[] } {
  const balls = path.map(({ ankle, rotation }) =>
    vec3.add(ankle, quat.rotate(rotation, [0, -body.ballBelow, body.ballAhead]))
  );
  const steps = path.slice(1).map(({ ankle }, i) => {
    // A foot that rolls on its ball still stands.
    const length = Math.min(floorDistance(ankle, path[i].ankle), floorDistance(balls[i + 1], balls[i]));
    const duration = times[i + 1] - times[i];
    const freedom = smoothstep(STANDING_SPEED, SWINGING_SPEED, length / duration);
    // A foot that never swings has only time to spread its error over.
    return { freedom, weight: freedom * length + 1e-6 * duration };
  });
  const total = steps.reduce((sum, { weight }) => sum + weight, 0), done = [0];
  for (const { weight } of steps) done.push(done.at(-1)! + weight / total);
  const freedom = path.map((_, i) => Math.min(steps.at(i - 1)!.freedom, steps[i % steps.length].freedom));
  return { done, freedom };
}

/** `path` with its ends met, the last being the first moved by `stride`. */
function closeFoot(
  path: readonly PlacedFoot[],
  times: readonly number[],
  stride: Placement,
  body: Proportions,
): PlacedFoot[] {
  const { done } = swingOf(path, times, body), [start, end] = [times[0], times.at(-1)!];
  const width = Math.min(SETTLE_SECONDS, (end - start) / 2);
  const sides = [
    { own: path[0], other: placeFoot(invert(stride), path.at(-1)!), time: start },
    { own: path.at(-1)!, other: placeFoot(stride, path[0]), time: end },
  ];
  return path.map((foot, i) =>
    sides.reduce(({ ankle, rotation }, { own, other, time }, side): PlacedFoot => {
      const swung = (side === 0 ? 1 - done[i] : done[i]) / 2, near = smoothstep(width, 0, Math.abs(times[i] - time));
      const [x, y, z] = vec3.sub(other.ankle, own.ankle), tilt = ROTATIONS.step(own.rotation, other.rotation);
      // The higher end comes down to the lower, in proportion, so that a foot on the floor stays on it.
      const lowering = Math.min(y, 0) * (own.ankle[1] > -y ? smoothstep(0, own.ankle[1], foot.ankle[1]) : 1);
      const turn: Vec3 = [tilt[0] * near / 2, tilt[1] * swung, tilt[2] * near / 2];
      return {
        ankle: vec3.add(ankle, [x * swung, lowering * near, z * swung]),
        rotation: ROTATIONS.add(rotation, turn),
      };
    }, foot)
  );
}

/** `steady` is where the stride has got to at each key. Without it, speeds at the two ends could not be compared. */
function matchFootSpeeds(
  path: readonly PlacedFoot[],
  times: readonly number[],
  steady: readonly Placement[],
  body: Proportions,
): PlacedFoot[] {
  const { freedom } = swingOf(path, times, body), treading = path.map((foot, i) => placeFoot(invert(steady[i]), foot));
  const ankles = matchSpeeds(POSITIONS, treading.map(({ ankle }) => ankle), times, freedom);
  const rotations = matchSpeeds(ROTATIONS, treading.map(({ rotation }) => rotation), times, freedom);
  return steady.map((placement, i) => {
    const [x, y, z] = ankles[i];
    return placeFoot(placement, {
      ankle: [x, Math.max(y, Math.min(path[i].ankle[1], 0.8 * CLEARANCE)), z],
      rotation: rotations[i],
    });
  });
}

function closeValues(keys: readonly Key[], shares: readonly number[]): void {
  const first = keys[0].values, last = keys.at(-1)!.values ?? {};
  if (!first) return;
  keys.forEach((key, i) => {
    key.values = Object.fromEntries(
      Object.entries(key.values ?? {})
        .map(([name, value]) => [name, value + shares[i] * ((first[name] ?? 0) - (last[name] ?? 0))]),
    );
  });
}

/** A loop that someone `made` keeps its own speeds and facing, and only `sensed` footfalls are cleaned. */
type CycleSource = "made" | "clip" | "sensed";

/** Changes the keys so that the last is the first, moved by `stride`. Returns the radians by which it turned the hips. */
export function closeCycle(keys: readonly Key[], stride: Placement, body: Proportions, source: CycleSource): number {
  const isMade = source === "made", cleans = source === "sensed";
  const times = keys.map(({ time }) => time), duration = times.at(-1)! - times[0];
  const shares = times.map((time) => (time - times[0]) / duration), steady = shares.map((at) => partOf(stride, at));
  const places = keys.map(({ row }) => feetOf(row, body));
  const squared = isMade ? 0 : squareUp(keys, stride, cleans);
  const feet = keys.map(({ row }) => feetOf(row, body));
  const paths = [0, 1].map((side) => {
    const given = feet.map((both, i) => ({ ...both[side], ankle: places[i][side].ankle }));
    const closed = closeFoot(cleans ? withoutCreep(given, times) : given, times, stride, body);
    return isMade ? closed : matchFootSpeeds(cleans ? clearOfFloor(closed, times) : closed, times, steady, body);
  });

  const close: typeof closeGap = (space, curve, times) =>
    isMade ? closeGap(space, curve, times) : matchSpeeds(space, closeGap(space, curve, times), times);
  keys.forEach(({ row }, i) => placePose(invert(steady[i]), row));
  const poses = keys.map(({ row }) => toLocal(row));
  close(POSITIONS, poses.map(({ root }) => root), times).forEach((root, i) => poses[i].root = root);
  poses[0].rotations.forEach((_, bone) => {
    close(ROTATIONS, poses.map(({ rotations }) => rotations[bone]), times)
      .forEach((rotation, i) => poses[i].rotations[bone] = rotation);
  });
  keys.forEach(({ row }, i) => {
    writeLocal(row, poses[i]);
    placePose(steady[i], row);
  });

  const nearness = (a: number, b: number): number => Math.min(Math.abs(a - b), duration - Math.abs(a - b));
  putFeet(keys, keys.map((_, i) => paths.map((path) => path[i])), body, nearness);
  closeValues(keys, shares);
  // The ends must agree exactly, whatever rounding has done.
  keys.at(-1)!.row.set(keys[0].row);
  placePose(stride, keys.at(-1)!.row);
  return squared;
}
