import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { PosewireError, quote } from "../errors.ts";
import type { BusAddress } from "./bus/address.ts";
import { type Cluster, type DemoMode, singleInstance } from "./cluster.ts";
import type { Context } from "./context.ts";
import { containFault } from "./faults.ts";
import type { TokenOptions } from "./http/access.ts";
import { Api } from "./http/api.ts";
import { discardBody } from "./http/body.ts";
import { HttpRefusal, problemResponse } from "./http/problem.ts";
import { requestLog } from "./http/request-log.ts";
import { siteGuard, type SiteOptions } from "./http/sites.ts";
import { Loading } from "./loading.ts";
import type { Log } from "./log.ts";
import { Metrics } from "./metrics.ts";
import { type PoolOptions, WorkerPool } from "./pool/pool.ts";
import { Preparer } from "./prepare/preparer.ts";
import { dashboardAsset, dashboardRoutes } from "./routes/dashboard.ts";
import { pathRoutes } from "./routes/paths.ts";
import { recordingRoutes } from "./routes/recordings.ts";
import { retargetRoutes } from "./routes/retarget.ts";
import { rigRoutes } from "./routes/rigs.ts";
import { sceneRoutes } from "./routes/scenes.ts";
import { serviceRoutes } from "./routes/service.ts";
import { stageRoutes } from "./routes/stages.ts";
import { trackerRoutes } from "./routes/tracker.ts";
import { uploadRoutes } from "./routes/uploads.ts";
import type { ReplaySource } from "./stages/playback.ts";
import { SettingsResolver } from "./stages/settings-resolver.ts";
import { SettingsStore } from "./stages/settings-store.ts";
import { StageRegistry } from "./stages/stage-registry.ts";
import type { UdpTarget } from "./stages/udp-sender.ts";
import { VmcSender, type VmcTarget } from "./stages/vmc-sender.ts";
import { CameraStore } from "./store/camera-store.ts";
import { lockFolder } from "./store/folder-lock.ts";
import { RecordingStore } from "./store/recording-store.ts";
import { RigStore } from "./store/rig-store.ts";
import { SceneStore } from "./store/scene-store.ts";
import { UploadStore } from "./store/upload-store.ts";
import { isSystemError, reasonOf } from "./system-errors.ts";
import { waitAtMost } from "./time.ts";

/** A usual data folder is ready within this, and then the service starts with nothing to wait for. */
const LOADING_WAIT_MS = 500;
const DASHBOARD_FOLDER = fileURLToPath(new URL("../../build/dashboard", import.meta.url));

/** In the order of the API's description. */
const ROUTES = [
  retargetRoutes,
  stageRoutes,
  sceneRoutes,
  uploadRoutes,
  recordingRoutes,
  rigRoutes,
  pathRoutes,
  serviceRoutes,
];

export interface ServiceOptions extends TokenOptions, SiteOptions {
  /** Where rigs, settings and recordings are kept. No other service may be using it. */
  readonly data: string;
  readonly log: Log;
  /** In place of those in LIMITS. */
  readonly recordingBytes?: number;
  readonly idleStageSeconds?: number;
  readonly pool?: PoolOptions;
  readonly dashboard?: string;
  /** The folder of the webcam's tracker, in place of the installed one. */
  readonly tracker?: string;
  /** Joins other instances, through NATS. */
  readonly bus?: BusAddress;
  /** These four act on the stage `main`. */
  readonly demo?: DemoMode;
  readonly replay?: ReplaySource;
  readonly vmc?: VmcTarget;
  readonly osc?: UdpTarget;
}

/** The whole service, as a fetch handler that listens on no port. */
export interface Service extends AsyncDisposable {
  fetch(request: Request): Response | Promise<Response>;
}

async function openCluster({ bus, data }: ServiceOptions, log: Log): Promise<Cluster> {
  return bus ? new (await import("./bus/bus.ts")).Bus(bus, data, log) : singleInstance(data);
}

interface Started {
  readonly context: Context;
  readonly cluster: Cluster;
  readonly loading: Loading;
}

