import assert from "node:assert/strict";
import { Feed } from "../../src/stage/feed.ts";

const values = Float32Array.of(0, 1, 0, 0, 0, 0, 0, 1);
const played = (time, people = 1) => ({
  frame: { time, poses: Array(people).fill({ id: "1", rig: undefined, values, at: 0, bones: 1 }) },
  skeletons: [{ id: "1", joints: [0.123456] }],
  camera: undefined,
  receivedAt: 0,
});

function read(viewer) {
  return viewer.take().map((bytes) => {
    const [, event, data, id] = /^event: (\w+)\ndata: (.*)\n(?:id: (.*)\n)?/.exec(new TextDecoder().decode(bytes));
    return { event, id, data: JSON.parse(data) };
  });
}

const times = (events) => events.filter(({ event }) => event === "pose").map(({ data }) => data.time);
const join = (feed, options = {}) => feed.subscribe({ wake() {}, ...options }, () => ({ state: "nobody" }), 0);

/** A viewer that has read its greeting. */
function seated(feed, options) {
  const viewer = join(feed, options);
  viewer.take();
  return viewer;
}

Deno.test("viewers of one variant share the very same bytes", () => {
  const feed = new Feed({}, 0);
  const viewers = [false, false, true, true].map((skeleton) => seated(feed, { skeleton }));
  feed.pose(played(0), 0);
  const [a, b, c, d] = viewers.map((viewer) => viewer.take()[0]);
  assert.ok(a === b && c === d);
  assert.doesNotMatch(new TextDecoder().decode(a), /skeletons/);
  assert.match(new TextDecoder().decode(c), /"skeletons":\[\{"id":"1","joints":\[0.1235\]\}\]\}\n/);
});

Deno.test("a burst reaches a viewer that keeps up in full", () => {
  const feed = new Feed({}, 0), viewer = seated(feed);
  for (let i = 0; i < 1000; i++) feed.pose(played(i), i / 10);
  assert.equal(times(read(viewer)).length, 1000);
  assert.equal(feed.droppedPoses, 0);
});

Deno.test("a viewer reading at 5 Hz is never behind a 30 Hz feed", () => {
  const feed = new Feed({}, 0), viewer = seated(feed);
  for (let i = 1; i <= 900; i++) {
    feed.pose(played(i), i * 100 / 3);
    if (i % 6 === 0) assert.equal(times(read(viewer)).at(-1), i);
  }
});

Deno.test("a viewer that stops for 60 s holds one event of each name, and the drops are counted", () => {
  const feed = new Feed({ rig: "old" }, 0), stalled = seated(feed), quick = seated(feed), seen = [];
  for (let i = 0; i < 1800; i++) {
    const now = i * 100 / 3;
    if (i % 30 === 0) feed.status({ frames: i }, now);
    if (i === 900) feed.cast({ rig: "new" }, now);
    feed.pose(played(i), now);
    seen.push(...times(read(quick)));
  }
  const held = read(stalled);
  assert.deepEqual(held.map(({ event }) => event), ["cast", "status", "pose"]);
  assert.deepEqual([held[0].data.rig, held[1].data.frames, held[2].data.time], ["new", 1770, 1799]);
  assert.deepEqual([feed.droppedPoses, seen.length], [1799, 1800]);

  for (const time of [1800, 1801]) feed.pose(played(time), 60_000);
  assert.deepEqual(times(read(stalled)), [1800, 1801]);
});

Deno.test("a slow viewer is never given a pose that was made for an earlier cast", () => {
  const feed = new Feed({}, 0), viewer = seated(feed);
  for (let i = 0; i < 60; i++) feed.pose(played(i), i * 33);
  feed.cast({ rig: "new" }, 2000);
  assert.deepEqual(read(viewer).map(({ event }) => event), ["cast"]);
});

Deno.test("Last-Event-ID brings the missed poses, or else the newest", () => {
  const feed = new Feed({}, 1000), viewer = seated(feed);
  for (let i = 0; i < 200; i++) feed.pose(played(i), 0);
  const ids = read(viewer).map(({ id }) => id);
  const resume = (lastEventId) => times(read(join(feed, { lastEventId })));
  assert.deepEqual(resume(ids[196]), [197, 198, 199]);
  assert.equal(resume(ids[109]).length, 90);
  assert.deepEqual(resume(ids[199]), []);
  assert.deepEqual(resume(ids[5]), [199]);

  const restarted = new Feed({}, 2000);
  for (let i = 0; i < 10; i++) restarted.pose(played(i), 0);
  assert.deepEqual(times(read(join(restarted, { lastEventId: ids[5] }))), [9]);
});

Deno.test("thinning keeps the asked rate, and lets a departure through at once", () => {
  const feed = new Feed({}, 0), viewer = seated(feed, { fps: 12 });
  for (let i = 0; i < 300; i++) feed.pose(played(i / 30), 0);
  assert.equal(times(read(viewer)).length, 120);
  feed.pose(played(299.1 / 30, 0), 0);
  assert.deepEqual(read(viewer)[0].data.poses, []);
  assert.equal(feed.droppedPoses, 0);
});
