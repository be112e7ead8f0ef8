// This instance's stores, as the catalogue sees them.
import { parseSettings } from "../../stage/settings.ts";
import type { Context } from "../context.ts";
import { manifestSchema } from "../store/rig-store.ts";
import { storedStageSchema } from "../stages/stage-registry.ts";
import { uploadSchema } from "../store/upload-store.ts";

export interface Named {
  readonly name: string;
  /** The digest of its file, if it has one. */
  readonly revision?: string;
}

export interface StoreAdapter {
  readonly kind: string;
  all(): Named[];
  file?(name: string): Uint8Array | Promise<Uint8Array>;
  /** `file` downloads the value's file. */
  put(value: unknown, file: () => Promise<Uint8Array>): Promise<unknown>;
  remove(name: string): Promise<unknown>;
}

/** Stages come last, after all that they can name. */
export function storeAdapters({ rigs, uploads, stages }: Context): StoreAdapter[] {
  const rigAdapter: StoreAdapter = {
    kind: "rig",
    all: () =>
      rigs.names().map((name) => ({ name, ...rigs.find(name) }))
        .flatMap(({ name, model, boneMap }) => model ? [{ name, revision: model.revision, boneMap }] : []),
    file: (name) => rigs.modelBytes(name),
    async put(value, file): Promise<void> {
      const { name, revision, boneMap } = manifestSchema.parse(value);
      const hasFile = rigs.names().includes(name) && rigs.find(name).model?.revision === revision;
      await (hasFile ? rigs.remap(name, boneMap) : rigs.put(name, await file(), boneMap));
      stages.reloadRig(name);
    },
    remove: (name) => rigs.delete(name, []),
  };
  const uploadAdapters = Object.values(uploads).map((store): StoreAdapter => ({
    kind: store.kind,
    all: () => store.all(),
    file: (name) => store.read(name),
    async put(value, file): Promise<void> {
      const { name, clips } = uploadSchema.parse(value);
      await store.put(name, await file(), clips, () => {});
      stages.prepareReload(stages.usingFile(store.kind, name))();
    },
    remove: (name) => store.delete(name, []),
  }));
  const stageAdapter: StoreAdapter = {
    kind: "stage",
    all: () => stages.stored(),
    put(value): Promise<unknown> {
      const { name, settings } = storedStageSchema.parse(value);
      return stages.configure(name, () => settings);
    },
    remove: (name) => stages.configure(name, () => parseSettings({})),
  };
  return [rigAdapter, ...uploadAdapters, stageAdapter];
}
