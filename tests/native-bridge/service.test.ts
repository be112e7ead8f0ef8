// The real bridge against the real service. Only the sensor's native addon is replaced, and its frames are simulated.
import assert from "node:assert/strict";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { openFeed, startService } from "../support/service.ts";
import { concurrentTests, startBridge, tempFile } from "./harness.ts";

/** As the sensor gives them, with no time. */
const WAVE = [...simulateFrames({ action: "wave", duration: 2 })].map(({ time: _, ...frame }) => frame);
const waving = (i) => WAVE[i % WAVE.length];
const nobody = () => ({ ...WAVE[0], bodies: WAVE[0].bodies.map(({ bodyIndex }) => ({ bodyIndex, tracked: false })) });
const PERSON = WAVE[0].bodies.find(({ tracked }) => tracked).trackingId;

const TOKEN = "sesame", AUTHORIZED = { authorization: `Bearer ${TOKEN}` };
const feedOf = (service, stage) => openFeed(`${service.url}/v1/stages/${stage}/poses`, AUTHORIZED);
const bridgeTo = (service, stage, args = [], options = {}) =>
  startBridge(["--url", service.url, "--token", TOKEN, "--stage", stage, ...args], options);
const reaches = (feed, state) => feed.next("status", (status) => status.state === state, 60);
const nextPose = async (feed) => (await feed.next("pose", ({ poses }) => poses.length > 0, 60)).data;

/** They share a service, and each has its own stage. */
const test = concurrentTests("through the bridge", needs("node"), () => startService({ args: ["--token", TOKEN] }));

test("a stage tells apart a silent sensor, nobody in view and a dead bridge, and recovers unaided", async (service) => {
  await using feed = await feedOf(service, "states");
  await reaches(feed, "no-bridge");

  await using bridge = bridgeTo(service, "states");
  await reaches(feed, "no-frames");
  await bridge.said(/No frames from the sensor/);
  bridge.stream(nobody);
  await reaches(feed, "nobody");
  await bridge.said(/The sensor is sending frames/);
  bridge.stream(waving);
  assert.deepEqual((await reaches(feed, "tracking")).data.people, [PERSON]);
  bridge.stream();
  await reaches(feed, "no-frames");
  bridge.stream(waving);
  await reaches(feed, "tracking");
  const before = await nextPose(feed);

  await bridge.stop("SIGKILL");
  await reaches(feed, "no-bridge");
  await using second = bridgeTo(service, "states");
  second.stream(waving);
  assert.equal((await reaches(feed, "tracking")).data.droppedFrames, 0);
  assert((await nextPose(feed)).time > before.time);
  assert.equal(await second.stop(), 0);
});

test("a sensor that stays silent is opened again, and a driver that then hangs ends the bridge", async (service) => {
  await using feed = await feedOf(service, "stuck");
  await using stuck = bridgeTo(service, "stuck", [], { env: { FAKE_KINECT_FAULT: "stuck-until-closed" } });
  await using hung = bridgeTo(service, "hung", [], { env: { FAKE_KINECT_FAULT: "will-not-close" } });
  stuck.stream(waving);
  await reaches(feed, "no-frames");
  await reaches(feed, "tracking");
  assert.equal(stuck.count(/Opening the sensor again/), 1);
  assert.equal(await stuck.stop(), 0);
  assert.equal(await hung.exited, 1);
  assert.match(hung.lines().at(-1), /will not close: start the bridge again/);
});

test("poses flow again after the service is killed and restarted", async () => {
  await using first = await startService();
  await using bridge = startBridge(["--url", first.url]);
  bridge.stream(waving);
  await bridge.said(/Connected/);
  await first.stop("SIGKILL");
  await bridge.said(/nothing is listening there/);

  await using second = await startService({ port: first.port });
  await using feed = await feedOf(second, "main");
  assert.equal((await nextPose(feed)).poses[0].id, PERSON);
  await bridge.said(/Connected/, 2);
  assert.equal(bridge.count(/nothing is listening there/), 1);
});

test("a missing or wrong token and a bad stage name are explained, and the right ones work", async (service) => {
  const refusals = [
    [[], /needs a token: give --token/],
    [["--token", "barley"], /refused the token/],
    [["--token", TOKEN, "--stage", "main hall"], /The service refused: .*"main hall".*letters/],
  ];
  for (const [args, message] of refusals) {
    await using bridge = startBridge(["--url", service.url, ...args]);
    await bridge.said(message);
  }
  await using feed = await feedOf(service, "hall");
  await using bridge = startBridge(["--url", service.url, "--stage", "hall"], { env: { POSEWIRE_TOKEN: TOKEN } });
  bridge.stream(waving);
  assert.equal((await nextPose(feed)).poses[0].id, PERSON);
});

test("a replayed file gives the poses that posting it does, with no sensor driver", async (service) => {
  await using file = await tempFile(JSON.stringify(WAVE.filter((_, i) => i % 4 === 0)));
  // Unfiltered, a pose depends on its own frame alone, so a frame that a busy machine skips changes nothing.
  const settings = { raw: true, solver: "orientation", root: "sensor" };
  const send = async (method, path, body) =>
    await (await fetch(service.url + path, { method, body, headers: AUTHORIZED })).json();
  await send("PUT", "/v1/stages/replay", JSON.stringify(settings));
  const body = await Deno.readFile(file.path), query = new URLSearchParams({ ...settings, live: true });
  const posted = await send("POST", `/v1/retarget?${query}`, body);

  await using feed = await feedOf(service, "replay");
  await using bridge = bridgeTo(service, "replay", ["--replay", file.path], { realAddon: true });
  assert.equal(await bridge.exited, 0);
  assert.match(bridge.lines().at(-1), /The recording has ended: \d+ of 15 frames reached the service/);
  let last;
  await feed.next("pose", ({ poses }) => poses.length === 0 || !(last = poses[0]));
  const expected = posted.frames.at(-1).poses[0];
  assert.equal(last.id, PERSON);
  last.rotations.forEach((value, i) => assert(Math.abs(Math.abs(value) - Math.abs(expected.rotations[i])) < 1e-3));
});

test("a real recording drives a stage", async (service) => {
  await using feed = await feedOf(service, "dance");
  const file = sharedPath("data/recordings/kinect2_dance.json");
  await using bridge = bridgeTo(service, "dance", ["--replay", file], { realAddon: true });
  const first = await nextPose(feed);
  const later = await feed.next("pose", ({ time }) => time > first.time + 0.5);
  assert.equal(later.data.poses[0].id, first.poses[0].id);
  assert.notDeepEqual(later.data.poses[0].rotations, first.poses[0].rotations);
  assert.equal(await bridge.stop(), 0);
  assert.equal(bridge.count(/refused/), 0);
}, needs("shared"));
