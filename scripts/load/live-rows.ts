// Live stages at the sensor's rate: from the start of a frame's POST to the arrival of its pose event.
import { setTimeout as sleep } from "node:timers/promises";
import { BODY_SLOTS, SENSOR_RATE } from "../../src/capture/frame.ts";
import { Client, post, Viewer } from "./client.ts";
import { asBinary, asJson, framesOf } from "./frames.ts";
import { growth } from "./post-rows.ts";
import { median, percentile, type RowResult } from "./row.ts";
import { type Server, spawn, startBare, startPosewire } from "./servers.ts";

const WARM_UP_FRAMES = 90;

interface Load {
  readonly seconds: number;
  readonly people: number;
  /** Each gets every frame at the same moment, from a sender of its own. */
  readonly stages?: number;
  /** Of each stage. */
  readonly viewers?: number;
  readonly encode?: typeof asJson;
  /** For the bare server: how long an event is. */
  readonly eventBytes?: number;
  /** Runs when the requests are ready, before the first is sent. */
  readonly before?: () => Promise<unknown>;
  /** The frames are played again and again until this holds. */
  readonly until?: () => boolean;
}

interface Played {
  /** Milliseconds, for every pose at every viewer. */
  readonly latencies: number[];
  /** For every frame: until the last viewer had it. */
  readonly rounds: number[];
  /** Poses that never came. They also make the viewer's later ones count as late. */
  readonly missed: number;
  readonly eventBytes: number;
}

export async function play({ port }: Server, load: Load): Promise<Played> {
  const { seconds, people, stages = 1, viewers: each = 1, encode = asJson, eventBytes } = load;
  const frames = framesOf(WARM_UP_FRAMES + Math.ceil(seconds * SENSOR_RATE), people);
  const bodyAt = (sequence: number): Uint8Array =>
    encode({ ...frames[sequence % frames.length], time: sequence / SENSOR_RATE, sequence, source: "bench" });
  const bodies = frames.map((_, sequence) => bodyAt(sequence));
  using open = new DisposableStack();
  const viewers: Viewer[] = [], senders: { client: Client; url: string; requests: Uint8Array[] }[] = [];
  for (let stage = 0; stage < stages; stage++) {
    const path = `/v1/stages/load-${stage}`, query = eventBytes ? `?bytes=${eventBytes}` : "";
    for (let i = 0; i < each; i++) viewers.push(open.use(await Viewer.open(port, `${path}/poses`)));
    const url = `${path}/frames${query}`, requests = bodies.map((body) => post(url, body));
    senders.push({ client: open.use(await Client.open(port)), url, requests });
  }

  await load.before?.();
  const sentAt: number[] = [], began = performance.now();
  for (let frame = 0; frame < bodies.length || load.until?.() === false; frame++) {
    const due = began + 1000 * frame / SENSOR_RATE, wait = due - performance.now();
    if (wait > 0) await sleep(wait);
    // A frame that the last one has held up has been waiting since it was due.
    sentAt.push(wait > 0 ? performance.now() : due);
    await Promise.all(
      senders.map(({ client, url, requests }) => client.send(requests[frame] ?? post(url, bodyAt(frame)))),
    );
  }
  const missing = (): number => viewers.reduce((sum, { arrivals }) => sum + sentAt.length - arrivals.length, 0);
  for (let tries = 0; missing() > 0 && tries < 20; tries++) await sleep(100);

  const byFrame = sentAt.map((at, frame) => viewers.map(({ arrivals }) => (arrivals[frame] ?? Infinity) - at))
    .slice(WARM_UP_FRAMES);
  return {
    latencies: byFrame.flat(),
    rounds: byFrame.map((latencies) => Math.max(...latencies)),
    missed: missing(),
    eventBytes: Math.round(viewers[0].bytes / sentAt.length),
  };
}

export const spread = ({ latencies }: Played): Record<"p50 ms" | "p99 ms" | "max ms", number> => ({
  "p50 ms": median(latencies),
  "p99 ms": percentile(latencies, 0.99),
  "max ms": percentile(latencies, 1),
});

async function playOn(start: () => Promise<Server>, load: Load): Promise<Played & { peak: number }> {
  await using server = await start();
  return { ...await play(server, load), peak: start === startBare ? NaN : await server.peakMegabytes() };
}

