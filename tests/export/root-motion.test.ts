// Root motion, staying in place, and the start at the origin, as three.js plays them.
import assert from "node:assert/strict";
import { Matrix4, Quaternion, Vector3 } from "three";
import { convert, LiveRetargeter, loadRig, posesFromBinary, retarget, simulate } from "../../src/mod.ts";
import { sampleClip } from "../../src/motion/clips/clip.ts";
import { loadClips } from "../../src/motion/clips/load.ts";
import { workspace } from "../cli/support.ts";
import { readData } from "../rig/support/real-rigs.ts";
import { toGlb, toGltf } from "../rig/support/rigs.ts";
import { assertProblem, inProcess } from "../server/support.ts";
import { needs } from "../support/needs.ts";
import { assertMotion, truthOf } from "./support/exports.ts";
import { facingOf, FEET, largest, mean, overFloor, playedClip, rangeOf } from "./support/game.ts";
import { assertValid, errorsIn, glbParts, readBvh, readGlb } from "./support/peers.ts";

const simulated = (options) => [...simulate({ noise: 1, duration: 8, ...options })];
const WALK = simulated({ action: "walk" }), MOTION = { root: "motion", from: 2.5 };
const placeOf = ({ root }) => new Vector3().setFromMatrixPosition(root);
const roughness = (path) =>
  mean(path.slice(2).map((at, i) => overFloor(at.clone().add(path[i]), path[i + 1].clone().multiplyScalar(2))));

/** The same motion, but for one move along the floor. Distances from three points of the first frame show that. */
function assertSameMotion(frames, plain) {
  assert.equal(frames.length, plain.length);
  const [marks, plainMarks] = [frames, plain].map(([{ at }]) => [at.hips, at.leftUpperArm, at.rightUpperArm]);
  frames.forEach(({ at }, i) => {
    for (const bone of Object.keys(at)) {
      const errors = marks.map((mark, k) =>
        Math.abs(mark.distanceTo(at[bone]) - plainMarks[k].distanceTo(plain[i].at[bone]))
      );
      assert.ok(largest([...errors, Math.abs(at[bone].y - plain[i].at[bone].y)]) < 1e-3, `${bone} in frame ${i}`);
    }
  });
}

Deno.test("the root starts at the origin, stays on the floor under the hips, and leaves them the sway", async () => {
  const { frames, root, bytes } = await playedClip(WALK, MOTION), path = frames.map(placeOf);
  await assertValid(bytes);
  assert.ok(root.isBone && root.name === "Root");
  assertSameMotion(frames, (await playedClip(WALK, { from: 2.5 })).frames);
  frames[0].root.elements.forEach((value, i) => assert.ok(Math.abs(value - new Matrix4().elements[i]) < 1e-6));
  assert.ok(Math.abs(facingOf(frames[0])) < 10 && largest(path.map((at) => overFloor(at))) > 1.5);
  for (const frame of frames) {
    const turn = new Quaternion().setFromRotationMatrix(frame.root), ahead = new Vector3(0, 0, 1).applyQuaternion(turn);
    assert.ok(Math.abs(placeOf(frame).y) + Math.abs(turn.x) + Math.abs(turn.z) < 1e-6);
    assert.ok(overFloor(placeOf(frame), frame.at.hips) < 0.15);
    const off = Math.abs(Math.atan2(ahead.x, ahead.z) * 180 / Math.PI - facingOf(frame));
    assert.ok(Math.min(off, 360 - off) < 25, `${off}° off at ${frame.time} s`);
  }
});

Deno.test("the root of a real walk is several times smoother than its hips", needs("shared"), async () => {
  for (const take of ["recordings/kinect2_walker.json", "sensors/azure_walking.csv.gz"]) {
    const { frames } = await playedClip(readData(take), { root: "motion" });
    assert.ok(roughness(frames.map(placeOf)) < roughness(frames.map(({ at }) => at.hips)) / 4, take);
  }
});

/** The mannequin's bones under other nodes, each given as a glTF node, from the top down. */
async function rigUnder(...above) {
  const { skeleton } = await retarget(simulated({ duration: 0.1 }));
  const world = above.reduce((matrix, { translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] }) => {
    const own = new Matrix4().compose(new Vector3(...translation), new Quaternion(...rotation), new Vector3(...scale));
    return matrix.multiply(own);
  }, new Matrix4());
  const [at, turn, size] = [new Vector3(), new Quaternion(), new Vector3()];
  world.invert().multiply(new Matrix4().makeTranslation(...skeleton[0].translation)).decompose(at, turn, size);
  const hips = { ...skeleton[0], translation: at.toArray(), rotation: turn.toArray(), scale: size.toArray() };
  const rest = { translation: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1] };
  return loadRig(toGlb(toGltf([
    ...above.map((node, i) => ({ ...rest, ...node, parent: i - 1 })),
    ...[hips, ...skeleton.slice(1)].map((node) => ({ ...node, parent: node.parent + above.length })),
  ])));
}

