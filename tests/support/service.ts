// The real service and the real CLI, as processes. `await using service = await startService()` stops it afterwards.
import { fileURLToPath } from "node:url";

const MAIN = new URL("../../src/cli/main.ts", import.meta.url);
const CONFIG = fileURLToPath(new URL("../../deno.json", import.meta.url));

/** Deno's arguments for a script. The test run has set up `node_modules`, and checking it again would take 0.15 s. */
export const denoArgs = (
  script = MAIN,
): string[] => ["run", "-A", "--config", CONFIG, "--node-modules-dir=manual", fileURLToPath(script)];

/** Starts a script with all three streams piped. */
export function spawnScript(script: URL, args: string[], options: Deno.CommandOptions = {}): Deno.ChildProcess {
  return new Deno.Command(Deno.execPath(), {
    args: [...denoArgs(script), ...args],
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
    ...options,
    env: { NO_COLOR: "1", ...options.env },
  }).spawn();
}

/** Starts `posewire ...args`. */
export const spawnCli = (args: string[], options?: Deno.CommandOptions): Deno.ChildProcess =>
  spawnScript(MAIN, args, options);

export interface RunningService extends AsyncDisposable {
  /** Such as `http://127.0.0.1:40123`, with no slash at the end. */
  readonly url: string;
  readonly port: number;
  readonly data: string;
  /** All that it has written to stderr so far. */
  stderr(): string;
  /** For a signal that does not end it, such as SIGSTOP. */
  signal(name: Deno.Signal): void;
  /** Sends the signal and waits for the exit. The data folder stays, for a restart. */
  stop(signal?: Deno.Signal): Promise<Deno.CommandStatus>;
}

/**
 * Runs `posewire serve` on a free loopback port, or on `port`. Without `data` it gets a temporary folder, which is
 * removed on disposal.
 */
export async function startService(
  { args = [], data, port = 0 }: { args?: string[]; data?: string; port?: number } = {},
): Promise<RunningService> {
  const folder = data ?? await Deno.makeTempDir({ prefix: "posewire-" });
  const child = spawnCli(["serve", "--port", String(port), "--data", folder, ...args], {
    stdin: "null",
    stdout: "null",
  });
  const listening = Promise.withResolvers<string>();
  let stderr = "";
  const exited = (async () => {
    for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
      stderr += text;
      const url = /listening on (http:\/\/\S+:\d+)\s/.exec(stderr)?.[1];
      if (url) listening.resolve(url);
    }
    listening.reject(new Error(`The service did not start:\n${stderr}`));
    return await child.status;
  })();
  const stop = (signal: Deno.Signal = "SIGINT") => {
    try {
      child.kill(signal);
    } catch {
      // It has already exited.
    }
    return exited;
  };
  const dispose = async () => {
    await stop("SIGKILL");
    if (data === undefined) await Deno.remove(folder, { recursive: true });
  };
  const url = await listening.promise.catch((error) => dispose().then(() => Promise.reject(error)));
  return {
    url,
    port: Number(new URL(url).port),
    data: folder,
    stderr: () => stderr,
    signal: (name) => child.kill(name),
    stop,
    [Symbol.asyncDispose]: dispose,
  };
}

export interface FeedEvent {
  readonly event: string;
  readonly id?: string;
  // deno-lint-ignore no-explicit-any
  readonly data: any;
}

/** Reads a feed's response, only as fast as it is asked to. */
export class FeedReader implements AsyncDisposable {
  readonly #reader: ReadableStreamDefaultReader<Uint8Array>;
  readonly #decoder = new TextDecoder();
  #blocks: string[] = [];
  #rest = "";

  constructor(readonly response: Response) {
    if (response.status !== 200) throw new Error(`The feed answered ${response.status}.`);
    this.#reader = response.body!.getReader();
  }

  /** The next event, or the next with this name that passes `test`. Throws if the feed ends or `seconds` pass. */
  async next(name?: string, test: (data: FeedEvent["data"]) => boolean = () => true, seconds = 20): Promise<FeedEvent> {
    for (const deadline = performance.now() + seconds * 1000; performance.now() < deadline;) {
      const block = this.#blocks.shift();
      if (block === undefined) {
        // The status heartbeat bounds this wait.
        const { done, value } = await this.#reader.read();
        if (done) throw new Error("The feed ended.");
        this.#blocks = (this.#rest + this.#decoder.decode(value, { stream: true })).split("\n\n");
        this.#rest = this.#blocks.pop()!;
        continue;
      }
      const field = (key: string) => new RegExp(`^${key}: (.*)$`, "m").exec(block)?.[1];
      const event = { event: field("event")!, id: field("id"), data: JSON.parse(field("data")!) };
      if ((name === undefined || event.event === name) && test(event.data)) return event;
    }
    throw new Error(`No matching ${name ?? "event"} came within ${seconds} s.`);
  }

  close(): Promise<void> {
    return this.#reader.cancel().catch(() => {});
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

/** Opens a feed, such as `${service.url}/v1/stages/main/poses`. */
export async function openFeed(url: string, headers: HeadersInit = {}): Promise<FeedReader> {
  return new FeedReader(await fetch(url, { headers }));
}
