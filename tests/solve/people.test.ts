import assert from "node:assert/strict";
import { People } from "../../src/solve/people.ts";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { performerPose } from "../../src/capture/simulator/performer.ts";
import { movePose, tPose } from "../../src/capture/simulator/pose.ts";
import { film } from "../capture/support.ts";

const still = (id, x, z, slot) => ({ ...movePose(tPose(), [x, 0, z]), id, slot });
const mover = (id, x, z, time, slot) => ({ ...movePose(performerPose("squat", time + 0.6), [x, 0, z]), id, slot });

/** Who is posed in each frame, as ids joined by "+". */
function watch(choice, frames, { previewed = 0, people = new People(choice) } = {}) {
  const chunk = chunkFromFrames(frames), plane = Float64Array.from(chunk.floors.subarray(0, 4));
  for (let i = 0; i < previewed; i++) people.preview(chunk, i);
  return frames.map((_, i) => people.observe(chunk, i, plane).map(({ id }) => id).join("+"));
}

/** The same, without repeats. */
const story = (...args) => watch(...args).filter((ids, i, all) => ids !== all[i - 1]);
const ALL = { follow: "all" };

Deno.test("people keep their ids and rows through a swap of slots", () => {
  const chunk = chunkFromFrames(
    film(1, (t) => [still("a", -1, 0, t < 0.5 ? 0 : 3), still("b", 1, 0, t < 0.5 ? 3 : 0)]),
  );
  const people = new People(ALL), plane = Float64Array.of(0, 1, 0, 1);
  chunk.times.forEach((_, i) => {
    const seen = people.observe(chunk, i, plane).map(({ id, body }) => [id, chunk.ids[body]]);
    assert.deepEqual(seen, [["a", "a"], ["b", "b"]]);
  });
});

Deno.test("bodies without ids are told apart by place when their slots swap", () => {
  const frames = film(1, (t) => [still("", -1, 0, t < 0.5 ? 0 : 3), still("", 1, 0, t < 0.5 ? 3 : 0)]);
  const chunk = chunkFromFrames(frames), people = new People({ follow: "slot-0" });
  chunk.times.forEach((_, i) => {
    const [{ body }] = people.observe(chunk, i, Float64Array.of(0, 1, 0, 1));
    assert.equal(chunk.bodies[204 * body], 1);
  });
});

Deno.test("a new id is the same person only soon after a loss and near it", () => {
  const returns = (gap, x) => film(3, (t) => [t < 0.5 && still("a", 0, 0), t >= 0.5 + gap && still("b", x, 0)]);
  assert.deepEqual(story(ALL, returns(1, 0.3)), ["a", "", "a"]);
  assert.deepEqual(story(ALL, returns(0, 0.1)), ["a"]);
  assert.deepEqual(story(ALL, returns(2, 0)), ["a", "", "b"]);
  assert.deepEqual(story(ALL, returns(0.3, 2)), ["a", "", "b"]);
  assert.deepEqual(story({ follow: "a" }, returns(1, 0.3)), ["a", "", "a"]);
});

Deno.test("two bodies seen at once are never merged, however close", () => {
  assert.deepEqual(story(ALL, film(1, (t) => [t > 0.5 && still("b", 0, 0), still("a", 0, 0)])), ["a", "a+b"]);
  const handedOver = film(1, (t) => [(t < 0.3 || t > 0.6) && still("a", 0, 0), t >= 0.3 && still("b", 0.1, 0)]);
  assert.deepEqual(story(ALL, handedOver), ["a", "a+a-2"]);
});

Deno.test("people who have left are forgotten", () => {
  // Someone who is still remembered would be taken for the newcomer in their place.
  const after = (gap) => story(ALL, film(2 + gap, (t) => [t < 1 && still("a", 0, 0), t > 1 + gap && still("b", 0, 0)]));
  assert.deepEqual([after(0.5), after(2)], [["a", "", "a"], ["a", "", "b"]]);
});

Deno.test("a body with no tracked joint is nobody", () => {
  const frames = film(0.1, () => [still("a", 0, 0)]);
  frames[1].bodies[0].joints.fill(null);
  frames[2].bodies[0].joints[0] = null;
  assert.deepEqual(watch(ALL, frames), ["a", "", "a"]);
});

for (const follow of ["first", "nearest"]) {
  Deno.test(`following the ${follow}, furniture gives way to a person and never comes back`, () => {
    const cast = (t) => [
      still("chair", 0.5, 1, t < 3 ? 0 : 3),
      t < 7 && mover("person", -1, -1, Math.min(t, 3.3), t < 3 ? 3 : 0),
    ];
    const frames = film(10, cast, { noise: 1 });
    assert.deepEqual(story({ follow }, frames, { previewed: 60 }), ["person", ""]);
    assert.deepEqual(story({ follow }, frames), ["chair", "person", ""]);
    assert.ok(watch({ follow }, frames).indexOf("person") < 20);
  });

  Deno.test(`following the ${follow}, a still person is posed, and keeps the place through a short loss`, () => {
    const frames = film(4, (t) => [(t < 2 || t > 2.5) && still("a", 0, 0), t > 1 && still("chair", 1.5, 1.5)]);
    assert.deepEqual(story({ follow }, frames), ["a", "", "a"]);
  });
}

Deno.test("the first stays until they leave; the nearest changes only for someone clearly nearer", () => {
  const cast = (t) => [
    t < 7 && mover("a", -0.6, 0, t),
    t > 1 && mover("b", 0.6, t < 4 ? 0.15 * Math.sin(3 * t) : 1, t),
  ];
  const frames = film(9, cast), nearest = watch({ follow: "nearest" }, frames);
  assert.deepEqual(story({ follow: "first" }, frames), ["a", "", "b"]);
  assert.deepEqual(story({ follow: "nearest" }, frames), ["a", "b"]);
  assert.ok(nearest.indexOf("b") > 4 * 30 && nearest.indexOf("b") < 5 * 30);
});

Deno.test("a zone is measured on the floor, and its edge does not flicker", () => {
  // The performer is 2.6 − z from the sensor and at its −x.
  const path = (t) => t < 1 ? -0.1 : t < 3 ? 0.08 * Math.sin(9 * (t - 1)) + 0.02 : -0.3;
  const frames = film(4, (t) => [still("a", 1, path(t)), still("b", -1, 0.5)], { pitch: 35, roll: 10, height: 2.5 });
  assert.deepEqual(story({ follow: "all", zone: [-1.2, -0.8, 1, 2.6] }, frames), ["", "a", ""]);
});

Deno.test("the choice can change while identities last", () => {
  const people = new People(ALL);
  watch(ALL, film(0.1, () => [still("a", 0, 0), still("b", 2, 0)]), { people });
  people.choose({ follow: "b" });
  assert.deepEqual(story(ALL, film(0.1, () => [still("a", 0, 0), still("new", 2, 0)]), { people }), ["b"]);
});
