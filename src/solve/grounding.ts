// Stands the bodies of a camera that sees no depth on a level floor. Such a camera knows in which direction a joint is,
// and only guesses how far. So what can be seen decides: a foot that stays put in the picture keeps its distance, a body
// is balanced over its feet, and it leaves the floor only by a jump. Legs that are out of view stand at rest.
import type { FrameChunk } from "../capture/chunk.ts";
import { Joint, JOINT_NAMES } from "../capture/joints.ts";
import { BODY_ORIENTATIONS, BODY_POSITIONS, BODY_STRIDE, TRACKED } from "../kernels/body-layout.ts";
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import { smoothstep } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { MEMORY_SECONDS } from "./person-tracker.ts";

/** Metres: the camera's height over the floor that the bodies are put on, and an ankle's and a toe's on that floor. */
const CAMERA_HEIGHT = 1, ANKLE_HEIGHT = 0.09, TOE_HEIGHT = 0.03;
/** Seconds over which "up" is averaged. */
const UP_MEMORY = 20;
/** Metres across the picture: a foot that moves less than the first is still, and the second renews its distance. */
const STILL_RADIUS = 0.03, STEP_LENGTH = 0.04;
/** Seconds in which a still foot's distance follows the camera's guesses all the same. */
const DISTANCE_LAG = 4;
/** Seconds in which a joint's depth within the body follows them. */
const DEPTH_LAG = 0.03;
/** A body that is this many metres up is in a jump, which lasts at most so many seconds. */
const JUMP_HEIGHT = 0.035, JUMP_SECONDS = 0.8;
/** Metres a second: at which a body that is not in a jump is brought down to the floor, and at which one surely falls. */
const SINK = 0.4, FALLING_SPEED = 0.8;
/** Seconds in which one that lands above the floor comes down to it. */
const LANDING_LAG = 0.05;
/** Seconds in which legs come to rest, or leave it. */
const REST_SECONDS = 0.4;
/** The cosines of a knee's bend: 25° and 45°. */
const STANDING_KNEE = 0.906, CROUCHING_KNEE = 0.707;
/** The left leg at rest, from the base of the spine, for someone who faces the camera. */
const RESTING_LEG: readonly Vec3[] = [[-0.09, 0, 0], [-0.09, -0.4, 0], [-0.09, -0.8, 0], [-0.09, -0.85, -0.137]];

const LEGS = [Joint.hipLeft, Joint.hipRight].map((hip) => [hip, hip + 1, hip + 2, hip + 3]);
const LEG_JOINTS = LEGS.flat();
/** For each of `LEG_JOINTS`. */
const RESTING_LEGS = [1, -1].flatMap((side) => RESTING_LEG.map(([x, y, z]): Vec3 => [side * x, y, z]));
const ANKLES = [Joint.ankleLeft, Joint.ankleRight];

/** A body's joints. Those that are lost are undefined. */
type Points = (Vec3 | undefined)[];

const middle = ([a, b]: readonly Vec3[]): Vec3 => vec3.lerp(a, b, 0.5);

/** A point whose distance from the camera changes only as it moves across the picture. */
class SteadiedPoint {
  #ray: Vec3 | undefined;
  #distance = 0;
  /** From 0 to 1. */
  stillness = 0;

  /** Returns the distance at which the point belongs, over that at which the camera has it. */
  correct(point: Vec3, dt: number): number {
    const distance = vec3.length(point), ray = vec3.normalize(point);
    const gap = this.#ray ? distance * vec3.distance(ray, this.#ray) : Infinity,
      moved = Math.max(gap - STILL_RADIUS, 0);
    this.#ray = this.#ray ? vec3.lerp(this.#ray, ray, Math.max(moved / (gap || 1), dt / (dt + DISTANCE_LAG))) : ray;
    const kept = Math.exp(-moved / STEP_LENGTH - dt / DISTANCE_LAG);
    this.#distance = distance + kept * (this.#distance - distance);
    this.stillness += (kept - this.stillness) * (kept < this.stillness ? 1 : dt / (dt + REST_SECONDS));
    return this.#distance / distance;
  }
}

class GroundedPerson {
  lastSeen = NaN;
  #feet = ANKLES.map(() => new SteadiedPoint());
  /** Per joint: how much further away it is than the base of the spine. */
  readonly #depths: (number | undefined)[] = [];
  /** Between the ankles: where that last was in camera space, and is on the floor. */
  #lastAnchor: Vec3 | undefined;
  #place: Vec3 | undefined;
  /** The lower sole's last height over the anchor, its height over the floor, and for how long that has been a jump's. */
  #lastSole = 0;
  #height = 0;
  #flight = 0;
  /** Upward, in metres a second. */
  #speed = 0;
  /** How far the legs are at rest, and where they were last seen: level, from the base of the spine. */
  #rest = NaN;
  #legs: readonly Vec3[] | undefined;

