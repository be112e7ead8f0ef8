// The stage's event stream. It is read with fetch, because EventSource can send no token and gives up on an error.
import { createParser } from "eventsource-parser";
import { PosewireError } from "../errors.ts";
import type { StageEvents } from "../stage/protocol.ts";
import { request, stagePath } from "./service.ts";

export type FeedState =
  | { readonly state: "connecting" | "open" | "paused" | "lost" }
  | { readonly state: "refused"; readonly detail: string };

interface FeedEvents extends StageEvents {
  readonly connection: FeedState;
}

const FIRST_RETRY_MS = 250, LAST_RETRY_MS = 3000;
/** A status comes every second, so this much silence is a connection that died without saying so. */
const SILENCE_MS = 8000;
/** A stage sends its camera on connecting. If none has come by this time, it was withdrawn while we were away. */
const CAMERA_WAIT_MS = 2000;

export class FeedClient {
  readonly #events = new EventTarget();
  #skeleton = false;
  #hasDirectorCamera = false;
  #running: AbortController | undefined;

  on<Name extends keyof FeedEvents>(name: Name, listener: (data: FeedEvents[Name]) => void): void {
    this.#events.addEventListener(name, (event) => listener((event as CustomEvent).detail));
  }

  start(): void {
    this.on("camera", (camera) => this.#hasDirectorCamera = camera !== null);
    // A browser allows six connections to a host across all its tabs, so only visible tabs may hold one.
    document.addEventListener("visibilitychange", () => this.#restart());
    this.#restart();
  }

  /** Whether to ask for the sensor's own joints too. */
  set skeleton(wanted: boolean) {
    this.#skeleton = wanted;
    if (this.#running) this.#restart();
  }

  #emit(name: string, detail: FeedEvents[keyof FeedEvents]): void {
    this.#events.dispatchEvent(new CustomEvent(name, { detail }));
  }

  #restart(): void {
    this.#running?.abort();
    this.#running = new AbortController();
    this.#emit("connection", { state: document.hidden ? "paused" : "connecting" });
    if (!document.hidden) this.#keepOpen(this.#running.signal);
  }

  async #keepOpen(stop: AbortSignal): Promise<void> {
    for (let wait = FIRST_RETRY_MS; !stop.aborted; wait = Math.min(2 * wait, LAST_RETRY_MS)) {
      let ended: FeedState = { state: "lost" };
      try {
        await this.#read(stop, () => wait = FIRST_RETRY_MS);
      } catch (error) {
        if (error instanceof PosewireError && error.code !== "unreachable") {
          ended = { state: "refused", detail: error.message };
        }
      }
      if (stop.aborted) return;
      this.#emit("connection", ended);
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }

  async #read(stop: AbortSignal, onData: () => void): Promise<void> {
    const response = await request(`${stagePath}/poses?skeleton=${this.#skeleton}`, { signal: stop });
    const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
    const noCamera = setTimeout(() => this.#hasDirectorCamera && this.#emit("camera", null), CAMERA_WAIT_MS);
    const parser = createParser({
      onEvent: ({ event = "message", data }) => {
        if (event === "camera") clearTimeout(noCamera);
        this.#emit(event, JSON.parse(data));
      },
    });
    this.#emit("connection", { state: "open" });
    const hangUp = (): Promise<void> => reader.cancel().catch(() => {});
    try {
      for (;;) {
        const watchdog = setTimeout(hangUp, SILENCE_MS);
        const { done, value } = await reader.read().finally(() => clearTimeout(watchdog));
        if (done || stop.aborted) return;
        onData();
        parser.feed(value);
      }
    } finally {
      clearTimeout(noCamera);
      await hangUp();
    }
  }
}
