import assert from "node:assert/strict";
import { encode as encodeBmp } from "fast-bmp";
import { decode as decodePng } from "fast-png";
import { Matrix4, Triangle, Vector3 } from "three";
import { glbParts } from "../export/support/peers.ts";
import { RED_PNG } from "./support/mixamo.ts";
import { assertNear, assertSameCloud, converted } from "./support/played.ts";
import { doubles, FbxScene, integers, layerElement } from "./support/scene.ts";

const SQUARE = [[0, 0, 0], [100, 0, 0], [100, 100, 0], [0, 100, 0]];
const at = (...position) => new Matrix4().makeTranslation(...position);
const points = (...all) => all.map((point) => new Vector3(...point));

function square(elements = [], values = {}) {
  const scene = new FbxScene(), node = scene.node("square", values, 0n, "Mesh");
  return { scene, node, geometry: scene.geometry(node, SQUARE, [[0, 1, 2, 3]], elements) };
}

Deno.test("an FBX skin binds where its clusters say, wherever the mesh and the bones are now", async () => {
  const meshWorld = at(0, 50, 0), boneWorlds = [at(0, 10, 0), at(0, 100, 0)];
  // Files have a matrix from the mesh to each bone. Some writers give the mesh's own world matrix instead.
  for (const meshToBone of [(bone) => bone.clone().invert().multiply(meshWorld), () => meshWorld]) {
    const { scene, geometry } = square([], { "Lcl Translation": [999, 0, 0], GeometricTranslation: [0, 0, 20] });
    const lower = scene.node("lower", { "Lcl Translation": [0, 10, 0] }, 0n, "LimbNode");
    const upper = scene.node("upper", { "Lcl Translation": [0, 90, 0], "Lcl Rotation": [0, 0, 90] }, lower, "LimbNode");
    const clusters = [{ bone: lower, points: [0, 1, 2], weights: [1, 0.5, 3] }, {
      bone: upper,
      points: [2, 3],
      weights: [1, 1],
    }];
    scene.skin(
      geometry,
      clusters.map((cluster, i) => ({ ...cluster, boneWorld: boneWorlds[i], meshToBone: meshToBone(boneWorlds[i]) })),
    );
    const { vertices, warnings } = await converted(scene.binary());
    assertSameCloud(vertices(), points([0, 0.5, 0.2], [1, 0.5, 0.2], [0.625, 1.625, 0.2], [-0.5, 1, 0.2]), 0.01);
    assert.deepEqual(warnings, []);
  }
});

Deno.test("an FBX vertex keeps its eight heaviest bones, and one with none stays put, with a warning", async () => {
  const { scene, geometry } = square();
  scene.skin(
    geometry,
    Array.from({ length: 10 }, (_, i) => (
      {
        bone: scene.node(`bone${i}`, {}, 0n, "LimbNode"),
        points: [0],
        weights: [i + 1],
        boneWorld: at(0, 0, 0),
        meshToBone: at(0, 0, 0),
      }
    )),
  );
  const model = await converted(scene.ascii()), { attributes } = model.node("square").geometry;
  assert.deepEqual([...attributes.skinIndex.array.slice(0, 4), ...attributes.joints_1.array.slice(0, 4)], [
    9,
    8,
    7,
    6,
    5,
    4,
    3,
    2,
  ]);
  assertNear(model.vertices()[2], [1, 1, 0], 0.01);
  assert.match(model.warnings.find(({ code }) => code === "unweighted-vertices").message, /"square"/);
});

Deno.test("a concave FBX polygon is cut inside its outline", async () => {
  const scene = new FbxScene(), arrow = [[0, 0, 0], [100, 50, 0], [200, 0, 0], [100, 200, 0]];
  scene.geometry(scene.node("arrow", {}, 0n, "Mesh"), arrow, [[0, 1, 2, 3]]);
  const model = await converted(scene.binary()),
    vertices = model.vertices(),
    { array } = model.node("arrow").geometry.index;
  const triangles = [0, 3].map((first) =>
    new Triangle().setFromPointsAndIndices(vertices, ...array.slice(first, first + 3))
  );
  assert.deepEqual(triangles.map((triangle) => [triangle.getArea(), triangle.getNormal(new Vector3()).z]), [[0.75, 1], [
    0.75,
    1,
  ]]);
});

Deno.test("FBX normals, texture coordinates and materials are read in each mapping", async () => {
  const scene = new FbxScene(), node = scene.node("pair", {}, 0n, "Mesh");
  scene.geometry(node, SQUARE, [[0, 1, 2], [0, 2, 3]], [
    layerElement("Normal", "ByPolygon", [doubles("Normals", [0, 0, 2, 1, 0, 0])]),
    layerElement("UV", "ByPolygonVertex", [doubles("UV", [0, 0, 0.5, 0.25]), integers("UVIndex", [0, 1, 0, 1, 0, 1])]),
    layerElement("Material", "ByPolygon", [integers("Materials", [1, 0])]),
  ]);
  scene.material(node, "green", { DiffuseColor: [0, 1, 0], Opacity: 0.5 });
  scene.texture(scene.material(node, "painted"), "DiffuseColor", "red.png", RED_PNG, { Scaling: [2, 2, 1] });
  const [painted, green] = (await converted(scene.ascii())).node("pair").children;
  const lists = ({ geometry: { attributes: { normal, uv } } }) => [[...normal.array.slice(0, 3)], [...uv.array]];
  assert.deepEqual([painted.material.name, ...lists(painted)], ["painted", [0, 0, 1], [0, 1, 1, 0.5, 0, 1]]);
  assert.deepEqual([green.material.name, ...lists(green)], ["green", [1, 0, 0], [0.5, 0.75, 0, 1, 0.5, 0.75]]);
  assert.deepEqual([...green.material.color, green.material.opacity], [0, 1, 0, 0.5]);
});

