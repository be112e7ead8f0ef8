import { PosewireError, quote } from "../../errors.ts";
import { openFbxClips } from "../../fbx/open.ts";
import { isFbx } from "../../fbx/signature.ts";
import { GltfFile, openGltf } from "../../gltf/file.ts";
import { isGlb } from "../../gltf/glb.ts";
import type { UriResolver } from "../../gltf/uri.ts";
import { readGltfRig } from "../../rig/read/gltf.ts";
import { decodeText } from "../../text/decode.ts";
import { readAs, ROLES } from "../../text/file-kind.ts";
import { parseJsonText } from "../../text/json.ts";
import { lastTime } from "../clips/channel.ts";
import { readAnimations } from "../clips/gltf-animations.ts";
import { type LoadClipsOptions, stemOf } from "../clips/load.ts";
import { itemFromJson } from "./json.ts";
import { type Item, MAX_ITEM_NODES } from "./item.ts";

function gltfItem(file: GltfFile, name: string): Item {
  const { nodes } = readGltfRig(file);
  if (nodes.length === 0 || nodes.length > MAX_ITEM_NODES) {
    throw new PosewireError(
      "invalid-item",
      `It has ${nodes.length} nodes, and an item has 1 to ${MAX_ITEM_NODES}: export the item alone.`,
    );
  }
  const clips = readAnimations(file, nodes, name).map(({ name, channels }) =>
    [name, { name, duration: lastTime(channels), channels }] as const
  );
  return { name, nodes, clips: new Map(clips), slots: [], separators: [], baseOrder: 1 };
}

function read(bytes: Uint8Array, name: string, resolve: UriResolver | undefined): Item {
  if (isFbx(bytes)) return gltfItem(openFbxClips(bytes).file, name);
  if (isGlb(bytes)) return gltfItem(openGltf(bytes, "invalid-item", resolve), name);
  const text = decodeText(bytes);
  if (!text.trimStart().startsWith("{")) {
    const start = quote(text.trimStart().slice(0, 16));
    throw new PosewireError("invalid-item", `The file starts with ${start}: give ${ROLES.item.formats}.`);
  }
  const json = parseJsonText(text, "invalid-item") as object;
  return "asset" in json ? gltfItem(new GltfFile(json, undefined, resolve), name) : itemFromJson(json, name);
}

/** Reads a glTF, GLB, FBX or item JSON file, told by content. Refuses with `invalid-item` or `missing-buffer`. */
export function loadItem(bytes: Uint8Array, { name, resolve }: Pick<LoadClipsOptions, "name" | "resolve">): Item {
  try {
    return readAs("item", bytes, () => read(bytes, stemOf(name), resolve));
  } catch (error) {
    if (!(error instanceof PosewireError)) throw error;
    const code = error.code === "missing-buffer" ? error.code : "invalid-item";
    throw new PosewireError(code, `Cannot load the item ${quote(name)}. ${error.message}`);
  }
}
