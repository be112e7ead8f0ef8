import assert from "node:assert/strict";
import * as fc from "fast-check";
import { CylinderGeometry, Vector3 } from "three";
import { loadRig, retarget } from "../../src/mod.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { formatRigReport, readRig, rigReport } from "../../src/rig/load.ts";
import { mannequinMesh } from "../../src/rig/mannequin-mesh/mesh.ts";
import { planFor } from "../../src/rig/plan.ts";
import { readSkeleton } from "../../src/rig/read-skeleton.ts";
import { worldTransforms } from "../../src/rig/rig.ts";
import { needs } from "../support/needs.ts";
import { blockFigure, BODY, glbOf, PROPS } from "./support/block-figure.ts";
import { readData, readRealRig, REAL_RIGS } from "./support/real-rigs.ts";
import { encode } from "./support/rigs.ts";
import { distanceTo, isInside, skinned } from "./support/solid.ts";

const MANNEQUIN = builtInRig("mannequin"), JOINTS = worldTransforms(MANNEQUIN.nodes);
const TRUNK = ["hips", "spine", "chest", "upperChest"], BODY_PARTS = /hips|spine|chest|head|Leg/i;

const load = (model) => readRig(glbOf(model), { name: "figure" });
const partsOf = async (...given) => {
  const rig = load(await blockFigure(...given));
  assert.deepEqual([rig.volumes.source, rig.warnings], ["mesh", []]);
  return rig.volumes.parts;
};

/** From a point of the mannequin's T-pose to the nearest of those volumes. */
const distanceIn = (parts, bones, point) =>
  Math.min(
    ...bones.map((bone) =>
      distanceTo(parts[bone], point.map((value, axis) => value - JOINTS[MANNEQUIN.bones[bone]].position[axis]))
    ),
  );

function assertNear(found, expected, within, what) {
  found.forEach((value, i) => assert.ok(Math.abs(value - expected[i]) <= within, `${what}: ${found}, not ${expected}`));
}

/** The faces of each box, which say more than its centre and size. */
function assertSame(parts, expected, within, size = 1) {
  const facesOf = ({ centre, half }, by) =>
    centre.flatMap((at, axis) => [at - half[axis], at + half[axis]]).map((at) => at / by);
  assert.deepEqual(Object.keys(parts), Object.keys(expected));
  for (const bone in expected) assertNear(facesOf(parts[bone], size), facesOf(expected[bone], 1), within, bone);
}

const PLAIN = await partsOf();

const realRigs = new Map();
const realRig = (path) => realRigs.get(path) ?? realRigs.set(path, readRealRig(path)).get(path);

Deno.test("volumes have the sizes of the shapes that a figure is made of, within 5 mm", () => {
  for (const bone of TRUNK) {
    const { centre, half } = PLAIN[bone];
    assertNear([half[0], half[2], centre[0], centre[2]], [0.17, 0.15, 0, 0.02], 0.005, bone);
  }
  assertNear([...PLAIN.head.half, ...PLAIN.head.centre], [0.14, 0.14, 0.14, 0, 0.1, 0.01], 0.005, "head");
  assert.ok(PLAIN.head.radius > 0.13);
  for (const [side, x] of [["left", 1], ["right", -1]]) {
    for (
      const [bone, across, radius] of [["UpperArm", 1, 0.06], ["LowerArm", 1, 0.03], ["UpperLeg", 0, 0.07], [
        "LowerLeg",
        0,
        0.04,
      ]]
    ) {
      const volume = PLAIN[side + bone];
      assertNear([volume.half[across], volume.half[2], volume.radius], Array(3).fill(radius), 0.005, side + bone);
    }
    const { centre, half } = PLAIN[`${side}Hand`];
    assertNear([...half, centre[0]], [0.08, 0.02, 0.05, x * 0.08], 0.005, `${side}Hand`);
  }
});

