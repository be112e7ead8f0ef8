import * as z from "zod";
import { quote } from "../../errors.ts";
import { cameraSchema } from "../../motion/orbit-camera.ts";
import { type StageCamera, stageNameSchema } from "../../stage/protocol.ts";
import type { Stage } from "../../stage/stage.ts";
import type { Cluster } from "../cluster.ts";
import type { StageRegistry } from "../stages/stage-registry.ts";
import { reasonOf } from "../system-errors.ts";
import { now, sleep, waitAtMost } from "../time.ts";
import { JsonStore } from "./json-store.ts";

/** A director moves the camera many times a second. It is stored no oftener than this, and tried again as often. */
const SAVE_MS = 1000;
/** The longest that a move waits to be stored before it is answered. */
const WAIT_MS = 250;

export const storedCameraSchema = z.object({ name: stageNameSchema, camera: cameraSchema });
type StoredCamera = z.output<typeof storedCameraSchema>;

/** The stages' published cameras. Viewers get each move at once, and the disk follows. */
export class CameraStore {
  readonly #store: JsonStore<StoredCamera>;
  readonly #stages: StageRegistry;
  readonly #cluster: Cluster;
  readonly #stored = new Map<string, StoredCamera>();
  /** The stages whose cameras have moved since they were stored. */
  readonly #moved = new Set<Stage>();
  readonly #closing = new AbortController();
  #saving: Promise<void> | undefined;

  constructor(folder: string, stages: StageRegistry, cluster: Cluster) {
    this.#store = new JsonStore(folder, "camera", storedCameraSchema, cluster.sharedStore);
    this.#stages = stages;
    this.#cluster = cluster;
  }

  load(warn: (message: string) => void): Promise<void> {
    return this.#store.load((stored) => {
      this.#stages.open(stored.name).stage.setCamera(stored.camera, now());
      this.#stored.set(stored.name, stored);
    }, warn);
  }

  stored(): StoredCamera[] {
    return [...this.#stored.values()];
  }

  /** Without `camera`, withdraws it. A camera that cannot be stored is still published, with a warning. */
  async publish(stage: Stage, camera: StageCamera | undefined): Promise<void> {
    stage.setCamera(camera, now());
    this.#moved.add(stage);
    if (this.#saving) return;
    const first = this.#saveMoved();
    this.#saving = first.then(() => this.#keepSaving());
    await waitAtMost(WAIT_MS, first);
  }

  /** Takes a camera that another instance stored, unless this one has a later move. */
  async adopt(name: string, camera: StageCamera | undefined): Promise<void> {
    const { stage } = this.#stages.open(name);
    await this.#save(name, camera);
    if (!this.#moved.has(stage)) stage.setCamera(camera, now());
  }

  /** Stores the last moves. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#saving;
  }

  async #keepSaving(): Promise<void> {
    const { signal } = this.#closing;
    while (true) {
      await sleep(SAVE_MS, signal);
      if (this.#moved.size === 0) break;
      const isLast = signal.aborted;
      await this.#saveMoved();
      if (isLast) break;
    }
    this.#saving = undefined;
  }

  async #saveMoved(): Promise<void> {
    const { sharedStore, changes } = this.#cluster;
    for (const stage of [...this.#moved]) {
      const save = async (): Promise<void> => {
        const { camera } = stage;
        await this.#save(stage.name, camera);
        if (stage.camera === camera) this.#moved.delete(stage);
      };
      try {
        await (sharedStore ? changes.run(save) : save());
        stage.warn("camera", undefined);
      } catch (error) {
        const message = `The camera of ${quote(stage.name)} will not be as it is after a restart. ${reasonOf(error)}.`;
        stage.warn("camera", { code: "camera-not-stored", message });
      }
    }
  }

  async #save(name: string, camera: StageCamera | undefined): Promise<void> {
    if (camera) {
      await this.#store.save({ name, camera });
      this.#stored.set(name, { name, camera });
    } else {
      await this.#store.delete(name);
      this.#stored.delete(name);
    }
  }
}
