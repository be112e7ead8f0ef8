// Which frames a stage plays, of all that its sources offer, and at what times. `now` is in milliseconds.
import type { FrameChunk } from "../capture/chunk.ts";
import type { Warning } from "../errors.ts";
import { BODY_STRIDE } from "../kernels/body-layout.ts";
import { Presence, type Source } from "./presence.ts";
import type { StageStatus } from "./protocol.ts";
import { Senders } from "./senders.ts";
import { type Arrival, Timeline } from "./timeline.ts";
import type { Sender } from "./unnamed-senders.ts";

/** One frame of a chunk, on its way to a stage. */
export interface IncomingFrame extends Omit<Arrival, "time"> {
  readonly source: Source;
  readonly chunk: FrameChunk;
  readonly frame: number;
  /** Milliseconds since 1970. */
  readonly receivedAt: number;
}

export interface AdmittedFrame {
  readonly source: Source;
  readonly sender: Sender;
  readonly simulated: boolean;
  /** Just this frame, at its stage time. */
  readonly sensed: FrameChunk;
}

export interface Replay {
  readonly name: string;
  readonly simulated: boolean;
}

type IntakeStatus = Pick<
  StageStatus,
  "source" | "simulated" | "bridge" | "fps" | "frames" | "droppedFrames" | "replay"
>;

function oneFrame(chunk: FrameChunk, frame: number): FrameChunk {
  const first = chunk.firstBody[frame], end = chunk.firstBody[frame + 1];
  return {
    times: chunk.times.subarray(frame, frame + 1),
    floors: chunk.floors.subarray(4 * frame, 4 * frame + 4),
    firstBody: Uint32Array.of(0, end - first),
    ids: chunk.ids.slice(first, end),
    bodies: chunk.bodies.subarray(BODY_STRIDE * first, BODY_STRIDE * end),
    sensor: chunk.sensor,
  };
}

export class Intake {
  readonly #timeline = new Timeline();
  readonly #presence = new Presence();
  readonly #senders = new Senders();
  readonly #onSwitch: (time: number, now: number) => void;
  /** The source that last had the stage. */
  #chosen: Source | undefined;
  #playing: Source | null = null;
  #replay: Replay | undefined;
  #frames = 0;
  #droppedFrames = 0;

  /** `onSwitch` is called before the first frame of another source, with the stage time at which the last one ends. */
  constructor(onSwitch: (time: number, now: number) => void) {
    this.#onSwitch = onSwitch;
  }

  /** From a source's first frame until `stop`. */
  get playing(): Source | null {
    return this.#playing;
  }

  get replay(): Replay | undefined {
    return this.#replay;
  }

  /** Played so far. */
  get frames(): number {
    return this.#frames;
  }

  /** The next frame counts as another source's, even if it is the same replay starting again. */
  setReplay(replay: Replay | undefined): void {
    this.#replay = replay;
    this.#chosen = undefined;
  }

  heartbeat(now: number): void {
    this.#presence.recordPost(now, false);
  }

  /** Undefined if the frame is stale, or another source or sender has the stage. */
  admit({ source, chunk, frame, origin, continues }: IncomingFrame, now: number): AdmittedFrame | undefined {
    if (source === "live") this.#presence.recordPost(now, true);
    const mayPlay = this.#presence.mayPlay(source, this.#replay !== undefined, now);
    if (mayPlay && source !== this.#chosen) {
      this.#chosen = source;
      this.#onSwitch(this.interrupt(now), now);
    }
    const heard = oneFrame(chunk, frame), arrival = { time: chunk.times[frame], origin, continues };
    const sender = mayPlay ? this.#senderOf(source, heard, arrival, now) : undefined;
    const time = sender && this.#timeline.assignTime(arrival, now);
    if (!sender || time === undefined) {
      if (source === "live") this.#droppedFrames++;
      return undefined;
    }
    return { source, sender, simulated: this.#isSimulated(source), sensed: { ...heard, times: Float64Array.of(time) } };
  }

  recordPlayed({ source, sensed }: AdmittedFrame, now: number): void {
    this.#presence.recordPlayed(sensed.times[0], now);
    this.#playing = source;
    this.#frames++;
  }

  /** Ends the present run of frames, and gives the stage time of its end. */
  interrupt(now: number): number {
    return this.#timeline.interrupt(now);
  }

  /** As `interrupt`, and nothing is playing from then on. */
  stop(now: number): number {
    this.#playing = null;
    return this.interrupt(now);
  }

  /** Call several times a second. */
  tick(now: number): void {
    this.#senders.tick(now);
  }

  /** Whether the frames of the source that is playing have stopped coming. */
  hasStalled(now: number): boolean {
    return this.#playing !== null && !this.#presence.isPlaying(now);
  }

  senderWarning(now: number): Warning | undefined {
    return this.#senders.warning(now);
  }

  bridge(now: number): StageStatus["bridge"] {
    return this.#presence.bridge(now);
  }

  status(now: number): IntakeStatus {
    const source = this.#playing;
    return {
      source,
      simulated: this.#isSimulated(source),
      bridge: this.bridge(now),
      fps: source === null ? 0 : this.#presence.fps,
      frames: this.#frames,
      droppedFrames: this.#droppedFrames,
      replay: this.#replay?.name ?? null,
    };
  }

  #isSimulated(source: Source | null): boolean {
    return source === "demo" || (source === "replay" && this.#replay?.simulated === true);
  }

  #senderOf(source: Source, chunk: FrameChunk, { origin, continues }: Arrival, now: number): Sender | undefined {
    if (source === "live") {
      return this.#senders.admit({ chunk, timed: origin.timed, continues, at: now }, origin.source);
    }
    return { id: source === "replay" ? `replay ${this.#replay?.name}` : source, standing: "accepted" };
  }
}
