import assert from "node:assert/strict";
import { convert, retarget, simulate } from "../../src/mod.ts";
import { glbParts } from "../export/support/peers.ts";
import { workspace } from "./support.ts";

const fileOf = async (format) =>
  (await convert(simulate({ action: "wave", duration: 0.5 }), { format })).files[0].bytes;

Deno.test("retarget takes a clip, with a .gltf's buffer from beside it, and a folder of clips", async () => {
  const glb = await fileOf("glb"), { json, binary } = glbParts(glb);
  const gltf = JSON.stringify({ ...json, buffers: [{ byteLength: binary.length, uri: "wave.bin" }] });
  await using folder = await workspace({ "wave.gltf": gltf });
  await Deno.writeFile(folder.at("wave.bin"), binary);
  const one = await folder.run("retarget wave.gltf --animation Posewire --mirror");
  assert.deepEqual(JSON.parse(one.stdout), await retarget(glb, { mirror: true }));

  await Deno.mkdir(folder.at("clips"));
  for (const format of ["bvh", "vrma"]) {
    await Deno.writeFile(folder.at(`clips/${format}.${format}`), await fileOf(format));
  }
  const written = async (output) => {
    assert.equal((await folder.run(`retarget clips --format glb -o ${output}/`)).code, 0);
    return [...Deno.readDirSync(folder.at(output))].map(({ name }) => name).sort();
  };
  assert.deepEqual(await written("a"), ["bvh.glb", "vrma.glb"]);
  // Beside a recording, such files are models or earlier outputs.
  await Deno.copyFile(folder.at("take.json"), folder.at("clips/take.json"));
  assert.deepEqual(await written("b"), ["take.glb"]);
});
