import assert from "node:assert/strict";
import { Joint } from "../../src/capture/joints.ts";
import { BODY_STRIDE } from "../../src/kernels/body-layout.ts";
import { LiveRoom, trackPeople } from "../../src/mod.ts";
import { film, readChunks } from "../capture/support.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { live, told, visitor } from "./room-support.ts";

const NOISY = { noise: 1, pitch: 15, height: 1.8 };
const real = (name) => Deno.readFileSync(sharedPath(`data/${name}`));
/** A kinect2 file's frames, which have no times of their own. */
const timed = (bytes) =>
  [JSON.parse(new TextDecoder().decode(bytes))].flatMap((file) =>
    Array.isArray(file) ? file : Object.values(file).flat()
  )
    .map((frame, i) => ({ ...frame, time: i / 30 }));
const jumpsIn = ({ events }) => events.filter(({ type }) => type === "jump").map(({ time }) => time);

/** When the hips of a file's one person are at the top of a rise to 10 cm or more over `standing`, by the sensor alone. */
function peaksOf(bytes, standing) {
  const chunks = readChunks(bytes), times = chunks.flatMap(({ times }) => [...times]);
  const heights = chunks.flatMap(({ ids, bodies }) => ids.map((_, body) => bodies[BODY_STRIDE * body + 1]));
  return times.filter((_, i) =>
    heights[i] > standing(heights) + 0.1 && heights.slice(Math.max(i - 6, 0), i + 7).every((y) => y <= heights[i])
  );
}

function assertJumpsAt(jumps, peaks) {
  assert.equal(jumps.length, peaks.length, `${jumps} for ${peaks}`);
  jumps.forEach((time, i) => assert.ok(Math.abs(time - peaks[i]) < 0.25, `${time} for ${peaks[i]}`));
}

Deno.test("every jump of a real Kinect v2 recording is told once, on the way up", needs("shared"), async () => {
  const bytes = real("recordings/kinect2_jump.json"), peaks = peaksOf(bytes, (heights) => heights[44]);
  assert.equal(peaks.length, 7);
  for (const options of [{}, { live: true }]) {
    const jumps = jumpsIn(await trackPeople(bytes, options));
    assertJumpsAt(jumps, peaks);
    jumps.forEach((time, i) => assert.ok(time < peaks[i]));
  }
});

Deno.test("so is each at 15 and at 10 frames a second", needs("shared"), () => {
  const bytes = real("recordings/kinect2_jump.json"), peaks = peaksOf(bytes, (heights) => heights[44]);
  for (const step of [2, 3]) assertJumpsAt(jumpsIn(live(timed(bytes).filter((_, i) => i % step === 0))), peaks);
});

Deno.test("a real walk has no event from a dropout of 14 frames, wherever it falls", needs("shared"), () => {
  const frames = timed(real("recordings/kinect2_walker.json"));
  for (let start = 10; start < 300; start += 29) {
    const { events } = live(frames.map((frame, i) => i >= start && i < start + 14 ? { ...frame, bodies: [] } : frame));
    assert.deepEqual(told(events), ["enter"], `from frame ${start}`);
  }
});

Deno.test("a real Azure walk has the three hops that open and close it, and no other", needs("shared"), async () => {
  const bytes = real("sensors/azure_walking.csv.gz"), peaks = peaksOf(bytes, (heights) => heights[0]);
  assert.equal(peaks.length, 6);
  for (const options of [{}, { live: true }]) assertJumpsAt(jumpsIn(await trackPeople(bytes, options)), peaks);
});

Deno.test("real walks, squats, lunges and rising from a chair are no jumps", needs("shared"), async () => {
  const exercises = [...Deno.readDirSync(sharedPath("data/truth"))].map(({ name }) => `truth/${name}`);
  const others = ["recordings/kinect2_walker.json", "sensors/azure_squats.csv.gz", "sensors/mediapipe_squats.json"];
  for (const name of [...others, ...exercises]) {
    for (const options of [{}, { live: true }]) {
      assert.deepEqual(jumpsIn(await trackPeople(real(name), options)), [], name);
    }
  }
});

