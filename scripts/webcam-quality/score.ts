// Compares the tracker's landmarks, and the poses made from them, with the truth of a rendered clip.
import type { LandmarkFrame } from "../../src/dashboard/webcam/landmarks.ts";
import { cross, degrees, dot, type Figures, len, mean, quantile, sub, thirdDifference, unit } from "../quality/math.ts";
import type { Vector } from "../quality/math.ts";
import { forward, type PoseDocument, SIDES } from "../quality/poses.ts";
import type { Truth } from "./film.ts";
import type { Camera } from "./shots.ts";

/** By humanoid bone: metres, +Y up, +Z toward the camera. Undefined where nobody was found. */
type Body = Readonly<Record<string, Vector>> | undefined;

/** The left landmark at each bone's root. The right one follows it. */
const LANDMARKS = { UpperArm: 11, LowerArm: 13, Hand: 15, UpperLeg: 23, LowerLeg: 25, Foot: 27 };

const segments = (...pairs: [string, string][]): [string, string][] =>
  SIDES.flatMap((side) => pairs.map(([from, to]): [string, string] => [side + from, side + to]));
const ARMS = segments(["UpperArm", "LowerArm"], ["LowerArm", "Hand"]);
const LEGS = segments(["UpperLeg", "LowerLeg"], ["LowerLeg", "Foot"]);
const LIMBS = [...ARMS, ...LEGS];

const mapBody = (body: NonNullable<Body>, move: (position: Vector) => Vector): Body =>
  Object.fromEntries(Object.entries(body).map(([bone, position]) => [bone, move(position)]));

/** The camera's right, up and back. */
function axesOf({ position, target }: Camera): Vector[] {
  const back = unit(sub(position, target)), right = unit(cross([0, 1, 0], back));
  return [right, cross(back, right), back];
}

/** The truth in the camera's own axes, as landmarks are, or `level`: in those of the floor under it, as poses are. */
export function trueBodies({ camera, frames }: Truth, level: boolean): Body[] {
  const [right, ...tilted] = axesOf(camera);
  const axes = [right, ...level ? [[0, 1, 0], cross(right, [0, 1, 0])] : tilted];
  return frames.map(({ bones }) => mapBody(bones, (position) => axes.map((axis) => dot(axis, position))));
}

export function landmarkBodies(tracked: readonly LandmarkFrame[]): Body[] {
  return tracked.map(({ poseWorldLandmarks: found }) =>
    found.length === 0 ? undefined : Object.fromEntries(
      SIDES.flatMap((side, offset) =>
        Object.entries(LANDMARKS).map(([bone, left]) => {
          const { x, y, z } = found[left + offset];
          return [side + bone, [x, -y, -z]];
        })
      ),
    )
  );
}

export function posedBodies(document: PoseDocument): Body[] {
  return document.frames.map(({ poses: [pose] }) =>
    pose && Object.fromEntries(Object.entries(forward(document, pose)).map(([bone, { p }]) => [bone, p]))
  );
}

const direction = (body: Body, [from, to]: [string, string]): Vector => unit(sub(body![to], body![from]));

/** The mean third difference of the limbs' directions, in degrees. */
function shake(bodies: readonly Body[]): number {
  const runs = bodies.slice(3).map((_, i) => bodies.slice(i, i + 4)).filter((run) => run.every(Boolean));
  return mean(
    runs.flatMap((run) =>
      LIMBS.map((limb) => len(thirdDifference(run.map((body) => direction(body, limb)))) * 180 / Math.PI)
    ),
  );
}

export function scoreLimbs(bodies: readonly Body[], truth: readonly Body[]): Figures {
  if (bodies.length !== truth.length) throw new Error(`${bodies.length} frames cannot be scored on ${truth.length}.`);
  const errors = (limbs: typeof LIMBS): number[] =>
    bodies.flatMap((body, i) =>
      body ? limbs.map((limb) => degrees(direction(body, limb), direction(truth[i], limb))) : []
    );
  const all = errors(LIMBS);
  return {
    covered: bodies.filter(Boolean).length / bodies.length,
    limbDeg: quantile(all, 0.5),
    limbDegMean: mean(all),
    limbDeg95: quantile(all, 0.95),
    armDeg: quantile(errors(ARMS), 0.5),
    legDeg: quantile(errors(LEGS), 0.5),
    shakeDeg: shake(bodies),
  };
}

/** Centimetres that the hips go: over the floor from first to last, and up from where they start. */
export function scoreTravel(bodies: readonly Body[]): Figures {
  const hips = bodies.flatMap((body) => body ? [body.hips] : []), [x, , z] = sub(hips.at(-1)!, hips[0]);
  return { travelCm: 100 * Math.hypot(x, z), riseCm: 100 * (Math.max(...hips.map(([, y]) => y)) - hips[0][1]) };
}
