import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { Scene } from "../../src/stage/scene/scene.ts";
import { sharedPath } from "../support/needs.ts";
import { assertClose, drop, eventually, frameAt, holdPose, idsIn, nextFrame, pageTest, shows } from "./browser.ts";

const STAGE = "/v1/stages/main", COMMANDS = `${STAGE}/commands`;

const holdAt = (call, time) => call("POST", COMMANDS, [{ do: "pause" }, { do: "seek", time }]);
const stage = (call, scene) => call("PATCH", STAGE, { scene: { version: 1, ...scene } });
const distance = (a, b) => Math.hypot(...a.map((value, i) => value - b[i]));
const example = async (call, name) => (await call("GET", "/v1/scenes")).scenes.find((one) => one.name === name).scene;

async function downloaded(page) {
  const [saved] = await Promise.all([page.waitForEvent("download"), page.click("#scene-download")]);
  return JSON.parse(await Deno.readTextFile(await saved.path()));
}

/** Metres from the top of the mannequin's mouth to its bottom. */
function mouthOpening(id) {
  const points = boneOf(id, "mouth")?.geometry.attributes.position;
  return points && points.getY(points.count / 2 - 1) - points.getY(points.count / 2);
}

pageTest("the examples play with their roots, heights and mouths, and capture comes back", {}, async (test) => {
  const { open, call, service } = test, frame = frameAt("stand", 0), page = await open();
  await using _bridge = holdPose(service, frame);
  await page.selectOption("#scene-choice", "high-five");
  await shows(page, "#state", /Scene/);
  await page.fill("#scene-scrub", "1.5");
  await shows(page, "#scene-time", /^0:01\.5 \/ 0:04\.0$/);
  const joints = (on) =>
    on.evaluate(() =>
      ["RightHand", "Head", "LeftFoot"].flatMap((name) => ["short", "tall"].map((id) => placeOf(id, name)))
    );
  const meet = ([hand, otherHand, low, high, ...feet]) => {
    assert.ok(hand && otherHand && distance(hand, otherHand) < 0.05 && hand[1] > 1.3);
    assert.ok(high[1] - low[1] > 0.4 && low[0] < -0.25 && high[0] > 0.25);
    assertClose(feet.map(([, y]) => y), [0.08, 0.08], 0.015);
  };
  const expected = await eventually(() => joints(page), meet);
  for (const space of ["univrm", "unity"]) {
    await call("PATCH", STAGE, { space });
    const overlay = await open("/overlay");
    await eventually(() => joints(overlay), (found) => assertClose(found.flat(), expected.flat(), 0.01));
    await overlay.close();
  }

  await page.selectOption("#scene-choice", "lip-sync");
  await shows(page, "#mixer-tracks", /live/);
  for (const [time, min, max] of [[0.97, 0.02, 0.05], [6, 0, 0.005]]) {
    await holdAt(call, time);
    await eventually(
      () => page.evaluate(mouthOpening, "speaker"),
      (gap) => assert.ok(gap > min && gap < max, `${gap}`),
    );
  }

  await page.selectOption("#scene-choice", "");
  await shows(page, "#state", /Tracking/);
  await page.waitForFunction((id) => placeOf(id, "Head") && !scene.getObjectByName("speaker"), idsIn(frame)[0]);
  assert.ok(await page.isHidden("#timeline") && await page.isHidden("#script"));
});

