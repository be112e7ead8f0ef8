import assert from "node:assert/strict";
import { Vector3 } from "three";
import { HIGH_FIVE } from "../../src/motion/clips/built-in.ts";
import { toPoseFrame } from "../../src/retarget/solved.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { readRig } from "../../src/rig/load.ts";
import { finish } from "../../src/steps.ts";
import { Scene } from "../../src/stage/scene/scene.ts";
import { readData, REAL_RIGS } from "../rig/support/real-rigs.ts";
import { rigFile } from "../server/support.ts";
import { needs } from "../support/needs.ts";
import { assertNear, assign, example, frameAt, place, posed, solo, turn } from "./scene-support.ts";

const sized = (size) => readRig(new TextEncoder().encode(rigFile({ size })), { name: `size ${size}` });
const realRig = (key) => readRig(readData(REAL_RIGS[key]), { name: key });

for (const name of ["path-walk", "lip-sync", "high-five", "swim-ring", "evacuation"]) {
  Deno.test(`the ${name} example is the same at 30 Hz, at 144 Hz and by seeking`, () => {
    const seconds = 4, sought = Scene.from(example(name));
    const [slow, fast] = [30, 144].map((fps) => [...Scene.from(example(name)).frames(fps, seconds)]);
    for (const second of [4, 1, 3, 0, 2]) {
      const { poses } = frameAt(sought, second);
      assert.ok(poses.length > 0);
      assert.deepEqual(toPoseFrame(slow[30 * second]).poses, poses);
      assert.deepEqual(toPoseFrame(fast[144 * second]).poses, poses);
    }
    for (const frames of [slow, fast]) {
      assert.deepEqual(frames.flatMap(({ events }) => events), finish(sought.eventsBetween(-Infinity, seconds)));
    }
    assert.deepEqual(sought.summary.warnings, []);
  });
}

Deno.test("the sample route is exact to 0.1 mm at and between its rows, 5 km from the origin", () => {
  const csv = "0,5000,2,5000,1.5707963,0,0\n5,5005,3,5000,0,0,0\n10,5005,4,5005,0.7853982,0,0";
  const scene = solo({ route: { csv } }), root = (time) => frameAt(scene, time).poses[0].root;
  assertNear(root(5).position, [5005, 3, 5000], 1e-6);
  assertNear(root(0.0001).position, [5000.0001, 2.00002, 5000], 1e-6);
  assertNear(root(2.5).rotation, [0, Math.sin(Math.PI / 8), 0, Math.cos(Math.PI / 8)], 1e-6);
  assert.deepEqual(frameAt(scene, 10.1).poses, []);
});

/** How fast the foot that bears the weight moves over the ground, on average, as a share of the body's speed. */
function skate(scene, from, to) {
  const step = (to - from) / 200, samples = [];
  for (let time = from; time < to; time += step) {
    const [pose] = frameAt(scene, time).poses, bones = assign(scene.header, pose);
    const points = ["left", "right"].map((side) => place(bones[`${side}Toes`] ?? bones[`${side}Foot`]));
    samples.push({ points, root: new Vector3(...pose.root.position) });
  }
  const heights = samples.flatMap(({ points }) => points.map(({ y }) => y)).sort((a, b) => a - b);
  // The lowest fifth of all moments: each foot is flat on the ground for about as much of a run.
  const down = heights[Math.floor(heights.length / 5)];
  let slid = 0, travelled = 0;
  samples.slice(1).forEach(({ points, root }, i) =>
    points.forEach((point, foot) => {
      const before = samples[i].points[foot];
      if (point.y > down || before.y > down) return;
      slid += Math.hypot(point.x - before.x, point.z - before.z);
      travelled += root.distanceTo(samples[i].root);
    })
  );
  return slid / travelled;
}

const straight = (speed) => ({ path: { points: [[0, 0, 0], [30, 0, 40]], speed } });

