import assert from "node:assert/strict";
import { Box3, Line3, Triangle, Vector3 } from "three";
import { builtInRig } from "../../src/rig/built-in.ts";
import { HUMAN_BONES } from "../../src/pose/humanoid.ts";
import { mannequinMesh } from "../../src/rig/mannequin-mesh/mesh.ts";
import { worldTransforms } from "../../src/rig/rig.ts";

const rig = builtInRig("mannequin");
const { positions, normals, joints, weights, indices, groups } = mannequinMesh();
const vertex = (from, i) => new Vector3().fromArray(from, 3 * i);
const vertexCount = positions.length / 3;

Deno.test("the mannequin stands on the floor, 1.75 m tall, and is the same on both sides", () => {
  const { min, max } = new Box3().setFromArray(positions);
  assert.ok(Math.abs(min.y) < 0.001, `soles at ${min.y}`);
  assert.ok(Math.abs(max.y - 1.75) < 0.001, `crown at ${max.y}`);
  assert.ok(Math.abs(min.x + max.x) < 1e-6);
});

Deno.test("the mannequin's surface is closed and faces outward, with unit normals that agree", () => {
  const edges = new Set();
  let volume = 0, disagreeing = 0;
  for (let i = 0; i < indices.length; i += 3) {
    const corners = [...indices.subarray(i, i + 3)], [a, b, c] = corners.map((corner) => vertex(positions, corner));
    corners.forEach((corner, k) => edges.add(corner * 65536 + corners[(k + 1) % 3]));
    volume += a.dot(b.clone().cross(c)) / 6;
    const shading = corners.reduce((sum, corner) => sum.add(vertex(normals, corner)), new Vector3());
    if (new Triangle(a, b, c).getNormal(new Vector3()).dot(shading) <= 0) disagreeing++;
  }
  assert.equal(edges.size, indices.length);
  for (const edge of edges) assert.ok(edges.has(edge % 65536 * 65536 + Math.floor(edge / 65536)));
  assert.ok(volume > 0.05 && volume < 0.09, `an adult is about 70 litres, not ${volume * 1000}`);
  assert.equal(disagreeing, 0);
  for (let i = 0; i < vertexCount; i++) assert.ok(Math.abs(vertex(normals, i).length() - 1) < 1e-5);
  assert.equal(groups.reduce((next, { start, count }) => start === next ? next + count : NaN, 0), indices.length);
});

Deno.test("all 52 bones move the mannequin's mesh, and each moves only what is near it", () => {
  const world = worldTransforms(rig.nodes).map(({ position }) => new Vector3(...position));
  const bones = world.map((start, i) => new Line3(start, world[rig.nodes.findIndex(({ parent }) => parent === i)]));
  const used = new Set();
  for (let i = 0; i < vertexCount; i++) {
    const point = vertex(positions, i), own = weights.subarray(4 * i, 4 * i + 4);
    assert.ok(Math.abs(own[0] + own[1] + own[2] + own[3] - 1) < 1e-6);
    own.forEach((weight, k) => {
      if (weight < 0.3) return;
      const joint = joints[4 * i + k], { name } = rig.nodes[joint];
      const away = bones[joint].closestPointToPoint(point, true, new Vector3()).distanceTo(point);
      assert.ok(away < (/Thumb|Index|Middle|Ring|Little/.test(name) ? 0.02 : 0.2), `${name} reaches ${away} m`);
      used.add(joint);
    });
  }
  assert.deepEqual(HUMAN_BONES.filter((bone) => !used.has(rig.bones[bone])), []);
});
