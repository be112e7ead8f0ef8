import * as z from "zod";
import { PosewireError, quote } from "../../errors.ts";
import { storedNameSchema } from "../../stage/protocol.ts";
import { HttpRefusal } from "../http/problem.ts";
import { LIMITS } from "../limits.ts";
import type { Pieces } from "../pieces.ts";
import { fileRevisionSchema, FileStore } from "./file-store.ts";
import { JsonStore, type SharedStore } from "./json-store.ts";

export const uploadSchema = z.object({
  name: storedNameSchema,
  revision: fileRevisionSchema,
  clips: z.array(z.object({ name: z.string(), duration: z.number() })).describe("The clips in the file."),
  format: z.literal("fbx").optional().describe("Present for an FBX file."),
});

export type UploadKind = "clip" | "item";
export type Upload = z.output<typeof uploadSchema>;

/** A file that has been sent, and is not stored yet. */
export interface UploadCandidate {
  readonly kind: UploadKind;
  readonly name: string;
  readonly revision: string;
  readonly file: Pieces;
}

/** Uploaded clip or item files, which a stage's scene names in place of paths. Make one change at a time. */
export class UploadStore {
  readonly #files: FileStore<Upload>;
  readonly #uploads = new Map<string, Upload>();

  constructor(folder: string, readonly kind: UploadKind, sharedStore?: SharedStore) {
    this.#files = new FileStore(new JsonStore(folder, kind, uploadSchema, sharedStore), kind);
  }

  load(warn: (message: string) => void): Promise<void> {
    return this.#files.manifests.load((upload) => void this.#uploads.set(upload.name, upload), warn);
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
    const file = await this.#files.read(this.find(name));
    if (file) return file;
    throw lostUpload(this.kind, name);
  }

  pathOf(upload: Upload): string {
    return this.#files.pathOf(upload);
  }

  /** Stores a file, and says whether its name is new. */
  async put(upload: Upload, file: Pieces): Promise<boolean> {
    const { name } = upload, before = this.#uploads.get(name);
    if (!before && this.#uploads.size >= LIMITS.uploads) {
      const detail = `There are already ${LIMITS.uploads} ${this.kind} files: delete one first.`;
      throw new HttpRefusal(409, `too-many-${this.kind}s`, detail);
    }
    await this.#files.save(upload, file);
    this.#uploads.set(name, upload);
    if (before && before.revision !== upload.revision) await this.#files.discard(before);
    return !before;
  }

  /** `users` are the stages whose scenes name it. */
  async delete(name: string, users: readonly string[]): Promise<void> {
    const upload = this.find(name, 404);
    if (users.length > 0) {
      const detail = `The scene on the stage ${quote(users[0])} names ${quote(name)}: change that scene first.`;
      throw new HttpRefusal(409, `${this.kind}-in-use`, detail);
    }
    await this.#files.manifests.delete(name);
    this.#uploads.delete(name);
    await this.#files.discard(upload);
  }
}

export type Uploads = Readonly<Record<UploadKind, UploadStore>>;

export const uploadUrl = (kind: UploadKind, { name, revision }: Upload): string =>
  `/v1/${kind}s/${encodeURIComponent(name)}?revision=${revision}`;

export const lostUpload = (kind: UploadKind, name: string): PosewireError =>
  new PosewireError("invalid-file", `The ${kind} file ${quote(name)} is lost or damaged: upload it again.`);
