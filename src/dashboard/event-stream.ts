// One of the service's event streams. It is read with fetch, because EventSource can send no token and gives up on an
// error.
import { createParser } from "eventsource-parser";
import { PosewireError } from "../errors.ts";
import { request } from "./service.ts";

export type FeedState =
  | { readonly state: "connecting" | "open" | "paused" | "lost" }
  | { readonly state: "refused"; readonly detail: string };

type WithConnection<Events> = Events & { readonly connection: FeedState };

const FIRST_RETRY_MS = 250, MAX_RETRY_MS = 3000;
/** A status comes every second, so this much silence is a connection that died without saying so. */
const SILENCE_MS = 8000;

export class EventStream<Events> {
  readonly #events = new EventTarget();
  #path: string | undefined;
  #running: AbortController | undefined;

  constructor() {
    // A browser allows six connections to a host across all its tabs, so only visible tabs may hold one.
    document.addEventListener("visibilitychange", () => this.#path && this.#restart());
  }

  on<Name extends keyof WithConnection<Events> & string>(
    name: Name,
    listener: (data: WithConnection<Events>[Name]) => void,
  ): void {
    this.#events.addEventListener(name, (event) => listener((event as CustomEvent).detail));
  }

  /** Reads the stream at `path` from now on, or none. */
  listenTo(path: string | undefined): void {
    if (path === this.#path) return;
    this.#path = path;
    this.#restart();
  }

  protected emit(name: string, detail: unknown): void {
    this.#events.dispatchEvent(new CustomEvent(name, { detail }));
  }

  #restart(): void {
    const path = document.hidden ? undefined : this.#path;
    this.#running?.abort();
    this.#running = new AbortController();
    this.emit("connection", { state: path ? "connecting" : "paused" });
    if (path) this.#keepOpen(path, this.#running.signal);
  }

  async #keepOpen(path: string, stop: AbortSignal): Promise<void> {
    for (let wait = FIRST_RETRY_MS; !stop.aborted; wait = Math.min(2 * wait, MAX_RETRY_MS)) {
      let ended: FeedState = { state: "lost" };
      try {
        await this.#read(path, stop, () => wait = FIRST_RETRY_MS);
      } catch (error) {
        if (error instanceof PosewireError && error.code !== "unreachable") {
          ended = { state: "refused", detail: error.message };
        }
      }
      if (stop.aborted) return;
      this.emit("connection", ended);
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }

  async #read(path: string, stop: AbortSignal, onData: () => void): Promise<void> {
    const response = await request(path, { signal: stop });
    const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
    const parser = createParser({ onEvent: ({ event = "message", data }) => this.emit(event, JSON.parse(data)) });
    this.emit("connection", { state: "open" });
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
      await hangUp();
    }
  }
}
