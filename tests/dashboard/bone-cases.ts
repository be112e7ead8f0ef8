import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { builtInRig } from "../../src/rig/built-in.ts";
import { sharedPath } from "../support/needs.ts";
import { answer, assertClose, drop, eventually, frameAt, holdPose, idsIn, pageTest, shows } from "./browser.ts";

const HAND_UP = frameAt("wave", 2), [PERSON] = idsIn(HAND_UP), MAIN = "/v1/stages/main";
const { nodes: NODES, bones: BONES } = builtInRig("mannequin");

const twin = (bone) => bone.replace(/^left|^right/, (side) => side === "left" ? "right" : "left");

/** The mannequin as rig JSON, which says for itself which bone each node is. */
function rigJson({ label = (bone) => bone, size = 1 } = {}) {
  const skeleton = NODES.map(({ name, parent, translation }, i) => {
    const bone = Object.keys(BONES).find((each) => BONES[each] === i);
    return { name, parent, translation: translation.map((value) => value * size), humanoid: bone && label(bone) };
  });
  return Buffer.from(JSON.stringify({ version: 1, skeleton }));
}

async function wear(call, name, file) {
  await call("PUT", `/v1/rigs/${name}`, file);
  await call("PATCH", MAIN, { rig: name });
}

async function openBoneMap(open, name, path = "/") {
  const page = await open(path);
  await shows(page, "#rig option:checked", new RegExp(name));
  await page.click("#mapping-open");
  await shows(page, "#mapping-title", new RegExp(name));
  return page;
}

const bonesOf = async (call, name) =>
  Object.fromEntries((await call("GET", `/v1/rigs/${name}`)).report.bones.map(({ bone, index }) => [bone, index]));

/** The light's ball, and then the tip of each of its rods. */
const litPoints = () =>
  scene.getObjectByName("bone-light").children.map((mesh, i) =>
    mesh.localToWorld(mesh.position.clone().set(0, 0, i === 0 ? 0 : 1)).toArray()
  );

pageTest("a model whose sides are swapped is put right by one button, or bone by bone", {}, async ({ open, call }) => {
  await wear(call, "swapped", rigJson({ label: twin }));
  const page = await openBoneMap(open, "swapped"), wrong = await bonesOf(call, "swapped");
  assert.equal(wrong.leftHand, BONES.rightHand);
  await page.click("#mapping-swap");
  assert.equal(await page.inputValue("#bone-leftHand"), String(BONES.leftHand));
  await page.click("#mapping-swap");
  assert.ok(await page.isDisabled("#mapping-apply"), "twice is no change");
  await page.dblclick("#mapping-swap");
  assert.deepEqual(await bonesOf(call, "swapped"), wrong);
  await page.click("#mapping-apply");
  await shows(page, "label:has(#bone-leftHand)", /your choice/);
  assert.deepEqual(await bonesOf(call, "swapped"), BONES);

  await page.click("#mapping-reset");
  await page.click("#mapping-apply");
  await shows(page, "label:has(#bone-leftHand)", /from the file/);
  assert.deepEqual(await bonesOf(call, "swapped"), wrong);

  for (const bone of Object.keys(BONES).filter((bone) => twin(bone) !== bone)) {
    await page.selectOption(`#bone-${bone}`, String(BONES[bone]));
  }
  assert.ok(await page.isHidden("#mapping-error"));
  await page.click("#mapping-apply");
  await eventually(() => bonesOf(call, "swapped"), (bones) => assert.deepEqual(bones, BONES));
});

pageTest("a draft outlasts a change from elsewhere, and is not dropped unasked", {}, async ({ open, call }) => {
  await wear(call, "own", rigJson());
  const page = await openBoneMap(open, "own", "/webcam");
  await page.selectOption("#bone-leftToes", "none");
  await call("PUT", "/v1/rigs/own/bone-map", { rightToes: null });
  await shows(page, "#bone-rightToes option:checked", /None/);
  // A dialog's `close` event waits for a frame, so on a slow page the next Escape comes before it.
  await page.evaluate(() =>
    addEventListener("close", (event) => event.stopPropagation(), { capture: true, once: true })
  );
  for (let i = 0; i < 3; i++) {
    await page.keyboard.press("Escape");
    await answer(page, /1 bone/, "Cancel");
  }
  await page.click("#mapping-apply");
  await shows(page, "label:has(#bone-leftToes)", /optional/);
  assert.deepEqual((await call("GET", "/v1/rigs/own")).boneMap, { leftToes: null, rightToes: null });

  await page.selectOption("#bone-neck", "none");
  await page.click("#mapping-close");
  await answer(page, /Discard the draft/, "Discard");
  await page.click("#mapping-open");
  await shows(page, "#bone-neck option:checked", /Neck/);
});

