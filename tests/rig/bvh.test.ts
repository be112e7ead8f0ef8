import assert from "node:assert/strict";
import { Quaternion } from "three";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { parseBvh, parseBvhHierarchy } from "../../src/rig/bvh.ts";
import { bvhPose } from "../motion/pose-nodes.ts";
import { needs } from "../support/needs.ts";
import { readData } from "./support/real-rigs.ts";
import { refusal } from "./support/rigs.ts";

const sample = (order = "ZXY") => {
  const rotations = [...order].map((axis) => `${axis}rotation`).join(" ");
  return `HIERARCHY
ROOT Hips
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition ${rotations}
  JOINT Spine
  {
    OFFSET 0 10.5 0
    CHANNELS 3 ${rotations}
    End Site
    {
      OFFSET 0 5 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.04
0 90 0 0 0 0 0 0 0
1 91 3 10 20 30 -40 50.5 60
`;
};

function assertAgreesWithThree(text, frame) {
  const bvh = parseBvh(text), { tracks } = new BVHLoader().parse(text).clip;
  const joints = bvhPose(bvh, frame).filter((_, i) => !bvh.endSites.has(i));
  assert.equal(joints.length * 2, tracks.length);
  for (const { name, translation, rotation } of joints) {
    const values = (property) => tracks.find((track) => track.name === `${name}.${property}`).values;
    assert.ok(
      new Quaternion().fromArray(values("quaternion"), 4 * frame).normalize().angleTo(new Quaternion(...rotation)) <
        1e-5,
      name,
    );
    translation.forEach((value, axis) =>
      assert.ok(Math.abs(value - values("position")[3 * frame + axis]) < 1e-4, name)
    );
  }
}

Deno.test("a BVH's channels agree with three.js in every rotation order", () => {
  for (const order of ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"]) assertAgreesWithThree(sample(order), 1);
});

Deno.test("a BVH's channels agree with three.js on optical capture", needs("shared"), () => {
  assertAgreesWithThree(new TextDecoder().decode(readData("clips/cmu_01_01.bvh")), 1500);
});

Deno.test("a position channel replaces the offset, wherever it stands among the channels", () => {
  const text = sample().replace("CHANNELS 3 Zrotation Xrotation", "CHANNELS 3 Zrotation Xposition").replace(
    "0 10.5 0",
    "7 10.5 0",
  );
  assert.deepEqual(bvhPose(parseBvh(text), 1)[1].translation, [50.5, 10.5, 0]);
});

Deno.test("parseBvh() reads the same from other spellings", () => {
  const plain = parseBvh(sample());
  assert.deepEqual([plain.frameCount, plain.frameTime, plain.nodes[2].name], [2, 0.04, "Spine_End"]);
  for (
    const text of [
      `\ufeff${sample().replaceAll("\n", "\r\n")}`,
      sample().replaceAll("\n", "\r"),
      sample().replaceAll("\n", " \n\n").replaceAll(" ", "\t"),
      sample().replace(/\s+\{/g, " {"),
      sample().replace(/[A-Z]{4,}|End Site|Frame/g, (word) => word.toLowerCase()),
      sample().replaceAll(".", ",").replaceAll(": ", ":").trimEnd(),
    ]
  ) assert.deepEqual(parseBvh(text), plain);
});

Deno.test("a joint's name keeps its spaces and colons", () => {
  assert.equal(parseBvh(sample().replace("Spine", "rig:Bip01 Spine")).nodes[1].name, "rig:Bip01 Spine");
});

Deno.test("parseBvh() refuses faults by line and value", () => {
  for (
    const [from, to, message] of [
      ["0 10.5 0", "0 ten 0", /line 8: found "ten", expected three numbers for the OFFSET of "Spine"/],
      ["0 10.5 0", "0 1e999 0", /line 8: found "1e999"/],
      ["Yposition", "Wposition", /line 5: found "Wposition", expected a channel/],
      ["}\nMOTION", "MOTION", /line 15: found "MOTION", expected JOINT, End Site or the \} of "Hips"/],
      [/ {2}\}\n\}[^]*/, "", /line 13: the file is cut off/],
      ["Frames: 2", "Frames: 9000000000", /line 20: the file ends after 2 of its 9000000000 frames/],
      ["Frames: 2", "Frames: 1", /line 20: there are more than the 1 frames/],
      ["0.04", "0", /line 18: Frame Time is 0/],
      [" 50.5", "", /line 20: frame 2 has 8 values: give one for each of the 9 channels/],
      ["50.5", "NaN", /line 20: found "NaN", expected a number in frame 2/],
    ]
  ) {
    const error = refusal(() => parseBvh(sample().replace(from, to)));
    assert.equal(error.code, "invalid-bvh");
    assert.match(error.message, message);
  }
});

Deno.test("the hierarchy is read though the motion is cut off or absent", () => {
  assert.equal(parseBvhHierarchy(sample().slice(0, -12)).nodes.length, 3);
  assert.equal(parseBvh(sample().split("MOTION")[0]).frameCount, 0);
});

Deno.test("nesting 30,000 deep does not overflow the stack", () => {
  const text = `HIERARCHY\nROOT a { OFFSET 0 0 0\n${"JOINT b { OFFSET 0 1 0\n".repeat(29_999)}${"}".repeat(30_000)}`;
  assert.equal(parseBvh(text).nodes.length, 30_000);
});
