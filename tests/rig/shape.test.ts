import assert from "node:assert/strict";
import { BUILT_IN_RIG_NAMES, builtInRig } from "../../src/rig/built-in.ts";
import { readRig } from "../../src/rig/load.ts";
import { dice, randomFigure, randomRest, randomWorld } from "./support/reroll.ts";
import { anonymous, assertKeepsContract, encode, loadNodes, namesOf, refusal, sketch, toGltf } from "./support/rigs.ts";

for (const name of BUILT_IN_RIG_NAMES) {
  Deno.test(`${name} maps without its names`, () => {
    const { nodes } = builtInRig(name), rig = loadNodes(anonymous(nodes));
    assert.deepEqual(rig.bones, loadNodes(nodes).bones);
    assert.ok(rig.report.bones.every(({ foundBy }) => foundBy === "shape"));
    assert.match(rig.warnings[0], /All bones were found from the skeleton's shape/);
  });
}

// Some draws cannot be told apart by shape, such as a head and its crown from a neck and a head.
Deno.test("98% of random nameless characters map exactly, in any rest pose, unit and orientation", () => {
  const wrong = [];
  for (let seed = 0; seed < 200; seed++) {
    const roll = dice(seed), figure = randomFigure(roll);
    figure.addTwists(roll);
    figure.restIn(randomRest(roll));
    const { nodes, bones } = figure.toNodes(roll, { world: randomWorld(roll), unit: roll.pick([1, 100, 0.01, 39.37]) });
    const rig = loadNodes(nodes);
    assertKeepsContract(rig);
    // Of four or five spine bones, any in the middle will do as the chest.
    const expected = { ...bones.upperChest && { chest: rig.bones.chest }, ...bones };
    if (Object.keys({ ...expected, ...rig.bones }).some((bone) => rig.bones[bone] !== expected[bone])) wrong.push(seed);
  }
  assert.ok(wrong.length <= 4, `seeds ${wrong}`);
});

Deno.test("random trees are refused, or else keep the contract", () => {
  const NAMES = builtInRig("mannequin").nodes.map(({ name }) => name);
  let refused = 0;
  for (let seed = 0; seed < 100; seed++) {
    const roll = dice(seed), named = roll.chance(0.5);
    const nodes = Array.from({ length: 40 }, (_, i) => ({
      name: named ? roll.pick(NAMES) : `joint_${i}`,
      parent: roll.chance(0.7) ? i - 1 : Math.floor(roll.between(-1, i)),
      translation: roll.chance(0.1) ? [0, 0, 0] : [0, 0, 0].map(() => roll.between(-1, 1)),
    }));
    try {
      assertKeepsContract(loadNodes(nodes));
    } catch (error) {
      assert.equal(error.code, "missing-bones", error.stack);
      refused++;
    }
  }
  assert.ok(refused >= 95, `only ${refused} were refused`);
});

const TOELESS = sketch([
  "a=hips > b=spine > c=neck > d=head",
  "b > #1=UpperArm > #2=LowerArm > #3=Hand",
  "a > #4=UpperLeg > #5=LowerLeg > #6=Foot",
], ["p", "q"]);

Deno.test("a body with no sign of its front is taken to face +Z, with a doubt that one mapped bone settles", () => {
  const guessed = loadNodes(TOELESS.nodes), told = loadNodes(TOELESS.nodes, { leftHand: "q3" });
  assert.equal(guessed.nodes[guessed.bones.leftFoot].name, "p6");
  assert.match(guessed.warnings.join(), /left and right may be swapped/);
  assert.equal(told.nodes[told.bones.leftFoot].name, "q6");
  assert.doesNotMatch(told.warnings.join(), /swapped/);
});

Deno.test("a robot whose joints are meshes maps, though the file's only skin is a cape", () => {
  const gltf = toGltf([...TOELESS.nodes, { name: "x", parent: 1, translation: [0, 0.3, -0.1] }]);
  for (const node of gltf.nodes) node.mesh = 0;
  const rig = readRig(encode({ ...gltf, skins: [{ joints: [TOELESS.nodes.length] }] }), { name: "robot" });
  assert.deepEqual(namesOf(rig.report), TOELESS.expected);
});

Deno.test("a snake and a lone mesh are refused with every required bone", () => {
  const snake = Array.from({ length: 30 }, (_, i) => ({ name: `joint_${i}`, parent: i - 1, translation: [0, 0, 0.1] }));
  for (const nodes of [snake, [{ name: "Cube", parent: -1 }]]) {
    assert.equal(refusal(() => loadNodes(nodes)).report.missing.length, 5);
  }
});