Deno.test("feet do not skate at any speed, on rigs of any size and height", () => {
  const cases = [[sized(1), 1, 0], [sized(0.5), 0.5, 0], [sized(2), 2, 0], [builtInRig("unity-chan"), 1, 0], [
    sized(1),
    1,
    -1,
  ]];
  for (const [rig, size, height] of cases) {
    for (const speed of [0.3, 1.4, 3, 4.5]) {
      const share = skate(solo({ ...straight(speed * size), height }, { rig }), 1, 1 + 1.5 / Math.min(speed / 1.2, 1));
      assert.ok(share < 0.02, `${rig.name} at height ${height} and ${speed} m/s slides ${share}`);
    }
  }
  for (const speed of [2, 2.2]) {
    const share = skate(solo(straight(speed)), 1, 4);
    assert.ok(share < 0.05, `between two clips, ${speed} m/s slides ${share}`);
  }
  const unmatched = solo({ ...straight(0.8), gait: false, tracks: [{ clip: "walk", loop: true }] });
  assert.ok(skate(unmatched, 1, 4) > 0.4);
});

Deno.test("the gait never jumps: not at a start, a stop, a new lap or a change of height", () => {
  const scene = solo({
    path: { points: [[0, 0, 0], [0, 0, 6]], waits: [1, 1], duration: 5, ease: "inOutSine", loop: "pingpong" },
    commands: [{ at: 10.3, do: "set", height: -1, fade: 0.5 }],
  });
  let before = posed(scene, 0), widest = 0;
  for (let frame = 1; frame < 20 * 360; frame++) {
    const bones = posed(scene, frame / 360);
    widest = Math.max(widest, bones.leftUpperLeg.quaternion.angleTo(before.leftUpperLeg.quaternion));
    before = bones;
  }
  assert.ok(widest > 0.01 && widest < 0.04, `${widest} rad in a frame`);
  assert.ok(place(posed(scene, 0.3).leftFoot).distanceTo(place(posed(scene, 0.6).leftFoot)) < 0.002);
});

function assertHeightHolds(rig) {
  const tracks = [{ clip: "idle", loop: true }, { clip: "high-five" }], reference = solo({ tracks }, { rig });
  let reached = 0;
  for (const height of [-1, -0.4, 0.5]) {
    const scene = solo({ tracks, height }, { rig });
    for (let time = 0; time < 2; time += 0.1) {
      const [was, is] = [reference, scene].map((each) =>
        assign(each.header, frameAt(each, time, { contacts: false }).poses[0])
      );
      const lowest = (bones) => Math.min(place(bones.leftFoot).y, place(bones.rightFoot).y);
      assertNear(lowest(is), lowest(was), 1e-3, "ankle");
      assert.ok((place(is.head).y / place(was.head).y - 1) / height > 0.1);
      for (const side of ["left", "right"]) {
        const [shoulder, elbow, wrist] = ["UpperArm", "LowerArm", "Hand"].map((part) => place(is[side + part]));
        const goal = place(was[`${side}Hand`]), arm = shoulder.distanceTo(elbow) + elbow.distanceTo(wrist);
        const short = Math.max(shoulder.distanceTo(goal) - arm, 0);
        if (shoulder.distanceTo(goal) > 0.3 * arm) assertNear(wrist.distanceTo(goal), short, 1e-3, `${rig.name} wrist`);
        assert.ok(turn(is[`${side}Hand`]).normalize().angleTo(turn(was[`${side}Hand`]).normalize()) < 0.01);
        if (short === 0) reached++;
      }
    }
  }
  assert.ok(reached > 40, `${rig.name} reached ${reached} times`);
}

Deno.test("height correction keeps the feet on the floor and the hands where the reference has them", () => {
  for (const name of ["mannequin", "unity-chan"]) assertHeightHolds(builtInRig(name));
});

Deno.test("at any height, the toes of a walk and a run touch the floor and never go under it", () => {
  for (const height of [-1, 1]) {
    for (const speed of [1.3, 3.2]) {
      const scene = solo({ ...straight(speed), height }), toes = [];
      for (let time = 1; time < 2.5; time += 0.01) toes.push(place(posed(scene, time).leftToes).y);
      assertNear(Math.min(...toes), 0.02, 0.003, `height ${height} at ${speed} m/s`);
    }
  }
});

Deno.test("real rigs take a height, face along a path and carry an item the right way round", needs("shared"), () => {
  for (const key of ["vrm0", "vrm1", "unreal", "rigify"]) {
    const rig = realRig(key);
    assertHeightHolds(rig);
    for (const space of ["gltf", "unity"]) {
      const scene = solo({ path: { points: [[0, 0, 0], [9, 0, 0]] }, gait: false, items: [{ item: "swim-ring" }] }, {
        rig,
        space,
      });
      const bones = posed(scene, 1), ahead = space === "gltf" ? 1 : -1, ring = frameAt(scene, 1).poses[1].root;
      assert.ok(place(bones.rightHand).z - place(bones.leftHand).z > 0.5, `${key} in ${space}`);
      assertNear(ring.position, place(bones.hips), 1e-4);
      assertNear(Math.abs(ring.rotation[1] * ahead + ring.rotation[3]), Math.SQRT2, 1e-3);
    }
  }
});

