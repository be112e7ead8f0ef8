import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { posesFromBvh } from "../../scripts/ground-truth-clip.ts";
import { groundTruth } from "../../scripts/ground-truth.ts";
import { Joint, JOINT_PARENTS } from "../../src/capture/joints.ts";
import { jointPositions } from "../../src/capture/simulator/pose.ts";
import * as vec3 from "../../src/math/vec3.ts";
import { parseBvh } from "../../src/rig/bvh.ts";
import { bvhPose } from "../motion/pose-nodes.ts";
import { worldTransforms } from "../../src/rig/rig.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { degreesBetween } from "./support.ts";

const clip = () => readFileSync(sharedPath("data/clips/cmu_01_01.bvh"), "utf8");

Deno.test("the virtual performer's limbs point where the BVH's do", needs("shared"), () => {
  const bvh = parseBvh(clip()), poses = posesFromBvh(clip(), 30);
  const ends = { elbowLeft: "LeftForeArm", wristRight: "RightHand", kneeRight: "RightLeg", ankleLeft: "LeftFoot" };
  for (let i = 0; i < poses.length; i += 20) {
    const joints = jointPositions(poses[i]), world = worldTransforms(bvhPose(bvh, 1 + 4 * i));
    for (const [joint, name] of Object.entries(ends)) {
      const node = bvh.nodes.findIndex((node) => node.name === name);
      const captured = vec3.sub(world[node].position, world[bvh.nodes[node].parent].position);
      assert.ok(degreesBetween(vec3.sub(joints[Joint[joint]], joints[JOINT_PARENTS[Joint[joint]]]), captured) < 0.01);
    }
  }
});

Deno.test("with a perfect sensor, copied orientations are the truth", needs("shared"), () => {
  const { direction, roll } = groundTruth(clip(), { noise: 0 })["orientation --raw"];
  assert.ok(direction.p95 < 0.1 && roll.p95 < 1, JSON.stringify({ direction, roll }));
});

let noisyErrors;
for (const kind of ["direction", "roll"]) {
  Deno.test(`through a noisy sensor, stable has less ${kind} error than orientation`, needs("shared"), () => {
    const errors = noisyErrors ??= groundTruth(clip()),
      stable = errors.stable[kind],
      orientation = errors.orientation[kind];
    assert.ok(
      stable.median < orientation.median && stable.p95 < orientation.p95,
      JSON.stringify({ stable, orientation }),
    );
    const copied = errors["orientation --raw"][kind];
    assert.ok(stable.mean < copied.mean && stable.p95 < copied.p95, JSON.stringify({ stable, copied }));
  });
}
