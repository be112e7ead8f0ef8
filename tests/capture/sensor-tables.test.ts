// The text layouts of sensors other than the Kinect v2.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { Joint, JOINT_PARENTS } from "../../src/capture/joints.ts";
import { FrameReader } from "../../src/capture/read.ts";
import { BODY_STRIDE } from "../../src/kernels/body-layout.ts";
import * as vec3 from "../../src/math/vec3.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { table } from "./layout-samples.ts";
import { azure, image, imageWithDepth, k4b, kinect1, SENSOR_SAMPLES, world } from "./sensor-samples.ts";
import { assertClose, assertRefuses, bytesOf, degreesBetween, read } from "./support.ts";

const json = JSON.stringify;
const asLandmarks = (world, image) =>
  json(world.map((joints, i) => ({ worldLandmarks: joints, landmarks: image?.[i] })));
const AS_JSON = {
  azure: ["azure", json(azure)],
  kinect1: ["kinect1", json(kinect1)],
  world: ["mediapipe", asLandmarks(world)],
  both: ["mediapipe", asLandmarks(world, image)],
};
const numbered = (count, fields) =>
  Array.from({ length: count }, (_, j) => [...fields].map((field) => field + j)).flat();
const flat = (frames) => frames.map((joints) => joints.flat());
const real = (name) => readFileSync(sharedPath(`data/sensors/${name}`));

function recognised(text) {
  const reader = new FrameReader();
  reader.push(bytesOf(text));
  reader.finish();
  return reader.recognised;
}

/** Degrees between the same limbs of two recordings, in rising order. */
function limbErrors(a, b) {
  const ends = ["elbow", "wrist", "knee", "ankle"].flatMap((part) => [Joint[`${part}Left`], Joint[`${part}Right`]]);
  const bone = ({ bodies }, body, joint) =>
    vec3.sub(...[joint, JOINT_PARENTS[joint]].map((each) => vec3.read(bodies, BODY_STRIDE * body + 4 * each)));
  return a.ids.flatMap((_, body) => ends.map((joint) => degreesBetween(bone(a, body, joint), bone(b, body, joint))))
    .sort((a, b) => a - b);
}

for (const [name, [layout, kind, text]] of Object.entries(SENSOR_SAMPLES)) {
  Deno.test(`${name} gives the bodies of the same in JSON, however it is saved`, () => {
    const [sensor, same] = AS_JSON[kind], result = read(text), expected = read(same), found = recognised(text);
    assert.deepEqual([found.layout, found.sensor, result.warnings], [layout, sensor, []]);
    assertClose(result.bodies, expected.bodies, 2e-5);
    assertClose(result.times, expected.times, 1e-3);
    assert.deepEqual(read(gzipSync(Buffer.from(text.replaceAll("\n", "\r\n"), "utf16le")), { step: 61 }), result);
    assert.deepEqual(read(text, { sensor }), result);
    if (layout === "table") assert.equal(read(text + text).ids.length, 2 * result.ids.length);
  });
}

Deno.test("a sensor that the joints are not from is refused", () => {
  for (const name of ["Azure, PELVIS (x)", "Azure, bare", "Azure, the Unity asset", "Azure, numbered"]) {
    assert.throws(() => read(SENSOR_SAMPLES[name][2], { sensor: "kinect1" }), /Kinect v1|kinect1/, name);
  }
});

Deno.test("the option sensor settles a choice of numbered joints, and columns takes any sensor's", () => {
  const some = table([numbered(26, "xyz"), ...flat(azure.map((joints) => joints.slice(0, 26)))]);
  assertRefuses(() => read(some), "invalid-table", /"x25" is beyond the 25 joints.*32/);
  assertClose(read(some, { sensor: "azure" }).bodies.slice(0, 8), read(json(azure)).bodies.slice(0, 8), 0);
  const reversed = table(flat(azure.map((joints) => joints.map((at) => at.toReversed()))));
  assertClose(read(reversed, { columns: "z,y,x" }).bodies, read(json(azure)).bodies, 0);
});

Deno.test("with a joint on each row, a stray name or a missing axis is refused by its place", () => {
  const named = SENSOR_SAMPLES["Kinect v1, bare with a named joint on each row"][2].replace("Head", "Kopf");
  assertRefuses(() => read(named), "invalid-frame", /line 4, column 1 is "Kopf"/);
  const flat = SENSOR_SAMPLES["MediaPipe, both sets with a landmark on each row"][2].replace("world_z", "note");
  assertRefuses(() => read(flat), "invalid-table", /line 1, no column is the z that goes with "world_x"/);
});

