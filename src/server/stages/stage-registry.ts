import { quote } from "../../errors.ts";
import { DEFAULT_STAGE } from "../../stage/protocol.ts";
import { resolveSettings, type RigRegistry } from "../../stage/resolved-settings.ts";
import { Stage } from "../../stage/stage.ts";
import type { Role } from "../http/access.ts";
import { HttpRefusal, shuttingDown } from "../http/problem.ts";
import { LIMITS, VIEW_TOKEN_SHARE } from "../limits.ts";
import type { Log } from "../log.ts";
import type { RecordingStore } from "../store/recording-store.ts";
import { now } from "../time.ts";
import { areDefaults, DEFAULT_SETTINGS } from "./kept-settings.ts";
import { StageHost } from "./stage-host.ts";

const TICK_MS = 100;

export interface StageWatcher {
  opened(host: StageHost): void;
  evicted(name: string): void;
}

export interface StageRegistryOptions {
  readonly rigs: RigRegistry;
  readonly recordings: RecordingStore;
  readonly log: Log;
  readonly idleStageSeconds?: number;
  readonly watcher?: StageWatcher;
}

/** The open stages. One timer serves them all; viewers have none of their own. */
export class StageRegistry {
  readonly #options: StageRegistryOptions;
  readonly #hosts = new Map<string, StageHost>();
  /** When each stage was last asked for or seen in use. */
  readonly #usedAt = new WeakMap<StageHost, number>();
  readonly #timer = setInterval(() => this.#tick(), TICK_MS);
  #closed = false;

  constructor(options: StageRegistryOptions) {
    this.#options = options;
  }

  all(): Stage[] {
    return [...this.#hosts.values()].map((host) => host.stage);
  }

  get(name: string): Stage | undefined {
    return this.#hosts.get(name)?.stage;
  }

  /** The stage, made if this is its first use. */
  open(name: string): StageHost {
    if (this.#closed) throw shuttingDown();
    const host = this.#hosts.get(name) ?? this.#create(name);
    this.#usedAt.set(host, now());
    return host;
  }

  /** The stage, if there is room for one more viewer. Subscribe before anything else can run. */
  admit(name: string, role: Role): StageHost {
    const share = role === "operator" ? 1 : VIEW_TOKEN_SHARE;
    let viewers = 0;
    for (const { stage } of this.#hosts.values()) viewers += stage.viewers;
    if (viewers >= share * LIMITS.viewers) {
      const detail = `There are already ${viewers} viewers: close some feeds, or spread them over more services.`;
      throw new HttpRefusal(503, "too-many-viewers", detail, { "retry-after": "5" });
    }
    if (!this.#hosts.has(name)) this.#makeRoom(share * LIMITS.stages);
    return this.open(name);
  }

  find(name: string): StageHost {
    const host = this.#hosts.get(name);
    if (host) return host;
    const remedy = "PUT its settings or POST frames to make it; GET /v1/stages lists the others";
    throw new HttpRefusal(404, "unknown-stage", `There is no stage named ${quote(name)}: ${remedy}.`);
  }

  /** Refuses a new stage for which there is no room. */
  makeRoomFor(name: string): void {
    if (!this.#hosts.has(name)) this.#makeRoom();
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#timer);
    await Promise.all([...this.#hosts.values()].map((host) => host.close()));
  }

  #create(name: string): StageHost {
    const { rigs, recordings, log } = this.#options;
    this.#makeRoom();
    const host = new StageHost(new Stage(name, resolveSettings(DEFAULT_SETTINGS, rigs), now()), recordings, log);
    this.#hosts.set(name, host);
    this.#options.watcher?.opened(host);
    this.#usedAt.set(host, now());
    return host;
  }

  #tick(): void {
    const at = now(), { idleStageSeconds = LIMITS.idleStageSeconds } = this.#options;
    for (const host of this.#hosts.values()) {
      host.tick();
      if (!host.stage.isUnused(at)) this.#usedAt.set(host, at);
      else if (at - this.#usedAt.get(host)! > 1000 * idleStageSeconds) {
        if (this.#isEvictable(host)) this.#evict(host);
        else this.#usedAt.set(host, at);
      }
    }
  }

  /** Whether the stage would be just the same if it were made again. */
  #isEvictable({ stage }: StageHost): boolean {
    return stage.name !== DEFAULT_STAGE && stage.isUnused(now()) && areDefaults(stage.resolved.settings);
  }

  #evict({ stage: { name } }: StageHost): void {
    this.#hosts.delete(name);
    this.#options.watcher?.evicted(name);
    this.#options.log(`Forgot the idle stage ${quote(name)}.`, { level: "debug", event: "stage-expired", stage: name });
  }

  #makeRoom(maxStages: number = LIMITS.stages): void {
    if (this.#hosts.size < maxStages) return;
    const evictable = this.#hosts.values().find((host) => this.#isEvictable(host));
    if (evictable) return this.#evict(evictable);
    const remedy = "use one of them, or PUT {} to an idle one so that it can be forgotten";
    throw new HttpRefusal(409, "too-many-stages", `There are already ${this.#hosts.size} stages in use: ${remedy}.`);
  }
}
