// Plays a recording in this page alone, retargeted with the stage's settings.
import { inFile } from "../../errors.ts";
import type { PoseDocument } from "../../retarget/document.ts";
import type { Cast, RecordingInfo } from "../../stage/protocol.ts";
import { snapshotAt } from "../blend.ts";
import { byId, clockText, download, element, setText } from "../dom.ts";
import type { FeedClient } from "../feed.ts";
import type { Viewport } from "../scene/viewport.ts";
import { request } from "../service.ts";
import { titleOf } from "../take-names.ts";
import { saveExport } from "./export.ts";
import { FileOptions } from "./file-options.ts";
import { attempt } from "./toast.ts";

interface LoadedRecording {
  readonly file: File;
  /** The service's answer, byte for byte. */
  readonly result: Blob;
  readonly duration: number;
}

function showNotes(warnings: readonly string[]): void {
  byId("player-notes").replaceChildren(...warnings.map((warning) => element("li", {}, warning)));
}

/** A person's id on the stage means nothing in a recording. */
function retargetQuery(
  { settings: { rig, mirror, solver, raw, contacts, smoothing, body, root, backend, follow } }: Cast,
  own = {},
): string {
  const options = {
    rig,
    mirror,
    solver,
    raw,
    contacts,
    smoothing,
    body,
    root,
    backend,
    follow: /^(nearest|first)$/.test(follow) ? follow : "all",
    ...own,
  };
  return String(new URLSearchParams(Object.entries(options).map(([name, value]) => [name, String(value)])));
}

export class RecordingPlayer {
  readonly #viewport: Viewport;
  readonly #scrub = byId<HTMLInputElement>("scrub");
  readonly #options = new FileOptions((file) => this.#reopen(file));
  #cast: Cast | undefined;
  #recording: LoadedRecording | undefined;
  /** The file being retargeted or shown, and the request that is out for it. */
  #opening: { file: File; stop: AbortController } | undefined;
  #seconds = 0;
  #playing = false;
  /** The stored take that is open. */
  take: RecordingInfo | undefined;
  /** Called when it opens or closes. */
  onChange: (() => void) | undefined;

  constructor(feed: FeedClient, viewport: Viewport) {
    this.#viewport = viewport;
    feed.on("cast", (cast) => {
      const inputs = (of?: Cast): string => of ? JSON.stringify([retargetQuery(of), of.skeleton, of.models]) : "";
      const changed = inputs(cast) !== inputs(this.#cast), file = this.#opening?.file ?? this.#recording?.file;
      this.#cast = cast;
      if (changed && file) this.#reopen(file);
    });
    byId("play").onclick = () => this.#setPlaying(!this.#playing);
    byId("player-close").onclick = () => this.close();
    byId("player-download").onclick = () => {
      const { file, result } = this.#recording!, format = byId<HTMLSelectElement>("player-format").value;
      const isShown = format === "json" && this.#options.of(file).root !== "motion";
      if (isShown) return download(result, `${file.name.replace(/\.[^.]*$/, "")}.poses.json`);
      const query = retargetQuery(this.#cast!, this.#options.of(file));
      attempt(async () => showNotes(await saveExport(file, query, format)), `Exporting ${file.name}…`);
    };
    this.#scrub.oninput = () => {
      this.#setPlaying(false);
      this.#seconds = this.#scrub.valueAsNumber / Number(this.#scrub.max) * this.#recording!.duration;
    };
  }

  async open(file: File | Promise<File>, take?: RecordingInfo): Promise<void> {
    this.take = take;
    this.onChange?.();
    await this.#load(await file);
  }

  /** Takes the open take's title from a list of them. */
  retitle(takes: readonly RecordingInfo[]): void {
    this.take = takes.find(({ name }) => name === this.take?.name) ?? this.take;
    if (this.take) setText(byId("player-name"), titleOf(this.take));
  }

  async #load(file: File): Promise<void> {
    const cast = this.#cast, stop = new AbortController();
    if (!cast) throw new Error("The service has not answered yet: wait until the page has connected, then try again.");
    this.#opening?.stop.abort();
    this.#opening = { file, stop };
    this.#options.show(file);
    try {
      const init = { method: "POST", body: file, signal: stop.signal };
      // A root bone changes nothing that can be seen but the start.
      const own = this.#options.of(file),
        shown = own.root === "motion" ? { ...own, root: "start", recenter: true } : own;
      const result = await (await request(`/v1/retarget?${retargetQuery(cast, shown)}`, init)).blob();
      const poses: PoseDocument = await new Response(result).json().catch(() => {
        throw new Error(`${file.name} is too long to play in a page: use the command “posewire retarget”.`);
      });
      if (!stop.signal.aborted) this.#start(file, result, poses, cast);
    } catch (error) {
      if (!stop.signal.aborted) throw inFile(file.name, error);
    } finally {
      if (!stop.signal.aborted) this.#opening = undefined;
    }
  }

  #reopen(file: File): void {
    attempt(() => this.#load(file), `Retargeting ${file.name}…`);
  }

  #start(file: File, result: Blob, header: PoseDocument, { models }: Cast): void {
    const { frames, warnings } = header;
    if (!frames.some(({ poses }) => poses.length > 0)) {
      throw new Error(`Nobody is in view in ${file.name}: choose a recording with a tracked body in it.`);
    }
    const start = frames[0].time, duration = frames.at(-1)!.time - start;
    if (file !== this.#recording?.file) {
      this.#seconds = 0;
      this.#setPlaying(true);
    }
    this.#recording = { file, result, duration };
    this.#scrub.max = String(Math.max(1, frames.length - 1));
    setText(byId("player-name"), file.name);
    showNotes(warnings);
    byId("player").hidden = false;

    let lastMs = performance.now();
    this.#viewport.play({
      header,
      models,
      at: (nowMs) => {
        if (this.#playing && duration > 0) this.#seconds = (this.#seconds + (nowMs - lastMs) / 1000) % duration;
        lastMs = nowMs;
        if (this.#playing) this.#scrub.valueAsNumber = this.#seconds / (duration || 1) * Number(this.#scrub.max);
        setText(byId("player-time"), `${clockText(this.#seconds)} / ${clockText(duration)}`);
        return snapshotAt(frames, start + this.#seconds);
      },
    });
  }

  #setPlaying(playing: boolean): void {
    this.#playing = playing;
    setText(byId("play"), playing ? "Pause" : "Play");
  }

  close(): void {
    this.#opening?.stop.abort();
    this.#recording = this.#opening = undefined;
    this.#options.show(undefined);
    byId("player").hidden = true;
    this.#viewport.play(undefined);
    this.take = undefined;
    this.onChange?.();
  }
}
