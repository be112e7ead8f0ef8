// A Kinect v2 in software: known poses in, frames in the sensor's own conventions out.
import * as z from "zod";
import { parseOrRefuse } from "../../errors.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { DEGREE, smoothstep } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { SIDES } from "../../pose/humanoid.ts";
import { BODY_SLOTS, type Kinect2Body, type Kinect2Frame, type Kinect2Joint, SENSOR_RATE } from "../frame.ts";
import { HandState, Joint, JOINT_NAMES, JOINT_PARENTS } from "../joints.ts";
import { BodyNoise, type MeasuredJoints, measureExactly, Random } from "./noise.ts";
import { type BodyPose, JOINT_BONES, jointOn, jointPositions, rotationX, rotationZ } from "./pose.ts";

export const sensorOptionsSchema = z.strictObject({
  seed: z.int().default(1).describe("The same seed gives the same noise."),
  noise: z.number().min(0).max(4).default(0).describe("0 is a perfect sensor, 1 is like real recordings."),
  occlusion: z.number().min(0).max(0.9).default(0).describe("The share of time for which each limb is not tracked."),
  pitch: z.number().min(-60).max(60).default(0).describe("Degrees by which the sensor looks down."),
  roll: z.number().min(-45).max(45).default(0).describe("Degrees by which the sensor's left side is raised."),
  height: z.number().min(0.1).max(5).default(1).describe("Metres from the floor to the sensor."),
  distance: z.number().min(0).max(8).default(2.6).describe("Metres along +Z from the origin to the sensor."),
  plane: z.boolean().default(true).describe("Report the floor plane."),
  orientations: z.boolean().default(true).describe("Report joint quaternions."),
});

export type SensorOptions = z.input<typeof sensorOptionsSchema>;

/** A pose with the id and slot that the sensor is to report it under. */
type SimulatedBody = BodyPose & { readonly id?: string; readonly slot?: number };

/** Neighbouring ids of this size are one and the same double, as real ones are. */
const FIRST_ID = 72057594037928241n;
export const simulatedId = (performer: number): string => String(FIRST_ID + BigInt(performer));

/** The tangents of half the fields of view, across and up. */
const DEPTH_VIEW = [0.708, 0.577];
const COLOR_VIEW = [0.902, 0.507];

const NO_ORIENTATION: Quat = [0, 0, 0, 0];

/** Where each joint's local +Z points in the T-pose. Its +Y runs along the bone that ends there. */
const REST_Z: readonly (Vec3 | undefined)[] = JOINT_NAMES.map((name) => {
  if (/^(head|foot|handTip|thumb)/.test(name)) return undefined;
  if (/^(knee|ankle)/.test(name)) return name.endsWith("Left") ? vec3.X : vec3.scale(vec3.X, -1);
  return name.startsWith("elbow") ? vec3.Y : vec3.Z;
});

/** Joints whose roll the sensor takes from a bend: the three joints of the limb, and the sign of +Z on its normal. */
const HINGES = new Map(SIDES.flatMap((side) => {
  const [arm, leg] = [["shoulder", "elbow", "wrist"], ["hip", "knee", "ankle"]]
    .map((limb) => limb.map((name) => Joint[jointOn(side, name)]));
  const sign = side === "left" ? 1 : -1;
  return [[arm[1], { limb: arm, sign: -sign }], [leg[1], { limb: leg, sign }], [leg[2], { limb: leg, sign }]];
}));

/** A joint's quaternion in world space, rebuilt from the measured positions as the sensor does it. */
function orientationOf(joint: number, pose: BodyPose, { positions, rolls }: MeasuredJoints): Quat {
  const restZ = REST_Z[joint];
  if (!restZ) return NO_ORIENTATION;
  const between = (from: number, to: number): Vec3 => vec3.normalize(vec3.sub(positions[to], positions[from]));
  const y = joint === Joint.spineBase ? between(joint, Joint.spineMid) : between(JOINT_PARENTS[joint], joint);
  // The forearm's roll shows only in the hand.
  const bone = JOINT_BONES[joint === Joint.wristLeft || joint === Joint.wristRight ? joint + 1 : joint];
  let zAxis = quat.rotate(quat.fromAxisAngle(y, rolls[joint]), quat.rotate(pose.rotations[bone], restZ));

  const hinge = HINGES.get(joint);
  if (joint === Joint.spineBase) zAxis = vec3.cross(between(Joint.hipRight, Joint.hipLeft), y);
  else if (hinge) {
    const upper = between(hinge.limb[0], hinge.limb[1]), lower = between(hinge.limb[1], hinge.limb[2]);
    const normal = vec3.scale(vec3.normalize(vec3.cross(upper, lower)), hinge.sign);
    zAxis = vec3.lerp(zAxis, normal, smoothstep(10 * DEGREE, 30 * DEGREE, vec3.angle(upper, lower)));
  }
  return quat.fromYZ(y, zAxis);
}

