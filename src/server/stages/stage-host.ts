import type { FrameChunk } from "../../capture/chunk.ts";
import type { ReadChunk } from "../../capture/read.ts";
import { PosewireError, quote, type Warning } from "../../errors.ts";
import type { IncomingFrame } from "../../stage/intake.ts";
import type { Source } from "../../stage/presence.ts";
import type { StageStatus } from "../../stage/protocol.ts";
import type { Stage } from "../../stage/stage.ts";
import { finish } from "../../steps.ts";
import { containFault } from "../faults.ts";
import { internalError } from "../http/problem.ts";
import type { Log } from "../log.ts";
import { SerialQueue } from "../serial-queue.ts";
import type { RecordingStore } from "../store/recording-store.ts";
import { reasonOf } from "../system-errors.ts";
import { inSlices, now, yieldToEventLoop } from "../time.ts";
import type { OscSender } from "./osc-sender.ts";
import { DEMO, playOnce, type ReplaySource } from "./playback.ts";
import { StageRecorder } from "./stage-recorder.ts";
import type { VmcSender } from "./vmc-sender.ts";

/** A long POST yields to the event loop, and so to viewers' sockets, after this many frames. */
const FRAMES_PER_YIELD = 8;
/** The longest wait for a scene's next frame, since a scene with a higher frame rate may replace it meanwhile. */
const MAX_SCENE_WAIT_MS = 100;
/** A scene that traps on every frame must not be built as often. */
const REBUILD_MS = 2000;
const PLAYBACK_ORIGIN = { timed: true, sequence: undefined, source: undefined };
const BRIDGE_MESSAGES = {
  sending: "Frames are arriving",
  silent: "No frames are arriving",
  absent: "The sender has gone",
};

interface Playing {
  readonly stop: AbortController;
  readonly done: Promise<void>;
}

/** A stage's I/O: posted frames, replays and the demo in; a recording, VMC and OSC out. */
export class StageHost {
  readonly recorder: StageRecorder;
  readonly #log: Log;
  readonly #posts = new SerialQueue();
  readonly #controls = new SerialQueue();
  #demo: Playing | undefined;
  #replay: Playing | undefined;
  #closed = false;
  /** Runs only while a scene is on and someone is watching. */
  #sceneTimer: ReturnType<typeof setTimeout> | undefined;
  #isAdvancing = false;
  #bridge: StageStatus["bridge"] = "absent";
  #senderWarning: Warning | undefined;
  /** A scene keeps its clips in a WASM memory of its own, which cannot be trusted after a trap. */
  #sceneDamage = { pending: false, rebuiltAt: -Infinity };
  #vmc: VmcSender | undefined;
  #osc: OscSender | undefined;
  /** Builds the stage's scene again, and swaps it in. */
  rebuildScene: (() => Promise<void>) | undefined;

  constructor(readonly stage: Stage, recordings: RecordingStore, log: Log) {
    this.recorder = new StageRecorder(stage, recordings, log);
    this.#log = log;
  }

  /** Sends its poses to a VMC receiver and its room to an OSC receiver from now on, or to none. */
  sendTo({ vmc, osc }: { vmc?: VmcSender; osc?: OscSender }): void {
    const { stage } = this;
    stage.normalization = vmc && "vmc";
    if (osc !== this.#osc) stage.room.forwardTo(osc && ((frame) => osc.send(frame, stage.resolved.settings)), now());
    this.#vmc = vmc;
    this.#osc = osc;
  }

  /** Plays one POST's frames at once, after those of earlier POSTs. */
  post(chunks: readonly ReadChunk[], receivedAt: number): Promise<{ accepted: number; dropped: number }> {
    return this.#posts.run(async () => {
      let accepted = 0, seen = 0;
      if (chunks.length === 0) this.stage.heartbeat(now());
      for (const chunk of chunks) {
        for (const [frame, origin] of chunk.origins.entries()) {
          if (++seen % FRAMES_PER_YIELD === 0) await yieldToEventLoop();
          if (this.#play({ source: "live", chunk, frame, origin, continues: accepted > 0, receivedAt })) accepted++;
        }
      }
      return { accepted, dropped: seen - accepted };
    });
  }

  startDemo({ untilLive }: { untilLive: boolean }): void {
    this.#demo = this.#start("demo", DEMO, true, () => untilLive && this.stage.hasBeenLive);
  }