Deno.test("the trunk's boxes make one solid, with no groove between them", () => {
  for (
    const [parts, front, deepest] of [[PLAIN, 0.17, 0.005], [
      planFor(MANNEQUIN, "gltf").volumes.parts,
      0.09,
      0.005,
    ]]
  ) {
    for (let y = 0.93; y < 1.42; y += 0.005) assert.ok(distanceIn(parts, TRUNK, [0, y, front]) < deepest, `at ${y} m`);
  }
});

Deno.test("a hat, a cape, a pack and a staff inflate nothing: nameless in the skin, apart from it, or rigid", async () => {
  assertSame(await partsOf([{ shapes: [...BODY, ...PROPS] }]), PLAIN, 0.005);
  assertSame(await partsOf([{ shapes: PROPS }, { shapes: BODY }]), PLAIN, 0.005);
  assertSame(
    await partsOf([{ shapes: BODY }, ...PROPS.map((prop) => ({ shapes: [prop], on: prop[0] }))]),
    PLAIN,
    0.005,
  );
});

Deno.test("what goes all round the trunk is clothing, unless its name says that it is a cloak", async () => {
  const shapes = [["chest", new CylinderGeometry(0.3, 0.3, 0.6, 24, 4, true).translate(0, 1.15, 0)]];
  assertSame(await partsOf([{ shapes: BODY }, { shapes, name: "Hero_Cloak" }]), PLAIN, 0.001);
  assertNear([(await partsOf([{ shapes: BODY }, { shapes, name: "Armour" }])).spine.half[2]], [0.3], 0.015, "armour");
  assertSame(await partsOf([{ shapes: BODY, name: "CapeGirl" }]), PLAIN, 0.001);
});

Deno.test("an A-pose, other units and a body of rigid pieces give the same volumes", async () => {
  assertSame(await partsOf(undefined, { armsDown: 0.8 }), PLAIN, 0.005);
  assertSame(await partsOf(undefined, { size: 100 }), PLAIN, 0.005, 100);
  const pieces = BODY.map((shape) => ({ shapes: [shape], on: typeof shape[0] === "string" ? shape[0] : "spine" }));
  assertSame(await partsOf(pieces, { armsDown: 0.5 }), PLAIN, 0.005);
});

Deno.test("quantized, sparse, meshopt and Draco meshes give the volumes of the plain one", async () => {
  for (const storage of ["quantized", "sparse", "meshopt", "draco"]) {
    assertSame(await partsOf(undefined, { storage }), PLAIN, 0.005);
  }
});

Deno.test("a .gltf is measured from a data URI or a side file, and without that file says so", async () => {
  const { json, binary } = await blockFigure(),
    withUri = (uri) => encode({ ...json, buffers: [{ uri, byteLength: binary.length }] });
  assert.deepEqual(loadRig(withUri(`data:;base64,${binary.toBase64()}`)).report.volumes.parts, PLAIN);
  const readFile = (uri) => uri === "a%20b.bin" ? binary : undefined;
  assert.deepEqual(loadRig(withUri("a%20b.bin"), { readFile }).report.volumes.parts, PLAIN);
  for (const options of [{}, { readFile }, { readFile: (uri) => Deno.readFileSync(uri) }]) {
    const { volumes, warningCodes, warnings } = loadRig(withUri("gone.bin"), options).report;
    assert.deepEqual([volumes.source, warningCodes], ["proportions", ["volumes-guessed"]]);
    assert.match(warnings[0], /"gone.bin"/);
  }
});

