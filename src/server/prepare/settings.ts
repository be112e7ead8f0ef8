// A stage's settings from JSON. Their scene may be megabytes, so it leaves here as text.
import * as z from "zod";
import { parseOrRefuse } from "../../errors.ts";
import { stageNameSchema, type StageSettings, stageSettingsSchema } from "../../stage/protocol.ts";
import { SCENE_LIMITS } from "../../stage/scene/schema.ts";
import { parseSettings, patchSettings } from "../../stage/settings.ts";
import { joinBytes } from "../../text/bytes.ts";
import { digest } from "../digest.ts";
import type { Pieces } from "../pieces.ts";
import type { UploadKind } from "../store/upload-store.ts";
import { parseJsonBody } from "./json.ts";

export const storedStageSchema = z.object({ name: stageNameSchema, settings: stageSettingsSchema });

/** A scene as it was sent, and what it names: rigs, and uploaded files. */
export interface SceneSource {
  readonly bytes: Uint8Array;
  readonly digest: string;
  readonly title: string | undefined;
  readonly names: Readonly<Record<"rig" | UploadKind, readonly string[]>>;
}

export interface ReadSettings {
  readonly options: Omit<StageSettings, "scene">;
  /** `kept` where a patch leaves the scene alone. */
  readonly scene: SceneSource | "kept" | undefined;
}

/** A valid scene names no more of each kind. */
const MAX_NAMES = 1 + SCENE_LIMITS.characters + SCENE_LIMITS.crowds;

const membersOf = (value: unknown): unknown[] => typeof value === "object" && value ? Object.values(value) : [];

/** The scene has not been checked yet, so anything may be anywhere. */
function namesIn(owners: readonly unknown[], field: string): string[] {
  const names = owners.map((owner) => (owner as Record<string, unknown> | null)?.[field]);
  return [...new Set(names.filter((name) => typeof name === "string"))].slice(0, MAX_NAMES);
}

export function sceneSourceOf(scene: Record<string, unknown>): SceneSource {
  const bytes = new TextEncoder().encode(JSON.stringify(scene));
  const names = {
    rig: namesIn([scene, ...membersOf(scene.characters), ...membersOf(scene.crowds)], "rig"),
    clip: namesIn(membersOf(scene.clips), "file"),
    item: namesIn(membersOf(scene.items), "file"),
  };
  return { bytes, digest: digest(bytes), title: namesIn([scene], "title")[0], names };
}

const split = ({ scene, ...options }: StageSettings): ReadSettings => ({
  options,
  scene: scene && sceneSourceOf(scene),
});

/** With `patched`, the body is a merge patch to those. */
export function readSettings({ body, patched }: { body: Pieces; patched?: ReadSettings["options"] }): ReadSettings {
  const json = parseJsonBody(body);
  if (!patched) return split(parseSettings(json));
  const settings = split(patchSettings(patched, json));
  return Object.hasOwn(json as object, "scene") ? settings : { ...settings, scene: "kept" };
}

export function readStoredStage(json: Pieces): ReadSettings {
  const stored = JSON.parse(new TextDecoder().decode(joinBytes(json)));
  return split(parseOrRefuse(storedStageSchema, stored, "invalid-file", "field").settings);
}
