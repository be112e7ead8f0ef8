// The button that starts and stops the stage's recording.
import { PosewireError } from "../../errors.ts";
import type { RecordingInfo } from "../../stage/protocol.ts";
import { byId, setText, singleClick } from "../dom.ts";
import type { FeedClient } from "../feed.ts";
import { send, stagePath } from "../service.ts";
import { attempt } from "../toast.ts";

/** Another page was quicker to do what was asked. */
const isDoneAlready = (error: unknown): boolean =>
  error instanceof PosewireError && ["already-recording", "not-recording"].includes(error.code);

/** `onTake` is given each take that this button begins, which is `active`, and each that it ends. */
export function setUpRecordButton(feed: FeedClient, onTake: (take: RecordingInfo) => unknown): void {
  const button = byId("record");
  let isRecording = false, isWaiting = false;

  function show(recording: boolean): void {
    isRecording = recording;
    setText(button, recording ? "Stop recording" : "Record");
    button.classList.toggle("active", recording);
  }

  async function record(on: boolean): Promise<void> {
    const take = await send<RecordingInfo>(on ? "POST" : "DELETE", `${stagePath}/recording`).catch((error) => {
      if (!isDoneAlready(error)) throw error;
    });
    show(on);
    if (take?.discarded) throw new Error("No frames came, so there is no take: choose a source, then record again.");
    if (take) onTake(take);
  }

  button.onclick = singleClick(async () => {
    if (isWaiting) return;
    isWaiting = true;
    await attempt(() => record(!isRecording));
    isWaiting = false;
  });
  feed.on("status", ({ recording }) => show(recording !== null));
}