  /** Replaces whatever is being replayed. Without `frames`, only stops it. */
  replay(frames: ReplaySource | undefined, loop = false): Promise<void> {
    return this.#controls.run(async () => {
      await halt(this.#replay);
      this.#replay = frames && !this.#closed ? this.#start("replay", frames, loop) : undefined;
    });
  }

  /** Stops all that was begun here, as when another instance now plays the stage. */
  async stepDown(): Promise<void> {
    await Promise.all([halt(this.#demo), this.replay(undefined)]);
    await this.recorder.stopIfRecording();
  }

  tick(): void {
    const vmcFailure = this.#vmc?.failure;
    this.stage.warn("vmc", vmcFailure === undefined ? undefined : { code: "vmc-failed", message: vmcFailure });
    const oscFailure = this.#osc?.failure;
    this.stage.warn("osc", oscFailure === undefined ? undefined : { code: "osc-failed", message: oscFailure });
    try {
      this.#rebuildDamagedScene();
      this.stage.tick(now());
      this.#osc?.tick(this.stage.resolved.settings);
      if (this.#sceneTimer === undefined) this.#advance();
    } catch (error) {
      this.#recover(error);
    }
    const { bridge } = this.stage.ownStatus(now());
    if (bridge !== this.#bridge) {
      const stage = this.stage.name;
      this.#log(`${BRIDGE_MESSAGES[bridge]} on ${quote(stage)}.`, { level: "info", event: `bridge-${bridge}`, stage });
    }
    this.#bridge = bridge;
    const warning = this.stage.senderWarning(now());
    if (warning && warning !== this.#senderWarning) {
      this.#log(warning.message, { event: warning.code, stage: this.stage.name });
    }
    this.#senderWarning = warning;
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#sceneTimer);
    const vmc = this.#vmc, osc = this.#osc;
    this.sendTo({});
    this.stage.close();
    await this.stepDown();
    await Promise.all([vmc?.close(), osc?.close()]);
  }

  /** Plays the scene's next frame, and sets the timer for the one after it. */
  async #advance(): Promise<void> {
    const { stage } = this;
    this.#sceneTimer = undefined;
    const isWatched = stage.totalViewers > 0 || this.#vmc;
    if (!stage.scenePlayer || !isWatched || this.#closed || this.#sceneDamage.pending || this.#isAdvancing) return;
    try {
      this.#isAdvancing = true;
      const steps = stage.advance(now()), frame = stage.scenePlayer.isLarge ? await inSlices(steps) : finish(steps);
      if (frame && !this.#closed) this.#vmc?.send(frame, stage.resolved);
    } catch (error) {
      // The next tick tries again.
      return this.#recover(error);
    } finally {
      this.#isAdvancing = false;
    }
    if (!stage.scenePlayer || this.#closed) return;
    const wait = Math.min(Math.max(Math.ceil(stage.scenePlayer.due - now()), 0), MAX_SCENE_WAIT_MS);
    this.#sceneTimer = setTimeout(() => this.#advance(), wait);
  }

  #play(incoming: IncomingFrame): boolean {
    try {
      this.#rebuildDamagedScene();
      const played = this.#closed ? undefined : this.stage.play(incoming, now());
      if (!played) return false;
      if (played.solved) this.#vmc?.send(played.solved, this.stage.resolved);
      this.recorder.add(played);
      return true;
    } catch (error) {
      if (error instanceof PosewireError) throw error;
      this.#recover(error);
      // A replay or the demo loses only this frame.
      if (incoming.source === "live") throw internalError();
      return false;
    }
  }

  #recover(error: unknown): void {
    const isTrap = containFault(error, this.#log, { stage: this.stage.name });
    if (isTrap && this.stage.scenePlayer) this.#sceneDamage.pending = true;
    this.stage.recover();
  }

  #rebuildDamagedScene(): void {
    if (!this.#sceneDamage.pending || now() - this.#sceneDamage.rebuiltAt < REBUILD_MS) return;
    this.#sceneDamage.rebuiltAt = Infinity;
    this.rebuildScene?.().catch((error) => this.#closed || containFault(error, this.#log, { stage: this.stage.name }))
      .finally(() => this.#sceneDamage = { pending: false, rebuiltAt: now() });
  }

  #start(source: Source, frames: ReplaySource, loop: boolean, isOver = (): boolean => false): Playing {
    const stop = new AbortController(), { stage } = this;
    const play = (chunk: FrameChunk, frame: number): void => {
      if (isOver()) stop.abort();
      else this.#play({ source, chunk, frame, origin: PLAYBACK_ORIGIN, continues: true, receivedAt: now() });
    };
    const run = async (): Promise<void> => {
      stage.warn(source, undefined);
      try {
        for (let again = true; again && !stop.signal.aborted;) {
          if (source === "replay") stage.setReplay(frames, now());
          again = await playOnce(frames, stop.signal, play) > 0 && loop;
        }
      } catch (error) {
        const code = source === "demo" ? "demo-failed" : "replay-failed";
        const message = `Playing ${quote(frames.name)} stopped. ${reasonOf(error)}.`;
        stage.warn(source, { code, message });
        this.#log(message, { event: code, stage: stage.name });
      }
      if (source === "replay") stage.setReplay(undefined, now());
    };
    return { stop, done: run() };
  }
}

function halt(playing: Playing | undefined): Promise<void> | undefined {
  playing?.stop.abort();
  return playing?.done;
}
