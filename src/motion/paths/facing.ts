// Which way a path's traveller faces. Up is always +Y, so the answer does not depend on earlier frames.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import { writeAngles } from "../mover.ts";
import type { Stand } from "./knots.ts";
import type { ArcLengthTable } from "./arc-length-table.ts";
import type { Path } from "./schema.ts";

/** A direction with less than this share across the floor is vertical: its heading would be rounding noise. */
export const VERTICAL = 1e-6;
/** Metres. A point ahead that is nearer than this gives no direction. */
const NEAREST_TARGET = 1e-6;

/** The turn that takes each axis to +Z. */
const TO_FORWARD: Readonly<Record<Path["forward"], Quat>> = {
  "+z": quat.IDENTITY,
  "-z": quat.HALF_TURN_Y,
  "+x": quat.fromTo(vec3.X, vec3.Z),
  "-x": quat.fromTo(vec3.Z, vec3.X),
  "+y": quat.fromTo(vec3.Y, vec3.Z),
  "-y": quat.fromTo(vec3.Z, vec3.Y),
};

export class Facing {
  readonly #path: Path;
  readonly #ruler: ArcLengthTable;
  readonly #standing: Quat;
  /** Radians: the heading kept while going straight up or down. */
  readonly #standingYaw: number;
  readonly #direction = new Float64Array(3);
  readonly #end = new Float64Array(3);

  constructor(path: Path, ruler: ArcLengthTable, stand: Stand) {
    this.#path = path;
    this.#ruler = ruler;
    this.#standing = stand.rotation;
    const [x, , z] = quat.rotate(quat.multiply(stand.rotation, quat.invert(TO_FORWARD[path.forward])), vec3.Z);
    this.#standingYaw = Math.hypot(x, z) > VERTICAL ? Math.atan2(x, z) : 0;
  }

  /**
   * `position` is the point at `place`, and `sign` is 1 on the way out and −1 on the way back. `turn` is the share of an
   * about-turn at the end ahead that is done, up to 0.5, or minus the share of one at the end behind that is left.
   */
  write(place: number, sign: number, turn: number, position: Float64Array, out: Float64Array): void {
    const { facing, forward } = this.#path, direction = this.#direction;
    if (facing === "fixed" || this.#ruler.length === 0) return out.set(this.#standing);
    const about = turn === 0 ? 0 : turn * this.#aboutTurn(turn > 0 ? sign : -sign);
    const yaw = this.#aim(place, sign, position) + about;
    const pitch = facing === "path" ? Math.atan2(direction[1], Math.hypot(direction[0], direction[2])) : 0;
    writeAngles(yaw, pitch * (1 - 2 * Math.abs(turn)), 0, out);
    if (forward !== "+z") out.set(quat.multiply(quat.read(out), TO_FORWARD[forward]));
  }

  /** Sets the direction, and gives its yaw. */
  #aim(place: number, sign: number, position: Float64Array): number {
    const direction = this.#direction;
    if (this.#path.lookAhead === 0 || !this.#aimAhead(place, sign, position)) {
      this.#ruler.writeDirection(place, sign, direction);
    }
    const level = Math.sqrt(direction[0] ** 2 + direction[2] ** 2);
    return level > VERTICAL * Math.abs(direction[1]) ? Math.atan2(direction[0], direction[2]) : this.#standingYaw;
  }

  /** Radians to the left from arriving at an end, going by `sign`, to leaving it. Looking ahead makes it other than π. */
  #aboutTurn(sign: number): number {
    const place = sign > 0 ? this.#ruler.cubics.length : 0, end = this.#end;
    this.#ruler.writePoint(place, end);
    return (this.#aim(place, -sign, end) - this.#aim(place, sign, end) + 2 * Math.PI) % (2 * Math.PI);
  }

  #aimAhead(place: number, sign: number, position: Float64Array): boolean {
    const { curve, closed, lookAhead } = this.#path, ruler = this.#ruler, direction = this.#direction;
    // DOTween looks ahead by a share of its parameter, not of its length.
    const byParameter = curve === "dotween", whole = byParameter ? ruler.knots[ruler.knots.length - 1] : ruler.length;
    const ahead = (byParameter ? ruler.parameterAt(place) : ruler.distanceAt(place)) + sign * lookAhead * whole;
    const target = closed ? (ahead + whole) % whole : Math.max(ahead, 0);
    ruler.writePoint(byParameter ? ruler.placeAtParameter(target) : ruler.placeAtDistance(target), direction);
    for (let axis = 0; axis < 3; axis++) direction[axis] -= position[axis];
    return direction[0] ** 2 + direction[1] ** 2 + direction[2] ** 2 > NEAREST_TARGET ** 2;
  }
}
