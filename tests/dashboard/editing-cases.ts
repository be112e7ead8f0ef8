// Editing a scene, as someone does who waits, reloads, changes their mind and has a second tab open.
import assert from "node:assert/strict";
import { unzipSync } from "fflate";
import { bakeScene } from "../../src/mod.ts";
import { builtInClip } from "../../src/motion/clips/built-in.ts";
import { rigFile } from "../server/support.ts";
import { sharedPath } from "../support/needs.ts";
import { startService } from "../support/service.ts";
import { assertClose, drop, eventually, frameAt, holdPose, nextFrame, pageTest, shows } from "./browser.ts";

const STAGE = "/v1/stages/main", COMMANDS = `${STAGE}/commands`;
const WAVE_SECONDS = builtInClip("wave").duration;
const POINTS = [[0, 0, 0], [0, 0, 2], [2, 0, 2]];
const solo = (character, rest) => ({ version: 1, title: "Solo", characters: [{ id: "a", ...character }], ...rest });
const holdAt = (call, time) => call("POST", COMMANDS, [{ do: "pause" }, { do: "seek", time }]);
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const stored = async (call) => (await call("GET", STAGE)).scene;
const becomes = (read, expected) => eventually(read, (found) => assert.deepEqual(found, expected));
const commandsOf = (call, count) =>
  eventually(async () => (await stored(call)).commands ?? [], ({ length }) => assert.equal(length, count));
const trackOf = async (call, index) =>
  (await call("GET", COMMANDS)).players[0].tracks.find(({ track }) => track === index);
const handHeight = (page, id) => page.evaluate((id) => placeOf(id, "RightHand")?.[1], id);

/** A page whose mixer shows the scene, held at `time`. */
async function editing({ open, call }, scene, time = 0) {
  await call("PATCH", STAGE, { scene });
  await holdAt(call, time);
  const page = await open();
  // The notice that there is no WebGL lies over the handles.
  await page.click("#toast-close");
  await page.waitForFunction(() => document.querySelector("#scene-duration").value !== "");
  await nextFrame(page);
  return page;
}

async function play(page, clip, track) {
  if (track) await page.selectOption("#mixer-track", track);
  await page.selectOption("#mixer-clip", clip);
  await page.click("#mixer-play");
}

async function downloaded(page) {
  const [saved] = await Promise.all([page.waitForEvent("download"), page.click("#scene-download")]);
  return [await Deno.readFile(await saved.path()), saved.suggestedFilename()];
}

const downloadedJson = async (page) => JSON.parse(new TextDecoder().decode((await downloaded(page))[0]));

pageTest("a mix outlasts a reload, another tab's waypoint and a restart of the service", { args: [] }, async (test) => {
  const { open, call, service } = test, page = await editing(test, solo({ path: { points: POINTS } }), 1);
  const other = await open();
  await other.getByLabel("Waypoint 2 of a").waitFor();
  await play(page, "wave", "1");
  await shows(other, "#scene-commands", /play wave on track 1/);
  await other.getByLabel("Waypoint 2 of a").press("ArrowLeft");
  await becomes(async () => (await stored(call)).characters[0].path.points[1], [-0.1, 0, 2]);
  await other.close();
  await page.reload();
  const wave = { at: 1, do: "play", id: "a", track: 1, clip: "wave", loop: true, fade: 0.3 };
  assert.deepEqual((await downloadedJson(page)).commands, [wave]);

  await service.stop();
  await using _again = await startService({ data: service.data, port: service.port });
  await shows(page, "#mixer-tracks", /wave/);
  await eventually(async () => await handHeight(page, "a") > 1.4);
});

pageTest("a mix past a scene's end is in its bake, and the ruler still reaches the start", {}, async (test) => {
  const { call } = test, [{ scene }] = (await call("GET", "/v1/scenes")).scenes, page = await editing(test, scene, 20);
  await shows(page, "#scene-time", /^0:20\.0 \/ 0:16\.0$/);
  await page.fill("#scene-scrub", "3");
  await shows(page, "#scene-time", /^0:03\.0/);
  await page.fill("#scene-scrub", "21");
  await play(page, "wave", "5");
  const { frames } = bakeScene(await downloadedJson(page), { fps: 10 });
  const starts = frames.flatMap(({ events = [] }) => events).filter(({ type, clip }) =>
    type === "start" && clip === "wave"
  );
  assert.deepEqual(starts.map(({ time }) => time), [0.2, 21]);
  assert.ok(frames.at(-1).time >= 21 + WAVE_SECONDS);
});

