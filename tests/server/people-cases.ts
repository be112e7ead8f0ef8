import assert from "node:assert/strict";
import { join } from "node:path";
import { connect } from "@nats-io/transport-node";
import { peopleFeedSchema } from "../../src/server/schemas.ts";
import { assertClose, film } from "../capture/support.ts";
import { live, told, visitor } from "../solve/room-support.ts";
import { needs } from "../support/needs.ts";
import { busInProcess, MAIN } from "./bus/support.ts";
import { assertProblem, eventually, inProcess, tempFolder } from "./support.ts";

const ROOM = { sensor: { position: [2, 0, 5], yaw: 180 }, zones: { "the door": [2, 3, 1, 3] } };
const FRAMES = film(2, (t) => [
  visitor("wave", t, { id: "child", height: 1.1, x: -0.5, z: 3 }),
  visitor("stand", t, { id: "adult", height: 1.9, x: 0.5, z: 3 }),
], { pitch: 20, height: 2 });
const ARRIVALS = ["enter", "enter", "zone-enter the door", "hand-up right"];
const DEPARTURES = ["hand-down right", "zone-leave the door", "leave", "leave"];

/** The events up to the first frame that passes `test`, and that frame. All are held against the API's description. */
async function readUntil(feed, test) {
  for (const events = [];;) {
    const { event, data } = await feed.next();
    assert.deepEqual(peopleFeedSchema.parse({ [event]: data }), { [event]: data });
    if (event === "event") events.push(data);
    if (event === "people" && test(data)) return { events, frame: data };
  }
}
const untilEmpty = async (feed) => told((await readUntil(feed, ({ people }) => people.length === 0)).events);

async function assertPlaysAsTheLibrary(api, feed) {
  await api.json("POST", `${MAIN}/frames`, FRAMES);
  const { events, frame } = await readUntil(feed, ({ time }) => time > 1.95), expected = live(FRAMES, ROOM);
  assert.deepEqual(events, expected.events);
  assert.deepEqual(told(events), ARRIVALS);
  assert.deepEqual({ ...frame, events: [] }, expected.frames.at(-1));
  assertClose(frame.people.flatMap(({ position }) => position), [2.5, 0.55, 2, 1.5, 0.95, 2], 0.03);
}

Deno.test("the feed has everyone in the user's room, whatever the rig, the mirror or who is posed", async () => {
  await using api = await inProcess();
  await api.json("PUT", MAIN, { ...ROOM, rig: "unity-chan", mirror: true, root: "in-place", follow: "adult" });
  await using feed = await api.feed(`${MAIN}/people`);
  const { event, data } = await feed.next();
  assert.deepEqual([event, data.viewers], ["status", 1]);
  await assertPlaysAsTheLibrary(api, feed);
  assert.deepEqual(await untilEmpty(feed), DEPARTURES);
  await feed.next("status", ({ state }) => state === "no-bridge");
  await feed.close();
  assert.equal((await api.status()).viewers, 0);
});

Deno.test("zones and the sensor are patched member by member, stored, and left out once empty", async () => {
  await using data = await tempFolder();
  await using before = await inProcess({ data: data.path });
  await before.json("PUT", MAIN, { ...ROOM, mirror: true });
  await before.json("PATCH", MAIN, { sensor: { yaw: null }, zones: { rug: [0, 1, 0, 1] } });
  await before.stop();
  await using api = await inProcess({ data: data.path });
  const { sensor, zones } = await api.json("GET", MAIN);
  assert.deepEqual([sensor, zones], [{ position: [2, 0, 5] }, { ...ROOM.zones, rug: [0, 1, 0, 1] }]);

  await api.json("PATCH", MAIN, { sensor: null, zones: { rug: null, "the door": null } });
  const folder = join(data.path, "stages"), [{ name }] = Deno.readDirSync(folder);
  assert.doesNotMatch(await Deno.readTextFile(join(folder, name)), /"(sensor|zones)":/);
});

Deno.test("a bad zone, sensor or query is refused with its place", async () => {
  await using api = await inProcess();
  const many = Object.fromEntries(Array.from({ length: 65 }, (_, i) => [i, [0, 1, 0, 1]]));
  for (
    const [patch, detail] of [
      [{ zones: { door: [1, 0, 0, 1] } }, /"zones.door".*least before greatest/],
      [{ zones: [[0, 1, 0, 1]] }, /"zones".*names with rectangles/],
      [{ zones: { "a\nb": [0, 1, 0, 1] } }, /on one line/],
      [{ zones: many }, /at most 64/],
      [{ sensor: "azure" }, /"sensor".*position/],
      [{ sensor: { position: [1, 2] } }, /"sensor.position".*\[x, y, z\]/],
      [{ sensor: { pitch: 10 } }, /"sensor.pitch"/],
      [{ sensor: { floor: [0, 1, 0, 1800] } }, /"sensor.floor".*metres/],
    ]
  ) await assertProblem(api.send("PATCH", MAIN, patch), 400, "invalid-option", detail);
  await assertProblem(api.send("GET", `${MAIN}/people?skeleton=true`), 400, "invalid-option", /fps/);
});

Deno.test("the room crosses the bus only while another instance listens", needs("nats"), async () => {
  await using bus = await busInProcess();
  const client = await connect({ servers: bus.nats.url }), topics = new Set();
  await using _ = { [Symbol.asyncDispose]: () => client.close() };
  client.subscribe("posewire.v1.>", { callback: (_, { subject }) => topics.add(subject.split(".")[2]) });
  await client.flush();
  const owner = await bus.join(), relay = await bus.join();
  await owner.json("PUT", MAIN, ROOM);
  await using own = await owner.feed("/v1/stages/side/people");
  await owner.json("POST", "/v1/stages/side/frames", FRAMES);
  await own.next("event");
  await client.flush();
  assert.ok(!topics.has("room"));

  await using feed = await relay.feed(`${MAIN}/people`);
  await feed.next("status", ({ viewers, bus }) => viewers === 1 && bus.owner !== null);
  await eventually(async () => (await owner.status()).viewers === 1);
  await assertPlaysAsTheLibrary(relay, feed);
  assert.deepEqual(await untilEmpty(feed), DEPARTURES);
  assert.deepEqual([topics.has("room"), topics.has("feed")], [true, false]);
});

Deno.test("when the owner goes, people leave, and enter again under the next", needs("nats"), async () => {
  await using bus = await busInProcess();
  const owner = await bus.join(), relay = await bus.join();
  await owner.json("PUT", MAIN, ROOM);
  await using feed = await relay.feed(`${MAIN}/people`);
  await eventually(async () => (await owner.status()).viewers === 1);
  await owner.json("POST", `${MAIN}/frames`, FRAMES);
  await readUntil(feed, ({ time }) => time > 1.95);
  await owner.stop();
  assert.deepEqual(await untilEmpty(feed), DEPARTURES);

  await relay.json("POST", `${MAIN}/frames`, FRAMES);
  const { events } = await readUntil(feed, ({ people }) => people[0]?.raised.length > 0);
  assert.deepEqual(told(events), ARRIVALS);
  assert.ok(events[0].time > 2);
});
