// Loops, as three.js plays the GLB.
import assert from "node:assert/strict";
import { Vector3 } from "three";
import { convert, loadRig, retarget, simulate } from "../../src/mod.ts";
import { besideRigify, RIGIFY } from "../retarget/clip-support.ts";
import { readData } from "../rig/support/real-rigs.ts";
import { needs } from "../support/needs.ts";
import { facingOf, FEET, joltsOf, largest, mean, overFloor, playedClip, rangeOf } from "./support/game.ts";
import { repeated, seamOf, slidesOf } from "./support/game.ts";

const LOOP = { loop: true, root: "motion" };
const WALKER = "recordings/kinect2_walker.json";
const simulated = (options) => [...simulate({ noise: 1, duration: 10, ...options })];
const WALK = simulated({ action: "walk" });
const endOf = (frames) => new Vector3().setFromMatrixPosition(frames.at(-1).root);
const secondsIn = ({ warnings, warningCodes }) =>
  /from ([\d.]+) s to ([\d.]+) s/.exec(warnings[warningCodes.indexOf("loop-chosen")]).slice(1).map(Number);

function assertSeamless(frames) {
  assert.ok(seamOf(frames) < 0.001, `a seam of ${seamOf(frames)}°`);
  // What is added is the rounding of a bone that never moves.
  for (const { what, seam, elsewhere } of joltsOf(frames)) {
    assert.ok(seam <= elsewhere + (what.endsWith("turning") ? 0.01 : 1e-4), `${what}: ${seam} against ${elsewhere}`);
  }
}

function assertWalks({ frames, warningCodes }, { forward = 1, leg = 0.84 } = {}) {
  assertSeamless(frames);
  assert.ok(!warningCodes.includes("no-cycle"));
  const end = endOf(frames), laps = repeated(frames, 10), slides = slidesOf(laps, 0.012 * leg);
  assert.ok(forward * end.z > 0.6 * leg && Math.abs(end.x) < 1e-3, `it goes to ${end.toArray()}`);
  // A whole stride: each foot passes the other.
  const leads = frames.map(({ at }) => (at.leftFoot.z - at.rightFoot.z) / leg);
  assert.ok(largest(leads) > 0.15 && largest(leads.map((lead) => -lead)) > 0.15, "both feet lead");
  assert.ok(slides.length > 0.2 * laps.length, `only ${slides.length} steps are on the floor`);
  assert.ok(mean(slides) <= 1, `it slides ${mean(slides)} cm/s`);
}

Deno.test(
  "the real walker loops in a stride with no seam or jolt, and slides under 1 cm/s",
  needs("shared"),
  async () => {
    const clip = await playedClip(readData(WALKER), LOOP), [from, to] = secondsIn(clip);
    assertWalks(clip);
    assert.ok(Math.abs(to - from - clip.frames.at(-1).time) < 0.002);
    assert.ok(Math.abs(mean(clip.frames.map(facingOf))) < 3);
    // Between the keys too.
    const between = Array.from({ length: 201 }, (_, i) => clip.frameAt(i / 200 * clip.frames.at(-1).time));
    assert.ok(mean(slidesOf(repeated(between, 10), 0.002)) <= 1);
  },
);

const RIGS = {
  "vrm0_cool_loops.vrm": { forward: -1, leg: 1.17 },
  "unreal_names_male.glb": {},
  "kaykit_mage.glb": { leg: 0.38 },
  "awkward/quaternius_businessman.glb": {},
  "fbx/rocketbox_female.fbx": {},
};
for (const [file, facts] of Object.entries(RIGS)) {
  Deno.test(`so it does on ${file}`, needs("shared"), async () => {
    assertWalks(await playedClip(readData(WALKER), { ...LOOP, rig: loadRig(readData(`rigs/${file}`)) }), facts);
  });
}

Deno.test(
  "so does an Azure Kinect's walk, and each range of the walker keeps within itself",
  needs("shared"),
  async () => {
    assertWalks(await playedClip(readData("sensors/azure_walking.csv.gz"), LOOP));
    for (const range of [{ from: 3, to: 6 }, { from: 6, to: 9, fps: 60 }]) {
      const clip = await playedClip(readData(WALKER), { ...LOOP, ...range }), [from, to] = secondsIn(clip);
      assertWalks(clip);
      assert.ok(from >= range.from && to <= range.to, `${from} to ${to}`);
    }
  },
);

Deno.test("a simulated walk gives the simulator's own cycle of 1.14 s, on a root of constant speed", async () => {
  for (const options of [{}, { mirror: true, fps: 50 }, { rig: "unity-chan", backend: "js" }]) {
    const clip = await playedClip(WALK, { ...LOOP, ...options }), { frames } = clip;
    const duration = frames.at(-1).time;
    assertWalks(clip);
    assert.ok(Math.abs(duration - 1.14) < 0.05, `${duration} s`);
    for (const { time, root } of frames) {
      assert.ok(
        new Vector3().setFromMatrixPosition(root).distanceTo(endOf(frames).multiplyScalar(time / duration)) < 1e-4,
      );
    }
  }
});

