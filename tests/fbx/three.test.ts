// Why three.js's FBXLoader does not read FBX for us. When one of these fails, that reason has gone.
import assert from "node:assert/strict";
import { deflateSync } from "node:zlib";
import { Vector3 } from "three";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { fbxToGlb } from "../../src/fbx/convert.ts";
import { play } from "../export/support/peers.ts";
import { assertNear, assertSameCloud, converted, verticesIn } from "./support/played.ts";
import { claimed } from "./support/records.ts";
import { CUBIC, FbxScene, USER } from "./support/scene.ts";

const SLIDE = { X: [[0, 0], [1, 100]], Y: [[0, 0], [1, 0]], Z: [[0, 0], [1, 0]] };

/** Where each reader has the node "box", or its mesh, in metres. */
async function bothAt(scene, time) {
  // FBXLoader makes a lone node its root.
  scene.node("other");
  const bytes = scene.binary(), ours = await converted(bytes), root = new FBXLoader().parse(bytes.buffer, "");
  root.scale.setScalar(root.userData.unitScaleFactor / 100);
  ours.seek(time);
  play(root, root.animations[0])(time);
  const position = root.getObjectByName("box").getWorldPosition(new Vector3());
  return {
    ours: { position: ours.position("box"), vertices: ours.vertices() },
    theirs: { position, vertices: verticesIn(root) },
  };
}

Deno.test("FBXLoader plays cubic keys as straight lines", async () => {
  const scene = new FbxScene(), eased = [[0, 0, CUBIC | USER], [1, 100, CUBIC | USER]];
  scene.animate(scene.layer(scene.take("ease", 1)), scene.node("box"), "Lcl Translation", { ...SLIDE, X: eased });
  const { ours, theirs } = await bothAt(scene, 0.2);
  assertNear(ours.position, [3 * 0.2 ** 2 - 2 * 0.2 ** 3, 0, 0], 0.01);
  assertNear(theirs.position, [0.2, 0, 0], 0.01);
});

Deno.test("FBXLoader turns an animated node about its origin, not its pivot", async () => {
  const scene = new FbxScene(), node = scene.node("box", { RotationPivot: [100, 0, 0] }, 0n, "Mesh");
  scene.geometry(node, [[100, 0, 0], [150, 0, 0], [100, 0, 10]], [[0, 1, 2]]);
  scene.animate(scene.layer(scene.take("bend", 1)), node, "Lcl Rotation", {
    ...SLIDE,
    X: SLIDE.Y,
    Z: [[0, 0], [1, 90]],
  });
  const { ours, theirs } = await bothAt(scene, 1), points = (...all) => all.map((point) => new Vector3(...point));
  assertSameCloud(ours.vertices, points([1, 0, 0], [1, 0.5, 0], [1, 0, 0.1]), 0.01);
  assertSameCloud(theirs.vertices, points([0, 1, 0], [0, 1.5, 0], [0, 1, 0.1]), 0.01);
});

Deno.test("FBXLoader plays only a take's first layer", async () => {
  const scene = new FbxScene(), take = scene.take("both", 1), node = scene.node("box");
  for (const layer of [scene.layer(take), scene.layer(take)]) scene.animate(layer, node, "Lcl Translation", SLIDE);
  const { ours, theirs } = await bothAt(scene, 1);
  assertNear(ours.position, [2, 0, 0], 0.01);
  assertNear(theirs.position, [1, 0, 0], 0.01);
});

Deno.test("FBXLoader unpacks whatever a file claims, even what nothing uses", () => {
  const scene = new FbxScene(), count = 2 ** 21, stored = deflateSync(new Uint8Array(8 * count));
  scene.node("box");
  scene.add("Unused", "", "", [["Numbers", [claimed(count, stored)]]]);
  const bytes = scene.binary(), { getFloat64 } = DataView.prototype;
  const doublesReadBy = (read) => {
    let doubles = 0;
    DataView.prototype.getFloat64 = function (...place) {
      doubles++;
      return getFloat64.apply(this, place);
    };
    try {
      read();
    } finally {
      DataView.prototype.getFloat64 = getFloat64;
    }
    return doubles;
  };
  assert.ok(8 * count > 900 * bytes.length);
  assert.ok(doublesReadBy(() => new FBXLoader().parse(bytes.buffer, "")) >= count);
  // Were it unpacked, a claim of 32 GB would be refused.
  scene.objects.at(-1)[2] = [["Numbers", [claimed(2 ** 32 - 1, stored)]]];
  assert.ok(fbxToGlb(scene.binary(), "model").glb.length < 1000);
});
