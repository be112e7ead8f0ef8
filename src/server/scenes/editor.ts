// One stage's scene as a document: opened, edited, saved, undone and redone. The stage's settings hold and store it.
import { quote } from "../../errors.ts";
import { EDIT_NAMES } from "../../stage/scene/edit/apply.ts";
import { longerDuration } from "../../stage/scene/edit/duration.ts";
import type { SceneDocument, SceneEdit } from "../../stage/scene/edit/schema.ts";
import type { ScenePlayer } from "../../stage/scene/scene-player.ts";
import type { CommandInput } from "../../stage/scene/schema.ts";
import type { Stage } from "../../stage/stage.ts";
import type { Context } from "../context.ts";
import { HttpRefusal } from "../http/problem.ts";
import { piecesOf } from "../pieces.ts";
import { isTiny } from "../prepare/preparer.ts";
import { SerialQueue } from "../serial-queue.ts";
import { SceneText } from "../stages/kept-settings.ts";
import { type SettingsDraft, settingsOf } from "../stages/settings-store.ts";
import { now } from "../time.ts";
import { exampleWith } from "./examples.ts";
import { type Direction, SceneHistory } from "./history.ts";

const OPENING = "changing the scene";

/** What a change takes the scene to be: a digest, `null` for none, or `undefined` for whatever it is. */
type Revision = string | null | undefined;

export function playerOf({ name, scenePlayer }: Stage): ScenePlayer {
  if (scenePlayer) return scenePlayer;
  throw new HttpRefusal(409, "no-scene", `The stage ${quote(name)} has no scene: PUT or PATCH one as "scene" first.`);
}

export class SceneEditor {
  readonly #stage: Stage;
  readonly #context: Context;
  readonly #history: SceneHistory;
  readonly #queue = new SerialQueue();
  /** The digest of the last scene that was opened. Whoever sent it has a copy. */
  #opened: string | undefined;

  constructor(stage: Stage, context: Context) {
    this.#stage = stage;
    this.#context = context;
    this.#history = new SceneHistory(this.#text);
  }

  /** Once the changes that are under way have been made. */
  read(): Promise<SceneDocument> {
    return this.#run(undefined, () => {});
  }

