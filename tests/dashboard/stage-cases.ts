import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { openFeed, startService } from "../support/service.ts";
import { WRONG_FILES } from "../support/wrong-files.ts";
import { assertClose, drop, eventually, frameAt, holdPose, idsIn, pageTest, shows } from "./browser.ts";

const HAND_UP = frameAt("wave", 2), [PERSON] = idsIn(HAND_UP);

async function latest(service, stage) {
  await using feed = await openFeed(`${service.url}/v1/stages/${stage}/poses`);
  const cast = (await feed.next("cast")).data;
  return { cast, poses: (await feed.next("pose", ({ poses }) => poses.length > 0)).data.poses };
}

/** The hips' place and every animated bone's rotation, as the page has them. */
function bonesInPage(page, { skeleton, animated }, id) {
  const read = ([id, names]) =>
    names.map((name) => boneOf(id, name)).flatMap((bone, i) =>
      bone ? [...i === 0 ? bone.position.toArray() : [], ...bone.quaternion.toArray()] : []
    );
  return page.evaluate(read, [id, animated.map((entry) => skeleton[entry].name)]);
}

pageTest(
  "each person's bones in the page equal the feed, on a rig of their own",
  {},
  async ({ service, open, call }) => {
    await call("PATCH", "/v1/stages/side", { raw: true });
    const frame = frameAt("wave", 2, 2), [, second] = idsIn(frame);
    await using _bridge = holdPose(service, frame, "side");
    const page = await open("/?stage=side");
    await shows(page, "#state", /Tracking · 2 people/);
    await page.selectOption(`select[data-person="${second}"]`, "unity-chan");
    await eventually(async () => (await call("GET", "/v1/stages/side")).rigByPerson[second]);

    const { cast } = await latest(service, "side");
    await page.waitForFunction((id) => boneOf(id, "Character1_Hips"), second);
    for (const [i, rig] of [cast, cast.rigs["unity-chan"]].entries()) {
      await eventually(
        async () => [(await latest(service, "side")).poses[i], await bonesInPage(page, rig, idsIn(frame)[i])],
        ([{ hips, rotations }, found]) => assertClose(found, [...hips, ...rotations], 1e-3),
      );
    }
    await shows(page, "#latency", /^\d+$/);
    await shows(page, "#sensor-rate", /^[1-9]\d*$/);

    // Unity's space is for another client: this one goes on showing the same picture.
    const hand = (on) => on.evaluate((id) => placeOf(id, "Character1_RightHand"), second), expected = await hand(page);
    await call("PATCH", "/v1/stages/side", { space: "unity" });
    const later = await open("/overlay?stage=side");
    await eventually(() => hand(later), (found) => assertClose(found, expected, 0.01));
  },
);

pageTest("the controls change the stage, and follow changes made elsewhere", {}, async ({ service, open, call }) => {
  await using _bridge = holdPose(service, HAND_UP);
  const page = await open();
  const higherHand = async () => {
    const [left, right] = await page.evaluate((id) => [placeOf(id, "LeftHand"), placeOf(id, "RightHand")], PERSON);
    return left && (left[1] > right[1] ? "left" : "right");
  };
  const before = await eventually(higherHand);
  await page.check("#mirror");
  await eventually(higherHand, (now) => assert.ok(now && now !== before));
  await page.selectOption("#solver", "orientation");
  await shows(page, "#solver option:checked", /orientations/);
  await page.fill("#smoothing", "2.5");
  await page.uncheck("#contacts");
  await eventually(
    () => call("GET", "/v1/stages/main"),
    ({ mirror, solver, smoothing, contacts }) =>
      assert.deepEqual([mirror, solver, smoothing, contacts], [true, "orientation", 2.5, false]),
  );
  await call("PATCH", "/v1/stages/main", { smoothing: 0.5 });
  await shows(page, "#smoothing-value", /^0\.5$/);

  await page.click("#record");
  await shows(page, "#recordings", /recording…/);
  await eventually(async () => (await call("GET", "/v1/recordings")).recordings[0].bytes > 20_000);
  await page.click("text=Stop recording");
  const [saved] = await Promise.all([page.waitForEvent("download"), page.click("#recordings >> text=Download")]);
  assert.ok((await Deno.readTextFile(await saved.path())).includes(PERSON));
  await page.click("#recordings >> text=Replay");
  await shows(page, "#state", /Replaying/);
  await page.click("#replay-stop");
  await shows(page, "#state", /Tracking/);
});

