// Arms on real models' own meshes, by the scorer in scripts/quality.
import assert from "node:assert/strict";
import { measureOnMeshes } from "../../scripts/quality-tables.ts";
import { bakeScene, loadRig } from "../../src/mod.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { besideRigify, jointsIn, readShared, SKINNED_RIGS } from "./clip-support.ts";

Deno.test("arms stay outside real meshes, and hands that met still meet", needs("shared"), () => {
  // The goal of 2 is missed in the half second in which the jumper's arm is sensed inside their body: docs/quality.md.
  const known = "insidePct live on vrm0_cool_loops.vrm: 2.8";
  assert.deepEqual(measureOnMeshes(sharedPath("data")).misses.filter((miss) => miss !== known), []);
});

/** The greatest second difference of a wrist or an elbow at 60 Hz, as a share of the arm's length. */
function greatestJolt(document) {
  const frames = jointsIn(document), { leftUpperArm, leftLowerArm, leftHand } = frames[0];
  const jolts = frames.slice(2).flatMap((joints, i) =>
    ["leftHand", "rightHand", "leftLowerArm", "rightLowerArm"].map((bone) =>
      joints[bone].clone().add(frames[i][bone]).addScaledVector(frames[i + 1][bone], -2).length()
    )
  );
  return Math.max(...jolts) / (leftUpperArm.distanceTo(leftLowerArm) + leftLowerArm.distanceTo(leftHand));
}

Deno.test("contacts make no built-in clip pop, on any real model at any height", needs("shared"), () => {
  for (const path of SKINNED_RIGS) {
    const rig = loadRig(readShared(path), { readFile: besideRigify });
    for (const [clip, height] of [["high-five", 0], ["high-five", -1], ["wave", 0], ["walk", 0], ["run", 0]]) {
      const scene = { version: 1, characters: [{ id: "a", height, tracks: [{ clip: "idle" }, { clip }] }] };
      const [kept, copied] = [true, false].map((contacts) =>
        greatestJolt(bakeScene(scene, { rig, contacts, fps: 60, duration: 2.2 }))
      );
      assert.ok(kept < copied + 0.05, `${clip} on ${path}: ${kept} arms, and ${copied} without contacts`);
    }
  }
});
