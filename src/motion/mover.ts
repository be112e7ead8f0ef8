// What a path and a route have in common: each moves a root as a pure function of time.

/** Where a mover has its root at one time, in world space. Make one and reuse it: `at` overwrites every field. */
export class RootState {
  /** False before a route's first row and after its last. The other fields then hold the nearer end. */
  present = true;
  /** Metres. */
  readonly position: Float64Array = new Float64Array(3);
  /** A unit quaternion x, y, z, w. */
  readonly rotation: Float64Array = Float64Array.of(0, 0, 0, 1);
  /** Metres travelled over the ground since the start. It never falls, so gait phase can be taken from it. */
  distance = 0;
  /** Metres a second over the ground: the rate at which `distance` grows. */
  speed = 0;
}

export interface MoveEvent {
  /** Seconds, on the clock that `at` takes. */
  readonly time: number;
  readonly type: "waypoint" | "complete" | "appear" | "loop" | "remove";
  /** Of a waypoint: its index among the path's points, and its name if it has one. */
  readonly index?: number;
  readonly name?: string;
}

export interface Mover {
  /** The time at which the movement ends, in seconds; Infinity if it loops for ever. */
  readonly duration: number;
  at(time: number, out: RootState): RootState;
  /** The `distance` that `at` gives, for less work. */
  distanceAt(time: number): number;
  /** Metres a second over the ground, between two times of which `to` is the later. */
  meanSpeed(from: number, to: number): number;
  /**
   * The events with `from < time ≤ to`, in order, so ticks of any size give one sequence. Pass −Infinity as `from` for
   * the first tick. Of more than `most`, by default `MAX_EVENTS`, only the latest are given.
   */
  eventsBetween(from: number, to: number, most?: number): readonly MoveEvent[];
}

/** Writes yaw about +Y (0 faces +Z, π/2 faces +X), then pitch (positive looks up), then roll about the facing. */
export function writeAngles(yaw: number, pitch: number, roll: number, out: Float64Array): void {
  const sy = Math.sin(yaw / 2), cy = Math.cos(yaw / 2);
  const sp = Math.sin(-pitch / 2), cp = Math.cos(pitch / 2);
  const sr = Math.sin(roll / 2), cr = Math.cos(roll / 2);
  out[0] = cy * sp * cr + sy * cp * sr;
  out[1] = sy * cp * cr - cy * sp * sr;
  out[2] = cy * cp * sr - sy * sp * cr;
  out[3] = cy * cp * cr + sy * sp * sr;
}

/**
 * `writeAngles` with no pitch or roll, within 1e-10, for crowds: `Math.sin` and `Math.cos` would be most of a route's
 * cost. Taylor series take an eighth of the yaw, less whole double turns, and two doublings give its half.
 */
export function writeYaw(yaw: number, out: Float64Array): void {
  const x = yaw / 8 - Math.PI / 2 * Math.floor(yaw * (0.25 / Math.PI) + 0.5), x2 = x * x, x4 = x2 * x2;
  const sine = x * (1 - x2 * (1 / 6) + x4 * (1 / 120 - x2 * (1 / 5040) + x4 * (1 / 362880 - x2 * (1 / 39916800))));
  const cosine = 1 - x2 * 0.5 +
    x4 * (1 / 24 - x2 * (1 / 720) + x4 * (1 / 40320 - x2 * (1 / 3628800) + x4 * (1 / 479001600)));
  const twiceSine = 2 * sine * cosine, twiceCosine = cosine * cosine - sine * sine;
  out[0] = out[2] = 0;
  out[1] = 2 * twiceSine * twiceCosine;
  out[3] = twiceCosine * twiceCosine - twiceSine * twiceSine;
}
