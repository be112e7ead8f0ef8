import type { StageStatus } from "./protocol.ts";

export type Source = NonNullable<StageStatus["source"]>;

/** Milliseconds. A sensor in poor light still gives 15 frames a second. */
export const FRAMES_STOPPED_MS = 1000;
/** Milliseconds: three of the bridge's heartbeats. The demo waits as long, so a hiccup does not bring it back. */
export const BRIDGE_GONE_MS = 3000;
const RATE_WINDOW_FRAMES = 30;

/** Who has been heard from lately, and so whose turn it is. `now` is in milliseconds. */
export class Presence {
  #bridgeAt = -Infinity;
  #liveAt = -Infinity;
  /** When the latest frames were played. */
  #playedAt: number[] = [];

  /** A POST came, with frames or as a heartbeat. */
  hearBridge(now: number, withFrames: boolean): void {
    this.#bridgeAt = now;
    if (withFrames) this.#liveAt = now;
  }

  played(now: number): void {
    if (!this.isPlaying(now)) this.#playedAt = [];
    if (this.#playedAt.push(now) > RATE_WINDOW_FRAMES + 1) this.#playedAt.shift();
  }

  isPlaying(now: number): boolean {
    return now - (this.#playedAt.at(-1) ?? -Infinity) < FRAMES_STOPPED_MS;
  }

  bridge(now: number): StageStatus["bridge"] {
    if (now - this.#liveAt < FRAMES_STOPPED_MS) return "sending";
    return now - this.#bridgeAt < BRIDGE_GONE_MS ? "silent" : "absent";
  }

  /** A replay was asked for, so it goes before the sensor. The demo only fills silence. */
  mayPlay(source: Source, replaying: boolean, now: number): boolean {
    if (replaying) return source === "replay";
    return source === "live" || (source === "demo" && now - this.#liveAt >= BRIDGE_GONE_MS);
  }

  fps(now: number): number {
    const span = this.#playedAt.at(-1)! - this.#playedAt[0];
    return this.isPlaying(now) && span > 0 ? Math.round(1e4 * (this.#playedAt.length - 1) / span) / 10 : 0;
  }
}
