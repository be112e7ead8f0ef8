import { join } from "node:path";
import type { FrameChunk } from "../../capture/chunk.ts";
import { quote } from "../../errors.ts";
import type { RecordingInfo } from "../../stage/protocol.ts";
import { joinBytes } from "../../text/bytes.ts";
import { HttpRefusal } from "../http/problem.ts";
import { LIMITS } from "../limits.ts";
import { reasonOf } from "../system-errors.ts";
import { waitAtMost } from "../time.ts";
import { listFiles, readFile, writeAll } from "./files.ts";
import { storing } from "./json-store.ts";
import { headerLine, Recorder } from "./recorder.ts";
import { type FileVersion, RecordingDetails, type SummaryOrFault } from "./recording-details.ts";
import { RecordingQuota } from "./recording-quota.ts";
import {
  newestFirst,
  type OpenRecording,
  recordingNameSchema,
  type Recordings,
  unknownRecording,
} from "./recordings.ts";

const EXTENSION = ".jsonl";
/** In the place of a stage's name, for a recording that came whole. */
const UPLOAD_STEM = "upload";
/** How long an answer waits for files to be read. The reading goes on, for a later answer. */
const MEASURE_MS = 2000;
/** More than a header and a frame of six people. */
const MAX_EMPTY_BYTES = 64 * 1024;
/** A recorder's header, and no more than the beginning of a frame. */
const EMPTY_TAKE = /^\{"posewire":"recording","version":1,"stage":.*\n(?=\{"time"|$).*$/;
const UNMEASURED = { frames: null, duration: null, people: null, simulated: null };

/** A folder of recordings. Files that a user copies into it count too. */
export class RecordingStore implements Recordings {
  readonly #folder: string;
  readonly #details: RecordingDetails;
  readonly #quota: RecordingQuota;
  readonly #active = new Map<string, Recorder>();
  /** Ends the name of each new recording, to keep it apart from those of other instances. */
  nameSuffix = "";

  constructor(folder: string, maxBytes: number = LIMITS.recordingBytes) {
    this.#folder = folder;
    this.#details = new RecordingDetails(join(folder, "details"));
    this.#quota = new RecordingQuota(maxBytes, async () => {
      return (await storing("recording", () => this.#files())).reduce((sum, { bytes }) => sum + bytes, 0);
    });
  }

  /** Also removes the takes that a crash left without a frame, and the details of files that were deleted by hand. */
  async load(warn: (message: string) => void): Promise<void> {
    const files = await this.#details.load(warn).then(() => this.#files()).catch((error) => {
      warn(`Cannot read the recordings in "${this.#folder}": ${reasonOf(error)}. Check that folder.`);
    });
    if (!files) return;
    await this.#details.prune(new Set(files.map(({ name }) => name)));
    for (const { name, path, bytes } of files) {
      const text = bytes < MAX_EMPTY_BYTES ? await Deno.readTextFile(path).catch(() => "") : "";
      if (EMPTY_TAKE.test(text) && !isJson(text.split("\n")[1])) await this.delete(name).catch(() => {});
    }
  }

  /** Opens a new file named after the stage and the time in UTC. Never writes over another. */
  async start(stage: string, simulated: boolean, onFailure: (error: unknown) => void): Promise<Recorder> {
    const startedAt = new Date().toISOString(), header = { stage, startedAt, simulated }, line = headerLine(header);
    const stem = `${stage}-${startedAt.slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}${this.nameSuffix}`;
    await this.#quota.admit(line.length);
    return storing("recording", async () => {
      await Deno.mkdir(this.#folder, { recursive: true });
      const { name, file: created } = await this.#create(stem), file = this.#quota.limit(created);
      const recorder = new Recorder(name, file, header, onFailure);
      this.#active.set(name, recorder);
      await writeAll(file, line).catch(async (error) => {
        await this.finish(recorder);
        throw error;
      });
      return recorder;
    });
  }

  /** A take without a frame is removed. */
  async finish(recorder: Recorder): Promise<RecordingInfo> {
    const { name, summary } = recorder;
    await recorder.close();
    this.#active.delete(name);
    try {
      const file = await this.#file(name);
      if (recorder.isEmpty) {
        await this.delete(name);
        return {
          ...this.#describe(file, { ...summary, frames: 0, duration: 0, people: 0 }),
          bytes: 0,
          discarded: true,
        };
      }
      if (recorder.hasFailed) return await this.info(name);
      await this.#details.remember(file, summary);
      return this.#describe(file, summary);
    } finally {
      await this.#quota.settle();
    }
  }

  async add(chunks: readonly FrameChunk[], simulated: boolean): Promise<RecordingInfo> {
    let failure: unknown;
    const recorder = await this.start(UPLOAD_STEM, simulated, (error) => failure = error);
    for (const chunk of chunks) await recorder.addInTurns(chunk);
    const info = await this.finish(recorder);
    if (!recorder.hasFailed) return info;
    if (!info.discarded) await this.delete(info.name);
    const detail = `Cannot keep the recording: ${reasonOf(failure)}. Delete some others, or free some space.`;
    throw new HttpRefusal(507, "storage-failed", detail);
  }

  async list(): Promise<RecordingInfo[]> {
    // A small file should not wait for a large one to be read.
    const files = (await this.#files()).sort((a, b) => a.bytes - b.bytes);
    return (await Promise.all(files.map((file) => this.#info(file)))).sort(newestFirst);
  }

  async info(name: string): Promise<RecordingInfo> {
    return this.#info(await this.#file(name));
  }

  async open(name: string): Promise<OpenRecording> {
    const { path, bytes } = await this.#file(name);
    return { bytes, read: () => readFile(path, { end: bytes }) };
  }

  async readRange(name: string, start: number, end: number): Promise<Uint8Array> {
    return joinBytes(await Array.fromAsync(readFile(this.#pathOf(name), { start, end })));
  }

  async setTitle(name: string, title: string | null): Promise<void> {
    await this.#file(name);
    await this.#details.setTitle(name, title);
  }

  async delete(name: string): Promise<void> {
    const { path, bytes } = await this.#file(name);
    if (this.#active.has(name)) {
      const detail = `The recording ${quote(name)} is still being written: stop it first.`;
      throw new HttpRefusal(409, "recording-in-use", detail);
    }
    await Deno.remove(path).catch((error) => {
      if (error instanceof Deno.errors.NotFound) throw unknownRecording(name);
      const remedy = "Close any program that has it open, and check that the data folder can be written to";
      const detail = `Cannot delete the recording ${quote(name)}: ${reasonOf(error)}. ${remedy}.`;
      throw new HttpRefusal(507, "storage-failed", detail);
    });
    this.#quota.release(bytes);
    await this.#details.forget(name);
  }

  close(): Promise<void> {
    return this.#details.close();
  }

  async #info(file: FileVersion): Promise<RecordingInfo> {
    const measurement = this.#active.get(file.name)?.summary ?? this.#details.measure(file);
    return this.#describe(file, await waitAtMost(MEASURE_MS, measurement));
  }

  #describe({ name, bytes, modifiedAt }: FileVersion, measurement: SummaryOrFault | undefined): RecordingInfo {
    const url = `/v1/recordings/${encodeURIComponent(name)}`, title = this.#details.titleOf(name);
    return { name, title, url, bytes, modifiedAt, active: this.#active.has(name), ...UNMEASURED, ...measurement };
  }

  async #names(): Promise<string[]> {
    return (await listFiles(this.#folder)).filter((file) => file.endsWith(EXTENSION))
      .map((file) => file.slice(0, -EXTENSION.length)).filter((name) => recordingNameSchema.safeParse(name).success);
  }

  async #files(): Promise<FileVersion[]> {
    return (await Promise.all((await this.#names()).map((name) => this.#stat(name)))).filter((file) => !!file);
  }

  /** By the folder's own spelling: where names ignore case, another would get past the checks on a take in use. */
  async #file(name: string): Promise<FileVersion> {
    const file = await this.#stat(name);
    if (file && (await this.#names()).includes(name)) return file;
    throw unknownRecording(name);
  }

  /** While it is being written, `bytes` ends at a whole line. */
  async #stat(name: string): Promise<FileVersion | undefined> {
    const path = this.#pathOf(name), stat = await Deno.stat(path).catch(() => undefined);
    if (!stat?.isFile) return undefined;
    const bytes = this.#active.get(name)?.bytes ?? stat.size;
    return { name, path, bytes, modifiedAt: (stat.mtime ?? new Date(0)).toISOString() };
  }

  #pathOf(name: string): string {
    return join(this.#folder, recordingNameSchema.parse(name) + EXTENSION);
  }

  async #create(stem: string): Promise<{ name: string; file: Deno.FsFile }> {
    for (let attempt = 1;; attempt++) {
      const name = attempt === 1 ? stem : `${stem}-${attempt}`;
      try {
        return { name, file: await Deno.open(this.#pathOf(name), { write: true, createNew: true }) };
      } catch (error) {
        if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
      }
    }
  }
}

function isJson(text: string): boolean {
  try {
    return JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}