Deno.test("FBX blend shapes become named morph targets, which a take moves", async () => {
  const { scene, geometry } = square(), channel = scene.blendShape(geometry, "smile", [2], [[0, 0, 40]]);
  scene.animate(scene.layer(scene.take("grin", 1)), channel, "DeformPercent", { DeformPercent: [[0, 0], [1, 100]] });
  const model = await converted(scene.binary());
  model.seek(0.5);
  assert.deepEqual(model.node("square").morphTargetDictionary, { smile: 0 });
  assertSameCloud(model.vertices(), points([0, 0, 0], [1, 0, 0], [1, 1, 0.2], [0, 1, 0]), 0.01);
});

Deno.test("hidden FBX meshes and lesser levels of detail are left out", async () => {
  const scene = new FbxScene(), group = scene.node("levels", {}, 0n, "LodGroup");
  for (const [name, values, parent] of [["near", {}, group], ["far", {}, group], ["collider", { Visibility: 0 }, 0n]]) {
    scene.geometry(scene.node(name, values, parent, "Mesh"), SQUARE, [[0, 1, 2]]);
  }
  assert.deepEqual((await converted(scene.binary())).json.meshes.map(({ name }) => name), ["near"]);
});

async function textured(path, content, { form = "binary", resolve } = {}) {
  const { scene, node } = square();
  scene.texture(scene.material(node, "paint"), "DiffuseColor", path, content);
  const { glb, warnings } = await converted(scene[form](), resolve), { json, binary } = glbParts(glb);
  const { byteOffset = 0, byteLength } = json.bufferViews[json.images?.[0].bufferView] ?? {};
  const png = byteLength && decodePng(binary.slice(byteOffset, byteOffset + byteLength));
  return { pixels: png && [...png.data].filter((_, i) => i % png.channels < 3), warnings };
}

Deno.test("embedded PNG, TGA and BMP textures reach the GLB, the right way up", async () => {
  const redOverBlue = [255, 0, 0, 0, 0, 255];
  const tga = Uint8Array.of(0, 0, 2, ...Array(9).fill(0), 1, 0, 2, 0, 24, 0, 255, 0, 0, 0, 0, 255);
  const bmp = encodeBmp({
    width: 1,
    height: 2,
    channels: 3,
    components: 3,
    bitsPerPixel: 24,
    data: Uint8Array.from(redOverBlue),
  });
  for (const form of ["binary", "ascii"]) {
    assert.deepEqual(await textured("a.png", RED_PNG, { form }), { pixels: [255, 0, 0], warnings: [] });
    assert.deepEqual(await textured("a.TGA", tga, { form }), { pixels: redOverBlue, warnings: [] });
    assert.deepEqual(await textured("a.bmp", bmp, { form }), { pixels: redOverBlue, warnings: [] });
  }
});

Deno.test("a texture that is not embedded is sought only below the file's folder, and named if it is absent", async () => {
  const asked = [], resolve = (uri) => void asked.push(uri);
  const { warnings: [{ code, message }] } = await textured("C:\\..\\..\\my art\\skin.png", undefined, { resolve });
  assert.deepEqual(asked, ["my%20art/skin.png", "skin.png", "textures/skin.png", "Textures/skin.png"]);
  assert.equal(code, "texture-left-out");
  assert.match(message, /"skin.png".*media embedded/);
  const beside = (uri) => uri === "skin.png" ? RED_PNG : undefined;
  assert.deepEqual(await textured("/home/me/skin.png", undefined, { resolve: beside }), {
    pixels: [255, 0, 0],
    warnings: [],
  });
});

Deno.test("a texture that is unknown, or claims a huge size, is left out with a warning", async () => {
  const huge = Uint8Array.of(0, 0, 10, ...Array(9).fill(0), 255, 255, 255, 255, 24, 0, 255, 0, 0, 0);
  for (const [name, content] of [["skin.psd", new TextEncoder().encode("8BPS")], ["skin.tga", huge]]) {
    const { pixels, warnings } = await textured(name, content);
    assert.equal(pixels, undefined);
    assert.match(warnings[0].message, /"skin\.\w+".*use PNG or JPEG/);
  }
});

Deno.test("a material whose texture is absent is grey, not the black that was under it", async () => {
  const { scene, node } = square();
  scene.texture(scene.material(node, "paint", { DiffuseColor: [0, 0, 0] }), "DiffuseColor", "absent.png");
  assert.deepEqual([...(await converted(scene.binary())).node("square").material.color], [0.8, 0.8, 0.8]);
});