Deno.test("the asset's lines may have nobody, or a lost joint with no values", () => {
  const [, ...later] = k4b(azure.map((joints, i) => i === 3 ? joints.with(7, undefined) : joints)).split("\n");
  const { counts, bodies, warnings } = read(["0.000|k4b;29123000110;0;32;-1;-1;1", ...later].join("\n"));
  assert.deepEqual([counts, warnings], [[0, 1, 1, 1, 1, 1], []]);
  assert.deepEqual([1, 2].map((body) => bodies[BODY_STRIDE * body + 4 * Joint.wristLeft + 3]), [1, 0]);
});

Deno.test("a row with no landmarks is a frame with nobody in view", () => {
  const rows = flat(world).map((row, i) => [i, ...i === 2 ? row.map(() => "") : i === 3 ? [] : row]);
  assert.deepEqual(read(table([["frame", ...numbered(33, "xyzv")], ...rows])).counts, [1, 1, 0, 0, 1, 1]);
});

Deno.test("image landmarks alone are given a depth, with a warning that names the picture's shape", () => {
  for (const [shape, aspect] of [["16:9", 16 / 9], ["4:3", 4 / 3], ["9:16", 9 / 16]]) {
    const rows = flat(imageWithDepth(aspect)), truth = read(AS_JSON.both[1]);
    const pixels = rows.map((
      row,
    ) => [720 * aspect, 720, ...row.map((value, i) => value * [720 * aspect, 720, 1, 1][i % 4])]);
    const sized = read(table([["width", "height", ...numbered(33, "xyzv")], ...pixels]));
    assert.ok(limbErrors(sized, truth).at(-1) < 8, `${limbErrors(sized, truth).at(-1)}°`);
    assert.match(sized.warnings.join(), /only MediaPipe's image landmarks(?!.*taken to be)/);
    for (const text of [table([numbered(33, "xyzv"), ...rows]), table(rows)]) {
      assert.match(read(text).warnings.join(), new RegExp(`image landmarks.*taken to be ${shape}`));
      assertClose(read(text).bodies, sized.bodies, 1e-4);
    }
    assertRefuses(
      () => read(table([numbered(33, "xyzv"), ...pixels.map((row) => row.slice(2))])),
      "not-a-body",
      /pixel/,
    );
  }
});

Deno.test(
  "real image landmarks alone give limbs within 8° of the world landmarks' at the median",
  needs("shared"),
  () => {
    const text = real("mediapipe_squats.json"), frames = JSON.parse(text);
    const rows = frames.map(({ poseLandmarks }) =>
      poseLandmarks.flatMap(({ x, y, z, visibility }) => [x, y, z, visibility])
    );
    const result = read(table(rows)), errors = limbErrors(result, read(text));
    assert.match(result.warnings.join(), /9:16/);
    assert.ok(errors[errors.length >> 1] < 8, `${errors[errors.length >> 1]}°`);
  },
);

Deno.test("real Azure tables have their true length, and their quaternions' order is told", needs("shared"), () => {
  for (const [name, frames, seconds] of [["squats", 1105, 36.8], ["walking", 686, 22.83]]) {
    const { times, warnings } = read(real(`azure_${name}.csv.gz`));
    assert.deepEqual([times.length, Number(times.at(-1).toFixed(2)), warnings], [frames, seconds, []]);
  }
  assertRefuses(() => read(real("azure_squats_orientations.csv.gz")), "not-a-body", /orientations only/);
  const [positions, turns] = ["", "_orientations"].map((name) =>
    gunzipSync(real(`azure_squats${name}.csv.gz`)).toString().split("\n").slice(100, 130).map((line) =>
      line.trim().split(";")
    )
  );
  const joined = (order) =>
    read(
      table(positions.map((row, i) =>
        Array.from({ length: 32 }, (_, j) => [
          ...row.slice(3 + 4 * j, 6 + 4 * j),
          ...order.map((k) => turns[i][2 + 4 * j + k]),
        ]).flat()
      )),
    ).bodies;
  assert.deepEqual(joined([0, 1, 2, 3]), joined([1, 2, 3, 0]));
  assert.ok(joined([0, 1, 2, 3])[100 + 4 * Joint.kneeLeft] !== 0);
});