Deno.test("a simulated child and adult wave once and jump once, at 30 and at 10 frames a second", () => {
  for (const height of [1.1, 1.9]) {
    const frames = film(24, (t) => [visitor("all", t, { height })], NOISY);
    for (const step of [1, 3]) {
      const { events } = live(frames.filter((_, i) => i % step === 0));
      assert.deepEqual(told(events.filter(({ time }) => time < 20)), ["enter", "hand-up right", "hand-down right"]);
      assertJumpsAt(jumpsIn({ events }), [21.75]);
    }
  }
});

Deno.test("a jump is told with the legs out of view, and a squat is not", () => {
  const frames = film(8, (t) => [visitor(t < 4 ? "squat" : "jump", t)], NOISY);
  for (const { bodies: [{ joints }] } of frames) {
    for (const joint of [13, 14, 15, 17, 18, 19]) joints[joint].trackingState = 0;
  }
  assertJumpsAt(jumpsIn(live(frames)), [5.75]);
});

Deno.test("a body or a hand that the sensor throws upward for a few frames is no event", () => {
  for (
    const [joints, rise, count] of [[Object.values(Joint), 0.3, 6], [Object.values(Joint), 0.12, 4], [[6, 7], 1, 3]]
  ) {
    const frames = film(3, (t) => [visitor("stand", t)], NOISY);
    for (const { bodies: [body] } of frames.slice(45, 45 + count)) {
      for (const j of joints) {
        body.joints[j].cameraY += rise;
      }
    }
    assert.deepEqual(told(live(frames).events), ["enter"]);
  }
});

Deno.test("a dropout of under half a second is no event, whatever the id afterwards", () => {
  const zones = { all: [-1, 1, 2, 3] };
  for (const id of ["a", "new"]) {
    const cast = (t) => [(t < 1.6 || t > 2.09) && visitor("wave", t, { id: t < 2 ? "a" : id })];
    const frames = film(4, cast, NOISY), expected = ["enter", "zone-enter all", "hand-up right", "hand-down right"];
    assert.deepEqual(told(live(frames, { zones }).events), expected);
    assert.deepEqual(told(live(frames.filter(({ bodies }) => bodies[0].tracked), { zones }).events), expected);
  }
});

Deno.test("a body that is there for three frames neither enters nor leaves", () => {
  assert.deepEqual(live(film(2, (t) => [t > 0.5 && t < 0.61 && visitor("stand", t)])).events, []);
});

Deno.test("someone who goes lowers their hand and leaves their zones first", () => {
  const options = { zones: { all: [-1, 1, 2, 3] } }, frames = film(3, (t) => [t < 2 && visitor("wave", t)]);
  const departure = ["hand-down right", "zone-leave all", "leave"], { events } = live(frames, options);
  assert.deepEqual(told(events).slice(3), departure);
  assert.deepEqual(events.at(-1), { type: "leave", time: 2.7, id: "a", slot: 0 });

  const room = new LiveRoom(options), [person] = frames.slice(0, 50).map((frame) => room.push(frame)).at(-1).people;
  assert.deepEqual([person.raised, person.zones], [["right"], ["all"]]);
  assert.deepEqual(told(room.empty().events), departure);
  assert.deepEqual(room.empty().events, []);
});

Deno.test("swaying on a zone's edge is no event, from outside or from inside", () => {
  const zones = { left: [0, 2, 1, 4] }, sway = (t) => 0.05 * Math.sin(4 * t);
  const outside = film(10, (t) => [visitor("stand", t, { x: sway(t) })], NOISY);
  assert.deepEqual(told(live(outside, { zones }).events), ["enter"]);
  const inside = film(10, (t) => [visitor("stand", t, { x: Math.max(1 - t, 0) + sway(t) })], NOISY);
  assert.deepEqual(told(live(inside, { zones }).events), ["enter", "zone-enter left"]);
});

Deno.test("a walk through zones in the user's room enters and leaves each in turn", () => {
  const options = {
    sensor: { position: [5, 0, 0], yaw: 180 },
    zones: { door: [5.9, 6.1, -3, -2], rug: [4, 5, -3, -2] },
  };
  const { events } = live(film(3, (t) => [visitor("stand", t, { x: -2 + 1.4 * t })], NOISY), options);
  assert.deepEqual(told(events), ["enter", "zone-enter door", "zone-leave door", "zone-enter rug", "zone-leave rug"]);
  assert.ok(Math.abs(events[3].time - 2 / 1.4) < 0.15);
});
