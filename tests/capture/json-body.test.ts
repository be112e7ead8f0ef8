import assert from "node:assert/strict";
import { JOINT_NAMES } from "../../src/capture/joints.ts";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { assertRefuses, read } from "./support.ts";

const [frame] = simulateFrames();

/** Reads two frames, with `change` made to the body of the second, and gives that body's row. */
function readChanged(change) {
  const changed = structuredClone(frame);
  change(changed.bodies[0], changed);
  const { bodies, warnings, floors } = read(JSON.stringify([frame, changed]));
  return { row: bodies.slice(204), warnings, floor: floors.slice(4) };
}

const clean = readChanged(() => {}).row;
const withoutElbow = [...clean].fill(0, 20, 24).fill(0, 120, 124);

Deno.test("a joint without trackingState is tracked, and an inferred one counts half", () => {
  const bare = (body) => body.joints.forEach((joint) => joint.trackingState = joint.jointType = undefined);
  assert.deepEqual(readChanged(bare).row, clean);
  assert.deepEqual(readChanged((body) => body.joints[5].trackingState = 1).row, clean.with(23, 0.5));
});

Deno.test("every way of losing one joint gives zeros for it and changes nothing else", () => {
  // The last two are the sensor's own ways, and no fault of the file.
  const gap = "1 joint is missing: elbowLeft in frame 1. Such gaps are filled.";
  const losses = [
    (body) => body.joints[5] = null,
    (body) => body.joints[5] = {},
    (body) => body.joints.splice(5, 1),
    (body) => body.joints[5].cameraY = null,
    (body) => delete body.joints[5].cameraZ,
    (body) => body.joints[5].trackingState = 0,
    (body) => Object.assign(body.joints[5], { cameraX: 0, cameraY: 0, cameraZ: 0 }),
  ];
  for (const [i, lose] of losses.entries()) {
    const { row, warnings } = readChanged(lose);
    assert.deepEqual([row, warnings], [withoutElbow, i < 5 ? [gap] : []], String(lose));
  }
});

Deno.test("joints may come in any order, or keyed by index or name", () => {
  const keyedBy = (key) => (body) => body.joints = Object.fromEntries(body.joints.map((joint, i) => [key(i), joint]));
  for (
    const change of [
      (body) => body.joints.reverse(),
      keyedBy(String),
      keyedBy((i) => JOINT_NAMES[i].toUpperCase()),
    ]
  ) {
    assert.deepEqual(readChanged(change).row, clean);
  }
});

Deno.test("quaternions are normalised, and unusable ones become zero", () => {
  const set = (orientationX, orientationY, orientationZ, orientationW) =>
    readChanged((body) => Object.assign(body.joints[5], { orientationX, orientationY, orientationZ, orientationW }))
      .row.slice(120, 124);
  assert.deepEqual(set(3, 3, -3, 3), [0.5, 0.5, -0.5, 0.5]);
  for (const bad of [[0, 0, 0, 0], [1e300, 0, 0, 0], [null, 0, 0, 1], []]) assert.deepEqual(set(...bad), [0, 0, 0, 0]);
});

Deno.test("absurd values are dropped", () => {
  const { row, warnings } = readChanged((body) => body.joints[5].cameraX = 1e39);
  assert.deepEqual(row, withoutElbow);
  assert.match(warnings[0], /frame 1, joint 5 \(elbowLeft\) is over 100 m/);
  assert.deepEqual(readChanged((_, frame) => frame.floorClipPlane.w = 1e39).floor, [0, 0, 0, 0]);
});

Deno.test("quaternions with w first are put right, with one warning", () => {
  const frames = [...simulateFrames({ duration: 0.2 })], truth = read(JSON.stringify(frames)).bodies;
  for (const joint of frames.flatMap((frame) => frame.bodies[0].joints)) {
    const { orientationX: x, orientationY: y, orientationZ: z, orientationW: w } = joint;
    Object.assign(joint, { orientationX: w, orientationY: x, orientationZ: y, orientationW: z });
  }
  const { warnings, bodies } = read(JSON.stringify(frames));
  assert.deepEqual(bodies, truth);
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /only as w, x, y, z/);
  assert.match(read(JSON.stringify(frames), { quaternions: "xyzw" }).warnings[0], /quaternions disagree/);
});

Deno.test("a faulty body is refused by frame, body, joint, field and value", () => {
  const unlabel = (joints) => joints.map((joint) => ({ ...joint, jointType: undefined }));
  const cases = [
    [(body) => body.joints.length = 3, /frame 1, body 0, there are 3 joints.*Give all 25/],
    [(body) => body.joints = unlabel(body.joints).slice(1), /there are 24 joints.*null for any/],
    [
      (body) => body.joints[6].cameraX = "far",
      /frame 1, body 0, joint 6 \(wristLeft\), cameraX is "far". Give a number/,
    ],
    [(body) => body.joints[0].orientationW = true, /joint 0 \(spineBase\), orientationW is true/],
    [(body) => body.joints[2].trackingState = 3, /joint 2 \(neck\), trackingState is 3/],
    [(body) => body.joints[2].jointType = 3, /joint 3, jointType is 3. Name each joint once/],
    [(body) => body.joints[2] = "neck", /joint 2 \(neck\), the joint is "neck"/],
    [(body) => body.joints = body.joints.map(() => ({ a: 1, b: 1, c: 1 })), /cameraX.* is missing/],
    [(body) => body.joints.forEach((joint) => joint.cameraZ *= 1000), /frame 1.*over 100 m.*Write metres/],
    [(body) => delete body.joints, /body 0, joints is missing/],
    [(body) => body.tracked = "maybe", /tracked is "maybe"/],
    [(body) => body.trackingId = {}, /trackingId is {}/],
    [(body) => body.leftHandState = 9, /leftHandState is 9/],
    [(_, frame) => frame.floorClipPlane.y = "up", /frame 1, floorClipPlane.y is "up"/],
    [(_, frame) => frame.time = "soon", /frame 1, time is "soon"/],
  ];
  for (const [change, pattern] of cases) assertRefuses(() => readChanged(change), "invalid-frame", pattern);
});
