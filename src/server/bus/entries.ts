// How the catalogue is stored: a small versioned value in the key-value store, and its files in the object store.
import { z } from "zod";
import { parseOrRefuse } from "../../errors.ts";
import { tokenOf } from "./messages.ts";
import type { Session } from "./session.ts";
import type { Named } from "./store-adapters.ts";

const VERSION = 1;
/** Every instance reads all the entries after each change, so they are kept small. */
const INLINE_BYTES = 16 * 1024;

const entrySchema = z.object({
  version: z.literal(VERSION, "it was stored by another version of Posewire, so upgrade this instance"),
  value: z.looseObject({ name: z.string() }).optional(),
  /** In place of `value`, where that is large, as a scene may be. */
  valueObject: z.string().optional(),
  fileObject: z.string().optional(),
});

export type BusEntry = z.output<typeof entrySchema>;

export const keyOf = (kind: string, name: string): string => `${kind}.${tokenOf(name)}`;

const parseEntry = (text: string): BusEntry => parseOrRefuse(entrySchema, JSON.parse(text), "invalid-file", "field");

/** `entry` is absent if the key was deleted, and `revision` is 0 if it never existed. */
export async function readEntry(session: Session, key: string): Promise<{ revision: number; entry?: BusEntry }> {
  const stored = await session.stores.catalogue.get(key);
  return {
    revision: stored?.revision ?? 0,
    entry: stored?.operation === "PUT" ? parseEntry(stored.string()) : undefined,
  };
}

export async function valueOf(session: Session, { value, valueObject }: BusEntry): Promise<Named> {
  return value ?? JSON.parse(new TextDecoder().decode(await session.get("files", valueObject!)));
}

export interface Change {
  readonly kind: string;
  readonly name: string;
  /** Absent to delete the entry. */
  readonly value?: Named;
  /** Absent if it has none, or keeps the one that it has. */
  readonly file?: Uint8Array;
  /** Whether the entry may be replaced, asked at the last moment. */
  readonly mayReplace: (revision: number) => boolean | Promise<boolean>;
}

/** Objects first and then the key, so that a reader never finds a key without its objects. Says if it was written. */
export async function writeEntry(session: Session, { kind, name, value, file, mayReplace }: Change): Promise<boolean> {
  const key = keyOf(kind, name), { catalogue } = session.stores;
  const { revision: previousSeq, entry: before } = await readEntry(session, key);
  const bytes = new TextEncoder().encode(JSON.stringify(value));
  const valueObject = bytes.length > INLINE_BYTES ? await session.put("files", bytes) : undefined;
  const newFile = file && await session.put("files", file), fileObject = value && (newFile ?? before?.fileObject);
  if (!await mayReplace(previousSeq)) {
    await Promise.all([session.discard("files", valueObject), session.discard("files", newFile)]);
    return false;
  }
  const entry = { posewire: kind, version: VERSION, value: valueObject ? undefined : value, valueObject, fileObject };
  if (value) await catalogue.put(key, JSON.stringify(entry), { previousSeq });
  else if (before) await catalogue.delete(key, { previousSeq });
  await session.discard("files", before?.valueObject);
  if (before?.fileObject !== fileObject) await session.discard("files", before?.fileObject);
  return true;
}
