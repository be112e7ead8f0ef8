import assert from "node:assert/strict";
import { unzipSync } from "fflate";
import { simulatedId } from "../../src/capture/simulator/sensor.ts";
import { exportOf } from "../export/support/exports.ts";
import { glbParts } from "../export/support/peers.ts";
import { assertProblem, frames, inProcess } from "./support.ts";

const post = (api, query, body) => api.send("POST", `/v1/retarget?${query}`, body);

Deno.test("format= answers with the file, its type and a name to save it under", async () => {
  await using api = await inProcess();
  const types = { glb: /^model\/gltf-binary/, vrma: /^model\/gltf-binary/, bvh: /^text\/plain/, csv: /^text\/csv/ };
  for (const [format, type] of Object.entries(types)) {
    const response = await post(api, `format=${format}&from=0.2&to=0.8`, frames(31)), { headers } = response;
    assert.deepEqual(await response.bytes(), (await exportOf(frames(31), { format, from: 0.2, to: 0.8 })).bytes);
    assert.match(headers.get("content-type"), type);
    assert.ok(headers.get("content-disposition").startsWith(`attachment; filename="mannequin.${format}"`));
    assert.deepEqual([headers.get("x-content-type-options"), headers.get("posewire-warnings")], ["nosniff", "[]"]);
  }
  await assertProblem(post(api, "format=dae", frames(2)), 400, "invalid-option", /glb/);
  await assertProblem(post(api, "format=bvh&space=unity", frames(2)), 400, "invalid-option", /space/);
  await assertProblem(post(api, "format=glb", []), 400, "no-poses");
});

Deno.test("several people come as a zip, the same each time, or one by follow=", async () => {
  await using api = await inProcess();
  const pair = frames(10, { people: 2 }), response = await post(api, "format=bvh", pair), zip = await response.bytes();
  const { files } = await exportOf(pair, { format: "bvh" });
  assert.equal(response.headers.get("content-type"), "application/zip");
  assert.deepEqual(
    { ...unzipSync(zip) },
    Object.fromEntries(files.map((file) => [`mannequin.${file.person}.bvh`, file.bytes])),
  );
  assert.deepEqual(await (await post(api, "format=bvh", pair)).bytes(), zip);
  assert.match(await (await post(api, `format=bvh&follow=${simulatedId(1)}`, pair)).text(), /^HIERARCHY/);
});

Deno.test("an uploaded model comes back animated, under a harmless name, and what it refers to is not read", async () => {
  await using api = await inProcess();
  const { json, binary } = glbParts((await exportOf(frames(2), { format: "glb" })).bytes);
  const name = encodeURIComponent('初音 "x";'), upload = (gltf) => api.json("PUT", `/v1/rigs/${name}`, gltf);
  const uri = `data:application/octet-stream;base64,${binary.toBase64()}`;
  await upload({ ...json, buffers: [{ uri, byteLength: binary.length }], images: [{ uri: "肌.png" }] });
  const response = await post(api, `rig=${name}&format=glb`, frames(5));
  assert.equal(glbParts(await response.bytes()).json.animations.length, 2);
  assert.match(
    response.headers.get("content-disposition"),
    /^attachment; filename="\w+\.glb"; filename\*=UTF-8''[\w%]+\.glb$/,
  );
  assert.match(JSON.parse(response.headers.get("posewire-warnings")).join(), /"肌.png" could not be embedded/);

  const beside = `${api.data}/body.bin`;
  await Deno.writeFile(beside, binary);
  await upload({ ...json, buffers: [{ uri: beside, byteLength: binary.length }] });
  await assertProblem(post(api, `rig=${name}&format=glb`, frames(5)), 400, "incomplete-model", /one \.glb file/);
  assert.match(await (await post(api, `rig=${name}&format=bvh`, frames(5))).text(), /^HIERARCHY/);
});

Deno.test("a clip is retargeted as a recording is, on the main thread or in a worker", async () => {
  const { bytes } = await exportOf(frames(31), { format: "vrma" });
  for (const workers of [0, 1]) {
    await using api = await inProcess({ pool: { workers } });
    for (const format of ["json", "glb"]) {
      const response = await post(api, `format=${format}&mirror=true&animation=clip`, bytes);
      assert.deepEqual(await response.bytes(), (await exportOf(bytes, { format, mirror: true })).bytes);
    }
    await assertProblem(post(api, "animation=Run", bytes), 400, "unknown-clip", /"Run"/);
    await assertProblem(post(api, "format=jsonl", bytes.slice(0, 900)), 400, "invalid-rig", /cut off/);
  }
});
