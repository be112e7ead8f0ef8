// A body in a sensor's own joints, axes and confidence, and the solver's row that its table makes of it.
import { BODY_ORIENTATIONS, BODY_POSITIONS, BODY_STRIDE } from "../../kernels/body-layout.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { isSeen, positionIn, setJoint, setOrientation } from "../body-row.ts";
import type { SensedBody } from "../frame.ts";
import { Joint, JOINT_NAMES, JOINT_PARENTS, type JointName } from "../joints.ts";
import type { Blend, Sensor } from "./sensor.ts";

/** From the neck joint to the head's, over the length of the spine. */
const HEAD_LENGTH = 0.25;
/** A tracker that sees no depth makes up what it cannot see. Below this share of its confidence, it may have. */
const HIDDEN = 0.5;
const LIMB_JOINT = /^(elbow|wrist|pinky|index|thumb|knee|ankle|heel|foot)/;
/** The cosine of the furthest that a quaternion may point a bone from where its joints have it. */
const AGREEING_COSINE = 0.8;

/** A blend, with its joints as indices among the sensor's own. */
type Terms = readonly (readonly [joint: number, weight: number])[];

const termsOf = ({ joints }: Sensor, blend: Blend): Terms =>
  Object.entries(blend).map(([name, weight]) => [joints.indexOf(name), weight!]);

const compiled = new WeakMap<Sensor, readonly (Terms | undefined)[]>();

/** Per joint of the solver, if the sensor has anything for it. */
function sourcesOf(sensor: Sensor): readonly (Terms | undefined)[] {
  const source = (name: JointName): Terms | undefined => {
    const blend = sensor.blends?.[name] ?? (sensor.joints.includes(name) ? { [name]: 1 } : undefined);
    return blend && termsOf(sensor, blend);
  };
  return compiled.get(sensor) ?? compiled.set(sensor, JOINT_NAMES.map(source)).get(sensor)!;
}

const sum = (terms: Terms, points: readonly (Vec3 | undefined)[]): Vec3 | undefined =>
  terms.every(([joint]) => points[joint])
    ? terms.map(([joint, weight]) => vec3.scale(points[joint]!, weight)).reduce(vec3.add)
    : undefined;

export class OwnBody {
  /** The picture's width over its height, where that is known. */
  aspect: number | undefined;
  /** In camera space, and the file's unit. */
  readonly #positions: (Vec3 | undefined)[] = [];
  readonly #confidences: number[] = [];
  readonly #orientations: (Quat | undefined)[] = [];
  readonly #picture: (Vec3 | undefined)[] = [];

  constructor(readonly sensor: Sensor) {}

  /** `confidence` is on the sensor's own scale. A position with NaN in it, or all zero, is none. */
  setJoint(joint: number, position: Vec3, confidence: number = this.sensor.maxConfidence): void {
    if (!position.every(Number.isFinite) || position.every((value) => value === 0)) return;
    const { axes, seesDepth } = this.sensor, at = vec3.read(position.map((value, axis) => value * axes[axis]));
    // Hips at the origin would count as lost.
    this.#positions[joint] = seesDepth ? at : vec3.add(at, vec3.Z);
    this.#confidences[joint] = confidence;
  }

  /** In the sensor's own axes, with w last or first. */
  setOrientation(joint: number, orientation: Quat): void {
    if (Math.abs(Math.hypot(...orientation) - 1) < 0.1) this.#orientations[joint] = quat.normalize(orientation);
  }

  /** Where the joint is in the picture, as shares of its width from the left and of its height from the top. */
  setInPicture(joint: number, u: number, v: number): void {
    if (Number.isFinite(u + v)) this.#picture[joint] = [u, v, 0];
  }

