// Which way a path's traveller faces. The answer does not depend on earlier frames.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { writeAngles } from "../mover.ts";
import type { ArcLengthTable } from "./arc-length-table.ts";
import { RollingFrames } from "./rolling-frames.ts";
import type { Path } from "./schema.ts";

/** A direction with less than this share across the floor is vertical: its heading would be rounding noise. */
const VERTICAL = 1e-6;
/** Metres. A point ahead that is nearer than this gives no direction. */
const MIN_LOOK_AHEAD = 1e-6;

/** The rotation that takes each axis to +Z. */
const TO_FORWARD: Readonly<Record<Path["forward"], Quat>> = {
  "+z": quat.IDENTITY,
  "-z": quat.HALF_TURN_Y,
  "+x": quat.fromTo(vec3.X, vec3.Z),
  "-x": quat.fromTo(vec3.Z, vec3.X),
  "+y": quat.fromTo(vec3.Y, vec3.Z),
  "-y": quat.fromTo(vec3.Z, vec3.Y),
};

export type FacingSettings = Pick<Path, "facing" | "forward" | "lookAhead" | "curve" | "closed">;

const rotation = new Float64Array(4);

/** Yaw, then pitch, so that +X stays level. Straight up or down, the yaw is `otherwise`. */
export function uprightFacing([x, y, z]: Vec3, otherwise = 0): Quat {
  const level = Math.hypot(x, z);
  writeAngles(level > VERTICAL * Math.abs(y) ? Math.atan2(x, z) : otherwise, Math.atan2(y, level), 0, rotation);
  return quat.read(rotation);
}

export class Facing {
  readonly #path: FacingSettings;
  readonly #table: ArcLengthTable;
  readonly #startRotation: Quat;
  /** Radians: the heading kept while going straight up or down. */
  readonly #startYaw: number;
  #frames: RollingFrames | undefined;
  readonly #direction = new Float64Array(3);
  readonly #end = new Float64Array(3);

  constructor(path: FacingSettings, table: ArcLengthTable, startRotation: Quat) {
    this.#path = path;
    this.#table = table;
    this.#startRotation = startRotation;
    const [x, , z] = quat.rotate(quat.multiply(startRotation, quat.invert(TO_FORWARD[path.forward])), vec3.Z);
    this.#startYaw = Math.hypot(x, z) > VERTICAL ? Math.atan2(x, z) : 0;
  }

  /**
   * `position` is the point at `u`, and `sign` is 1 on the way out and −1 on the way back. `turn` is the share of an
   * about-turn at the end ahead that is done, up to 0.5, or minus the share of one at the end behind that is left.
   */
  write(u: number, sign: number, turn: number, position: Float64Array, out: Float64Array): void {
    const { facing, forward } = this.#path;
    if (facing === "fixed" || this.#table.length === 0) return out.set(this.#startRotation);
    if (facing === "roll") return out.set(quat.multiply(this.#rolled(u, sign, turn, position), TO_FORWARD[forward]));
    const about = turn === 0 ? 0 : turn * this.#aboutTurn(turn > 0 ? sign : -sign);
    this.#writeUpright(this.#aim(u, sign, position) + about, 1 - 2 * Math.abs(turn), out);
  }

  /** Whether the curve's tangent says all, outside an about-turn. */
  get followsTangent(): boolean {
    const { facing, lookAhead } = this.#path;
    return facing === "fixed" || facing !== "roll" && lookAhead === 0;
  }

  /** `write` for a facing that `followsTangent`. */
  writeAlong(tangent: Vec3, sign: number, out: Float64Array): void {
    if (this.#path.facing === "fixed") return out.set(this.#startRotation);
    this.#direction.set(vec3.scale(tangent, sign));
    this.#writeUpright(this.#yaw(), 1, out);
  }

  /** Pitches by `share` of the direction's slope, if the facing does at all. */
  #writeUpright(yaw: number, share: number, out: Float64Array): void {
    const { facing, forward } = this.#path, direction = this.#direction;
    const pitch = facing === "path" ? Math.atan2(direction[1], Math.hypot(direction[0], direction[2])) : 0;
    writeAngles(yaw, pitch * share, 0, out);
    if (forward !== "+z") out.set(quat.multiply(quat.read(out), TO_FORWARD[forward]));
  }

  /** An about-turn is made about the traveller's own up, from the path's own direction. */
  #rolled(u: number, sign: number, turn: number, position: Float64Array): Quat {
    this.#frames ??= new RollingFrames(this.#table, this.#path.closed, (first) => uprightFacing(first, this.#startYaw));
    const onward = (): Vec3 => vec3.scale(vec3.normalize(vec3.read(this.#direction)), sign);
    this.#aim(u, sign, position);
    const ahead = onward();
    this.#table.writeDirection(u, sign, this.#direction);
    const frame = this.#frames.at(u, vec3.lerp(ahead, onward(), 2 * Math.abs(turn)));
    return quat.multiply(frame, quat.fromAxisAngle(vec3.Y, Math.PI * (turn + Number(sign < 0))));
  }

  /** Sets the direction, and gives its yaw. */
  #aim(u: number, sign: number, position: Float64Array): number {
    if (this.#path.lookAhead === 0 || !this.#aimAhead(u, sign, position)) {
      this.#table.writeDirection(u, sign, this.#direction);
    }
    return this.#yaw();
  }

  #yaw(): number {
    const direction = this.#direction, level = Math.sqrt(direction[0] ** 2 + direction[2] ** 2);
    return level > VERTICAL * Math.abs(direction[1]) ? Math.atan2(direction[0], direction[2]) : this.#startYaw;
  }

  /** Radians to the left from arriving at an end, going by `sign`, to leaving it. Looking ahead makes it other than π. */
  #aboutTurn(sign: number): number {
    const u = sign > 0 ? this.#table.legCount : 0, end = this.#end;
    this.#table.writePoint(u, end);
    return (this.#aim(u, -sign, end) - this.#aim(u, sign, end) + 2 * Math.PI) % (2 * Math.PI);
  }

  #aimAhead(u: number, sign: number, position: Float64Array): boolean {
    const { curve, closed, lookAhead } = this.#path, table = this.#table, direction = this.#direction;
    // DOTween looks ahead by a share of its parameter, not of its length.
    const byParameter = curve === "dotween", whole = byParameter ? table.knots[table.knots.length - 1] : table.length;
    const ahead = (byParameter ? table.parameterAt(u) : table.distanceAt(u)) + sign * lookAhead * whole;
    const target = closed ? (ahead + whole) % whole : Math.max(ahead, 0);
    table.writePoint(byParameter ? table.uAtParameter(target) : table.uAtDistance(target), direction);
    for (let axis = 0; axis < 3; axis++) direction[axis] -= position[axis];
    return direction[0] ** 2 + direction[1] ** 2 + direction[2] ** 2 > MIN_LOOK_AHEAD ** 2;
  }
}
