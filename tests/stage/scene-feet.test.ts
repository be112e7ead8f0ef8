// Planted feet in scenes: under layers, on paths, and at any time without the frames before.
import assert from "node:assert/strict";
import { bakeScene, loadRig, retarget, simulate } from "../../src/mod.ts";
import { Scene } from "../../src/stage/scene/scene.ts";
import { jointsIn, mean, readShared, SKINNED_RIGS, stockyRig } from "../retarget/clip-support.ts";
import { needs } from "../support/needs.ts";
import { assertNear, example, frameAt, place, posed, solo } from "./scene-support.ts";

const stocky = loadRig(stockyRig(), { name: "stocky" });
const CURVE = [[0, 0, 0], [2, 0, 3], [-1, 0, 6], [0, 0, 9]];
const walker = (path, more) => ({ version: 1, characters: [{ id: "a", path, ...more }] });

async function assertPlantedAsRetargeted(bytes, rig) {
  const tracks = [{ clip: "take" }, { clip: "wave", loop: true, mask: "rightShoulder" }];
  const scene = { version: 1, clips: { take: { file: "take.json" } }, characters: [{ id: "a", tracks }] };
  const [layered, plain] = [
    bakeScene(scene, { rig, contacts: false, readFile: () => bytes }),
    await retarget(bytes, { rig, contacts: false, fps: 30 }),
  ]
    .map(jointsIn);
  assert.equal(layered.length, plain.length);
  assert.ok(layered.some(({ rightHand }, i) => rightHand.distanceTo(plain[i].rightHand) > 0.1));
  layered.forEach((joints, i) => {
    for (const bone of ["leftFoot", "rightFoot", "leftToes", "leftHand"]) {
      assertNear(joints[bone], plain[i][bone], 1e-3, `${bone} ${i}`);
    }
  });
}

Deno.test("a recording under an arms-only layer plants its feet as `retarget` does", async () => {
  await assertPlantedAsRetargeted(
    new TextEncoder().encode(JSON.stringify([...simulate({ duration: 12, noise: 1 })])),
    stocky,
  );
});

Deno.test("so does a real one, on the mage", needs("shared"), async () => {
  await assertPlantedAsRetargeted(
    readShared("recordings/kinect2_dance.json"),
    loadRig(readShared("rigs/kaykit_mage.glb")),
  );
});

/** Centimetres a second along the floor, of the ball of each foot (or else its ankle) while it is down. */
function slideOf(document) {
  const frames = jointsIn(document), fps = 1 / document.frames[1].time;
  return mean(["left", "right"].flatMap((side) => {
    const points = frames.map((joints) => joints[`${side}Toes`] ?? joints[`${side}Foot`]);
    const down = points.map(({ y }) => y).sort((a, b) => a - b)[Math.floor(points.length / 10)] + 0.003;
    return points.slice(1).flatMap(({ x, y, z }, i) =>
      y < down && points[i].y < down ? 100 * fps * Math.hypot(x - points[i].x, z - points[i].z) : []
    );
  }));
}

const WALKS = {
  "the path-walk example": example("path-walk"),
  "a curve": walker({ points: CURVE, speed: 1.2 }),
  "a slow curve, shorter": walker({ points: CURVE.slice(0, 3), speed: 0.4 }, { height: -1 }),
  "starts and stops": walker({ points: CURVE, duration: 10, ease: "inOutSine", waits: [1, 0, 1, 1] }),
  "a run": walker({ points: CURVE.map((point) => point.map((value) => 2 * value)), speed: 3.3 }),
};

function assertWalks(rig) {
  for (const [title, scene] of Object.entries(WALKS)) {
    const slide = slideOf(bakeScene(scene, { rig }));
    assert.ok(slide <= 1, `${rig.name ?? rig} on ${title}: ${slide} cm/s`);
  }
}

Deno.test("a character on a path slides at most 1 cm/s", () =>
  ["mannequin", "unity-chan", stocky].forEach(assertWalks));

Deno.test("so does every real rig", needs("shared"), () => {
  for (const name of SKINNED_RIGS) assertWalks(loadRig(readShared(name), { name }));
});

