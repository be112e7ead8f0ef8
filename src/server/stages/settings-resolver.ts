import { PosewireError } from "../../errors.ts";
import { type ResolvedSettings, resolveSettings } from "../../stage/resolved-settings.ts";
import { Scene } from "../../stage/scene/scene.ts";
import { piecesOf } from "../pieces.ts";
import { toPlainError } from "../plain-error.ts";
import type { Preparer } from "../prepare/preparer.ts";
import type { LookedUp, SceneJob, UploadSource } from "../prepare/scene.ts";
import type { RigStore } from "../store/rig-store.ts";
import { type UploadCandidate, type UploadKind, type Uploads, uploadUrl } from "../store/upload-store.ts";
import { inSlices } from "../time.ts";
import type { KeptSettings } from "./kept-settings.ts";

function lookUp<Value>(names: readonly string[], find: (name: string) => Value): LookedUp<Value> {
  return new Map(names.map((name): [string, NonNullable<ReturnType<LookedUp<Value>["get"]>>] => {
    try {
      return [name, { value: find(name) }];
    } catch (error) {
      if (error instanceof PosewireError) return [name, { fault: toPlainError(error) }];
      throw error;
    }
  }));
}

/** Looks up what a stage's settings name, and has their scene compiled. */
export class SettingsResolver {
  readonly #rigs: RigStore;
  readonly #uploads: Uploads;
  readonly #preparer: Preparer;
  /** All that each scene was made from: the scene is good for as long as each of these is the same. */
  readonly #sources = new WeakMap<Scene, readonly unknown[]>();

  constructor(rigs: RigStore, uploads: Uploads, preparer: Preparer) {
    this.#rigs = rigs;
    this.#uploads = uploads;
    this.#preparer = preparer;
  }

  /** Refuses settings that name what is not there, or a broken scene. One of `scenes` is used if it is still good. */
  async resolve(settings: KeptSettings, scenes: readonly (Scene | undefined)[] = []): Promise<ResolvedSettings> {
    const scene = await this.sceneOf(settings, scenes);
    return resolveSettings(settings, {
      find: (name) => this.#rigs.find(name),
      itemModel: (file) => {
        const upload = this.#uploads.item.find(file);
        return { url: uploadUrl("item", upload), revision: upload.revision, format: upload.format ?? "gltf" };
      },
    }, scene);
  }

  /** One of `scenes` if it is still good, or else a new one. A `candidate` stands in for the upload of its name. */
  async sceneOf(
    settings: KeptSettings,
    scenes: readonly (Scene | undefined)[],
    candidate?: UploadCandidate,
  ): Promise<Scene | undefined> {
    const { scene: text, rig: stageRig, space, backend } = settings;
    if (!text) return undefined;
    const [clip, item] = (["clip", "item"] as const).map((kind) =>
      lookUp(text.names[kind], (name) => this.#sourceOf(kind, name, candidate))
    );
    const rig = lookUp([stageRig, ...text.names.rig], (name) => this.#rigs.find(name).rig);
    const valuesOf = <Value>(all: LookedUp<Value>): (Value | undefined)[] =>
      [...all.values()].map((entry) => "value" in entry ? entry.value : undefined);
    const revisions = [...valuesOf(clip), ...valuesOf(item)].map((upload) => upload?.revision);
    const sources = [text.digest, space, backend, ...valuesOf(rig), ...revisions];
    const good = scenes.find((scene) => scene && this.#sources.get(scene)!.every((source, i) => source === sources[i]));
    if (good) return good;

    const job: SceneJob = { json: piecesOf(text.bytes), stageRig, rig, clip, item, backend };
    const compiled = await this.#preparer.run("compileStageScene", job), given = valuesOf(rig);
    const rigs = new Map(compiled.rigs.map((name) => [name, given.find((rig) => rig?.name === name)!]));
    const scene = await inSlices(Scene.assemble({ ...compiled, rigs }, settings));
    this.#sources.set(scene, sources);
    return scene;
  }

  /** The same scene in a new WASM memory. */
  async rebuild({ settings, scene }: ResolvedSettings): Promise<Scene> {
    const rebuilt = await inSlices(Scene.assemble(scene!.compiled, settings));
    this.#sources.set(rebuilt, this.#sources.get(scene!)!);
    return rebuilt;
  }

  #sourceOf(kind: UploadKind, name: string, candidate: UploadCandidate | undefined): UploadSource {
    if (candidate?.kind === kind && candidate.name === name) return candidate;
    const store = this.#uploads[kind], upload = store.find(name);
    return { revision: upload.revision, path: store.pathOf(upload) };
  }
}