  /** Most of a tracker's shake is in depth, so that is smoothed more than the rest will be. */
  smoothDepths(points: Points, dt: number): void {
    const base = vec3.length(points[Joint.spineBase]!);
    points.forEach((point, joint) => {
      if (!point) return this.#depths[joint] = undefined;
      const distance = vec3.length(point), depth = distance - base, last = this.#depths[joint] ?? depth;
      this.#depths[joint] = last + (depth - last) * dt / (dt + DEPTH_LAG);
      points[joint] = vec3.scale(point, (base + this.#depths[joint]) / distance);
    });
  }

  /** Scales the body about the camera, which leaves the picture as it is, to suit the feet. Returns how still both are. */
  steady(points: Points, dt: number): number {
    const scales = ANKLES.map((ankle, side) => this.#feet[side].correct(points[ankle]!, dt));
    const [left, right] = this.#feet.map(({ stillness }) => stillness + 0.05);
    const shared = (left * scales[0] + right * scales[1]) / (left + right), byJoint = points.map(() => shared);
    LEGS.forEach(([, knee, ankle, foot], side) => {
      const own = (scales[side] - shared) * this.#feet[side].stillness;
      byJoint[knee] += own / 2, byJoint[ankle] += own, byJoint[foot] += own;
    });
    points.forEach((point, joint) => points[joint] = point && vec3.scale(point, byJoint[joint]));
    return this.#feet[0].stillness * this.#feet[1].stillness;
  }

  /** Returns the body on the floor, in the space of a level camera. */
  ground(points: Points, hasLegs: boolean, level: Quat, dt: number): Points {
    const base = points[Joint.spineBase]!,
      body = points.map((point) => point && quat.rotate(level, vec3.sub(point, base)));
    if (hasLegs) this.#follow(middle(ANKLES.map((ankle) => points[ankle]!)), soleOf(body), level, dt);
    else this.#lose(quat.rotate(level, base));
    this.#blendLegs(body, hasLegs, dt);
    const [x, y, z] = middle(ANKLES.map((ankle) => body[ankle]!)), [placeX, , placeZ] = this.#place!;
    const shift: Vec3 = [placeX - x, this.#height - CAMERA_HEIGHT - y - soleOf(body), placeZ - z];
    return body.map((point) => point && vec3.add(point, shift));
  }

  /** Adds up steps, so that a better idea of "up" does not move someone who stands still. */
  #follow(anchor: Vec3, sole: number, level: Quat, dt: number): void {
    const step = quat.rotate(level, vec3.sub(anchor, this.#lastAnchor ?? anchor));
    this.#place = vec3.add(this.#place ?? quat.rotate(level, anchor), step);
    const rise = this.#lastAnchor ? step[1] + sole - this.#lastSole : 0, height = this.#height + rise;
    // A fall that stops has met the floor.
    const hasLanded = this.#speed < -FALLING_SPEED && rise / dt > this.#speed / 2;
    this.#flight = height < JUMP_HEIGHT ? 0 : hasLanded ? JUMP_SECONDS : this.#flight + dt;
    if (this.#flight === 0) this.#height = Math.max(height - dt * SINK, 0);
    else if (this.#flight < JUMP_SECONDS) this.#height = height;
    else this.#height = Math.max(height * LANDING_LAG / (dt + LANDING_LAG) - dt * SINK, 0);
    this.#speed = rise / dt;
    this.#lastAnchor = anchor;
    this.#lastSole = sole;
  }

  #lose(base: Vec3): void {
    if (this.#lastAnchor) this.#feet = ANKLES.map(() => new SteadiedPoint());
    this.#lastAnchor = undefined;
    this.#place ??= base;
    this.#height = 0;
  }

  #blendLegs(body: Points, hasLegs: boolean, dt: number): void {
    if (hasLegs) {
      this.#legs = LEG_JOINTS.map((joint, i) =>
        body[joint] ?? vec3.add(body[joint - 1]!, vec3.sub(RESTING_LEGS[i], RESTING_LEGS[i - 1]))
      );
    }
    const goal = hasLegs ? 0 : 1, step = dt / REST_SECONDS;
    this.#rest = Math.abs(goal - this.#rest) > step ? this.#rest + Math.sign(goal - this.#rest) * step : goal;
    const share = smoothstep(0, 1, this.#rest), seen = this.#legs ?? RESTING_LEGS;
    LEG_JOINTS.forEach((joint, i) => body[joint] = vec3.lerp(seen[i], RESTING_LEGS[i], share));
  }
}

/** The height of the lower sole over the point between the ankles. */
function soleOf(body: Points): number {
  const heights = ANKLES.map((ankle) =>
    Math.min(body[ankle]![1] - ANKLE_HEIGHT, (body[ankle + 1]?.[1] ?? Infinity) - TOE_HEIGHT)
  );
  return Math.min(...heights) - middle(ANKLES.map((ankle) => body[ankle]!))[1];
}

/** The cosine of the bend of the knee that is more bent. */
function kneeStraightness(points: Points): number {
  const along = (joint: number): Vec3 => vec3.normalize(vec3.sub(points[joint + 1]!, points[joint]!));
  return Math.min(...LEGS.map(([hip, knee]) => vec3.dot(along(hip), along(knee))));
}

export class Grounding {
  readonly #people = new Map<string, GroundedPerson>();
  /** In camera space, and the seconds of evidence for it. */
  #up: Vec3 = vec3.Y;
  #evidence = 0;

  apply(chunk: FrameChunk): FrameChunk {
    const { times, firstBody, ids } = chunk, bodies = chunk.bodies.slice(), floors = new Float32Array(4 * times.length);
    times.forEach((time, frame) => {
      floors.set([0, 1, 0, CAMERA_HEIGHT], 4 * frame);
      for (const [id, { lastSeen }] of this.#people) if (time - lastSeen > MEMORY_SECONDS) this.#people.delete(id);
      for (let body = firstBody[frame]; body < firstBody[frame + 1]; body++) {
        this.#ground(bodies.subarray(BODY_STRIDE * body, BODY_STRIDE * (body + 1)), ids[body], time);
      }
    });
    return { ...chunk, bodies, floors };
  }

  #ground(row: Float32Array, id: string, time: number): void {
    const at = (joint: number): number => BODY_POSITIONS + 4 * joint;
    const points: Points = JOINT_NAMES.map((_, joint) =>
      row[at(joint) + 3] > 0 ? vec3.read(row, at(joint)) : undefined
    );
    if (!points[Joint.spineBase] || !points[Joint.spineShoulder]) return void row.fill(0);
    const person = this.#people.get(id) ?? new GroundedPerson(), dt = Math.max(time - person.lastSeen || 0, 1e-3);
    person.lastSeen = time;
    this.#people.set(id, person);

    const hasLegs = LEGS.every((leg) => leg.slice(0, 3).every((joint) => points[joint]));
    person.smoothDepths(points, dt);
    const stillness = hasLegs ? person.steady(points, dt) : 0;
    this.#learnUp(points, hasLegs, dt * (hasLegs ? 0.05 + stillness : 0.3));
    const level = quat.fromTo(this.#up, vec3.Y);
    person.ground(points, hasLegs, level, dt).forEach((point, joint) => {
      if (!point) return;
      // Joints that were made up here count as tracked, so that the solver follows them.
      const isMadeUp = row[at(joint) + 3] === 0 || (!hasLegs && LEG_JOINTS.includes(joint));
      row.set(point, at(joint));
      if (isMadeUp) row[at(joint) + 3] = TRACKED;
    });
    const head = BODY_ORIENTATIONS + 4 * Joint.head;
    row.set(quat.multiply(level, quat.read(row, head)), head);
  }

  /**
   * From the feet through the centre of mass, or along the trunk of someone who sits. Lying down teaches nothing, and a
   * crouch little: someone about to jump is not balanced, and the tracker tips a crouch toward the camera.
   */
  #learnUp(points: Points, hasLegs: boolean, weight: number): void {
    const base = points[Joint.spineBase]!, top = points[Joint.spineShoulder]!;
    const soles = hasLegs && ANKLES.map((ankle) => middle([points[ankle]!, points[ankle + 1] ?? points[ankle]!]));
    const from = soles ? middle(soles) : base, trunk = vec3.sub(top, base);
    const up = vec3.normalize(vec3.sub(vec3.lerp(base, top, 0.2), from));
    const isStraight = smoothstep(0.8, 0.97, vec3.dot(up, vec3.normalize(trunk)));
    const isStanding = hasLegs ? smoothstep(CROUCHING_KNEE, STANDING_KNEE, kneeStraightness(points)) : 1;
    const share = weight * smoothstep(0.6, 0.8, up[1]) * (0.02 + isStraight * isStanding);
    if (share === 0) return;
    this.#evidence = Math.min(this.#evidence + share, UP_MEMORY);
    this.#up = vec3.normalize(vec3.lerp(this.#up, up, Math.min(share / this.#evidence, 1)));
  }
}
