import { quote } from "../../errors.ts";
import { invalidScene } from "../../stage/scene/assets.ts";
import type { RigRegistry } from "../../stage/resolved-settings.ts";
import { type Uploads, uploadUrl } from "../store/upload-store.ts";

/** All that a stage's scene can reach: uploads by name, and never a path or a URL. */
export function sceneRigRegistry(rigs: RigRegistry, uploads: Uploads): RigRegistry {
  return {
    find: (name) => rigs.find(name),
    read(kind, file) {
      if (kind === "clip" || kind === "item") return { bytes: uploads[kind].read(file) };
      throw invalidScene(
        `A stage reads no files, so not ${quote(file)}: put the ${kind} in the scene, as "csv" or "rows".`,
      );
    },
    itemModel(file) {
      const upload = uploads.item.find(file);
      return { url: uploadUrl("item", upload), revision: upload.revision, format: "gltf" };
    },
  };
}
