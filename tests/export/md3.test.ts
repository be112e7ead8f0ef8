// MD3 out, as assimp reads it. model-readers.test.ts tries every model.
import assert from "node:assert/strict";
import { decode as decodePng, encode as encodePng } from "fast-png";
import { unzipSync } from "fflate";
import { SphereGeometry, Triangle, Vector3 } from "three";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { exportInput } from "../../src/export/convert.ts";
import { convert, simulate } from "../../src/mod.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { workspace } from "../cli/support.ts";
import { assertSameCloud } from "../fbx/support/played.ts";
import { BODY } from "../rig/support/block-figure.ts";
import { assertProblem, frames, inProcess } from "../server/support.ts";
import { needs } from "../support/needs.ts";
import { documentOf, exportDocument, exportOf, routine } from "./support/exports.ts";
import { inAssimp, INCH, layoutOf } from "./support/md3.ts";
import { figureWith, glbVerticesAt, paintedFigure, visit } from "./support/models.ts";

const MD3 = { format: "md3" }, SHORT = routine().slice(10, 25);

Deno.test("triangles and normals face outwards, on a mirrored mesh too", needs("assimp"), async () => {
  for (const scale of [[1, 1, 1], [-1, 1, 1]]) {
    const ball = { on: "head", shapes: [["head", new SphereGeometry(0.2, 16, 12).translate(0, 1.7, 0)]] };
    const character = await figureWith(({ nodes }) => nodes.at(-1).scale = scale, "ball", [ball]);
    const model = await inAssimp((await exportOf(SHORT, MD3, character)).bytes, 5);
    const [mesh] = model.node(model.json.nodes[model.json.scenes[0].nodes[0]].name).getObjectsByProperty(
      "isMesh",
      true,
    );
    const { attributes: { position, normal }, index } = mesh.geometry;
    mesh.geometry.computeBoundingBox();
    const centre = mesh.geometry.boundingBox.getCenter(new Vector3());
    for (let at = 0; at < index.count; at += 3) {
      const corners = index.array.subarray(at, at + 3),
        triangle = new Triangle().setFromAttributeAndIndices(position, ...corners);
      const outward = triangle.a.clone().sub(centre).normalize();
      assert.ok(triangle.getNormal(new Vector3()).dot(outward) > 0.9);
      assert.ok(new Vector3().fromBufferAttribute(normal, corners[0]).dot(outward) > 0.95);
    }
  }
});

Deno.test("each frame has its name and its bounds, and clips follow one another", async () => {
  const take = (action) =>
    new File([JSON.stringify([...simulate({ action, duration: 1, rate: 5 })])], `${action}.json`);
  const { files: [{ bytes }], warnings } = await convert([take("wave"), take("squat")], MD3);
  const { frames, surfaces } = layoutOf(bytes);
  assert.deepEqual([frames.length, frames[4].name, frames[5].name], [10, "wave_4", "squat_0"]);
  assert.match(warnings.join(), /"wave" is 0 to 4 at 5 a second, "squat" is 5 to 9 at 5 a second/);
  frames.forEach(({ low, high, radius }, frame) => {
    const all = surfaces.flatMap(({ vertices }) => vertices(frame));
    assert.deepEqual(
      [low, high],
      ["min", "max"].map((pick) => all.reduce((a, b) => a[pick](b), all[0].clone()).toArray()),
    );
    assert.ok(Math.abs(radius - Math.max(...all.map((vertex) => vertex.length()))) < 1e-4);
  });
});

Deno.test("someone who is away has no size, and uneven frames are resampled", async () => {
  const character = await figureWith(),
    { surfaces } = layoutOf((await exportOf(visit(), MD3, character)).bytes);
  const shown = [5, 15, 22, 28].map((frame) =>
    surfaces.flatMap(({ vertices }) => vertices(frame)).filter((vertex) => vertex.length() > 0).length
  );
  assert.deepEqual(shown.map((count) => +(count / shown[0]).toFixed(2)), [1, 2, 1, 2]);
  const { bytes, warnings } = await exportOf(frames(31).filter((_, i) => i % 10 !== 5), MD3, character);
  assert.equal(layoutOf(bytes).frames.length, 31);
  assert.match(warnings.join(), /MD3 needs an even rate/);
});