  /** Undefined if no joint has a position. */
  finish(id: string, slot: number): SensedBody | undefined {
    const { sensor } = this, row = new Float32Array(BODY_STRIDE), sources = sourcesOf(sensor);
    // A recorder that has no visibility to give may write 0 for every landmark.
    if (!sensor.seesDepth && !this.#confidences.some((value) => value > 0)) {
      this.#confidences.fill(sensor.maxConfidence);
    }
    const confidences = sensor.joints.map((_, joint) => this.#confidence(joint));
    const confidenceOf = (terms: Terms): number => Math.min(...terms.map(([joint]) => confidences[joint]));
    let missing = 0;
    sources.forEach((terms, joint) => {
      const at = terms && sum(terms, this.#positions);
      if (at) setJoint(row, joint, ...at, 2 * confidenceOf(terms));
      // A head that is made from the face is no gap.
      else if (terms || joint !== Joint.head) missing |= 1 << joint;
    });
    this.#orientBones(row);
    if (sensor.face) {
      const [left, ahead] = [sensor.face.left, sensor.face.ahead].map((blend) => termsOf(sensor, blend));
      const confidence = confidenceOf([...left, ...ahead]);
      turnHead(row, sum(left, this.#positions), sum(ahead, this.#positions), confidence);
    }
    if (row.every((value) => value === 0)) return undefined;
    const picture = sensor.seesDepth ? undefined : sources.map((terms) => terms && sum(terms, this.#picture));
    return { id, slot, row, missing, sensor: sensor.name, unplaced: picture && { picture, aspect: this.aspect } };
  }

  /** A limb is out of view if it is hidden and outside the picture, or if the other side's is hidden too. */
  #confidence(joint: number): number {
    const { sensor } = this, name = sensor.joints[joint];
    if (!this.#positions[joint]) return 0;
    const isHidden = (each: number): boolean => this.#confidences[each] < HIDDEN * sensor.maxConfidence;
    if (!sensor.seesDepth && isHidden(joint) && LIMB_JOINT.test(name)) {
      const opposite = sensor.joints.indexOf(name.replace(/Left|Right/, (side) => side === "Left" ? "Right" : "Left"));
      if (isHidden(opposite) || this.#picture[joint]?.some((share) => share < 0 || share > 1)) return 0;
    }
    return sensor.confidence(this.#confidences[joint]);
  }

  /** Files have w first or last and seldom say which, so the order is that in which more bones agree. */
  #orientBones(row: Float32Array): void {
    if (this.#orientations.length === 0) return;
    const wLast = this.#agreeingBones(row, (q) => q), wFirst = this.#agreeingBones(row, ([w, x, y, z]) => [x, y, z, w]);
    for (const [joint, orientation] of wFirst.length > wLast.length ? wFirst : wLast) {
      setOrientation(row, joint, ...orientation);
    }
  }

  /** The solver's quaternion for each bone that the sensor's quaternion points the way its joints do. */
  #agreeingBones(row: Float32Array, inOrder: (written: Quat) => Quat): [joint: number, orientation: Quat][] {
    const { bones = {}, joints, axes } = this.sensor;
    return Object.entries(bones).flatMap(([name, [own, y, z]]): [number, Quat][] => {
      const joint = Joint[name as JointName], written = this.#orientations[joints.indexOf(own)];
      if (!written || !isSeen(row, joint)) return [];
      const [along, front] = [y, z].map((axis) =>
        vec3.read(quat.rotate(inOrder(written), axis).map((value, i) => value * axes[i]))
      );
      const [from, to] = joint === Joint.spineBase ? [joint, Joint.spineMid] : [JOINT_PARENTS[joint], joint];
      const bone = vec3.normalize(vec3.sub(positionIn(row, to), positionIn(row, from)));
      return vec3.dot(along, bone) > AGREEING_COSINE ? [[joint, quat.fromYZ(along, front)]] : [];
    });
  }
}

/** Puts the head joint over the neck as the face is tilted, with a quaternion whose +Z is where it looks. */
function turnHead(row: Float32Array, left: Vec3 | undefined, ahead: Vec3 | undefined, confidence: number): void {
  const head = BODY_POSITIONS + 4 * Joint.head, normal = left && ahead && vec3.normalize(vec3.cross(ahead, left));
  row.fill(0, head, head + 4).fill(0, BODY_ORIENTATIONS + 4 * Joint.head, BODY_ORIENTATIONS + 4 * Joint.head + 4);
  const needed = [Joint.spineBase, Joint.spineShoulder, Joint.neck];
  if (!normal || needed.some((joint) => !isSeen(row, joint)) || vec3.length(normal) === 0) return;
  const [base, top, neck] = needed.map((joint) => positionIn(row, joint));
  // In a mirror image the cross product points down the neck.
  const up = vec3.dot(normal, vec3.sub(neck, top)) < 0 ? vec3.scale(normal, -1) : normal;
  const at = vec3.add(neck, vec3.scale(up, HEAD_LENGTH * vec3.distance(base, top)));
  if (setJoint(row, Joint.head, ...at, 2 * confidence)) setOrientation(row, Joint.head, ...quat.fromYZ(up, ahead!));
}
