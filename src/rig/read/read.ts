// Tells a rig file's format from its content. Its name is never consulted.
import { quote } from "../../errors.ts";
import { fbxToGlb } from "../../fbx/convert.ts";
import { isFbx } from "../../fbx/signature.ts";
import { GltfFile, openGltf } from "../../gltf/file.ts";
import { glbChunks, isGlb } from "../../gltf/glb.ts";
import type { UriResolver } from "../../gltf/uri.ts";
import { readAs, ROLES } from "../../text/file-kind.ts";
import { parseJsonText } from "../../text/json.ts";
import { readBvhRig } from "./bvh.ts";
import { readGltfRig } from "./gltf.ts";
import { readRigJson } from "./rig-json.ts";
import { invalidRig, MAX_NODES, type RigSource } from "./source.ts";

const FORMATS = ROLES.rig.formats;

/**
 * UTF-8, or the UTF-16 that PowerShell and Notepad write. Every text format here starts with an ASCII character. Unlike
 * `decodeText`, it keeps to UTF-8 after an invalid byte, and so keeps Japanese bone names.
 */
function decode(bytes: Uint8Array): string {
  const little = (bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] > 0 && bytes[1] === 0);
  const big = (bytes[0] === 0xfe && bytes[1] === 0xff) || (bytes[0] === 0 && bytes[1] > 0);
  return new TextDecoder(little ? "utf-16le" : big ? "utf-16be" : "utf-8").decode(bytes);
}

/** A rig can do without its mesh, so a file that cannot be read is one that is missing. */
const forgiving = (resolve: UriResolver | undefined): UriResolver | undefined =>
  resolve && ((uri) => {
    try {
      return resolve(uri);
    } catch {
      return undefined;
    }
  });

function readFbxRig(bytes: Uint8Array): RigSource {
  const { glb, warnings } = fbxToGlb(bytes, "rig"), source = readGltfRig(openGltf(glb, "invalid-fbx"));
  return { ...source, format: "fbx", warnings: [...warnings, ...source.warnings ?? []] };
}

function readAnyFormat(bytes: Uint8Array, resolve: UriResolver | undefined): RigSource {
  if (isFbx(bytes)) return readFbxRig(bytes);
  if (isGlb(bytes)) {
    const { json, binary } = glbChunks(bytes);
    return readGltfRig(new GltfFile(parseJsonText(decode(json), "invalid-rig"), binary, resolve));
  }
  const text = decode(bytes), start = text.trimStart().slice(0, 40);
  if (/^HIERARCHY/i.test(start)) return readBvhRig(text);
  if (start.startsWith("{")) {
    const json = parseJsonText(text, "invalid-rig") as object;
    if ("skeleton" in json) return readRigJson(json);
    if ("asset" in json) return readGltfRig(new GltfFile(json, undefined, resolve));
    throw invalidRig(
      `The JSON has neither glTF's "asset" nor rig JSON's "skeleton", only ${
        quote(Object.keys(json))
      }: give ${FORMATS}.`,
    );
  }
  throw invalidRig(`The rig file starts with ${quote(start.slice(0, 16))}: give ${FORMATS}.`);
}

export function readRigSource(file: Uint8Array | GltfFile, resolve?: UriResolver): RigSource {
  const source = file instanceof GltfFile
    ? readGltfRig(new GltfFile(file.json, file.binary, forgiving(resolve ?? file.resolve)))
    : readAs("rig", file, () => readAnyFormat(file, forgiving(resolve)));
  const count = source.nodes.length;
  if (count === 0) throw invalidRig("The rig file has no nodes: export the model with its skeleton.");
  if (count > MAX_NODES) {
    throw invalidRig(`The rig has ${count} nodes, and the most allowed is ${MAX_NODES}: export the character alone.`);
  }
  return source;
}
