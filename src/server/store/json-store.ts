import { join } from "node:path";
import * as z from "zod";
import { parseOrRefuse, quote } from "../../errors.ts";
import { jsonPieces } from "../../text/json-text.ts";
import { digest } from "../digest.ts";
import { HttpRefusal } from "../http/problem.ts";
import type { Pieces } from "../pieces.ts";
import { reasonOf } from "../system-errors.ts";
import { listFiles, writeAtomically } from "./files.ts";

const VERSION = 1;

/** Where several instances keep the master copy of what is stored. It is written first, and may refuse. */
export interface SharedStore {
  /** `file` comes with a value that names a new one. */
  save(kind: string, value: { readonly name: string }, file?: Pieces): Promise<void>;
  delete(kind: string, name: string): Promise<void>;
}

/** A folder of named, versioned JSON files of one kind. The folder is made on the first write. */
export class JsonStore<Value extends { readonly name: string }> {
  readonly #envelope: z.ZodType;
  /** Files that could not be loaded. They are moved aside, never written over. */
  readonly #unreadable = new Set<string>();

  constructor(
    readonly folder: string,
    readonly kind: string,
    readonly schema: z.ZodType<Value>,
    readonly sharedStore?: SharedStore,
  ) {
    this.#envelope = z.object({ posewire: z.literal(kind), version: z.literal(VERSION) });
  }

  /**
   * Hands each stored value to `use`. A file that is corrupt, or that `use` throws on, is reported and kept. So is one
   * for which `use` calls `skip`, however much later.
   */
  async load(
    use: (value: Value, skip: (error: unknown) => void) => void,
    warn: (message: string) => void,
  ): Promise<void> {
    for (const file of await listFiles(this.folder)) {
      if (!file.endsWith(".json")) continue;
      const path = join(this.folder, file);
      const skip = (error: unknown): void => {
        this.#unreadable.add(path);
        warn(`Skipped the stored ${this.kind} ${file}, which is kept for you to repair or delete: ${reasonOf(error)}.`);
      };
      try {
        const stored = JSON.parse(await Deno.readTextFile(path));
        parseOrRefuse(this.#envelope, stored, "invalid-file", "field");
        const value = parseOrRefuse(this.schema, stored, "invalid-file", "field");
        if (path !== this.#pathOf(value.name)) throw new Error(`It is not the file of ${quote(value.name)}`);
        use(value, skip);
      } catch (error) {
        skip(error);
      }
    }
  }

  async save(value: Value, file?: Pieces): Promise<void> {
    await this.sharedStore?.save(this.kind, value, file);
    const path = this.#pathOf(value.name);
    const json = jsonPieces({ posewire: this.kind, version: VERSION, ...value }, 2);
    await storing(`${this.kind} ${quote(value.name)}`, async () => {
      await Deno.mkdir(this.folder, { recursive: true });
      if (this.#unreadable.has(path)) await Deno.rename(path, `${path}.unreadable-${Date.now()}`).catch(unlessMissing);
      this.#unreadable.delete(path);
      await writeAtomically(path, [...json, new TextEncoder().encode("\n")]);
    });
  }

  async delete(name: string): Promise<void> {
    await this.sharedStore?.delete(this.kind, name);
    if (this.#unreadable.has(this.#pathOf(name))) return;
    await storing(`${this.kind} ${quote(name)}`, () => Deno.remove(this.#pathOf(name)).catch(unlessMissing));
  }

  #pathOf(name: string): string {
    return join(this.folder, `${fileStem(name)}.json`);
  }
}

/**
 * A file name for a user's name: recognisable, yet safe on every file system. The digest keeps apart names that differ
 * only in case or in the characters left out, and keeps `con` and `nul` from meaning devices on Windows.
 */
export function fileStem(name: string): string {
  const plain = name.toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "").slice(0, 32);
  return `${plain || "x"}-${digest(name)}`;
}

function unlessMissing(error: unknown): void {
  if (!(error instanceof Deno.errors.NotFound)) throw error;
}

/** Runs a write to the data folder, and turns its failure into a 507. */
export async function storing<T>(what: string, write: () => Promise<T>): Promise<T> {
  try {
    return await write();
  } catch (error) {
    const remedy = "Free some space, or start the service with POSEWIRE_DATA set to a folder that it can write to";
    throw new HttpRefusal(507, "storage-failed", `Cannot store the ${what}: ${reasonOf(error)}. ${remedy}.`);
  }
}