Deno.test("a surface names its texture, or an image of its colour, and morph targets keep their weights", async () => {
  const png = encodePng({ width: 1, height: 1, channels: 3, data: Uint8Array.of(9, 99, 199) });
  const character = await paintedFigure(png), input = [new TextEncoder().encode(JSON.stringify(SHORT))];
  const { files: [{ companions: [texture, swatch] }] } = await exportInput(input, character, MD3);
  const { surfaces } = layoutOf((await exportOf(SHORT, MD3, character)).bytes);
  assert.deepEqual(surfaces.map(({ skin }) => skin), [texture.name, swatch.name]);
  assert.match(texture.name, /^_up_skin_[\da-f]{8}\.png$/);
  assert.deepEqual([texture.bytes, [...decodePng(swatch.bytes).data.subarray(0, 3)]], [png, [255, 188, 0]]);
  const { position } = BODY[0][1].attributes;
  assert.ok(
    Math.hypot(surfaces[0].uvs[0] - 0.5 - 2 * position.getX(0), surfaces[0].uvs[1] - 2 * position.getY(0)) < 1e-6,
  );
  const baked = surfaces.flatMap(({ vertices }) => vertices(3)).map(({ x, y, z }) =>
    new Vector3(y, z, x).multiplyScalar(INCH)
  );
  assertSameCloud(baked, (await glbVerticesAt(SHORT, {}, character))(1), 0.5);
});

Deno.test("what MD3 cannot hold is refused by name, and too many frames before the rest is read", async () => {
  const character = await figureWith(), [frame] = simulateFrames({ duration: 0.1 });
  let read = 0;
  function* standing(count) {
    for (read = 0; read < count; read++) {
      yield new TextEncoder().encode(`${JSON.stringify({ ...frame, time: read / 30 })}\n`);
    }
  }
  await exportInput(standing(1024), character, MD3);
  await assert.rejects(exportInput(standing(108_000), character, MD3), {
    code: "md3-too-large",
    message: /1024 frames.*34\.133 s/,
  });
  assert.ok(read < 5000, `${read}`);

  const document = await documentOf(SHORT, {}, character);
  document.frames.forEach(({ poses: [pose] }, i) => pose.hips[0] += i);
  await assert.rejects(
    exportDocument(document, "md3", { figure: character }),
    /mesh is 13\.\d+ m from the origin, and MD3 reaches 13 m/,
  );
  const motley = await figureWith((json) => {
    json.materials = Array.from({ length: 33 }, () => ({}));
    json.meshes[0].primitives = json.materials.map((_, material) => ({ ...json.meshes[0].primitives[0], material }));
  });
  await assert.rejects(exportOf(SHORT, MD3, motley), { code: "md3-too-large", message: /materials: 33.*32 surfaces/ });
  await assert.rejects(exportOf(SHORT, MD3, { rig: builtInRig("unity-chan") }), { code: "no-mesh" });
  for (const options of [{ mesh: false }, { reduce: true }]) {
    await assert.rejects(exportOf(SHORT, { ...MD3, ...options }), { code: "invalid-option", message: /MD3/ });
  }
});

Deno.test("the command line and HTTP give the library's MD3, and its images where they can", async () => {
  const recording = JSON.stringify(SHORT), { files: [{ bytes, companions }] } = await convert(recording, MD3);
  const images = Object.fromEntries(companions.map(({ name, bytes }) => [name, bytes]));
  await using folder = await workspace();
  await Deno.writeTextFile(folder.at("take.json"), recording);
  for (const [output, place] of [["take.md3", ""], ["all/ --format md3", "all/"]]) {
    assert.equal((await folder.run(`retarget take.json -o ${output}`)).code, 0);
    for (const [name, wanted] of Object.entries({ "take.md3": bytes, ...images })) {
      assert.deepEqual(await Deno.readFile(folder.at(place + name)), wanted);
    }
  }

  await using api = await inProcess();
  const post = (query, headers) =>
    api.send("POST", `/v1/retarget?format=md3${query}`, new TextEncoder().encode(recording), headers);
  const alone = await post("");
  assert.deepEqual([await alone.bytes(), alone.headers.get("posewire-warning-codes")], [bytes, '["images-left-out"]']);
  assert.deepEqual({ ...unzipSync(await (await post("", { accept: "application/zip" })).bytes()) }, {
    "mannequin.md3": bytes,
    ...images,
  });
  await assertProblem(post("&rig=unity-chan"), 400, "no-mesh", /has no mesh/);
});
