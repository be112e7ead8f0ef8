// The stage's scene as the service last gave it, and the requests that change it. The page keeps no edit of its own.
import type { SceneCast } from "../../stage/protocol.ts";
import { isNumbered, renumbers, type SceneDocument, type SceneEdit } from "../../stage/scene/edit/schema.ts";
import {
  type CommandInput,
  type SceneInput,
  sceneSchema,
  type SceneSpec,
  type SceneState,
} from "../../stage/scene/schema.ts";
import type { FeedClient } from "../feed.ts";
import { attempt } from "../toast.ts";
import { getJson, send, stagePath } from "../service.ts";
import { latestOnly } from "./latest-only.ts";

export const SCENE_PATH = `${stagePath}/scene`;
const COMMANDS_PATH = `${stagePath}/commands`, TRIAL_PATH = `${SCENE_PATH}/trial`;
/** The feed does not say what each track plays, so the page polls. */
const POLL_MS = 400;

export type Revision = SceneDocument["revision"];

/** Make each request inside `act` or `enqueue`, so that the service gets them in the order of the user's gestures. */
export class SceneController {
  document: SceneDocument = { revision: null, scene: null, saved: null, example: null, undo: null, redo: null };
  /** The document's scene, with its defaults filled in. */
  spec: SceneSpec | undefined;
  cast: SceneCast | undefined;
  state: SceneState | undefined;
  readonly #events = new EventTarget();
  #lastQueued: Promise<unknown> = Promise.resolve();
  #queueLength = 0;
  /** Counts the states that changes have brought, so that a poll from before one is dropped. */
  #answers = 0;
  /** Earlier revisions in which an index means the same command or waypoint as now, going by this page's own edits. */
  readonly #numberedAlike = new Set<Revision>();

  constructor(feed: FeedClient) {
    const poll = latestOnly(() => document.hidden ? Promise.resolve() : this.#readState());
    const read = latestOnly(async () => {
      // An answer that crosses a change may be older than that change's own.
      for (let awaited; awaited !== this.#lastQueued;) {
        await (awaited = this.#lastQueued);
        // A failure shows as a lost feed.
        const answer = await getJson<SceneDocument>(SCENE_PATH).catch(() => undefined);
        if (answer && awaited === this.#lastQueued) this.#show(answer);
      }
      poll();
    });
    feed.on("cast", ({ scene }) => {
      this.cast = scene;
      read();
    });
    setInterval(poll, POLL_MS);
    addEventListener("beforeunload", (event) => this.isBusy && event.preventDefault());
  }

  /** Whether the service has yet to answer something that was asked here. */
  get isBusy(): boolean {
    return this.#queueLength > 0;
  }

  on(name: "scene" | "state", listener: () => void): void {
    this.#events.addEventListener(name, listener);
  }

  /** Runs the work once all that was enqueued before it has ended. */
  enqueue(work: () => Promise<unknown>): Promise<unknown> {
    this.#queueLength++;
    const done = this.#lastQueued.then(work).finally(() => this.#queueLength--);
    this.#lastQueued = done.catch(() => {});
    return done;
  }

  /** Enqueues the work, and shows its label and its failure as `attempt` does. */
  act(work: () => Promise<unknown>, label?: string): Promise<boolean> {
    return attempt(() => this.enqueue(work), label);
  }

  command(...commands: CommandInput[]): Promise<void> {
    return this.#control("POST", COMMANDS_PATH, commands);
  }

  tryOut(command: CommandInput): Promise<void> {
    return this.#control("POST", TRIAL_PATH, command);
  }

  endTrials(): Promise<void> {
    return this.#control("DELETE", TRIAL_PATH);
  }

  /** `null` goes back to plain capture. */
  open(scene: SceneInput | null): Promise<void> {
    return scene ? this.#change("PUT", "", scene) : this.#change("DELETE", "");
  }

  /** `seen` is the revision in which the user chose a command or a waypoint. */
  edit(edits: readonly SceneEdit[], seen = this.document.revision): Promise<void> {
    const present = this.document.revision, revision = this.#numberedAlike.has(seen) ? present : seen;
    const alike = edits.some(renumbers) ? [] : [...this.#numberedAlike, present];
    return this.#change("POST", "/edits", { edits, ...edits.some(isNumbered) && { revision } }, alike);
  }

  step(direction: "undo" | "redo"): Promise<void> {
    const { revision } = this.document;
    return this.#change("POST", `/${direction}${revision ? `?revision=${revision}` : ""}`);
  }

  save(name: string, replace: boolean): Promise<void> {
    return this.#change("POST", "/save", { name, replace, revision: this.document.revision });
  }

  /** A request that changes the scene's document. */
  async #change(method: string, path: string, body?: unknown, numberedAlike: readonly Revision[] = []): Promise<void> {
    this.#show(await send(method, SCENE_PATH + path, body), numberedAlike);
    this.#answers++;
    await this.#readState();
  }

  /** A request that changes only how the scene is playing. */
  async #control(method: string, path: string, body?: unknown): Promise<void> {
    const state = await send<SceneState>(method, path, body);
    this.#answers++;
    this.#setState(state);
  }

  async #readState(): Promise<void> {
    const asked = this.#answers, state = this.spec && await getJson<SceneState>(COMMANDS_PATH).catch(() => undefined);
    if (state && this.spec && asked === this.#answers) this.#setState(state);
  }

  #show(document: SceneDocument, numberedAlike: readonly Revision[] = []): void {
    if (document.revision !== this.document.revision) {
      this.spec = document.scene ? sceneSchema.parse(document.scene) : undefined;
      this.#numberedAlike.clear();
      for (const revision of numberedAlike) this.#numberedAlike.add(revision);
    }
    this.document = document;
    if (!this.spec) this.state = undefined;
    this.#events.dispatchEvent(new Event("scene"));
  }

  #setState(state: SceneState): void {
    this.state = state;
    this.#events.dispatchEvent(new Event("state"));
  }
}
