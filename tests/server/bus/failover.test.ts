// Three real instances and a real nats-server. Each step prints how long viewers waited; only the outcome is asserted.
import assert from "node:assert/strict";
import { startNats } from "../../support/nats.ts";
import { needs } from "../../support/needs.ts";
import { assertProblem, assertRising, eventually, rigFile } from "../support.ts";
import { listenToOwners, MAIN, pause, startInstance, startSender, watch } from "./support.ts";

async function resumed(what, viewers, since) {
  const poses = await Promise.all(viewers.map((viewer) => viewer.person(since)));
  console.log(
    `${what}: viewers resumed after ${((Math.max(...poses.map(({ at }) => at)) - since) / 1000).toFixed(2)} s`,
  );
}

const ownerSeenBy = async (instance) => (await instance.json("GET", MAIN)).status.bus.owner;

Deno.test("three instances keep a stage going through the loss of its owner and of NATS", needs("nats"), async (t) => {
  await using stack = new AsyncDisposableStack();
  const nats = stack.use(await startNats()), owners = stack.use(await listenToOwners(nats));
  const [a, b, c] = await Promise.all([1, 2, 3].map(async () => stack.use(await startInstance(nats.url))));
  const giant = rigFile({ size: 2 }), camera = { target: [0, 1, 0], distance: 7 };
  await b.json("PUT", "/v1/rigs/giant", giant);
  await a.json("PUT", MAIN, { rig: "giant", mirror: true });
  await c.json("PUT", `${MAIN}/camera`, camera);
  const sender = stack.use(startSender(b));
  const onB = stack.use(await watch(b)), onC = stack.use(await watch(c, "?skeleton=true")), viewers = [onB, onC];

  await t.step("frames posted to one reach viewers on the others, with cast, status and model", async () => {
    await using onA = await watch(a);
    for (const [viewer, instance] of [[onA, a], [onB, b], [onC, c]]) {
      const { data: pose } = await viewer.person(), [cast, status] = viewer.events;
      assert.deepEqual([cast.event, status.event, cast.data.rig], ["cast", "status", "giant"]);
      assert.equal(pose.poses[0].rotations.length, 4 * cast.data.animated.length);
      assert.ok(pose.poses[0].hips[1] > 1.5, "it is the giant that is posed");
      assert.equal(await (await instance.send("GET", cast.data.models.giant.url)).text(), giant);
      const { data } = await viewer.first("status", ({ state, viewers }) => state === "tracking" && viewers === 3);
      assert.deepEqual(data.bus, { connected: true, instance: instance.id, owner: a.id });
    }
  });

  await t.step("another takes over when the owner is killed, with its settings, rig and camera", async () => {
    await a.stop("SIGKILL");
    const killedAt = performance.now();
    await resumed("kill -9 of the owner", viewers, killedAt);
    const stage = await c.json("GET", MAIN), { data: pose } = await onC.person(killedAt);
    assert.deepEqual([stage.rig, stage.mirror, pose.camera.distance], ["giant", true, 7]);
    assert.ok(pose.poses[0].hips[1] > 1.5 && [b.id, c.id].includes(stage.status.bus.owner));
    await onC.first("pose", ({ poses }) => poses.length === 0, killedAt);
  });

  await t.step("while NATS is down, frames reach their own instance's viewers and changes are refused", async () => {
    await nats.kill();
    const killedAt = performance.now();
    for (const [viewer, instance] of [[onB, b], [onC, c]]) {
      await viewer.first("status", ({ bus, warnings }) => !bus.connected && /bus is down/.test(warnings[0]), killedAt);
      const health = await instance.json("GET", "/healthz");
      assert.deepEqual([health.status, health.bus.connected], ["degraded", false]);
      await eventually(() => instance.stderr().includes('"event":"bus-down"'));
      await assertProblem(instance.send("PATCH", MAIN, { mirror: false }), 503, "bus-down");
      await assertProblem(instance.send("PUT", "/v1/rigs/other", giant), 503, "bus-down");
      assert.equal(await (await instance.send("GET", "/v1/rigs/giant/model")).text(), giant);
    }
    await onB.person(performance.now());
    await onC.first("pose", ({ poses }) => poses.length === 0, killedAt);
  });

  await t.step("viewers resume when NATS is back", async () => {
    await nats.start();
    await resumed("restart of NATS", viewers, performance.now());
    assert.equal((await c.json("GET", "/healthz")).status, "ok");
    assert.equal((await c.json("PATCH", MAIN, { mirror: false })).rig, "giant");
    await onB.first("cast", ({ settings }) => !settings.mirror);
  });

  await t.step("an owner that hangs is replaced, and publishes nothing when it wakes", async () => {
    const [owner, other, viewer] = await ownerSeenBy(b) === b.id ? [b, c, onC] : [c, b, onB];
    // So that the owner finds a forwarded frame waiting when it wakes.
    sender.target = other;
    await pause(200);
    owner.signal("SIGSTOP");
    await resumed("SIGSTOP of the owner", [viewer], performance.now() + 50);
    owner.signal("SIGCONT");
    await resumed("SIGCONT", viewers, performance.now());
    assert.deepEqual([await ownerSeenBy(b), await ownerSeenBy(c)], [other.id, other.id]);
  });

  await t.step("a NATS that stops answering counts as down", async () => {
    nats.signal("SIGSTOP");
    const stoppedAt = performance.now();
    for (const viewer of viewers) await viewer.first("status", ({ bus }) => !bus.connected, stoppedAt);
    nats.signal("SIGCONT");
    await resumed("SIGCONT of NATS", viewers, performance.now());
  });

  await t.step("an owner that is stopped hands the stage over", async () => {
    const [owner, other, viewer] = await ownerSeenBy(b) === b.id ? [b, c, onC] : [c, b, onB];
    sender.target = other;
    await pause(200);
    const stoppedAt = performance.now();
    assert.equal((await owner.stop()).code, 0);
    await eventually(async () => await ownerSeenBy(other) === other.id);
    await viewer.person(performance.now());
    const times = viewer.events.filter(({ event, at }) => event === "pose" && at > stoppedAt - 100).map(({ at }) => at);
    const gap = Math.max(...times.slice(1).map((at, i) => at - times[i]));
    console.log(`Ctrl-C on the owner: viewers resumed after ${(gap / 1000).toFixed(2)} s`);
  });

  await t.step("throughout, one owner published at a time and stage time never went back", () => {
    owners.assertOneAtATime(4);
    for (const { events } of viewers) {
      assertRising(events.filter(({ event }) => event === "pose").map(({ data }) => data.time));
    }
    for (const instance of [a, b, c]) assert.doesNotMatch(instance.stderr(), /"level":"error"|Uncaught/);
  });
});
