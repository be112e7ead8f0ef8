import * as z from "zod";
import { quote } from "../../errors.ts";
import { storedNameSchema } from "../../stage/protocol.ts";
import { HttpRefusal } from "../http/problem.ts";
import { LIMITS } from "../limits.ts";
import { sceneSourceOf } from "../prepare/settings.ts";
import { SceneText } from "../stages/kept-settings.ts";
import { JsonStore, type SharedStore } from "./json-store.ts";

const savedSceneSchema = z.object({ name: storedNameSchema, scene: z.record(z.string(), z.unknown()) });

/** The scenes that are saved by name, for any stage. Make one change at a time. */
export class SceneStore {
  readonly #files: JsonStore<z.output<typeof savedSceneSchema>>;
  readonly #scenes = new Map<string, SceneText>();

  constructor(folder: string, sharedStore?: SharedStore) {
    this.#files = new JsonStore(folder, "scene", savedSceneSchema, sharedStore);
  }

  load(warn: (message: string) => void): Promise<void> {
    return this.#files.load(
      ({ name, scene }) => void this.#scenes.set(name, new SceneText(sceneSourceOf(scene))),
      warn,
    );
  }

  all(): { name: string; scene: SceneText }[] {
    return [...this.#scenes.keys()].sort().map((name) => ({ name, scene: this.find(name) }));
  }

  has(name: string): boolean {
    return this.#scenes.has(name);
  }

  find(name: string): SceneText {
    const found = this.#scenes.get(name);
    if (found) return found;
    throw new HttpRefusal(
      404,
      "unknown-scene",
      `No scene is saved as ${quote(name)}: GET /v1/saved-scenes lists them.`,
    );
  }

  nameWith(digest: string): string | undefined {
    return this.#scenes.entries().find(([, scene]) => scene.digest === digest)?.[0];
  }

  /** A name that no scene has, for changes to the scene of that title which nobody has saved. */
  draftName(title = "Untitled scene"): string {
    const stem = title.replace(/ \(draft( \d+)?\)$/, "").replace(/[/\\\p{Cc}]/gu, " ").slice(0, 52).toWellFormed();
    for (let count = 1;; count++) {
      const name = `${stem} (draft${count > 1 ? ` ${count}` : ""})`;
      if (!this.has(name)) return name;
    }
  }

  async put(name: string, scene: SceneText): Promise<void> {
    if (!this.has(name) && this.#scenes.size >= LIMITS.scenes) {
      throw new HttpRefusal(
        409,
        "too-many-scenes",
        `There are already ${LIMITS.scenes} saved scenes: delete one first.`,
      );
    }
    await this.#files.save({ name, scene });
    this.#scenes.set(name, scene);
  }

  async delete(name: string): Promise<void> {
    this.find(name);
    await this.#files.delete(name);
    this.#scenes.delete(name);
  }
}
