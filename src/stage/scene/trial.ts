// What one character is trying out. A track that is tried leaves the timeline and runs on by itself, as a launched clip
// leaves the arrangement in a music sequencer, so neither a loop nor a seek repeats or undoes it.
import { fadeOut, type Order, Track } from "../../motion/tracks/track.ts";

/** A track, and the time at which to read it. */
export type TrackAt = readonly [track: Track, time: number];

export class Trial {
  /** Seconds for which the stage has played. It stands still in a pause, and never goes back. */
  now = 0;
  /** `ahead` is how far each track's time is ahead of `now`. */
  readonly #tracks = new Map<number, { readonly track: Track; readonly ahead: number }>();

  get tracks(): number[] {
    return [...this.#tracks.keys()];
  }

  get(index: number): TrackAt | undefined {
    const tried = this.#tracks.get(index);
    return tried && [tried.track, this.now + tried.ahead];
  }

  queued(index: number): number {
    const [track, time] = this.get(index) ?? [];
    return track?.after(time!).length ?? 0;
  }

  /** The first order takes the track over from the timeline, where it has got to `scripted`. */
  add(index: number, order: Order, [scripted, time]: TrackAt): void {
    if (!this.#tracks.has(index)) this.#tracks.set(index, { track: scripted.until(time), ahead: time - this.now });
    const [track, at] = this.get(index)!;
    track.apply({ ...order, at });
    track.forget(at);
  }

  /** Gives a track one alpha for all time. */
  fix(index: number, alpha: number): void {
    const track = new Track();
    track.apply({ kind: "play", at: 0, cue: { ...fadeOut(0), alpha } });
    this.#tracks.set(index, { track, ahead: 0 });
  }

  end(index: number): void {
    this.#tracks.delete(index);
  }
}
