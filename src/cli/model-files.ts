import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { readModelFile } from "../fbx/open.ts";
import type { Model } from "../gltf/model.ts";
import { unescapeUri, type UriResolver } from "../gltf/uri.ts";

/** A model with its buffers and images. */
export const readModelFiles = (path: string, bytes: Uint8Array): Model => readModelFile(bytes, filesBeside(path));

/** Reads the files that a model names. They come from its own folder or below it, wherever links and URIs point. */
export function filesBeside(path: string): UriResolver {
  return (uri) => {
    try {
      const folder = realpathSync(dirname(path)), file = realpathSync(resolve(folder, unescapeUri(uri)));
      const inside = file.startsWith(folder.endsWith(sep) ? folder : folder + sep);
      return inside && statSync(file).isFile() ? readFileSync(file) : undefined;
    } catch {
      return undefined;
    }
  };
}
