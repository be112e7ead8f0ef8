// The mannequin's parts: hard shells over a dark, flexible core, with a ball at each joint so that no bend or twist can
// pinch it. Lengths are metres, and places along a part are measured from its bone's joint.
import { smoothstep } from "../../math/scalar.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type Finger, fingerBones, FINGERS, type HumanBone } from "../../pose/humanoid.ts";
import { ball, type Bulge, inlaid, type Loft, lofted, type RingMesh, type Section } from "./loft.ts";

export type MaterialName = "shell" | "core" | "visor" | "accent";
export type Weights = readonly (readonly [bone: HumanBone, weight: number])[];

export interface MannequinPart {
  readonly shape: RingMesh;
  readonly material: MaterialName;
  readonly weigh: (point: Vec3) => Weights;
}

/** Where the rig has a bone's joint at rest, and where the bone ends. */
export interface Landmarks {
  start(bone: HumanBone): Vec3;
  end(bone: HumanBone): Vec3;
}

const DOWN: Vec3 = [0, -1, 0];

const rigid = (bone: HumanBone, material: MaterialName, shape: RingMesh): MannequinPart => ({
  shape,
  material,
  weigh: () => [[bone, 1]],
});

/** Skin weights that blend from one bone to the next as a point's coordinate on `axis` crosses each range. */
function blendWeights(
  axis: number,
  first: HumanBone,
  ...next: [from: number, to: number, HumanBone][]
): MannequinPart["weigh"] {
  return (point) =>
    next.reduce<Weights>((weights, [from, to, bone]) => {
      const share = smoothstep(from, to, point[axis]);
      return [...weights.map(([earlier, weight]) => [earlier, weight * (1 - share)] as const), [bone, share]];
    }, [[first, 1]]);
}

const flipX = (point: Vec3): Vec3 => [-point[0], point[1], point[2]];
const paired = (...bulges: Bulge[]): Bulge[] =>
  bulges.flatMap((left) => [left, { centre: flipX(left.centre), spread: left.spread, by: flipX(left.by) }]);

