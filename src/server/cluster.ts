// What depends on whether the service runs alone or as one of several instances. bus/ holds the second case.
import { DEFAULT_STAGE } from "../stage/protocol.ts";
import type { BusHealth } from "../stage/protocol.ts";
import type { RouteDispatch } from "./http/api.ts";
import type { Context } from "./context.ts";
import type { SharedStore } from "./store/json-store.ts";
import type { RecordingStore } from "./store/recording-store.ts";
import type { Recordings } from "./store/recordings.ts";
import type { OscSender } from "./stages/osc-sender.ts";
import type { ReplaySource } from "./stages/playback.ts";
import type { StageHost } from "./stages/stage-host.ts";
import type { StageWatcher } from "./stages/stage-registry.ts";
import { SerialQueue } from "./serial-queue.ts";
import type { VmcSender } from "./stages/vmc-sender.ts";

/** `true` fills every silence, and `until-live` only those before the first posted frame. */
export type DemoMode = boolean | "until-live";

/** What `--demo`, `--replay`, `--vmc` and `--osc` ask of the stage `main`. */
export interface StageTasks {
  readonly demo?: DemoMode;
  readonly replay?: ReplaySource;
  readonly vmc?: VmcSender;
  readonly osc?: OscSender;
}

export interface Cluster {
  /** Where rigs, clips, items, settings and cameras are kept on this machine. */
  readonly folder: string;
  readonly changes: SerialQueue;
  readonly sharedStore?: SharedStore;
  readonly watcher?: StageWatcher;
  readonly dispatch?: RouteDispatch;
  health?(): BusHealth;
  /** The recordings that this instance offers, given its own. Call it once, before `start`. */
  shareRecordings(own: RecordingStore): Recordings;
  /** Call once the stores are loaded and the routes are declared. */
  start(context: Context, tasks: StageTasks): Promise<void>;
  /** Calls `closeStages` at the right moment, and waits for any change that has begun. */
  close(closeStages: () => Promise<void>): Promise<void>;
}

export async function startPlaying(host: StageHost, { demo, replay }: StageTasks): Promise<void> {
  if (replay) await host.replay(replay, true);
  if (demo) host.startDemo({ untilLive: demo === "until-live" });
}

/** One process, which owns every stage. */
export function singleInstance(folder: string): Cluster {
  const changes = new SerialQueue();
  return {
    folder,
    changes,
    shareRecordings: (own) => own,
    start({ stages }, tasks): Promise<void> {
      const main = stages.open(DEFAULT_STAGE);
      main.sendTo(tasks);
      return startPlaying(main, tasks);
    },
    close: (closeStages) => closeStages().then(() => changes.run(() => {})),
  };
}