pageTest(
  "clips that are played across a loop's end keep their order, and the loop can be had back",
  {},
  async (test) => {
    const { call } = test,
      { scene } = (await call("GET", "/v1/scenes")).scenes.find(({ name }) => name === "high-five");
    const page = await editing(test, scene, 2.9);
    await page.selectOption("#mixer-track", "2");
    await page.click("#scene-play");
    for (const clip of ["wave", "run"]) await play(page, clip).then(() => sleep(2300));
    await page.click("#mixer-stop");
    const [wave, run, stop] = (await commandsOf(call, 7)).slice(4);
    assert.ok(run.at > wave.at + 1 && stop.at > run.at + 1 && (await stored(call)).duration > stop.at + stop.fade);
    await page.click("#scene-rewind");
    await page.waitForSelector("#scene-rewind", { state: "hidden" });
  },
);

pageTest("a change of Show can be undone, and scenes are saved, found again and deleted by name", {}, async (test) => {
  const { call } = test, page = await test.open(), chosen = "#scene-choice option:checked", name = "<b>Mine 日本";
  await page.selectOption("#scene-choice", "high-five");
  await page.fill("#scene-scrub", "1");
  await play(page, "wave", "2");
  await shows(page, chosen, /^High-five \(edited\)$/);
  const edited = await stored(call);
  await page.selectOption("#scene-choice", "path-walk");
  await shows(page, "#scene-about", /spline/);
  const shown = await stored(call), { promise: answered, resolve: answer } = Promise.withResolvers();
  await page.route("**/scene/undo", async (route) => {
    const response = await route.fetch();
    await answered;
    await route.fulfill({ response });
  });
  await page.click("#scene-undo");
  await becomes(() => stored(call), edited);
  // The key comes before the page knows that there is anything to redo.
  await page.keyboard.press("Control+Shift+z");
  answer();
  await becomes(() => stored(call), shown);
  await shows(page, "#scene-about", /spline/);

  await page.reload();
  await page.selectOption("#scene-choice", { label: "Saved: High-five (draft)" });
  await becomes(() => stored(call), edited);
  await shows(page, "#scene-about", /palms/);
  await page.fill("#scene-name", name);
  await page.press("#scene-name", "Enter");
  await shows(page, chosen, /^Saved: <b>Mine 日本$/);
  await page.uncheck("#scene-loop");
  await shows(page, chosen, /\(edited\)$/);
  await page.click("#scene-save");
  await becomes(async () => (await call("GET", `/v1/saved-scenes/${encodeURIComponent(name)}`)).loop, false);

  const names = async () => (await call("GET", "/v1/saved-scenes")).scenes.map(({ name }) => name);
  await page.fill("#scene-name", "High-five (draft)");
  await page.click("#scene-save");
  await page.getByRole("alertdialog").getByText("Cancel").click();
  await page.click("#scene-delete");
  await page.getByRole("alertdialog").getByRole("button", { name: "Delete" }).click();
  await becomes(names, ["High-five (draft)"]);
  assert.deepEqual(await call("GET", "/v1/saved-scenes/High-five (draft)"), edited);
});

pageTest("in a pause, Alpha changes the clip that was just played, and shows it", {}, async (test) => {
  const page = await editing(test, solo({ tracks: [{ clip: "idle" }] }, { duration: 30 }), 2);
  await eventually(async () => await handHeight(page, "a") < 1);
  await page.selectOption("#mixer-track", "1");
  await page.selectOption("#mixer-clip", "wave");
  await page.dblclick("#mixer-play");
  await page.fill("#mixer-alpha", "0.9");
  await becomes(async () => (await stored(test.call)).commands?.map(({ at, alpha }) => [at, alpha]), [[2, 0.9]]);
  await eventually(async () => await handHeight(page, "a") > 1.3);
});

