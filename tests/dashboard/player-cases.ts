import assert from "node:assert/strict";
import { unzipSync } from "fflate";
import { Quaternion, Vector3 } from "three";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { FORMATS } from "../../src/export/formats.ts";
import { floatsOf, glbParts } from "../export/support/peers.ts";
import { sharedPath } from "../support/needs.ts";
import { assertClose, eventually, holdPose, idsIn, nextFrame, pageTest, shows } from "./browser.ts";

const MAIN = "/v1/stages/main";
const WALK = [...simulateFrames({ action: "walk", duration: 6 })];
const PAIR = [...simulateFrames({ action: "wave", duration: 2, people: 2 })], [A, B] = idsIn(PAIR[0]);

const settled = (page) => page.waitForSelector('#player[aria-busy="false"]');

async function openTake({ open, call }, frames, title = "Walk, 2nd go") {
  const { name } = await call("POST", `/v1/recordings?${new URLSearchParams({ title })}`, frames);
  const page = await open(`/?take=${name}`, { tabs: true });
  await settled(page);
  return page;
}

async function downloaded(page, format) {
  await page.selectOption("#player-format", format);
  await settled(page);
  const [saved] = await Promise.all([page.waitForEvent("download"), page.click("#player-download")]);
  const bytes = await Deno.readFile(await saved.path()), text = new TextDecoder().decode(bytes);
  return { name: saved.suggestedFilename(), bytes, text, poses: format === "json" && JSON.parse(text) };
}

/** With the mouse, to a share of the track. */
async function dragHandle(page, side, share) {
  const span = await page.locator("#trim-span").boundingBox(), track = await page.locator("#track").boundingBox();
  const [edge, outside] = side === "from" ? [span.x, -11] : [span.x + span.width, 11];
  await page.mouse.move(edge + outside, track.y + 15);
  await page.mouse.down();
  await page.mouse.move(track.x + share * track.width + outside, track.y + 15, { steps: 4 });
  await page.mouse.up();
}

const inPicture = (page) => page.evaluate((ids) => ids.filter((id) => scene.getObjectByName(id)), [A, B]);
const poses = (page, ids) => eventually(() => inPicture(page), (found) => assert.deepEqual(found, ids));

pageTest("the handles trim what is played and downloaded, and a reload keeps them", {}, async (t) => {
  const page = await openTake(t, WALK);
  await dragHandle(page, "from", 1 / 3);
  await dragHandle(page, "to", 0.5);
  await shows(page, "#player-kept", /^keeps 1\.0 s/);
  await nextFrame(page);
  const played = [];
  const wraps = () => played.filter((frame, i) => frame < played[i - 1]).length;
  await eventually(async () => played.push(+await page.inputValue("#scrub")), () => assert.ok(wraps() >= 2));
  assert.ok(played.every((frame) => frame >= 59 && frame <= 91), String(played));

  await page.reload();
  await settled(page);
  await page.focus("#trim-from");
  for (let i = 0; i < 3; i++) await page.keyboard.press("ArrowRight");
  await page.getByLabel("To, in seconds").fill("4");
  await page.keyboard.press("Enter");
  const { name, bytes } = await downloaded(page, "glb"), glb = glbParts(bytes), [clip] = glb.json.animations;
  assert.deepEqual([name, clip.name], ["Walk, 2nd go.glb", "Walk, 2nd go"]);
  assertClose([Math.max(...clip.samplers.flatMap(({ input }) => [...floatsOf(glb, input)]))], [1.9], 0.04);

  await dragHandle(page, "from", 0.95);
  assert.deepEqual([await page.inputValue("#trim-from"), await page.inputValue("#trim-to")], ["119", "120"]);
  await page.click("#player-close");
  assert.equal(page.url(), `${t.service.url}/`);
});

async function previewsItsLoop(t, facing) {
  const page = await openTake(t, WALK);
  await page.getByLabel("Make a loop").check();
  await page.selectOption("#edit-root", "motion");
  await shows(page, "#player-notes", /The loop is from/);
  const { frames, rootMotion, skeleton } = (await downloaded(page, "json")).poses, last = frames.at(-1).poses[0];
  assert.ok(rootMotion && frames.length < 90 && Math.hypot(...last.root.position) > 0.3);
  assertClose(last.rotations, frames[0].poses[0].rotations, 1e-3);
  await shows(page, "#player-kept", new RegExp(`keeps ${(frames.at(-1).time - frames[0].time).toFixed(1)} s`));
  const hipsName = skeleton.find(({ humanoid }) => humanoid === "hips").name;
  for (const { time, poses: [{ id, hips, root }] } of [frames[3], frames.at(-2)]) {
    await page.fill("#scrub", String(Math.round(30 * time)));
    const expected = new Vector3(...hips).applyQuaternion(new Quaternion(...root.rotation))
      .add(new Vector3(...root.position)).applyAxisAngle(new Vector3(0, 1, 0), facing).toArray();
    await eventually(
      () => page.evaluate((a) => placeOf(...a), [id, hipsName]),
      (at) => assertClose(at, expected, 2e-3),
    );
  }
}

pageTest("the preview is the loop with root motion that is downloaded", {}, (t) => previewsItsLoop(t, 0));