Deno.test("a pack's own walk keeps its feet down as a gait", needs("shared"), () => {
  const clips = Object.fromEntries(
    [["Idle_Loop"], ["Walk_Loop", 1.2]].map((
      [animation, speed],
    ) => [animation, { file: SKINNED_RIGS.at(-1), animation, speed }]),
  );
  const scene = { ...walker({ points: CURVE, speed: 1 }, { gait: Object.keys(clips) }), clips };
  const slide = slideOf(bakeScene(scene, { readFile: readShared }));
  assert.ok(slide <= 1, `${slide} cm/s`);
});

Deno.test("a slow walker's toes stay out of the floor, alone or in a crowd", () => {
  for (const speed of [0.01, 0.03, 0.08, 0.13, 0.18, 0.22, 0.24, 0.4]) {
    const route = { rows: [[0, 0, 0, 0], [20, 0, 0, 20 * speed]] };
    for (const scene of [solo({ route }), Scene.from({ version: 1, crowds: [{ id: "a", routes: route }] })]) {
      const toes = Array.from({ length: 120 }, (_, frame) => posed(scene, 3 + frame / 15))
        .flatMap(({ leftToes, rightToes }) => [place(leftToes).y, place(rightToes).y]);
      // They rest 2 cm over it.
      assert.ok(Math.min(...toes) > 0.015, `${Math.min(...toes)} m at ${speed} m/s`);
    }
  }
});

Deno.test("a member of a crowd is posed alike whether or not another is slow", () => {
  const fast = "id,time,x,z\na,0,0,0\na,20,0,24\n", crowdOf = (csv) => ({ id: "c", routes: { csv } });
  const [alone, together] = [fast, `${fast}b,0,1,0\nb,20,1,2\n`]
    .map((csv) => frameAt(Scene.from({ version: 1, crowds: [crowdOf(csv)] }), 5).poses);
  assert.equal(together.length, 2);
  assert.deepEqual(together[0], alone[0]);
});

Deno.test("after a stop the feet step into the idle's stance, and stay there", () => {
  const scene = solo({ path: { points: [[0, 0, 0], [0, 0, 2.9]], speed: 1.2 } });
  const standing = solo({ position: [0, 0, 2.9], tracks: [{ clip: "idle", loop: true }] });
  for (const time of [5, 5.4, 6.1, 3600.3]) {
    for (const foot of ["leftFoot", "rightFoot"]) {
      assertNear(place(posed(scene, time)[foot]), place(posed(standing, time)[foot]), 1e-3);
    }
  }
});

Deno.test("seeking equals stepping through turns, laps and changes of height", () => {
  const character = {
    path: { points: CURVE, duration: 6, waits: [0.5, 0, 1, 0.5], loop: "pingpong" },
    commands: [{ at: 2.2, do: "set", height: -1, fade: 1 }, { at: 9, do: "set", height: 0.5 }],
  };
  const stepped = solo(character), frames = Array.from({ length: 20 * 30 }, (_, frame) => frameAt(stepped, frame / 30));
  const sought = solo(character);
  for (let i = 0; i < 60; i++) {
    const frame = i * 371 % frames.length;
    assert.deepEqual(frameAt(i % 10 ? sought : solo(character), frame / 30).poses, frames[frame].poses);
  }
});

Deno.test("a layer that moves a leg frees its foot, and one that moves the root takes the feet along", () => {
  const over = (keys, blend) =>
    posed(solo({ clips: { own: keys }, tracks: [{ clip: "idle" }, { clip: "own", blend }] }), 1);
  const idle = posed(solo({ tracks: [{ clip: "idle" }] }), 1), knee = { bones: { leftLowerLeg: [90, 0, 0] } };
  for (const blend of ["replace", "additive"]) {
    const bones = over(knee, blend);
    assert.ok(place(bones.leftFoot).y > 0.4, blend);
    assertNear(place(bones.rightFoot), place(idle.rightFoot), 1e-4);
  }
  assertNear(place(over({ root: [0, 0.5, 0] }, "additive").leftFoot).y - place(idle.leftFoot).y, 0.42, 1e-3);
});
