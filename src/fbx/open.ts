// Where the readers of glTF take FBX too.
import { type GltfFile, openGltf } from "../gltf/file.ts";
import { type Model, readModel } from "../gltf/model.ts";
import type { UriResolver } from "../gltf/uri.ts";
import { type ConvertedFbx, fbxToGlb } from "./convert.ts";
import { isFbx } from "./signature.ts";

/** An FBX file's nodes, meshes and takes. */
export function openFbxClips(bytes: Uint8Array): Pick<ConvertedFbx, "orients"> & { readonly file: GltfFile } {
  const { glb, orients } = fbxToGlb(bytes, "clips");
  return { file: openGltf(glb, "invalid-fbx"), orients };
}

/** As `readModel`, for a glTF, GLB, VRM or FBX file. */
export function readModelFile(bytes: Uint8Array, resolve?: UriResolver): Model {
  if (!isFbx(bytes)) return readModel(bytes, resolve);
  const { glb, warnings } = fbxToGlb(bytes, "model", resolve);
  return { ...readModel(glb), warnings };
}
