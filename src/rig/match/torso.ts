import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { Side } from "../../pose/humanoid.ts";

/** A pair of limbs, of which only the first joints count. */
type Girdle = Readonly<Record<Side, { readonly joints: readonly Vec3[] }>>;

const centre = ({ left, right }: Girdle): Vec3 => vec3.lerp(left.joints[0], right.joints[0], 0.5);
const across = ({ left, right }: Girdle): Vec3 => vec3.normalize(vec3.sub(left.joints[0], right.joints[0]));

/** The line from between the hip joints to between the shoulders. It measures points in its own lengths. */
export class Torso {
  readonly length: number;
  readonly up: Vec3;
  readonly left: Vec3;
  readonly forward: Vec3;
  readonly #base: Vec3;

  constructor(shoulders: Girdle, hips: Girdle) {
    const rise = vec3.sub(centre(shoulders), centre(hips));
    this.#base = centre(hips);
    this.length = vec3.length(rise);
    this.up = vec3.normalize(rise);
    this.left = vec3.normalize(vec3.reject(vec3.add(across(shoulders), across(hips)), this.up));
    this.forward = vec3.cross(this.left, this.up);
  }

  /** 0 at the hip joints and 1 at the shoulders. */
  height(point: Vec3): number {
    return vec3.dot(this.#offset(point), this.up);
  }

  /** To the left of the midline. */
  aside(point: Vec3): number {
    return vec3.dot(this.#offset(point), this.left);
  }

  fromAxis(point: Vec3): number {
    return vec3.length(vec3.reject(this.#offset(point), this.up));
  }

  /** The point on the line at that height. */
  at(height: number): Vec3 {
    return vec3.add(this.#base, vec3.scale(this.up, height * this.length));
  }

  #offset(point: Vec3): Vec3 {
    return vec3.scale(vec3.sub(point, this.#base), 1 / this.length);
  }
}
