// A character's path, drawn on the stage by the code that the service walks it with.
import { Line2 } from "three/addons/lines/Line2.js";
import { LineGeometry } from "three/addons/lines/LineGeometry.js";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import * as quat from "../../math/quat.ts";
import { DEGREE } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { buildCurve } from "../../motion/paths/curves.ts";
import { pathKnots, type StartTransform } from "../../motion/paths/knots.ts";
import { ArcLengthTable, measureCurve } from "../../motion/paths/arc-length-table.ts";
import type { Path } from "../../motion/paths/schema.ts";
import type { CharacterSpec } from "../../stage/scene/schema.ts";

const STEPS_PER_LEG = 24;
/** Metres, to keep a line on the floor from being painted over by it. */
const LIFT = 0.02;

export class PathLine {
  readonly line = new Line2(new LineGeometry(), new LineMaterial({ linewidth: 2.5, toneMapped: false }));
  /** Where each of the path's points is in the scene. */
  waypoints: Vec3[] = [];
  #path: Path;
  readonly #start: StartTransform;

  constructor({ id, path, position, yaw }: CharacterSpec) {
    this.#path = path!;
    this.#start = { position, rotation: quat.fromAxisAngle(vec3.Y, yaw * DEGREE) };
    this.line.name = `${id}/path`;
    this.#rebuild();
  }

  get path(): Path {
    return this.#path;
  }

  set chosen(chosen: boolean) {
    this.line.material.color.set(chosen ? 0x45dcc0 : 0x8793a8);
  }

  /** Moves a waypoint to a position in the scene, to the centimetre, as far as the path's locks allow. */
  move(index: number, to: Vec3): void {
    const { points, frame, lock } = this.#path, step = vec3.sub(to, this.waypoints[index]);
    const by = frame === "local" ? quat.rotate(quat.invert(this.#start.rotation), step) : step, old = points[index];
    const slid = (axis: 0 | 2): number =>
      lock.includes(axis ? "z" : "x") ? old[axis] : Math.round(100 * (old[axis] + by[axis])) / 100;
    const moves = this.movesWith(index);
    this.#path = {
      ...this.#path,
      points: points.map((point, i) => moves.includes(i) ? [slid(0), old[1], slid(2)] : point),
    };
    this.#rebuild();
  }

  /** The waypoints that move with one, itself included: a closed path may end with its first point again. */
  movesWith(index: number): number[] {
    const { points, closed } = this.#path, ends = [0, points.length - 1];
    return closed && vec3.distance(points[0], points[ends[1]]) === 0 && ends.includes(index) ? ends : [index];
  }

  /** `origin` is the viewport's. */
  setOrigin(origin: Vec3): void {
    this.line.position.set(...vec3.sub(this.waypoints[0], origin)).y += LIFT;
  }

  dispose(): void {
    this.line.removeFromParent();
    this.line.geometry.dispose();
    this.line.material.dispose();
  }

  #rebuild(): void {
    const knots = pathKnots(this.#path, this.#start);
    const table = new ArcLengthTable(measureCurve(buildCurve(this.#path.curve, knots)));
    this.waypoints = this.#path.points.map((_, i) => knots.points[knots.indices.indexOf(i)]);
    const point = new Float64Array(3), positions: number[] = [];
    for (let step = 0; step <= STEPS_PER_LEG * table.legCount; step++) {
      table.writePoint(step / STEPS_PER_LEG, point);
      positions.push(...vec3.sub(vec3.read(point), this.waypoints[0]));
    }
    this.line.geometry.dispose();
    this.line.geometry = new LineGeometry().setPositions(positions);
  }
}
