import assert from "node:assert/strict";
import { Joint } from "../../src/capture/joints.ts";
import { VirtualSensor } from "../../src/capture/simulator/sensor.ts";
import * as vec3 from "../../src/math/vec3.ts";
import { LiveRoom, retarget, trackPeople } from "../../src/mod.ts";
import { assertClose, assertRefuses, film } from "../capture/support.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { live, told, trueJoints, visitor } from "./room-support.ts";

const TILTED = { pitch: 20, roll: 4, height: 2.2 };
const familyByFrame = [];
const family = (t) =>
  familyByFrame[Math.round(30 * t)] ??= [
    visitor("all", t, { id: "child", height: 1.1, x: -0.7, z: 3 }),
    visitor("all", t, { id: "adult", height: 1.9, x: 0.7, z: 3 }),
  ];
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const most = (values) => values.reduce((a, b) => Math.max(a, b));

/** Metres from the truth, for these joints of one person in every frame. */
const errorsOf = ({ frames }, cast, slot, joints = Object.keys(Joint)) =>
  frames.flatMap(({ time, people }) => {
    const truth = trueJoints(cast(time)[slot]);
    return joints.map((name) => vec3.distance(people[slot].joints[name], truth[Joint[name]]));
  });

Deno.test("every joint of a simulated child and adult is within 3 cm under a tilted sensor", async () => {
  const frames = film(24, family, TILTED);
  for (const room of [await trackPeople(frames), live(frames)]) {
    for (const slot of [0, 1]) assert.ok(most(errorsOf(room, family, slot)) < 0.03);
  }
});

Deno.test("with noise, their hips are always within 3 cm and their joints on average, and cleaning helps", async () => {
  const frames = film(24, family, { ...TILTED, noise: 1, seed: 7 }), raw = await trackPeople(frames, { raw: true });
  for (const room of [await trackPeople(frames), live(frames)]) {
    for (const slot of [0, 1]) {
      const errors = errorsOf(room, family, slot), rawErrors = errorsOf(raw, family, slot);
      const spikes = (all) => all.filter((error) => error > 0.15).length;
      assert.ok(most(errorsOf(room, family, slot, ["spineBase"])) < 0.03);
      assert.ok(mean(errors) < 0.02 && mean(errors) < mean(rawErrors), `${mean(errors)}`);
      assert.ok(spikes(errors) < spikes(rawErrors) / 3, `${spikes(errors)} of ${spikes(rawErrors)}`);
    }
  }
});

Deno.test("with no floor plane, a lone child or adult is within 3 cm all the same", async () => {
  for (const slot of [0, 1]) {
    const cast = (t) => [family(t)[slot]], frames = film(16, cast, { ...TILTED, plane: false });
    for (const room of [await trackPeople(frames), live(frames)]) {
      assert.ok(most(errorsOf(room, cast, 0, ["spineBase", "head", "ankleLeft"])) < 0.03);
    }
  }
});

Deno.test("velocity is in metres a second, along the room's axes", async () => {
  const frames = film(2, (t) => [visitor("stand", 0, { x: -1 + 1.2 * t, z: 3 - 0.5 * t })], { ...TILTED, noise: 1 });
  for (const room of [await trackPeople(frames), live(frames)]) {
    for (const { people } of room.frames.slice(6)) assertClose(people[0].velocity, [1.2, 0, -0.5], 0.08);
  }
});

Deno.test("a placed sensor turns and moves people into the user's room", () => {
  const frames = film(1, (t) => [visitor("stand", 0, { x: 0.5, z: 2 + t })], TILTED);
  const last = (sensor) => live(frames, { sensor, smoothing: 0 }).frames.at(-1).people[0];
  const [x, y, z] = last().position, turned = last({ position: [10, 0, 20], yaw: 90 });
  assertClose(turned.position, [10 + z, y, 20 - x], 1e-3);
  assertClose(turned.velocity, [1, 0, 0], 1e-3);
  assertClose(last({ position: [0, TILTED.height + 0.5, 0] }).position, [x, y + 0.5, z], 1e-3);
});

Deno.test("a fixed floor takes the place of the sensor's own", () => {
  const cast = (t) => [visitor("wave", t)], wrong = { x: 0, y: 1, z: 0, w: 1 };
  const frames = film(1, cast, TILTED).map((frame) => ({ ...frame, floorClipPlane: wrong }));
  assert.ok(mean(errorsOf(live(frames), cast, 0)) > 0.3);
  assert.ok(most(errorsOf(live(frames, { sensor: { floor: new VirtualSensor(TILTED).plane } }), cast, 0)) < 0.03);
});

Deno.test("a fixed floor that nobody stands on is warned of", async () => {
  const frames = film(7, (t) => [visitor("jump", t)], { ...TILTED, noise: 1 });
  const codesWith = async (pitch) =>
    (await trackPeople(frames, { sensor: { floor: new VirtualSensor({ ...TILTED, pitch }).plane } })).warningCodes;
  assert.deepEqual([await codesWith(20), await codesWith(30)], [[], ["floor-misfit"]]);
});

