// A recording that the player has open: its file, what the user has chosen for it, and its poses.
import { DOCUMENT_FORMATS, extensionOf, type Format } from "../../export/formats.ts";
import type { PoseDocument } from "../../retarget/document.ts";
import type { RecordingInfo } from "../../stage/protocol.ts";
import { download } from "../dom.ts";
import { request } from "../service.ts";
import { fileStemOf, titleOf } from "../take-names.ts";
import type { ChosenOptions, Query } from "./queries.ts";

/** The number is the version of what is stored: a query string. */
const storageKeyOf = (take: RecordingInfo): string => `posewire-take-1:${take.name}`;

export const forgetChoices = (take: RecordingInfo): void => localStorage.removeItem(storageKeyOf(take));

/** Sorted, so that the same options make the same text. */
const textOf = (query: Query): string => String(new URLSearchParams(Object.entries(query).sort()));

/** The service names a zip's files after the rig, so those of two takes would overwrite each other. Images keep theirs. */
async function renamedIn(zip: ArrayBuffer, format: Format, stem: string): Promise<Blob> {
  const { unzipSync, zipSync } = await import("fflate");
  const files = Object.entries(unzipSync(new Uint8Array(zip)))
    .map(([name, bytes]) => [name.endsWith(`.${format}`) ? stem + name.slice(name.indexOf(".")) : name, bytes]);
  return new Blob([zipSync(Object.fromEntries(files), { level: 0 }) as Uint8Array<ArrayBuffer>]);
}

export class PlayedRecording {
  /** The ids of everyone in it. Empty until it has been read. */
  people: readonly string[] = [];
  #choices: ChosenOptions;
  readonly #poses = new Map<string, PoseDocument>();

  /** `take` is what the service says of it, unless it is a file of the user's. */
  constructor(readonly file: File | Promise<File>, public take: RecordingInfo | undefined) {
    this.#choices = Object.fromEntries(new URLSearchParams(take && localStorage.getItem(storageKeyOf(take)) || ""));
  }

  get title(): string {
    return this.take ? titleOf(this.take) : (this.file as File).name;
  }

  get choices(): ChosenOptions {
    return this.#choices;
  }

  /** Those of a stored take are also kept in this browser, for when it is next opened. */
  set choices(choices: ChosenOptions) {
    this.#choices = choices;
    if (this.take) localStorage.setItem(storageKeyOf(this.take), textOf(choices));
  }

  async poses(query: Query, signal: AbortSignal): Promise<PoseDocument> {
    const key = textOf(query), poses = this.#poses.get(key) ?? await this.#fetchPoses(query, signal);
    signal.throwIfAborted();
    this.#poses.set(key, poses);
    return poses;
  }

  forgetPosesExcept(...queries: Query[]): void {
    for (const key of this.#poses.keys()) if (!queries.map(textOf).includes(key)) this.#poses.delete(key);
  }

  /** Saves the answer under the recording's title, and resolves with the warnings that its format has. */
  async save(query: Query): Promise<string[]> {
    const format = query.format as Format, response = await this.#retarget(query);
    const stem = this.take ? fileStemOf(this.title) : this.title.replace(/(?<=.)\.[^.]*(\.gz)?$/i, "");
    const name = `${stem}${DOCUMENT_FORMATS.includes(format) ? ".poses" : ""}.${extensionOf(format)}`;
    if (response.headers.get("content-type") !== "application/zip") download(await response.blob(), name);
    else download(await renamedIn(await response.arrayBuffer(), format, stem), `${name}.zip`);
    return JSON.parse(response.headers.get("posewire-warnings") ?? "[]");
  }

  async #fetchPoses(query: Query, signal: AbortSignal): Promise<PoseDocument> {
    // Read whole first, so that a broken connection is not taken for a document too long to parse.
    const answer = await (await this.#retarget(query, signal)).blob();
    return await new Response(answer).json().catch(() => {
      throw new Error(`${this.title} is too long to play in a page: use the command “posewire retarget”.`);
    });
  }

  async #retarget(query: Query, signal?: AbortSignal): Promise<Response> {
    const headers = { accept: "application/zip, */*" };
    return await request(`/v1/retarget?${textOf(query)}`, { method: "POST", headers, body: await this.file, signal });
  }
}
