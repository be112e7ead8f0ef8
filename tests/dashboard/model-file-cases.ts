// Models that are compressed, or that come as several files.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { validateBytes } from "gltf-validator";
import { joinBytes } from "../../src/text/bytes.ts";
import { blockFigure, glbOf } from "../rig/support/block-figure.ts";
import { answer, drop, eventually, frameAt, holdPose, pageTest, shows } from "./browser.ts";

/** Eight by eight pixels of magenta. The KTX2 files are what `basisu -ktx2` makes of the PNG, and with `-uastc`. */
const MAGENTA = {
  png: Uint8Array.fromBase64(
    "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAIAAABLbSncAAAAEUlEQVR4nGP4z/AfK2IYWhIA0ad/gXfwoGMAAAAASUVORK5CYII=",
  ),
  etc1s: Uint8Array.fromBase64(
    "q0tUWCAyMLsNChoKAAAAAAEAAAAIAAAACAAAAAAAAAAAAAAAAQAAAAQAAAABAAAAsAAAACwAAADcAAAAJAAAAAABAAAAAAAAvwAAAAAAAADC" +
      "AQAAAAAAAAEAAAAAAAAAAAAAAAAAAADBAQAAAAAAAAEAAAAAAAAAAAAAAAAAAADAAQAAAAAAAAEAAAAAAAAAAAAAAAAAAAC/AQAAAAAAAAEA" +
      "AAAAAAAAAAAAAAAAAAAsAAAAAAAAAAIAKACjAQIAAwMAAAAAAAAAAAAAAAA/AAAAAAAAAAAA/////x8AAABLVFh3cml0ZXIAQmFzaXMgVW5p" +
      "dmVyc2FsIDEuMTUAAAEAAQApAAAABQAAAC0AAAAAAAAAAAAAAAAAAAABAAAAAAAAAAAAAAAAAAAAAAAAAAEAAAAAAAAAAAAAAAAAAAAAAAAA" +
      "AQAAAAAAAAAAAAAAAAAAAAAAAAABAAAAAAAAAAAAAAABwAQAAAAAAAAiApgIAAAAAABAEggAJgAAAAAAABABwAQAAAAAAAACAayqqqoCAMFE" +
      "AAAAAAAAEuG/VQAwAQAAAAAAgBACJgQIAAAAAJBMIwBMAAgAAAAAIAIBAQEBBA==",
  ),
  uastc: Uint8Array.fromBase64(
    "q0tUWCAyMLsNChoKAAAAAAEAAAAIAAAACAAAAAAAAAAAAAAAAQAAAAEAAAACAAAAaAAAACwAAACUAAAAJAAAAAAAAAAAAAAAAAAAAAAAAAC4" +
      "AAAAAAAAABoAAAAAAAAAQAAAAAAAAAAsAAAAAAAAAAIAKACmAQIAAwMAAAAAAAAAAAAAAAB/AAAAAAAAAAAA/////x8AAABLVFh3cml0ZXIA" +
      "QmFzaXMgVW5pdmVyc2FsIDEuMTUAACi1L/0gQI0AAEj3H+D/H3zgAQACAM2MIANH",
  ),
};

/** The block figure, unlit, in the colour of an image: bytes to embed, or a URI. */
async function paintedFigure(storage, image, { ktx2 = false } = {}) {
  const { json, binary } = await blockFigure(undefined, { storage }), [primitive] = json.meshes[0].primitives;
  const { count } = Object.assign(json.accessors[primitive.attributes.POSITION], { min: [-1, 0, -1], max: [1, 2, 1] });
  primitive.attributes.TEXCOORD_0 = json.accessors.push({ type: "VEC2", componentType: 5126, count }) - 1;
  primitive.material = 0;
  delete json.bufferViews[json.accessors[primitive.indices].bufferView]?.byteStride;
  json.scenes = [{ nodes: [0, json.nodes.length - 1] }];
  json.materials = [{
    pbrMetallicRoughness: { baseColorTexture: { index: 0 } },
    extensions: { KHR_materials_unlit: {} },
  }];
  json.textures = [ktx2 ? { extensions: { KHR_texture_basisu: { source: 0 } } } : { source: 0 }];
  json.extensionsUsed = json.extensionsRequired = [
    "KHR_materials_unlit",
    ...ktx2 ? ["KHR_texture_basisu"] : [],
    ...{ draco: ["KHR_draco_mesh_compression"], meshopt: ["EXT_meshopt_compression"] }[storage] ?? [],
  ];
  if (storage !== "meshopt") json.buffers.pop();
  if (typeof image === "string") return { json: { ...json, images: [{ uri: image }] }, binary };
  const bufferView = json.bufferViews.push({ buffer: 0, byteOffset: binary.length, byteLength: image.length }) - 1;
  json.images = [{ name: "paint", bufferView, mimeType: ktx2 ? "image/ktx2" : "image/png" }];
  const whole = joinBytes([binary, image, new Uint8Array(-image.length & 3)]);
  json.buffers[0].byteLength = whole.length;
  return { json, binary: whole };
}

