// A stage's settings as the service keeps them. The main thread never has their scene as anything but text.
import type { StageSettings } from "../../stage/protocol.ts";
import { parseSettings } from "../../stage/settings.ts";
import { JsonText } from "../../text/json-text.ts";
import type { Pieces } from "../pieces.ts";
import { isTiny, type Preparer } from "../prepare/preparer.ts";
import type { ReadSettings, SceneSource } from "../prepare/settings.ts";

export class SceneText extends JsonText {
  /** It stands where the scene's own fields would. */
  readonly [field: string]: unknown;
  readonly digest: string;
  readonly title: string | undefined;
  readonly names: SceneSource["names"];

  constructor({ bytes, digest, title, names }: SceneSource) {
    super(bytes);
    this.digest = digest;
    this.title = title;
    this.names = names;
  }
}

export type KeptSettings = StageSettings & { readonly scene?: SceneText };

/** From a stage's settings to its next ones. It may be called again, if those have changed meanwhile. */
export type SettingsChange = (before: KeptSettings) => KeptSettings | Promise<KeptSettings>;

export const DEFAULT_SETTINGS = parseSettings({}) as KeptSettings;

export const areDefaults = (settings: StageSettings): boolean =>
  !settings.scene && JSON.stringify(settings) === JSON.stringify(DEFAULT_SETTINGS);

/** A scene that is sent again stays the same object, by which its stage knows to carry on. */
function keep({ options, scene: read }: ReadSettings, { scene: before }: KeptSettings): KeptSettings {
  const scene = read && (read === "kept" || read.digest === before?.digest ? before : new SceneText(read));
  return scene ? { ...options, scene } : options;
}

export const replacedBy = (body: Pieces, preparer: Preparer): SettingsChange => async (before) =>
  keep(await preparer.run("readSettings", { body }, isTiny(body)), before);

export const patchedBy = (body: Pieces, preparer: Preparer): SettingsChange => async (before) => {
  const { scene: _, ...patched } = before;
  return keep(await preparer.run("readSettings", { body, patched }, isTiny(body)), before);
};

/** `json` is a stage as it is stored: its name and its settings. */
export const restoredFrom = (json: Pieces, preparer: Preparer): SettingsChange => async (before) =>
  keep(await preparer.run("readStoredStage", json, isTiny(json)), before);
