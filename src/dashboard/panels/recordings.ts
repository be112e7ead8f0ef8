// The takes that the service keeps: all of them in their tab, and the one just made under the Record button.
import { PosewireError } from "../../errors.ts";
import type { RecordingInfo, StageStatus } from "../../stage/protocol.ts";
import { confirmLoss } from "../confirm.ts";
import { byId, download } from "../dom.ts";
import type { FeedClient } from "../feed.ts";
import type { RecordingPlayer } from "../player/player.ts";
import { forgetChoices } from "../player/recording.ts";
import { getJson, request, send, stagePath } from "../service.ts";
import { fileStemOf, titleOf } from "../take-names.ts";
import { setUpRecordButton } from "./record-button.ts";
import { showTab } from "./tabs.ts";
import { type TakeActions, takeList } from "./take-row.ts";
import { attempt } from "../toast.ts";

/** No feed tells of a take that another page has added, renamed or deleted. */
const POLL_MS = 2000;

const fetchFile = async (take: RecordingInfo): Promise<File> =>
  new File([await (await request(take.url)).blob()], `${fileStemOf(titleOf(take))}.jsonl`);

function unlessGone(error: unknown): void {
  if (!(error instanceof PosewireError && error.code === "unknown-recording")) throw error;
}

export function setUpRecordings(feed: FeedClient, player: RecordingPlayer): void {
  let status: StageStatus | undefined, takes: RecordingInfo[] = [], justMade: string | undefined;
  let asked = 0, answered = 0;

  const change = (work: () => Promise<unknown>, label?: string): Promise<boolean> => attempt(work, label).finally(list);
  const actions: TakeActions = {
    Play: (take) => change(() => player.open(fetchFile(take), take), `Opening ${titleOf(take)}…`),
    Replay: ({ name }) =>
      change(() => send("PUT", `${stagePath}/replay`, { recording: name, loop: true }).then(() => player.close())),
    Download: (take) =>
      change(() => fetchFile(take).then((file) => download(file, file.name)), `Fetching ${titleOf(take)}…`),
    Delete: (take) => change(() => remove(take)),
    rename: ({ url }, title) => change(() => send("PATCH", url, { title })),
  };
  const showAll = takeList(byId("recordings"), actions), showNew = takeList(byId("new-take"), actions);

  async function remove(take: RecordingInfo): Promise<void> {
    const isReplayed = (): boolean => status?.replay === take.name;
    const detail = `Its frames are removed from the service for good.${isReplayed() ? " Its replay will stop." : ""}`;
    if (!await confirmLoss({ title: `Delete “${titleOf(take)}”?`, detail, action: "Delete" })) return;
    if (isReplayed()) await send("DELETE", `${stagePath}/replay`);
    await send("DELETE", take.url).catch(unlessGone);
    forgetChoices(take);
    if (player.take?.name === take.name) player.close();
  }

  function render(): void {
    const open = player.take?.name, fresh = takes.filter(({ name }) => name === (status?.recording ?? justMade));
    showAll(takes, open);
    showNew(fresh, open);
    byId("no-recordings").hidden = takes.length > 0;
    byId("all-takes").hidden = takes.length === 0;
  }

  async function list(): Promise<void> {
    const mine = ++asked;
    const answer = await getJson<{ recordings: RecordingInfo[] }>("/v1/recordings").catch(() => undefined);
    if (mine < answered) return;
    answered = mine;
    takes = answer?.recordings ?? takes;
    player.retitle(takes);
    render();
  }

  /** Opens the take that the page's address names. */
  async function resume(): Promise<void> {
    const name = new URLSearchParams(location.search).get("take");
    if (name === null) return;
    await list();
    const take = takes.find((each) => each.name === name);
    if (take) return void actions.Play(take);
    player.close();
    throw new Error(`There is no take named “${name}”: choose one under Takes.`);
  }

  setUpRecordButton(feed, async ({ name, active }) => {
    justMade = name;
    // Whoever records wants to see the stage.
    if (active) player.close();
    await list();
    if (!active) byId("new-take").scrollIntoView({ block: "nearest" });
  });
  byId("all-takes").onclick = () => showTab("takes");
  byId("replay-stop").onclick = () => attempt(() => send("DELETE", `${stagePath}/replay`));
  player.onChange = render;

  let isFirstCast = true;
  feed.on("cast", () => {
    if (isFirstCast) attempt(resume);
    isFirstCast = false;
  });
  feed.on("connection", () => status = undefined);
  feed.on("status", (latest) => {
    if (latest.recording !== status?.recording) list();
    status = latest;
    byId("replay-stop").hidden = latest.replay === null;
  });
  byId("tab-takes").addEventListener("focus", list);
  addEventListener("focus", list);
  setInterval(() => {
    const isWatched = byId("panel-takes").offsetParent || status?.recording || justMade || player.take;
    if (status && isWatched && answered === asked) list();
  }, POLL_MS);
}
