import { parseOrRefuse, PosewireError, quote } from "../errors.ts";
import type { PoseDocument } from "../retarget/document.ts";
import { toPoseFrame } from "../retarget/solved.ts";
import type { SceneFiles } from "../stage/scene/assets.ts";
import { bakeOptionsSchema, framesToBake } from "../stage/scene/bake.ts";
import { Scene } from "../stage/scene/scene.ts";
import { decodeText } from "../text/decode.ts";
import { readAs } from "../text/file-kind.ts";
import { parseJsonText } from "../text/json.ts";
import { contentBytes } from "./input.ts";
import type { BakeOptions } from "./options.ts";
import { resolveRig } from "./rigs.ts";

function filesThrough(readFile: BakeOptions["readFile"]): SceneFiles {
  return {
    read(kind, file) {
      const bytes = readFile?.(file), folder = file.replace(/[^/]*$/, "");
      if (bytes) return { bytes, resolve: (uri) => readFile!(folder + uri) };
      const remedy = 'return its bytes from the option "readFile"';
      throw new PosewireError("unreadable-file", `The scene needs the ${kind} file ${quote(file)}: ${remedy}.`);
    },
  };
}

/** Plays a scene from start to end. It is given as parsed JSON, or as its file's text or bytes. */
export function bakeScene(scene: object | string | Uint8Array, options: BakeOptions = {}): PoseDocument {
  const { rig, readFile, ...rest } = options, bytes = contentBytes(scene);
  const { space, backend, ...span } = parseOrRefuse(bakeOptionsSchema.strict(), rest, "invalid-option", "option");
  const context = { files: filesThrough(readFile), rig: resolveRig(rig).rig, space, backend };
  const ready = bytes
    ? readAs("scene", bytes, () => Scene.from(parseJsonText(decodeText(bytes), "invalid-scene"), context))
    : Scene.from(scene, context);
  const frames = Array.from(framesToBake(ready, span), toPoseFrame);
  return { ...structuredClone(ready.header), frames, ...ready.summary };
}
