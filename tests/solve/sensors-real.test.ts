// Real Azure Kinect and MediaPipe recordings, against the numbers in the files themselves.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import * as math from "../../scripts/quality/math.ts";
import { forward, SIDES } from "../../scripts/quality/poses.ts";
import { retarget } from "../../src/mod.ts";
import { needs, sharedPath } from "../support/needs.ts";

const { conj, degrees, distance, dot, mean, mul, quantile, rotate, sub, twistDegrees, unit } = math;
const real = (name) => readFileSync(sharedPath(`data/sensors/${name}`));
const tables = {};
const rowsOf = (name) =>
  tables[name] ??= gunzipSync(real(name)).toString().trim().split("\n").map((line) => line.trim().split(";"));
const within = (value, low, high, label) => assert.ok(value >= low && value <= high, `${label} is ${value}`);

/** By frame: its time, and some joints in metres with +Y up. */
function azureSource(name) {
  const [header, ...rows] = rowsOf(name);
  const joint = (row, name) =>
    [-1e-3, -1e-3, 1e-3].map((sign, axis) => sign * row[header.indexOf(`${name} (${"xyz"[axis]})`)]);
  return rows.map((row) => ({
    time: (row[0] - rows[0][0]) / 1e6,
    hips: joint(row, "PELVIS"),
    neck: joint(row, "NECK"),
    leftUpperLeg: joint(row, "HIP_LEFT"),
    leftLowerLeg: joint(row, "KNEE_LEFT"),
    leftFoot: joint(row, "ANKLE_LEFT"),
    rightFoot: joint(row, "ANKLE_RIGHT"),
  }));
}

/** The squats with the quaternions from the file beside them. */
function squatsWithQuaternions() {
  const turns = rowsOf("azure_squats_orientations.csv.gz").map((row) => row.slice(2).join(";").replaceAll("(", "(q"));
  return Buffer.from(rowsOf("azure_squats.csv.gz").map((row, i) => `${row.join(";")};${turns[i]}\n`).join(""));
}

async function posesOf(input, options = {}, warnings = []) {
  const document = await retarget(input, options);
  assert.deepEqual(document.warningCodes, warnings);
  const frames = document.frames.map(({ time, poses: [pose] }) => ({ time, ...forward(document, pose) }));
  return { frames, rest: forward(document) };
}

const centred = (values) => sub(values, Array(values.length).fill(mean(values)));
const correlation = (a, b) => dot(unit(centred(a)), unit(centred(b)));

/** The steps in which a limb or a hand twists about its length by more than 45°. */
function pops({ frames, rest }) {
  const limbs = [["UpperArm", "LowerArm"], ["LowerArm", "Hand"], ["UpperLeg", "LowerLeg"], ["LowerLeg", "Foot"]];
  const axes = SIDES.flatMap((side) =>
    [...limbs.map((limb) => [limb[0], ...limb]), ["Hand", "LowerArm", "Hand"]].map((names) => {
      const [bone, from, to] = names.map((name) => side + name);
      return [bone, rotate(conj(rest[bone].q), unit(sub(rest[to].p, rest[from].p)))];
    })
  );
  return [...frames.keys()].slice(1).filter((i) =>
    axes.some(([bone, axis]) => twistDegrees(mul(conj(frames[i - 1][bone].q), frames[i][bone].q), axis) > 45)
  );
}

/** Where the hips are highest they are at their height at rest, and the trunk leans as much as `leanAt` says. */
function assertStandsUpright({ frames, rest }, leanAt) {
  const trunk = ({ hips, neck }) => sub(neck.p, hips.p), heights = frames.map(({ hips }) => hips.p[1]);
  const high = quantile(heights, 0.9), standing = [...frames.keys()].filter((i) => heights[i] >= high);
  const errors = standing.map((i) => Math.abs(degrees(trunk(frames[i]), trunk(rest)) - leanAt(i)));
  within(quantile(errors, 0.5), 0, 10, "the lean's error");
  within(high - rest.hips.p[1], -0.06, 0.02, "the hips' height");
}

const legLength = (at) => distance(at("UpperLeg"), at("LowerLeg")) + distance(at("LowerLeg"), at("Foot"));

/** Both feet's mean speed along the floor in m/s, and their usual height over it, where `isPlanted`. */
function assertPlanted({ frames, rest }, isPlanted, maxSpeed) {
  for (const foot of ["leftFoot", "rightFoot"]) {
    const planted = [...frames.keys()].filter((i) => i > 0 && isPlanted(i, foot));
    const speeds = planted.map((i) => {
      const [x, , z] = sub(frames[i][foot].p, frames[i - 1][foot].p);
      return Math.hypot(x, z) / (frames[i].time - frames[i - 1].time);
    });
    within(planted.length / frames.length, 0.25, 1, `the share with ${foot} planted`);
    within(mean(speeds), 0, maxSpeed, `${foot}'s slide`);
    within(quantile(planted.map((i) => frames[i][foot].p[1] - rest[foot].p[1]), 0.5), -0.01, 0.01, `${foot}'s height`);
  }
}