async function loadContext(options: ServiceOptions): Promise<Started> {
  const { data, recordingBytes, idleStageSeconds } = options;
  const metrics: Metrics = new Metrics(() => stages.all()), log = metrics.counting(options.log);
  const cluster = await openCluster(options, log), { folder, sharedStore, watcher, changes } = cluster;
  const pool = new WorkerPool(options.pool), preparer = new Preparer(pool.size > 0);
  const rigs = new RigStore(join(folder, "rigs"), preparer, sharedStore);
  const recordings = new RecordingStore(join(data, "recordings"), recordingBytes);
  const uploads = {
    clip: new UploadStore(join(folder, "clips"), "clip", sharedStore),
    item: new UploadStore(join(folder, "items"), "item", sharedStore),
  };
  const stages = new StageRegistry({ rigs, recordings, log, idleStageSeconds, watcher });
  const resolver = new SettingsResolver(rigs, uploads, preparer);
  const settings = new SettingsStore(join(folder, "stages"), { stages, resolver, preparer, changes, sharedStore });
  const cameras = new CameraStore(join(folder, "cameras"), stages, cluster), warnings: string[] = [];
  const context: Context = {
    ...{ pool, preparer, rigs, uploads, stages, settings, cameras, warnings, metrics, log, changes },
    scenes: new SceneStore(join(folder, "scenes"), sharedStore),
    recordings: cluster.shareRecordings(recordings),
    bus: () => cluster.health?.(),
  };
  metrics.watchPool(pool);
  try {
    return { context, cluster, loading: await Loading.begin(context, recordings, warnings) };
  } catch (error) {
    preparer.close();
    await stages.close();
    if (!isSystemError(error)) throw error;
    const message = `Cannot read the data folder "${data}": ${reasonOf(error)}. Choose another with --data.`;
    throw new PosewireError("unreadable-file", message);
  }
}

function buildApi({ context, cluster, loading }: Started, options: ServiceOptions): Api {
  const api = new Api(options, (route, handle) => loading.guard(route, cluster.dispatch?.(route, handle) ?? handle));
  const { hono } = api, { dashboard = DASHBOARD_FOLDER } = options;
  hono.use(requestLog(context.metrics, context.log), siteGuard(options, options.token !== undefined));
  for (const add of ROUTES) add(api, context);
  dashboardRoutes(api, dashboard);
  trackerRoutes(api, options.tracker);
  api.refuseOtherMethods();
  hono.all("*", async ({ req }) => {
    const asset = ["GET", "HEAD"].includes(req.method) && await dashboardAsset(dashboard, req.path);
    if (asset) return asset;
    throw new HttpRefusal(404, "not-found", `There is nothing at ${quote(req.path)}: /openapi.json lists the routes.`);
  });
  hono.onError(async (error, call) => {
    if (!(error instanceof PosewireError)) containFault(error, context.log, { route: call.get("route") });
    await discardBody(call.req.raw);
    return problemResponse(error);
  });
  return api;
}

export async function openService(options: ServiceOptions): Promise<Service> {
  await using starting = new AsyncDisposableStack();
  starting.use(await lockFolder(options.data, options.log));
  const vmc = options.vmc && await VmcSender.open(options.vmc);
  const osc = options.osc && await (await import("./stages/osc-sender.ts")).OscSender.open(options.osc);
  const started = await loadContext(options).catch(async (error) => {
    await Promise.all([vmc?.close(), osc?.close()]);
    throw error;
  });
  const { context, cluster, loading } = started;
  const { hono } = buildApi(started, options);
  await waitAtMost(LOADING_WAIT_MS, loading.all);
  await cluster.start(context, { vmc, osc, replay: options.replay, demo: options.demo });
  const lock = starting.move();
  return {
    fetch: (request) => hono.fetch(request),
    async [Symbol.asyncDispose](): Promise<void> {
      context.pool.close();
      context.preparer.close();
      await Promise.all([context.cameras.close(), context.recordings.close()]);
      await cluster.close(() => context.stages.close());
      await lock.disposeAsync();
    },
  };
}