Deno.test("a scaled, turned or shifted armature changes nothing, with a root bone or without", async () => {
  const lying = { name: "Armature", rotation: [Math.SQRT1_2, 0, 0, Math.SQRT1_2], scale: [0.01, 0.01, 0.01] };
  const cases = [
    [[lying], "Root"],
    [[lying, { name: "root", translation: [2, 3, 0], rotation: [0.5, 0.5, 0.5, 0.5], scale: [2, 2, 2] }], "root"],
    [[{ ...lying, translation: [0, 0.9, 0] }, { name: "Root" }], "Root2"],
  ];
  const wanted = (await playedClip(WALK, { ...MOTION, fps: 5, contacts: false })).frames;
  for (const [above, name] of cases) {
    const options = { ...MOTION, fps: 5, contacts: false, rig: await rigUnder(...above) };
    const { frames, root, bytes } = await playedClip(WALK, options);
    assert.equal(root.name, name);
    assertMotion(await retarget(WALK, options), await readGlb(bytes));
    frames.forEach((frame, i) => assert.ok(placeOf(frame).distanceTo(placeOf(wanted[i])) < 0.01));
  }
});

const ROOT_BONES = {
  "unreal_names_male.glb": "root",
  "vrm0_cool_loops.vrm": "Root",
  "vrm1_debug_robot.vrm": "root",
  "awkward/robot_expressive.glb": "Bone",
  "awkward/kenney_mini.glb": "root",
  "awkward/rigged_figure.glb": "Root",
  "awkward/valid_meshopt.glb": "Root",
  "fbx/kenney_binary.fbx": "Root",
  "fbx/rocketbox_female.fbx": "Root",
};
for (const [file, name] of Object.entries(ROOT_BONES)) {
  Deno.test(`${file} travels on ${name}, skin and all`, needs("shared"), async () => {
    const rig = loadRig(readData(`rigs/${file}`)), options = { rig, from: 2.5, fps: 2 };
    const clip = await playedClip(WALK, { ...options, ...MOTION });
    const plain = await playedClip(WALK, { ...options, recenter: true });
    assert.equal(clip.root.name, name);
    assert.deepEqual(await errorsIn(clip.bytes), await errorsIn(plain.bytes));
    assertMotion(await retarget(WALK, { ...options, ...MOTION }), await readGlb(clip.bytes));
    assertSameMotion(clip.frames, (await playedClip(WALK, options)).frames);
    const [vertices, wanted] = [clip, plain].map(({ gltf, frameAt }) => {
      const found = [];
      frameAt(4);
      gltf.scene.traverse((mesh) =>
        mesh.isSkinnedMesh &&
        found.push(mesh.localToWorld(mesh.getVertexPosition(0, new Vector3())))
      );
      return found;
    });
    for (const at of vertices) assert.ok(wanted.some((other) => other.distanceTo(at) < 1e-3));
    clip.gltf.scene.traverse(({ skeleton }) => assert.ok(skeleton?.bones.includes(clip.root) ?? true));
    const bare = await convert(WALK, { ...options, ...MOTION, format: "glb", mesh: false });
    const { nodes, animations: [{ channels }], meshes } = glbParts(bare.files[0].bytes).json;
    assert.ok(!meshes && channels.some(({ target }) => nodes[target.node].name === name));
  });
}

Deno.test("the pose document has a root only with root motion, and BVH keeps the travel on the hips", async () => {
  const options = { ...MOTION, fps: 5 },
    document = await retarget(WALK, options),
    plain = await retarget(WALK, { to: 1 });
  assert.deepEqual([document.rootMotion, document.skeleton], [true, plain.skeleton]);
  assert.ok(!("rootMotion" in plain) && !("root" in plain.frames[0].poses[0]) && plain.frames.length === 31);
  const binary = posesFromBinary((await convert(WALK, { ...options, format: "pwp" })).files[0].bytes);
  assert.deepEqual([binary.rootMotion, binary.frames[9].poses[0].root], [true, document.frames[9].poses[0].root]);
  const unity = (await retarget(WALK, { ...options, space: "unity" })).frames[20].poses[0].root;
  const { position: [x, y, z], rotation: [, sin, , cos] } = document.frames[20].poses[0].root;
  assert.deepEqual(unity, { position: [-x, y, z], rotation: [0, -sin, 0, cos] });
  const bvh = await convert(WALK, { ...options, format: "bvh" });
  assert.deepEqual(bvh.warningCodes, ["no-root-bone"]);
  assertMotion(document, readBvh(new TextDecoder().decode(bvh.files[0].bytes)));
});

Deno.test("several people each get a root bone, and keep their places around the first", async () => {
  const pair = simulated({ action: "walk", people: 2 }), options = { ...MOTION, fps: 3 };
  const [document, plain] = [await retarget(pair, options), await retarget(pair, { ...options, root: "start" })];
  const gaps = (of) => of.frames.map(({ poses }) => overFloor(...poses.map((pose) => truthOf(of, pose)[0].position)));
  const wanted = gaps(plain);
  gaps(document).forEach((gap, i) => assert.ok(Math.abs(gap - wanted[i]) < 1e-4));
  const { files: [{ bytes }] } = await convert(pair, { ...options, format: "glb" });
  await assertValid(bytes);
  const second = await readGlb(bytes, ({ name }, nodes) => nodes.find((node) => node.name === `${name}_2`));
  assertMotion(document, second, { id: document.frames[0].poses[1].id });
});