Deno.test("the shortest and a tall character meet in the high-five example as two reference characters do", () => {
  const json = example("high-five"), time = json.commands[0].at + HIGH_FIVE.time;
  const plain = { ...json, characters: json.characters.map((character) => ({ ...character, height: 0 })) };
  const [hands, reference] = [json, plain].map((scene) =>
    [0, 1].map((i) => place(posed(Scene.from(scene), time, i).rightHand))
  );
  hands.forEach((hand, i) => assert.ok(hand.distanceTo(reference[i]) < 0.01));
  assert.ok(hands[0].distanceTo(hands[1]) < 0.05);
});

Deno.test("the preset starts and stops a mouth over any motion, and its pose lock does not erase the height", () => {
  const base = { preset: "six-track", tracks: [{ track: "main", clip: "run" }] };
  const commands = [
    { at: 0, do: "set", track: "height", alpha: -1 },
    { at: 0.37, do: "play", track: "mouth", clip: "mouth-positive" },
    { at: 3, do: "stop", track: "mouth", fade: 0.2 },
    { at: 4, do: "play", track: "poseLock", clip: "high-five" },
  ];
  const scene = solo({ ...base, commands }), silent = solo({ ...base, height: -1 });
  const [talking] = frameAt(scene, 2.5).poses;
  assert.deepEqual(talking.rotations, frameAt(silent, 2.5).poses[0].rotations);
  assertNear([talking.values.happy, frameAt(scene, 3.1).poses[0].values.happy], [0.4, 0.2], 1e-6);
  assert.equal(frameAt(scene, 3.3).poses[0].values.happy, undefined);
  assert.deepEqual(frameAt(scene, 9).poses[0].translations, talking.translations);
  assert.ok(place(posed(scene, 9).head).y < 1.3);
});

const slide = (x) => ({ keys: [0, 2].map((time) => ({ time, nodes: { tip: { translation: [x * time, 1, 0] } } })) });
const wand = (clips) => ({
  inline: {
    version: 1,
    bone: "rightHand",
    nodes: [{ name: "grip" }, { name: "tip", parent: "grip", translation: [0, 1, 0] }],
    clips,
  },
});

Deno.test("an item follows its bone, and plays the clip of the same name on its holder's clock", () => {
  const scene = solo({
    sources: { wand: wand({ "high-five": slide(1) }), unused: { file: "never-read.glb" } },
    items: [{ item: "wand" }],
    tracks: [{ clip: "walk", loop: true }],
    commands: [
      { at: 1, do: "play", track: 1, clip: "high-five", speed: 0.5 },
      { at: 3, do: "stop", track: 1, fade: 1 },
    ],
  });
  const tip = (time) => posed(scene, time, 1).tip.position.x;
  assertNear([tip(0.5), tip(2), tip(3.5), tip(5)], [0, 0.5, 0.625, 0], 1e-5);
  const hand = posed(scene, 2.4).rightHand, { grip } = posed(scene, 2.4, 1);
  assertNear(place(grip), place(hand), 1e-5);
  assert.ok(turn(grip).angleTo(turn(hand)) < 0.005);
  assert.deepEqual(frameAt(scene, 0).poses[1].attachedTo, { id: "a", bone: "rightHand" });
  assert.deepEqual(Object.keys(scene.header.rigs), ["item/wand"]);
});

Deno.test("an item takes its holder's height, by its own height clip or else by its bone's growth", () => {
  const height = { keys: [{ time: 0, nodes: { tip: { translation: [0, 1.5, 0] } } }] };
  const length = (clips) => {
    const { grip, tip } = posed(solo({ sources: { wand: wand(clips) }, items: [{ item: "wand" }], height: -1 }), 0, 1);
    return place(tip).distanceTo(place(grip));
  };
  assertNear([length({ height }), length({})], [0.5, 0.9], 1e-5);
});

Deno.test("a flat character's parts interleave with its item's", () => {
  const { poses } = frameAt(Scene.from(example("swim-ring")), 0);
  assert.deepEqual(poses.slice(0, 2).map(({ parts }) => parts.map(({ order }) => order)), [[0, 5, 10], [1, 6, 11]]);
});