pageTest("root motion is previewed forward on a model that faces −Z", { shared: true }, async (t) => {
  await t.call("PUT", "/v1/rigs/vrm", Deno.readFileSync(sharedPath("data/rigs/vrm0_cool_loops.vrm")));
  await t.call("PATCH", MAIN, { rig: "vrm" });
  await previewsItsLoop(t, Math.PI);
});

pageTest("every format is offered and downloads, and a table is not looped", {}, async (t) => {
  const page = await openTake(t, WALK, "Walk");
  await page.getByLabel("Make a loop").check();
  assert.ok(await page.getByLabel("Drop keys").isDisabled());
  const names = [];
  for (const format of FORMATS) names.push((await downloaded(page, format)).name);
  const endings = "poses.json poses.jsonl poses.pwp glb fbx md3.zip vrma bvh csv joints.csv trc";
  assert.deepEqual(names, endings.split(" ").map((ending) => `Walk.${ending}`));
  assert.ok(await page.getByLabel("Make a loop").isDisabled());
  await shows(page, "#player-kept", /keeps 6\.0 s/);
  assert.doesNotMatch(await page.innerText("#player"), /does nothing/);

  const whole = await downloaded(page, "glb");
  assert.ok(await page.getByLabel("Make a loop").isChecked());
  await page.getByLabel("Leave the mesh out").check();
  await page.getByLabel("Drop keys").check();
  const bare = await downloaded(page, "glb"),
    keysOf = ({ bytes }) => {
      const { animations: [{ samplers }], accessors } = glbParts(bytes).json;
      return samplers.reduce((sum, { input }) => sum + accessors[input].count, 0);
    };
  assert.ok(!glbParts(bare.bytes).json.meshes && keysOf(bare) < keysOf(whole));
});

pageTest(
  "the player poses whom the stage does, each on their rig, unless the take is told otherwise",
  {},
  async (t) => {
    await t.call("PATCH", MAIN, { follow: B, rigByPerson: { [B]: "unity-chan" } });
    const page = await openTake(t, PAIR, "Pair");
    await poses(page, [B]);
    await page.waitForFunction((id) => boneOf(id, "Character1_Hips"), B);
    assert.match((await downloaded(page, "bvh")).text, /ROOT Character1_Hips/);

    await t.call("PATCH", MAIN, { follow: "someone else" });
    await poses(page, [A, B]);
    const zip = await downloaded(page, "bvh");
    assert.deepEqual([zip.name, ...Object.keys(unzipSync(zip.bytes))], [
      "Pair.bvh.zip",
      `Pair.${A}.bvh`,
      `Pair.${B}.bvh`,
    ]);
    await page.selectOption("#edit-follow", A);
    await poses(page, [A]);
    await page.selectOption("#edit-follow", "all");
    await page.selectOption(`[name="rig:${A}"]`, "unity-chan");
    await page.selectOption(`[name="rig:${B}"]`, "mannequin");
    await page.waitForFunction(([a, b]) => boneOf(a, "Character1_Hips") && boneOf(b, "Hips"), [A, B]);
    const { poses: { frames } } = await downloaded(page, "json");
    assert.deepEqual(frames[0].poses.map(({ id, rig }) => [id, rig]), [[A, "unity-chan"], [B, undefined]]);
    assert.deepEqual((await t.call("GET", MAIN)).rigByPerson, { [B]: "unity-chan" });
  },
);

pageTest("a take of this stage leaves out whom its zone does", {}, async (t) => {
  await using _bridge = holdPose(t.service, { ...PAIR[0], time: undefined });
  const { name } = await t.call("POST", `${MAIN}/recording`);
  await eventually(() => t.call("GET", "/v1/recordings"), ({ recordings }) => assert.ok(recordings[0].duration > 1));
  await t.call("DELETE", `${MAIN}/recording`);
  await t.call("PATCH", MAIN, { zone: [0, 9, 0, 9] });
  const { status: { people } } = await eventually(
    () => t.call("GET", MAIN),
    ({ status }) => assert.equal(status.people.length, 1),
  );
  const page = await t.open(`/?take=${name}`);
  await settled(page);
  await poses(page, people);
  await page.selectOption("#edit-follow", "all");
  await poses(page, [A, B]);
});

pageTest("a choice that is refused is told in the player, until it is taken back", {}, async (t) => {
  const page = await openTake(t, WALK);
  await dragHandle(page, "to", 0.03);
  await page.getByLabel("Make a loop").check();
  await shows(page, "#player-notes [role=alert]", /needs 0\.5 s/);
  assert.ok(await page.isDisabled("#player-download"));
  await page.reload();
  await shows(page, "#player-notes [role=alert]", /needs 0\.5 s/);
  await page.getByLabel("Make a loop").uncheck();

  await page.locator("#recordings").getByRole("button", { name: "Rename" }).click();
  await page.keyboard.type("Step\n");
  await shows(page, "#player-name", /^Step$/);
  assert.equal((await downloaded(page, "bvh")).name, "Step.bvh");

  const lost = await t.open("/?take=gone");
  await shows(lost, "#toast-text", /no take named “gone”/);
});
