// FBX's chain of offsets, pivots and rotations, folded into one translation, rotation and scale.
//
// A node's origin is moved to its rotation pivot. That is where the joint is, in a character made of rigid parts, and
// the translation then stays the same as the node turns.
import * as mat4 from "../math/mat4.ts";
import type { Mat4, Trs } from "../math/mat4.ts";
import * as quat from "../math/quat.ts";
import type { Quat } from "../math/quat.ts";
import { DEGREE } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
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

/** A scale whose parts differ by less than this share counts as uniform. */
const UNEVEN = 1e-4;

export const scaledBy = (a: Vec3, b: Vec3): Vec3 => [a[0] * b[0], a[1] * b[1], a[2] * b[2]];
const isUneven = (scale: Vec3): boolean => scale.some((part) => Math.abs(part / scale[0] - 1) > UNEVEN);

/** In the file's unit and axes. */
export class NodeTransform {
  /** The three properties that a take can key, as the file was saved. */
  readonly saved: Trs;
  /** The same rotation, in degrees. */
  readonly savedAngles: Vec3;
  /** Where the new origin is, in the node's space as the file has it. */
  readonly pivot: Vec3;
  /** From a mesh's vertices to that space. Children do not inherit it. */
  readonly geometric: Mat4;
  /** As the file was saved: from the node to its parent, or to the node between them. */
  readonly rest: Trs;
  /**
   * Whether an "InverseScale" node must come between it and its parent, to undo the parent's scale. In glTF an uneven
   * scale shears a child that is rotated, and with two of FBX's three ways to inherit it does not.
   */
  readonly hasInverseScale: boolean;
  readonly #parent: NodeTransform | undefined;
  /** What its scale at rest has from above, besides its own. */
  readonly #inherited: Vec3;
  readonly #order: readonly number[];
  readonly #inheritance: number;
  readonly #before: Quat;
  readonly #after: Quat;
  readonly #offset: Vec3;
  readonly #scalingOffset: Vec3;
  readonly #fromScalingPivot: Vec3;

  constructor(properties: Properties, parent: NodeTransform | undefined) {
    const vector = (name: string): Vec3 => properties.vector(name, vec3.ZERO);
    const isActive = properties.number("RotationActive", 0) !== 0;
    this.#order = EULER_ORDERS[isActive ? properties.number("RotationOrder", 0) : 0] ?? EULER_ORDERS[0];
    this.#inheritance = properties.number("InheritType", SCALE_ALONG_OWN_AXES);
    this.#before = isActive ? fromEuler(vector("PreRotation")) : quat.IDENTITY;
    this.#after = isActive ? quat.invert(fromEuler(vector("PostRotation"))) : quat.IDENTITY;
    this.pivot = vector("RotationPivot");
    this.#offset = vec3.sub(vec3.add(vector("RotationOffset"), this.pivot), parent?.pivot ?? vec3.ZERO);
    this.#scalingOffset = vector("ScalingOffset");
    this.#fromScalingPivot = vec3.sub(this.pivot, vector("ScalingPivot"));
    this.savedAngles = vector("Lcl Rotation");
    this.saved = {
      translation: vector("Lcl Translation"),
      rotation: this.fromAngles(this.savedAngles),
      scale: properties.vector("Lcl Scaling", ONE),
    };
    this.geometric = mat4.compose({
      translation: vector("GeometricTranslation"),
      rotation: fromEuler(vector("GeometricRotation")),
      scale: properties.vector("GeometricScaling", ONE),
    });
    const above = parent?.rest.scale ?? ONE, parentScale = parent?.saved.scale ?? ONE;
    this.#parent = parent;
    this.hasInverseScale = this.#differsFromGltf && !above.includes(0) && isUneven(above);
    this.rest = this.local(this.saved, parentScale);
    this.#inherited = this.#scaleFromAbove(this.rest.rotation, parentScale);
  }

  fromAngles(degrees: Vec3): Quat {
    return fromEuler(degrees, this.#order);
  }

  /** Its rotation with "Lcl Rotation" at zero, which Maya calls the joint's orient. */
  get orient(): Quat {
    return quat.multiply(this.#before, this.#after);
  }

  /** As `rest`, given its three properties and its parent's "Lcl Scaling". */
  local({ translation, rotation: own, scale }: Trs, parentScale: Vec3): Trs {
    const rotation = quat.normalize(quat.multiply(this.#before, own, this.#after));
    const shift = vec3.add(this.#scalingOffset, scaledBy(vec3.sub(scale, ONE), this.#fromScalingPivot));
    const position = vec3.add(vec3.add(translation, this.#offset), quat.rotate(rotation, shift));
    return {
      translation: this.hasInverseScale ? scaledBy(position, this.#wholeOf(parentScale)) : position,
      rotation,
      scale: scaledBy(scale, this.#scaleFromAbove(rotation, parentScale)),
    };
  }

  /** The node between it and its parent, given that one's "Lcl Scaling". */
  inverseScale(parentScale: Vec3): Trs {
    const scale = vec3.read(this.#wholeOf(parentScale).map((part) => 1 / (part || 1)));
    return { translation: vec3.ZERO, rotation: quat.IDENTITY, scale };
  }

  get #differsFromGltf(): boolean {
    return this.#inheritance === SCALE_COMPENSATED || this.#inheritance === SCALE_ALONG_OWN_AXES;
  }

  /** The scale that the parent has in glTF. */
  #wholeOf(parentScale: Vec3): Vec3 {
    return scaledBy(parentScale, this.#parent!.#inherited);
  }

  /** Without that node, a scale that only a take makes uneven keeps the node's lengths right, but shears it. */
  #scaleFromAbove(rotation: Quat, parentScale: Vec3): Vec3 {
    if (!this.#parent || !this.#differsFromGltf || parentScale.includes(0)) return ONE;
    const whole = this.#wholeOf(parentScale);
    const wanted = this.#inheritance === SCALE_COMPENSATED ? this.#parent.#inherited : whole;
    if (this.hasInverseScale) return wanted;
    return vec3.read(AXES.map((axis, i) => {
      const stretch = isUneven(whole) ? vec3.length(scaledBy(whole, quat.rotate(rotation, axis))) : Math.abs(whole[i]);
      return wanted[i] * Math.sign(whole[i]) / (stretch || 1);
    }));
  }
}
