// A facing that rolls with a path, by parallel transport: it turns only as much as the path's direction does. So it
// goes through a vertical loop upside down, where one that keeps +X level must flip.
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { ArcLengthTable } from "./arc-length-table.ts";

const STEPS_PER_LEG = 32;

const aimed = (frame: Quat, direction: Vec3): Quat =>
  quat.normalize(quat.multiply(quat.fromTo(quat.rotate(frame, vec3.Z), vec3.normalize(direction)), frame));

export class RollingFrames {
  readonly #table: ArcLengthTable;
  readonly #frames: Quat[];
  /** Radians a metre. A closed path that is not flat comes back rolled, which is undone along the way. */
  readonly #unroll: number = 0;

  /** `upright` gives the facing for the path's first direction. The curve must have a length. */
  constructor(table: ArcLengthTable, closed: boolean, upright: (direction: Vec3) => Quat) {
    const out = new Float64Array(3);
    const directionAt = (u: number): Vec3 => (table.writeDirection(u, 1, out), vec3.read(out));
    const frames = this.#frames = [upright(directionAt(0))];
    for (let step = 1; step <= STEPS_PER_LEG * table.legCount; step++) {
      frames.push(aimed(frames[step - 1], directionAt(step / STEPS_PER_LEG)));
    }
    this.#table = table;
    if (!closed) return;
    const back = quat.multiply(quat.invert(aimed(frames.at(-1)!, directionAt(0))), frames[0]);
    const [x, y] = quat.rotate(back, vec3.X);
    this.#unroll = Math.atan2(y, x) / table.length;
  }

  /** The rotation at `u` that takes +Z along `direction`, which is near the path's own. */
  at(u: number, direction: Vec3): Quat {
    const frame = aimed(this.#frames[Math.floor(STEPS_PER_LEG * u)], direction);
    return quat.multiply(frame, quat.fromAxisAngle(vec3.Z, this.#unroll * this.#table.distanceAt(u)));
  }
}
