// Several files given at once: each glTF or FBX model is packed with its buffers and images into one GLB, for the service.
import { inFile } from "../../errors.ts";
import { isFbx } from "../../fbx/signature.ts";
import { GltfBuilder } from "../../gltf/builder.ts";
import { openGltf } from "../../gltf/file.ts";
import { readModel } from "../../gltf/model.ts";
import { isDataUri } from "../../gltf/uri.ts";
import { findSideFiles } from "./side-files.ts";
import type { GivenFile } from "./given-files.ts";

const MODEL = /\.(gltf|glb|vrm|fbx)$/i;
/** What lies beside a model and is not to be opened for itself. */
const COMPANION = /\.(bin|png|jpe?g|webp|avif|ktx2|tga|bmp)$|^(licen[cs]e|readme|credits)\b/i;
const MAX_LISTED = 4;

/** None for a file that is not sound glTF, which the service will say more about. */
function externalUris(bytes: Uint8Array): { buffers: string[]; images: string[] } {
  const external = (list: readonly { uri?: string }[] = []): string[] =>
    list.flatMap(({ uri }) => uri === undefined || isDataUri(uri) ? [] : [uri]);
  try {
    const { buffers, images } = openGltf(bytes, "invalid-rig").part("model", "invalid-rig");
    return { buffers: external(buffers), images: external(images) };
  } catch {
    return { buffers: [], images: [] };
  }
}

/** Keeps the model's name. Adds the paths that it takes to `used`. */
async function pack({ file, path }: GivenFile, all: readonly GivenFile[], used: Set<string>): Promise<File> {
  const bytes = await file.bytes();
  if (isFbx(bytes)) return await (await import("./pack-fbx.ts")).packFbx({ file, path }, bytes, all, used);
  const { buffers, images } = externalUris(bytes);
  const paths = findSideFiles(path, [...buffers, ...images], all.map((given) => given.path));
  for (const side of paths.values()) used.add(side);
  // Without a buffer, its skeleton is still a rig. The viewport names the files that a model lacks.
  if (paths.size === 0 || !buffers.every((uri) => paths.has(uri))) return file;

  const contents = new Map<string, Uint8Array>();
  for (const [uri, side] of paths) contents.set(uri, await all.find((given) => given.path === side)!.file.bytes());
  try {
    const pieces = new GltfBuilder(readModel(bytes, (uri) => contents.get(uri))).toGlb();
    return new File([...pieces] as Uint8Array<ArrayBuffer>[], file.name);
  } catch (error) {
    throw inFile(file.name, error);
  }
}

/** With no model among the loose files, the dropped folders must hold exactly one. */
function modelInFolders(all: readonly GivenFile[]): GivenFile {
  const models = all.filter(({ file }) => MODEL.test(file.name));
  if (models.length === 1) return models[0];
  if (models.length === 0) {
    throw new Error("The folder has no .gltf, .glb, .vrm or .fbx file: drop the file to open itself.");
  }
  const names = models.map(({ path }) => `“${path}”`).sort().slice(0, MAX_LISTED).join(", ");
  throw new Error(
    `The folder has ${models.length} models (${names}${models.length > MAX_LISTED ? ", …" : ""}): ` +
      "drop the one to wear, together with its .bin and its images or their folder.",
  );
}

/** The files to open, in the order given. */
export async function packModels(all: readonly GivenFile[]): Promise<File[]> {
  const loose = all.filter(({ inFolder }) => !inFolder), models = loose.filter(({ file }) => MODEL.test(file.name));
  if (models.length === 0 && loose.length < all.length) models.push(modelInFolders(all));
  if (models.length === 0) return loose.map(({ file }) => file);

  const used = new Set<string>(), files: File[] = [];
  const packed = new Map<GivenFile, File>();
  for (const model of models) packed.set(model, await pack(model, all, used));
  for (const given of all) {
    const standsAlone = !given.inFolder && !used.has(given.path) && !COMPANION.test(given.file.name);
    if (packed.has(given) || standsAlone) files.push(packed.get(given) ?? given.file);
  }
  return files;
}
