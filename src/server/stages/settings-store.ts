import type { z } from "zod";
import { PosewireError } from "../../errors.ts";
import type { ResolvedSettings } from "../../stage/resolved-settings.ts";
import type { Scene } from "../../stage/scene/scene.ts";
import type { Stage } from "../../stage/stage.ts";
import { jsonPieces } from "../../text/json-text.ts";
import { piecesOf } from "../pieces.ts";
import type { Preparer } from "../prepare/preparer.ts";
import { storedStageSchema } from "../prepare/settings.ts";
import { SerialQueue } from "../serial-queue.ts";
import { JsonStore, type SharedStore } from "../store/json-store.ts";
import type { UploadCandidate, UploadKind } from "../store/upload-store.ts";
import { now } from "../time.ts";
import {
  areDefaults,
  DEFAULT_SETTINGS,
  type KeptSettings,
  restoredFrom,
  type SettingsChange,
} from "./kept-settings.ts";
import type { SettingsResolver } from "./settings-resolver.ts";
import type { StageRegistry } from "./stage-registry.ts";

type StoredStage = z.output<typeof storedStageSchema>;

export interface SettingsStoreOptions {
  readonly stages: StageRegistry;
  readonly resolver: SettingsResolver;
  readonly preparer: Preparer;
  readonly changes: SerialQueue;
  readonly sharedStore?: SharedStore;
}

/** New settings with their scene, made ahead of their turn, and the settings that they were made from. */
export interface SettingsDraft {
  readonly before: KeptSettings;
  readonly settings: KeptSettings;
  readonly scene: Scene | undefined;
  /** Whether the scene's clock carries on. By default, if the scene is the same. */
  readonly continues?: boolean;
}

export const settingsOf = (stage: Stage | undefined): KeptSettings =>
  stage?.resolved.settings as KeptSettings ?? DEFAULT_SETTINGS;

/** The stages' settings. Each change is prepared while the stage plays on, then stored, and then swapped in. */
export class SettingsStore {
  readonly #options: SettingsStoreOptions;
  readonly #store: JsonStore<StoredStage>;
  /** For each stage that has requests under way, so that a quick one does not overtake a slow one. */
  readonly #requests = new Map<string, { queue: SerialQueue; count: number }>();

  constructor(folder: string, options: SettingsStoreOptions) {
    this.#options = options;
    this.#store = new JsonStore(folder, "stage", storedStageSchema, options.sharedStore);
  }

  /** Reads the files. Each stage is made ready after `rigsLoaded`, and has a promise that resolves when it is. */
  async load(rigsLoaded: Promise<void>, warn: (message: string) => void): Promise<Map<string, Promise<void>>> {
    const loading = new Map<string, Promise<void>>(), { resolver, preparer } = this.#options;
    await this.#store.load((stored, skip) => {
      const { name } = stored, restore = restoredFrom(jsonPieces(stored).flatMap(piecesOf), preparer);
      const loaded = rigsLoaded.then(async () =>
        this.#apply(name, await resolver.resolve(await restore(DEFAULT_SETTINGS)))
      );
      loading.set(name, loaded.then(() => {}, skip));
    }, warn);
    return loading;
  }

  /** The stages that have settings to keep. */
  stored(): StoredStage[] {
    return this.#options.stages.all().map((stage) => ({ name: stage.name, settings: settingsOf(stage) }))
      .filter(({ settings }) => !areDefaults(settings));
  }

  /** A user's change. Other stages' changes do not wait while its scene is compiled. */
  async request(name: string, change: SettingsChange): Promise<Stage> {
    const requests = this.#requests.getOrInsert(name, { queue: new SerialQueue(), count: 0 });
    requests.count++;
    try {
      return await requests.queue.run(async () => {
        const draft = await this.#draft(name, change).catch((error) => {
          // What it names may be on its way, in a change that is ahead of this one.
          if (!(error instanceof PosewireError && error.code.startsWith("unknown-"))) throw error;
        });
        return this.#options.changes.run(() => this.configure(name, change, draft || undefined));
      });
    } finally {
      if (--requests.count === 0) this.#requests.delete(name);
    }
  }

  /** Checks, stores, then applies, so that a refusal leaves the stage as it was. Make one change at a time. */
  async configure(name: string, change: SettingsChange, draft?: SettingsDraft): Promise<Stage> {
    const { stages, resolver } = this.#options, stage = stages.get(name), before = settingsOf(stage);
    const settings = draft?.before === before ? draft.settings : await change(before);
    const resolved = await resolver.resolve(settings, [draft?.scene, stage?.resolved.scene]);
    stages.makeRoomFor(name);
    await (areDefaults(settings) ? this.#store.delete(name) : this.#store.save({ name, settings }));
    return this.#apply(name, resolved, draft?.continues);
  }

  /** The scene of these settings, made afresh. It may be refused, and changes nothing. */
  compile(settings: KeptSettings): Promise<Scene | undefined> {
    return this.#options.resolver.sceneOf(settings, []);
  }

  usingRig(rig: string): Stage[] {
    return this.#options.stages.all().filter((stage) => stage.resolved.rigNames.includes(rig));
  }

  /** The stages whose scenes name an uploaded file. */
  usingFile(kind: UploadKind, file: string): Stage[] {
    return this.#options.stages.all().filter((stage) => settingsOf(stage).scene?.names[kind].includes(file));
  }

  /** The scenes that these stages would have with that upload, which may be refused. It changes nothing. */
  async tryWith(stages: readonly Stage[], candidate: UploadCandidate): Promise<(Scene | undefined)[]> {
    const scenes: (Scene | undefined)[] = [];
    for (const stage of stages) {
      scenes.push(await this.#options.resolver.sceneOf(settingsOf(stage), [stage.resolved.scene], candidate));
    }
    return scenes;
  }

  /** Call when a rig or a file that these stages use has changed. `tried` is what `tryWith` gave. */
  async reload(stages: readonly Stage[], tried: readonly (Scene | undefined)[] = []): Promise<void> {
    for (const [i, stage] of stages.entries()) {
      this.#apply(
        stage.name,
        await this.#options.resolver.resolve(settingsOf(stage), [stage.resolved.scene, tried[i]]),
      );
    }
  }

  async #draft(name: string, change: SettingsChange): Promise<SettingsDraft> {
    const stage = this.#options.stages.get(name), before = settingsOf(stage), settings = await change(before);
    return { before, settings, scene: await this.#options.resolver.sceneOf(settings, [stage?.resolved.scene]) };
  }

  #apply(name: string, resolved: ResolvedSettings, continues?: boolean): Stage {
    const host = this.#options.stages.open(name), { stage } = host;
    stage.applySettings(resolved, now(), continues);
    host.rebuildScene = async (): Promise<void> => {
      const scene = resolved.scene && await this.#options.resolver.rebuild(resolved);
      if (stage.resolved === resolved) this.#apply(name, { ...resolved, scene });
    };
    return stage;
  }
}
