// A body that is filled in joint by joint, from a line's cells.
import { BODY_HANDS, BODY_STRIDE } from "../../kernels/body-layout.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { ALL_JOINTS, setJoint, setOrientation } from "../body-row.ts";
import { type SensedBody, SLOT_ID_PREFIX } from "../frame.ts";
import { OwnBody } from "../sensors/own-body.ts";
import type { Cells } from "./cells.ts";
import { asShares, setFromPicture } from "./image-landmarks.ts";
import type { BodySource, JointColumns, TablePlan } from "./table-plan.ts";

export interface BodyBuilder {
  /** `joint` is an index among the sensor's own. */
  setJoint(joint: number, cells: Cells, columns: JointColumns): void;
  setHands(left: number, right: number): void;
  /** Undefined if no joint has a position: that is how tables say that nobody is there. */
  finish(id: string | undefined, slot?: number, pictureSize?: readonly number[]): SensedBody | undefined;
}

class Kinect2Builder implements BodyBuilder {
  readonly #row = new Float32Array(BODY_STRIDE);
  #missing = ALL_JOINTS;
  #isSeen = false;

  setJoint(joint: number, cells: Cells, columns: JointColumns): void {
    const x = cells.number(columns.x), y = cells.number(columns.y), z = cells.number(columns.z);
    const state = cells.flag(columns.inferred) ? 1 : cells.trackingState(columns.state);
    if (state === 0 || !Number.isNaN(x + y + z)) this.#missing &= ~(1 << joint);
    if (state === 0 || !setJoint(this.#row, joint, x, y, z, state)) return;
    this.#isSeen = true;
    if (columns.qw === undefined) return;
    const { qx, qy, qz, qw } = columns;
    setOrientation(this.#row, joint, cells.number(qx), cells.number(qy), cells.number(qz), cells.number(qw));
  }

  setHands(left: number, right: number): void {
    this.#row.set([left, right], BODY_HANDS);
  }

  finish(id: string | undefined, slot = 0): SensedBody | undefined {
    return this.#isSeen ? { id: id ?? SLOT_ID_PREFIX + slot, slot, row: this.#row, missing: this.#missing } : undefined;
  }
}

/** Stands for the position of a lost joint whose layout leaves it out, so that it is not counted as a gap. */
const ANYWHERE: Vec3 = [0, 0, 1];

class OtherSensorBuilder implements BodyBuilder {
  readonly #source: BodySource;
  readonly #body: OwnBody;
  readonly #positions: Vec3[] = [];
  readonly #confidences: (number | undefined)[] = [];
  readonly #picture: Vec3[] = [];

  constructor(source: BodySource) {
    this.#source = source;
    this.#body = new OwnBody(source.sensor);
  }

  setJoint(joint: number, cells: Cells, columns: JointColumns): void {
    const { sensor, isImage } = this.#source;
    const [x, y, z, u, v] = [columns.x, columns.y, columns.z, columns.u, columns.v].map((at) => cells.number(at));
    const confidence = cells.flag(columns.inferred) ? 1 : cells.confidence(columns.state, sensor);
    const hasPosition = !Number.isNaN(x + y + z) && (x !== 0 || y !== 0 || z !== 0);
    this.#confidences[joint] = confidence;
    if (hasPosition) (isImage ? this.#picture : this.#positions)[joint] = [x, y, z];
    else if (confidence === 0 && sensor.seesDepth) this.#positions[joint] = ANYWHERE;
    if (!isImage && !Number.isNaN(u + v)) this.#picture[joint] = [u, v, 0];
    const [qx, qy, qz, qw] = [columns.qx, columns.qy, columns.qz, columns.qw].map((at) => cells.number(at));
    this.#body.setOrientation(joint, [qx, qy, qz, qw]);
  }

  /** These sensors have no hand states. */
  setHands(): void {}

  finish(id: string | undefined, slot = 0, [width, height]: readonly number[] = []): SensedBody | undefined {
    const body = this.#body, picture = asShares(this.#picture, width, height);
    const { sensor, axes = sensor.axes, isImage, aspect } = this.#source;
    body.aspect = width > 0 && height > 0 ? width / height : aspect;
    if (isImage) setFromPicture(body, picture, this.#confidences, body.aspect ?? 1);
    else picture.forEach(([u, v], joint) => body.setInPicture(joint, u, v));
    this.#positions.forEach((position, joint) => {
      const own = vec3.read(position.map((value, axis) => value * axes[axis] * sensor.axes[axis]));
      body.setJoint(joint, own, this.#confidences[joint]);
    });
    return body.finish(id ?? SLOT_ID_PREFIX + slot, slot);
  }
}

export const bodyBuilder = (source: BodySource): BodyBuilder =>
  source.sensor.name === "kinect2" ? new Kinect2Builder() : new OtherSensorBuilder(source);

export function bodyFromCells(cells: Cells, plan: BodySource & Pick<TablePlan, "joints">): BodyBuilder {
  const body = bodyBuilder(plan), { joints } = plan;
  for (let joint = 0; joint < joints.length; joint++) if (joints[joint]) body.setJoint(joint, cells, joints[joint]!);
  return body;
}
