// Measures the solvers against a known truth: optical capture from a BVH file is shown to the virtual sensor, with
// noise, and the poses that come back are compared with the capture itself.
//
//   deno run -A scripts/ground-truth.ts CLIP.bvh
import { SENSOR_RATE } from "../src/capture/frame.ts";
import { chunkFromFrames } from "../src/capture/read.ts";
import type { BodyPose } from "../src/capture/simulator/pose.ts";
import { type SensorOptions, VirtualSensor } from "../src/capture/simulator/sensor.ts";
import * as quat from "../src/math/quat.ts";
import type { Quat } from "../src/math/quat.ts";
import { DEGREE } from "../src/math/scalar.ts";
import * as vec3 from "../src/math/vec3.ts";
import type { Vec3 } from "../src/math/vec3.ts";
import { SIDES } from "../src/pose/humanoid.ts";
import type { Pose, PoseHeader } from "../src/retarget/document.ts";
import type { RetargetInput } from "../src/retarget/options.ts";
import { Retargeter } from "../src/retarget/retargeter.ts";
import { toPoseFrame } from "../src/retarget/solved.ts";
import { readRig } from "../src/rig/load.ts";
import { type Rig, worldTransforms } from "../src/rig/rig.ts";
import { TPose } from "../src/rig/t-pose.ts";
import { posesFromBvh } from "./ground-truth-clip.ts";
import { markdownTable } from "./markdown.ts";

const CASES: Readonly<Record<string, RetargetInput>> = {
  "orientation --raw": { solver: "orientation", raw: true },
  "orientation": { solver: "orientation" },
  "stable --live": { solver: "stable", live: true },
  "stable": { solver: "stable" },
};

/** The line that each bone lies along in the T-pose. */
const AXES = { UpperArm: vec3.X, LowerArm: vec3.X, Hand: vec3.X, UpperLeg: vec3.Y, LowerLeg: vec3.Y } as const;
type Limb = keyof typeof AXES;

/** Degrees. */
interface Spread {
  readonly mean: number;
  readonly median: number;
  readonly p95: number;
}

interface SolverErrors {
  /** Where upper arms, forearms, thighs and shins point. */
  readonly direction: Spread;
  /** The twist about the bone, over the three kinds that follow. The hand shows the forearm's roll. */
  readonly roll: Spread;
  readonly upperArmRoll: Spread;
  readonly handRoll: Spread;
  readonly thighRoll: Spread;
}

function spread(radians: readonly number[]): Spread {
  const sorted = radians.toSorted((a, b) => a - b);
  const at = (share: number): number => sorted[Math.round(share * (sorted.length - 1))] / DEGREE;
  return { mean: sorted.reduce((a, b) => a + b) / sorted.length / DEGREE, median: at(0.5), p95: at(0.95) };
}

const swingOf = (error: Quat, axis: Vec3): number => vec3.angle(quat.rotate(error, axis), axis);
const twistOf = (error: Quat, axis: Vec3): number =>
  2 * Math.atan2(Math.abs(vec3.dot(vec3.read(error), axis)), Math.abs(error[3]));

/** For each limb, the rotations from the truth to the solved pose, in the true bone's frame. */
function limbErrors(truth: BodyPose, pose: Pose, { skeleton, animated }: PoseHeader, rest: TPose): [Limb, Quat][] {
  const nodes = [...skeleton];
  animated.forEach((node, i) => nodes[node] = { ...nodes[node], rotation: quat.read(pose.rotations, 4 * i) });
  const world = worldTransforms(nodes);
  return (Object.keys(AXES) as Limb[]).flatMap((limb) =>
    SIDES.map((side): [Limb, Quat] => {
      const bone = `${side}${limb}` as const, solved = world[skeleton.findIndex((node) => node.humanoid === bone)];
      return [
        limb,
        quat.multiply(quat.invert(truth.rotations[bone]), solved.rotation, quat.invert(rest.rotation(bone))),
      ];
    })
  );
}

/** Each solver's errors on `rig`, by the options that choose it. `truth` is at 30 Hz. */
function measureSolvers(truth: readonly BodyPose[], rig: Rig, options: SensorOptions): Record<string, SolverErrors> {
  const sensor = new VirtualSensor(options), rest = new TPose(rig);
  const chunk = chunkFromFrames(truth.map((pose, i) => sensor.sense([pose], i / SENSOR_RATE)));
  return Object.fromEntries(
    Object.entries(CASES).map(([name, solverOptions]) => {
      const retargeter = new Retargeter(rig, { ...solverOptions, contacts: false }),
        frames = [...retargeter.push(chunk), ...retargeter.finish()];
      const errors = frames.flatMap((frame, i) =>
        limbErrors(truth[i], toPoseFrame(frame).poses[0], retargeter.header, rest)
      );
      const over = (measure: typeof swingOf, ...limbs: Limb[]): Spread =>
        spread(errors.flatMap(([limb, error]) => limbs.includes(limb) ? [measure(error, AXES[limb])] : []));
      return [name, {
        direction: over(swingOf, "UpperArm", "LowerArm", "UpperLeg", "LowerLeg"),
        roll: over(twistOf, "UpperArm", "Hand", "UpperLeg"),
        upperArmRoll: over(twistOf, "UpperArm"),
        handRoll: over(twistOf, "Hand"),
        thighRoll: over(twistOf, "UpperLeg"),
      }];
    }),
  );
}

/** The errors for a BVH clip, seen by default through noise like that of real recordings. */
export function groundTruth(bvh: string, options: SensorOptions = {}): Record<string, SolverErrors> {
  // The clip's own skeleton is the target. On other proportions, planted feet would rightly bend the legs differently.
  const rig = readRig(new TextEncoder().encode(bvh), { name: "clip.bvh" });
  return measureSolvers(posesFromBvh(bvh, SENSOR_RATE), rig, { noise: 1, pitch: 10, distance: 3.5, ...options });
}

if (import.meta.main) {
  if (Deno.args.length !== 1) {
    console.error("Usage: deno run -A scripts/ground-truth.ts CLIP.bvh");
    Deno.exit(2);
  }
  const rows = Object.entries(groundTruth(Deno.readTextFileSync(Deno.args[0]))).map(([name, errors]) => [
    `\`${name}\``,
    ...Object.values(errors).map(({ mean, median, p95 }: Spread) =>
      [mean, median, p95].map((value) => value.toFixed(1)).join(", ")
    ),
  ]);
  console.log("Degrees from the truth: mean, median, 95th percentile.\n");
  console.log(markdownTable(["Solver", "Limb direction", "Roll", "Upper arm roll", "Hand roll", "Thigh roll"], rows));
}
