import assert from "node:assert/strict";
import { Joint, JOINT_NAMES } from "../../src/capture/joints.ts";
import { exportInput } from "../../src/export/convert.ts";
import { assertClose, film } from "../capture/support.ts";
import { workspace } from "../cli/support.ts";
import { inProcess } from "../server/support.ts";
import { trueJoints, visitor } from "../solve/room-support.ts";
import { exportOf, MANNEQUIN } from "./support/exports.ts";

const TILTED = { pitch: 20, height: 2 };
const child = (t) => visitor("wave", t, { id: "=1+1,", height: 1.1, x: -0.7 });
const adult = (t) => visitor("squat", t, { id: "72057594037928241", height: 1.9, x: 0.7 });

function rowsOf(text) {
  const [heading, ...lines] = text.trimEnd().split("\n").map((line) => line.split(","));
  for (const cells of lines) assert.equal(cells.length, heading.length);
  return lines.map((cells) => Object.fromEntries(heading.map((name, i) => [name, cells[i]])));
}
const place = (row, joint, kind) => [..."xyz"].map((axis) => parseFloat(row[`${joint}_${axis}_${kind}`]));

/** By the rules of OpenSim's reader: tabs, eight keys, a name for three columns, whole rows, and times that rise. */
function readTrc(text) {
  const [first, keys, values, names, axes, blank, ...lines] = text.slice(0, -1).split("\n").map((line) =>
    line.split("\t")
  );
  const header = Object.fromEntries(keys.map((key, i) => [key, values[i]])),
    rows = lines.map((cells) => cells.map(Number));
  assert.deepEqual([first[0], keys.length, blank, axes.at(-1)], ["PathFileType", 8, [""], `Z${header.NumMarkers}`]);
  assert.deepEqual(names.filter(Boolean), ["Frame#", "Time", ...JOINT_NAMES]);
  assert.equal(rows.length, +header.NumFrames);
  rows.forEach((row, i) => assert.ok(row.length === 77 && row[0] === i + 1 && (i === 0 || row[1] > rows[i - 1][1])));
  return { header, rows: rows.map(([, time, ...markers]) => ({ time, markers })) };
}

Deno.test("the CSV has each person's true joints, raw and cleaned, at any rate", async () => {
  const frames = film(2, (t) => [child(t), adult(t)], TILTED);
  for (const [fps, count, rawTolerance] of [[undefined, 60, 1e-3], [50, 99, 0.01]]) {
    const { text, warnings } = await exportOf(frames, { format: "joints", fps }), rows = rowsOf(text);
    assert.deepEqual([rows.length, warnings], [2 * count, []]);
    assert.deepEqual(rows.slice(0, 2).map(({ person, slot, grip_left }) => [person, slot, grip_left]), [
      ["id_%3D1%2B1%2C", "0", "open"],
      ["id_72057594037928241", "1", "open"],
    ]);
    for (const row of rows) {
      const truth = trueJoints([child, adult][row.slot](+row.time)).flat();
      assertClose(JOINT_NAMES.flatMap((joint) => place(row, joint, "raw")), truth, rawTolerance);
      assertClose(JOINT_NAMES.flatMap((joint) => place(row, joint, "clean")), truth, 0.015);
      assert.equal(row.handRight_state, "measured");
    }
  }
});

Deno.test("a state tells a measured joint from an inferred, a rejected and a lost one", async () => {
  const frames = film(2, (t) => [visitor("stand", t)]), wrist = (i) => frames[i].bodies[0].joints[Joint.wristLeft];
  wrist(10).cameraY += 0.5;
  wrist(20).trackingState = 1;
  for (let i = 30; i < 55; i++) wrist(i).trackingState = 0;
  const rows = rowsOf((await exportOf(frames, { format: "joints", raw: true })).text);
  const height = trueJoints(visitor("stand", 0))[Joint.wristLeft][1];
  const over = (row, kind) => Math.round(10 * (place(row, "wristLeft", kind)[1] - height)) + 0;
  assert.deepEqual(
    [0, 10, 20, 32, 50, 55].map((i) => [rows[i].wristLeft_state, over(rows[i], "raw"), over(rows[i], "clean")]),
    [
      ["measured", 0, 0],
      ["filled", 5, 0],
      ["inferred", 0, 0],
      ["filled", NaN, 0],
      ["", NaN, NaN],
      ["measured", 0, 0],
    ],
  );
});

