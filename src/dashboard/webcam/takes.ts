// Takes made on the webcam page: the stage's recording of the camera, and the frames of a video.
import type { RecordingInfo } from "../../stage/protocol.ts";
import { byId, clockText, download, element, messageOf, setText, singleClick } from "../dom.ts";
import type { FeedClient } from "../feed.ts";
import { attempt } from "../toast.ts";
import { pageOfStage, request, stagePath } from "../service.ts";
import { MAX_TITLE_LENGTH, titleOf } from "../take-names.ts";
import type { TrackedVideo } from "./session.ts";
import type { Sources } from "./sources.ts";

function addRow(): HTMLElement {
  const row = element("li");
  byId("takes").prepend(row);
  return row;
}

function fill(row: HTMLElement, title: string, notes: readonly string[], ...actions: HTMLElement[]): void {
  row.replaceChildren(
    element("div", { className: "name" }, title),
    ...notes.map((note) => element("p", { className: "help" }, note)),
    element("div", { className: "buttons" }, ...actions),
  );
  row.scrollIntoView({ block: "nearest" });
}

function showKept(row: HTMLElement, take: RecordingInfo, notes: string[] = []): void {
  const { name, frames, duration } = take, href = pageOfStage("/", { take: name });
  // With an opener, the new tab starts with this one's token.
  const link = element("a", { href, target: "_blank", rel: "opener" }, "Play and export it");
  fill(row, titleOf(take), [`Kept: ${frames} frames, ${clockText(duration ?? 0)}.`, ...notes], link);
}

export class Takes {
  readonly #button = byId<HTMLButtonElement>("record");
  readonly #unsaved = new Set<TrackedVideo>();
  /** The name of the stage's recording, while it makes one. */
  #recording: string | null = null;
  /** The name of the last recording that this page started, which ends when its camera does. */
  #startedHere: string | undefined;

  constructor(feed: FeedClient, sources: Sources) {
    // Until the stage plays this page's frames, a recording would be of the demo or of someone else.
    const render = (): void => {
      const { session } = sources, isLive = !session?.file && session?.uplink.delivery?.outcome === "played";
      const isRecording = this.#recording !== null;
      this.#button.disabled = !isRecording && !isLive;
      this.#button.classList.toggle("active", isRecording);
      setText(this.#button, isRecording ? "Stop recording" : "Record");
    };
    const record = (on: boolean): Promise<unknown> => attempt(() => this.#record(on)).then(render);
    this.#button.onclick = singleClick(() => record(this.#recording === null));
    feed.on("status", ({ recording }) => {
      this.#recording = recording;
      render();
    });
    sources.addEventListener("change", () => this.#recording === this.#startedHere ? record(false) : render());
  }

  /** Whether leaving the page would lose a video's frames. */
  get hasUnsaved(): boolean {
    return this.#unsaved.size > 0;
  }

  /** If the service will not take them, the frames stay in the page, to send again or to download. */
  async keep(file: File, video: TrackedVideo, row: HTMLElement = addRow()): Promise<void> {
    const title = file.name.replace(/\p{Cc}/gu, " ").slice(0, MAX_TITLE_LENGTH).toWellFormed();
    this.#unsaved.add(video);
    fill(row, title, ["Saving…"]);
    try {
      const path = `/v1/recordings?${new URLSearchParams({ title })}`;
      const kept = await (await request(path, { method: "POST", body: video.frames })).json();
      this.#unsaved.delete(video);
      showKept(row, kept, [...video.damage ? [video.damage] : [], ...kept.warnings]);
    } catch (error) {
      const save = (): void => {
        download(video.frames, `${file.name.replace(/\.[^.]*$/, "")}.jsonl`);
        this.#unsaved.delete(video);
      };
      fill(
        row,
        title,
        [`Not kept yet. ${messageOf(error)}`],
        element("button", { className: "primary", onclick: () => this.keep(file, video, row) }, "Try again"),
        element("button", { onclick: save }, "Download the frames"),
      );
    }
  }

  async #record(on: boolean): Promise<void> {
    this.#startedHere = undefined;
    // Kept alive, so that closing the tab ends its recording too.
    const response = await request(`${stagePath}/recording`, { method: on ? "POST" : "DELETE", keepalive: true });
    const take: RecordingInfo = await response.json();
    this.#recording = on ? take.name : null;
    if (on) this.#startedHere = take.name;
    else if (!take.discarded) showKept(addRow(), take);
  }
}
