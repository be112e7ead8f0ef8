import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { JOINT_PARENTS } from "../../src/capture/joints.ts";
import { rotationZ } from "../../src/capture/simulator/pose.ts";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import * as quat from "../../src/math/quat.ts";
import { retarget } from "../../src/mod.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { bodyArray, columnNames, SAMPLES, table } from "./layout-samples.ts";
import { assertClose, assertRefuses, positionOf, read } from "./support.ts";

const json = JSON.stringify;
const take = (options) => [...simulateFrames({ action: "walk", duration: 0.8, rate: 25, plane: false, ...options })];
const frames = take(), times = frames.map(({ time }) => time), header = columnNames([..."xyz"]);
const rowsOf = (values) =>
  frames.map(({ bodies: [{ joints }] }) => joints.flatMap((joint, j) => values(joint, j, joints)));
const rows = rowsOf(positionOf), truth = read(table(rows)).bodies;
const quaternionOf = (joint) => [..."WXYZ"].map((axis) => joint[`orientation${axis}`]);
const real = (name) => readFileSync(sharedPath(`data/sensors/${name}`));

/** The take as a sensor that is rolled by so many degrees sees it. */
function rolled(degrees, plane = true) {
  const turn = rotationZ(degrees), named = (keys, values) => Object.fromEntries(keys.map((key, i) => [key, values[i]]));
  const POSITION = [..."XYZ"].map((axis) => `camera${axis}`), TURN = [..."XYZW"].map((axis) => `orientation${axis}`);
  return JSON.parse(json(take({ plane }), (key, value) => {
    if (key === "floorClipPlane" && value) return [...quat.rotate(turn, [value.x, value.y, value.z]), value.w];
    if (value?.cameraX === undefined) return value;
    const orientation = quat.multiply(turn, TURN.map((key) => value[key]));
    return { ...value, ...named(POSITION, quat.rotate(turn, positionOf(value))), ...named(TURN, orientation) };
  }));
}

Deno.test("the Unity asset's files have their true length, whatever the size of their ticks", () => {
  const text = SAMPLES["K2 asset text"][2](frames);
  for (const ticks of ["$10000", "$1000", "7"]) {
    const result = read(text.replace(/(?<=kb,)(\d+)/g, ticks.replace("$1", "$01")));
    assert.deepEqual(result.warnings, []);
    assertClose(result.times, times, 1e-6);
  }
  assertClose(read(text.replace(/^.*\|kb,(\d+)/gm, "kb,$010000")).times, times, 1e-6);
});