/** The share of the page's pixels that are magenta. */
async function magentaShare(page) {
  return await page.evaluate(async (base64) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, image.width, image.height);
    let count = 0;
    for (let i = 0; i < data.length; i += 4) count += data[i] > 180 && data[i + 1] < 110 && data[i + 2] > 180;
    return 4 * count / data.length;
  }, (await page.screenshot()).toBase64());
}

const showsMagenta = (page) => eventually(() => magentaShare(page), (share) => assert.ok(share > 0.01, `${share}`));

function hasTexture() {
  let found = false;
  globalThis.scene?.traverse((node) => found ||= node.isSkinnedMesh && node.material.map?.image?.width === 8);
  return found;
}

/** A quarter of the pixels to draw. */
const COARSE = { profile: { deviceScaleFactor: 0.5 } };

for (const [storage, texture] of [["draco", "etc1s"], ["meshopt", "uastc"]]) {
  pageTest(`a ${storage} mesh with a KTX2 texture in ${texture} is drawn, in the overlay too`, COARSE, async (t) => {
    await using _bridge = holdPose(t.service, frameAt("stand", 0));
    const page = await t.open("/", { draws: true });
    await shows(page, "#state", /Tracking/);
    assert.equal(await magentaShare(page), 0);
    await drop(page, "small.glb", glbOf(await paintedFigure(storage, MAGENTA[texture], { ktx2: true })));
    await showsMagenta(page);
    await eventually(() => page.workers().length === 0);
    await page.close();
    await showsMagenta(await t.open("/overlay", { draws: true }));
  });
}

pageTest("a decoder is fetched only for a model that needs it", {}, async ({ context, open }) => {
  const page = await open(), fetched = new Set();
  context.on("request", (request) => fetched.add(/draco|ktx2/.exec(request.url())?.[0]));
  await shows(page, "#state", /No bridge/);
  await drop(page, "a.glb", glbOf(await paintedFigure("plain", MAGENTA.png)));
  await page.waitForFunction(hasTexture);
  assert.deepEqual(fetched, new Set([undefined]));
  await drop(page, "b.glb", glbOf(await paintedFigure("draco", "absent.png")));
  await shows(page, "#notes", /“b.glb” is drawn without/);
  assert.deepEqual(fetched, new Set([undefined, "draco"]));
});

pageTest("damaged compressed data is reported, and a KTX2 file's URI is not fetched", {}, async (t) => {
  const page = await t.open(), requested = [];
  t.context.on("request", (request) => request.url().includes("outside") && requested.push(request.url()));
  await shows(page, "#state", /No bridge/);
  await drop(page, "a.glb", glbOf(await paintedFigure("plain", MAGENTA.etc1s.slice().fill(7, 256), { ktx2: true })));
  await shows(page, "#notes", /“a.glb” is drawn without some textures: an image cannot be decoded \(“paint”\)/);
  await drop(page, "b.glb", glbOf(await paintedFigure("plain", "outside.ktx2", { ktx2: true })));
  await shows(page, "#notes", /“b.glb” is drawn without some textures: it lacks “outside.ktx2”/);
  const damaged = await paintedFigure("draco", MAGENTA.png);
  const { bufferView } = damaged.json.meshes[0].primitives[0].extensions.KHR_draco_mesh_compression;
  const { byteOffset } = damaged.json.bufferViews[bufferView];
  damaged.binary.fill(255, byteOffset + 8, byteOffset + 200);
  await drop(page, "c.glb", glbOf(damaged));
  await shows(page, "#notes", /A figure stands in for “c.glb”: its mesh cannot be read/);
  assert.deepEqual(requested, []);
});

