// A simulated child and adult, placed from the sensor.
import assert from "node:assert/strict";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { VirtualSensor } from "../../src/capture/simulator/sensor.ts";
import * as vec3 from "../../src/math/vec3.ts";
import { retarget } from "../../src/mod.ts";
import { Retargeter } from "../../src/retarget/retargeter.ts";
import { toPoseFrame } from "../../src/retarget/solved.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { visitor } from "./room-support.ts";

/** They come from 4 m to 2 m, 0.8 m apart. The child is seen from `since`. */
function approach(since = 0) {
  const sensor = new VirtualSensor({ pitch: 10, height: 1.5 });
  return Array.from({ length: 120 }, (_, i) => {
    const time = i / 30, z = 4 - time / 2;
    const adult = visitor("stand", time, { id: "adult", height: 1.9, x: -0.4, z });
    const child = visitor("stand", time, { id: "child", height: 1.1, x: 0.4, z });
    return { ...sensor.sense(time < since ? [adult] : [adult, child], time), time };
  });
}

function assertAbreast(frames) {
  const pairs = frames.filter(({ poses }) => poses.length === 2).map(({ poses }) => poses.map(({ hips }) => hips));
  assert.ok(pairs.length >= 60 && Math.abs(pairs.at(-1)[0][2] - pairs[0][0][2]) > 0.8);
  for (const [a, b] of pairs) {
    assert.ok(Math.abs(a[2] - b[2]) < 0.06, `${a[2]} and ${b[2]}`);
    assert.ok(Math.abs(Math.abs(a[0] - b[0]) - 0.8) < 0.1, `${a[0]} and ${b[0]}`);
  }
}

for (const live of [false, true]) {
  Deno.test(`from the sensor, a child stays beside an adult${live ? ", live" : ""}`, async () => {
    for (const since of [0, 2]) assertAbreast((await retarget(approach(since), { root: "sensor", live })).frames);
  });
}

Deno.test("from the sensor, people stay side by side on rigs of different sizes, and their skeletons keep their shape", () => {
  const rig = builtInRig("mannequin"), options = { root: "sensor", live: true };
  const nodes = rig.nodes.map((node) => ({ ...node, translation: node.translation.map((part) => 0.6 * part) }));
  const retargeter = new Retargeter(rig, options);
  retargeter.configure(rig, options, new Map([["child", { ...rig, name: "small", nodes, volumes: undefined }]]));
  assertAbreast(retargeter.push(chunkFromFrames(approach())).map(toPoseFrame));
  const [adult, child] = retargeter.sensedSkeletons().map(({ joints }) => Math.abs(joints[4 * 4] - joints[4 * 8]));
  assert.ok(Math.abs(child / adult - 0.6) < 0.02, `Their shoulders are ${adult} and ${child} wide`);
});

Deno.test("a sensed skeleton stays where it is when the base of its spine is lost", () => {
  const headOfChild = (trackingState) => {
    const frames = approach(), retargeter = new Retargeter(builtInRig("mannequin"), { root: "sensor", live: true });
    frames.at(-1).bodies.find(({ trackingId }) => trackingId === "child").joints[0].trackingState = trackingState;
    retargeter.push(chunkFromFrames(frames));
    return retargeter.sensedSkeletons()[1].joints.slice(4 * 3, 4 * 3 + 3);
  };
  const [seen, lost] = [2, 0].map(headOfChild);
  assert.ok(vec3.distance(seen, lost) < 0.05, `${seen} and ${lost}`);
});
