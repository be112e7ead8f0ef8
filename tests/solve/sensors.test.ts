// What the solver makes of other sensors, on a simulated puppet whose poses are known.
import assert from "node:assert/strict";
import { Quaternion, Vector3 } from "three";
import { forward } from "../../scripts/quality/poses.ts";
import { retarget } from "../../src/mod.ts";
import { azurePositions, camera, kinect1Positions, landmarks, puppet } from "../capture/puppet.ts";

const clamp = (value) => Math.min(Math.max(value, 0), 1);
/** Eases from 0 to 1 between two times. */
const ramp = (time, from, to) => (1 - Math.cos(Math.PI * clamp((time - from) / (to - from)))) / 2;
const near = (found, right, within, label = "") =>
  assert.ok(Math.abs(found - right) <= within, `${label} ${found} is not ${right}`);

const WRITERS = {
  azure: (joints, view) => ({ bodies: [{ body_id: 1, joint_positions: azurePositions(joints, view) }] }),
  kinect1: (joints, view) => ({ bodies: [{ joints: kinect1Positions(joints, view) }] }),
  mediapipe(joints, view, visibility?) {
    const { world, image } = landmarks(joints, view, visibility);
    return { poseWorldLandmarks: world, poseLandmarks: image };
  },
  "mediapipe without image landmarks": (joints, view) => ({ poseWorldLandmarks: landmarks(joints, view).world }),
};

async function bonesOf(input, options = {}) {
  const document = await retarget(new TextEncoder().encode(JSON.stringify(input)), options);
  assert.deepEqual(document.warnings, []);
  const frames = document.frames.map(({ time, poses }) => ({ time, ...forward(document, poses[0]) }));
  return { frames, rest: forward(document), at: (time) => frames[Math.round(30 * time)] };
}

const film = (seconds, frameAt, options?) =>
  bonesOf(Array.from({ length: 30 * seconds + 1 }, (_, i) => ({ time: i / 30, ...frameAt(i / 30) })), options);

const axisOf = ({ q }, axis) => new Vector3(...axis).applyQuaternion(new Quaternion(...q));
const yawOf = (bone) => Math.atan2(axisOf(bone, [0, 0, 1]).x, axisOf(bone, [0, 0, 1]).z) * 180 / Math.PI;
const degreesBetween = (a, b) => a.angleTo(b) * 180 / Math.PI;
const span = (from, to) => new Vector3(...to.p).sub(new Vector3(...from.p));

for (const [name, write] of Object.entries(WRITERS)) {
  for (const live of [false, true]) {
    Deno.test(`${name}${live ? ", live" : ""}: under a tilted camera, a squat sinks on still feet and the left arm rises`, async () => {
      const pose = (time) => puppet({ squat: 80 * ramp(time, 2, 3), raise: 75 * ramp(time, 0.5, 1.2) });
      const { frames, at, rest } = await film(4, (time) => write(pose(time), camera({ height: 1.9 })), { live });
      near(degreesBetween(span(at(1.9).hips, at(1.9).neck), span(rest.hips, rest.neck)), 0, 4, "upright");
      near(degreesBetween(span(at(1.9).leftUpperArm, at(1.9).leftHand), new Vector3(1, 0, 0)), 0, 4, "arm");
      near(at(1.9).hips.p[1] - at(4).hips.p[1], pose(0).pelvis.y - pose(4).pelvis.y, 0.04, "depth");
      for (const { leftFoot } of frames.slice(15)) {
        near(span(at(0.5).leftFoot, leftFoot).setY(0).length(), 0, 0.005, "slide");
      }
    });
  }
}