pageTest(
  "the page says what to do in each empty state, and recovers after a restart",
  { args: [] },
  async ({ service, open }) => {
    const page = await open();
    await shows(page, "#advice", /No bridge[^]*Start the bridge/);
    await shows(page, "#toast", /no WebGL 2/);
    await using bridge = holdPose(service, []);
    await shows(page, "#advice", /No frames[^]*USB 3/);
    bridge.frame = { bodies: [] };
    await shows(page, "#advice", /Nobody in view[^]*Stand/);
    bridge.frame = HAND_UP;
    await shows(page, "#state", /Tracking/);
    assert.ok(await page.isHidden("#advice"));

    await service.stop("SIGKILL");
    await shows(page, "#advice", /unreachable[^]*reconnects by itself/);
    await page.waitForFunction((id) => !scene.getObjectByName(id), PERSON);
    await using _again = await startService({ port: service.port, data: service.data });
    await shows(page, "#state", /Tracking/);
    await page.waitForFunction((id) => placeOf(id, "Head")?.[1] > 1.4, PERSON);
  },
);

pageTest("with six people and seven tabs, hidden tabs hold no connection and a control works", {}, async (test) => {
  const frame = frameAt("stand", 0, 6), tabs = [];
  await using _bridge = holdPose(test.service, frame);
  const viewers = (count) =>
    eventually(() => test.call("GET", "/v1/stages/main"), ({ status }) => assert.equal(status.viewers, count));
  for (let i = 0; i < 7; i++) {
    await tabs.at(-1)?.evaluate(() => setHidden(true));
    tabs.push(await test.open());
    await shows(tabs[i], "#state", /6 people/);
  }
  await viewers(1);
  await tabs[6].waitForFunction((ids) => ids.every((id) => scene.getObjectByName(id)), idsIn(frame));
  await tabs[6].check("#mirror");
  await eventually(async () => (await test.call("GET", "/v1/stages/main")).mirror);

  await tabs[0].evaluate(() => setHidden(false));
  await viewers(2);
  await eventually(() => tabs[0].isChecked("#mirror"));
});

pageTest("a service with tokens asks for one, and gives an overlay address that holds only the view token", {
  args: ["--demo", "--token", "open-sesame", "--view-token", "just+look/ing=="],
}, async ({ open, service }) => {
  const page = await open();
  const enter = async (field, text) => {
    await page.fill(field, text);
    await page.keyboard.press("Enter");
  };
  await enter("#token", "wrong");
  await shows(page, "#token-dialog[open] #token-refused", /was refused/);
  await enter("#token", "just+look/ing==");
  await shows(page, "#token-dialog[open] #token-refused", /the view token/);
  await enter("#token", "open-sesame");
  await shows(page, "#scene-choice", /High-five/);
  await shows(page, "#state", /Simulated demo/);

  await page.click("#overlay-link");
  for (const [token, refusal] of [["open-sesame", /full token/], ["wrong", /not this service's/]]) {
    await enter("#view-token", token);
    await shows(page, "#overlay-refused", refusal);
    assert.equal(await page.inputValue("#overlay-address"), "");
  }
  await enter("#view-token", "just+look/ing==");
  await page.waitForSelector("#overlay-address");
  const path = "/overlay#token=just%2Blook%2Fing%3D%3D";
  assert.equal(await page.inputValue("#overlay-address"), service.url + path);
  const overlay = await open(path);
  await overlay.waitForFunction(() => scene.getObjectByName("Hips"));
});

pageTest("with no token, the overlay's address is given at once, for the page's stage", {}, async (test) => {
  const page = await test.open("/?stage=side&other=1#overlay");
  await test.context.grantPermissions(["clipboard-read"]);
  await page.click("#overlay-copy");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), `${test.service.url}/overlay?stage=side`);
});

pageTest("a dropped recording plays, scrubs and downloads as the API's own result", {}, async ({ open, call }) => {
  const frames = [...simulateFrames({ action: "squat", duration: 2 })], page = await open();
  await shows(page, "#state", /No bridge/);
  await drop(page, "notes.txt", "These are not frames.");
  await page.waitForSelector("#toast.error >> text=/JSON|frame/");

  await drop(page, "squat.json", JSON.stringify(frames));
  await shows(page, "#player-time", /^0:01\.\d \/ 0:02\.0$/);
  const expected = await call("POST", "/v1/retarget", frames);
  for (const frame of [40, 10]) {
    await page.fill("#scrub", String(frame));
    const [pose] = expected.frames[frame].poses;
    await eventually(
      () => page.evaluate((id) => placeOf(id, "Hips"), pose.id),
      (hips) => assertClose(hips, pose.hips, 1e-4),
    );
  }
  const [saved] = await Promise.all([page.waitForEvent("download"), page.click("#player-download")]);
  assert.equal(saved.suggestedFilename(), "squat.poses.json");
  assert.deepEqual(JSON.parse(await Deno.readTextFile(await saved.path())), expected);
  await page.selectOption("#player-format", "bvh");
  const [bvh] = await Promise.all([page.waitForEvent("download"), page.click("#player-download")]);
  assert.equal(bvh.suggestedFilename(), "squat.bvh");
  assert.match(
    await Deno.readTextFile(await bvh.path()),
    new RegExp(`^HIERARCHY[^]*Frames: ${expected.frames.length}\n`),
  );
  for (const [format, name, start] of [["fbx", "squat.fbx", /^Kaydara FBX/], ["md3", "squat.md3.zip", /^PK.*IDP3/s]]) {
    await page.selectOption("#player-format", format);
    const [file] = await Promise.all([page.waitForEvent("download"), page.click("#player-download")]);
    assert.equal(file.suggestedFilename(), name);
    assert.match(String.fromCharCode(...(await Deno.readFile(await file.path())).subarray(0, 200)), start);
  }

  await page.selectOption("#rig", "unity-chan");
  await page.waitForFunction((id) => boneOf(id, "Character1_Hips"), PERSON);
  await page.click("#player-close");
  await page.waitForSelector("#advice");
});