  /** Plays a scene, or none, from its start. The one that it replaces is saved as a draft if it would be lost. */
  open(text: SceneText | undefined): Promise<SceneDocument> {
    return this.#run(undefined, async () => {
      const { scenes } = this.#context, old = this.#text, draft = await this.#draft(text, false);
      await this.#commit(draft, async () => {
        if (old && old.digest !== text?.digest && this.#isOnlyCopy(old)) {
          await scenes.put(scenes.draftName(old.title), old);
        }
      });
      if (text?.digest !== old?.digest) this.#opened = text?.digest;
      this.#history.record(text, OPENING);
    });
  }

  edit(edits: readonly SceneEdit[], revision: Revision): Promise<SceneDocument> {
    // The time is that of the request, however long it waits for its turn.
    const { clock } = playerOf(this.#stage), time = clock.time(now());
    const commands = edits.flatMap((edit) => edit.edit === "add-command" ? [edit.command] : []);
    const stopRunningOn = commands.some(({ at }) => at === undefined) ? clock.runOn(now()) : undefined;
    return this.#run(revision, async () => {
      const draft = await this.#draftEdits(edits, time);
      await this.#commit(draft);
      this.#history.record(draft.settings.scene, EDIT_NAMES[edits.at(-1)!.edit]);
      const heights = edits.flatMap((edit) =>
        edit.edit === "set-height" ? [{ do: "set", id: edit.id, height: edit.height } as const] : []
      );
      for (const command of [...commands, ...heights]) this.#stage.scenePlayer?.endTrialOf(command);
    }).catch((error) => {
      stopRunningOn?.();
      throw error;
    });
  }

  /** The name becomes the scene's title. */
  save(name: string, replace: boolean, revision: Revision): Promise<SceneDocument> {
    return this.#run(revision, async () => {
      const { scenes } = this.#context, draft = await this.#draftEdits([{ edit: "set-scene", title: name }], 0);
      await this.#commit(draft, () => {
        if (replace || !scenes.has(name)) return scenes.put(name, draft.settings.scene!);
        const detail = `A scene is already saved as ${quote(name)}: choose another name, or send "replace": true.`;
        throw new HttpRefusal(409, "scene-exists", detail);
      });
      this.#history.record(draft.settings.scene, "renaming the scene");
    });
  }

  step(direction: Direction, revision: Revision): Promise<SceneDocument> {
    return this.#run(revision, async () => {
      const step = this.#history.next(direction);
      if (!step) throw new HttpRefusal(409, `nothing-to-${direction}`, `There is nothing to ${direction}.`);
      await this.#commit(await this.#draft(step.scene, step.change !== OPENING));
      this.#history.take(direction);
    });
  }

  get #text(): SceneText | undefined {
    return settingsOf(this.#stage).scene;
  }

  #run(revision: Revision, change: () => void | Promise<void>): Promise<SceneDocument> {
    return this.#queue.run(async () => {
      // The stage's settings may have been given another scene directly.
      this.#history.record(this.#text, OPENING);
      if (revision !== undefined) this.#refuseUnless(revision);
      await change();
      const scene = this.#text ?? null;
      return {
        revision: scene && scene.digest,
        scene,
        saved: (scene && this.#context.scenes.nameWith(scene.digest)) ?? null,
        example: (scene && exampleWith(scene.digest)) ?? null,
        undo: this.#history.next("undo")?.change ?? null,
        redo: this.#history.next("redo")?.change ?? null,
      };
    });
  }

  #isOnlyCopy({ digest }: SceneText): boolean {
    return digest !== this.#opened && !exampleWith(digest) && !this.#context.scenes.nameWith(digest);
  }

  #refuseUnless(revision: string | null): void {
    if (revision === (this.#text?.digest ?? null)) return;
    const detail = "The scene changed while this was on its way, so it was not done: look at the scene, and try again.";
    throw new HttpRefusal(409, "stale-revision", detail);
  }

  /** Compiles the stage's next scene, which may be refused. */
  async #draft(
    text: SceneText | undefined,
    continues: boolean,
    before = settingsOf(this.#stage),
  ): Promise<SettingsDraft> {
    const { scene: _, ...others } = before, settings = text ? { ...others, scene: text } : others;
    return { before, settings, scene: await this.#context.settings.compile(settings), continues };
  }

  async #draftEdits(edits: readonly SceneEdit[], time: number): Promise<SettingsDraft> {
    // Refuses a stage that has no scene.
    playerOf(this.#stage);
    const before = settingsOf(this.#stage), json = piecesOf(before.scene!.bytes);
    const draftOf = async (edits: readonly SceneEdit[]): Promise<[SettingsDraft, CommandInput[]]> => {
      const { source, written } = await this.#context.preparer.run("editScene", { json, edits, time }, isTiny(json));
      return [await this.#draft(new SceneText(source), true, before), written];
    };
    // Only a compiled scene knows how long its clips are.
    const [draft, written] = await draftOf(edits), duration = longerDuration(draft.scene!, written);
    return duration ? (await draftOf([...edits, { edit: "set-scene", duration }]))[0] : draft;
  }

  /** `first` runs in the same turn, and may refuse. */
  async #commit(draft: SettingsDraft, first?: () => Promise<void>): Promise<void> {
    const { changes, settings } = this.#context, { scene } = draft.settings;
    await changes.run(async () => {
      this.#refuseUnless(draft.before.scene?.digest ?? null);
      await first?.();
      await settings.configure(this.#stage.name, ({ scene: _, ...rest }) => scene ? { ...rest, scene } : rest, draft);
    });
  }
}
