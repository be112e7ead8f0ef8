// FBX's chain of offsets, pivots and rotations, folded into one translation, rotation and scale.
//
// A node's origin is moved to its rotation pivot. That is where the joint is, in a character made of rigid parts, and
// the translation then stays the same as the node turns.
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import { DEGREE } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import * as matrix from "./matrix.ts";
import type { Matrix, Transform } from "./matrix.ts";
import type { Properties } from "./properties.ts";

export const ONE: Vec3 = [1, 1, 1];
const AXES = [vec3.X, vec3.Y, vec3.Z];
/** By the value of `RotationOrder`: the axes in the order that they act. */
const EULER_ORDERS = [[0, 1, 2], [0, 2, 1], [1, 2, 0], [1, 0, 2], [2, 0, 1], [2, 1, 0]];
/** Values of `InheritType`. With the third, the parent's scale acts as it does in glTF. */
const SCALE_ALONG_OWN_AXES = 0, SCALE_COMPENSATED = 2;

function fromEuler(degrees: Vec3, order: readonly number[] = EULER_ORDERS[0]): Quat {
  const about = (axis: number): Quat => {
    const half = degrees[axis] * DEGREE / 2, sine = Math.sin(half);
    return [axis === 0 ? sine : 0, axis === 1 ? sine : 0, axis === 2 ? sine : 0, Math.cos(half)];
  };
  return quat.multiply(about(order[2]), about(order[1]), about(order[0]));
}

export const times = (a: Vec3, b: Vec3): Vec3 => [a[0] * b[0], a[1] * b[1], a[2] * b[2]];

/** In the file's unit and axes. */
export class NodeTransform {
  /** The three properties that a take can key, as the file was saved. */
  readonly saved: Transform;
  /** The same rotation, in degrees. */
  readonly savedAngles: Vec3;
  /** Where the new origin is, in the node's space as the file has it. */
  readonly pivot: Vec3;
  /** From a mesh's vertices to that space. Children do not inherit it. */
  readonly geometric: Matrix;
  readonly #order: readonly number[];
  readonly #inheritance: number;
  readonly #before: Quat;
  readonly #after: Quat;
  readonly #offset: Vec3;
  readonly #scalingOffset: Vec3;
  readonly #fromScalingPivot: Vec3;

  constructor(properties: Properties, parentPivot: Vec3) {
    const vector = (name: string): Vec3 => properties.vector(name, vec3.ZERO);
    const isActive = properties.number("RotationActive", 0) !== 0;
    this.#order = EULER_ORDERS[isActive ? properties.number("RotationOrder", 0) : 0] ?? EULER_ORDERS[0];
    this.#inheritance = properties.number("InheritType", SCALE_ALONG_OWN_AXES);
    this.#before = isActive ? fromEuler(vector("PreRotation")) : quat.IDENTITY;
    this.#after = isActive ? quat.invert(fromEuler(vector("PostRotation"))) : quat.IDENTITY;
    this.pivot = vector("RotationPivot");
    this.#offset = vec3.sub(vec3.add(vector("RotationOffset"), this.pivot), parentPivot);
    this.#scalingOffset = vector("ScalingOffset");
    this.#fromScalingPivot = vec3.sub(this.pivot, vector("ScalingPivot"));
    this.savedAngles = vector("Lcl Rotation");
    this.saved = {
      translation: vector("Lcl Translation"),
      rotation: this.fromAngles(this.savedAngles),
      scale: properties.vector("Lcl Scaling", ONE),
    };
    this.geometric = matrix.compose({
      translation: vector("GeometricTranslation"),
      rotation: fromEuler(vector("GeometricRotation")),
      scale: properties.vector("GeometricScaling", ONE),
    });
  }

  fromAngles(degrees: Vec3): Quat {
    return fromEuler(degrees, this.#order);
  }

  /** From the node to its parent, given its three properties and its parent's "Lcl Scaling". */
  local({ translation, rotation: own, scale }: Transform, parentScale: Vec3): Transform {
    const rotation = quat.normalize(quat.multiply(this.#before, own, this.#after));
    const shift = vec3.add(this.#scalingOffset, times(vec3.sub(scale, ONE), this.#fromScalingPivot));
    return {
      translation: vec3.add(vec3.add(translation, this.#offset), quat.rotate(rotation, shift)),
      rotation,
      scale: times(scale, this.#inherited(rotation, parentScale)),
    };
  }

  /** What makes up for FBX's other ways to inherit scale. Shear, which glTF cannot hold, is left out. */
  #inherited(rotation: Quat, parentScale: Vec3): Vec3 {
    const [x, y, z] = parentScale, isCompensated = this.#inheritance === SCALE_COMPENSATED;
    if (x * y * z === 0 || (!isCompensated && this.#inheritance !== SCALE_ALONG_OWN_AXES)) return ONE;
    if (x === y && y === z) return isCompensated ? [1 / x, 1 / x, 1 / x] : ONE;
    return vec3.read(AXES.map((axis, i) => {
      const stretch = vec3.length(times(parentScale, quat.rotate(rotation, axis)));
      return (isCompensated ? 1 : Math.abs(parentScale[i])) / stretch;
    }));
  }
}
