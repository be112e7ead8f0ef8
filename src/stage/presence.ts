import type { StageStatus } from "./protocol.ts";

export type Source = NonNullable<StageStatus["source"]>;

/** Milliseconds. A sensor in poor light still gives 15 frames a second. */
const FRAMES_STOPPED_MS = 1000;
/** Milliseconds: three of the bridge's heartbeats. The demo waits as long, so a hiccup does not bring it back. */
const BRIDGE_GONE_MS = 3000;
/** Milliseconds. A bridge sends its first heartbeat a second after its last frame. */
const HEARTBEAT_LATE_MS = 2000;
const RATE_WINDOW_FRAMES = 30;

/** Tracks when each source last sent frames, and so which of them may play. `now` is in milliseconds. */
export class Presence {
  #bridgeAt = -Infinity;
  #liveAt = -Infinity;
  #playedAt = -Infinity;
  /** The latest frames' stage times. Arrival times would make a file posted at once seem thousands of hertz. */
  #times: number[] = [];

  /** A POST came, with frames or as a heartbeat. */
  recordPost(now: number, withFrames: boolean): void {
    this.#bridgeAt = now;
    if (withFrames) this.#liveAt = now;
  }

  recordPlayed(time: number, now: number): void {
    if (!this.isPlaying(now)) this.#times = [];
    if (this.#times.push(time) > RATE_WINDOW_FRAMES + 1) this.#times.shift();
    this.#playedAt = now;
  }

  isPlaying(now: number): boolean {
    return now - this.#playedAt < FRAMES_STOPPED_MS;
  }

  bridge(now: number): StageStatus["bridge"] {
    const quiet = now - this.#bridgeAt;
    // Only a heartbeat shows that the bridge has outlived its sensor.
    if (this.#bridgeAt === this.#liveAt) return quiet < HEARTBEAT_LATE_MS ? "sending" : "absent";
    return now - this.#liveAt < FRAMES_STOPPED_MS ? "sending" : quiet < BRIDGE_GONE_MS ? "silent" : "absent";
  }

  /** A replay was asked for, so it goes before the sensor. The demo only fills silence. */
  mayPlay(source: Source, replaying: boolean, now: number): boolean {
    if (replaying) return source === "replay";
    return source === "live" || (source === "demo" && now - this.#liveAt >= BRIDGE_GONE_MS);
  }

  get fps(): number {
    const seconds = this.#times.at(-1)! - this.#times[0];
    return seconds > 0 ? Math.round(10 * (this.#times.length - 1) / seconds) / 10 : 0;
  }
}
