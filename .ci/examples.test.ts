// The example pages and the Unity script, each against a real service. The manual's own blocks run examples/curl.sh.
import assert from "node:assert/strict";
import { launchChromium } from "../scripts/chromium.ts";
import { unityBoneName } from "../src/export/vmc/bones.ts";
import { convert, retarget, simulate } from "../src/mod.ts";
import { startService } from "../tests/support/service.ts";
import { root, run, serveFolder, tempFolder } from "./support.ts";

async function send(method, url, body) {
  const response = await fetch(url, { method, body: body instanceof Uint8Array ? body : JSON.stringify(body) });
  assert.ok(response.ok, await response.text());
}

/** Holds a stage in one frame's pose, for as long as it is not disposed of. */
function hold(url, { time: _, ...frame }) {
  let held = true;
  const sending = (async () => {
    for (; held; await new Promise((resolve) => setTimeout(resolve, 50))) {
      await send("POST", `${url}/v1/stages/main/frames`, frame);
    }
  })();
  return { [Symbol.asyncDispose]: () => (held = false, sending) };
}

/** With these, a pose depends on its frame alone, however long that is held. */
const STILL = { solver: "orientation", raw: true, root: "sensor" };
const squat = [...simulate({ action: "squat", duration: 2 })];
const lowest = squat.reduce((a, b) => a.bodies[0].joints[0].cameraY < b.bodies[0].joints[0].cameraY ? a : b);

Deno.test("the three.js page poses the stage's model", async () => {
  await using site = serveFolder(root);
  await using service = await startService({ args: ["--cors", site.url] });
  await send("PUT", `${service.url}/v1/rigs/hero`, (await convert(squat[0], { format: "glb" })).files[0].bytes);
  await using browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 480, height: 360 } }), faults = [];
  page.on("pageerror", (error) => faults.push(error));
  // three.js shows its scenes to the browser's developer tools through this name.
  await page.addInitScript(() => {
    globalThis.__THREE_DEVTOOLS__ = new EventTarget();
    __THREE_DEVTOOLS__.addEventListener("observe", ({ detail }) => detail.isScene && (globalThis.scene ??= detail));
  });
  await page.goto(`${site.url}/examples/three.html?service=${service.url}`);
  const [, height] = (await retarget(lowest, { ...STILL, live: true })).frames[0].poses[0].hips;
  assert.ok(height < 0.8, "the frame is a squat");

  await using _ = hold(service.url, lowest);
  for (const [rig, part] of [["mannequin", "SkeletonHelper"], ["hero", "SkinnedMesh"]]) {
    await send("PUT", `${service.url}/v1/stages/main`, { ...STILL, rig });
    await page.waitForFunction(([height, part]) =>
      globalThis.scene?.getObjectByProperty("type", part) &&
      scene.getObjectsByProperty("isBone", true).some(({ position }) => Math.abs(position.y - height) < 0.01), [
      height,
      part,
    ]);
  }
  assert.deepEqual(faults, []);
});

Deno.test("the page of under 30 lines lights up while a hand is raised", async () => {
  assert.ok(Deno.readTextFileSync(`${root}examples/raised-hand.html`).split("\n").length < 30);
  await using site = serveFolder(root);
  await using service = await startService({ args: ["--cors", site.url] });
  await using browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 480, height: 360 } }), faults = [];
  page.on("pageerror", (error) => faults.push(error));
  await page.goto(`${site.url}/examples/raised-hand.html?service=${service.url}`);
  const wave = [...simulate({ action: "wave", duration: 2 })];
  const shown = [[wave[50], "Hello, number 1", "rgb(255, 215, 0)"], [wave[0], "Raise a hand", "rgb(17, 17, 17)"]];
  for (const [frame, ...look] of shown) {
    await using _ = hold(service.url, frame);
    await page.waitForFunction(
      ([text, colour]) =>
        document.body.innerText === text && getComputedStyle(document.body).backgroundColor === colour,
      look,
    );
  }
  assert.deepEqual(faults, []);
});

Deno.test("the Unity script, under Mono with stand-ins for Unity, leaves the feed's values on the bones", async (t) => {
  await using temp = await tempFolder();
  await using service = await startService();
  const sources = `"${root}examples/unity/PosewireFeed.cs" "${root}.ci/UnityStandIn.cs"`;
  await run(`mcs -warnaserror -r:System.Web.Extensions -r:System.Numerics -out:feed.exe ${sources}`, {
    cwd: temp.path,
  });
  await using _ = hold(service.url, lowest);

  // Unity-chan's bones have axes of their own, and the mannequin's have the names of the control rig's.
  const cases = [["unity-chan", "unity", false], ["unity-chan", "unity", true], ["mannequin", "univrm", true]];
  for (const [rig, space, hasControlRig] of cases) {
    await t.step(`${rig} in ${space}, ${hasControlRig ? "with" : "without"} a control rig`, async () => {
      const settings = { ...STILL, rig, space };
      await send("PUT", `${service.url}/v1/stages/main`, settings);
      const { skeleton, animated, frames: [{ poses: [pose] }] } = await retarget(lowest, { ...settings, live: true });
      const nodes = skeleton.map((node) => ({ ...node, unityBone: node.humanoid && unityBoneName(node.humanoid) }));
      await Deno.writeTextFile(`${temp.path}/skeleton.json`, JSON.stringify(nodes));

      const command = `mono feed.exe ${service.url} skeleton.json ${hasControlRig}`;
      const state = JSON.parse(await run(command, { cwd: temp.path, seconds: 60 }));
      const bones = animated.map((entry) => state[entry]);
      const assigned = [...bones[0].position, ...bones.flatMap(({ rotation }) => rotation)];
      [...pose.hips, ...pose.rotations].forEach((value, i) =>
        assert.ok(Math.abs(assigned[i] - value) < 1e-4, `value ${i} is ${assigned[i]}, not ${value}`)
      );
    });
  }
});
