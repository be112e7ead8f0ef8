// The service under soak, and the tally of what happened to it.
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { SERVICE_HEAP } from "../../bin/heap.js";

const MAIN = fileURLToPath(new URL("../../src/cli/main.ts", import.meta.url));
const TIMEOUT_MS = 20_000;
export const STAGE = "/v1/stages/main";

export interface SoakRun {
  readonly url: string;
  readonly data: string;
  readonly viewToken: string;
  /** Aborts when the time is up, or on the first error. */
  readonly signal: AbortSignal;
  readonly errors: readonly string[];
  readonly counts: Map<string, number>;
  count(what: string): void;
  fail(error: unknown): void;
  /** The answer's text. Rejects unless it is a success. */
  call(method: string, path: string, body?: unknown): Promise<string>;
  /** The sum over a metric's labels. */
  metric(name: string): Promise<number>;
  windDown(): void;
  close(): Promise<void>;
}

/** Seeded numbers between two bounds, so that each run makes the same choices. */
export function seededRandom(seed: number): (min: number, max: number) => number {
  let state = Math.imul(seed + 1, 0x9e3779b9);
  return (min, max) => {
    state = Math.imul(state, 1664525) + 1013904223 | 0;
    return min + (max - min) * (state >>> 0) / 2 ** 32;
  };
}

export async function startRun(): Promise<SoakRun> {
  const data = await Deno.makeTempDir({ prefix: "posewire-soak-" });
  const token = crypto.randomUUID(), viewToken = crypto.randomUUID();
  const child = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", SERVICE_HEAP, MAIN, "serve", "--port", "0", "--data", data, "--log-format", "json"],
    env: {
      POSEWIRE_HOST: "127.0.0.1",
      POSEWIRE_TOKEN: token,
      POSEWIRE_VIEW_TOKEN: viewToken,
      POSEWIRE_LOG_LEVEL: "info",
    },
    stderr: "piped",
  }).spawn();
  const errors: string[] = [], counts = new Map<string, number>(), over = new AbortController();
  const fail = (error: unknown): void => {
    errors.push(error instanceof Error ? error.stack! : String(error));
    over.abort();
  };

  const listening = Promise.withResolvers<string>();
  let isRunning = true, isClosing = false;
  const exited = (async () => {
    for await (const line of createInterface({ input: Readable.from(child.stderr) })) {
      const entry = line.startsWith("{") ? JSON.parse(line) : {};
      if (entry.event === "listening") listening.resolve(entry.url);
      if (entry.level !== "info" || entry.event === "refused") fail(`The service said: ${line}`);
    }
    isRunning = false;
    const { code } = await child.status;
    if (code !== 0 || !isClosing) fail(`The service exited with ${code}.`);
    listening.reject(new Error(errors.join("\n")));
  })();
  const url = await listening.promise;

  async function call(method: string, path: string, body?: unknown): Promise<string> {
    const headers = { authorization: `Bearer ${token}` }, signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(url + path, { method, headers, signal, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
    return text;
  }

  return {
    url,
    data,
    viewToken,
    signal: over.signal,
    errors,
    counts,
    fail,
    call,
    count: (what) => void counts.set(what, (counts.get(what) ?? 0) + 1),
    async metric(name): Promise<number> {
      const lines = [...(await call("GET", "/metrics")).matchAll(new RegExp(`^${name}(?:\\{.*\\})? (\\S+)$`, "gm"))];
      if (lines.length === 0) throw new Error(`/metrics has no ${name}.`);
      return lines.reduce((sum, [, value]) => sum + Number(value), 0);
    },
    windDown: () => over.abort(),
    async close(): Promise<void> {
      isClosing = true;
      if (isRunning) child.kill("SIGINT");
      await exited;
      await Deno.remove(data, { recursive: true });
    },
  };
}
