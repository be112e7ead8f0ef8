import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { eventually, frames, nextPoses, rigFile, tempFolder } from "../server/support.ts";
import { openFeed, startService } from "../support/service.ts";
import { decodeVmc, receivedBones, worldPosition } from "../support/vmc-receiver.ts";
import { workspace } from "./support.ts";

const MAIN = "/v1/stages/main";

async function call(service, method, path, body) {
  const response = await fetch(service.url + path, {
    method,
    body: typeof body === "object" ? JSON.stringify(body) : body,
  });
  const text = await response.text();
  assert.ok(response.ok, text);
  return response.headers.get("content-type") === "application/json" ? JSON.parse(text) : text;
}

const framesIn = async (service, { url }) =>
  (await call(service, "POST", "/v1/retarget", await call(service, "GET", url))).frames;

Deno.test("Ctrl-C with three streams and a recording open ends them all, and keeps every frame", async () => {
  await using data = await tempFolder();
  await using service = await startService({ data: data.path });
  const feeds = await Promise.all([1, 2, 3].map(() => openFeed(`${service.url}${MAIN}/poses`)));
  const recording = await call(service, "POST", `${MAIN}/recording`);
  await call(service, "POST", `${MAIN}/frames`, frames(12));
  assert.equal((await service.stop("SIGINT")).code, 0);
  for (const feed of feeds) await assert.rejects(feed.next("never"), /The feed ended/);

  await using again = await startService({ data: data.path });
  assert.equal((await framesIn(again, recording)).length, 12);
});

Deno.test("after kill -9, the recording lacks under a second, and rigs and settings are back", async () => {
  await using data = await tempFolder();
  await using service = await startService({ data: data.path, args: ["--demo"] });
  await call(service, "PUT", "/v1/rigs/giant", rigFile({ size: 2 }));
  await call(service, "PUT", MAIN, { rig: "giant", mirror: true });
  await call(service, "POST", `${MAIN}/recording`);
  await using feed = await openFeed(`${service.url}${MAIN}/poses`);
  await nextPoses(feed, 60);
  await service.stop("SIGKILL");

  await using again = await startService({ data: data.path });
  const { recordings: [recording] } = await call(again, "GET", "/v1/recordings");
  assert.ok((await framesIn(again, recording)).length >= 30);
  const { rig, mirror, status } = await call(again, "GET", MAIN);
  assert.deepEqual([rig, mirror, status.recording, recording.active], ["giant", true, null, false]);

  // What the demo played is still called simulated when it is replayed.
  await call(again, "PUT", `${MAIN}/replay`, { recording: recording.name, loop: true });
  await eventually(async () => (await call(again, "GET", MAIN)).status.simulated);
});

Deno.test("--replay loops a file, and --token guards the feed", async () => {
  await using folder = await workspace({ "short.json": JSON.stringify(frames(3)) });
  await using service = await startService({ args: ["--replay", folder.at("short.json"), "--token", "sesame"] });
  const url = `${service.url}${MAIN}/poses`;
  assert.equal((await (await fetch(url)).json()).code, "unauthorized");
  await using feed = await openFeed(url, { authorization: "Bearer sesame" });
  assert.equal((await feed.next("status")).data.replay, "short.json");
  assert.ok((await nextPoses(feed, 10)).every(({ poses }) => poses.length === 1));
});

Deno.test("serve says why it cannot start", async () => {
  await using folder = await workspace();
  using busy = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const cases = [
    [`serve --port ${busy.addr.port}`, 1, /Port \d+ on 127.0.0.1 is in use.*--port/],
    ["serve --port 0 --replay missing.json", 1, /"missing.json"/],
    ["serve --port 0 --data take.json", 1, /data folder "take.json"/],
    ["serve --port 70000", 2, /0 to 65535/],
    ["serve --port 0 --vmc 39539", 2, /HOST:PORT/],
    ["serve --port 0 --token=", 2, /--token is empty/],
  ];
  await Promise.all(cases.map(async ([line, wanted, message]) => {
    const { code, stderr } = await folder.run(line);
    assert.equal(code, wanted, stderr);
    assert.match(stderr, message);
  }));
  assert.ok(!folder.list().includes("posewire-data"));
});

for (const mode of ["original", "normalized"]) {
  Deno.test(`--vmc sends the same ${mode} pose whatever the stage's space`, async () => {
    const socket = createSocket("udp4"), messages = [];
    using _ = { [Symbol.dispose]: () => socket.close() };
    socket.on("message", (packet) => messages.push(...decodeVmc([packet])));
    await new Promise((resolve) => socket.bind(0, "127.0.0.1", resolve));
    await using service = await startService({
      args: ["--vmc", `127.0.0.1:${socket.address().port}`, "--vmc-rotations", mode],
    });

    const { bodies, floorClipPlane } = frames(60)[59], { joints } = bodies.find((body) => body.tracked);
    assert.ok(joints[10].cameraY > joints[6].cameraY + 0.3, "the performer should be waving the right hand");
    const hands = [];
    for (const space of ["gltf", "unity"]) {
      await call(service, "PUT", MAIN, { rig: "unity-chan", raw: true, space });
      await call(service, "POST", `${MAIN}/frames`, { bodies, floorClipPlane });
      // A frame ends with its time. So does the empty one that follows a second of silence.
      await eventually(() => {
        const hand = messages.findIndex(({ values }) => values[0] === "LeftHand");
        return hand >= 0 && messages.slice(hand).some(({ address }) => address === "/VMC/Ext/T");
      });
      const bones = receivedBones(messages.splice(0));
      const [left, right] = ["LeftHand", "RightHand"].map((name) => worldPosition(bones.get(name)));
      // In Unity, a character's right is +X.
      assert.ok(right.x > 0.1 && left.x < -0.1 && right.y > left.y + 0.2);
      // Her own hips' axes are a quarter turn or more from the world's.
      assert.equal(bones.get("Hips").quaternion.angleTo(bones.get("root").quaternion) < 0.5, mode === "normalized");
      hands.push(right);
    }
    assert.ok(hands[0].distanceTo(hands[1]) < 0.01);
  });
}