Deno.test("the CSV is written while the recording is still being read", async () => {
  let given = 0;
  const lines = function* () {
    for (const frame of film(20, (t) => [adult(t)])) {
      yield (given++, new TextEncoder().encode(`${JSON.stringify(frame)}\n`));
    }
  };
  const { files: [{ bytes }] } = await exportInput(lines(), MANNEQUIN, { format: "joints" });
  for await (const _ of bytes) break;
  assert.ok(given < 300, `${given} frames were read first`);
});

Deno.test("TRC is a file a person, from their first frame to their last, with NaN for a dropout", async () => {
  const frames = film(3, (t) => [child(t), t >= 1 && t < 2 && (t < 1.5 || t >= 1.6) && adult(t)], TILTED);
  const { files } = await exportOf(frames.toSpliced(70, 0, frames[69]), { format: "trc" });
  const [first, second] = files.map(({ text }) => readTrc(text));
  assert.deepEqual(files.map(({ person }) => person), [child(0).id, adult(0).id]);
  assert.deepEqual([first.header.DataRate, first.header.Units, first.rows.length], ["30", "m", 90]);
  assert.deepEqual([second.rows[0].time, second.rows.length], [1, 30]);
  for (const { time, markers } of first.rows) assertClose(markers, trueJoints(child(time)).flat(), 0.015);
  for (const { time, markers } of second.rows) {
    if (time >= 1.5 && time < 1.6) assert.ok(markers.every(Number.isNaN));
    else assertClose(markers, trueJoints(adult(time)).flat(), 0.015);
  }
});

Deno.test("TRC is cut, follows one person, and keeps a long take in its stash", async () => {
  const frames = film(4, (t) => [child(t), adult(t)]),
    stashed = [],
    stash = (block) => (stashed.push(block), () => block);
  const options = { format: "trc", follow: adult(0).id, from: 0.5, to: 3, fps: 240 };
  const { files: [{ person, text }] } = await exportOf(frames, options), { header, rows } = readTrc(text);
  assert.deepEqual([person, header.DataRate, rows[0].time, rows.at(-1).time], [undefined, "240", 0.5, 3]);

  const long = await exportOf(film(10, (t) => [adult(t)]), { format: "trc", fps: 240 }, MANNEQUIN, stash);
  const { time, markers } = readTrc(long.text).rows[2100];
  assert.equal(stashed.length, 1);
  assertClose(markers, trueJoints(adult(time)).flat(), 0.015);
});

Deno.test("an option for poses is warned of, and a clip or an empty room is refused", async () => {
  const frames = film(0.2, (t) => [adult(t)]), mirrored = await exportOf(frames, { format: "joints", mirror: true });
  assert.match(mirrored.warnings.join(), /^The option .*mirror.* does nothing[^,]*,[^,]*$/);
  assert.equal(mirrored.text, (await exportOf(frames, { format: "joints" })).text);
  const { bytes: clip } = await exportOf(frames, { format: "bvh" });
  await assert.rejects(exportOf(clip, { format: "trc" }), { code: "no-source-skeleton" });
  await assert.rejects(exportOf(film(1, () => []), { format: "trc" }), {
    code: "no-poses",
    message: /Nobody is tracked/,
  });
});

Deno.test("the command and POST give the same tables, under names that end in .csv", async () => {
  const take = JSON.stringify(film(0.5, (t) => [adult(t)]));
  await using folder = await workspace({ "take.json": take });
  await using api = await inProcess();
  for (const args of ["--format joints -o a.csv", "-o b.joints.csv", "--format joints -o out/", "-o c.trc"]) {
    const { code, stderr } = await folder.run(`retarget take.json ${args}`);
    assert.equal(code, 0, stderr);
    assert.doesNotMatch(stderr, /warning/);
  }
  for (const [format, paths] of [["joints", ["a.csv", "b.joints.csv", "out/take.joints.csv"]], ["trc", ["c.trc"]]]) {
    const response = await api.send("POST", `/v1/retarget?format=${format}`, take), text = await response.text();
    assert.match(response.headers.get("content-disposition"), /\.(joints\.csv|trc)"/);
    assert.equal(response.headers.get("posewire-warnings"), "[]");
    for (const path of paths) assert.equal(await Deno.readTextFile(folder.at(path)), text);
  }
});
