import { z } from "zod";
import { quote } from "../errors.ts";
import { DEFAULT_STAGE, stageNameSchema, stageSettingsSchema } from "../stage/protocol.ts";
import type { StageSettings } from "../stage/protocol.ts";
import { parseSettings, rigsNamed } from "../stage/settings.ts";
import { Stage } from "../stage/stage.ts";
import { outfitFor } from "../stage/wardrobe.ts";
import type { Wardrobe } from "../stage/wardrobe.ts";
import { JsonStore } from "./json-store.ts";
import { LIMITS } from "./limits.ts";
import { HttpRefusal } from "./problem.ts";
import type { RecordingStore } from "./recording-store.ts";
import { StageHost } from "./stage-host.ts";
import { now } from "./time.ts";

const TICK_MS = 100;
const DEFAULTS = parseSettings({});
const storedSchema = z.object({ name: stageNameSchema, settings: stageSettingsSchema });

export interface Surroundings {
  readonly rigs: Wardrobe;
  readonly recordings: RecordingStore;
  readonly log: (message: string) => void;
}

/** The open stages and their stored settings. One timer serves them all; viewers have none of their own. */
export class StageRegistry {
  readonly #around: Surroundings;
  readonly #store: JsonStore<z.output<typeof storedSchema>>;
  readonly #hosts = new Map<string, StageHost>();
  readonly #timer = setInterval(() => this.#hosts.forEach((host) => host.tick()), TICK_MS);
  #closed = false;

  constructor(folder: string, around: Surroundings) {
    this.#around = around;
    this.#store = new JsonStore(folder, "stage", storedSchema);
  }

  async load(warn: (message: string) => void): Promise<void> {
    await this.#store.load(({ name, settings }) => void this.#make(name, settings), warn);
    this.open(DEFAULT_STAGE);
  }

  all(): Stage[] {
    return [...this.#hosts.values()].map((host) => host.stage);
  }

  /** The stage, made if this is its first use. */
  open(name: string): StageHost {
    if (this.#closed) throw new HttpRefusal(503, "shutting-down", "The service is stopping: try again later.");
    return this.#hosts.get(name) ?? this.#make(name, DEFAULTS);
  }

  find(name: string): StageHost {
    const host = this.#hosts.get(name);
    if (host) return host;
    const remedy = "PUT its settings or POST frames to make it; GET /v1/stages lists the others";
    throw new HttpRefusal(404, "unknown-stage", `There is no stage named ${quote(name)}: ${remedy}.`);
  }

  /** Checks, stores, then applies, so that a refusal leaves the stage as it was. Make one change at a time. */
  async configure(name: string, change: (settings: StageSettings) => StageSettings): Promise<Stage> {
    const settings = change(this.#hosts.get(name)?.stage.outfit.settings ?? DEFAULTS);
    const outfit = outfitFor(settings, this.#around.rigs);
    if (!this.#hosts.has(name)) this.#makeRoom();
    await this.#store.save({ name, settings });
    const { stage } = this.open(name);
    stage.dress(outfit, now());
    return stage;
  }

  wearing(rig: string): Stage[] {
    return this.all().filter((stage) => rigsNamed(stage.outfit.settings).includes(rig));
  }

  /** Call when a rig's file or bone map has changed. */
  refit(rig: string): void {
    for (const stage of this.wearing(rig)) stage.dress(outfitFor(stage.outfit.settings, this.#around.rigs), now());
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#timer);
    await Promise.all([...this.#hosts.values()].map((host) => host.close()));
  }

  #make(name: string, settings: StageSettings): StageHost {
    const { rigs, recordings, log } = this.#around;
    this.#makeRoom();
    const host = new StageHost(new Stage(name, outfitFor(settings, rigs), now()), recordings, log);
    this.#hosts.set(name, host);
    return host;
  }

  #makeRoom(): void {
    if (this.#hosts.size < LIMITS.stages) return;
    const spare = this.all().find((stage) =>
      stage.name !== DEFAULT_STAGE && stage.isUnused(now()) &&
      JSON.stringify(stage.outfit.settings) === JSON.stringify(DEFAULTS)
    );
    if (spare) return void this.#hosts.delete(spare.name);
    const remedy = "use one of them, or PUT {} to an idle one so that it can be forgotten";
    throw new HttpRefusal(409, "too-many-stages", `There are already ${LIMITS.stages} stages in use: ${remedy}.`);
  }
}
