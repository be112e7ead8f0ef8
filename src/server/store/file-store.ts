import { join } from "node:path";
import * as z from "zod";
import { quote } from "../../errors.ts";
import { DIGEST_PATTERN, revisionOf } from "../digest.ts";
import type { Pieces } from "../pieces.ts";
import { inSlices } from "../time.ts";
import { readFile, writeAtomically } from "./files.ts";
import { fileStem, type JsonStore, storing } from "./json-store.ts";

export const fileRevisionSchema = z.string().regex(DIGEST_PATTERN);

/** One upload under a name. `revision` is the digest of its bytes. */
interface NamedRevision {
  readonly name: string;
  readonly revision: string;
}

/**
 * Uploaded files. Each is stored as two: the bytes, named by their digest, and then a manifest that names them, so
 * replacing the manifest is the one step that changes anything. Make one change at a time.
 */
export class FileStore<Manifest extends NamedRevision> {
  constructor(readonly manifests: JsonStore<Manifest>, readonly extension: string) {}

  pathOf({ name, revision }: NamedRevision): string {
    return join(this.manifests.folder, `${fileStem(name)}.${revision}.${this.extension}`);
  }

  /** Undefined if it is lost or damaged. */
  async read(stored: NamedRevision): Promise<Pieces | undefined> {
    const file = await Array.fromAsync(readFile(this.pathOf(stored))).catch(() => undefined);
    return file && await inSlices(revisionOf(file)) === stored.revision ? file : undefined;
  }

  async save(manifest: Manifest, file: Pieces): Promise<void> {
    const { kind, folder } = this.manifests;
    await storing(`${kind} ${quote(manifest.name)}`, async () => {
      await Deno.mkdir(folder, { recursive: true });
      await writeAtomically(this.pathOf(manifest), file);
    });
    await this.manifests.save(manifest, file);
  }

  /** For bytes that no manifest names any more. Failing to remove them costs only space. */
  discard(stored: NamedRevision): Promise<void> {
    return Deno.remove(this.pathOf(stored)).catch(() => {});
  }
}
