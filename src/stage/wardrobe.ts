import type { RetargetOptions } from "../retarget/options.ts";
import type { Rig } from "../rig/rig.ts";
import type { ModelLink, StageSettings } from "./protocol.ts";
import { rigsNamed } from "./settings.ts";

/** The rigs that a stage can choose from. */
export interface Wardrobe {
  /** Refuses a name that it does not have. */
  find(name: string): { readonly rig: Rig; readonly model: ModelLink | null };
}

/** A stage's settings with their rigs looked up, in the form that a retargeter takes. */
export interface Outfit {
  readonly settings: StageSettings;
  readonly options: RetargetOptions;
  readonly rig: Rig;
  readonly rigByPerson: ReadonlyMap<string, Rig>;
  readonly models: Readonly<Record<string, ModelLink>>;
}

export function outfitFor(settings: StageSettings, wardrobe: Wardrobe): Outfit {
  const { rig, rigByPerson, ...options } = settings;
  const others = Object.entries(rigByPerson).filter(([, name]) => name !== rig);
  const models = rigsNamed(settings).flatMap((name) => {
    const { model } = wardrobe.find(name);
    return model ? [[name, model] as const] : [];
  });
  return {
    settings,
    options: { ...options, live: true },
    rig: wardrobe.find(rig).rig,
    rigByPerson: new Map(others.map(([id, name]) => [id, wardrobe.find(name).rig])),
    models: Object.fromEntries(models),
  };
}