pageTest(
  "a dropped scene is mixed, timed and saved, and a broken one is refused in the service's words",
  {},
  async ({ open, call }) => {
    const page = await open(), id = "<b>solo";
    const scene = {
      version: 1,
      title: "<i>Mine",
      duration: 60,
      characters: [{ id, tracks: [{ clip: "idle", loop: true }] }],
    };
    await shows(page, "#state", /No bridge/);
    await drop(page, "mine.json", JSON.stringify(scene));
    await shows(page, "#scene-choice option:checked", /^<i>Mine$/);
    await drop(
      page,
      "bad.json",
      JSON.stringify({ version: 1, characters: [{ id: "a", tracks: [{ clip: "moonwalk" }] }] }),
    );
    await shows(page, "#toast.error", /bad\.json[^]*characters\.0\.tracks\.0[^]*moonwalk/);
    await drop(page, "cut.json", '{"version": 1, "characters": [');
    await shows(page, "#toast.error", /cut\.json[^]*JSON/);
    assert.deepEqual((await call("GET", STAGE)).scene, scene);

    await page.fill("#scene-scrub", "2");
    await shows(page, "#scene-time", /^0:02\.0/);
    await shows(page, "#mixer-tracks", /idle/);
    const heightOf = (bone) => page.evaluate(([id, bone]) => placeOf(id, bone)?.[1], [id, bone]);
    const playing = async () =>
      (await call("GET", COMMANDS)).players[0].tracks.find(({ track }) => track === 1)?.playing;
    await page.selectOption("#mixer-track", "1");
    await page.selectOption("#mixer-clip", "wave");
    await page.selectOption("#mixer-mask", "leftShoulder");
    await page.selectOption("#mixer-blend", "additive");
    await page.fill("#mixer-alpha", "1.5");
    await page.fill("#mixer-speed", "0.5");
    await page.fill("#mixer-fade", "1");
    await page.uncheck("#mixer-loop");
    await page.click("#mixer-play");
    await page.waitForSelector("#scene-marks .command");
    await page.fill("#scene-scrub", "2.5");
    const wave = { clip: "wave", time: 0.25, speed: 0.5, alpha: 1.5, share: 0.5, loop: false, blend: "additive" };
    await eventually(playing, (found) => assert.deepEqual(found, [wave]));
    await shows(page, "#scene-time", /^0:02\.5/);
    assert.ok(await heightOf("RightHand") < 1, "the mask keeps the waving arm down");

    await page.selectOption("#mixer-mask", "");
    await page.selectOption("#mixer-blend", "replace");
    await page.fill("#mixer-fade", "0");
    await page.fill("#mixer-alpha", "1");
    await page.click("#mixer-play");
    await eventually(async () => await heightOf("RightHand") > 1.4);
    await page.fill("#mixer-alpha", "-0.25");
    await eventually(async () => (await playing())[0]?.alpha === -0.25);
    await page.click("#mixer-stop");
    await eventually(playing, (found) => assert.deepEqual(found, []));
    await page.fill("#mixer-height", "-1");
    await eventually(async () => await heightOf("Head") < 1.35);

    // The saved scene does by its script what was done here by hand.
    await call("PATCH", "/v1/stages/copy", { scene: await downloaded(page) });
    const script = [{ do: "pause" }, { do: "seek", time: 2.25 }];
    const copy = await call("POST", "/v1/stages/copy/commands", script);
    assert.deepEqual(copy.players, (await call("POST", COMMANDS, script)).players);
    assert.deepEqual([copy.players[0].height, copy.players[0].tracks[1].playing[0].clip], [-1, "wave"]);

    await page.click("#scene-play");
    await page.waitForSelector("#scene-marks .track");
    await shows(page, "#scene-event", /<b>solo (starts|ends|completes)/);
    await page.selectOption("#mixer-mode", "try");
    await page.fill("#mixer-height", "0.5");
    await eventually(async () => await heightOf("Head") > 1.5);
    await page.click("#scene-restart");
    await eventually(async () => await heightOf("Head") < 1.35);
  },
);

