// Shows the advice, over each of the two pictures, and a video's progress.
import { byId, clockText, element, setText, withCode } from "../dom.ts";
import type { FeedClient } from "../feed.ts";
import { attempt } from "../toast.ts";
import { pageOfStage, send, stageName, stagePath } from "../service.ts";
import { announceTracking } from "../software-webgl.ts";
import { type Advice, stageAdvice, type StageState, trackingAdvice } from "./advice.ts";
import type { WebcamSession } from "./session.ts";
import type { Sources } from "./sources.ts";

const REFRESH_MS = 250;
/** A stage says that it is being fed for a second after the last frame, and says so only once a second. */
const STATUS_LAG_MS = 3000;
/** The stage's warnings that the advice already covers. */
const ADVISED = ["two-senders", "nobody-tracked"];

function showProgress(session: WebcamSession | undefined): void {
  byId("video-progress").hidden = !session?.file;
  if (!session?.file) return;
  const { file, duration, pace } = session, time = session.latest?.time ?? 0, left = (duration - time) / pace;
  const wait = !Number.isFinite(left) ? "" : left < 90 ? `${Math.ceil(left)} s` : `${Math.round(left / 60)} min`;
  setText(byId("video-name"), file.name);
  setText(byId("video-time"), `${clockText(time)} of ${clockText(duration)}${wait && `, ${wait} to go`}`);
  byId<HTMLProgressElement>("video-bar").value = duration > 0 ? time / duration : 0;
}

export function setUpWebcamStatus(feed: FeedClient, sources: Sources): void {
  let stage: Omit<StageState, "isOurs"> = { connection: { state: "connecting" }, status: undefined, hasScene: false };
  let playedAt = -Infinity;
  const shown = new Map<string, string>();
  const remedies: Record<NonNullable<Advice["remedy"]>, readonly [label: string, act: () => unknown]> = {
    "stop-replay": ["Stop the replay", () => send("DELETE", `${stagePath}/replay`)],
    "take-stage": ["Take the stage back", () => sources.session?.uplink.takeStage()],
    "own-stage": [
      "Use another stage",
      () => location.assign(pageOfStage("/webcam", { stage: `${stageName.slice(0, 57)}-webcam` })),
    ],
  };

  /** Whether a value differs from the last one under its key. A button must not be replaced under the pointer. */
  function hasChanged(key: string, value: unknown): boolean {
    const before = shown.get(key), now = JSON.stringify(value);
    shown.set(key, now);
    return now !== before;
  }

  function show(pane: string, { tone, label, detail, remedy }: Advice): void {
    byId(`${pane}-state`).className = `pill ${tone}`;
    setText(byId(`${pane}-state`), label);
    if (!hasChanged(pane, [detail, remedy])) return;
    const [text, act] = remedy ? remedies[remedy] : [];
    byId(`${pane}-advice`).hidden = !detail;
    byId(`${pane}-advice`).replaceChildren(
      element("p", {}, ...withCode(detail ?? "")),
      ...act ? [element("button", { onclick: () => attempt(act) }, text)] : [],
    );
  }

  function render(): void {
    const { session, failure } = sources, now = performance.now();
    if (session) announceTracking();
    if (session?.uplink.delivery?.outcome === "played") playedAt = now;
    const tracking: Advice = failure
      ? { tone: "bad", label: "Not tracking", detail: failure }
      : trackingAdvice(session, now);
    const onStage = stageAdvice({ ...stage, isOurs: now - playedAt < STATUS_LAG_MS }, session);
    show("tracking", tracking);
    show("stage", onStage);
    showProgress(session);
    // The tab's title is all that can be seen of this page from another.
    const headline = onStage.tone === "bad" ? onStage.label : tracking.label.split(" · ")[0];
    document.title = `${session || failure ? `${headline} · ` : ""}Posewire webcam`;
    const notes = stage.status?.warnings.filter((_, i) => !ADVISED.includes(stage.status!.warningCodes[i])) ?? [];
    if (hasChanged("notes", notes)) byId("notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
  }

  feed.on("connection", (connection) => {
    stage = { ...stage, connection, status: connection.state === "open" ? stage.status : undefined };
    render();
  });
  feed.on("cast", ({ scene }) => stage = { ...stage, hasScene: scene !== undefined });
  feed.on("status", (status) => stage = { ...stage, status });
  sources.addEventListener("change", render);
  setInterval(render, REFRESH_MS);
}
