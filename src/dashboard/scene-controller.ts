// The stage's scene as this page knows it, and the ways to change it.
import type { SceneCast } from "../stage/protocol.ts";
import {
  type CommandInput,
  type SceneInput,
  sceneSchema,
  type SceneSpec,
  type SceneState,
} from "../stage/scene/schema.ts";
import type { FeedClient } from "./feed.ts";
import { getJson, send, stagePath } from "./service.ts";

const COMMANDS_PATH = `${stagePath}/commands`;
/** The feed does not say what each track plays, so the page polls. */
const POLL_MS = 400;

export interface StagedScene extends SceneCast {
  /** As it was sent, and with its defaults filled in. */
  readonly source: SceneInput;
  readonly spec: SceneSpec;
}

/** `null` goes back to plain capture. */
export const putScene = (scene: unknown): Promise<unknown> => send("PATCH", stagePath, { scene });

/** Runs one call of `work` at a time. Of those that come meanwhile, only the last is made. */
export function latestOnly<Value>(work: (value: Value) => Promise<unknown>): (value: Value) => Promise<void> {
  let waiting: Value[] = [], busy = false;
  return async (value) => {
    waiting = [value];
    if (busy) return;
    busy = true;
    try {
      while (waiting.length > 0) await work(waiting.pop()!);
    } finally {
      busy = false;
    }
  };
}

export class SceneController {
  scene: StagedScene | undefined;
  state: SceneState | undefined;
  /** What this page has told the characters to do, with the times. The stage keeps commands only while it runs. */
  sentCommands: CommandInput[] = [];
  readonly #events = new EventTarget();
  /** Counts changes, so that an answer from before one is dropped. */
  #changes = 0;
  #editing = Promise.resolve();

  constructor(feed: FeedClient) {
    feed.on("cast", ({ scene, settings }) => {
      const source = settings.scene as SceneInput | undefined;
      if (JSON.stringify(source) !== JSON.stringify(this.scene?.source)) this.sentCommands = [];
      this.scene = scene && source && { ...scene, source, spec: sceneSchema.parse(source) };
      if (!this.scene) this.state = undefined;
      this.#changes++;
      this.#events.dispatchEvent(new Event("scene"));
      poll(undefined);
    });
    const poll = latestOnly(async () => {
      if (!this.scene || document.hidden) return;
      // A failure shows as a lost feed.
      const asked = this.#changes, state = await getJson<SceneState>(COMMANDS_PATH).catch(() => undefined);
      if (state && asked === this.#changes) this.#setState(state);
    });
    setInterval(poll, POLL_MS);
  }

  on(name: "scene" | "state", listener: () => void): void {
    this.#events.addEventListener(name, listener);
  }

  /** The scene with this page's commands written into its script. */
  get sceneWithCommands(): SceneInput {
    const { source } = this.scene!;
    return structuredClone(
      this.sentCommands.length ? { ...source, commands: [...source.commands ?? [], ...this.sentCommands] } : source,
    );
  }

  async command(...commands: CommandInput[]): Promise<void> {
    this.#changes++;
    const state = await send<SceneState>("POST", COMMANDS_PATH, commands);
    this.#changes++;
    for (const command of commands.filter(({ id }) => id !== undefined)) {
      const stamped = { at: Math.floor(1000 * state.time) / 1000, ...command }, last = this.sentCommands.at(-1);
      // A slider that moves while the clock stands still needs only its last value.
      const keyOf = (of: CommandInput): string => JSON.stringify([of.at, of.do, of.id, of.track, Object.keys(of)]);
      if (last?.do === "set" && keyOf(last) === keyOf(stamped)) this.sentCommands.pop();
      this.sentCommands.push(stamped);
    }
    this.#setState(state);
  }

  /** Edits are made in turn, each to the result of the last. A changed scene starts from 0, so the clock is put back. */
  edit(change: (scene: SceneInput) => void): Promise<void> {
    const done = this.#editing.then(async () => {
      const { time, paused } = await getJson<SceneState>(COMMANDS_PATH), source = this.sceneWithCommands;
      change(source);
      await putScene(source);
      // The feed may bring the new scene only after the next edit has begun.
      this.scene &&= { ...this.scene, source };
      this.sentCommands = [];
      await this.command({ do: paused ? "pause" : "resume" }, { do: "seek", time });
    });
    this.#editing = done.catch(() => {});
    return done;
  }

  #setState(state: SceneState): void {
    this.state = state;
    this.#events.dispatchEvent(new Event("state"));
  }
}