pageTest(
  "waypoints are dragged by mouse, touch and key, and the line is where the character walks",
  {},
  async (test) => {
    const { open, call, context } = test, points = [[0, 0, 0], [0, 0, 2], [2, 0, 2], [2, 0, -1]];
    const path = { points, frame: "local", times: [0, 2, 4, 6] };
    await stage(call, {
      characters: [{ id: "a", position: [-1, 0, 1], yaw: 90, path }],
      camera: { pitch: 50, distance: 9, height: 0 },
    });
    await holdAt(call, 2);
    const page = await open(), stored = async () => (await call("GET", STAGE)).scene.characters[0].path;
    // The notice that there is no WebGL lies over the handles.
    await page.click("#toast-close");
    await page.getByLabel("Waypoint 2 of a").waitFor();
    const middleOf = async (number) => {
      const { x, y, width, height } = await page.getByLabel(`Waypoint ${number} of a`).boundingBox();
      return [x + width / 2, y + height / 2];
    };
    const rootInPicture = () =>
      page.evaluate(() => {
        const seen = scene.getObjectByName("a")?.position.clone().project(eye());
        const { left, top, width, height } = document.querySelector("#view").getBoundingClientRect();
        return seen && [left + width * (1 + seen.x) / 2, top + height * (1 - seen.y) / 2];
      });
    const standsAt = (pixel) => eventually(rootInPicture, (found) => assertClose(found, pixel, 2));
    const [, [x, y]] = await eventually(
      async () => [await rootInPicture(), await middleOf(2)],
      ([a, b]) => assertClose(a, b, 1),
    );

    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x + 60, y + 20, { steps: 3 });
    await page.mouse.up();
    await standsAt([x + 60, y + 20]);
    const touch = await context.newCDPSession(page);
    for (
      const [type, ...at] of [["touchStart", x + 60, y + 20], ["touchMove", x + 30, y], ["touchMove", x + 10, y - 30], [
        "touchEnd",
      ]]
    ) {
      await touch.send("Input.dispatchTouchEvent", { type, touchPoints: at.length ? [{ x: at[0], y: at[1] }] : [] });
    }
    await standsAt([x + 10, y - 30]);
    await page.getByLabel("Waypoint 4 of a").press("ArrowRight");
    await eventually(stored, ({ points }) => assertClose(points[3], [2, 0, -0.9], 1e-9));

    const offLine = () =>
      page.evaluate(() => {
        const line = scene.getObjectByName("a/path"), root = scene.getObjectByName("a").position;
        const { instanceStart } = line.geometry.attributes, point = root.clone();
        const gap = (_, i) => point.fromBufferAttribute(instanceStart, i).add(line.position).setY(0).distanceTo(root);
        return [Math.min(...Array.from({ length: instanceStart.count }, gap)), root.toArray()];
      });
    await eventually(() => call("GET", COMMANDS), ({ time, paused }) => assert.deepEqual([time, paused], [2, true]));
    await holdAt(call, 3);
    const expectedPlace = async () =>
      Scene.from((await call("GET", STAGE)).scene).frame(3).poses[0].scene.root.position;
    let before = await expectedPlace();
    for (const curve of ["linear", "hermite", "linear", "smooth"]) {
      await page.selectOption("#path-curve", curve);
      await eventually(async () => (await stored()).curve === curve && (await call("GET", COMMANDS)).time === 3);
      const place = await expectedPlace();
      assert.ok(distance(place, before) > 0.1, curve);
      await eventually(offLine, ([gap, root]) => assert.ok(gap < 0.06 && distance(root, place) < 1e-3, curve));
      before = place;
    }
  },
);

pageTest("in the cut-out view the ring passes in front of the body and behind it", {}, async ({ open, call }) => {
  const scene = await example(call, "swim-ring");
  await stage(call, { characters: [{ ...scene.characters[0], position: [0, 0, 0] }] });
  await holdAt(call, 0);
  /** The colours that cover 8 pixels or more of a line down the middle, and of one across the ring's far side. */
  const read = () => {
    const canvas = document.querySelector("#paper"), { width, height } = canvas;
    const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
    const pixels = new DataView(data.buffer), at = (x, y) => pixels.getUint32(4 * (y * width + x)) >>> 8;
    const runs = (colours) =>
      colours.filter((c, i) => c !== colours[i - 1] && c === colours[i + 3] && c !== 0)
        .map((c) => c.toString(16).padStart(6, "0"));
    const rows = Array.from(
      { length: height },
      (_, y) => runs(Array.from({ length: width }, (_, x) => at(x, y))).join(),
    );
    return { down: runs(Array.from({ length: height }, (_, y) => at(width >> 1, y))).join(), rows, corner: data[3] };
  };
  const [SHIRT, FRONT, BACK] = ["2f8fcf", "fbf8f1", "c8402f"];
  for (const path of ["/", "/overlay"]) {
    const page = await open(path, { size: [500, 900] });
    await eventually(() => page.evaluate(read), ({ down, rows, corner }) => {
      assert.ok(down.includes(`${SHIRT},${FRONT}`) && !down.includes(BACK), down);
      assert.ok(rows.some((row) => row.includes(`${BACK},${SHIRT},${BACK}`)));
      assert.equal(corner, 0);
    });
    if (path === "/") {
      // A key that is held over the cut-outs does not turn the 3D view afterwards.
      await page.keyboard.press("ArrowLeft", { delay: 200 });
      await nextFrame(page);
      await page.selectOption("#scene-view", "3d");
      await page.waitForFunction(() => boneOf("adult/swim-ring", "front_1"));
      const [ring, hips] = await page.evaluate(() => [placeOf("adult/swim-ring", "ring"), placeOf("adult", "Hips")]);
      assert.ok(distance(ring, hips) < 0.07 && await page.isHidden("#paper"));
      assertClose([await page.evaluate(() => eye().quaternion.y)], [0], 1e-6);
    }
    await page.close();
  }
});