export function trunkParts({ start }: Landmarks): MannequinPart[] {
  const upright = (bone: HumanBone): Pick<Loft, "origin" | "axis" | "front"> => (
    { origin: start(bone), axis: vec3.Y, front: vec3.Z }
  );
  const near = (bone: HumanBone, ...offset: Vec3): Vec3 => vec3.add(start(bone), offset);
  const level = (bone: HumanBone, above: number): number => start(bone)[1] + above;

  const pelvis = lofted({
    ...upright("hips"),
    sections: [
      [-0.115, 0.03, 0.055, 0.07],
      [-0.07, 0.062, 0.076, 0.098],
      [-0.02, 0.122, 0.088, 0.108],
      [0.03, 0.151, 0.092, 0.1],
      [0.092, 0.134, 0.09, 0.084],
    ],
    caps: [0.025, 0.018],
    squareness: 2.3,
    bulges: [
      ...paired({ centre: near("hips", 0.06, -0.03, -0.1), spread: [0.05, 0.06, 0.06], by: [0.004, -0.006, -0.012] }),
      { centre: near("hips", 0, 0.09, 0.09), spread: [0.08, 0.05, 0.07], by: [0, -0.024, 0] },
    ],
    detail: [36, 12],
  });
  const waist = lofted({
    ...upright("spine"),
    sections: [[-0.09, 0.115, 0.075, 0.075], [0.03, 0.108, 0.082, 0.068], [0.21, 0.118, 0.09, 0.078]],
    caps: [0.03, 0.03],
    squareness: 2.3,
    detail: [28, 12],
  });
  const chest: Loft = {
    ...upright("upperChest"),
    sections: [
      [-0.185, 0.118, 0.094, 0.08],
      [-0.1, 0.132, 0.105, 0.09],
      [0, 0.148, 0.113, 0.103],
      [0.08, 0.16, 0.096, 0.102],
      [0.135, 0.162, 0.066, 0.084],
      [0.168, 0.105, 0.046, 0.066],
      [0.195, 0.055, 0.03, 0.056],
    ],
    caps: [0.016, 0.012],
    squareness: 2.4,
    bulges: [
      ...paired(
        { centre: near("upperChest", 0.07, 0.04, 0.1), spread: [0.07, 0.055, 0.06], by: [0, -0.003, 0.01] },
        { centre: near("upperChest", 0.075, 0.05, -0.1), spread: [0.05, 0.07, 0.05], by: [0, 0, -0.012] },
      ),
      // The arch of the ribs.
      { centre: near("upperChest", 0, -0.185, 0.095), spread: [0.07, 0.085, 0.07], by: [0, 0.062, 0.006] },
    ],
    detail: [40, 24],
  };
  const weighSpine = blendWeights(
    1,
    "hips",
    [level("spine", -0.05), level("spine", 0.05), "spine"],
    [level("chest", -0.09), level("chest", 0.02), "chest"],
    [level("upperChest", -0.09), level("upperChest", 0.05), "upperChest"],
  );
  // The shell's upper corners go with the collarbones, so that a shrug keeps the arms joined to the chest.
  const weighChest = (point: Vec3): Weights => {
    const share = smoothstep(0.04, 0.17, Math.abs(point[0])) *
      smoothstep(level("upperChest", -0.02), level("upperChest", 0.1), point[1]);
    const spine = weighSpine(point).map(([bone, weight]) => [bone, weight * (1 - share)] as const);
    return [...spine, [point[0] > 0 ? "leftShoulder" : "rightShoulder", share]];
  };
  const neck = lofted({
    ...upright("neck"),
    sections: [
      [-0.04, 0.06, 0.05, 0.058, -0.008],
      [0.04, 0.043, 0.043, 0.044, -0.004],
      [0.15, 0.046, 0.046, 0.046, 0.006],
    ],
    caps: [0.02, 0.02],
    detail: [20, 8],
  });
  const weighNeck = blendWeights(
    1,
    "upperChest",
    [level("neck", -0.01), level("neck", 0.04), "neck"],
    [level("head", -0.04), level("head", 0.02), "head"],
  );
  const head: Loft = {
    ...upright("head"),
    sections: [
      [-0.052, 0.03, 0.034, 0.034, 0.056],
      [-0.02, 0.054, 0.062, 0.064, 0.036],
      [0.03, 0.071, 0.086, 0.088, 0.016],
      [0.085, 0.078, 0.094, 0.099, 0.008],
      [0.17, 0.079, 0.094, 0.1, 0.004],
    ],
    caps: [0.028, 0.082],
    squareness: 2.15,
    detail: [40, 10],
  };
  const ears = [1, -1].map((side) =>
    inlaid(head, { centre: [0.058, side * 1.68], reach: [0.02, 0.19], relief: 0.004 })
  );
  return [
    rigid("hips", "shell", pelvis),
    { shape: waist, material: "core", weigh: weighSpine },
    { shape: lofted(chest), material: "shell", weigh: weighChest },
    {
      shape: inlaid(chest, { centre: [0.075, 0], reach: [0.007, 0.17], relief: 0.003 }),
      material: "accent",
      weigh: weighChest,
    },
    { shape: neck, material: "core", weigh: weighNeck },
    rigid("head", "shell", lofted(head)),
    rigid("head", "visor", inlaid(head, { centre: [0.066, 0], reach: [0.029, 1.15], relief: 0.003 })),
    ...[1, -1].map((side) =>
      rigid("head", "accent", inlaid(head, { centre: [0.068, side * 0.4], reach: [0.0055, 0.17], relief: 0.0045 }))
    ),
    ...ears.map((ear) => rigid("head", "core", ear)),
  ];
}

/** The radius of each digit at its root. */
const DIGIT_RADII: Record<Finger, number> = {
  Thumb: 0.0145,
  Index: 0.0102,
  Middle: 0.0105,
  Ring: 0.0098,
  Little: 0.0088,
};

function digitParts({ start, end }: Landmarks, finger: Finger): MannequinPart[] {
  return fingerBones("left", finger).flatMap((bone, i) => {
    const length = vec3.distance(start(bone), end(bone)), axis = vec3.normalize(vec3.sub(end(bone), start(bone)));
    const [root, tip] = [i, i + 1].map((joint) =>
      DIGIT_RADII[finger] * (1 - joint * (finger === "Thumb" ? 0.13 : 0.08))
    );
    const sections: Section[] = [[0, root, root, root], [length, tip, tip, tip]];
    const caps = [0.005, i === 2 ? tip : 0.005] as const;
    return [
      rigid(bone, "core", ball(start(bone), 0.9 * root, 10)),
      rigid(bone, "shell", lofted({ origin: start(bone), axis, front: vec3.Y, sections, caps, detail: [10, 1] })),
    ];
  });
}

