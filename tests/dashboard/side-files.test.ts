import assert from "node:assert/strict";
import { findSideFiles } from "../../src/dashboard/files/side-files.ts";

const find = (uris, paths) => Object.fromEntries(findSideFiles("pack/gltf/hero.gltf", uris, paths));

Deno.test("findSideFiles() follows a URI from the model's folder, however it is spelt", () => {
  for (
    const [uri, path] of [
      ["./a.png", "pack/gltf/a.png"],
      ["../maps/a%20b.png", "pack/maps/a b.png"],
      ["maps\\a.png", "pack/gltf/maps/a.png"],
      ["100%.png", "pack/gltf/100%.png"],
      ["a%20b.png", "pack/gltf/a%20b.png"],
      ["\u00e9.png", "pack/gltf/e\u0301.png"],
      ["Maps/A.PNG", "pack/gltf/maps/a.png"],
      ["C:\\Users\\me\\maps\\a.png", "pack/maps/a.png"],
    ]
  ) assert.deepEqual(find([uri], ["pack/other/a.png", path]), { [uri]: path });
});

Deno.test("findSideFiles() takes a file by its name alone only when nothing else fits as well", () => {
  assert.deepEqual(find(["maps/a.png", "./maps/a.png"], ["a.png"]), { "maps/a.png": "a.png", "./maps/a.png": "a.png" });
  assert.deepEqual(find(["body/a.png", "hair/a.png"], ["a.png"]), {});
  assert.deepEqual(find(["body/a.png", "hair/a.png"], ["hair/a.png"]), { "hair/a.png": "hair/a.png" });
  assert.deepEqual(find(["a.png"], ["x/a.png", "y/a.png"]), {});
});