const AZURE_TAKES = [
  ["squats", "azure_squats.csv.gz", () => real("azure_squats.csv.gz")],
  ["squats with their quaternions", "azure_squats.csv.gz", squatsWithQuaternions],
  ["walking", "azure_walking.csv.gz", () => real("azure_walking.csv.gz")],
];

for (const [title, name, input] of AZURE_TAKES) {
  let source, bytes;
  for (const options of [{}, { solver: "orientation" }]) {
    Deno.test(
      `real Azure ${title}, ${JSON.stringify(options)}: upright, on time and planted`,
      needs("shared"),
      async () => {
        source ??= azureSource(name), bytes ??= input();
        const take = await posesOf(bytes, options), { frames } = take;
        assert.equal(frames.length, source.length);
        within(Math.max(...frames.map(({ time }, i) => Math.abs(time - source[i].time))), 0, 1e-5, "the time's error");
        // The sensors are within 8° of level. The squatter never straightens up to less than 15°.
        assertStandsUpright(take, (i) => degrees(sub(source[i].neck, source[i].hips), [0, 1, 0]));
        // The character faces the other way from the sensor, so its X is opposite.
        const [axis, sign] = title === "walking" ? [0, -1] : [1, 1];
        const shown = frames.map(({ hips }) => hips.p[axis]), sensed = source.map(({ hips }) => sign * hips[axis]);
        const range = (values) => Math.max(...values) - Math.min(...values);
        within(correlation(shown, sensed), 0.98, 1, "the hips' correlation");
        const size = legLength((bone) => take.rest[`left${bone}`].p) / legLength((bone) => source[100][`left${bone}`]);
        within(range(shown) / range(sensed) / size, 0.85, 1.15, "the hips' range");
        // The orientation solver has no joint limits, so a hand that the sensor jerks takes its roll along.
        within(pops(take).length / frames.length, 0, options.solver ? 0.003 : 0, "the share of pops");
        const staysPut = (i, foot) =>
          source.slice(Math.max(i - 5, 0), i + 6).every((frame) => distance(frame[foot], source[i][foot]) < 0.04);
        assertPlanted(take, staysPut, 0.01);
      },
    );
  }
}

const LIMBS = Object.entries({ shoulder: 11, elbow: 13, wrist: 15, hip: 23, knee: 25, ankle: 27 })
  .flatMap(([part, left]) => SIDES.map((side, i) => [`${side}_${part}`, left + i]));
const without = (key) => (file) => JSON.stringify(file.map((frame) => ({ ...frame, [key]: undefined })));
const limbTable = (file) =>
  [
    ["t", ...LIMBS.flatMap(([name]) => [..."xyz"].map((axis) => `${name}_${axis}`))],
    ...file.map(({ t, poseWorldLandmarks: all }) => [t, ...LIMBS.flatMap(([, j]) => [all[j].x, all[j].y, all[j].z])]),
  ].join("\n");

for (
  const [title, write, warnings] of [
    ["both sets of landmarks", JSON.stringify, []],
    ["world landmarks", without("poseLandmarks"), []],
    ["image landmarks", without("poseWorldLandmarks"), ["image-landmarks"]],
    ["a table of the limbs", limbTable, ["absent-joints"]],
  ]
) {
  Deno.test(
    `real MediaPipe squats, from ${title}, sink as the picture does on planted feet`,
    needs("shared"),
    async () => {
      const file = JSON.parse(real("mediapipe_squats.json"));
      const take = await posesOf(Buffer.from(write(file)), {}, warnings),
        heights = take.frames.map(({ hips }) => hips.p[1]);
      assert.deepEqual(take.frames.map(({ time }) => Math.round(1e3 * time)), file.map(({ t }) => t));
      assertStandsUpright(take, () => 0);
      within(correlation(heights, file.map(({ poseLandmarks }) => -poseLandmarks[23].y)), 0.98, 1, "the correlation");
      within(take.rest.hips.p[1] - Math.min(...heights), 0.3, 0.55, "the squat's depth");
      assert.deepEqual(pops(take), []);
      assertPlanted(take, () => true, 0.02);
    },
  );
}

Deno.test(
  "real Azure squats under a Kinect v2's names are set upright, though they begin bent over",
  needs("shared"),
  async () => {
    const names = { PELVIS: "SpineBase", SPINE_CHEST: "SpineMid", NECK: "SpineShoulder", HEAD: "Neck", NOSE: "Head" };
    const [header, ...rows] = rowsOf("azure_squats.csv.gz");
    const kept = [...header.keys()].filter((i) => !/NAVEL|CLAVICLE|EYE|EAR/.test(header[i]));
    const renamed = header.map((name) => name.replace(/^\w+/, (joint) => names[joint] ?? joint));
    const text = [renamed, ...rows.slice(0, 200)].map((row) => kept.map((i) => row[i]).join(";")).join("\n");
    const { frames } = await posesOf(Buffer.from(text), {}, ["upside-down"]);
    for (const { head, leftFoot } of frames) within(head.p[1] - leftFoot.p[1], 0.6, 1.7, "the head's height");
  },
);
