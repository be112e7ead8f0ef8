// This instance's stores, as the catalogue sees them.
import type { Context } from "../context.ts";
import { type Pieces, piecesOf } from "../pieces.ts";
import { DEFAULT_SETTINGS, restoredFrom, SceneText } from "../stages/kept-settings.ts";
import { storedCameraSchema } from "../store/camera-store.ts";
import { rigManifestSchema } from "../store/rig-store.ts";
import { uploadSchema } from "../store/upload-store.ts";

export interface Named {
  readonly name: string;
  /** The digest of its file, if it has one. */
  readonly revision?: string;
}

export interface StoreAdapter {
  readonly kind: string;
  all(): Named[];
  file?(name: string): Promise<Pieces>;
  /** `json` is the value, and `file` downloads its file. */
  put(name: string, json: Uint8Array, file: () => Promise<Uint8Array>): Promise<unknown>;
  remove(name: string): Promise<unknown>;
}

const parseValue = (json: Uint8Array): unknown => JSON.parse(new TextDecoder().decode(json));

/** In the order in which they are synced: a stage comes after all that it can name. */
export function storeAdapters({ rigs, uploads, scenes, settings, cameras, preparer }: Context): StoreAdapter[] {
  const rigAdapter: StoreAdapter = {
    kind: "rig",
    all: () =>
      rigs.names().map((name) => ({ name, ...rigs.find(name) }))
        .flatMap(({ name, model, boneMap }) => model ? [{ name, revision: model.revision, boneMap }] : []),
    file: (name) => rigs.read(name),
    async put(name, json, file): Promise<void> {
      const { revision, boneMap } = rigManifestSchema.parse(parseValue(json));
      const hasFile = rigs.names().includes(name) && rigs.find(name).model?.revision === revision;
      await (hasFile ? rigs.remap(name, boneMap) : rigs.put(await rigs.draft(name, piecesOf(await file()), boneMap)));
      await settings.reload(settings.usingRig(name));
    },
    remove: (name) => rigs.delete(name, []),
  };
  const uploadAdapters = Object.values(uploads).map((store): StoreAdapter => ({
    kind: store.kind,
    all: () => store.all(),
    file: (name) => store.read(name),
    async put(name, json, file): Promise<void> {
      await store.put(uploadSchema.parse(parseValue(json)), piecesOf(await file()));
      await settings.reload(settings.usingFile(store.kind, name));
    },
    remove: (name) => store.delete(name, []),
  }));
  const sceneAdapter: StoreAdapter = {
    kind: "scene",
    all: () => scenes.all(),
    put: async (name, json) => scenes.put(name, new SceneText(await preparer.run("readSavedScene", piecesOf(json)))),
    remove: (name) => scenes.delete(name),
  };
  const stageAdapter: StoreAdapter = {
    kind: "stage",
    all: () => settings.stored(),
    put: (name, json) => settings.configure(name, restoredFrom(piecesOf(json), preparer)),
    remove: (name) => settings.configure(name, () => DEFAULT_SETTINGS),
  };
  const cameraAdapter: StoreAdapter = {
    kind: "camera",
    all: () => cameras.stored(),
    put: (name, json) => cameras.adopt(name, storedCameraSchema.parse(parseValue(json)).camera),
    remove: (name) => cameras.adopt(name, undefined),
  };
  return [rigAdapter, ...uploadAdapters, sceneAdapter, stageAdapter, cameraAdapter];
}
