import assert from "node:assert/strict";
import { Quaternion, Vector3 } from "three";
import { LiveBlend, snapshotAt } from "../../src/dashboard/blend.ts";

const turned = (degrees) => new Quaternion().setFromAxisAngle(new Vector3(0, 1, 0), degrees * Math.PI / 180);
const pose = (id, x, degrees = 0) => ({ id, hips: [x, 1, 0], rotations: turned(degrees).toArray() });

Deno.test("momentAt() blends each person the short way round, and holds the ends", () => {
  const frames = [
    { time: 1, poses: [pose("a", 0, 170), pose("b", 10)] },
    { time: 3, poses: [pose("c", 7), pose("b", 20), pose("a", 4, -170)] },
  ];
  const { poses } = snapshotAt(frames, 1.5);
  assert.deepEqual(poses.map(({ id, hips }) => [id, hips[0]]), [["c", 7], ["b", 12.5], ["a", 1]]);
  assert.ok(new Quaternion(...poses[2].rotations).angleTo(turned(175)) < 1e-6);
  assert.equal(snapshotAt(frames, 0), frames[0]);
  assert.equal(snapshotAt(frames, 9), frames[1]);
  assert.deepEqual(snapshotAt([], 0).poses, []);
});

Deno.test("LiveBlend turns uneven 30 Hz frames into steady motion at 120 Hz, and ends on the last frame", () => {
  const live = new LiveBlend(), shown = [];
  let next = 0;
  const arrival = (frame) => frame * 1000 / 30 + [0, 5, 1, 6][frame % 4];
  for (let ms = 0; ms < 2000; ms += 1000 / 120) {
    for (; arrival(next) <= ms; next++) live.push({ poses: [pose("a", next / 30)] }, arrival(next));
    shown.push({ ms, x: live.at(ms).poses[0].hips[0] });
  }
  for (let i = 30; i < shown.length; i++) {
    const speed = (shown[i].x - shown[i - 1].x) * 120, lagMs = shown[i].ms - 1000 * shown[i].x;
    assert.ok(speed > 0.8 && speed < 1.2, `1 m/s is shown as ${speed}`);
    assert.ok(lagMs < 50, `${lagMs} ms behind`);
  }
  assert.equal(live.at(2100).poses[0].hips[0], (next - 1) / 30);
});

Deno.test("LiveBlend glides a scene's roots and values, and cuts when its clock jumps", () => {
  const live = new LiveBlend();
  const frame = (time, x, values) => ({
    scene: { time, paused: false },
    poses: [{ ...pose("a", 0), root: { position: [x, 0, 0], rotation: [0, 0, 0, 1] }, values }],
  });
  live.push(frame(1, 5000, { aa: 1 }), 0);
  live.push(frame(1.033, 5001), 33);
  const [{ root, values }] = live.at(54).poses, share = root.position[0] - 5000;
  assert.ok(share > 0.4 && share < 0.6 && Math.abs(values.aa - (1 - share)) < 1e-9);
  for (const [time, x, ms] of [[0, 5002, 66], [7, 5003, 99]]) {
    live.push(frame(time, x), ms);
    assert.equal(live.at(ms).poses[0].root.position[0], x);
  }
});
