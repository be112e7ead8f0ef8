// The skin decides which nodes are the bones, and a map is tried on it before it is trusted.
import assert from "node:assert/strict";
import { Vector3 } from "three";
import { CORE_BONES } from "../../src/pose/humanoid.ts";
import { readSkeleton } from "../../src/rig/read-skeleton.ts";
import { addFlesh, below, FAULTS, hang, toSkinned } from "./support/awkward.ts";
import { dice, randomFigure, randomRest, randomWorld } from "./support/reroll.ts";
import { assertKeepsContract } from "./support/rigs.ts";

const load = ({ bytes }, boneMap?) => readSkeleton(bytes, { name: "test", boneMap });
const indicesOf = ({ report }) => Object.fromEntries(report.bones.map(({ bone, index }) => [bone, index]));
const core = (bones) => CORE_BONES.map((bone) => bones[bone]);

function person(seed = 3) {
  const roll = dice(seed), figure = randomFigure(roll);
  addFlesh(figure);
  return { roll, figure };
}

/** A second skeleton with its own flesh, under a root of its own. Returns its joints by bone. */
function addCopy(figure, shift = [0, 0, 0]) {
  const moved = (point) => point.clone().add(new Vector3(...shift)), bones = {};
  const copy = (joint, parent) => {
    const twin = Object.assign(figure.add(parent, moved(joint.position)), { name: joint.bone });
    twin.flesh = joint.flesh?.map(({ from, to, radius }) => ({ from: moved(from), to: moved(to), radius }));
    if (joint.bone) bones[joint.bone] = twin;
    for (const child of joint.children) copy(child, twin);
  };
  copy(figure.bones.hips, figure.add(figure.root, shift));
  return bones;
}

Deno.test("of random characters with several faults at once, 90% map exactly and none is wrong in silence", () => {
  const wrong = [];
  for (let seed = 1000; seed < 1100; seed++) {
    const roll = dice(seed), figure = randomFigure(roll);
    figure.restIn(randomRest(roll));
    addFlesh(figure);
    for (const fault of Object.values(FAULTS)) if (roll.chance(0.25)) fault(figure, roll);
    const file = toSkinned(figure, roll, {
      isNamed: roll.chance(0.5),
      world: randomWorld(roll),
      unit: roll.pick([1, 100]),
    });
    const rig = load(file);
    assertKeepsContract(rig);
    if (core(indicesOf(rig)).join() === core(file.bones).join()) continue;
    wrong.push(seed);
    assert.ok(rig.warnings.length > 0, `seed ${seed}`);
  }
  assert.ok(wrong.length <= 10, `seeds ${wrong}`);
});

for (const [name, fault] of Object.entries(FAULTS)) {
  Deno.test(`a character maps exactly, and passes its test poses, where ${name}`, () => {
    for (let seed = 0; seed < 6; seed++) {
      const { roll, figure } = person(seed);
      fault(figure, roll);
      const file = toSkinned(figure, roll, { isNamed: true }), rig = load(file);
      assert.deepEqual(core(indicesOf(rig)), core(file.bones), `seed ${seed}`);
      assert.deepEqual(rig.warningCodes.filter((code) => code.startsWith("skin")), [], `seed ${seed}`);
    }
  });
}

Deno.test("a second skeleton in the same place, as clothes have, follows the first bone for bone", () => {
  const { roll, figure } = person(), copies = addCopy(figure), rig = load(toSkinned(figure, roll, { isNamed: true }));
  const followed = new Map(rig.followers.map(({ node, bone }) => [rig.nodes[node].node, bone])),
    mapped = indicesOf(rig);
  for (const bone of CORE_BONES) {
    const other = [figure.bones[bone].node, copies[bone].node].filter((node) => node !== mapped[bone]);
    assert.deepEqual(other.map((node) => followed.get(node)), [bone]);
  }
  assert.deepEqual(rig.warnings, []);
});

Deno.test("of two characters side by side one is taken, the other is reported, and the hips choose", () => {
  const { roll, figure } = person(), second = addCopy(figure, [2.5, 0, 0]);
  const file = toSkinned(figure, roll, { isNamed: true });
  for (const bones of [figure.bones, second]) {
    const rig = load(file, { hips: bones.hips.node });
    assert.deepEqual(core(indicesOf(rig)), core(bones).map(({ node }) => node));
    assert.equal(rig.followers, undefined);
    assert.deepEqual(rig.warningCodes, ["skin-left-behind"]);
    assert.match(rig.warnings[0], /several characters, map hips/);
  }
});

Deno.test("the mesh of a chest that the hips hang from is not left behind", () => {
  const { roll, figure } = person(), { bones, root } = figure, back = figure.add(root, bones.neck.position);
  back.flesh = [{ from: back.position.clone(), to: bones.spine.position.clone(), radius: 0.1 }];
  hang(bones.hips, back);
  const rig = load(toSkinned(figure, roll, { isNamed: true }));
  assert.deepEqual(rig.followers.map(({ node }) => rig.nodes[node].node), [back.node]);
  assert.deepEqual(rig.warnings, []);
});

Deno.test("a skeleton that moves no mesh is reported", () => {
  const { roll, figure } = person(), { flesh } = figure.bones.spine;
  for (const joint of below(figure.root)) delete joint.flesh;
  figure.bones.spine.flesh = flesh;
  assert.deepEqual(load(toSkinned(figure, roll, { isNamed: true })).warningCodes, ["skin-not-moved"]);
});

Deno.test("limbs that move each other's mesh are reported", () => {
  const { roll, figure } = person(), { bones } = figure;
  for (const part of ["UpperLeg", "LowerLeg", "Foot", "Toes"]) {
    [bones[`left${part}`].flesh, bones[`right${part}`].flesh] = [
      bones[`right${part}`].flesh,
      bones[`left${part}`].flesh,
    ];
  }
  assert.ok(load(toSkinned(figure, roll, { isNamed: true })).warningCodes.includes("skin-crossed"));
});

Deno.test("a mesh that would tear is reported with the bone", () => {
  const { roll, figure } = person(), { bones } = figure;
  bones.leftLowerLeg.flesh[0].endsOn = bones.rightHand;
  assert.match(load(toSkinned(figure, roll, { isNamed: true })).warnings.join(), /tears in a test pose of .*rightHand/);
});
