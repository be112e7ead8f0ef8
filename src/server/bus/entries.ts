// How the catalogue is stored: a small versioned value in the key-value store, and its files in the object store.
import { Buffer } from "node:buffer";
import * as z from "zod";
import { parseOrRefuse } from "../../errors.ts";
import { jsonBytesOf, type Pieces, piecesOf } from "../pieces.ts";
import { lostRace } from "./lease.ts";
import { subjectToken } from "./messages.ts";
import type { Session } from "./session.ts";
import type { Named } from "./store-adapters.ts";

const VERSION = 1;
/** Every instance reads all the entries after each change, so they are kept small. */
const INLINE_BYTES = 16 * 1024;

const entrySchema = z.object({
  version: z.literal(VERSION, "it was stored by another version of Posewire, so upgrade this instance"),
  /** Milliseconds since 1970. Without it, the time at which NATS stored the entry counts. */
  changedAt: z.number().optional(),
  value: z.looseObject({ name: z.string() }).optional(),
  /** In place of `value`, where that is large, as a scene may be. */
  valueObject: z.string().optional(),
  fileObject: z.string().optional(),
});

export type BusEntry = z.output<typeof entrySchema>;

export const keyOf = (kind: string, name: string): string => `${kind}.${subjectToken(name)}`;
export const nameOf = (key: string): string => Buffer.from(key.split(".")[1], "base64url").toString();

const parseEntry = (text: string): BusEntry => parseOrRefuse(entrySchema, JSON.parse(text), "invalid-file", "field");

export interface StoredEntry {
  /** 0 if the key never existed. */
  readonly revision: number;
  /** -Infinity if it never existed. */
  readonly changedAt: number;
  /** Absent if it was deleted. */
  readonly entry?: BusEntry;
}

export async function readEntry(session: Session, key: string): Promise<StoredEntry> {
  const stored = await session.stores.catalogue.get(key);
  if (!stored) return { revision: 0, changedAt: -Infinity };
  const { revision, operation, created } = stored, entry = stored.length > 0 ? parseEntry(stored.string()) : undefined;
  return { revision, changedAt: entry?.changedAt ?? created.getTime(), entry: operation === "PUT" ? entry : undefined };
}

/** As JSON, since a stage's may be too large to parse here. */
export function valueJsonOf(session: Session, { value, valueObject }: BusEntry): Promise<Uint8Array> {
  return value ? jsonBytesOf(value) : session.get("files", valueObject!);
}

export interface EntryChange {
  readonly kind: string;
  readonly name: string;
  /** Absent to delete the entry. */
  readonly value?: Named;
  /** Absent if it has none, or keeps the one that it has. */
  readonly file?: Pieces;
  /** Absent if it is being made now. */
  readonly changedAt?: number;
  /** Whether the entry may be replaced, asked at the last moment. */
  readonly mayReplace: (revision: number) => boolean | Promise<boolean>;
}

/**
 * Objects first and then the key, so that a reader never finds a key without its objects. Undefined if it may not
 * replace the entry.
 */
export async function writeEntry(
  session: Session,
  change: EntryChange,
): Promise<Omit<StoredEntry, "entry"> | undefined> {
  const { kind, name, value, file, mayReplace } = change, key = keyOf(kind, name);
  const { revision: previousSeq, changedAt: previousAt, entry: before } = await readEntry(session, key);
  // Later than what it replaces, even if the clock that dated that is ahead of ours.
  const changedAt = change.changedAt ?? Math.max(Date.now(), previousAt + 1);
  const bytes = await jsonBytesOf(value ?? null);
  const valueObject = bytes.length > INLINE_BYTES ? await session.put("files", piecesOf(bytes)) : undefined;
  const newFile = file && await session.put("files", file), fileObject = value && (newFile ?? before?.fileObject);
  const discardNew = (): Promise<unknown> =>
    Promise.all([session.discard("files", valueObject), session.discard("files", newFile)]);
  if (!await mayReplace(previousSeq)) return void await discardNew();
  const inline = valueObject ? undefined : value;
  const text = JSON.stringify({ posewire: kind, version: VERSION, changedAt, value: inline, valueObject, fileObject });
  const writing = value
    ? session.stores.catalogue.put(key, text, { previousSeq })
    : session.deleteFromCatalogue(key, text, previousSeq);
  const revision = await writing.catch(async (error) => {
    if (lostRace(error)) await discardNew();
    throw error;
  });
  await session.discard("files", before?.valueObject);
  if (before?.fileObject !== fileObject) await session.discard("files", before?.fileObject);
  return { revision, changedAt };
}
