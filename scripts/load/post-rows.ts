// POST /v1/retarget: from the first byte sent to the last byte received.
import assert from "node:assert/strict";
import { BINARY_TYPES } from "../../src/capture/binary/records.ts";
import { posesFromBinary } from "../../src/export/pose-binary-read.ts";
import type { PoseDocument } from "../../src/retarget/document.ts";
import { Client, post } from "./client.ts";
import { asBinary, asJson, framesOf } from "./frames.ts";
import { type Check, median, percentile, type RowResult, timeInterleaved } from "./row.ts";
import { startBare, startBaseline, startPosewire } from "./servers.ts";

const FRAMES = 400;
const PATH = "/v1/retarget", JSON_HEADERS = { "content-type": "application/json" };
/** Ten times the work may cost this many times as much. */
const MAX_GROWTH = 11;

const parse = (bytes: Uint8Array): PoseDocument => JSON.parse(new TextDecoder().decode(bytes));

function checkAnswer({ frames }: PoseDocument, count: number, people: number): void {
  assert.equal(frames.length, count);
  assert.ok(frames.every(({ poses }) => poses.length === people && poses[0].rotations.every(Number.isFinite)));
  assert.notDeepEqual(frames[0].poses[0].rotations, frames[count >> 1].poses[0].rotations);
}

export async function postRow(seconds: number): Promise<RowResult> {
  const frames = framesOf(FRAMES), text = JSON.stringify(frames), json = asJson(frames), binary = asBinary(frames);
  await using posewire = await startPosewire(), baseline = await startBaseline(), bare = await startBare();
  using ours = await Client.open(posewire.port), theirs = await Client.open(baseline.port);
  using toBare = await Client.open(bare.port);
  const inJson = post(PATH, json, JSON_HEADERS);
  const inBinary = post(PATH, binary, { "content-type": BINARY_TYPES.frames, accept: BINARY_TYPES.poses });

  const answers = { json: (await ours.send(inJson)).slice(), binary: (await ours.send(inBinary)).slice() };
  const theirAnswer = await theirs.send(inJson);
  for (const answer of [answers.json, theirAnswer]) checkAnswer(parse(answer), FRAMES, 1);
  assert.deepEqual(posesFromBinary(answers.binary), parse(answers.json));
  const bareJson = post(`${PATH}?bytes=${answers.json.length}`, json);
  const bareBinary = post(`${PATH}?bytes=${answers.binary.length}`, binary);

  const samples = await timeInterleaved({
    "baseline": () => theirs.send(inJson),
    "JSON.parse": () => JSON.parse(text),
    "Posewire, JSON": () => ours.send(inJson),
    "Posewire, binary": () => ours.send(inBinary),
    "HTTP alone, JSON": () => toBare.send(bareJson),
    "HTTP alone, binary": () => toBare.send(bareBinary),
  }, seconds);
  type Name = keyof typeof samples;
  const ratio = (slow: Name, fast: Name, share = 0.5): number =>
    percentile(samples[slow], share) / percentile(samples[fast], share);
  const kilobytes = (...lists: Uint8Array[]): string =>
    lists.map(({ length }) => Math.round(length / 1000)).join(" → ");
  return {
    title: `POST of ${FRAMES} frames (kB: JSON ${kilobytes(json, answers.json)}, ` +
      `binary ${kilobytes(binary, answers.binary)}, baseline ${kilobytes(json, theirAnswer)})`,
    figures: Object.fromEntries(
      Object.entries(samples).map(([name, times]) => {
        return [name, { "p10 ms": percentile(times, 0.1), "p50 ms": median(times), "p90 ms": percentile(times, 0.9) }];
      }),
    ),
    checks: [
      { name: "JSON, against JSON.parse", value: ratio("JSON.parse", "Posewire, JSON"), unit: "×", least: 1.6 },
      { name: "the same at p10", value: ratio("JSON.parse", "Posewire, JSON", 0.1), unit: "×", least: 1.6 },
      { name: "JSON, against the baseline", value: ratio("baseline", "Posewire, JSON"), unit: "×", least: 3 },
      { name: "binary, against the baseline", value: ratio("baseline", "Posewire, binary"), unit: "×", least: 15 },
    ],
  };
}

/** Each size has a service of its own, so that each has its own peak of memory. Both sizes run in a worker. */
export async function framesRow(seconds: number): Promise<RowResult> {
  const [few, many] = [1000, 10_000].map((count) => post(PATH, asJson(framesOf(count)), JSON_HEADERS));
  await using small = await startPosewire(), large = await startPosewire();
  using toSmall = await Client.open(small.port), toLarge = await Client.open(large.port);
  checkAnswer(parse(await toLarge.send(many)), 10_000, 1);
  const samples = await timeInterleaved({ few: () => toSmall.send(few), many: () => toLarge.send(many) }, seconds);
  const before = { "p50 ms": median(samples.few), "peak MB": await small.peakMegabytes() };
  const after = { "p50 ms": median(samples.many), "peak MB": await large.peakMegabytes() };
  return {
    title: "Ten times the frames in a POST",
    figures: { "1,000 frames": before, "10,000 frames": after },
    checks: growth(before, after),
  };
}

type Cost = Readonly<Record<"p50 ms" | "peak MB", number>>;

export const growth = (before: Cost, after: Cost): Check[] => [
  { name: "time", value: after["p50 ms"] / before["p50 ms"], unit: "×", most: MAX_GROWTH },
  { name: "memory", value: after["peak MB"] / before["peak MB"], unit: "×", most: MAX_GROWTH },
];
