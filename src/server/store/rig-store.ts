import { join } from "node:path";
import { z } from "zod";
import { PosewireError, quote } from "../../errors.ts";
import { BUILT_IN_RIG_NAMES, builtInRig } from "../../rig/built-in.ts";
import { readRig } from "../../rig/load.ts";
import { planFor } from "../../rig/plan.ts";
import type { Rig } from "../../rig/rig.ts";
import { boneMapSchema, rigNameSchema } from "../../stage/protocol.ts";
import type { BoneOverrides, ModelLink } from "../../stage/protocol.ts";
import type { RigRegistry } from "../../stage/resolved-settings.ts";
import { digest, fileStem, writeAtomically } from "./files.ts";
import { JsonStore, type SharedStore, storing } from "./json-store.ts";
import { LIMITS } from "../limits.ts";
import { HttpRefusal } from "../http/problem.ts";

export interface StoredRig {
  readonly rig: Rig;
  readonly model: ModelLink | null;
  readonly boneMap: BoneOverrides;
}

export const manifestSchema = z.object({
  name: rigNameSchema,
  revision: z.string().regex(/^[0-9a-f]{16}$/),
  boneMap: boneMapSchema,
});

const builtIn = (name: string): StoredRig | undefined => {
  const rig = builtInRig(name);
  return rig && { rig, model: null, boneMap: {} };
};

function prepare(name: string, bytes: Uint8Array, boneMap: BoneOverrides): StoredRig & { model: ModelLink } {
  const rig = readRig(bytes, { name, boneMap }), revision = digest(bytes);
  // A rig that cannot be posed is refused now, not when a stage first uses it.
  planFor(rig, "gltf", false);
  const url = `/v1/rigs/${encodeURIComponent(name)}/model?revision=${revision}`;
  return { rig, boneMap, model: { url, revision, format: rig.format } };
}

/**
 * The built-in rigs and the uploaded ones. An upload is two files: the model, named by its digest, then a manifest
 * that names it. Replacing the manifest is the one step that changes the rig. Make one change at a time.
 */
export class RigStore implements RigRegistry {
  readonly #manifests: JsonStore<z.output<typeof manifestSchema>>;
  readonly #uploaded = new Map<string, StoredRig>();

  constructor(folder: string, sharedStore?: SharedStore) {
    this.#manifests = new JsonStore(folder, "rig", manifestSchema, sharedStore);
  }

  load(warn: (message: string) => void): Promise<void> {
    return this.#manifests.load(async ({ name, revision, boneMap }) => {
      this.#uploaded.set(name, prepare(name, await this.#read(name, revision), boneMap));
    }, warn);
  }

  names(): string[] {
    return [...BUILT_IN_RIG_NAMES, ...[...this.#uploaded.keys()].sort()];
  }

  /** `status` is 404 where the rig is what the URL names, and 400 where it is an option. */
  find(name: string, status = 400): StoredRig {
    const found = builtIn(name) ?? this.#uploaded.get(name);
    if (found) return found;
    const remedy = `choose ${this.names().map(quote).join(", ")}, or upload it with PUT /v1/rigs/{name}`;
    throw new HttpRefusal(status, "unknown-rig", `There is no rig named ${quote(name)}: ${remedy}.`);
  }

  /** Stores a rig, and says whether its name is new. A refused file changes nothing. */
  async put(name: string, bytes: Uint8Array, boneMap: BoneOverrides): Promise<boolean> {
    if (builtIn(name)) throw builtInRefusal(name);
    const before = this.#uploaded.get(name)?.model;
    if (!before && this.#uploaded.size >= LIMITS.rigs) {
      throw new HttpRefusal(409, "too-many-rigs", `There are already ${LIMITS.rigs} uploaded rigs: delete one first.`);
    }
    const stored = prepare(name, bytes, boneMap), { revision } = stored.model;
    await storing(`rig ${quote(name)}`, async () => {
      await Deno.mkdir(this.#manifests.folder, { recursive: true });
      await writeAtomically(this.#modelPath(name, revision), [bytes]);
    });
    await this.#manifests.save({ name, revision, boneMap }, bytes);
    this.#uploaded.set(name, stored);
    if (before && before.revision !== revision) await this.#discard(name, before.revision);
    return !before;
  }

  async remap(name: string, boneMap: BoneOverrides): Promise<void> {
    const { revision } = this.#modelOf(name);
    const stored = prepare(name, await this.#read(name, revision), boneMap);
    await this.#manifests.save({ name, revision, boneMap });
    this.#uploaded.set(name, stored);
  }

  /** `users` are the stages that name it. */
  async delete(name: string, users: readonly string[]): Promise<void> {
    const { revision } = this.#modelOf(name);
    if (users.length > 0) {
      const detail = `The rig ${quote(name)} is worn on the stage ${quote(users[0])}: give that stage another first.`;
      throw new HttpRefusal(409, "rig-in-use", detail);
    }
    await this.#manifests.delete(name);
    this.#uploaded.delete(name);
    await this.#discard(name, revision);
  }

  /** An uploaded rig's file. */
  modelBytes(name: string): Promise<Uint8Array> {
    return this.#read(name, this.#modelOf(name).revision);
  }

  modelFile(name: string): { path: string; model: ModelLink } {
    const { model } = this.find(name, 404);
    if (model) return { path: this.#modelPath(name, model.revision), model };
    throw new HttpRefusal(404, "built-in-rig", `The rig ${quote(name)} is built in and has no file: use its skeleton.`);
  }

  #modelOf(name: string): ModelLink {
    const { model } = this.find(name, 404);
    if (!model) throw builtInRefusal(name);
    return model;
  }

  #modelPath(name: string, revision: string): string {
    return join(this.#manifests.folder, `${fileStem(name)}.${revision}.model`);
  }

  async #read(name: string, revision: string): Promise<Uint8Array> {
    const bytes = await Deno.readFile(this.#modelPath(name, revision)).catch(() => undefined);
    if (bytes && digest(bytes) === revision) return bytes;
    throw new PosewireError("invalid-file", `The model of the rig ${quote(name)} is lost or damaged: upload it again.`);
  }

  /** No manifest names the file any more, so failing to remove it costs only space. */
  #discard(name: string, revision: string): Promise<void> {
    return Deno.remove(this.#modelPath(name, revision)).catch(() => {});
  }
}

function builtInRefusal(name: string): HttpRefusal {
  const detail = `The rig ${quote(name)} is built in and cannot be changed: upload yours under another name.`;
  return new HttpRefusal(409, "built-in-rig", detail);
}
