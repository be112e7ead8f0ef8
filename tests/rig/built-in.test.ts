import assert from "node:assert/strict";
import * as quat from "../../src/math/quat.ts";
import { DEGREE } from "../../src/math/scalar.ts";
import * as vec3 from "../../src/math/vec3.ts";
import { BUILT_IN_RIG_NAMES, builtInRig } from "../../src/rig/built-in.ts";
import { HUMAN_BONES } from "../../src/pose/humanoid.ts";
import { worldTransforms } from "../../src/rig/rig.ts";
import { needs } from "../support/needs.ts";
import { realUnityChan } from "./support/real-rigs.ts";

Deno.test("builtInRig() returns one object per name, and nothing for other names", () => {
  for (const name of BUILT_IN_RIG_NAMES) assert.equal(builtInRig(name).name, name);
  assert.equal(builtInRig("mannequin"), builtInRig("mannequin"));
  assert.equal(builtInRig("constructor"), undefined);
});

Deno.test("the mannequin is 1.75 m tall, stands on y = 0 and has every bone with no rest rotation", () => {
  const { nodes, bones } = builtInRig("mannequin");
  const heights = worldTransforms(nodes).map(({ position }) => position[1]);
  assert.ok(Math.abs(Math.min(...heights)) < 1e-9 && Math.abs(Math.max(...heights) - 1.75) < 1e-9);
  assert.deepEqual(Object.keys(bones).sort(), [...HUMAN_BONES].sort());
  for (const node of nodes) assert.deepEqual(node.rotation, [0, 0, 0, 1]);
  assert.equal(nodes[bones.leftThumbMetacarpal].name, "LeftThumbProximal");
});

for (const name of BUILT_IN_RIG_NAMES) {
  Deno.test(`${name} rests in an exact T-pose facing +Z`, () => {
    const { nodes, bones } = builtInRig(name), world = worldTransforms(nodes);
    const along = (from, to) => vec3.sub(world[bones[to]].position, world[bones[from]].position);
    for (const [side, x] of [["left", 1], ["right", -1]]) {
      assert.ok(vec3.angle(along(`${side}UpperArm`, `${side}LowerArm`), [x, 0, 0]) < 1e-9);
      assert.ok(vec3.angle(along(`${side}LowerArm`, `${side}Hand`), [x, 0, 0]) < 1e-9);
      assert.ok(vec3.angle(along(`${side}UpperLeg`, `${side}LowerLeg`), [0, -1, 0]) < 1e-9);
      assert.ok(vec3.angle(along(`${side}LowerLeg`, `${side}Foot`), [0, -1, 0]) < 1e-9);
      assert.ok(along(`${side}Foot`, `${side}Toes`)[2] > 0.05);
    }
  });
}

Deno.test("unity-chan has the real skeleton's hierarchy, and bone axes near hers", needs("shared"), () => {
  const ours = builtInRig("unity-chan"), real = realUnityChan().nodes;
  const ourWorld = worldTransforms(ours.nodes), realWorld = worldTransforms(real);
  for (const [bone, i] of Object.entries(ours.bones)) {
    const node = ours.nodes[i], twin = real.findIndex(({ name }) => name === node.name);
    assert.equal(real[real[twin].parent].name, ours.nodes[node.parent].name);
    // Her own hands, chest and head rest a little off their axes.
    const maxDegrees = /Arm|Leg|Foot|Shoulder|hips/.test(bone) ? 5 : 20;
    const off = quat.angle(ourWorld[i].rotation, realWorld[twin].rotation) / DEGREE;
    assert.ok(off < maxDegrees, `${bone} is ${off}° off`);
  }
});