Deno.test("a mesh that is damaged, huge or beside its skeleton gives proportions and the reason", async () => {
  const wipe = ({ binary }) => binary.fill(7);
  const repeat = (times) => ({ json }) => json.meshes[0].primitives = Array(times).fill(json.meshes[0].primitives[0]);
  for (
    const [storage, damage, reason] of [
      ["draco", wipe, /cannot be decompressed|inverseBind/],
      ["meshopt", wipe, /cannot be decompressed/],
      [
        "meshopt",
        ({ json }) => json.bufferViews[0].extensions.EXT_meshopt_compression.count = 2 ** 31,
        /past \d+ numbers/,
      ],
      [
        "plain",
        ({ json }) => json.accessors[0] = { type: "VEC3", componentType: 5126, count: 2 ** 40 },
        /past \d+ numbers/,
      ],
      ["plain", ({ json }) => json.accessors[0].count = 10, /but there are 10 vertices/],
      ["plain", ({ json }) => json.accessors[4].count = 3, /fewer matrices/],
      ["plain", ({ json }) => json.meshes[0].primitives[0].attributes = "none", /attributes/],
      ["plain", ({ json }) => delete json.skins[0].inverseBindMatrices, /No mesh surrounds its spine/],
      ["plain", repeat(5000), /triangles: decimate/],
    ]
  ) {
    const model = await blockFigure(undefined, { storage });
    damage(model);
    const { volumes, warnings, warningCodes } = load(model);
    assert.deepEqual([volumes.source, warningCodes], ["proportions", ["volumes-guessed"]], `${reason}`);
    assert.match(warnings[0], reason);
  }
});

Deno.test("a part that has no mesh comes from the proportions, and is named", async () => {
  const { volumes, warnings } = load(await blockFigure([{ shapes: BODY.filter(([bone]) => bone !== "head") }]));
  assert.equal(volumes.source, "mesh");
  assertSame({ head: volumes.parts.head }, { head: rigReport(MANNEQUIN).volumes.parts.head }, 1e-6);
  assert.match(warnings.join(), /volumes for head of "figure"/);
});

Deno.test("whatever bytes a mesh holds, the rig loads with well-formed volumes", async () => {
  const models = await Promise.all(["plain", "meshopt", "draco"].map((storage) => blockFigure(undefined, { storage })));
  const changes = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 200, size: "max" });
  fc.assert(
    fc.property(fc.constantFrom(...models), changes, ({ json, binary }, edits) => {
      const damaged = binary.slice();
      for (const [at, byte] of edits) damaged[at % damaged.length] = byte;
      const { bones, volumes: { parts } } = load({ json, binary: damaged });
      // A damaged skin can change which of the optional bones are mapped.
      assert.deepEqual(Object.keys(parts), Object.keys(PLAIN).filter((bone) => bone in bones || !/chest/i.test(bone)));
      for (const { centre, half, radius } of Object.values(parts)) {
        assert.ok([...centre, ...half].every(Number.isFinite) && radius >= 0 && radius <= Math.min(...half));
      }
    }),
    { numRuns: 60 },
  );
});

Deno.test("volumes survive a structured clone, are in the plan and the report, and are not fitted for clips", async () => {
  const bytes = glbOf(await blockFigure()), rig = structuredClone(readRig(bytes, { name: "figure" }));
  assert.deepEqual(planFor(rig, "gltf").volumes, { source: "mesh", parts: PLAIN });
  assert.match(formatRigReport(rig.report), /from the mesh[^]*\nleftHand +0\.1[56]\d x 0\.04\d x 0\.10\d /);
  assert.match(formatRigReport(rigReport(MANNEQUIN)), /from the proportions/);
  assert.equal(readSkeleton(bytes, { name: "clip" }).volumes, undefined);
});

Deno.test("the mannequin's volumes lie on the mesh that draws it", () => {
  const { positions, joints } = mannequinMesh(), { parts } = rigReport(MANNEQUIN).volumes;
  for (const bones of [TRUNK, ...Object.keys(parts).slice(TRUNK.length).map((bone) => [bone])]) {
    const nodes = bones.map((bone) => MANNEQUIN.bones[bone]), found = [];
    // The ball of the wrist turns with the hand, and lies in the end of the forearm.
    const near = bones.flatMap((bone) => [bone, bone.replace("Hand", "LowerArm")]);
    for (let v = 0; v < positions.length / 3; v++) {
      if (nodes.includes(joints[4 * v])) {
        found.push(distanceIn(parts, near, [...positions.subarray(3 * v, 3 * v + 3)]));
      }
    }
    found.sort((a, b) => a - b);
    const [median, furthest] = [0.5, 0.98].map((share) => found[Math.floor(share * found.length)]);
    assert.ok(median > -0.025 && Math.abs(furthest) < 0.015, `${bones}: ${median} m, ${furthest} m`);
  }
});