pageTest("a long sweep is one command and one step to undo, and a scrub keeps its clip", {}, async (test) => {
  const { call } = test, page = await editing(test, solo({}, { duration: 600 }), 1);
  await play(page, "wave", "1");
  await page.click("#scene-play");
  await shows(page, "#scene-time", /^0:0[2-9]/);
  await page.evaluate(async () => {
    const slider = document.querySelector("#mixer-alpha");
    slider.dispatchEvent(new PointerEvent("pointerdown"));
    for (let step = 300; step >= 0; step--, await new Promise((resolve) => setTimeout(resolve, 5))) {
      slider.value = 0.5 + 0.05 * (step % 10);
      slider.dispatchEvent(new Event("input", { bubbles: true }));
    }
    dispatchEvent(new PointerEvent("pointerup"));
  });
  await page.fill("#scene-scrub", "1.5");
  const [, set] = await commandsOf(call, 2);
  assert.ok(set.alpha === 0.5 && set.fade > 1 && set.at > 1.5, JSON.stringify(set));
  await shows(page, "#scene-time", /^0:01\.5/);
  const { playing, trying } = await trackOf(call, 1);
  assert.deepEqual([playing.map(({ clip, alpha }) => [clip, alpha]), trying], [[["wave", 1]], undefined]);
  await page.click("#scene-undo");
  await commandsOf(call, 1);
});

pageTest("a clip that is only tried is seen, outlasts a scrub, and is written nowhere", {}, async (test) => {
  const scene = solo({ tracks: [{ clip: "idle" }] }, { duration: 9 }),
    page = await editing(test, scene, 5);
  await page.selectOption("#mixer-mode", "try");
  await play(page, "wave", "1");
  await page.fill("#mixer-alpha", "0.95");
  await page.fill("#scene-scrub", "1");
  await shows(page, "#scene-time", /^0:01\.0/);
  await shows(page, "#mixer-tracks", /wave\s+trying 0\.95/);
  await eventually(async () => await handHeight(page, "a") > 1.3);
  assert.deepEqual(await downloadedJson(page), scene);
  await page.click("#mixer-back");
  await eventually(async () => await handHeight(page, "a") < 1);
});

pageTest("a command is dragged, retimed and removed, and a stale page removes nothing else", {}, async (test) => {
  const cue = (at, clip) => ({ at, do: "play", id: "a", track: 1, clip }), { call } = test;
  const page = await editing(
    test,
    solo({}, { duration: 10, commands: [cue(2, "wave"), cue(8, "run"), cue(9, "idle")] }),
  );
  const times = async () => (await stored(call)).commands.map(({ at }) => at);
  const { x, y, width } = await page.locator("#scene-marks").boundingBox();
  await page.hover("#scene-marks .command");
  await page.mouse.down();
  await page.mouse.move(x + 0.5 * width, y + 5, { steps: 3 });
  await page.mouse.up();
  await eventually(times, (found) => assertClose(found, [5, 8, 9], 0.1));
  await eventually(async () => await page.getByLabel("Time of play wave").inputValue() !== "2");
  await page.getByLabel("Time of play wave").fill("12");
  await page.keyboard.press("Enter");
  await eventually(
    () => stored(call),
    ({ duration, commands }) => assert.ok(commands[0].at === 12 && duration > 12 + WAVE_SECONDS),
  );
  await shows(page, "#scene-commands li:last-child", /wave/);

  await page.route("**/scene/edits", async (route) => {
    await call("POST", `${STAGE}/scene/edits`, { edits: [{ edit: "remove-command", index: 0 }] });
    await route.continue();
  }, { times: 1 });
  await page.getByLabel("Remove play run").click();
  await shows(page, "#toast.error", /scene changed/);
  await eventually(async () => await page.locator("#scene-commands li").count() === 2);
  await page.getByLabel("Remove play run").click();
  await becomes(times, [9]);
});

pageTest("waypoints are added and removed, and no nudge is lost on a slow link", {}, async (test) => {
  const page = await editing(test, solo({ path: { points: POINTS } }, { camera: { pitch: 50, distance: 9 } }));
  const points = async () => (await stored(test.call)).characters[0].path.points;
  await page.route("**/scene{,/edits}", (route) => sleep(500).then(() => route.continue()));
  for (let i = 0; i < 10; i++, await sleep(150)) await page.getByLabel(`Waypoint ${2 + i % 2} of a`).press("ArrowUp");
  await becomes(points, [[0, 0, 0], [0, 0, 1.5], [2, 0, 1.5]]);
  await page.click("#path-add");
  await page.getByLabel("Waypoint 4 of a").waitFor();
  await page.getByLabel("Waypoint 1 of a").press("Delete");
  await becomes(points, [[0, 0, 1.5], [2, 0, 1.5], [3, 0, 1.5]]);
  await page.getByLabel("Waypoint 4 of a").waitFor({ state: "detached" });
  await page.selectOption("#path-waypoint", "2");
  await page.click("#path-remove");
  await page.getByLabel("Waypoint 3 of a").waitFor({ state: "detached" });
  await page.click("#path-remove");
  await shows(page, "#toast.error", /no waypoint to spare/);
  assert.deepEqual(await points(), [[0, 0, 1.5], [3, 0, 1.5]]);
});

