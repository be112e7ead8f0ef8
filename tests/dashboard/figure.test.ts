import assert from "node:assert/strict";
import { Box3, Euler, Quaternion, Vector3 } from "three";
import { Avatar } from "../../src/dashboard/scene/avatar.ts";
import { buildFigure } from "../../src/dashboard/scene/figure.ts";
import { measureRig } from "../../src/dashboard/scene/rig-size.ts";
import { FITTED_ROTATIONS } from "../../src/kernels/layout.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { mannequinMesh } from "../../src/rig/mannequin-mesh/mesh.ts";
import { describeRig } from "../../src/rig/skeleton.ts";
import { Scene } from "../../src/stage/scene/scene.ts";
import { characterWith, detachLimbs, stiffenLimbs } from "../rig/support/characters.ts";
import { frameAt, solo } from "../stage/scene-support.ts";

function buildAvatar(rig) {
  const rigSize = measureRig(rig), avatar = new Avatar(rig, rigSize, buildFigure(rig, rigSize));
  avatar.setPose(undefined, 0);
  return { avatar, mesh: avatar.object.getObjectByProperty("isSkinnedMesh", true) };
}

/** A built-in rig under a root that rotates and scales it, standing at rest; and every tenth vertex of its figure. */
function figureOf(name, angles = [0, 0, 0], size = 1) {
  const { skeleton, animated } = describeRig(builtInRig(name), "gltf");
  const rotation = new Quaternion().setFromEuler(new Euler(...angles)).toArray();
  const root = {
    name: "root",
    humanoid: null,
    parent: -1,
    translation: [0, 0, 0],
    rotation,
    scale: [size, size, size],
  };
  const rig = {
    skeleton: [root, ...skeleton.map((node) => ({ ...node, parent: node.parent + 1 }))],
    animated: animated.map((entry) => entry + 1),
  };
  const { avatar, mesh } = buildAvatar(rig);
  const points = Array.from(
    { length: mesh.geometry.attributes.position.count / 10 },
    (_, i) => mesh.localToWorld(mesh.getVertexPosition(10 * i, new Vector3())),
  );
  return { avatar, points };
}

Deno.test("the mannequin's figure is its own mesh, whichever way its rig rests and in whatever unit", () => {
  const { positions } = mannequinMesh();
  for (const [angles, size] of [[[0, 0, 0], 1], [[0, Math.PI, 0], 100], [[0, Math.PI / 2, 0], 17]]) {
    figureOf("mannequin", angles, size).points.forEach((point, i) => {
      assert.ok(point.distanceTo(new Vector3().fromArray(positions, 30 * i)) < 1e-4, `vertex ${10 * i} at ${angles}`);
    });
  }
});

Deno.test("a figure cut to another rig stands on the floor and covers its joints, even from a Z-up file", () => {
  for (const angles of [[0, 0, 0], [Math.PI / 2, 0, 0]]) {
    const { avatar, points } = figureOf("unity-chan", angles), { min, max } = new Box3().setFromPoints(points);
    assert.ok(Math.abs(min.y) < 0.005 && Math.abs(max.y - avatar.height) < 0.01, `from ${min.y} to ${max.y}`);
    for (const bone of ["leftLowerArm", "rightHand", "leftIndexDistal", "rightLowerLeg", "leftFoot"]) {
      const joint = new Vector3(...avatar.position(bone));
      const around = new Box3().setFromPoints(points.filter((point) => point.distanceTo(joint) < 0.06));
      assert.ok(around.containsPoint(joint), bone);
    }
  }
});

Deno.test("at any height, the figure's soles stay on the floor in a walk and never sink in a run", () => {
  // A pose's translations go by place in the skeleton, so this one has no root put before it.
  const { avatar, mesh } = buildAvatar(describeRig(builtInRig("mannequin"), "gltf"));
  const { position } = mesh.geometry.attributes, point = new Vector3();
  const soles = [...Array(position.count).keys()].filter((i) => position.getY(i) < 0.02);
  for (const [clip, highest] of [["walk", 0.01], ["run", 0.15]]) {
    for (const height of [-1, 0, 1]) {
      const scene = Scene.from({ version: 1, characters: [{ id: "a", height, tracks: [{ clip, loop: true }] }] });
      for (let time = 0; time < 0.6; time += 0.04) {
        const [{ values, at, scene: fields }] = scene.frame(time).poses;
        avatar.setPose({
          ...fields,
          id: "a",
          hips: values.slice(at, at + 3),
          rotations: values.slice(at + FITTED_ROTATIONS),
        });
        const lowest = Math.min(...soles.map((i) => mesh.localToWorld(mesh.getVertexPosition(i, point)).y));
        assert.ok(lowest > -0.01 && lowest < highest, `${clip} at height ${height} and ${time} s: ${lowest} m`);
      }
    }
  }
});

Deno.test("a figure on loose limbs is the one on attached limbs, at any height and with or without elbows", () => {
  for (const changes of [[], [stiffenLimbs]]) {
    const rigs = [characterWith(...changes).rig, characterWith(...changes, detachLimbs).rig];
    for (const height of [0, -1]) {
      const [attached, loose] = rigs.map((rig) => {
        const scene = solo({ height, tracks: [{ clip: "high-five" }] }, { rig });
        const { avatar, mesh } = buildAvatar(scene.header), { count } = mesh.geometry.attributes.position;
        avatar.setPose(frameAt(scene, 0.9).poses[0]);
        const length = (from, to) =>
          new Vector3(...avatar.position(from)).distanceTo(new Vector3(...avatar.position(to)));
        assert.ok(length("rightUpperArm", "rightHand") > 0.2 && length("leftUpperLeg", "leftFoot") > 0.4);
        return Array.from(
          { length: count / 20 },
          (_, i) => mesh.localToWorld(mesh.getVertexPosition(20 * i, new Vector3())),
        );
      });
      loose.forEach((point, i) =>
        assert.ok(point.distanceTo(attached[i]) < 1e-3, `vertex ${20 * i} at height ${height}`)
      );
    }
  }
});
