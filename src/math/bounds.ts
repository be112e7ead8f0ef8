import * as vec3 from "./vec3.ts";
import type { Vec3 } from "./vec3.ts";

export interface Bounds {
  readonly low: Vec3;
  readonly high: Vec3;
  readonly extent: Vec3;
}

/** The axis-aligned box round one point or more. */
export function boundsOf(points: readonly Vec3[]): Bounds {
  const [low, high] = [Math.min, Math.max].map((pick) =>
    points.reduce((a, b) => [pick(a[0], b[0]), pick(a[1], b[1]), pick(a[2], b[2])])
  );
  return { low, high, extent: vec3.sub(high, low) };
}