Deno.test("in place, the loop ends where it began, in every format", async () => {
  const take = WALK, options = { loop: true, root: "in-place", recenter: true };
  const { frames } = await playedClip(take, options);
  assertSeamless(frames);
  assert.ok(frames[0].at.hips.distanceTo(frames.at(-1).at.hips) < 1e-5 && rangeOf(frames, "hips") < 0.1);
  const { files: [{ bytes }] } = await convert(take, { ...options, format: "bvh" });
  const rows = new TextDecoder().decode(bytes).trim().split("\n").slice(-frames.length).map((row) => row.split(" "));
  rows[0].forEach((value, i) => assert.ok(Math.abs(value - rows.at(-1)[i]) < 0.002, `channel ${i}`));
  const document = await retarget(take, options), [from, to] = secondsIn(document);
  assert.deepEqual([document.frames[0], document.frames.at(-1)].map(({ time }) => +time.toFixed(3)), [from, to]);
});

Deno.test("squats loop on feet that never move", async () => {
  const { frames, warningCodes } = await playedClip(simulated({ action: "squat", duration: 12 }), LOOP);
  assertSeamless(frames);
  assert.deepEqual(warningCodes, ["loop-chosen"]);
  assert.ok(largest(frames.map(({ at }) => Math.abs(at.hips.y - frames[0].at.hips.y))) > 0.15, "it has the squat");
  for (const foot of FEET) assert.ok(rangeOf(repeated(frames, 3), foot) < 0.002);
});

Deno.test("real dances, jumps and exercises loop", needs("shared"), async () => {
  const takes = ["recordings/kinect2_dance.json", "recordings/kinect2_jump.json", "rigs/awkward/cmu_jumping_jacks.bvh"];
  for (const take of [...takes, "clips/cmu_01_01.bvh"]) {
    const { frames, warningCodes } = await playedClip(readData(take), LOOP);
    assertSeamless(frames);
    assert.ok(!warningCodes.includes("no-cycle"), take);
    assert.equal(overFloor(endOf(frames)) > 1e-5, !takes.includes(take), `only the broad jump travels: ${take}`);
  }
});

Deno.test("an animator's loops stay as they are, and what does not repeat is warned of", needs("shared"), async () => {
  const pack = readData(RIGIFY), readFile = besideRigify;
  for (const animation of ["Walk_Loop", "Jog_Fwd_Loop", "Sitting_Idle_Loop", "Spell_Simple_Idle_Loop"]) {
    const plain = await playedClip(pack, { animation, readFile });
    const { frames } = await playedClip(pack, { animation, readFile, ...LOOP });
    assert.equal(frames.length, plain.frames.length);
    const moved = frames.flatMap(({ at }, i) => Object.keys(at).map((b) => at[b].distanceTo(plain.frames[i].at[b])));
    // The jog's own ends are a fraction of a frame apart, and that much has to give.
    const [first, last] = [plain.frames[0].at, plain.frames.at(-1).at];
    const gap = largest(Object.keys(first).map((bone) => first[bone].distanceTo(last[bone])));
    assert.ok(largest(moved) < gap + 0.001 && seamOf(frames) < 0.001, `${animation}: ${largest(moved)} m`);
  }
  for (const animation of ["Death01", "Sitting_Enter", "Hit_Head"]) {
    assert.ok((await retarget(pack, { animation, readFile, loop: true })).warningCodes.includes("no-cycle"), animation);
  }
});

Deno.test("half a stride does not repeat, several people give one loop, and a range has its limits", async () => {
  const take = WALK;
  assert.deepEqual((await retarget(take, { loop: true, from: 5, to: 5.7 })).warningCodes, ["loop-chosen", "no-cycle"]);
  const pair = await retarget(simulated({ action: "walk", people: 2 }), LOOP);
  assert.ok(pair.warningCodes.includes("loop-of-one"));
  assert.equal(new Set(pair.frames.flatMap(({ poses }) => poses.map(({ id }) => id))).size, 1);
  assert.deepEqual((await retarget(take, { loop: true, from: 50 })).warningCodes, ["empty-range"]);
  await assert.rejects(retarget(take, { loop: true, from: 5, to: 5.2 }), { code: "loop-too-short", message: /0.5 s/ });

  let read = 0;
  async function* endless() {
    for (const frame of simulate({ duration: Infinity, rate: 4 })) {
      yield (read++, new TextEncoder().encode(`${JSON.stringify(frame)}\n`));
    }
  }
  await assert.rejects(retarget(endless(), LOOP), { code: "loop-too-long", message: /300 s.*"from" and "to"/ });
  assert.ok(read < 4 * 400, `${read} frames were read`);
});

Deno.test("root motion keeps a cycle's turn, and any other root straightens it", needs("shared"), async () => {
  const turning = readData("clips/cmu_91_48.fbx"), { frames } = await playedClip(turning, LOOP);
  assertSeamless(frames);
  assert.ok(Math.abs(facingOf(frames.at(-1)) - facingOf(frames[0])) > 45);
  assertSeamless((await playedClip(turning, { loop: true })).frames);
});
