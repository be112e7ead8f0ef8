// Runs one request after another, in a thread of its own.
import { holdsClips } from "../../export/formats.ts";
import { Inbox } from "../inbox.ts";
import { piecesOf } from "../pieces.ts";
import { toPlainError } from "../plain-error.ts";
import { type RetargetTask, runRetarget } from "../retarget/task.ts";
import { type FromWorker, SendWindow, type ToWorker, transferable } from "./messages.ts";

/** Small pieces are acknowledged together. Well under the sender's window, or both sides would wait. */
const ACKNOWLEDGED_BYTES = 1 << 18;

const send = (message: FromWorker, transfer: Transferable[] = []): void => self.postMessage(message, { transfer });

let inbox: Inbox<Uint8Array | undefined> | undefined, sendWindow: SendWindow | undefined;

async function* received(from: Inbox<Uint8Array | undefined>): AsyncGenerator<Uint8Array> {
  for (let bytes, taken = 0; (bytes = await from.take());) {
    taken += bytes.length;
    yield bytes;
    if (taken < ACKNOWLEDGED_BYTES) continue;
    send({ taken });
    taken = 0;
  }
}

async function run(job: RetargetTask): Promise<void> {
  const jobWindow = sendWindow = new SendWindow();
  for await (const part of runRetarget(job, received(inbox = new Inbox()))) {
    if (!(part instanceof Uint8Array)) {
      send({ part });
      continue;
    }
    // A file's pieces may be parts of the model, or constants, so only what was made for this answer is transferred.
    const isShared = holdsClips(job.options.format) || job.options.format === "vrma";
    // The main thread copies each piece to its socket in one go.
    for (const piece of piecesOf(part)) {
      const bytes = isShared ? new Uint8Array(piece) : transferable(piece), room = jobWindow.reserve(bytes.length);
      send({ part: bytes }, [bytes.buffer]);
      await room;
    }
  }
}

self.onmessage = ({ data }: MessageEvent<ToWorker>): void => {
  if ("bytes" in data) inbox?.put(data.bytes);
  else if ("taken" in data) sendWindow?.acknowledge(data.taken);
  else {
    run(data.job).catch((error) => {
      inbox = undefined;
      send({ fault: toPlainError(error) });
    });
  }
};
