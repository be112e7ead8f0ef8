import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { Joint } from "../../src/capture/joints.ts";
import { FrameReader } from "../../src/capture/read.ts";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { Retargeter } from "../../src/retarget/retargeter.ts";
import { toPoseFrame } from "../../src/retarget/solved.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { clock, columnNames, reduced, SAMPLES, table } from "./layout-samples.ts";
import { assertClose, assertRefuses, bytesOf, flatten, positionOf, read, readChunks } from "./support.ts";

const json = JSON.stringify;
const take = (
  options,
) => [...simulateFrames({ action: "walk", duration: 2.4, rate: 25, noise: 1, plane: false, ...options })];
const solo = take({ occlusion: 0.05 }), duo = take({ occlusion: 0.05, people: 2 }), whole = take({ duration: 0.8 });
const points = (frame) => frame.bodies[0].joints.flatMap(positionOf);
const rows = whole.map(points), header = columnNames([..."xyz"]), truth = read(json(reduced(whole, ""))).bodies;

function solve(chunks) {
  const retargeter = new Retargeter(builtInRig("mannequin"));
  return [...chunks.flatMap((chunk) => retargeter.push(chunk)), ...retargeter.finish()].map(toPoseFrame);
}

function recognise(input, options) {
  const warnings = [], reader = new FrameReader({ ...options, onWarning: (_code, text) => warnings.push(text) });
  const chunks = [...reader.push(typeof input === "string" ? bytesOf(input) : input), ...reader.finish()];
  return { ...reader.recognised, chunks, warnings };
}

function assertSamePoses(actual, expected) {
  assertClose(actual.map((frame) => frame.time), expected.map((frame) => frame.time), 1e-5);
  const ids = (frames) => frames.map((frame) => frame.poses.map((pose) => pose.id));
  const all = (frames, key) => frames.flatMap((frame) => frame.poses.flatMap((pose) => [...pose[key]]));
  assert.deepEqual(ids(actual), ids(expected));
  assertClose(all(actual, "hips"), all(expected, "hips"), 1e-3);
  // Quaternions whose four parts are each within e differ by 4e radians at most. This is 0.1°.
  assertClose(all(actual, "rotations"), all(expected, "rotations"), 0.1 * Math.PI / 180 / 4);
}

