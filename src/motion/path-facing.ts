// Which way a path's traveller faces. Up is always +Y, so the answer does not depend on earlier frames.
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import * as vec3 from "../math/vec3.ts";
import { writeAngles } from "./mover.ts";
import type { Stand } from "./path-knots.ts";
import type { Ruler } from "./path-ruler.ts";
import type { Path } from "./path-schema.ts";

/** A direction with less than this share across the floor is vertical: its heading would be rounding noise. */
export const VERTICAL = 1e-6;
/** Metres. A point ahead that is nearer than this gives no direction. */
const NEAREST_TARGET = 1e-6;

/** The turn that takes each axis to +Z. */
const TO_FORWARD: Readonly<Record<Path["forward"], Quat>> = {
  "+z": quat.IDENTITY,
  "-z": quat.HALF_TURN_Y,
  "+x": quat.arc(vec3.X, vec3.Z),
  "-x": quat.arc(vec3.Z, vec3.X),
  "+y": quat.arc(vec3.Y, vec3.Z),
  "-y": quat.arc(vec3.Z, vec3.Y),
};

export class Facing {
  readonly #path: Path;
  readonly #ruler: Ruler;
  readonly #standing: Quat;
  /** Radians: the heading kept while going straight up or down. */
  readonly #standingYaw: number;
  readonly #direction = new Float64Array(3);

  constructor(path: Path, ruler: Ruler, stand: Stand) {
    this.#path = path;
    this.#ruler = ruler;
    this.#standing = stand.rotation;
    const [x, , z] = quat.rotate(quat.multiply(stand.rotation, quat.invert(TO_FORWARD[path.forward])), vec3.Z);
    this.#standingYaw = Math.hypot(x, z) > VERTICAL ? Math.atan2(x, z) : 0;
  }

  /** `position` is the point at `place`, and `sign` is 1 on the way out and −1 on the way back. */
  write(place: number, sign: number, position: Float64Array, out: Float64Array): void {
    const { facing, forward, lookAhead } = this.#path, direction = this.#direction;
    if (facing === "fixed" || this.#ruler.length === 0) return out.set(this.#standing);
    if (lookAhead === 0 || !this.#aimAhead(place, sign, position)) this.#ruler.writeDirection(place, sign, direction);

    const level = Math.sqrt(direction[0] ** 2 + direction[2] ** 2);
    const yaw = level > VERTICAL * Math.abs(direction[1]) ? Math.atan2(direction[0], direction[2]) : this.#standingYaw;
    writeAngles(yaw, facing === "path" ? Math.atan2(direction[1], level) : 0, 0, out);
    if (forward !== "+z") out.set(quat.multiply(quat.read(out), TO_FORWARD[forward]));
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