pageTest("the overlay draws the character and leaves the rest transparent", {}, async ({ service, open }) => {
  await using _bridge = holdPose(service, frameAt("stand", 0));
  const page = await open("/overlay", { draws: true, size: [240, 200] });
  const alphas = async (base64) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))]));
    const pen = new OffscreenCanvas(240, 200).getContext("2d");
    pen.drawImage(image, 0, 0);
    return [[120, 75], [5, 5], [235, 195]].map(([x, y]) => pen.getImageData(x, y, 1, 1).data[3]);
  };
  await eventually(
    async () => page.evaluate(alphas, (await page.screenshot({ omitBackground: true })).toString("base64")),
    (found) => assert.deepEqual(found, [255, 0, 0]),
  );
  assert.equal((await page.innerText("body")).trim(), "");
});

pageTest("a wrong file is named and described, whichever way it comes", {}, async ({ open }) => {
  const page = await open();
  await shows(page, "#mapping-open", /\d+ bones/);
  const pick = (...names) => WRONG_FILES.filter(({ name }) => names.includes(name));
  const says = ({ name, looks }) => shows(page, "#toast-text", new RegExp(`${name}.*${looks.source}`));
  for (const file of pick("photo.png", "hero.blend", "miku.pmx", "pointer.glb", "empty.json")) {
    await drop(page, file.name, file.bytes);
    await says(file);
  }
  for (
    const [input, name] of [["#model-file", "take.json"], ["#model-file", "bow.json"], ["#scene-file", "dance.mp4"], [
      "#recording-file",
      "show.json",
    ]]
  ) {
    const [file] = pick(name);
    await page.setInputFiles(input, { name, mimeType: "application/octet-stream", buffer: Buffer.from(file.bytes) });
    await says(file);
  }
});

pageTest("an option that a refusal names is on the page, and holds for that file alone", {}, async ({ open }) => {
  const page = await open(), frames = [...simulateFrames({ duration: 2 })];
  const rows = frames.map(({ bodies }) =>
    bodies[0].joints.flatMap((joint) => [joint.cameraX, 0.5, joint.cameraY, 0.5, joint.cameraZ])
  );
  await shows(page, "#mapping-open", /\d+ bones/);
  await drop(page, "odd.csv", rows.map((row, i) => [i, ...row].join()).join("\n"));
  await shows(page, "#toast-text", /^odd\.csv: .*the option "columns"/);
  await page.getByLabel("columns").fill("frame:x,skip,y,skip,z");
  await page.getByLabel("columns").press("Enter");
  await shows(page, "#player-name", /odd\.csv/);
  await drop(page, "next.json", JSON.stringify(frames));
  await shows(page, "#player-name", /next\.json/);
  assert.equal(await page.getByLabel("columns").inputValue(), "");
});

pageTest("a take's export has the loop and the root motion that its options ask for", {}, async ({ open, call }) => {
  const page = await open(), frames = [...simulateFrames({ action: "walk", duration: 8 })];
  await shows(page, "#mapping-open", /\d+ bones/);
  await drop(page, "walk.json", JSON.stringify(frames));
  await shows(page, "#player-name", /walk\.json/);
  await page.selectOption("#edit-root", "motion");
  await page.getByLabel("Make a loop").check();
  await page.getByText(/The loop is from/).first().waitFor();
  const [saved] = await Promise.all([page.waitForEvent("download"), page.click("#player-download")]);
  const expected = await call("POST", "/v1/retarget?loop&root=motion", frames);
  assert.deepEqual(JSON.parse(await Deno.readTextFile(await saved.path())), expected);
});
