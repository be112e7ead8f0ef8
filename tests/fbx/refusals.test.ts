// Old, damaged and hostile files.
import assert from "node:assert/strict";
import { deflateSync } from "node:zlib";
import { fbxToGlb } from "../../src/fbx/convert.ts";
import { RED_PNG } from "./support/mixamo.ts";
import { claimed } from "./support/records.ts";
import { FbxScene } from "./support/scene.ts";

const TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]];
const encode = (text) => new TextEncoder().encode(text);
const refuses = (bytes, code, message) => assert.throws(() => fbxToGlb(bytes, "clips"), { code, message });

/** A triangle, and whatever `change` does to it. */
function sceneWith(change = () => {}, settings = {}) {
  const scene = new FbxScene(settings), node = scene.node("Body", {}, 0n, "Mesh");
  const geometry = scene.geometry(node, TRIANGLE, [[0, 1, 2]]);
  change({ scene, node, geometry, fields: scene.objects.at(-1)[2] });
  return scene;
}
const text = () => new TextDecoder().decode(sceneWith().ascii());
const keyed = (keys, stop = 1) =>
  sceneWith(({ scene, node }) =>
    scene.animate(scene.layer(scene.take("Walk", stop)), node, "Lcl Rotation", { X: keys })
  );

Deno.test("FBX 6 is refused with its version and a way out", () => {
  const message = /version 6100.*export it as FBX 2011 or later/;
  refuses(sceneWith().binary({ version: 6100 }), "invalid-fbx", message);
  refuses(encode("; FBX 6.1.0 project file\nObjects: {\n Vertices: 0,0\n,0\n"), "invalid-fbx", message);
  refuses(encode("FBXHeaderExtension: {\n FBXVersion: 6100\n}\n"), "invalid-fbx", message);
});

Deno.test("an FBX file that is cut off anywhere before its end is refused as such", () => {
  const [binary, ascii] = [sceneWith().binary().subarray(0, -176), encode(text().trimEnd())];
  for (const whole of [binary, ascii]) {
    for (let length = 24; length < whole.length; length++) {
      refuses(
        whole.subarray(0, length),
        "invalid-fbx",
        new RegExp(`cut off after ${length} bytes: copy or export it again`),
      );
    }
  }
});

Deno.test("a fault in an FBX file is refused with its place and value", () => {
  const faults = [
    [encode(text().replace("a: 0,0,0,1", "a: 0,0,zero,1")), /line \d+, where "zero" is not a number/],
    [
      encode(text().replace("Vertices: *9", "Vertices: *12")),
      /line \d+, where "Vertices" does not have its 12 numbers/,
    ],
    [encode(text().replace("a: 0,1,-3", "a: 0,7,-3")), /uses point 7 in the mesh "Body", which has 3/],
    [encode(text().replace("a: 0,0,0,1", "a: 0,0,1.#QNAN,1")), /coordinate NaN in the mesh "Body"/],
    [sceneWith().binary().map((byte) => byte || 32), /damaged header: copy it again, as binary data/],
    [sceneWith(undefined, { UnitScaleFactor: 0 }).binary(), /a unit of 0 cm/],
    [sceneWith(undefined, { UpAxis: 2 }).binary(), /0, 2, 2 for its three axes/],
    [
      sceneWith(({ scene }) => scene.node("Arm", { "Lcl Scaling": [1, NaN, 1] })).binary(),
      /NaN in "Lcl Scaling" of "Arm"/,
    ],
    [sceneWith(({ scene, node }) => scene.connect(node, node)).binary(), /"Body", that is its own ancestor/],
    [keyed([[1, 0], [0, 9]]).binary(), /out of order at 0 s in "Body" in the take "Walk"/],
    [keyed([[0, 0], [1, Infinity]]).binary(), /the key Infinity at 1 s in "Body"/],
    [new FbxScene().ascii(), /no nodes: export it with its skeleton/],
  ];
  for (const [bytes, message] of faults) refuses(bytes, "invalid-fbx", message);
});

Deno.test("an FBX array may not claim more than the file's size warrants, nor unpack to more than it claims", () => {
  const zeros = deflateSync(new Uint8Array(2 ** 20));
  const claiming = (count) => sceneWith(({ fields }) => fields[0] = ["Vertices", [claimed(count, zeros)]]).binary();
  refuses(
    claiming(2 ** 28),
    "fbx-too-large",
    /needs over 64 MB.*the 268435456 numbers of "Vertices": export it again with lighter/,
  );
  refuses(claiming(9), "invalid-fbx", /byte \d+, where "Vertices" does not unpack to its 9 numbers/);
  refuses(encode(text().replace("Vertices: *9", "Vertices: *999999999")), "invalid-fbx", /its 999999999 numbers/);
});