pageTest("the bone that is pointed at is lit on the model, where the draft has it", {}, async (t) => {
  await using _bridge = holdPose(t.service, HAND_UP);
  await wear(t.call, "own", rigJson());
  const page = await openBoneMap(t.open, "own");
  const lights = (...names) =>
    eventually(
      () =>
        Promise.all([page.evaluate(litPoints), ...names.map((n) => page.evaluate((a) => placeOf(...a), [PERSON, n]))]),
      ([lit, ...joints]) => assertClose(lit.flat(), joints.flat(), 0.005),
    );
  await page.hover("label:has(#bone-rightLowerArm)");
  await lights("RightLowerArm", "RightHand");
  await page.mouse.move(0, 0);
  await page.focus("#bone-leftUpperLeg");
  await lights("LeftUpperLeg", "LeftLowerLeg");
  await page.selectOption("#bone-leftUpperLeg", String(BONES.rightUpperLeg));
  await lights("RightUpperLeg", "RightLowerLeg");
  await page.click("#mapping-discard");
  await page.click("#mapping-close");
  await lights();
});

pageTest("a model's node that is no bone yet can be lit too", { shared: true }, async (t) => {
  await using _bridge = holdPose(t.service, HAND_UP);
  await wear(t.call, "male", Deno.readFileSync(sharedPath("data/rigs/unreal_names_male.glb")));
  const { report: { nodes }, skeleton } = await t.call("GET", "/v1/rigs/male");
  const tip = nodes.findLast(({ index, name }) => /_l$/.test(name) && !skeleton.some(({ node }) => node === index));
  const page = await openBoneMap(t.open, "male");
  await page.selectOption("#bone-leftToes", String(tip.index));
  await eventually(
    () => Promise.all([page.evaluate(litPoints), page.evaluate((a) => placeOf(...a), [PERSON, tip.name])]),
    ([[ball], joint]) => assertClose(ball, joint, 0.005),
  );
});

pageTest("a model that cannot be worn yet is drawn in the bone map, with the chosen node lit", {}, async ({ open }) => {
  const skeleton = NODES.map(({ name, parent, translation }) => ({
    name: name.replace(/Neck|Head/, "Hair"),
    parent,
    translation: translation.map((value) => /Spine|Chest/.test(name) ? 100 * value : value),
  }));
  const page = await open();
  await shows(page, "#mapping-open", /\d+ bones/);
  await drop(page, "hairy.json", JSON.stringify({ version: 1, skeleton }));
  const litHeight = async (node) => {
    await page.selectOption("#bone-head", String(node));
    return page.locator("#mapping canvas").evaluate((canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      const at = data.findIndex((red, i) => i % 4 === 0 && red === 255 && data[i + 1] < 100);
      return at < 0 ? NaN : 1 - at / data.length;
    });
  };
  assert.ok(await litHeight(BONES.head) > 0.9);
  assert.ok(await litHeight(BONES.leftFoot) < 0.1);
});

pageTest("a model is deleted once that is confirmed, unless another stage needs it", {}, async ({ open, call }) => {
  await wear(call, "own", rigJson());
  await call("PATCH", MAIN, { rigByPerson: { 7: "own" } });
  await call("PATCH", "/v1/stages/side", { rig: "own" });
  const page = await open(),
    worn = async () => {
      const { rig, rigByPerson } = await call("GET", MAIN);
      return [rig, rigByPerson];
    };
  const deletes = async (choice) => {
    await page.getByLabel("Delete own").click();
    await answer(page, /Delete “own”\?[^]*will wear the mannequin/, choice);
  };
  await page.getByText("Your models (1)").click();
  await deletes("Delete");
  await shows(page, "#toast-text", /worn on the stage "side"/);
  assert.deepEqual(await worn(), ["own", { 7: "own" }]);

  await call("PATCH", "/v1/stages/side", { rig: null });
  await deletes("Cancel");
  await deletes("Delete");
  await page.waitForSelector("#models", { state: "hidden" });
  assert.deepEqual(await worn(), ["mannequin", {}]);
  assert.deepEqual(await page.locator("#rig option").allInnerTexts(), ["mannequin", "unity-chan"]);
});

pageTest("the same model can be chosen again, and another of its name replaces it only if allowed", {}, async (t) => {
  const page = await t.open(), revision = async () => (await t.call("GET", "/v1/rigs/own.json")).model.revision;
  const choose = (buffer) => page.setInputFiles("#model-file", { name: "own.json", mimeType: "text/plain", buffer });
  for (let i = 0; i < 2; i++) {
    await t.call("PATCH", MAIN, { rig: "unity-chan" });
    await shows(page, "#rig option:checked", /unity-chan/);
    await choose(rigJson());
    await shows(page, "#rig option:checked", /own\.json/);
    assert.equal(await page.inputValue("#model-file"), "", "or a browser would tell of no change");
  }
  const first = await revision();
  await choose(rigJson({ size: 2 }));
  await answer(page, /Replace “own\.json”/, "Cancel");
  await page.waitForSelector("#toast", { state: "hidden" });
  assert.equal(await revision(), first);
  await choose(rigJson({ size: 2 }));
  await answer(page, /Replace/, "Replace");
  await eventually(revision, (now) => assert.notEqual(now, first));
});
