// Recording the stage, and the recordings that the service keeps.
import type { RecordingInfo, StageStatus } from "../../stage/protocol.ts";
import { byId, download, element, setText } from "../dom.ts";
import type { FeedClient } from "../feed.ts";
import { getJson, request, send, stagePath } from "../service.ts";
import type { RecordingPlayer } from "./player.ts";
import { attempt } from "./toast.ts";

const sizeText = (bytes: number): string =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;

async function fetchRecording(name: string): Promise<File> {
  return new File([await (await request(`/v1/recordings/${encodeURIComponent(name)}`)).blob()], name);
}

export function setUpRecordings(feed: FeedClient, player: RecordingPlayer): void {
  let status: StageStatus | undefined, listed = "";

  function row({ name, title, bytes, active }: RecordingInfo): HTMLElement {
    const fetchFile = (): Promise<File> => fetchRecording(name);
    const button = (text: string, hint: string, work: () => unknown): HTMLElement =>
      element(
        "button",
        { title: hint, ariaLabel: `${text} ${name}`, onclick: () => attempt(work, `Opening ${name}…`) },
        text,
      );
    return element(
      "li",
      {},
      element("span", { className: "name", title: name }, title ?? name),
      element("small", {}, active ? "recording…" : sizeText(bytes)),
      !active && element(
        "div",
        { className: "buttons" },
        button("Play", "Play and scrub it in this page", async () => await player.open(await fetchFile())),
        button(
          "Replay",
          "Loop it on the stage, for every viewer",
          () => send("PUT", `${stagePath}/replay`, { recording: name, loop: true }),
        ),
        button("Download", "Save its raw frames", async () => download(await fetchFile(), `${name}.jsonl`)),
      ),
    );
  }

  async function list(): Promise<void> {
    const answer = await getJson<{ recordings: RecordingInfo[] }>("/v1/recordings").catch(() => undefined);
    if (!answer) return;
    byId("recordings").replaceChildren(...answer.recordings.map(row));
    byId("no-recordings").hidden = answer.recordings.length > 0;
  }

  byId("record").onclick = () =>
    attempt(() => send(status?.recording ? "DELETE" : "POST", `${stagePath}/recording`).then(list));
  byId("replay-stop").onclick = () => attempt(() => send("DELETE", `${stagePath}/replay`));
  let asked = new URLSearchParams(location.search).get("take");
  feed.on("cast", () => {
    const name = asked;
    asked = null;
    if (name) attempt(async () => await player.open(await fetchRecording(name)), `Opening ${name}…`);
  });
  // The webcam page may have kept a take in another window.
  addEventListener("focus", list);
  feed.on("connection", () => listed = "");
  feed.on("status", (latest) => {
    status = latest;
    setText(byId("record"), latest.recording ? "Stop recording" : "Record");
    byId("record").classList.toggle("active", latest.recording !== null);
    byId("replay-stop").hidden = latest.replay === null;
    if (listed !== (listed = JSON.stringify(latest.recording))) list();
  });
}