Deno.test("a rate that no sensor has is mended if another unit fits, and refused if none does", () => {
  const timed = (name, perSecond) =>
    table([[name, ...header], ...rows.map((row, i) => [perSecond * times[i], ...row])]);
  const kinect2 = json(frames.map((frame) => ({ ...frame, time: 1000 * frame.time })));
  for (
    const text of [timed("seconds", 1e3), timed("time_ms", 1), timed("time_ms", 1e6), timed("ticks", 1e3), kinect2]
  ) {
    const result = read(text, { step: 501 });
    assertClose(result.times, times, 1e-9);
    assert.match(result.warnings.join(), /^From frame 0 on, .* no sensor's rate.* as 25 Hz.*"timeUnit"\.$/);
  }
  assertRefuses(() => read(timed("ticks", 1e11)), "ambiguous-time", /400 s apart.*"inputRate"/);
  assertRefuses(() => read(timed("seconds", 1e-3)), "ambiguous-time", /0.00004 s apart/);
  assert.match(read(timed("seconds", 100)).warnings.join(), /4 s apart/);
  assert.equal(read(kinect2, { timeUnit: "s" }).times[1], 40);
  assert.equal(read(`{"posewire":"recording","version":1}\n${kinect2}`).times[1], 40);
  const paused = read(json(frames.map((frame, i) => ({ ...frame, time: frame.time + (i && 5) }))));
  assert.deepEqual([paused.times[1], paused.warnings], [5.04, []]);
});

Deno.test("a count that skips frames is not taken for milliseconds", () => {
  const result = read(table(rows.map((row, i) => [190 + 4 * i, ...row])));
  assertClose(result.times, rows.map((_, i) => 4 * i / 30), 1e-9);
  assert.match(result.warnings.join(), /go up by 4, like a count/);
});

Deno.test("a list of the sensor's slots is one frame, whoever is in them", () => {
  const [one, two] = take({ people: 2 })[0].bodies.map(({ bodyIndex: _, ...body }) => body), none = { tracked: false };
  const lines = [
    bodyArray({ bodies: Array(6).fill(none) }),
    bodyArray({ bodies: [none, none, none, one, none, none] }),
    "[]",
    json([null, two, null, null, one, null]),
    json(Array(6).fill(null)),
    json([two]),
    json([one]),
  ];
  const { counts, warnings } = read(lines.join("\n"));
  assert.deepEqual([counts, warnings], [[0, 1, 0, 2, 0, 1, 1], []]);
  assert.deepEqual(read(`[]\n${lines[1]}`).counts, [0, 1]);
  assert.deepEqual(read(json([one, none, one, one])).counts, [1, 0, 1, 1]);
  assert.deepEqual(read(json([none, { joints: one.joints }])).ids, ["slot-1"]);
});

Deno.test("of several sensors in one recording, one is read and the others are named", () => {
  const moved = rows.map((row) => row.map((value) => value + 0.01)), other = read(table(moved)).bodies;
  const both = rows.flatMap((row, i) => [[times[i], "A", ...row], [times[i], "B", ...moved[i]]]);
  const records = both.map(([time, kinectId, ...joints]) => ({ time, kinectId, joints }));
  const inFrames = records.map(({ joints, ...rest }) => ({ ...rest, bodies: [{ joints }] }));
  for (const text of [table([["time", "Kinect_Id", ...header], ...both]), json(records), json(inFrames)]) {
    const first = read(text), second = read(text, { device: "B" });
    assert.deepEqual([first.bodies, first.times, second.bodies, second.warnings], [truth, times, other, []]);
    assert.match(first.warnings.join(), /Only "A" was read, and not "B".*"device"/);
    assertRefuses(() => read(text, { device: "C" }), "unknown-device", /"C".*only "A", "B"/);
  }
  assertRefuses(() => read(table(rows), { device: "A" }), "unknown-device", /names no sensors/);
  assert.deepEqual(read(table([["camera", ...header], ...rows.map((row) => [1, ...row])])).warnings, []);
});

Deno.test("a real table of two Kinects gives either one's frames, at their own times", needs("shared"), () => {
  const first = read(real("two_kinects.csv.gz")),
    second = read(real("two_kinects.csv.gz"), { device: "138.251.207.136" });
  for (const { times } of [first, second]) assert.deepEqual([times.length, times.at(-1)], [1598, 72.281]);
  assertClose([first.bodies[0], second.bodies[0]], [0.4284245, 0.3678444], 1e-7);
  assert.match(first.warnings.join(), /not "138.251.207.136"/);
});

Deno.test("a recording with +Y down is set upright, whether it was turned or mirrored", () => {
  for (const x of [-1, 1]) {
    const flipped = rowsOf(({ cameraX, cameraY, cameraZ }) => [x * cameraX, -cameraY, cameraZ]);
    for (const text of [table(flipped), table([header, ...flipped.map((row) => row.map((value) => 1000 * value))])]) {
      const { bodies, warnings } = read(text);
      assertClose(bodies, truth, 1e-6);
      assert.match(warnings.join(), x < 0 ? /upside down.*x and y were negated/ : /upside down.*So y was negated/);
    }
  }
  const upright = read(json(take({ plane: true }))), hung = read(json(rolled(180)));
  assertClose(hung.floors, upright.floors, 1e-6);
  const unsigned = ({ bodies }) => bodies.map((value, i) => i % 204 < 100 ? value : Math.abs(value));
  assertClose(unsigned(hung), unsigned(upright), 1e-5);
  assert.equal(hung.warnings.length, 1);
});

Deno.test("a sensor on its side gives the poses of an upright one, by its floor plane", async () => {
  const numbers = ({ frames }) => frames.flatMap(({ poses: [{ hips, rotations }] }) => [...hips, ...rotations]);
  const upright = await retarget(take({ plane: true }));
  for (const roll of [90, -90, 80, -100]) {
    const turned = rolled(roll);
    for (const input of [turned, json(turned).replaceAll("camera", "")]) {
      const result = await retarget(input);
      assert.deepEqual([result.floor.source, result.warnings], ["sensor", []]);
      assertClose(numbers(result), numbers(upright), 2e-3);
    }
  }
});

Deno.test("a floor or a posture that cannot be is reported", async () => {
  const withPlane = (frames, floorClipPlane) => frames.map((frame) => ({ ...frame, floorClipPlane }));
  const cases = [
    [table(rowsOf(({ cameraX, cameraY, cameraZ }) => [cameraX, cameraY + 1.5, cameraZ])), /sensor -0.5\d m above/],
    [withPlane(frames, [0, 1, 0, -0.47]), /plane puts the sensor -0.47 m/],
    [rolled(90, false), /lies down in every frame/],
    [withPlane(rolled(180), [0, 1, 0, 1]), /upside down in most frames/],
  ];
  for (const [input, pattern] of cases) assert.match((await retarget(input)).warnings.join(), pattern);
  const wall = await retarget(withPlane(frames, [1, 0, 0, 2]));
  assert.deepEqual([wall.floor.source, wall.warnings], ["estimated", []]);
});

Deno.test("rows of zeros of any length are frames with nobody in view", () => {
  const nobody = [175, 3, 300].map((length) => Array(length).fill(0));
  const bodies = rowsOf((joint) => [2, ...positionOf(joint), ...quaternionOf(joint)]);
  const all = [nobody[1], nobody[0], ...bodies.slice(0, 9), ...nobody, ...bodies.slice(9)];
  const result = read(table(all.map((row, i) => [i, 33 * i, ...row]), " "));
  assert.deepEqual([result.counts, result.warnings], [all.map((row) => Number(bodies.includes(row))), []]);
});

Deno.test("states that a filter has made fractions of are confidences", () => {
  const states = [2.03, 1.5, 0.9, 0.2, -0.04], stateOf = (j) => j > 20 || j === 7 ? states[j % 5] : 1.999;
  const filtered = rowsOf((joint, j) => [...positionOf(joint), stateOf(j)]);
  for (const text of [table(filtered), table([columnNames([..."xyz", "state"]), ...filtered])]) {
    const { bodies, warnings } = read(text);
    assertClose([0, 21, 22, 23, 24].map((j) => bodies[4 * j + 3]), [0.9995, 0.75, 0.45, 0, 0], 1e-6);
    assert.deepEqual([bodies.slice(0, 3), warnings], [truth.slice(0, 3), []]);
  }
});

Deno.test("a row whose joints are named in another order than the first rows' is refused", () => {
  const text = SAMPLES["named tuples after a version line"][2](frames).replace(/(51620.*?)Neck/, "$1Head");
  assertRefuses(() => read(text), "invalid-frame", /line 7, column 18 is "Head". Give "Neck"/);
});

Deno.test("a refusal says what the numbers seem to be, and never asks for a header that is there", () => {
  const pixel = ({ cameraX: x, cameraY: y, cameraZ: z }) => [960 + 1060 * x / z, 540 - 1060 * y / z];
  const offset = (joint, j, joints) =>
    positionOf(joint).map((value, axis) => j ? value - positionOf(joints[JOINT_PARENTS[j]])[axis] : value);
  const alongBone = (joint, j, joints) => j > 21 ? [] : [0, 100 * Math.hypot(...offset(joint, j, joints)), 0];
  const withDepth = (scale) => rowsOf((joint) => [...pixel(joint), scale * joint.cameraZ]);
  const cases = [
    [[columnNames([..."xy"]), ...rowsOf(pixel)], /pixel/],
    [rowsOf(pixel), /pixel/],
    ...[1, 1000].flatMap((scale) => [[withDepth(scale), /pixel/], [[header, ...withDepth(scale)], /pixel/]]),
    [[header, ...rowsOf(offset)], /offset from its parent/],
    [rowsOf(offset), /offset from its parent/],
    [rowsOf(alongBone), /offset from its parent/],
    [rowsOf(quaternionOf), /orientations only/],
    [[columnNames([..."wxyz"]), ...rowsOf(quaternionOf)], /orientations only/],
    [[columnNames(["qw", "qx", "qy", "qz"]), ...rowsOf(quaternionOf)], /orientations only/],
  ];
  for (const [rows, pattern] of cases) assertRefuses(() => read(table(rows)), "not-a-body", pattern);
  const sorted = rows.map((row) => row.toSorted());
  assertRefuses(() => read(table([header, ...sorted])), "not-a-body", /^(?!.*header)/);
  const unknown = table([header.map((_, i) => `marker${i}`), ...sorted]);
  assertRefuses(() => read(unknown), "unknown-columns", /^(?!.*Add a header).*Line 1 has names such as "marker37"/);
});
