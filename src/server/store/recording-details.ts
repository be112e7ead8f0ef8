import * as z from "zod";
import { PosewireError } from "../../errors.ts";
import { SerialQueue } from "../serial-queue.ts";
import { readFile } from "./files.ts";
import { JsonStore } from "./json-store.ts";
import { type RecordingSummary, summarise, summarySchema } from "./recording-summary.ts";

const detailsSchema = z.object({
  name: z.string(),
  title: z.string().nullable(),
  /** It holds for as long as the file has this size and date. */
  measured: z.object({ bytes: z.int(), modifiedAt: z.string(), summary: summarySchema }).optional(),
});

type Details = z.output<typeof detailsSchema>;

/** A recording's file as it is at one moment. */
export interface FileVersion {
  readonly name: string;
  readonly path: string;
  readonly bytes: number;
  readonly modifiedAt: string;
}

export type SummaryOrFault = RecordingSummary | { readonly fault: string };

const isSame = (a: FileVersion, b: Pick<FileVersion, "bytes" | "modifiedAt"> | undefined): boolean =>
  a.bytes === b?.bytes && a.modifiedAt === b.modifiedAt;

/** Each recording's title and summary, in a small file of its own, so that no recording is rewritten or read twice. */
export class RecordingDetails {
  readonly #store: JsonStore<Details>;
  readonly #details = new Map<string, Details>();
  readonly #readings = new Map<string, { file: FileVersion; result: Promise<SummaryOrFault>; stop: AbortController }>();
  readonly #reads = new SerialQueue();
  readonly #writes = new SerialQueue();

  constructor(folder: string) {
    this.#store = new JsonStore(folder, "recording-details", detailsSchema);
  }

  load(warn: (message: string) => void): Promise<void> {
    return this.#store.load((details) => void this.#details.set(details.name, details), warn);
  }

  titleOf(name: string): string | null {
    return this.#details.get(name)?.title ?? null;
  }

  setTitle(name: string, title: string | null): Promise<void> {
    return this.#change(name, { title });
  }

  /** Reads the file unless this version is known. Files are read one at a time. */
  measure(file: FileVersion): SummaryOrFault | Promise<SummaryOrFault> {
    const measured = this.#details.get(file.name)?.measured, earlier = this.#readings.get(file.name);
    if (measured && isSame(file, measured)) return measured.summary;
    if (earlier && isSame(file, earlier.file)) return earlier.result;
    earlier?.stop.abort();
    const stop = new AbortController(), result = this.#reads.run(() => this.#read(file, stop.signal));
    this.#readings.set(file.name, { file, result, stop });
    return result;
  }

  /** Failing to store a summary costs only the time to read the file again. */
  remember({ name, bytes, modifiedAt }: FileVersion, summary: RecordingSummary): Promise<void> {
    return this.#change(name, { measured: { bytes, modifiedAt, summary } }).catch(() => {});
  }

  forget(name: string): Promise<void> {
    this.#readings.get(name)?.stop.abort();
    this.#readings.delete(name);
    return this.#writes.run(async () => {
      if (this.#details.delete(name)) await this.#store.delete(name);
    });
  }

  /** Forgets the recordings that are not in `names`. A title is kept, since its file may be moved back. */
  async prune(names: ReadonlySet<string>): Promise<void> {
    for (const { name, title } of [...this.#details.values()]) {
      if (title === null && !names.has(name)) await this.forget(name).catch(() => {});
    }
  }

  async close(): Promise<void> {
    for (const { stop } of this.#readings.values()) stop.abort();
    await this.#reads.run(() => {});
  }

  async #read(file: FileVersion, signal: AbortSignal): Promise<SummaryOrFault> {
    try {
      const summary = await summarise(readFile(file.path), signal);
      signal.throwIfAborted();
      await this.remember(file, summary);
      return summary;
    } catch (error) {
      if (signal.aborted) return { fault: "It changed while it was being read: list it again." };
      if (!(error instanceof PosewireError)) throw error;
      // Permissions can be mended without changing the file.
      if (error.code === "unreadable-file") this.#readings.delete(file.name);
      return { fault: error.message };
    }
  }

  #change(name: string, changes: Partial<Details>): Promise<void> {
    return this.#writes.run(async () => {
      const details = { name, title: null, ...this.#details.get(name), ...changes };
      await this.#store.save(details);
      this.#details.set(name, details);
    });
  }
}
