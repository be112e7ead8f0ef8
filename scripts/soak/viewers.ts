// The clients that watch, with the view token in their URLs, and check all that they are sent.
import assert from "node:assert/strict";
import { createParser } from "eventsource-parser";
import type { RigDescription } from "../../src/retarget/document.ts";
import { sleep } from "../../src/server/time.ts";
import type { Cast, StageFrame } from "../../src/stage/protocol.ts";
import { seededRandom, type SoakRun, STAGE } from "./run.ts";

interface Visit {
  readonly query: string;
  /** Milliseconds for which it reads nothing at first, and for which it then reads. */
  readonly stall: number;
  readonly watch: number;
}

/** A status comes every second. */
const SILENCE_MS = 15_000;

function checker(run: SoakRun): (bytes: Uint8Array) => void {
  const decoder = new TextDecoder();
  let cast: Cast | undefined, time = -Infinity;
  const parser = createParser({
    onEvent({ event, data }): void {
      if (event === "cast") cast = JSON.parse(data);
      assert.ok(cast, `A ${event} came before the cast.`);
      if (event !== "pose") return;
      const frame: StageFrame = JSON.parse(data);
      assert.ok(frame.time >= time, `Time went from ${time} back to ${frame.time}.`);
      time = frame.time;
      for (const { rig, hips, rotations } of frame.poses) {
        const { animated }: RigDescription = rig === undefined ? cast : cast.rigs![rig];
        assert.equal(rotations.length, 4 * animated.length, "A pose does not fit its cast.");
        assert.ok(hips.every(Number.isFinite) && rotations.every(Number.isFinite), "A pose is not finite.");
      }
      run.count("pose events checked");
    },
  });
  return (bytes) => parser.feed(decoder.decode(bytes, { stream: true }));
}

async function visit(run: SoakRun, { query, stall, watch }: Visit): Promise<void> {
  const response = await fetch(`${run.url}${STAGE}/poses?token=${run.viewToken}&${query}`);
  assert.equal(response.status, 200);
  const reader = response.body!.getReader(), check = checker(run);
  await sleep(stall, run.signal);
  for (const end = performance.now() + watch; performance.now() < end && !run.signal.aborted;) {
    const watchdog = setTimeout(() => reader.cancel(), SILENCE_MS);
    const { value } = await reader.read().finally(() => clearTimeout(watchdog));
    assert.ok(value, "A feed ended or fell silent.");
    check(value);
  }
  await reader.cancel();
}

export function watchThroughout(run: SoakRun): Promise<void> {
  return visit(run, { query: "", stall: 0, watch: Infinity });
}

export async function comeAndGo(run: SoakRun, seed: number): Promise<void> {
  const random = seededRandom(seed);
  while (!run.signal.aborted) {
    await sleep(random(0, 1500), run.signal);
    // A stall has to outlast the megabytes that the operating system buffers. Half of them never read again.
    const stall = random(15_000, 40_000), kind = random(0, 1);
    const [what, how]: [string, Visit] = kind < 0.06
      ? ["viewers stalled, then dropped", { query: "skeleton=true", stall, watch: 0 }]
      : kind < 0.12
      ? ["viewers stalled, then caught up", { query: "skeleton=true", stall, watch: 3000 }]
      : ["viewers joined and left", { query: kind < 0.7 ? "fps=5" : "", stall: 0, watch: random(0, 5000) }];
    await visit(run, how);
    run.count(what);
  }
}
