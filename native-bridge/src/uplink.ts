// Gets the newest frame to the service. One request is under way at a time and one frame waits, so a slow network
// costs frames, never latency or memory.
import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers";
import { setTimeout as sleep } from "node:timers/promises";
import { chunkToBinary } from "../../src/capture/binary/write.ts";
import { chunkFromFrames } from "../../src/capture/read.ts";
import { PosewireError } from "../../src/errors.ts";
import type { Failure, ServiceConnection } from "./connection.ts";

const HEARTBEAT = "[]";
const HEARTBEAT_MS = 1000;
/** A frame that has waited this long is stale, and is dropped. */
const STALE_MS = 250;
const FIRST_RETRY_MS = 100;
const MAX_RETRY_MS = 2000;

export class BridgeUplink {
  readonly #connection: ServiceConnection;
  readonly #log: (message: string) => void;
  readonly #format: "binary" | "json";
  /** Tells the service that this run's clock and sequence have nothing to do with an earlier run's. */
  readonly #source = randomUUID();
  /** The kinds of failure that have been logged: of the link since it last worked, and of frames ever. */
  readonly #logged = { link: new Set<string>(), frames: new Set<string>() };
  #waiting: { frame: object; time: number; sequence: number; since: number } | undefined;
  #sequence = 0;
  #delivered = 0;
  #isUp = false;
  #isFinishing = false;
  #wake = (): void => {};
  #onUp = (): void => {};
  #ended: Promise<void> | undefined;

  /** As `json`, frames go as they are, for the service to read. */
  constructor(connection: ServiceConnection, log: (message: string) => void, format: "binary" | "json") {
    this.#format = format;
    this.#connection = connection;
    this.#log = log;
  }

  /** Starts sending, and resolves when the service first answers. */
  start(): Promise<void> {
    this.#ended = this.#run();
    return new Promise((resolve) => this.#onUp = resolve);
  }

  /** Stamps a frame and returns: nothing is encoded or sent on the caller's stack. `time` is in seconds. */
  offer(frame: object, time: number): void {
    this.#waiting = { frame, time, sequence: this.#sequence++, since: performance.now() };
    this.#wake();
  }

  /** Sends the frame that is waiting, if the service is there, and stops. */
  async finish(): Promise<{ offered: number; delivered: number }> {
    this.#isFinishing = true;
    this.#wake();
    await this.#ended;
    return { offered: this.#sequence, delivered: this.#delivered };
  }

  async #run(): Promise<void> {
    let retryMs = FIRST_RETRY_MS;
    while (!this.#isFinishing || (this.#isUp && this.#waiting)) {
      // Only heartbeats try a link that is down. So a refusal of a frame is never about the stage or the token.
      const frame = this.#isUp ? this.#takeFrame() : undefined;
      const failure = await this.#connection.post(frame ?? HEARTBEAT);
      if (failure && !(frame && failure.aboutBody)) {
        this.#isUp = false;
        this.#logOnce(this.#logged.link, failure, "Trying again.");
        await sleep(retryMs);
        retryMs = Math.min(2 * retryMs, MAX_RETRY_MS);
        continue;
      }
      if (failure) this.#logOnce(this.#logged.frames, failure, "Such frames are skipped.");
      else if (frame) this.#delivered++;
      if (!this.#isUp) this.#markUp();
      retryMs = FIRST_RETRY_MS;
      await this.#nextFrameOrHeartbeat();
    }
  }

  #takeFrame(): string | Uint8Array | undefined {
    const waiting = this.#waiting;
    this.#waiting = undefined;
    if (!waiting || performance.now() - waiting.since > STALE_MS) return undefined;
    const { frame, time, sequence } = waiting;
    const stamped = { ...frame, time: Math.round(time * 1e6) / 1e6, sequence, source: this.#source };
    if (this.#format === "json") return JSON.stringify(stamped);
    // The reader's warnings differ only in their numbers from frame to frame.
    const onWarning = (_code: string, message: string): void =>
      this.#logOnce(this.#logged.frames, { kind: message.replace(/\d+|\(\w+\)|".*"/g, ""), message }, "Carrying on.");
    try {
      return chunkToBinary(chunkFromFrames(stamped, { keepClock: true, onWarning }));
    } catch (error) {
      if (!(error instanceof PosewireError)) throw error;
      const message = `The sensor gave a frame that cannot be read: ${error.message}`;
      this.#logOnce(this.#logged.frames, { kind: error.code, message }, "Such frames are skipped.");
      return undefined;
    }
  }

  #nextFrameOrHeartbeat(): Promise<void> | undefined {
    if (this.#waiting || this.#isFinishing) return;
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, HEARTBEAT_MS);
      this.#wake = (): void => {
        this.#wake = (): void => {};
        clearTimeout(timer);
        // Not a microtask: the addon would run that before it lets go of the reader's lock.
        setImmediate(resolve);
      };
    });
  }

  #markUp(): void {
    this.#isUp = true;
    this.#logged.link.clear();
    this.#log(`Connected to ${this.#connection.endpoint}.`);
    this.#onUp();
  }

  #logOnce(logged: Set<string>, { kind, message }: Failure, next: string): void {
    if (!logged.has(kind)) this.#log(`${message} ${next}`);
    logged.add(kind);
  }
}
