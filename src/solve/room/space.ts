import * as quat from "../../math/quat.ts";
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { SensorPose } from "./options.ts";

const STRAIGHT_DOWN = Math.cos(5 * DEGREE);

/** From camera space to room space. */
export class RoomSpace {
  /** The floor's normal, in camera space. */
  readonly up: Vec3;
  /** Where the camera's axes and its origin are in the room. */
  readonly #axes: readonly Vec3[];
  readonly #origin: Vec3;

  constructor(readonly plane: Float64Array, readonly sensorPose: SensorPose | undefined) {
    const { position: [x, y, z] = vec3.ZERO, yaw = 0 } = sensorPose ?? {};
    this.up = vec3.read(plane);
    // Ahead is where the sensor looks or, if that is straight down, the top of its picture.
    const level = quat.invert(quat.fromYZ(this.up, Math.abs(this.up[2]) < STRAIGHT_DOWN ? vec3.Z : vec3.Y));
    const rotation = quat.multiply(quat.fromAxisAngle(vec3.Y, yaw * DEGREE), level);
    this.#axes = [vec3.X, vec3.Y, vec3.Z].map((axis) => quat.rotate(rotation, axis));
    this.#origin = [x, y || plane[3], z];
  }

  direction([x, y, z]: Vec3): Vec3 {
    const [a, b, c] = this.#axes;
    return [a[0] * x + b[0] * y + c[0] * z, a[1] * x + b[1] * y + c[1] * z, a[2] * x + b[2] * y + c[2] * z];
  }

  point(point: Vec3): Vec3 {
    return vec3.add(this.direction(point), this.#origin);
  }

  /** A copy of a row of joints, each x, y, z and a confidence. */
  joints(row: Float32Array): Float32Array {
    const [a, b, c] = this.#axes, origin = this.#origin, placed = row.slice();
    for (let at = 0; at < row.length; at += 4) {
      const x = row[at], y = row[at + 1], z = row[at + 2];
      for (let k = 0; k < 3; k++) placed[at + k] = origin[k] + a[k] * x + b[k] * y + c[k] * z;
    }
    return placed;
  }
}