pageTest("an uploaded item's mesh follows the hand that holds it", {}, async ({ open, call }) => {
  const corners = new Float32Array([0, 0, 0, 0.1, 0, 0, 0, 0.3, 0]);
  await call("PUT", "/v1/items/flag.gltf", {
    asset: { version: "2.0" },
    scenes: [{ nodes: [1] }],
    nodes: [{ name: "cloth", mesh: 0, translation: [0, 0.25, 0] }, { name: "pole", children: [0] }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3", min: [0, 0, 0], max: [0.1, 0.3, 0] }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{
      byteLength: 36,
      uri: `data:application/octet-stream;base64,${new Uint8Array(corners.buffer).toBase64()}`,
    }],
  });
  const holder = {
    id: "a",
    position: [3, 0, 1],
    yaw: 40,
    tracks: [{ clip: "wave" }],
    items: [{ item: "flag", bone: "rightHand" }],
  };
  await stage(call, { items: { flag: { file: "flag.gltf" } }, characters: [holder] });
  await holdAt(call, 0.3);
  const page = await open("/overlay");
  await page.waitForFunction(() => boneOf("a/flag", "cloth")?.isMesh && placeOf("a", "RightHand"));
  const [pole, cloth, hand] = await page.evaluate(
    () => [placeOf("a/flag", "pole"), placeOf("a/flag", "cloth"), placeOf("a", "RightHand")],
  );
  assertClose([...pole, distance(pole, cloth)], [...hand, 0.25], 1e-3);
});

pageTest("a crowd of 200, far from the origin, is framed and drawn in one call", {}, async ({ open, call }) => {
  const routes = { rows: [[0, 500_000, 120, -5000], [20, 500_020, 120, -5000]] };
  await stage(call, { crowds: [{ id: "many", routes, copies: 200, every: 0.05, spread: 2, heightSpread: 0.5 }] });
  await holdAt(call, 15);
  const page = await open("/overlay", { draws: true, size: [240, 160] });
  await page.waitForFunction(() => scene.getObjectByName("crowd")?.children[0].geometry.instanceCount === 200);
  const nextRender = () =>
    new Promise((resolve) =>
      scene.onAfterRender = (renderer) => {
        const pen = new OffscreenCanvas(240, 160).getContext("2d");
        pen.drawImage(renderer.domElement, 0, 0, 240, 160);
        const solid = [...pen.getImageData(0, 0, 240, 160).data].flatMap((value, i) =>
          i % 4 === 3 && value === 255 ? [(i >> 2) % 240] : []
        );
        resolve({ calls: renderer.info.render.calls, left: Math.min(...solid), right: Math.max(...solid) });
      }
    );
  await eventually(() => page.evaluate(nextRender), ({ calls, left, right }) => {
    assert.ok(calls <= 3, `${calls} draw calls, for the crowd, its shadow and the floor`);
    assert.ok(left > 0 && right < 239 && right - left > 120, `the crowd spans ${left} to ${right}`);
  });
});

pageTest("a mouth loop reaches a VRM's morph targets", { shared: true }, async ({ open, call }) => {
  await call("PUT", "/v1/rigs/model", await Deno.readFile(sharedPath("data/rigs/vrm0_cool_loops.vrm")));
  await stage(call, { rig: "model", characters: [{ id: "a", tracks: [{ clip: "mouth-normal" }] }] });
  const page = await open("/overlay");
  const strongest = () => {
    const weights = [];
    scene.getObjectByName("a")?.traverse((node) => weights.push(...node.morphTargetInfluences ?? []));
    return [Math.max(...weights)];
  };
  for (const [time, weight] of [[0.1, 0.7], [0, 0]]) {
    await holdAt(call, time);
    await eventually(() => page.evaluate(strongest), (found) => assertClose(found, [weight], 0.05));
  }
});

async function playsWhenDropped({ open, call }, name, bytes) {
  const page = await open(), { frames } = await call("POST", "/v1/retarget", new Uint8Array(bytes));
  const middle = frames.length >> 1, [pose] = frames[middle].poses;
  await shows(page, "#state", /No bridge/);
  await drop(page, name, bytes);
  await shows(page, "#player-time", /^0:0[1-9]/);
  await page.fill("#scrub", String(middle));
  await eventually(
    () => page.evaluate((id) => placeOf(id, "Hips"), pose.id),
    (hips) => assertClose(hips, pose.hips, 5e-3),
  );
}

pageTest("a dropped gzip recording plays", {}, (test) => {
  const lines = [...simulateFrames({ action: "squat", duration: 3 })].map((frame) => JSON.stringify(frame));
  return playsWhenDropped(test, "squat.jsonl.gz", gzipSync(lines.join("\n")));
});

pageTest("a dropped CSV recording plays", { shared: true }, async (test) => {
  const name = "mslaban_chickenwing.csv";
  await playsWhenDropped(test, name, await Deno.readFile(sharedPath(`data/recordings/${name}`)));
});
