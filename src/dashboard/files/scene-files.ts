// A scene as a file: its JSON, or a zip of that and the uploads that it uses.
import type { SceneInput } from "../../stage/scene/schema.ts";
import { download, messageOf } from "../dom.ts";
import { SCENE_PATH, type SceneController } from "../editor/scene-controller.ts";
import { request } from "../service.ts";
import { type Upload, UPLOAD_KINDS, uploadAll } from "./uploads.ts";

/** Unpacked. Well above what a service takes, and below what a page can hold. */
const MAX_ZIP_BYTES = 1 << 30;

const baseName = (path: string): string => path.replace(/^.*[\\/]/s, "");
/** The scene has not been checked yet, so anything may be anywhere. */
const filesIn = (table: unknown): [name: string, source: { file: string; boneMap?: unknown }][] =>
  Object.entries(table ?? {}).filter(([, source]) => typeof source?.file === "string");

export const isZip = (head: Uint8Array): boolean => String.fromCharCode(...head.subarray(0, 4)) === "PK\x03\x04";

export async function downloadScene(): Promise<void> {
  const response = await request(`${SCENE_PATH}/download`);
  const [, name] = /filename\*=UTF-8''(.*)/.exec(response.headers.get("content-disposition")!)!;
  download(await response.blob(), decodeURIComponent(name));
}

/** Undefined for a zip that holds no scene at its top. */
async function unpack(zip: Uint8Array): Promise<{ scene: SceneInput; uploads: Upload[] } | undefined> {
  const { unzipSync } = await import("fflate"), { identifyFile } = await import("../../text/file-kind.ts");
  let total = 0;
  const read = (wanted: (path: string) => boolean): Record<string, Uint8Array<ArrayBuffer>> =>
    unzipSync(zip, { filter: ({ name, originalSize }) => wanted(name) && (total += originalSize) < MAX_ZIP_BYTES });
  const json = Object.values(read((path) => /^[^/]*\.json$/i.test(path)))
    .find((bytes) => identifyFile(bytes)?.kind === "scene");
  if (!json) return undefined;
  const scene: SceneInput = JSON.parse(new TextDecoder().decode(json));
  const uploads = UPLOAD_KINDS.flatMap((kind) => {
    const named = filesIn(scene[kind]), files = read((path) => named.some(([, { file }]) => file === path));
    return named.filter(([, { file }]) => Object.hasOwn(files, file)).map(([name, { file, boneMap }]): Upload => (
      { kind, name: kind === "rigs" ? name : baseName(file), bytes: files[file], boneMap }
    ));
  });
  return { scene, uploads };
}

export async function holdsScene(file: File): Promise<boolean> {
  return await unpack(await file.bytes()).catch(() => undefined) !== undefined;
}

export async function openScene(file: File, controller: SceneController): Promise<void> {
  const bytes = await file.bytes();
  try {
    const { scene, uploads } = isZip(bytes) && await unpack(bytes) ||
      { scene: JSON.parse(new TextDecoder().decode(bytes)) as SceneInput | null, uploads: [] };
    if (!scene) throw new Error("It holds no scene: choose a scene's JSON.");
    // A stage knows a file by the name of its upload, which has no folder.
    for (const [, source] of [...filesIn(scene.clips), ...filesIn(scene.items)]) source.file = baseName(source.file);
    if (await uploadAll(uploads)) await controller.enqueue(() => controller.open(scene));
  } catch (error) {
    const { describeWrongFile } = await import("../../text/file-kind.ts");
    const wrongKind = (error instanceof SyntaxError || !isZip(bytes)) && describeWrongFile(bytes, "scene");
    throw new Error(`${file.name} was not opened. ${wrongKind || messageOf(error)}`);
  }
}
