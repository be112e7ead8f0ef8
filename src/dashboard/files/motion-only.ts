// Whether a dropped file is a clip to play or a model to wear. Most formats can hold either.
import { openGltf } from "../../gltf/file.ts";
import type { FileKind } from "../../text/file-kind.ts";

function isGltfClip(bytes: Uint8Array): boolean {
  try {
    const { animations, meshes, extensions } = openGltf(bytes, "invalid-clip").json as Record<
      string,
      object | undefined
    >;
    const has = (list: object | undefined): boolean => Object.keys(list ?? {}).length > 0;
    return "VRMC_vrm_animation" in (extensions ?? {}) || has(animations) && !has(meshes);
  } catch {
    // The rig's reader will say what is wrong with it.
    return false;
  }
}

/** Whether it has motion and no mesh. A BVH of one frame is a skeleton in a pose. */
export async function isMotionOnly(file: File, kind: FileKind | undefined): Promise<boolean> {
  if (kind === "keyframes" || /\.vrma$/i.test(file.name)) return true;
  if (kind === "gltf") return isGltfClip(await file.bytes());
  if (kind !== "bvh" && kind !== "fbx") return false;
  // An FBX names its records in plain letters, binary or not, and a BVH in UTF-16 has zeros between its own.
  const text = new TextDecoder("latin1").decode(await file.bytes());
  if (kind === "fbx") return text.includes("KeyTime") && !text.includes("PolygonVertexIndex");
  return Number(/Frames\s*:\s*(\d+)/i.exec(text.replaceAll("\0", ""))?.[1]) > 1;
}