Deno.test("every real mesh with a body gives all its volumes, alike on both sides", needs("shared"), () => {
  const { vrm1: gizmos, ...others } = REAL_RIGS;
  for (const path of [...Object.values(others), "rigs/bunny.glb", "rigs/awkward/valid_meshopt.glb"]) {
    const { volumes: { source, parts }, warnings } = realRig(path);
    assert.deepEqual([source, warnings], ["mesh", []], path);
    for (const part of ["UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg"]) {
      const [left, right] = [parts[`left${part}`].half, parts[`right${part}`].half];
      assertNear(left, right, 0.1 * Math.max(...left), `${path} ${part}`);
    }
  }
  assert.equal(readRealRig(gizmos).volumes.source, "proportions");
});

const SKINNED = [
  [REAL_RIGS.unreal, 0.02],
  [REAL_RIGS.vrm1beta, 0.02],
  [REAL_RIGS.vrm0, 0.02],
  [REAL_RIGS.kaykit, 0.1],
  ["rigs/bunny.glb", 0.1],
];

for (const [path, allowed] of SKINNED) {
  Deno.test(`on ${path}, an arm that is outside the volumes is outside the skin`, needs("shared"), async () => {
    const bytes = readData(path), model = await skinned(bytes, realRig(path)), rest = model.posed();
    const heights = rest.points.map(({ y }) => y), cm = (Math.max(...heights) - Math.min(...heights)) / 170;
    const where = (pattern) => model.vertices.flatMap(({ bone }, v) => pattern.test(bone) ? [v] : []);
    const hands = ["left", "right"].map((side) => where(new RegExp(`^${side}(Hand|Thumb|Index|Middle|Ring|Little)`)));
    const arms = new Set([...hands.flat(), ...where(/Arm/)]);
    const body = model.triangles.filter((triangle) => !triangle.some((v) => arms.has(v)));

    const trunk = where(/hips|spine|chest/i).map((v) => rest.distance(rest.points[v], BODY_PARTS) / cm).sort((a, b) =>
      a - b
    );
    assert.ok(trunk[trunk.length >> 1] > -2.5, `the skin is ${-trunk[trunk.length >> 1]} cm under the volumes`);

    const leaks = [], rig = loadRig(bytes);
    for (
      const take of [
        "recordings/kinect2_dance.json",
        "recordings/kinect2_jump.json",
        "cases/clap_then_hands_on_hips.json",
      ]
    ) {
      const document = await retarget(readData(take), { rig, raw: true });
      for (const { poses: [pose] } of document.frames.filter(({ poses }, i) => poses[0] && i % 6 === 0)) {
        const { points, joint, distance } = model.posed(document, pose);
        const probes = ["left", "right"].flatMap((side, i) => {
          const elbow = joint(`${side}LowerArm`), wrist = joint(`${side}Hand`);
          const palm = hands[i].reduce((sum, v) => sum.add(points[v]), new Vector3()).divideScalar(hands[i].length);
          return [elbow, elbow.clone().lerp(wrist, 0.5), wrist, palm];
        });
        leaks.push(probes.some((probe) => distance(probe, BODY_PARTS) > 0.5 * cm && isInside(probe, points, body)));
      }
    }
    assert.ok(
      leaks.length > 100 && leaks.filter(Boolean).length <= allowed * leaks.length,
      `${leaks.filter(Boolean).length} of ${leaks.length}`,
    );
  });
}