Deno.test("recenter gives the other roots the same start", async () => {
  const wanted = (await playedClip(WALK, MOTION)).frames;
  for (const root of ["start", "sensor", "in-place"]) {
    const { frames } = await playedClip(WALK, { ...MOTION, root, recenter: true });
    for (const i of root === "in-place" ? [0] : [0, 100]) {
      assert.ok(frames[i].at.leftHand.distanceTo(wanted[i].at.leftHand) < 0.005, `${root} in frame ${i}`);
    }
  }
});

for (const live of [false, true]) {
  Deno.test(`in place${live ? " and live" : ""}, a walk treads on the spot and standing feet stay still`, async () => {
    const { frames } = await playedClip(WALK, { root: "in-place", live });
    assert.ok(largest(frames.map(({ at }) => overFloor(at.hips))) < (live ? 0.45 : 0.15));
    assert.ok(mean(frames.slice(90).map(({ at }) => overFloor(at.hips))) < 0.1);
    for (const action of ["squat", "wave"]) {
      const take = simulated({ action }), plain = (await playedClip(take, { live })).frames;
      const kept = (await playedClip(take, { root: "in-place", live })).frames;
      for (const bone of ["hips", ...FEET]) {
        assert.ok(Math.abs(rangeOf(kept, bone) - rangeOf(plain, bone)) < 1e-4, bone);
      }
    }
  });

  Deno.test(`so do the real dancer's${live ? ", live" : ""}, while the hips sway`, needs("shared"), async () => {
    const { frames } = await playedClip(readData("recordings/kinect2_dance.json"), { root: "in-place", live });
    const standing = frames.filter(({ time }) => time > 2 && time < 9.5);
    for (const foot of FEET) assert.ok(rangeOf(standing, foot) < 0.002, `${rangeOf(standing, foot)} m`);
    assert.ok(rangeOf(standing, "hips") > 0.08);
  });
}

Deno.test("roots do not depend on how the input is cut, and a live retargeter gives those of `live`", async () => {
  const take = simulated({ duration: 16 });
  async function* lines() {
    for (const frame of take) yield new TextEncoder().encode(`${JSON.stringify(frame)}\n`);
  }
  const options = { root: "motion", bridge: "3-3.5" };
  assert.deepEqual((await retarget(lines(), options)).frames, (await retarget(take, options)).frames);
  const live = new LiveRetargeter({ root: "in-place" }),
    { frames } = await retarget(take, { root: "in-place", live: true });
  take.forEach((frame, i) => assert.deepEqual(live.push(frame).poses, frames[i].poses));
});

Deno.test("the command line and POST take the options, a pack applies them to each file, and a stage has no root motion", async () => {
  const options = { loop: true, root: "motion", from: 4, bridge: "1-1.2", offset: "head=-10:0:0", format: "glb" };
  const { files: [{ bytes }], warnings } = await convert(WALK, options);
  await using folder = await workspace({ "a.json": JSON.stringify(WALK), "b.json": JSON.stringify(WALK) });
  const flags = "--loop --root motion --from 4 --bridge 1-1.2 --offset head=-10:0:0";
  const { stderr } = await folder.run(`retarget a.json ${flags} -o a.glb`);
  assert.deepEqual([await Deno.readFile(folder.at("a.glb")), stderr.trim()], [bytes, `note: ${warnings[0]}`]);
  const pack = await folder.run(`retarget a.json b.json ${flags} -o pack.glb`);
  assert.deepEqual(pack.stderr.trim().split("\n"), ["a", "b"].map((name) => `note: ${name}.json: ${warnings[0]}`));
  const { nodes, animations } = glbParts(await Deno.readFile(folder.at("pack.glb"))).json;
  assert.ok(animations.every(({ channels }) => channels.some(({ target }) => nodes[target.node].name === "Root")));

  await using api = await inProcess();
  const response = await api.send("POST", `/v1/retarget?${new URLSearchParams(options)}`, WALK);
  assert.deepEqual([await response.bytes(), JSON.parse(response.headers.get("posewire-warnings"))], [bytes, warnings]);
  await assertProblem(api.send("POST", "/v1/retarget?loop&format=csv", WALK), 400, "invalid-option", /measurements/);
  await assertProblem(api.send("PATCH", "/v1/stages/main", { root: "motion" }), 400, "invalid-option", /in-place/);
});

Deno.test("a recording that is loaded as a clip in place keeps its sway too", () => {
  const rootsOf = (take) => {
    const [clip] = loadClips(new TextEncoder().encode(JSON.stringify(take)), {
      name: "a",
      recording: { root: "in-place" },
    });
    return Array.from({ length: 80 }, (_, i) => overFloor(new Vector3(...sampleClip(clip, i / 10).root)));
  };
  assert.ok(largest(rootsOf(WALK)) < 0.15 && largest(rootsOf(simulated({ action: "squat" }))) > 0.1);
});