pageTest("from plain capture, a clip is layered over the live performer", {}, async ({ open, service }) => {
  await using bridge = holdPose(service, frameAt("stand", 0));
  const page = await open("/", { tabs: true }),
    headHeight = () => page.evaluate(() => placeOf("performer", "Head")?.[1]);
  await shows(page, "#state", /Tracking/);
  await page.click("#tab-scene");
  await page.selectOption("#mixer-mask", "rightShoulder");
  await play(page, "wave");
  await eventually(async () => await handHeight(page, "performer") > 1.4);
  const standing = await headHeight();
  bridge.frame = frameAt("squat", 1.5);
  await eventually(async () => await headHeight() < standing - 0.15);
});

pageTest(
  "a dropped .vrma, .bvh or meshless .fbx is a clip in the mixer, and nobody's avatar",
  { shared: true },
  async (test) => {
    const { open, call } = test, page = await open("/", { tabs: true });
    await shows(page, "#state", /No bridge/);
    for (const name of ["test.vrma", "cmu_91_48.fbx", "cmu_01_01.bvh"]) {
      await drop(page, name, await Deno.readFile(sharedPath(`data/clips/${name}`)));
      await becomes(() => page.inputValue("#mixer-clip"), name.split(".")[0]);
    }
    const { rig, scene } = await call("GET", STAGE);
    assert.deepEqual([rig, scene], ["mannequin", undefined]);
    await page.click("#mixer-play");
    await shows(page, "#mixer-tracks", /cmu_01_01/);
  },
);

pageTest("a download carries its model and clips, and opens on a service that has neither", {}, async (test) => {
  const { call } = test, nod = { version: 1, keys: [{ time: 0, values: { aa: 0.5 } }] };
  await call("PUT", "/v1/rigs/doll", JSON.parse(rigFile({ size: 0.5 })));
  await call("PATCH", STAGE, { rig: "doll" });
  const page = await editing(test, solo({}, { duration: 1 }));
  await drop(page, "nod.json", JSON.stringify(nod));
  await becomes(() => page.inputValue("#mixer-clip"), "nod");
  await page.click("#mixer-play");
  const [zip, name] = await downloaded(page), files = unzipSync(zip);
  const [pose] = bakeScene(files["solo.json"], { readFile: (file) => files[file] }).frames.at(-1).poses;
  assert.deepEqual([name, pose.values, pose.hips[1] < 0.6], ["solo.zip", { aa: 0.5 }, true]);

  await call("PUT", STAGE, {});
  for (const path of ["rigs/doll", "clips/nod.json"]) await call("DELETE", `/v1/${path}`);
  await page.waitForSelector("#timeline", { state: "hidden" });
  await drop(page, name, zip);
  await shows(page, "#mixer-tracks", /nod/);
  assert.equal((await stored(call)).rig, "doll");
});

pageTest(
  "a track shows its own mask and leaves Loop on, and a file that is opened again starts over",
  {},
  async (test) => {
    const tracks = [{ clip: "live" }, { clip: "wave", mask: "rightShoulder", loop: true }, {
      clip: "run",
      mask: ["neck", "root"],
    }];
    const scene = solo({ tracks }), page = await editing(test, scene, 500);
    const shown = async (track) => {
      await page.selectOption("#mixer-track", track);
      return [await page.innerText("#mixer-mask option:checked"), await page.isChecked("#mixer-loop")];
    };
    assert.deepEqual([await shown("1"), await shown("2"), await shown("0")], [
      ["Right arm", true],
      ["neck, root", false],
      ["Whole body", true],
    ]);
    await drop(page, "solo.json", JSON.stringify(scene));
    await shows(page, "#scene-time", /^0:/);
  },
);
