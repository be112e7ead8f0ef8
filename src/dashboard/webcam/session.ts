// Tracks one camera or one video: pictures to the tracker, landmarks to the preview and the stage.
import { PosewireError } from "../../errors.ts";
import { request } from "../service.ts";
import { cameraPictures, openCamera } from "./camera.ts";
import type { LandmarkFrame, Picture } from "./landmarks.ts";
import type { Preview } from "./preview.ts";
import { Tracker } from "./tracker.ts";
import { Uplink } from "./uplink.ts";

/** How many of the latest frames the rate is taken over. */
const RATE_FRAMES = 15;

export interface TrackedVideo {
  /** Each frame as a line of JSON. */
  readonly frames: Blob;
  /** Why they end before the video does. */
  readonly damage?: string;
}

/** Rejects with what to do if this page cannot track at all. */
export async function checkCanTrack(): Promise<void> {
  if (!isSecureContext) {
    throw new PosewireError(
      "insecure-page",
      "Browsers give a camera and a video decoder only to pages on HTTPS or localhost. Open " +
        `\`http://localhost${location.port && `:${location.port}`}/webcam\` on the service's own machine, or put ` +
        "the service behind HTTPS.",
    );
  }
  await (await request("/tracker/pose_web.binarypb")).arrayBuffer();
}

export class WebcamSession {
  readonly uplink = new Uplink();
  readonly #stop = new AbortController();
  readonly #preview: Preview;
  /** When the latest frames were tracked, by `performance.now()`. */
  readonly #trackedAt: number[] = [];
  phase: "opening" | "loading" | "tracking" = "opening";
  latest: LandmarkFrame | undefined;
  /** When the tracker last found someone, or else began. */
  foundAt = 0;
  /** Of a video: seconds. */
  duration = 0;
  /** Of a video: seconds of it that are tracked in a second. */
  pace = 0;

  /** Without a file, it is the camera's. */
  constructor(preview: Preview, readonly file?: File) {
    this.#preview = preview;
  }

  /** When the latest frame was tracked, or else tracking began. */
  get trackedAt(): number {
    return this.#trackedAt.at(-1) ?? this.foundAt;
  }

  /** Frames tracked in a second. */
  get rate(): number {
    const times = this.#trackedAt;
    return times.length < 2 ? 0 : 1000 * (times.length - 1) / (times.at(-1)! - times[0]);
  }

  /** Lets go of the camera or the file, and of the tracker. Whatever was under way rejects. */
  stop(): void {
    this.#stop.abort();
  }

  /** Goes on until it is stopped or fails. `onOpen` hears which camera it is. */
  async trackCamera(id: string | undefined, onOpen: (id: string | undefined) => void): Promise<void> {
    const { signal } = this.#stop, track = await openCamera(id, signal);
    onOpen(track.getSettings().deviceId);
    await this.#track(cameraPictures(track, signal), () => {});
  }

  async trackVideo(): Promise<TrackedVideo> {
    const video = await (await import("./video-file.ts")).openVideo(this.file!, this.#stop.signal);
    const lines: string[] = [];
    let hasPerson = false, damage: string | undefined, beganAt: number | undefined;
    this.duration = video.duration;
    await this.#track(video.pictures(), (frame) => {
      lines.push(`${JSON.stringify(frame)}\n`);
      hasPerson ||= frame.poseLandmarks.length > 0;
      this.pace = 1000 * frame.time / (performance.now() - (beganAt ??= performance.now())) || 0;
    }).catch((error) => {
      if (!hasPerson || error.code !== "damaged-video") throw error;
      damage = error.message;
    });
    this.#stop.signal.throwIfAborted();
    if (hasPerson) return { frames: new Blob(lines), damage };
    throw new PosewireError(
      "nobody-in-video",
      "Nobody was found in that video, so no take was kept. The tracker needs a real person, with the face in view.",
    );
  }

  async #track(pictures: AsyncIterable<Picture>, onFrame: (frame: LandmarkFrame) => void): Promise<void> {
    this.phase = "loading";
    const { signal } = this.#stop, tracker = await Tracker.open(signal);
    this.foundAt = performance.now();
    this.phase = "tracking";
    let lastTime = -Infinity;
    for await (const picture of pictures) {
      if (signal.aborted || picture.time <= lastTime) {
        picture.image.close();
        signal.throwIfAborted();
        continue;
      }
      lastTime = picture.time;
      this.#preview.hold(picture.image);
      if (!this.latest) this.#preview.show([]);
      const frame = this.latest = await tracker.track(picture);
      if (this.#trackedAt.push(performance.now()) > RATE_FRAMES) this.#trackedAt.shift();
      if (frame.poseLandmarks.length > 0) this.foundAt = performance.now();
      this.#preview.show(frame.poseLandmarks);
      this.uplink.offer(frame);
      onFrame(frame);
    }
  }
}