for (const [name, [layout, holds, write]] of Object.entries(SAMPLES)) {
  Deno.test(`${name} gives the poses of kinect2 JSON within 0.1°`, () => {
    const frames = holds.includes("2") ? duo : solo, text = write(frames), result = recognise(text);
    assert.deepEqual([result.layout, result.warnings], [layout, []]);
    const expected = readChunks(json(reduced(frames, holds)));
    assertClose(flatten(result.chunks).bodies, flatten(expected).bodies, 1e-6);
    assertSamePoses(solve(result.chunks), solve(expected));
  });

  Deno.test(`${name} reads the same gzipped, as UTF-16 with CRLF, split anywhere and cut off`, () => {
    const text = write(whole.slice(0, 6)), expected = read(text);
    const saved = gzipSync(Buffer.from(text.replaceAll("\n", "\r\n"), "utf16le"));
    assert.deepEqual(read(saved, { step: 7 }), expected);
    assert.deepEqual(read(`\uFEFF${text}`, { step: 61 }), expected);
    const betweenFrames = /^(\{"\w+":)?\[\[/.test(text) ? /([\]}]\],)(\[)/g : /(\},)(\{)/g;
    const lined = text.replace(betweenFrames, "$1\n$2");
    const cut = read(lined.slice(0, lined.lastIndexOf(lined.match(/\d\.\d{3}(?=\d)|\d,\d{6}/g).at(-9)) + 1));
    assert.match(cut.warnings.join(), /cut off/);
    assert.deepEqual(cut.bodies.slice(0, 5 * 204), expected.bodies.slice(0, 5 * 204));
  });
}

Deno.test("a table's times are read in every usual form", () => {
  const forms = {
    s: [(t) => t, (t) => 1.7e9 + t, clock, (t) => clock(t).replace("Z", "+05:30"), (t) => clock(t).slice(14, 23)],
    ms: [(t) => Math.round(1000 * t), (t) => 1.7e12 + Math.round(1000 * t)],
    us: [(t) => Math.round(1e6 * t)],
    // The second is a machine that has been on for two days, and also looks like a date in milliseconds.
    ticks: [(t) => Math.round(1e7 * t), (t) => 1.7e12 + Math.round(1e7 * t), (t) => 638e15 + Math.round(1e7 * t)],
  };
  forms.s.push((t) => `0 days ${clock(t).slice(11, 23)}`, (t) => `5/1/2024 ${clock(t).slice(11, 23)} PM`);
  for (const [unit, writers] of Object.entries(forms)) {
    for (const write of writers) {
      const timed = rows.map((row, i) => [write(i / 25), ...row]);
      for (const text of [table(timed), table([["Time", ...header], ...timed])]) {
        const { chunks, timeUnit } = recognise(text);
        assert.equal(timeUnit, unit, String(write));
        assertClose(flatten(chunks).times, whole.map((frame) => frame.time), 2e-5);
      }
    }
  }
});

Deno.test("a count of frames is not taken for seconds, and a doubtful time is refused until an option settles it", () => {
  const counted = (step) => table([["timestamp", ...header], ...rows.map((row, i) => [step * i, ...row])]);
  assert.equal(read(counted(1)).times[15], 0.5);
  assert.match(read(counted(1)).warnings[0], /like a count.*"inputRate"/);
  assertRefuses(() => read(counted(1000)), "ambiguous-time", /1000 apart.*"timeUnit"/);
  assert.equal(read(counted(1000), { timeUnit: "ms" }).times[15], 15);
  assert.equal(read(counted(1000), { inputRate: 15 }).times[15], 1);
  assert.match(read(json({ fps: 15, frames: reduced(whole, "") })).warnings[0], /rate of 15.*"inputRate"/);
  assertRefuses(() => read("[]", { units: "feet" }), "invalid-option", /"units" is "feet"/);
});

Deno.test("a frame without a time among frames that have one is reported", () => {
  const text = table([["t", ...header], ...rows.map((row, i) => [i === 4 ? "" : i / 25, ...row])]);
  assert.match(read(text).warnings[0], /Frame 4 has no time/);
  assertClose(read(text).times.slice(3, 6), [0.12, 0.12 + 1 / 30, 0.2], 1e-9);
});

Deno.test("times beside lists of bodies under an unknown name are not lost in silence", () => {
  const text = whole.map(({ time, bodies }) => json({ time, dancers: bodies.slice(0, 1) })).join("\n");
  assert.match(read(text).warnings[0], /name it "bodies"/);
});

Deno.test("21 joints are a body without fingers", () => {
  const withStates = whole.map((frame) =>
    frame.bodies[0].joints.slice(0, 21).flatMap((joint) => [...positionOf(joint), 2])
  );
  for (const short of [withStates, rows.map((row) => row.slice(0, 63))]) {
    const { joints, warnings, chunks } = recognise(table(short));
    assert.deepEqual([joints, warnings], [21, []]);
    assert.deepEqual(flatten(chunks).bodies, truth.map((value, i) => i % 204 < 84 ? value : 0));
  }
});

Deno.test("missing joints are counted, reported and bridged", () => {
  const holed = (gap) => rows.map((row, i) => i === 9 || i === 10 ? row.toSpliced(15, 3, gap, gap, gap) : row);
  const lists = rows.map((_, i) =>
    whole[i].bodies[0].joints.map((joint, j) => j === 5 && (i === 9 || i === 10) ? null : positionOf(joint))
  );
  const intact = solve(readChunks(table(rows)))[10].poses[0].rotations;
  for (
    const text of [
      table(holed("")),
      table([header, ...holed("NaN")]),
      json(lists),
      lists.map((list) => json(list)).join("\n"),
    ]
  ) {
    const { gaps, warnings, chunks } = recognise(text);
    assert.deepEqual([gaps, warnings.length], [2, 1]);
    assert.match(warnings[0], /2 joints are missing.*elbowLeft in frame 9/);
    assertClose([...solve(chunks)[10].poses[0].rotations], [...intact], 0.1);
  }
});

Deno.test("rows of zeros, or a time alone, are frames with nobody in view", () => {
  const nobody = Array.from({ length: 70 }, (_, i) => i % 2 ? Array(75).fill(0) : []);
  const { counts, times } = read(table([...nobody, ...rows].map((row, i) => [40 * i + 2, ...row])));
  assert.deepEqual([counts, times[70]], [[...nobody.map(() => 0), ...rows.map(() => 1)], 2.8]);
});

Deno.test("a column of yes or no is read in words, and in numbers however they are written", () => {
  const confidenceAt = 4 * Joint.head + 3;
  for (const [no, yes] of [["0", "1"], ["0.0", "1.0"], ["0.000e+00", "1.000e+00"], ["False", "True"], ["no", "yes"]]) {
    const flagged = rows.slice(0, 3).map((row, i) => [i === 0 ? no : yes, i === 1 ? no : yes, ...row]);
    const { counts, bodies } = read(table([["IsTracked", "Head_inferred", ...header], ...flagged]));
    assert.deepEqual([counts, bodies[confidenceAt], bodies[204 + confidenceAt]], [[0, 1, 1], 1, 0.5], no);
  }
});

Deno.test("Python's NaN and Infinity are null, and orientation columns of zeros are none", () => {
  const text = json(whole);
  assert.deepEqual(read(text.replace(/("depthX":)[^,]+/g, "$1-Infinity").replace("{", '{"a":NaN,')), read(text));
  const zeros = whole.map((frame) => frame.bodies[0].joints.flatMap((joint) => [...positionOf(joint), 0, 0, 0, 0]));
  assert.deepEqual([read(table(zeros)).bodies, recognise(table(zeros)).quaternions], [truth, "none"]);
});

Deno.test("numbers that are not a body are refused, with the option that would settle them", () => {
  const byAxis = rows.map((row) => [0, 1, 2].flatMap((axis) => row.filter((_, i) => i % 3 === axis)));
  const reversed = whole.map((frame) => frame.bodies[0].joints.map(positionOf).reverse());
  const inches = table(rows.map((row) => row.map((value) => value / 0.0254)));
  const cases = [
    [table(byAxis), "unknown-columns", /line 1 on, rows have 75 values.*"columns"/],
    [table(rows.map((row) => row.slice(0, 57))), "unknown-columns", /57 values/],
    [table([header, ...byAxis]), "not-a-body", /proportions/],
    [json(reversed), "not-a-body", /frame 0 on/],
    [`// saved on Monday\n${json(whole)}`, "invalid-json", /JSON begins in line 2/],
    [`x${SAMPLES["K2 asset text"][2](whole)}`, "invalid-frame", /Line 1 is "x0.000/],
    [inches, "ambiguous-units", /units tall.*"units"/],
    [table([header.with(4, "other"), ...rows]), "invalid-table", /no column is y of spineMid/],
    [table([[...header, "Head.X"], ...rows]), "invalid-table", /columns 10 and 76.*both x of head/],
    [
      table([header, ...rows.with(3, rows[3].with(2, "far"))]),
      "invalid-frame",
      /line 5, column 3 \("SpineBase_z"\) is "far"/,
    ],
    [table(rows.with(3, rows[3].slice(1))), "invalid-frame", /Line 4 has too few values/],
    [table(rows.with(3, [1, ...rows[3]])), "invalid-frame", /Line 4 has 76 values/],
    [SAMPLES["NTU .skeleton"][2](whole).replace("\n25\n", "\n20\n"), "invalid-frame", /line 4.*"20"/],
  ];
  for (const [text, code, pattern] of cases) assertRefuses(() => read(text), code, pattern);
  assert.match(read(inches, { units: "cm" }).warnings[0], /times an adult's size/);
});

Deno.test("the columns option reads an order that is never guessed", () => {
  const text = table(
    whole.map((
      { time, bodies },
    ) => [7, time, ...bodies[0].joints.flatMap((joint) => [...positionOf(joint).reverse(), 9, 9])]),
  );
  assertRefuses(() => read(text), "unknown-columns", /127 values/);
  const { bodies, times, ids } = read(text, { columns: "id,time:z,y,x,skip,skip" });
  assert.deepEqual([bodies, times[5], ids[0]], [truth, 0.2, "7"]);
  assertRefuses(() => read(text, { columns: "x,y" }), "invalid-option", /"columns" is "x,y"/);
});

Deno.test("positions that are not in camera space draw a warning", () => {
  const zUp = whole.map((frame) =>
    frame.bodies[0].joints.flatMap((joint) => [joint.cameraX, joint.cameraZ, joint.cameraY])
  );
  assert.match(read(table([header, ...zUp])).warnings[0], /not upright.*\+Y up/);
});

Deno.test(
  "a real table of ticks, positions and states is someone who stands and flaps both elbows",
  needs("shared"),
  () => {
    const result = recognise(readFileSync(sharedPath("data/recordings/mslaban_chickenwing.csv")));
    assert.deepEqual([result.layout, result.timeUnit, result.units, result.warnings], ["bare-table", "ticks", "m", []]);
    const frames = solve(result.chunks), { skeleton, animated } = new Retargeter(builtInRig("mannequin")).header;
    assert.deepEqual([frames.length, frames[1].time], [160, 0.034121]);
    const swing = (bone) => {
      const at = 4 * animated.findIndex((node) => skeleton[node].humanoid === bone);
      const turns = frames.map(({ poses }) => [...poses[0].rotations.slice(at, at + 4)]);
      const cosines = turns.map((turn) => Math.abs(turn.reduce((sum, value, i) => sum + value * turns[0][i], 0)));
      return 2 * Math.acos(Math.min(...cosines)) * 180 / Math.PI;
    };
    assert.ok(swing("leftUpperArm") > 45 && swing("rightUpperArm") > 45 && swing("leftUpperLeg") < 20);
  },
);
