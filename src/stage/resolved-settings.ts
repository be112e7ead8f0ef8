import type { RetargetInput } from "../retarget/options.ts";
import type { Rig } from "../rig/rig.ts";
import type { ModelLink, StageSettings } from "./protocol.ts";
import { ITEM_PREFIX } from "./scene/items.ts";
import type { Scene } from "./scene/scene.ts";
import { rigsNamed } from "./settings.ts";

/** The rigs that a stage can choose from. */
export interface RigRegistry {
  /** Refuses a name that it does not have. */
  find(name: string): { readonly rig: Rig; readonly model: ModelLink | null };
  itemModel?(file: string): ModelLink;
}

/** A stage's settings with their rigs looked up, in the form that a retargeter takes. */
export interface ResolvedSettings {
  readonly settings: StageSettings;
  readonly options: RetargetInput;
  readonly rig: Rig;
  readonly rigByPerson: ReadonlyMap<string, Rig>;
  readonly models: Readonly<Record<string, ModelLink>>;
  /** Every rig in use, the scene's included. */
  readonly rigNames: readonly string[];
  readonly scene?: Scene;
}

/** Refuses settings that name what the registry lacks. `scene` is `settings.scene`, compiled. */
export function resolveSettings(settings: StageSettings, rigRegistry: RigRegistry, scene?: Scene): ResolvedSettings {
  const { rig, rigByPerson, scene: _, sensor: __, zones: ___, ...options } = settings;
  const others = Object.entries(rigByPerson).filter(([, name]) => name !== rig);
  // From each rig that poses may name to the registry's rig whose model it uses.
  const sourceRigs = new Map(rigsNamed(settings).map((name) => [name, name]));
  if (scene) sourceRigs.set(scene.header.rig, scene.header.rig);
  for (const [name, { source }] of scene?.sceneRigs ?? []) {
    sourceRigs.set(name, source.name).set(source.name, source.name);
  }
  const models = [...sourceRigs].map(([name, source]) => [name, rigRegistry.find(source).model]);
  for (const [name, { nodes }] of scene?.items ?? []) {
    const file = scene!.compiled.files.items.get(name.slice(ITEM_PREFIX.length));
    if (file && nodes[0].node !== undefined) models.push([name, rigRegistry.itemModel?.(file) ?? null]);
  }
  return {
    settings,
    options: { ...options, live: true },
    rig: rigRegistry.find(rig).rig,
    rigByPerson: new Map(others.map(([id, name]) => [id, rigRegistry.find(name).rig])),
    models: Object.fromEntries(models.filter(([, model]) => model)),
    rigNames: [...new Set(sourceRigs.values())],
    scene,
  };
}
