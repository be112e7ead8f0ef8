import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { FORMATS } from "../../src/export/formats.ts";
import { openGltf } from "../../src/gltf/file.ts";
import { LiveRetargeter } from "../../src/mod.ts";
import { exportOf } from "./support/exports.ts";

// Steps of 1/32 s are exact in a double even in 2023, so the mended take is the same to the bit.
const frames = [...simulateFrames({ action: "walk", rate: 32, duration: 2 })];
const retimed = (timeOf) => frames.map((frame, i) => ({ ...frame, time: timeOf(frame.time, i) }));
const leaping = retimed((time, i) => i < 30 ? time : time + 1.7e9);
const keyCount = (bytes) =>
  Math.max(
    ...openGltf(bytes, "invalid").json.accessors.filter(({ type, min }) => type === "SCALAR" && min).map(({ count }) =>
      count
    ),
  );

Deno.test("a take whose clock leaps gives the same file as one whose clock does not, in every format", async () => {
  // The pose document ends with its warnings.
  const motion = ({ bytes }) => Buffer.from(bytes).toString("latin1").replace(/(DONE|"warnings")[^]*/, "");
  for (const format of FORMATS) {
    for (const fps of [undefined, 24]) {
      const even = await exportOf(frames, { format, fps }), mended = await exportOf(leaping, { format, fps });
      assert.ok(motion(mended) === motion(even), `${format} at ${fps}`);
      assert.match(mended.warnings.join(), /^Time leaps by 1700000000 s at frame 30,/);
    }
  }
});

Deno.test("frames whose times are one instant in float32 are counted in a warning", async () => {
  // After 23 hours a float32 counts in 1/128 s, so of frames at 256 Hz every other one has no time of its own.
  const fast = retimed((_, i) => i === 0 ? 0 : 82_800 + (i - 1) / 256),
    repeated = retimed((time, i) => i === 9 ? 0.25 : time);
  for (const format of ["glb", "vrma"]) {
    const { bytes, warnings } = await exportOf(fast, { format });
    const [, lost] = /leaves out (\d+) frames, the first at 82800.004 s/.exec(warnings.join());
    assert.equal(keyCount(bytes) + Number(lost), frames.length);
  }
  for (const format of ["glb", "vrma", "bvh"]) {
    assert.match((await exportOf(repeated, { format })).warnings.join(), /leaves out the frame at 0.25 s/);
  }
});

Deno.test("LiveRetargeter goes on across a leap, and says so", () => {
  const live = new LiveRetargeter(), times = leaping.map((frame) => live.push(frame).time);
  assert.ok(times.every((time, i) => Math.abs(time - i / 32) < 0.003), String(times));
  assert.match(live.summary.warnings.join(), /^Time leaps by 1700000000 s at frame 30,/);
});
