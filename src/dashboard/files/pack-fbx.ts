// An FBX file that comes with its textures is turned into one GLB in the page, since the service takes only one file.
import { inFile } from "../../errors.ts";
import { fbxToGlb } from "../../fbx/convert.ts";
import { findSideFiles } from "./side-files.ts";
import type { GivenFile } from "./given-files.ts";

/** Keeps the model's name, and the file itself if none of its textures came. Adds the paths that it takes to `used`. */
export async function packFbx(
  { file, path }: Pick<GivenFile, "file" | "path">,
  bytes: Uint8Array,
  all: readonly GivenFile[],
  used: Set<string>,
): Promise<File> {
  try {
    const uris: string[] = [], sides = new Map<string, string>(), paths = all.map((given) => given.path);
    fbxToGlb(bytes, "model", (uri) => void uris.push(uri));
    // Each is one of several guesses at a texture's place, so they must not compete for a file.
    for (const uri of uris) {
      const side = findSideFiles(path, [uri], paths).get(uri);
      if (side !== undefined) sides.set(uri, side);
    }
    if (sides.size === 0) return file;
    const contents = new Map<string | undefined, Uint8Array>();
    for (const side of new Set(sides.values())) {
      used.add(side);
      contents.set(side, await all[paths.indexOf(side)].file.bytes());
    }
    const { glb } = fbxToGlb(bytes, "model", (uri) => contents.get(sides.get(uri)));
    return new File([glb as Uint8Array<ArrayBuffer>], file.name);
  } catch (error) {
    throw inFile(file.name, error);
  }
}