for (const name of ["azure", "mediapipe"]) {
  for (
    const options of [{}, { live: true }, { raw: true }, { solver: "orientation" }, { mirror: true }, { backend: "js" }]
  ) {
    Deno.test(`${name}, ${JSON.stringify(options)}: the head turns with the face, and the chest does not`, async () => {
      const { at } = await film(2, (time) => WRITERS[name](puppet({ look: 50 * ramp(time, 0.5, 1) })), options);
      near(yawOf(at(0.3).head), 0, 2);
      near(yawOf(at(2).head), options.mirror ? -50 : 50, 3);
      near(yawOf(at(2).upperChest), 0, 2);
    });
  }

  Deno.test(`${name}: someone who turns their back stays turned, and their left arm stays the left`, async () => {
    const { at } = await film(5, (time) => WRITERS[name](puppet({ heading: 180 * ramp(time, 1, 2.5), raise: 75 })));
    for (const time of [3, 5]) {
      for (const bone of ["hips", "head"]) near(Math.abs(yawOf(at(time)[bone])), 180, 4, bone);
      near(degreesBetween(span(at(time).leftUpperArm, at(time).leftHand), new Vector3(-1, 0, 0)), 0, 5);
    }
  });
}

for (const aspect of [16 / 9, 4 / 3]) {
  Deno.test(`image landmarks give travel and a jump, in a picture ${aspect.toFixed(2)} times as wide as high`, async () => {
    const view = camera({ aspect, fov: 2 * Math.atan(0.637 / aspect) * 180 / Math.PI });
    const lift = (time) => Math.max(0.25 - 4.9 * (time - 5) ** 2, 0);
    const pose = (time) => puppet({ x: 0.8 * ramp(time, 1, 2), z: -ramp(time, 2.5, 4), lift: lift(time) });
    const { at } = await film(6, (time) => WRITERS.mediapipe(pose(time), view));
    const moved = (time) => span(at(0).hips, at(time).hips);
    near(moved(6).x, 0.8, 0.08);
    near(moved(6).z, -1, 0.1);
    near(moved(5).y, 0.25, 0.04);
    for (const time of [3.2, 4.4, 5.6]) near(moved(time).y, 0, 0.03, `at ${time} s`);
  });
}

Deno.test("a foot that stays put in the picture stays planted while the tracker's scale wanders", async () => {
  const { frames } = await film(6, (time) => {
    const { poseWorldLandmarks: world, ...rest } = WRITERS.mediapipe(puppet()), scale = 1 + 0.08 * Math.sin(3 * time);
    return { ...rest, poseWorldLandmarks: world.map(({ x, y, z }) => ({ x: scale * x, y: scale * y, z: scale * z })) };
  }, { live: true });
  for (const frame of frames) {
    for (const bone of ["hips", "leftFoot"]) near(span(frames[0][bone], frame[bone]).length(), 0, 0.04);
  }
});

Deno.test("a crouch that leans forward, as before a jump, does not tilt a webcam's floor", async () => {
  const { at } = await film(5, (time) => {
    const crouch = ramp(time, 1.5, 1.8) - ramp(time, 4, 4.3), joints = puppet({ squat: 35 * crouch });
    for (const [name, position] of Object.entries(joints)) {
      if (!/^(ankle|foot|heel)/.test(name)) position.applyAxisAngle(new Vector3(1, 0, 0), 0.2 * crouch);
    }
    return WRITERS.mediapipe(joints, camera());
  }, { live: true });
  near(degreesBetween(span(at(1.4).hips, at(1.4).neck), span(at(5).hips, at(5).neck)), 0, 1.5);
});

Deno.test("legs that leave the view come to rest without a jump, and move again when they return", async () => {
  const hidden = (time) => (name) => time > 2 && time < 4 && /^(knee|ankle|heel|foot)/.test(name) ? 0.1 : 1;
  const pose = (time) => puppet({ squat: 50 * ramp(time, 1, 1.6) });
  const { frames, at, rest } = await film(6, (time) => WRITERS.mediapipe(pose(time), camera(), hidden(time)), {
    live: true,
  });
  near(at(3.9).hips.p[1], rest.hips.p[1], 0.04);
  near(at(3.9).leftFoot.p[1], rest.leftFoot.p[1], 0.01);
  near(at(6).hips.p[1], at(2).hips.p[1], 0.04);
  assert.ok(at(6).hips.p[1] < rest.hips.p[1] - 0.12);
  frames.slice(1).forEach(({ hips }, i) => near(span(frames[i].hips, hips).length(), 0, 0.05, `frame ${i}`));
});
