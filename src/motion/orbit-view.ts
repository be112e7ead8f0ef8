// Where an orbit camera stands for a given state: no time, no input.
import * as z from "zod";
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import { clamp, DEGREE } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import { BODY_BONES } from "../pose/humanoid.ts";

const metres = z.number().min(-1e6).max(1e6);
const component = z.number().min(-1.001).max(1.001);

/** All that is needed to save, restore or publish a camera. Its angles mean what they do in Unity. */
export const cameraSchema = z.strictObject({
  target: z.tuple([metres, metres, metres]).readonly().default([0, 0, 0]).describe(
    "The position of the look-at transform, in metres.",
  ),
  targetRotation: z.tuple([component, component, component, component]).readonly()
    .refine((q) => Math.abs(Math.hypot(...q) - 1) < 0.01, "expected a unit quaternion x, y, z, w")
    .default([0, 0, 0, 1]).describe("The rotation of the look-at transform, which yaw and pitch start from."),
  yaw: z.number().min(-360).max(360).default(180).describe(
    "Degrees about the target, clockwise from above: 0 is behind it, 90 at its left and 180 in front.",
  ),
  pitch: z.number().min(-90).max(90).default(8).describe("Degrees above the target: 90 looks straight down."),
  distance: z.number().min(0.01).max(1e4).default(4).describe("Metres from the point looked at."),
  height: metres.default(0.9).describe("Metres by which the point looked at is above the target."),
  pan: z.tuple([metres, metres]).readonly().default([0, 0]).describe("Metres to the picture's right and up."),
  focalLength: z.number().min(8).max(400).default(35).describe("Millimetres, on a frame 24 mm high."),
  follow: z.strictObject({
    bone: z.enum(BODY_BONES),
    person: z.string().min(1).max(64).optional().describe("A person's id. Without it, the first in view."),
    turn: z.boolean().default(false).describe("Also turn as the person does."),
  }).nullable().default(null).describe("A bone that takes the target's place while its person is in view."),
});

export type CameraState = z.output<typeof cameraSchema>;

/** Everything within `radius` metres of the segment between two points. */
export interface Capsule {
  readonly from: Vec3;
  readonly to: Vec3;
  readonly radius: number;
}

export interface CameraView {
  /** glTF space, metres. */
  readonly position: Vec3;
  /** As for a glTF camera, which looks along its −Z with +Y up. */
  readonly rotation: Quat;
  readonly lookAt: Vec3;
  /** Degrees from the bottom of the picture to its top. */
  readonly fieldOfView: number;
  /** Degrees of pitch added to stay above the floor. */
  readonly lifted: number;
  /** Metres of distance added to stay outside the obstacles. */
  readonly pushed: number;
}

/** Metres kept between the camera and the floor or an obstacle: room for the near plane's corners. */
const CLEARANCE = 0.08;
/** The height of a full-frame sensor, to which focal lengths refer. */
export const FRAME_HEIGHT_MM = 24;

export const fieldOfView = (focalLength: number): number => 2 * Math.atan(FRAME_HEIGHT_MM / 2 / focalLength) / DEGREE;

/** How far inside the capsule's clearance the point is; negative outside. */
function depthIn({ from, to, radius }: Capsule, point: Vec3): number {
  const axis = vec3.sub(to, from);
  const along = clamp(vec3.dot(vec3.sub(point, from), axis) / (vec3.dot(axis, axis) || 1), 0, 1);
  return radius + CLEARANCE - vec3.distance(point, vec3.lerp(from, to, along));
}

/** `back`, a unit vector from the point looked at, raised just enough to end above the floor. */
function aboveFloor(back: Vec3, up: Vec3, lookAtHeight: number, distance: number): Vec3 {
  const lowest = (CLEARANCE - lookAtHeight) / distance;
  if (back[1] >= lowest) return back;
  // From straight below, only the picture's up says which side the camera came from.
  const side = vec3.normalize(vec3.reject(back[1] > -0.999999 ? back : up, vec3.Y));
  return vec3.add(vec3.scale(side, Math.sqrt(1 - lowest * lowest)), [0, lowest, 0]);
}

/**
 * In Unity's terms, position = target · Ry(yaw) · Rx(pitch) · (0, 0, −distance). glTF's X is the opposite of Unity's,
 * which reverses the yaw. The rotation is built from the same angles and never from an up vector, so the poles are
 * ordinary places. The floor (y = 0) raises the camera and obstacles move it back; it goes on looking at the same point.
 */
export function cameraView(state: CameraState, obstacles: readonly Capsule[] = []): CameraView {
  const rotation = quat.multiply(
    quat.normalize(state.targetRotation),
    quat.fromAxisAngle(vec3.Y, -state.yaw * DEGREE),
    quat.fromAxisAngle(vec3.X, state.pitch * DEGREE),
    quat.HALF_TURN_Y,
  );
  const [x, y, z] = vec3.add(state.target, quat.rotate(rotation, [...state.pan, 0]));
  const lookAt: Vec3 = [x, Math.max(y + state.height, CLEARANCE), z];
  const wanted = quat.rotate(rotation, vec3.Z), up = quat.rotate(rotation, vec3.Y);

  for (let distance = state.distance;;) {
    const back = aboveFloor(wanted, up, lookAt[1], distance);
    const position = vec3.add(lookAt, vec3.scale(back, distance));
    const depth = obstacles.reduce((deepest, capsule) => Math.max(deepest, depthIn(capsule, position)), 0);
    if (depth > 0 && depth < Infinity) {
      // No shorter step can leave the capsule. The minimum step gets the camera along a surface that it grazes.
      distance += Math.max(depth, distance / 2000);
      continue;
    }
    return {
      position,
      rotation: quat.multiply(quat.fromTo(wanted, back), rotation),
      lookAt,
      fieldOfView: fieldOfView(state.focalLength),
      lifted: vec3.angle(wanted, back) / DEGREE,
      pushed: distance - state.distance,
    };
  }
}
