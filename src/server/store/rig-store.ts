import * as z from "zod";
import { PosewireError, quote } from "../../errors.ts";
import { BUILT_IN_RIG_NAMES, builtInRig } from "../../rig/built-in.ts";
import { rigReport } from "../../rig/report.ts";
import type { Rig } from "../../rig/rig.ts";
import { boneMapSchema, type BoneOverrides, type ModelLink, storedNameSchema } from "../../stage/protocol.ts";
import type { RigRegistry } from "../../stage/resolved-settings.ts";
import { revisionOf } from "../digest.ts";
import { HttpRefusal } from "../http/problem.ts";
import { LIMITS } from "../limits.ts";
import type { Pieces } from "../pieces.ts";
import type { Preparer } from "../prepare/preparer.ts";
import type { RigJob } from "../prepare/rig.ts";
import { inSlices } from "../time.ts";
import { fileRevisionSchema, FileStore } from "./file-store.ts";
import { JsonStore, type SharedStore } from "./json-store.ts";

export interface StoredRig {
  readonly rig: Rig;
  readonly model: ModelLink | null;
  readonly boneMap: BoneOverrides;
}

export const rigManifestSchema = z.object({
  name: storedNameSchema,
  revision: fileRevisionSchema,
  boneMap: boneMapSchema,
});

const builtIn = (name: string): StoredRig | undefined => {
  const rig = builtInRig(name);
  return rig && { rig, model: null, boneMap: {} };
};

/** A rig that has been read from its file, and is not stored yet. */
export interface RigDraft extends StoredRig {
  readonly model: ModelLink;
  readonly file: Pieces;
  /** The upload of this name at the time. */
  readonly replaces: StoredRig | undefined;
}

/** The built-in rigs and the uploaded ones. Make one change at a time. */
export class RigStore implements RigRegistry {
  readonly #files: FileStore<z.output<typeof rigManifestSchema>>;
  readonly #uploaded = new Map<string, StoredRig>();
  readonly #preparer: Preparer;

  constructor(folder: string, preparer: Preparer, sharedStore?: SharedStore) {
    this.#files = new FileStore(new JsonStore(folder, "rig", rigManifestSchema, sharedStore), "model");
    this.#preparer = preparer;
  }

  /** Reads the manifests. The models are read after that, and `loaded` resolves once they all are. */
  async load(warn: (message: string) => void): Promise<{ loaded: Promise<void> }> {
    let loaded = Promise.resolve();
    await this.#files.manifests.load(({ name, revision, boneMap }, skip) => {
      loaded = loaded.then(async () => this.#use(await this.#draftStored(name, revision, boneMap))).catch(skip);
    }, warn);
    return { loaded };
  }

  names(): string[] {
    return [...BUILT_IN_RIG_NAMES, ...[...this.#uploaded.keys()].sort()];
  }

  /** `status` is 404 where the rig is what the URL names, and 400 where it is an option. */
  find(name: string, status: 400 | 404 = 400): StoredRig {
    const found = builtIn(name) ?? this.#uploaded.get(name);
    if (found) return found;
    const remedy = `choose ${this.names().map(quote).join(", ")}, or upload it with PUT /v1/rigs/{name}`;
    throw new HttpRefusal(status, "unknown-rig", `There is no rig named ${quote(name)}: ${remedy}.`);
  }

  /**
   * Reads a model, or refuses it, and changes nothing. Without `boneMap`, it gets those corrections to the rig of this
   * name that still apply. An `earlier` draft of the same upload is returned if that rig has not changed since.
   */
  async draft(name: string, file: Pieces, boneMap?: BoneOverrides, earlier?: RigDraft): Promise<RigDraft> {
    if (builtIn(name)) throw builtInRefusal(name);
    const replaces = this.#uploaded.get(name);
    if (!replaces && this.#uploaded.size >= LIMITS.rigs) {
      throw new HttpRefusal(409, "too-many-rigs", `There are already ${LIMITS.rigs} uploaded rigs: delete one first.`);
    }
    if (earlier && earlier.replaces === replaces) return earlier;
    const revision = await inSlices(revisionOf(file)), isOtherFile = replaces && replaces.model!.revision !== revision;
    const madeFor = !boneMap && isOtherFile ? rigReport(replaces.rig) : undefined;
    return await this.#prepare({ name, file, boneMap: boneMap ?? replaces?.boneMap ?? {}, madeFor }, revision);
  }

  /** Stores a draft, and says whether its name is new. */
  async put(draft: RigDraft): Promise<boolean> {
    const { rig: { name }, model: { revision }, boneMap, file } = draft, before = this.#uploaded.get(name)?.model;
    await this.#files.save({ name, revision, boneMap }, file);
    this.#use(draft);
    if (before && before.revision !== revision) await this.#files.discard({ name, revision: before.revision });
    return !before;
  }

  async remap(name: string, boneMap: BoneOverrides): Promise<void> {
    const { revision } = this.#modelOf(name), draft = await this.#draftStored(name, revision, boneMap);
    await this.#files.manifests.save({ name, revision, boneMap });
    this.#use(draft);
  }

  /** `users` are the stages that name it. */
  async delete(name: string, users: readonly string[]): Promise<void> {
    const { revision } = this.#modelOf(name);
    if (users.length > 0) {
      const detail = `The rig ${quote(name)} is worn on the stage ${quote(users[0])}: give that stage another first.`;
      throw new HttpRefusal(409, "rig-in-use", detail);
    }
    await this.#files.manifests.delete(name);
    this.#uploaded.delete(name);
    await this.#files.discard({ name, revision });
  }

  /** An uploaded rig's file. */
  read(name: string): Promise<Pieces> {
    return this.#read(name, this.#modelOf(name).revision);
  }

  modelFile(name: string): { path: string; revision: string } {
    const revision = this.find(name, 404).model?.revision;
    if (revision) return { path: this.#files.pathOf({ name, revision }), revision };
    throw new HttpRefusal(404, "built-in-rig", `The rig ${quote(name)} is built in and has no file: use its skeleton.`);
  }

  #use({ rig, model, boneMap }: RigDraft): void {
    this.#uploaded.set(rig.name, { rig, model, boneMap });
  }

  async #draftStored(name: string, revision: string, boneMap: BoneOverrides): Promise<RigDraft> {
    return this.#prepare({ name, file: await this.#read(name, revision), boneMap }, revision);
  }

  async #prepare(job: RigJob, revision: string): Promise<RigDraft> {
    const { name, file } = job, replaces = this.#uploaded.get(name);
    const prepared = await this.#preparer.run("prepareRig", job);
    const url = `/v1/rigs/${encodeURIComponent(name)}/model?revision=${revision}`;
    return { ...prepared, model: { url, revision, format: prepared.rig.format }, file, replaces };
  }

  #modelOf(name: string): ModelLink {
    const { model } = this.find(name, 404);
    if (!model) throw builtInRefusal(name);
    return model;
  }

  async #read(name: string, revision: string): Promise<Pieces> {
    const file = await this.#files.read({ name, revision });
    if (file) return file;
    throw new PosewireError("invalid-file", `The model of the rig ${quote(name)} is lost or damaged: upload it again.`);
  }
}

function builtInRefusal(name: string): HttpRefusal {
  const detail = `The rig ${quote(name)} is built in and cannot be changed: upload yours under another name.`;
  return new HttpRefusal(409, "built-in-rig", detail);
}
