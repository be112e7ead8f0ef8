// Changes to a scene's text, which may be megabytes.
import { PosewireError } from "../../errors.ts";
import type { BoneOverrides } from "../../stage/protocol.ts";
import { applyEdits } from "../../stage/scene/edit/apply.ts";
import type { SceneEdit } from "../../stage/scene/edit/schema.ts";
import type { CommandInput, SceneInput } from "../../stage/scene/schema.ts";
import type { Pieces } from "../pieces.ts";
import { parseJsonBody } from "./json.ts";
import { type SceneSource, sceneSourceOf } from "./settings.ts";

export function readScene(body: Pieces): SceneSource {
  const scene = parseJsonBody(body);
  if (typeof scene === "object" && scene !== null && !Array.isArray(scene)) return sceneSourceOf(scene as SceneInput);
  throw new PosewireError("invalid-scene", "The body is not a scene: send one such as those of GET /v1/scenes.");
}

export const readSavedScene = (json: Pieces): SceneSource =>
  sceneSourceOf((parseJsonBody(json) as { scene: SceneInput }).scene);

/** `written` are the commands that it has added, moved or corrected. */
export function editScene(
  { json, edits, time }: { json: Pieces; edits: readonly SceneEdit[]; time: number },
): { source: SceneSource; written: CommandInput[] } {
  const before = parseJsonBody(json) as SceneInput, after = applyEdits(before, edits, time);
  const old = new Set(before.commands);
  return { source: sceneSourceOf(after), written: after.commands?.filter((command) => !old.has(command)) ?? [] };
}

export interface PackJob {
  readonly json: Pieces;
  /** The stage's own, unless that is the default. */
  readonly rig: string | undefined;
  /** The uploaded ones in use, with their corrections. */
  readonly rigs: ReadonlyMap<string, BoneOverrides>;
}

/** The scene as a bake needs it, with each upload in the folder of its kind. */
export function packScene({ json, rig, rigs }: PackJob): Uint8Array {
  const scene = parseJsonBody(json) as SceneInput;
  const inFolder = <Source extends { file?: string }>(folder: string, table?: Record<string, Source>): typeof table =>
    table && Object.fromEntries(
      Object.entries(table).map(([name, each]) => [name, { ...each, file: each.file && `${folder}/${each.file}` }]),
    );
  const listed = [...rigs].map(([name, boneMap]) => [name, { file: name, ...Object.keys(boneMap)[0] && { boneMap } }]);
  const packed = {
    ...scene,
    rig: scene.rig ?? rig,
    rigs: listed.length > 0 ? inFolder("rigs", Object.fromEntries(listed)) : undefined,
    clips: inFolder("clips", scene.clips),
    items: inFolder("items", scene.items),
  };
  return new TextEncoder().encode(`${JSON.stringify(packed, null, 2)}\n`);
}
