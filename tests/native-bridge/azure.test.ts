// `--sensor azure`, with the kinect-azure package replaced. The bodies are a real Azure Kinect's.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { forward } from "../../scripts/quality/poses.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { openFeed, startService } from "../support/service.ts";
import { startBridge, until } from "./harness.ts";

/** A user's folder, in which the package may be installed. */
async function project({ isInstalled = true } = {}) {
  const path = await Deno.makeTempDir({ prefix: "posewire-" }),
    fake = new URL("fake-kinect-azure.cjs", import.meta.url);
  if (isInstalled) cpSync(fake, `${path}/node_modules/kinect-azure/index.js`);
  return { path, [Symbol.asyncDispose]: () => Deno.remove(path, { recursive: true }) };
}

const startAzure = ({ path }, args = [], env = {}) => startBridge(["--sensor", "azure", ...args], { cwd: path, env });

/** The recording's frames, as the addon's `bodyFrame.bodies`. */
function recordedBodies() {
  const [places, turns] = ["azure_squats", "azure_squats_orientations"].map((name) =>
    gunzipSync(readFileSync(sharedPath(`data/sensors/${name}.csv.gz`))).toString().trim().split("\n").slice(1)
      .map((line) => line.split(";").slice(2).map(Number))
  );
  return places.map((row, frame) => {
    const joints = Array.from({ length: 32 }, (_, index) => {
      const [confidence, cameraX, cameraY, cameraZ] = row.slice(4 * index);
      const [orientationW, orientationX, orientationY, orientationZ] = turns[frame].slice(4 * index);
      return { index, cameraX, cameraY, cameraZ, orientationX, orientationY, orientationZ, orientationW, confidence };
    });
    return [{ id: 1, skeleton: { joints } }];
  });
}

Deno.test(
  "the bridge poses a stage from an Azure Kinect, upright, and closes it in order",
  needs("node", "shared"),
  async () => {
    await using folder = await project();
    await using service = await startService();
    await using feed = await openFeed(`${service.url}/v1/stages/main/poses`);
    await using bridge = startAzure(folder, ["--url", service.url]);
    const { data: cast } = await feed.next("cast"), bodies = recordedBodies().slice(100);
    await bridge.said(/Connected/);
    bridge.stream((i) => bodies[i % bodies.length]);
    const { data: { poses: [pose] } } = await feed.next("pose", ({ poses }) => poses.length > 0, 60);
    const { head, hips, leftFoot } = forward(cast, pose);
    assert.equal(pose.id, "1");
    assert.ok(head.p[1] > hips.p[1] + 0.3 && hips.p[1] > leftFoot.p[1] + 0.3, JSON.stringify([head, hips, leftFoot]));
    bridge.stream(() => []);
    await feed.next("status", ({ state }) => state === "nobody", 60);
    assert.equal(await bridge.stop(), 0);
    assert.match(await bridge.stdout, /sensor closed/);
    assert.equal(bridge.count(/refused|cannot/i), 0);
  },
);

Deno.test("the bridge posts an Azure Kinect's bodies as they are, and each result once", needs("node"), async () => {
  const frames = [];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    frames.push(...[await request.json()].flat());
    return Response.json({ accepted: 1 });
  });
  await using folder = await project();
  await using bridge = startAzure(folder, ["--url", `http://127.0.0.1:${server.addr.port}`]);
  await bridge.said(/Connected/);
  const at = (cameraX) => [{ id: 7, skeleton: { joints: [{ cameraX, depthX: 3 }] } }];
  for (const [i, images] of [[at(1)], [at(1), at(1), at(2)], [[]], [[]]].entries()) {
    await bridge.sense(...images);
    await until(() => frames.length > i);
  }
  assert.deepEqual(
    frames.map(({ time: _time, source: _source, ...rest }) => rest),
    [at(1), at(2), [], []].map((bodies, sequence) => ({ sensor: "azure", bodies, sequence })),
  );
  assert.ok(frames[3].time > frames[0].time && frames[0].source.length > 0 && frames[3].source === frames[0].source);
});

Deno.test("the bridge says what to do when it cannot use an Azure Kinect", needs("node"), async () => {
  await using empty = await project({ isInstalled: false });
  await using folder = await project();
  const cases = [
    [() => startAzure(empty), 1, /package is missing.*"npm install kinect-azure"/],
    [
      () => startAzure(folder, [], { FAKE_KINECT_FAULT: "will-not-load" }),
      1,
      /did not load \(libk4abt.*file\): install/,
    ],
    [() => startAzure(folder, [], { FAKE_KINECT_FAULT: "will-not-open" }), 1, /would not open.*USB 3/],
    [() => startAzure(folder, ["--replay", "take.json"]), 2, /leave out --sensor/],
    [() => startBridge(["--sensor", "toString"]), 2, /"toString": give kinect2 or azure/],
  ];
  for (const [start, code, message] of cases) {
    await using bridge = start();
    assert.equal(await bridge.exited, code);
    assert.equal(bridge.lines().length, 1);
    assert.match(bridge.lines()[0], message);
  }
});
