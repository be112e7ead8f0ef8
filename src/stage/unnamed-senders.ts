import { continuity } from "./continuity.ts";
import type { HeardFrame } from "./continuity.ts";
import { SENDER_TIMEOUT_MS } from "./timeline.ts";

const MAX_STREAMS = 8;
/** A stream that this many posts have passed over, none contradicting it, is where their own sender was before a jump. */
const MAX_PASSES = 3;
/**
 * Metres that a stream's joints may move in a frame, on average: `min` plus `growth` times its recent movement, up to
 * `max`, which is 3 m/s. `kept` is how much of a frame's movement still counts as recent a frame later.
 */
const MOVEMENT = { min: 0.02, growth: 2, max: 0.1, kept: 0.8 };
/**
 * Each return to an earlier stream adds to the evidence for two senders, which fades with every frame. It takes 4
 * returns in a row across a contradiction, or 18 without one, since a single sensor can flicker between two poses.
 */
const EVIDENCE = { contradicted: 1, abrupt: 0.25, kept: 0.95, enough: 3 };

/** Whose frame it is. */
export interface Sender {
  /** The same for frames that belong in one recording. */
  readonly id: string;
  /** A `doubtful` sender's frames are played. Within about a second it proves `accepted`, or a `rival` of another's. */
  standing: "accepted" | "doubtful" | "rival";
}

/** Frames that follow one from another. */
interface Stream {
  sender: Sender;
  last: HeardFrame;
  movement: number;
  /** Posts since its last frame. */
  passes: number;
}

/**
 * Tells apart senders that give no `source`. A frame that follows from no earlier one begins a new stream, and is
 * played, since its sender may just have restarted. Streams that keep taking turns are rivals, and the oldest is played.
 */
export class UnnamedSenders {
  /** The oldest first. */
  #streams: Stream[] = [];
  #latest: Stream | undefined;
  #evidence = 0;
  #senders = 0;

  identify(frame: HeardFrame): Sender {
    this.expire(frame.at);
    const latest = this.#latest, known = this.#streamOf(frame), stream = known ?? this.#begin(frame);
    this.#evidence *= EVIDENCE.kept;
    if (known && latest && known !== latest && this.#streams.includes(latest)) this.#weigh(known, latest, frame);
    stream.movement = Math.max(MOVEMENT.kept * stream.movement, continuity(stream.last, frame).movement);
    stream.last = frame;
    this.#latest = stream;
    if (!frame.continues) this.#passOverOthers(stream);
    return stream.sender;
  }

  /** Forgets the streams that have stopped, which settles the doubts about them and may let a rival take over. */
  expire(now: number): void {
    for (const stream of this.#streams.filter(({ last }) => now - last.at >= SENDER_TIMEOUT_MS)) this.#forget(stream);
    const [oldest] = this.#streams;
    if (oldest?.sender.standing === "rival") oldest.sender = this.#newSender("accepted");
    else if (oldest) oldest.sender.standing = "accepted";
  }

  get #isContested(): boolean {
    return this.#streams.some(({ sender }) => sender.standing === "rival");
  }

  #streamOf(frame: HeardFrame): Stream | undefined {
    if (frame.continues && this.#streams.includes(this.#latest!)) return this.#latest;
    const possible = this.#streams.map((stream) => ({ stream, ...continuity(stream.last, frame) }))
      .filter(({ contradictions }) => contradictions === 0)
      .sort((a, b) => a.distance - b.distance || b.stream.last.at - a.stream.last.at);
    // Between known rivals, a frame that only one of them can have sent is that one's, however abrupt.
    if (this.#isContested && possible.length === 1) return possible[0].stream;
    const reach = ({ movement }: Stream): number =>
      this.#isContested ? MOVEMENT.max : Math.min(MOVEMENT.min + MOVEMENT.growth * movement, MOVEMENT.max);
    return possible.find(({ stream, isAbrupt, movement }) => !isAbrupt && movement <= reach(stream))?.stream;
  }

  #begin(frame: HeardFrame): Stream {
    const latest = this.#latest;
    const standing = this.#isContested ? "rival" : this.#streams.length > 0 ? "doubtful" : "accepted";
    // A sender that restarts has a new clock, or new people, but is seldom new in two ways.
    const isSame = latest && latest.sender.standing !== "rival" && continuity(latest.last, frame).contradictions < 2;
    const stream: Stream = {
      sender: isSame ? { id: latest.sender.id, standing } : this.#newSender(standing),
      last: frame,
      // Unknown as yet.
      movement: MOVEMENT.max,
      passes: 0,
    };
    if (this.#streams.length === MAX_STREAMS) {
      this.#forget(this.#streams.slice(1).reduce((a, b) => b.last.at < a.last.at ? b : a));
    }
    this.#streams.push(stream);
    return stream;
  }

  /** `frame` has come back to one stream, from another. */
  #weigh(returned: Stream, left: Stream, frame: HeardFrame): void {
    this.#evidence += continuity(left.last, frame).contradictions > 0 ? EVIDENCE.contradicted : EVIDENCE.abrupt;
    if (this.#evidence < EVIDENCE.enough || this.#isContested) return;
    const winner = this.#streams.find((stream) => stream === returned || stream === left)!;
    const rivals = this.#streams.filter((stream) => stream !== winner);
    for (const { sender } of rivals) sender.standing = "rival";
    winner.sender.standing = "accepted";
    this.#streams = [winner, ...rivals];
  }

  #passOverOthers(chosen: Stream): void {
    for (const stream of [...this.#streams]) {
      stream.passes = stream === chosen ? 0 : stream.passes + 1;
      if (stream.passes < MAX_PASSES || this.#isContested) continue;
      if (continuity(stream.last, chosen.last).contradictions === 0) this.#forget(stream);
    }
  }

  #forget(stream: Stream): void {
    if (stream.sender.standing === "doubtful") stream.sender.standing = "accepted";
    this.#streams.splice(this.#streams.indexOf(stream), 1);
  }

  #newSender(standing: Sender["standing"]): Sender {
    return { id: `unnamed ${++this.#senders}`, standing };
  }
}
