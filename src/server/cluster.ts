// What depends on whether the service runs alone or as one of several instances. bus/ holds the second case.
import { DEFAULT_STAGE } from "../stage/protocol.ts";
import type { BusHealth } from "../stage/protocol.ts";
import type { RouteDispatch } from "./http/api.ts";
import type { Context } from "./context.ts";
import type { Archive } from "./store/json-store.ts";
import type { ReplaySource } from "./stages/playback.ts";
import type { StageHost } from "./stages/stage-host.ts";
import type { StageWatcher } from "./stages/stage-registry.ts";
import { SerialQueue } from "./serial-queue.ts";
import type { VmcSender } from "./stages/vmc-sender.ts";

/** What `--demo`, `--replay` and `--vmc` ask of the stage `main`. */
export interface Duties {
  readonly demo?: boolean;
  readonly replay?: ReplaySource;
  readonly vmc?: VmcSender;
}

export interface Cluster {
  /** Where rigs, clips, items and settings are kept on this machine. */
  readonly folder: string;
  readonly changes: SerialQueue;
  readonly archive?: Archive;
  readonly watcher?: StageWatcher;
  readonly place?: RouteDispatch;
  health?(): BusHealth;
  /** Call once the stores are loaded and the routes are declared. */
  start(context: Context, duties: Duties): Promise<void>;
  /** Calls `closeStages` at the right moment, and waits for any change that has begun. */
  close(closeStages: () => Promise<void>): Promise<void>;
}

export async function startPlaying(host: StageHost, { demo, replay }: Duties): Promise<void> {
  if (replay) await host.replay(replay, true);
  if (demo) host.startDemo();
}

/** One process, which owns every stage. */
export function alone(folder: string): Cluster {
  const changes = new SerialQueue();
  return {
    folder,
    changes,
    start({ stages }, duties): Promise<void> {
      const main = stages.open(DEFAULT_STAGE);
      main.vmc = duties.vmc;
      return startPlaying(main, duties);
    },
    close: (closeStages) => closeStages().then(() => changes.take(() => {})),
  };
}