/** Stands on the +Z axis and looks toward the origin, so that a performer who faces +Z faces it. */
export class VirtualSensor {
  /** The true floor in camera space, whether or not frames report it. */
  readonly plane: readonly [x: number, y: number, z: number, w: number];
  readonly #settings: z.output<typeof sensorOptionsSchema>;
  readonly #toCamera: Quat;
  readonly #random: Random;
  readonly #noiseBySlot: BodyNoise[] = [];
  #lastTime: number | undefined;

  constructor(options: SensorOptions = {}) {
    this.#settings = parseOrRefuse(sensorOptionsSchema, options, "invalid-option", "simulator option");
    const { pitch, roll, height, seed } = this.#settings;
    this.#toCamera = quat.invert(quat.multiply(quat.HALF_TURN_Y, rotationX(pitch), rotationZ(roll)));
    this.#random = new Random(seed);
    this.plane = [...quat.rotate(this.#toCamera, vec3.Y), height];
  }

  /** A point of the world in camera space. */
  toCamera(point: Vec3): Vec3 {
    return quat.rotate(this.#toCamera, vec3.sub(point, [0, this.#settings.height, this.#settings.distance]));
  }

  /** The frame at `time` seconds. Noise carries over from call to call, so times should rise. */
  sense(performers: readonly SimulatedBody[], time: number): Kinect2Frame {
    const seconds = Math.max(0, time - (this.#lastTime ?? time - 1 / SENSOR_RATE));
    this.#lastTime = time;
    const bodies = Array.from({ length: BODY_SLOTS }, (_, bodyIndex): Kinect2Body => ({ bodyIndex, tracked: false }));
    performers.forEach((performer, i) => {
      const slot = performer.slot ?? i;
      bodies[slot] = this.#senseBody(performer, performer.id ?? simulatedId(i), slot, seconds);
    });
    const [x, y, z, w] = this.plane.map(toFloat32);
    return this.#settings.plane ? { time, bodies, floorClipPlane: { x, y, z, w } } : { time, bodies };
  }

  #senseBody(pose: BodyPose, trackingId: string, bodyIndex: number, seconds: number): Kinect2Body {
    const { noise, occlusion, orientations } = this.#settings;
    const truth = jointPositions(pose);
    const measured = noise === 0 && occlusion === 0
      ? measureExactly(truth)
      : (this.#noiseBySlot[bodyIndex] ??= new BodyNoise(this.#random, noise, occlusion)).measure(truth, seconds);
    const { positions, states, signs } = measured;
    const joints = states.map((state, j) => {
      if (state === 0) return kinect2Joint(j, state, vec3.ZERO, NO_ORIENTATION);
      const world = orientations ? orientationOf(j, pose, measured) : NO_ORIENTATION;
      const q = quat.multiply(this.#toCamera, world), sign = signs[j];
      return kinect2Joint(j, state, this.toCamera(positions[j]), [sign * q[0], sign * q[1], sign * q[2], sign * q[3]]);
    });
    const [leftHandState, rightHandState] = [Joint.handLeft, Joint.handRight]
      .map((hand, side) => [HandState.notTracked, HandState.unknown, pose.hands[side]][states[hand]]);
    return { bodyIndex, tracked: true, trackingId, leftHandState, rightHandState, joints };
  }
}

/** The sensor's numbers are float32. Adding 0 turns −0 into 0, as JSON would. */
const toFloat32 = (value: number): number => Math.fround(value) + 0;

function kinect2Joint(jointType: number, trackingState: number, [x, y, z]: Vec3, q: Quat): Kinect2Joint {
  const inPicture = (offset: number, view: number): number => z > 0 ? toFloat32(0.5 + offset / (2 * view * z)) : 0;
  return {
    depthX: inPicture(x, DEPTH_VIEW[0]),
    depthY: inPicture(-y, DEPTH_VIEW[1]),
    colorX: inPicture(x, COLOR_VIEW[0]),
    colorY: inPicture(-y, COLOR_VIEW[1]),
    cameraX: toFloat32(x),
    cameraY: toFloat32(y),
    cameraZ: toFloat32(z),
    orientationX: toFloat32(q[0]),
    orientationY: toFloat32(q[1]),
    orientationZ: toFloat32(q[2]),
    orientationW: toFloat32(q[3]),
    jointType,
    trackingState,
  };
}