Deno.test("a crowd shares one rig, and its members appear and are removed with events", () => {
  const csv = ["id,time,x,y,z", "p,1,0,0,0", "p,3,0,0,2", "q,0,5,0,0", "q,2,5,0,2"];
  const scene = Scene.from({ version: 1, crowds: [{ id: "c", routes: { csv }, copies: 2, every: 0.5 }] });
  const events = finish(scene.eventsBetween(-Infinity, 9)).filter(({ track }) => track === undefined);
  assert.deepEqual(events.map(({ time, type, id }) => `${time} ${type} ${id}`), [
    ...["0 appear c/q/1", "0.5 appear c/q/2", "1 appear c/p/1", "1.5 appear c/p/2"],
    ...["2 remove c/q/1", "2.5 remove c/q/2", "3 remove c/p/1", "3.5 remove c/p/2"],
  ]);
  assert.equal(scene.duration, 3.5);
  const { poses } = frameAt(scene, 2.25);
  assert.deepEqual(poses.map(({ id, root }) => [id, root.position[2]]), [["c/p/1", 1.25], ["c/p/2", 0.75], [
    "c/q/2",
    1.75,
  ]]);
  assert.ok(poses.every(({ rig, rotations }) => rig === "mannequin/body" && rotations.length === 4 * 22));
});

Deno.test("a broken scene is refused with the path or line at fault", () => {
  const one = (character, rest) => ({ version: 1, characters: [{ id: "a", ...character }], ...rest });
  const command = (fields) => one({}, { commands: [{ id: "a", track: 0, ...fields }] });
  const cases = [
    [{ version: 2 }, /"version" is 2/],
    [[], /scene field is \[\]/],
    [one({ tracks: [{ clip: "walk", alpha: "1" }] }), /"characters.0.tracks.0.alpha" is "1"/],
    [one({ tracks: [{ clip: "wlak" }] }), /"characters.0.tracks.0".*no clip "wlak".*"walk"/],
    [one({ tracks: [{ clip: "constructor" }] }), /no clip "constructor"/],
    [one({ tracks: [{ clip: "walk", mask: "arm" }] }), /tracks.0.mask" is "arm"/],
    [one({ tracks: [{ clip: "height" }] }), /proportions, which no track can key/],
    [one({ tracks: [{ clip: "walk", track: "main" }] }), /"preset": "six-track"/],
    [one({ hieght: 1 }), /Unknown scene field "characters.0.hieght"/],
    [one({ rig: "nobody" }), /"characters.0.rig".*no rig "nobody"/],
    [one({ items: [{ item: "hat" }] }), /"characters.0.items.0".*no item "hat"/],
    [one({ gait: ["idle", "wave"] }), /"characters.0.gait".*"wave" has no ground speed/],
    [one({ path: { points: [[0, 0, 0], [1, 0, 0]], speed: 1, duration: 1 } }), /characters.0.path.speed/],
    [one({ route: { csv: "0,0,0,0,0,0,0\n1,0,0\n2,0,0,1,0,0,0" } }), /"characters.0.route".*Line 2/],
    [
      one({}, { clips: { nod: { inline: { version: 1, keys: [{ time: 0, bones: { haed: [0, 0, 0] } }] } } } }),
      /"clips.nod".*haed/,
    ],
    [{ version: 1, characters: [{ id: "a" }, { id: "a" }] }, /"characters.1.id".*taken/],
    [
      { version: 1, crowds: [{ id: "c", copies: 6000, routes: { csv: "id,time,x,y,z\np,0,0,0,0\nq,0,0,0,0" } }] },
      /past 10000/,
    ],
    [{
      version: 1,
      crowds: [{
        id: "c",
        copies: 9000,
        routes: { rows: [[0, 0, 0, 0]] },
        items: Array(8).fill({ item: "swim-ring" }),
      }],
    }, /"crowds.0.items"/],
    [command({ do: "stop", id: "b" }), /"commands.0".*no character "b"/],
    [command({ do: "jump" }), /"commands.0.do"/],
    [command({ do: "set" }), /sets nothing/],
    [one({}, { commands: [{ do: "pause" }] }), /"commands.0".*stage's own clock/],
  ];
  for (const [json, message] of cases) assert.throws(() => Scene.from(json), { name: "PosewireError", message });
});
