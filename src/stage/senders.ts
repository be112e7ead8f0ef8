import { SENSOR_RATE } from "../capture/frame.ts";
import type { Warning } from "../errors.ts";
import type { HeardFrame } from "./continuity.ts";
import { SENDER_TIMEOUT_MS } from "./timeline.ts";
import { type Sender, UnnamedSenders } from "./unnamed-senders.ts";

const MAX_REPLACED_SOURCES = 8;
/** A bridge that has restarted leaves no more than a few frames on their way. */
const MAX_STRAGGLERS = 4;
/** Milliseconds for which a warning outlasts its cause. */
const WARNING_MS = 3000;
/** Milliseconds over which posts without a time are counted, and the most that one sensor can account for. */
const PACE = { windowMs: 2000, maxPosts: 1.5 * 2 * SENSOR_RATE };

const TWO_SENDERS: Warning = {
  code: "two-senders",
  message:
    "Two senders are posting frames to this stage, and only one is played: stop one, or give each its own stage.",
};
const TOO_FAST: Warning = {
  code: "frames-too-fast",
  message: `Frames with no time are coming faster than ${SENSOR_RATE} a second, so the stage's time runs fast. ` +
    'Give each a "time", and a "source" if there are two senders.',
};

/** Chooses whose posted frames a stage plays. Of two `source`s, counting none as one, the later takes over at once. */
export class Senders {
  readonly #unnamed = new UnnamedSenders();
  #playing: { readonly source: string | undefined; readonly at: number } | undefined;
  #replaced: (string | undefined)[] = [];
  #refused = { frames: 0, at: -Infinity };
  #untimed = { posts: 0, since: -Infinity };
  #tooFastAt = -Infinity;

  /** The frame's sender, or undefined if another has the stage. */
  admit(frame: HeardFrame, source: string | undefined): Sender | undefined {
    const sender = this.#identify(frame, source), { at } = frame;
    if (!sender || sender.standing === "rival") {
      this.#refused = { frames: at - this.#refused.at < WARNING_MS ? this.#refused.frames + 1 : 1, at };
      return undefined;
    }
    if (!frame.timed && !frame.continues && source === undefined) this.#countUntimed(at);
    return sender;
  }

  /** Call several times a second. */
  tick(now: number): void {
    this.#unnamed.expire(now);
  }

  warning(now: number): Warning | undefined {
    if (this.#refused.frames > MAX_STRAGGLERS && now - this.#refused.at < WARNING_MS) return TWO_SENDERS;
    return now - this.#tooFastAt < WARNING_MS ? TOO_FAST : undefined;
  }

  #identify(frame: HeardFrame, source: string | undefined): Sender | undefined {
    const playing = this.#playing;
    if (playing && source !== playing.source) {
      const isPresent = frame.at - playing.at < SENDER_TIMEOUT_MS;
      if (isPresent && this.#replaced.includes(source)) return undefined;
      // Whoever next sends no source need not be the one who last did.
      this.#replaced = [playing.source, ...this.#replaced]
        .filter((old) => old !== source && (isPresent || old !== undefined)).slice(0, MAX_REPLACED_SOURCES);
    }
    this.#playing = { source, at: frame.at };
    return source === undefined ? this.#unnamed.identify(frame) : { id: `source ${source}`, standing: "accepted" };
  }

  /** Two senders of the same motion cannot be told apart, but their pace gives them away. */
  #countUntimed(now: number): void {
    const { posts, since } = this.#untimed;
    if (now - since < PACE.windowMs) return void this.#untimed.posts++;
    if (posts > PACE.maxPosts && now - since < 2 * PACE.windowMs) this.#tooFastAt = now;
    this.#untimed = { posts: 1, since: now };
  }
}