Deno.test("a person keeps their slot, and a newcomer gets the least that is free", () => {
  const frames = film(5, (t) => [
    t < 1 && visitor("stand", t, { id: "a", x: -1.5, slot: 3 }),
    t > 0.2 && visitor("stand", t, { id: t < 2 ? "b" : "b again", slot: t < 2 ? 0 : 5 }),
    t > 3 && visitor("stand", t, { id: "c", x: 1.5, slot: 1 }),
  ]);
  const slots = live(frames).frames.map(({ people }) => people.map(({ id, slot }) => id + slot).join(" "));
  assert.deepEqual(slots.filter((each, i) => each !== slots[i - 1]), ["a0", "a0 b1", "b1", "c0 b1"]);
});

Deno.test("in a full room, a newcomer takes the slot of the one who has just gone", () => {
  const crowd = (t) => [0, 1, 2, 3, 4, 5].map((i) => i === 2 && t > 1 ? ["new", 4] : [`${i}`, 2]);
  const frames = film(2, (t) => crowd(t).map(([id, z], i) => visitor("stand", t, { id, x: i - 2.5, z })));
  const { events } = live(frames);
  assert.deepEqual(events.slice(6).map(({ type, id, slot }) => [type, id, slot]), [["leave", "2", 2], [
    "enter",
    "new",
    2,
  ]]);
});

Deno.test("a lost joint or person is carried along with no confidence, and a hand keeps its state", () => {
  const frames = film(2, (t) => [(t < 1.5 || t > 1.7) && { ...visitor("stand", 0, { x: t / 2 }), hands: [3, 4] }]);
  for (const { bodies: [body] } of frames.slice(20, 30)) {
    body.joints[Joint.handLeft].trackingState = body.leftHandState = 0;
  }
  const room = live(frames), [[carried], [lost]] = [29, 49].map((i) => room.frames[i].people);
  assertClose(carried.joints.handLeft, [...trueJoints(visitor("stand", 0, { x: 29 / 60 }))[Joint.handLeft], 0], 0.02);
  assert.deepEqual(carried.hands, { left: "closed", right: "lasso" });
  assert.deepEqual([lost.joints.head[3], lost.velocity], [0, [0, 0, 0]]);
});

Deno.test("people have their poses' ids, however the recording is cut into pieces", async () => {
  const text = JSON.stringify(film(4, (t) => t < 0.5 ? [] : family(t), { ...TILTED, noise: 1, plane: false }));
  const whole = await trackPeople(text), { frames } = await retarget(text);
  assert.deepEqual(await trackPeople(text.match(/.{1,20000}/g).values()), whole);
  assert.deepEqual(
    whole.frames.map(({ people }) => people.map(({ id }) => id)),
    frames.map(({ poses }) => poses.map(({ id }) => id)),
  );
});

Deno.test("frames of one instant, or with hardly a joint, give numbers", async () => {
  const frames = film(1, (t) => [visitor("jump", t + 1)], { noise: 2, occlusion: 0.5 });
  frames.forEach((frame, i) => {
    frame.time = Math.floor(i / 5) / 6;
    frame.bodies[0].joints.forEach((joint, j) => joint.trackingState *= +(i > 12 ? j > 0 : j === Joint.head));
  });
  for (const room of [await trackPeople(frames), live(frames)]) {
    assert.doesNotMatch(JSON.stringify(room.frames), /null/);
  }
});

Deno.test("other sensors' people stand on the floor at a human height", needs("shared"), async () => {
  for (const name of ["azure_walking.csv.gz", "mediapipe_squats.json"]) {
    const { frames, events } = await trackPeople(await Deno.readFile(sharedPath(`data/sensors/${name}`)));
    const heights = (joint) => frames.flatMap(({ people }) => people.map(({ joints }) => joints[joint][1]));
    assert.ok(most(heights("head")) > 1.3 && most(heights("head")) < 2.1, name);
    assert.ok(Math.abs(mean(heights("ankleLeft")) - 0.12) < 0.06, name);
    assert.deepEqual(told(events).filter((type) => type !== "jump"), ["enter"], name);
  }
});

Deno.test("bad options and clip files are refused", async () => {
  assertRefuses(() => new LiveRoom({ zones: { door: [1, 0, 0, 1] } }), "invalid-option", /zones\.door.*least before/);
  assertRefuses(
    () => new LiveRoom({ sensor: { floor: [0, 0, 0, 0] } }),
    "invalid-option",
    /sensor\.floor.*unit normal/,
  );
  await assert.rejects(trackPeople("HIERARCHY\nROOT Hips"), { code: "no-source-skeleton" });
});
