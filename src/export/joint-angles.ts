// Joint angles from the directions of the sensor's segments. docs/export.md defines each.
import { DEGREE } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { Vec3 } from "../math/vec3.ts";
import type { SourceSegment } from "../solve/source-tap.ts";
import { SIDES } from "../pose/humanoid.ts";

/** One or two angles that come from the same segments. */
interface AngleGroup {
  readonly names: readonly string[];
  readonly segments: readonly SourceSegment[];
  /** Degrees, from a unit direction for each of `segments`, in a space with +Y up. */
  measure(...directions: Vec3[]): number[];
}

/**
 * How far `direction` has swung from `rest`, shared out between two axes by the way it has gone. A swing toward either
 * alone reads as a goniometer would, all the way to 180°. Euler angles and projections onto planes break down at 90°.
 */
function swing(direction: Vec3, rest: Vec3, first: Vec3, second: Vec3): number[] {
  const size = vec3.angle(direction, rest) / DEGREE;
  const way = Math.atan2(vec3.dot(direction, second), vec3.dot(direction, first));
  return [size * Math.cos(way), size * Math.sin(way)];
}

/** Forward and sideways lean from `up`, for a body whose left is along `across`. Leaning to the left is positive. */
function lean(direction: Vec3, up: Vec3, across: Vec3): number[] {
  const left = vec3.normalize(vec3.reject(across, up));
  return swing(direction, up, vec3.cross(left, up), left);
}

/** Flexion and abduction of a limb that hangs along −`up`. `outward` is 1 on the left and −1 on the right. */
function raise(limb: Vec3, up: Vec3, left: Vec3, outward: number): number[] {
  return swing(limb, vec3.scale(up, -1), vec3.cross(left, up), vec3.scale(left, outward));
}

const between = (a: Vec3, b: Vec3): number => vec3.angle(a, b) / DEGREE;

export const ANGLE_GROUPS: readonly AngleGroup[] = [
  {
    names: ["trunk_flexion", "trunk_side_bend"],
    segments: ["upperSpine", "hips"],
    measure: (spine, hips) => lean(spine, vec3.Y, hips),
  },
  {
    names: ["neck_flexion", "neck_side_bend"],
    segments: ["neck", "upperSpine", "shoulders"],
    measure: lean,
  },
  ...SIDES.flatMap((side): AngleGroup[] => {
    const outward = side === "left" ? 1 : -1;
    return [{
      names: [`${side}_shoulder_flexion`, `${side}_shoulder_abduction`],
      segments: [`${side}UpperArm`, "upperSpine", "shoulders"],
      // Shoulders shrug, so the spine is the chest's true axis.
      measure: (arm, spine, shoulders) => raise(arm, spine, vec3.normalize(vec3.reject(shoulders, spine)), outward),
    }, {
      names: [`${side}_elbow_flexion`],
      segments: [`${side}UpperArm`, `${side}Forearm`],
      measure: (upper, lower) => [between(upper, lower)],
    }, {
      names: [`${side}_hip_flexion`, `${side}_hip_abduction`],
      segments: [`${side}Thigh`, "lowerSpine", "hips"],
      // The spine bends sideways, so the line of the hips is the pelvis's true axis.
      measure: (thigh, spine, hips) => raise(thigh, vec3.normalize(vec3.reject(spine, hips)), hips, outward),
    }, {
      names: [`${side}_knee_flexion`],
      segments: [`${side}Thigh`, `${side}Shin`],
      measure: (upper, lower) => [between(upper, lower)],
    }, {
      names: [`${side}_ankle_flexion`],
      segments: [`${side}Shin`, `${side}Foot`],
      measure: (shin, foot) => [between(shin, foot) - 90],
    }];
  }),
];
