import { join } from "node:path";
import { z } from "zod";
import { PosewireError, quote } from "../../errors.ts";
import { rigNameSchema } from "../../stage/protocol.ts";
import { HttpRefusal } from "../http/problem.ts";
import { LIMITS } from "../limits.ts";
import type { Pieces } from "../pieces.ts";
import { readFile, writeAtomically } from "./files.ts";
import { fileStem, JsonStore, type SharedStore, storing } from "./json-store.ts";

export const uploadSchema = z.object({
  name: rigNameSchema,
  revision: z.string().regex(/^[0-9a-f]{16}$/),
  clips: z.array(z.object({ name: z.string(), duration: z.number() })).describe("The clips in the file."),
  format: z.literal("fbx").optional().describe("Present for an FBX file."),
});

export type Upload = z.output<typeof uploadSchema>;

/**
 * Uploaded clip or item files, which a stage's scene names in place of paths. As with rigs, an upload is the file, named
 * by its digest, and then a manifest. Make one change at a time.
 */
export class UploadStore {
  readonly #manifests: JsonStore<Upload>;
  readonly #uploads = new Map<string, Upload>();

  constructor(folder: string, readonly kind: "clip" | "item", sharedStore?: SharedStore) {
    this.#manifests = new JsonStore(folder, kind, uploadSchema, sharedStore);
  }

  load(warn: (message: string) => void): Promise<void> {
    return this.#manifests.load((upload) => void this.#uploads.set(upload.name, upload), warn);
  }

  all(): Upload[] {
    return [...this.#uploads.keys()].sort().map((name) => this.find(name));
  }

  /** `status` is 404 where the upload is what the URL names, and 400 where a scene names it. */
  find(name: string, status: 400 | 404 = 400): Upload {
    const found = this.#uploads.get(name);
    if (found) return found;
    const remedy = `a stage reads no paths or URLs, so upload the file with PUT /v1/${this.kind}s/{name}`;
    throw new HttpRefusal(
      status,
      `unknown-${this.kind}`,
      `No ${this.kind} file ${quote(name)} is uploaded: ${remedy}.`,
    );
  }

  async read(name: string): Promise<Pieces> {
    return await Array.fromAsync(readFile(this.pathOf(this.find(name)))).catch(() => {
      throw new PosewireError("invalid-file", `The ${this.kind} file ${quote(name)} is lost: upload it again.`);
    });
  }

  pathOf({ name, revision }: Upload): string {
    return join(this.#manifests.folder, `${fileStem(name)}.${revision}.${this.kind}`);
  }

  /** Stores a file, and says whether its name is new. */
  async put(upload: Upload, file: Pieces): Promise<boolean> {
    const { name } = upload, before = this.#uploads.get(name);
    if (!before && this.#uploads.size >= LIMITS.uploads) {
      const detail = `There are already ${LIMITS.uploads} ${this.kind} files: delete one first.`;
      throw new HttpRefusal(409, `too-many-${this.kind}s`, detail);
    }
    await storing(`${this.kind} ${quote(name)}`, async () => {
      await Deno.mkdir(this.#manifests.folder, { recursive: true });
      await writeAtomically(this.pathOf(upload), file);
    });
    await this.#manifests.save(upload, file);
    this.#uploads.set(name, upload);
    if (before && before.revision !== upload.revision) await this.#discard(before);
    return !before;
  }

  /** `users` are the stages whose scenes name it. */
  async delete(name: string, users: readonly string[]): Promise<void> {
    const upload = this.find(name, 404);
    if (users.length > 0) {
      const detail = `The scene on the stage ${quote(users[0])} names ${quote(name)}: change that scene first.`;
      throw new HttpRefusal(409, `${this.kind}-in-use`, detail);
    }
    await this.#manifests.delete(name);
    this.#uploads.delete(name);
    await this.#discard(upload);
  }

  /** No manifest names the file any more, so failing to remove it costs only space. */
  #discard(upload: Upload): Promise<void> {
    return Deno.remove(this.pathOf(upload)).catch(() => {});
  }
}

export type Uploads = Readonly<Record<UploadStore["kind"], UploadStore>>;

export const uploadUrl = (kind: string, { name, revision }: Upload): string =>
  `/v1/${kind}s/${encodeURIComponent(name)}?revision=${revision}`;
