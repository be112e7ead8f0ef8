// The page's side of the tracker's worker.
import { PosewireError } from "../../errors.ts";
import type { LandmarkFrame, Picture, TrackerAnswer } from "./landmarks.ts";

/** Follows one person through one stream of pictures. It ends when `stop` is aborted. */
export class Tracker {
  readonly #worker = new Worker("/tracker-worker.js", { type: "module" });
  #onAnswer = (_answer: TrackerAnswer): void => {};
  #onEnd = (_reason: unknown): void => {};
  #end: { readonly reason: unknown } | undefined;

  static async open(stop: AbortSignal): Promise<Tracker> {
    stop.throwIfAborted();
    const tracker = new Tracker(stop);
    await tracker.#nextAnswer();
    return tracker;
  }

  private constructor(stop: AbortSignal) {
    const fail = (cause: string): void =>
      this.#close(
        new PosewireError(
          "tracker-failed",
          `The tracker failed (${cause}). Check that the service is running and that the browser's hardware ` +
            "acceleration is on, then try again.",
        ),
      );
    this.#worker.onmessage = ({ data }: MessageEvent<TrackerAnswer>): void =>
      "failure" in data ? fail(data.failure) : this.#onAnswer(data);
    this.#worker.onerror = (event): void => fail(event.message ?? "its script did not load");
    stop.addEventListener("abort", () => this.#close(stop.reason));
  }

  /** One picture at a time, each later than the last. It takes the image over and closes it. */
  async track(picture: Picture): Promise<LandmarkFrame> {
    this.#worker.postMessage(picture, [picture.image]);
    const { detection } = await this.#nextAnswer() as Extract<TrackerAnswer, { detection: unknown }>;
    return { time: Math.round(picture.time * 1e6) / 1e6, sensor: "mediapipe", ...detection };
  }

  #nextAnswer(): Promise<TrackerAnswer> {
    if (this.#end) return Promise.reject(this.#end.reason);
    return new Promise((resolve, reject) => [this.#onAnswer, this.#onEnd] = [resolve, reject]);
  }

  #close(reason: unknown): void {
    this.#worker.terminate();
    this.#onEnd((this.#end ??= { reason }).reason);
  }
}
