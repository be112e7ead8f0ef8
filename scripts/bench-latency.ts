// From the start of a POST to the arrival of its pose event, with six simulated people at 30 Hz, over loopback.
//
//   deno task bench:latency [--seconds 30] [--json]
//
// The service is a process of its own. A bare server that only reads each body and sends an event of the same size is
// measured in the same way, between the frames, which shows how much of the figure is HTTP and the machine.
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { BODY_SLOTS, SENSOR_RATE } from "../src/capture/frame.ts";
import { simulate } from "../src/capture/simulator.ts";

const WARM_UP_FRAMES = 150;
const DISTINCT_FRAMES = 300;
const MAIN = fileURLToPath(new URL("../src/cli/main.ts", import.meta.url));

const { values: flags } = parseArgs({
  options: { seconds: { type: "string", default: "30" }, json: { type: "boolean" }, bare: { type: "string" } },
});

function serveBare(eventBytes: number): void {
  const event = new TextEncoder().encode(`event: pose\ndata: "${"0".repeat(eventBytes)}"\n\n`);
  let viewer: ReadableStreamDefaultController<Uint8Array>;
  const onListen = ({ port }: Deno.NetAddr): void => console.error(`listening on http://127.0.0.1:${port}`);
  Deno.serve({ hostname: "127.0.0.1", port: 0, onListen }, async (request) => {
    if (request.method === "GET") {
      return new Response(new ReadableStream({ start: (opened) => void (viewer = opened) }));
    }
    await request.bytes();
    viewer.enqueue(event);
    return Response.json({});
  });
}

interface Target extends AsyncDisposable {
  /** Posts a frame and waits for its event. */
  trip(body: Uint8Array<ArrayBuffer>): Promise<{ milliseconds: number; data: string }>;
}

async function start(args: string[]): Promise<Target> {
  const child = new Deno.Command(Deno.execPath(), { args: ["run", "-A", ...args], stderr: "piped" }).spawn();
  const said = child.stderr.pipeThrough(new TextDecoderStream());
  let text = "", url: string | undefined;
  for await (const more of said.values({ preventCancel: true })) {
    if ((url = /listening on (\S+)\s/.exec(text += more)?.[1])) break;
  }
  if (!url) throw new Error(`The server did not start:\n${text}`);
  const feed = await fetch(`${url}/v1/stages/main/poses`);
  const events = feed.body!.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  return {
    async trip(body) {
      const sentAt = performance.now();
      const answer = fetch(`${url}/v1/stages/main/frames`, { method: "POST", body }).then(async (response) => {
        const text = await response.text();
        if (!response.ok) throw new Error(`A frame was refused: ${text}`);
      });
      while (true) {
        const { value } = await events.read(), milliseconds = performance.now() - sentAt;
        if (!value) throw new Error("The feed ended.");
        // After a pause of the machine, the stage says that nobody is there. That is not this frame's event.
        if (value.event !== "pose" || value.data.includes('"poses":[]')) continue;
        await answer;
        return { milliseconds, data: value.data };
      }
    },
    async [Symbol.asyncDispose]() {
      await events.cancel();
      child.kill();
      await child.status;
    },
  };
}

function percentiles(samples: readonly number[]): Record<string, number> {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (share: number): number => Number(sorted[Math.ceil(share * sorted.length) - 1].toFixed(2));
  return { p50: at(0.5), p90: at(0.9), p99: at(0.99), max: at(1) };
}

async function measure(frames: number): Promise<void> {
  // Turned to text beforehand, with every field that kinect2 gives, so that the sender leaves no garbage to collect.
  const encoder = new TextEncoder();
  const tails = [...simulate({ people: BODY_SLOTS, noise: 1, duration: DISTINCT_FRAMES / SENSOR_RATE })]
    .map(({ time: _, ...frame }) => encoder.encode(JSON.stringify(frame).slice(1)));
  const buffer = new Uint8Array(2 * tails[0].length);
  const bodyOf = (i: number): Uint8Array<ArrayBuffer> => {
    const { written } = encoder.encodeInto(`{"source":"bench","sequence":${i},"time":${i / SENSOR_RATE},`, buffer);
    // There and back, so that nobody jumps when the frames run out.
    const turn = i % (2 * tails.length), tail = tails[Math.min(turn, 2 * tails.length - 1 - turn)];
    buffer.set(tail, written);
    return buffer.subarray(0, written + tail.length);
  };

  const data = await Deno.makeTempDir({ prefix: "posewire-" });
  await using _cleanUp = { [Symbol.asyncDispose]: () => Deno.remove(data, { recursive: true }) };
  await using service = await start([MAIN, "serve", "--port", "0", "--data", data]);
  const eventBytes = (await service.trip(bodyOf(0))).data.length;
  await using bare = await start([fileURLToPath(import.meta.url), "--bare", String(eventBytes)]);

  const samples = { posewire: [] as number[], bare: [] as number[] }, began = performance.now();
  const until = (frame: number): Promise<void> =>
    new Promise((resolve) => setTimeout(resolve, Math.max(0, began + 1000 * frame / SENSOR_RATE - performance.now())));
  for (let i = 1; i <= WARM_UP_FRAMES + frames; i++) {
    await until(i);
    const ours = await service.trip(bodyOf(i));
    await until(i + 0.5);
    const least = await bare.trip(bodyOf(i));
    if (i <= WARM_UP_FRAMES) continue;
    if (JSON.parse(ours.data).poses.length !== BODY_SLOTS) throw new Error(`Frame ${i} did not pose everyone.`);
    samples.posewire.push(ours.milliseconds);
    samples.bare.push(least.milliseconds);
  }

  const milliseconds = { posewire: percentiles(samples.posewire), bare: percentiles(samples.bare) };
  const setUp = { people: BODY_SLOTS, rate: SENSOR_RATE, frames, bodyBytes: bodyOf(0).length, eventBytes };
  if (flags.json) return console.log(JSON.stringify({ ...setUp, milliseconds }));
  console.log(`POST to pose event in ms: ${frames} frames of ${BODY_SLOTS} simulated people at ${SENSOR_RATE} Hz`);
  console.log(`(${setUp.bodyBytes} bytes in, ${eventBytes} out, after ${WARM_UP_FRAMES} frames of warm-up)`);
  console.table(milliseconds);
}

const frames = Math.round(Number(flags.seconds) * SENSOR_RATE);
if (flags.bare) serveBare(Number(flags.bare));
else if (frames >= 1) await measure(frames);
else throw new Error(`--seconds is "${flags.seconds}": give a positive number.`);
