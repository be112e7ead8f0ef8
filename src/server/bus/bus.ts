import { join } from "node:path";
import { type BusHealth, DEFAULT_STAGE, stageNameSchema } from "../../stage/protocol.ts";
import type { Cluster, StageTasks } from "../cluster.ts";
import type { Context } from "../context.ts";
import { containFault } from "../faults.ts";
import type { Handler, RouteDispatch } from "../http/api.ts";
import type { Log } from "../log.ts";
import type { StageRegistry, StageWatcher } from "../stages/stage-registry.ts";
import type { RecordingStore } from "../store/recording-store.ts";
import type { Recordings } from "../store/recordings.ts";
import { reasonOf } from "../system-errors.ts";
import { waitAtMost } from "../time.ts";
import type { BusAddress } from "./address.ts";
import { type ForwardedCall, serveCalls } from "./calls.ts";
import { Catalogue } from "./catalogue.ts";
import { Connection } from "./connection.ts";
import { Ledger } from "./ledger.ts";
import { announce } from "./members.ts";
import { subscribe } from "./messages.ts";
import type { Session } from "./session.ts";
import { type RecordingCall, SharedRecordings } from "./shared-recordings.ts";
import { SharedStage } from "./shared-stage.ts";
import { StageRouter } from "./stage-router.ts";
import { storeAdapters } from "./store-adapters.ts";

const TICK_MS = 100;
/**
 * How often the stores are synced in the background, so that an idle instance can take over. Requests sync them too.
 */
const CATCH_UP_MS = 1000;
/**
 * A new viewer waits only this long for a sync: enough to start a thread and read a rig, though not to copy a large one.
 * The owner's cast corrects a stale one.
 */
const VIEWER_WAIT_MS = 1500;
/** At start-up the instance answers after this long, even if it is still copying or compiling. */
const FIRST_SYNC_WAIT_MS = 1000;
/** The routes that read rigs, uploads or settings. */
const STORE_READING_TAGS = ["Retargeting", "Stages", "Scenes", "Rigs"];

/** This instance as one of several, joined by NATS. */
export class Bus implements Cluster {
  readonly folder: string;
  readonly changes: Catalogue;
  readonly sharedStore: Catalogue;
  readonly #connection: Connection;
  readonly #ledger: Ledger;
  readonly #router: StageRouter;
  readonly #shared = new Map<string, SharedStage>();
  #stages!: StageRegistry;
  #recordings!: SharedRecordings;
  #tasks: StageTasks = {};
  #isClosing = false;
  #timers: ReturnType<typeof setInterval>[] = [];

  constructor(address: BusAddress, data: string, log: Log) {
    // Its own folder, so that joining a bus never replaces or deletes what was stored without one.
    this.folder = join(data, "bus");
    this.#connection = new Connection(address, log);
    this.#ledger = new Ledger(join(this.folder, "changes"));
    this.changes = this.sharedStore = new Catalogue(this.#connection, this.#ledger);
    this.#router = new StageRouter(this.#connection, {
      get: (name) => this.#shared.get(name),
      open: (name) => this.#open(name),
      catchUp: () => this.changes.catchUp(),
    });
  }

  readonly watcher: StageWatcher = {
    opened: (host) => void this.#shared.set(host.stage.name, new SharedStage(host, this.#connection)),
    evicted: (name) => {
      this.#shared.get(name)?.close();
      this.#shared.delete(name);
    },
  };

  readonly dispatch: RouteDispatch = ({ id, path, tag }, handle) => {
    if (id === "watchStage" || id === "watchPeople") return this.#watchHandler(handle);
    const upToDate: Handler = (call) => this.changes.catchUp().then(() => handle(call));
    // An instance that has just taken a stage over may not have its scene's last edit yet.
    if (path.startsWith("/v1/stages/{stage}/scene")) return this.#router.add(id, upToDate);
    if (path.startsWith("/v1/stages/{stage}")) return this.#router.add(id, handle);
    return STORE_READING_TAGS.includes(tag) ? upToDate : handle;
  };

  health(): BusHealth {
    const { session, instance } = this.#connection;
    return { connected: session !== undefined, instance };
  }

  shareRecordings(own: RecordingStore): Recordings {
    return this.#recordings = new SharedRecordings(this.#connection, own);
  }

  async start(context: Context, tasks: StageTasks): Promise<void> {
    this.#stages = context.stages;
    this.#tasks = tasks;
    this.changes.adapters = storeAdapters(context);
    if (tasks.demo || tasks.replay || tasks.vmc || tasks.osc) this.#open(DEFAULT_STAGE).tasks = tasks;
    context.metrics.gauge("posewire_bus_connected", "1 while NATS is in reach.", () => Number(this.health().connected));
    await this.#ledger.load((message) => context.log(message, { event: "stored-file-skipped" }));
    await this.#connection.open((session) => this.#subscribe(session));
    await waitAtMost(FIRST_SYNC_WAIT_MS, this.#keepUp());
    this.#timers = [setInterval(() => this.#tick(), TICK_MS), setInterval(() => this.#keepUp(), CATCH_UP_MS)];
  }

  async close(closeStages: () => Promise<void>): Promise<void> {
    this.#isClosing = true;
    this.#timers.forEach((timer) => clearInterval(timer));
    await Promise.all([...[...this.#shared.values()].map((shared) => shared.close()), closeStages()]);
    this.#shared.clear();
    await this.#connection.close();
    await this.changes.idle();
    await Promise.all([this.#tasks.vmc?.close(), this.#tasks.osc?.close()]);
  }

  async #keepUp(): Promise<void> {
    const { session, instance } = this.#connection;
    await Promise.all([session && announce(session, instance), this.changes.catchUp()]);
  }

  #open(name: string): SharedStage {
    this.#stages.open(name);
    return this.#shared.get(name)!;
  }

  /** A feed is served by the instance that got the request, and is never forwarded to the owner. */
  #watchHandler(handle: Handler): Handler {
    return async (call) => {
      await waitAtMost(VIEWER_WAIT_MS, this.changes.catchUp());
      const response = await handle(call);
      this.#shared.get((call.params as { stage: string }).stage)?.tick();
      return response;
    };
  }

  #subscribe(session: Session): void {
    const { instance, log } = this.#connection;
    const onError = (error: unknown): void => {
      if (session.isOpen) log(`Skipped a message from the bus: ${reasonOf(error)}.`, { event: "bus-message-skipped" });
    };
    subscribe(session, { topic: "state", onError }, (state) => {
      if (this.#isClosing) return;
      const name = stageNameSchema.parse(state.stage);
      (state.status ? this.#open(name) : this.#shared.get(name))?.onState(state);
    });
    subscribe(
      session,
      { topic: "audience", onError },
      (report) => this.#shared.get(report.stage)?.onAudience(report),
    );
    serveCalls<ForwardedCall | RecordingCall>(
      session,
      { instance, onError },
      (call, body) => "recordings" in call ? this.#recordings.answer(call) : this.#router.answer(call, body),
    );
    announce(session, instance);
  }

  #tick(): void {
    for (const [stage, shared] of this.#shared) {
      try {
        shared.tick();
      } catch (error) {
        containFault(error, this.#connection.log, { stage });
      }
    }
  }
}
