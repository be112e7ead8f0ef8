import { join } from "node:path";
import { z } from "zod";
import { RECORDING_HEADER } from "../capture/write.ts";
import { quote } from "../errors.ts";
import type { RecordingInfo } from "../stage/protocol.ts";
import { listFiles, writeAll } from "./files.ts";
import { storing } from "./json-store.ts";
import { HttpRefusal } from "./problem.ts";
import { Recorder } from "./recorder.ts";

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

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Opens a new file named after the stage and the time in UTC. Never writes over another. */
  start(stage: string, simulated: boolean, onFailure: (error: unknown) => void): Promise<Recorder> {
    const startedAt = new Date().toISOString();
    const stem = `${stage}-${startedAt.slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}`;
    const header = new TextEncoder().encode(
      `${JSON.stringify({ ...RECORDING_HEADER, stage, startedAt, simulated })}\n`,
    );
    return storing("recording", async () => {
      await Deno.mkdir(this.#folder, { recursive: true });
      const { name, file } = await this.#create(stem);
      await writeAll(file, header).catch((error) => {
        file.close();
        throw error;
      });
      const recorder = new Recorder(name, file, header.length, onFailure);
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
