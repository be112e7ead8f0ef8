// Start-up. The service answers while its stored rigs and scenes are prepared, and a request waits only for those that
// it needs.
import { DEFAULT_STAGE } from "../stage/protocol.ts";
import type { Context } from "./context.ts";
import type { RouteDispatch } from "./http/api.ts";
import type { RecordingStore } from "./store/recording-store.ts";

const RIG_READING_TAGS = ["Retargeting", "Rigs"];

export class Loading {
  /** Resolves once every stored file has been loaded or skipped. */
  readonly all: Promise<void>;
  readonly #rigs: Promise<void>;
  readonly #stages: Map<string, Promise<void>>;

  /** Reads the folder's lists. What is skipped, now or later, is logged and added to `warnings`. */
  static async begin(context: Context, recordings: RecordingStore, warnings: string[]): Promise<Loading> {
    const { rigs, uploads, scenes, stages, settings, cameras, changes, preparer, log } = context;
    const warn = (message: string): void => {
      // Nothing is wrong with a file whose turn never came.
      if (preparer.isClosed) return;
      warnings.push(message);
      warnings.sort();
      log(message, { event: "stored-file-skipped" });
    };
    stages.open(DEFAULT_STAGE);
    const { loaded } = await rigs.load(warn);
    for (const store of [...Object.values(uploads), scenes, cameras, recordings]) await store.load(warn);
    const loading = new Loading(loaded, await settings.load(loaded, warn));
    // Until then, nobody knows which rigs and files are in use.
    changes.holdUntil(loading.all);
    return loading;
  }

  private constructor(rigs: Promise<void>, stages: Map<string, Promise<void>>) {
    this.#rigs = rigs;
    this.#stages = stages;
    this.all = Promise.all([rigs, ...stages.values()]).then(() => stages.clear());
  }

  /** Holds each request until what it reads has been loaded. */
  readonly guard: RouteDispatch = ({ id, tag }, handle) => (call) => {
    const { stage = "" } = call.params as { stage?: string };
    const needed = id === "listStages"
      ? this.all
      : RIG_READING_TAGS.includes(tag)
      ? this.#rigs
      : this.#stages.get(stage);
    return needed ? needed.then(() => handle(call)) : handle(call);
  };
}