export async function liveRow(seconds: number): Promise<RowResult> {
  const load = { seconds, people: BODY_SLOTS };
  const json = await playOn(startPosewire, load), binary = await playOn(startPosewire, { ...load, encode: asBinary });
  const bare = await playOn(startBare, { ...load, eventBytes: json.eventBytes });
  return {
    title: `POST to pose event, ${BODY_SLOTS} people at ${SENSOR_RATE} Hz`,
    figures: { "Posewire, JSON": spread(json), "Posewire, binary": spread(binary), "HTTP alone, JSON": spread(bare) },
    checks: [
      { name: "p99 in JSON", value: spread(json)["p99 ms"], unit: " ms", most: 5 },
      { name: "p99 in binary", value: spread(binary)["p99 ms"], unit: " ms", most: 5 },
    ],
  };
}

/** `script` gets the server's port before its other arguments. It prints a line once under way, and each round's seconds. */
export async function playBeside(
  [script, ...args]: readonly string[],
  seconds: number,
  ...flags: string[]
): Promise<Record<string, number>> {
  await using server = await startPosewire(...flags);
  const sender = spawn(script, [String(server.port), ...args], { stdout: "piped" });
  const first = Promise.withResolvers<void>();
  let printed = "", hasEnded = false;
  const ended = (async () => {
    for await (const text of sender.stdout.pipeThrough(new TextDecoderStream())) first.resolve(void (printed += text));
    first.resolve(void (hasEnded = true));
  })();
  const rounds = (): number[] => printed.trim().split("\n").map(Number).filter(isFinite);
  try {
    const before = (): Promise<void> => first.promise, until = (): boolean => hasEnded || rounds().length > 0;
    const played = await play(server, { seconds, people: BODY_SLOTS, before, until });
    if (hasEnded) throw new Error("The other requests stopped before the measurement did.");
    return { ...spread(played), "round ms": 1000 * median(rounds()), "peak MB": await server.peakMegabytes() };
  } finally {
    if (!hasEnded) sender.kill();
    await Promise.all([ended, sender.status]);
  }
}

export async function batchRow(seconds: number): Promise<RowResult> {
  const pooled = await playBeside(["batches.ts"], seconds),
    inline = await playBeside(["batches.ts"], seconds, "--workers", "0");
  return {
    title: `POST to pose event, ${BODY_SLOTS} people, while 100 MB batches run back to back`,
    figures: { "Posewire": pooled, "with --workers 0": inline },
    checks: [{ name: "p99", value: pooled["p99 ms"], unit: " ms", most: 15 }],
  };
}

const costOf = ({ rounds, peak }: Played & { peak: number }): Record<"p50 ms" | "peak MB", number> => ({
  "p50 ms": median(rounds),
  "peak MB": peak,
});

export async function viewersRow(seconds: number): Promise<RowResult> {
  const load = { seconds, people: 1, viewers: 1000 };
  const many = await playOn(startPosewire, load), few = await playOn(startPosewire, { ...load, viewers: 100 });
  const bare = await playOn(startBare, { ...load, eventBytes: many.eventBytes });
  const figuresOf = (played: typeof many): Record<string, number> => {
    return { ...spread(played), "p50 ms to the last": median(played.rounds), "peak MB": played.peak };
  };
  return {
    title: `Viewers of one person at ${SENSOR_RATE} Hz`,
    figures: { "1,000 viewers": figuresOf(many), "100 viewers": figuresOf(few), "HTTP alone, 1,000": figuresOf(bare) },
    checks: [
      { name: "poses missed", value: many.missed, unit: "", most: 0 },
      { name: "p99", value: spread(many)["p99 ms"], unit: " ms", most: 50 },
      { name: "peak memory", value: many.peak, unit: " MB", most: 300 },
      ...growth(costOf(few), costOf(many)).map((check) => ({ ...check, name: `${check.name}, against 100 viewers` })),
    ],
  };
}

/** A sensor sees six people at most, so sixty are ten stages. */
export async function peopleRow(seconds: number): Promise<RowResult> {
  const load = { seconds, people: BODY_SLOTS, encode: asBinary };
  const few = costOf(await playOn(startPosewire, load));
  const many = costOf(await playOn(startPosewire, { ...load, stages: 10 }));
  return {
    title: "Ten times the people, live: from the POSTs of one moment to its last pose event",
    figures: { "6 people": few, "60 people": many },
    checks: growth(few, many),
  };
}
