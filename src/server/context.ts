import type { BusHealth } from "../stage/protocol.ts";
import type { Log } from "./log.ts";
import type { Metrics } from "./metrics.ts";
import type { WorkerPool } from "./pool/pool.ts";
import type { CameraStore } from "./store/camera-store.ts";
import type { Recordings } from "./store/recordings.ts";
import type { Preparer } from "./prepare/preparer.ts";
import type { RigStore } from "./store/rig-store.ts";
import type { SceneStore } from "./store/scene-store.ts";
import type { SettingsStore } from "./stages/settings-store.ts";
import type { StageRegistry } from "./stages/stage-registry.ts";
import type { SerialQueue } from "./serial-queue.ts";
import type { Uploads } from "./store/upload-store.ts";

/** What the routes work on. */
export interface Context {
  readonly rigs: RigStore;
  readonly uploads: Uploads;
  readonly scenes: SceneStore;
  readonly stages: StageRegistry;
  readonly cameras: CameraStore;
  readonly recordings: Recordings;
  readonly settings: SettingsStore;
  readonly pool: WorkerPool;
  readonly preparer: Preparer;
  readonly metrics: Metrics;
  readonly log: Log;
  /** Changes to rigs and settings run one at a time, so that no stage comes to name a rig while it is being deleted. */
  readonly changes: SerialQueue;
  /** Undefined without a bus. */
  bus(): BusHealth | undefined;
  /** Stored files that could not be loaded. */
  readonly warnings: readonly string[];
}