/** A model's folder on disk, as it comes out of a download. */
async function modelFolder() {
  const { json, binary } = await paintedFigure("plain", "my%20textures/sk%C3%ADn%231.png");
  json.buffers[0].uri = "hero data.bin";
  const root = await Deno.makeTempDir(), at = (path) => join(root, "hero", path);
  const write = async (path, content) => {
    await Deno.mkdir(dirname(at(path)), { recursive: true });
    await Deno.writeFile(at(path), typeof content === "string" ? new TextEncoder().encode(content) : content);
  };
  await write("hero.gltf", JSON.stringify(json));
  await write("hero data.bin", binary);
  await write("my textures/skín#1.png", MAGENTA.png);
  await write("old/skín#1.png", "not this one");
  await write("license.txt", "Free to use.");
  return { at, write, binary, [Symbol.asyncDispose]: () => Deno.remove(root, { recursive: true }) };
}

/** As from a file manager, which is the only way to give a page a folder. */
async function dropFromDisk(page, files) {
  const session = await page.context().newCDPSession(page), data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 200, y: 200, data });
  }
}

const WAYS = {
  "in its folder": (page, { at }) => dropFromDisk(page, [at("")]),
  "beside its files": (page, { at }) =>
    dropFromDisk(page, ["license.txt", "hero data.bin", "old", "hero.gltf", "my textures"].map(at)),
  "picked with its files": (page, { at }) =>
    page.setInputFiles("#model-file", ["hero data.bin", "my textures/skín#1.png", "hero.gltf"].map(at)),
};

for (const [way, give] of Object.entries(WAYS)) {
  pageTest(`a .gltf ${way} is stored as one GLB, which a reloaded page draws`, {}, async ({ service, open, call }) => {
    await using folder = await modelFolder();
    const page = await open();
    await shows(page, "#state", /No bridge/);
    await give(page, folder);
    await page.waitForFunction(hasTexture);
    await page.locator("#toast").waitFor({ state: "hidden" });
    await page.reload();
    await page.waitForFunction(hasTexture);

    const { model, report } = await call("GET", "/v1/rigs/hero.gltf");
    assert.equal(report.volumes.source, "mesh");
    const { info } = await validateBytes(await (await fetch(service.url + model.url)).bytes());
    assert.deepEqual(info.resources.map(({ storage }) => storage), ["glb", "buffer-view"]);
  });
}

pageTest("a .gltf's missing or cut-off file is named, and so are a folder's several models", {}, async ({ open }) => {
  await using folder = await modelFolder();
  const page = await open(), give = (...paths) => dropFromDisk(page, paths.map(folder.at));
  await shows(page, "#state", /No bridge/);
  await give("hero.gltf", "my textures");
  await shows(page, "#notes", /its mesh is in another file, “hero data.bin”\. Drop them together/);
  await give("hero.gltf", "hero data.bin");
  await answer(page, /Replace “hero.gltf”/, "Replace");
  await shows(page, "#notes", /“hero.gltf” is drawn without some textures: it lacks “my textures\/skín#1.png”/);
  await folder.write("hero data.bin", folder.binary.subarray(0, 100));
  await give("");
  await shows(page, "#toast-text", /^hero.gltf: The model's buffer "hero data.bin" is cut off/);
  await give("old");
  await shows(page, "#toast-text", /^The folder has no .gltf, .glb, .vrm or .fbx file/);
  await folder.write("old/hero.glb", "");
  await give("");
  await shows(page, "#toast-text", /^The folder has 2 models \(“hero\/hero.gltf”, “hero\/old\/hero.glb”\)/);
});

pageTest("only the KTX2 worker may use eval, and it may reach nothing", {}, async ({ service }) => {
  const policyOf = async (path) =>
    (await fetch(service.url + path, { method: "HEAD" })).headers.get("content-security-policy");
  assert.equal(await policyOf("/ktx2-worker.js"), "default-src 'none'; script-src 'unsafe-eval'");
  for (const path of ["/", "/overlay", "/draco-worker.js"]) {
    assert.match(await policyOf(path), /script-src 'self' 'wasm-unsafe-eval';.*worker-src 'self';/);
  }
});
