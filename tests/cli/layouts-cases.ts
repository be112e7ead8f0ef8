import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { bodyArray, reduced, SAMPLES } from "../capture/layout-samples.ts";
import { workspace } from "./support.ts";

const frames = reduced([...simulateFrames({ action: "walk", duration: 0.4 })], "qshi");

Deno.test("a folder of one-frame files is one recording, in natural order", async () => {
  await using folder = await workspace({ "whole.json": JSON.stringify(frames) });
  await Deno.mkdir(folder.at("take"));
  await Deno.writeTextFile(folder.at("take/README.md"), "Notes");
  for (const [i, frame] of frames.entries()) {
    const text = `\uFEFF${JSON.stringify(frame, null, 1)}`;
    await Deno.writeFile(folder.at(`take/frame${i}.json`), Buffer.from(text, i % 2 ? "utf16le" : "utf8"));
  }
  const [parts, whole] = await Promise.all([folder.run("retarget take"), folder.run("retarget whole.json")]);
  assert.equal(JSON.parse(parts.stdout).frames.length, 12, parts.stderr);
  assert.equal(parts.stdout, whole.stdout);
});

Deno.test("inspect takes a folder of Body[] files as one recording, and any other folder as several", async () => {
  await using folder = await workspace({});
  await Deno.mkdir(folder.at("all/take"), { recursive: true });
  for (const [i, frame] of frames.entries()) {
    await Deno.writeTextFile(folder.at(`all/take/${i}.json`), bodyArray(frame));
  }
  await Deno.writeTextFile(folder.at("all/short.json"), JSON.stringify(frames.slice(0, 5)));
  await Deno.writeTextFile(folder.at("all/notes.txt"), "Monday");
  const [one, all, text] = await Promise.all(
    ["all/take --json", "all --json", "all"].map((words) => folder.run(`inspect ${words}`)),
  );
  assert.equal(JSON.parse(one.stdout).frames, 12);
  const { recordings, failures } = JSON.parse(all.stdout);
  assert.deepEqual([recordings.map(({ frames }) => frames), failures[0].code, all.code], [
    [5, 12],
    "not-a-recording",
    1,
  ]);
  assert.match(text.stdout, /short.json\nSensor +Kinect v2\n[^]*take\nSensor/);
  assert.match(text.stderr, /notes.txt.*\n.*Read 2 of 3/);
});

Deno.test("inspect names the layout, and the input options reach both commands", async () => {
  const skeletons = frames.map(({ bodies }) => ({ skeleton: bodies[0].joints }));
  await using folder = await workspace({ "skeletons.json": JSON.stringify({ frames: skeletons }) });
  await Deno.writeFile(folder.at("take"), gzipSync(SAMPLES["NTU .skeleton"][2](frames)));
  const [text, other, poses, wrong] = await Promise.all([
    folder.run("inspect take --input-rate 10"),
    folder.run("inspect skeletons.json --json"),
    folder.run("retarget take --input-rate 10"),
    folder.run("retarget take --time-unit days"),
  ]);
  assert.match(text.stdout, /NTU .skeleton \(gzip, UTF-8\); 25 joints in m, quaternions wxyz\n.*12 in 1.10 s/);
  assert.deepEqual([JSON.parse(other.stdout).kind, JSON.parse(other.stdout).frames], ["recording", 12]);
  assert.equal(JSON.parse(poses.stdout).frames[10].time, 1);
  assert.equal(wrong.code, 2);
});
