import { join } from "node:path";
import { z } from "zod";
import { RECORDING_HEADER } from "../../capture/write.ts";
import { quote } from "../../errors.ts";
import type { RecordingInfo } from "../../stage/protocol.ts";
import { listFiles, writeAll } from "./files.ts";
import { storing } from "./json-store.ts";
import { LIMITS, MEGABYTE } from "../limits.ts";
import { HttpRefusal } from "../http/problem.ts";
import { type AppendFile, Recorder } from "./recorder.ts";

const EXTENSION = ".jsonl";

/** Nothing that passes can lead out of the folder. */
export const recordingNameSchema = z.string().refine(
  (name) => /^[\p{L}\p{N}][\p{L}\p{N} _.()-]{0,127}$/u.test(name),
  "expected a name from GET /v1/recordings",
);

/** A folder of recordings. Files that a user copies into it count too. */
export class RecordingStore {
  readonly #folder: string;
  readonly #active = new Map<string, Recorder>();
  readonly #maxBytes: number;
  /** Measured as each recording starts, since users add and delete files, and then counted up. */
  #usedBytes = 0;
  /** A recording met the limit with this much stored, so there is no room for another until that shrinks. */
  #fullAt = Infinity;

  constructor(folder: string, maxBytes: number = LIMITS.recordingBytes) {
    this.#folder = folder;
    this.#maxBytes = maxBytes;
  }

  /** Opens a new file named after the stage and the time in UTC. Never writes over another. */
  async start(stage: string, simulated: boolean, onFailure: (error: unknown) => void): Promise<Recorder> {
    const startedAt = new Date().toISOString();
    const stem = `${stage}-${startedAt.slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}`;
    const header = new TextEncoder().encode(
      `${JSON.stringify({ ...RECORDING_HEADER, stage, startedAt, simulated })}\n`,
    );
    const stored = await storing("recording", () => this.list());
    this.#usedBytes = stored.reduce((sum, { bytes }) => sum + bytes, 0);
    if (this.#usedBytes >= Math.min(this.#fullAt, this.#maxBytes - header.length)) {
      const detail = `${this.#fullReason()}: delete some from the data folder, or raise the limit.`;
      throw new HttpRefusal(507, "recordings-full", detail);
    }
    this.#fullAt = Infinity;
    return storing("recording", async () => {
      await Deno.mkdir(this.#folder, { recursive: true });
      const { name, file } = await this.#create(stem);
      await writeAll(file, header).catch(async (error) => {
        file.close();
        await Deno.remove(this.path(name));
        throw error;
      });
      this.#usedBytes += header.length;
      const recorder = new Recorder(name, this.#withinLimit(file), header.length, onFailure);
      this.#active.set(name, recorder);
      return recorder;
    });
  }

  async finish(recorder: Recorder): Promise<void> {
    await recorder.close();
    this.#active.delete(recorder.name);
  }

  async list(): Promise<RecordingInfo[]> {
    const names = (await listFiles(this.#folder)).filter((file) => file.endsWith(EXTENSION))
      .map((file) => file.slice(0, -EXTENSION.length)).filter((name) => recordingNameSchema.safeParse(name).success);
    const found = await Promise.all(names.map((name) => this.info(name).catch(() => [])));
    return found.flat().sort((a, b) => b.modifiedAt.localeCompare(a.modifiedAt));
  }

  /** While it is being written, `bytes` ends at a whole line. */
  async info(name: string): Promise<RecordingInfo> {
    const stat = await Deno.stat(this.path(name)).catch(() => undefined), recorder = this.#active.get(name);
    if (!stat?.isFile) {
      const detail = `There is no recording named ${quote(name)}: GET /v1/recordings lists them.`;
      throw new HttpRefusal(404, "unknown-recording", detail);
    }
    return {
      name,
      url: `/v1/recordings/${encodeURIComponent(name)}`,
      bytes: recorder?.bytes ?? stat.size,
      modifiedAt: (stat.mtime ?? new Date(0)).toISOString(),
      active: recorder !== undefined,
    };
  }

  path(name: string): string {
    return join(this.#folder, recordingNameSchema.parse(name) + EXTENSION);
  }

  #fullReason(): string {
    return `The recordings have reached their --recording-limit of ${this.#maxBytes / MEGABYTE} MB`;
  }

  #withinLimit(file: AppendFile): AppendFile {
    const write = async (bytes: Uint8Array): Promise<number> => {
      if (this.#usedBytes + bytes.length > this.#maxBytes) {
        this.#fullAt = this.#usedBytes;
        throw new Error(this.#fullReason());
      }
      // Claimed before the write, since other stages may be recording too.
      this.#usedBytes += bytes.length;
      const written = await file.write(bytes);
      this.#usedBytes -= bytes.length - written;
      return written;
    };
    return { write, syncData: () => file.syncData(), truncate: (to) => file.truncate(to), close: () => file.close() };
  }

  async #create(stem: string): Promise<{ name: string; file: Deno.FsFile }> {
    for (let attempt = 1;; attempt++) {
      const name = attempt === 1 ? stem : `${stem}-${attempt}`;
      try {
        return { name, file: await Deno.open(this.path(name), { append: true, createNew: true }) };
      } catch (error) {
        if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
      }
    }
  }
}