Deno.test("what an FBX file shares is charged for each use", () => {
  const instanced = sceneWith(({ scene, geometry, fields }) => {
    fields[0] = ["Vertices", [new Float64Array(300_000)]];
    for (let i = 0; i < 500; i++) scene.connect(geometry, scene.node(`copy${i}`));
  });
  refuses(instanced.binary(), "fbx-too-large", /needs over \d+ MB/);
  const longTakes = sceneWith(({ scene, node }) => {
    const layer = scene.layer(scene.take("Walk", 1000));
    scene.animate(layer, node, "Lcl Rotation", { X: [[0, 0], [1000, 9]] });
    for (let i = 0; i < 500; i++) scene.connect(layer, scene.take(`Walk${i}`, 1000));
  });
  refuses(longTakes.binary(), "fbx-too-large", /needs over \d+ MB.*the take "Walk\d+"/);
});

Deno.test("text that is passed over, and an image that is embedded again, are charged for each use", () => {
  const padded = sceneWith(({ scene, geometry }) => {
    for (let i = 0; i < 2000; i++) scene.connect(geometry, scene.node(`copy${i}`));
  });
  const commented = new TextDecoder().decode(padded.ascii()).replace("GeometryVersion", `;${"-".repeat(1e6)}\n$&`);
  refuses(encode(commented), "fbx-too-large", /needs over \d+ MB/);

  const image = new Uint8Array(1e6);
  image.set(RED_PNG);
  const repainted = sceneWith(({ scene, geometry }) => {
    const video = scene.add("Video", "", "Clip", [["Content", [image]]]);
    for (let i = 0; i < 200; i++) {
      const node = scene.node(`copy${i}`), texture = scene.add("Texture", "", "", [["FileName", [`${i}.png`]]]);
      scene.connect(geometry, node);
      scene.connect(video, scene.connect(texture, scene.material(node, ""), "DiffuseColor"));
    }
  });
  assert.throws(() => fbxToGlb(repainted.binary(), "model"), {
    code: "fbx-too-large",
    message: /the texture "\d+.png"/,
  });
});

Deno.test("FBX nodes and takes are limited, and a model does without takes that are too long", () => {
  const repeat = (count, add) => sceneWith(({ scene }) => Array.from({ length: count }, () => add(scene))).ascii();
  refuses(repeat(9999, (scene) => scene.node("")), "fbx-too-large", /10000 nodes, and the most is 9999/);
  refuses(repeat(1001, (scene) => scene.take("", 1)), "fbx-too-large", /1001 takes, and the most is 1000/);
  const long = keyed([[0, 0], [1e5, 9]], 1e5).binary();
  refuses(long, "fbx-too-large", /100000 s in the take "Walk", and the most is 1200 s: cut it/);
  assert.deepEqual(fbxToGlb(long, "model").warnings.map(({ code }) => code), ["takes-left-out"]);
});

Deno.test("deep nesting in an FBX file overflows no stack", () => {
  const nested = `${text()}${"A: {".repeat(1e5)}${"}".repeat(1e5)}`;
  assert.deepEqual(fbxToGlb(encode(nested), "model"), fbxToGlb(encode(text()), "model"));
  const chain = sceneWith(({ scene, node }) => Array(9000).fill().reduce((parent) => scene.node("", {}, parent), node));
  assert.equal(fbxToGlb(chain.ascii(), "model").warnings.length, 0);
});

Deno.test("ASCII FBX is read in UTF-16, with a byte order mark, with any line ending and without its comment", () => {
  const source = text().replace("Body", "Körper"), expected = fbxToGlb(encode(source), "model");
  const variants = [
    encode(`\ufeff${source.replaceAll("\n", "\r\n")}`),
    encode(source.replaceAll("\n", "\r")),
    encode(source.replace(/^;.*\n/, "")),
    new Uint8Array(Uint16Array.from(`\ufeff${source}`, (letter) => letter.charCodeAt(0)).buffer),
    Uint8Array.from(source, (letter) => letter.charCodeAt(0)),
  ];
  for (const bytes of variants) assert.deepEqual(fbxToGlb(bytes, "model"), expected);
});
