import { quote, type Warning } from "../../errors.ts";
import type { RecordingInfo } from "../../stage/protocol.ts";
import type { PlayResult, Stage } from "../../stage/stage.ts";
import { containFault } from "../faults.ts";
import { HttpRefusal } from "../http/problem.ts";
import type { Log } from "../log.ts";
import { SerialQueue } from "../serial-queue.ts";
import type { Recorder } from "../store/recorder.ts";
import type { RecordingStore } from "../store/recording-store.ts";
import { reasonOf } from "../system-errors.ts";
import { now, sleep, yieldToEventLoop } from "../time.ts";

const FRAMES_PER_YIELD = 8;
/** The longest that a frame waits to learn whether its sender is a rival. */
const MAX_DOUBT_MS = 1500;
const POLL_MS = 20;

type Waiting = Omit<PlayResult, "solved"> & { readonly at: number };

interface Take {
  readonly recorder: Recorder;
  /** The id of its first frame's sender. */
  sender?: string;
}

/**
 * Records a stage, with one sender's frames to a take. Posted frames from another go on in a new take. The demo and
 * replays are left out of another's take, since they can be had again.
 */
export class StageRecorder {
  readonly #stage: Stage;
  readonly #store: RecordingStore;
  readonly #log: Log;
  readonly #controls = new SerialQueue();
  readonly #waiting: Waiting[] = [];
  /** The latest take, from its start until the recording has stopped. */
  #take: Take | undefined;
  #takesFrames = false;
  #writing: Promise<void> | undefined;

  constructor(stage: Stage, store: RecordingStore, log: Log) {
    this.#stage = stage;
    this.#store = store;
    this.#log = log;
  }

  start(): Promise<RecordingInfo> {
    return this.#controls.run(async () => {
      if (this.#take) {
        const take = quote(this.#take.recorder.name);
        const detail = `The stage ${quote(this.#stage.name)} is already recording ${take}: stop that first.`;
        throw new HttpRefusal(409, "already-recording", detail);
      }
      const { recorder } = await this.#begin();
      this.#takesFrames = true;
      this.#stage.warn("recording", undefined);
      return this.#store.info(recorder.name);
    });
  }

  /** Resolves once all of it is on disk. */
  stop(): Promise<RecordingInfo> {
    return this.#controls.run(() => {
      if (this.#take) return this.#stop();
      throw new HttpRefusal(
        409,
        "not-recording",
        `The stage ${quote(this.#stage.name)} is not recording: start first.`,
      );
    });
  }

  async stopIfRecording(): Promise<void> {
    await this.#controls.run(() => this.#take && this.#stop());
  }

  add({ sensed, source, sender, simulated }: PlayResult): void {
    if (!this.#takesFrames) return;
    this.#waiting.push({ sensed, source, sender, simulated, at: now() });
    this.#writing ??= this.#writeWaiting();
  }

  async #writeWaiting(): Promise<void> {
    for (let count = 1; this.#waiting.length > 0; count++) {
      const frame = this.#waiting.shift()!;
      while (frame.sender.standing === "doubtful" && now() < frame.at + MAX_DOUBT_MS) await sleep(POLL_MS);
      await this.#write(frame).catch((error) => this.#fail(this.#take!.recorder, error));
      if (count % FRAMES_PER_YIELD === 0) await yieldToEventLoop();
    }
    this.#writing = undefined;
  }

  async #write({ sensed, source, sender, simulated }: Waiting): Promise<void> {
    if (sender.standing === "rival") return;
    let take = this.#take!;
    if (sender.id !== (take.sender ?? sender.id)) {
      const name = quote(take.recorder.name);
      if (source !== "live") {
        const message = `The ${source} is left out of the recording ${name}, which holds another source's frames.`;
        return this.#stage.warn("left-out", { code: "recording-source-left-out", message });
      }
      await this.#finish(take);
      take = await this.#begin();
      const message = `Another source has the stage, so ${name} has ended and ${quote(take.recorder.name)} goes on.`;
      this.#warn({ code: "recording-split", message });
    }
    take.sender = sender.id;
    take.recorder.add(sensed, simulated);
    this.#stage.warn("left-out", undefined);
  }

  async #begin(): Promise<Take> {
    const stage = this.#stage, { simulated } = stage.ownStatus(now());
    const recorder: Recorder = await this.#store.start(stage.name, simulated, (error) => this.#fail(recorder, error));
    stage.setRecording(recorder.name, now());
    this.#logInfo("recording-started", `Recording ${quote(recorder.name)}.`);
    return this.#take = { recorder };
  }

  async #stop(): Promise<RecordingInfo> {
    this.#takesFrames = false;
    await this.#writing;
    try {
      return await this.#finish(this.#take!);
    } finally {
      this.#take = undefined;
      this.#stage.warn("left-out", undefined);
      this.#stage.setRecording(null, now());
    }
  }

  async #finish({ recorder }: Take): Promise<RecordingInfo> {
    const info = await this.#store.finish(recorder), name = quote(recorder.name);
    if (!info.discarded) this.#logInfo("recording-finished", `Finished the recording ${name}.`);
    else if (!recorder.hasFailed) {
      this.#warn({
        code: "recording-empty",
        message: `No frames came during the recording ${name}, so it is not kept.`,
      });
    }
    return info;
  }

  #fail(recorder: Recorder, error: unknown): void {
    const reason = error instanceof HttpRefusal
      ? error.message
      : `${reasonOf(error)}. Free some space, then start another.`;
    this.#warn({ code: "recording-failed", message: `The recording ${quote(recorder.name)} stopped: ${reason}` });
    this.#takesFrames = false;
    this.#waiting.length = 0;
    this.#controls.run(() => this.#take && !this.#takesFrames ? this.#stop() : undefined)
      .catch((error) => containFault(error, this.#log));
  }

  #warn(warning: Warning): void {
    this.#stage.warn("recording", warning);
    this.#log(warning.message, { event: warning.code, stage: this.#stage.name });
  }

  #logInfo(event: string, message: string): void {
    this.#log(message, { level: "info", event, stage: this.#stage.name });
  }
}