/** The left arm and leg. The right ones are their reflection. */
export function limbParts(landmarks: Landmarks): MannequinPart[] {
  const { start, end } = landmarks;
  const length = (bone: HumanBone): number => vec3.distance(start(bone), end(bone));
  const joint = (bone: HumanBone, radius: number): MannequinPart => rigid(bone, "core", ball(start(bone), radius));
  const shell = (
    bone: HumanBone,
    axis: Vec3,
    caps: Loft["caps"],
    sections: Section[],
    squareness = 2,
  ): MannequinPart => {
    const loft: Loft = { origin: start(bone), axis, front: vec3.Z, sections, caps, squareness, detail: [24, 9] };
    return rigid(bone, "shell", lofted(loft));
  };

  // The foot runs from heel to toe with "front" upward, and each section is centred just above a flat sole.
  const [x, , z] = start("leftFoot"), toes = start("leftToes")[2] - z, tip = end("leftToes")[2] - z;
  const shoe = (caps: Loft["caps"], outline: [at: number, side: number, top: number][]): RingMesh => {
    const sections = outline.map(([at, side, top]): Section => [at, side, top - 0.016, 0.016, 0.016]);
    return lofted({ origin: [x, 0, z], axis: vec3.Z, front: vec3.Y, sections, caps, squareness: 2.7, detail: [24, 8] });
  };
  const foot = shoe([0.035, 0.008], [
    [-0.066, 0.033, 0.068],
    [-0.01, 0.036, 0.074],
    [0.04, 0.04, 0.076],
    [0.09, 0.045, 0.056],
    [toes, 0.047, 0.044],
  ]);
  const toeCap = shoe([0.008, 0.045], [[toes, 0.047, 0.043], [tip, 0.042, 0.033]]);
  const toeHinge = shoe([0.01, 0.01], [[toes - 0.025, 0.042, 0.043], [toes + 0.025, 0.042, 0.035]]);

  return [
    joint("leftUpperArm", 0.053),
    shell("leftUpperArm", vec3.X, [0.022, 0.012], [
      [0.004, 0.054, 0.055, 0.055],
      [0.06, 0.054, 0.054, 0.054],
      [0.12, 0.045, 0.049, 0.048],
      [0.18, 0.042, 0.048, 0.044],
      [length("leftUpperArm") - 0.014, 0.036, 0.035, 0.037],
    ]),
    joint("leftLowerArm", 0.035),
    shell("leftLowerArm", vec3.X, [0.012, 0.008], [
      [0.012, 0.036, 0.035, 0.037],
      [0.07, 0.039, 0.043, 0.042],
      [0.16, 0.027, 0.033, 0.032],
      [length("leftLowerArm") - 0.01, 0.02, 0.026, 0.026],
    ]),
    joint("leftHand", 0.0215),
    shell("leftHand", vec3.X, [0.012, 0.012], [
      [0.006, 0.018, 0.027, 0.027],
      [0.04, 0.018, 0.038, 0.041, -0.003],
      [0.075, 0.014, 0.044, 0.046, -0.005],
      [0.094, 0.012, 0.042, 0.038, -0.002],
    ], 2.8),
    ...FINGERS.flatMap((finger) => digitParts(landmarks, finger)),

    joint("leftUpperLeg", 0.069),
    shell("leftUpperLeg", DOWN, [0.03, 0.014], [
      [0, 0.074, 0.078, 0.08],
      [0.09, 0.078, 0.087, 0.082],
      [0.22, 0.068, 0.079, 0.067],
      [0.33, 0.055, 0.061, 0.052],
      [length("leftUpperLeg") - 0.016, 0.05, 0.053, 0.046],
    ]),
    joint("leftLowerLeg", 0.048),
    shell("leftLowerLeg", DOWN, [0.014, 0.01], [
      [0.014, 0.047, 0.05, 0.044],
      [0.07, 0.051, 0.047, 0.06],
      [0.14, 0.053, 0.044, 0.068],
      [0.28, 0.036, 0.035, 0.042],
      [length("leftLowerLeg") - 0.016, 0.03, 0.033, 0.033],
    ]),
    joint("leftFoot", 0.032),
    rigid("leftFoot", "shell", foot),
    rigid("leftToes", "shell", toeCap),
    {
      shape: toeHinge,
      material: "core",
      weigh: blendWeights(2, "leftFoot", [z + toes - 0.01, z + toes + 0.01, "leftToes"]),
    },
  ];
}

export function reflected({ shape, material, weigh }: MannequinPart): MannequinPart {
  return {
    material,
    shape: {
      first: flipX(shape.first),
      rings: shape.rings.map((ring) => ring.map(flipX).reverse()),
      last: flipX(shape.last),
    },
    weigh: (point) => weigh(flipX(point)).map(([bone, weight]) => [bone.replace("left", "right") as HumanBone, weight]),
  };
}
