import { existsSync } from "node:fs";
import { BODY_SLOTS } from "../../src/capture/frame.ts";
import { DATA, HEAVY_REQUESTS, HEAVY_STAGE, onPaths } from "./heavy-requests.ts";
import { play, playBeside, spread } from "./live-rows.ts";
import type { RowResult } from "./row.ts";
import { startPosewireOn } from "./servers.ts";

const RESTART = "a restart with 200 paths";

/** A round is from the start of the process until it answers, and its stored scene is compiled during the play. */
async function playAfterRestart(seconds: number): Promise<Record<string, number>> {
  const data = await Deno.makeTempDir({ prefix: "posewire-" });
  try {
    {
      await using first = await startPosewireOn(data);
      const stored = await fetch(`http://127.0.0.1:${first.port}${HEAVY_STAGE}`, {
        method: "PUT",
        body: onPaths(200) as BodyInit,
      });
      if (!stored.ok) throw new Error(await stored.text());
      await stored.body!.cancel();
    }
    const began = performance.now();
    await using server = await startPosewireOn(data);
    const answered = performance.now() - began, played = await play(server, { seconds, people: BODY_SLOTS });
    return { ...spread(played), "round ms": answered, "peak MB": await server.peakMegabytes() };
  } finally {
    await Deno.remove(data, { recursive: true });
  }
}

/** `HEAVY` in the environment picks the kinds that have that text in their names. */
export async function heavyRow(seconds: number): Promise<RowResult> {
  const figures: Record<string, Record<string, number>> = {};
  for (const kind of [...Object.keys(HEAVY_REQUESTS), RESTART]) {
    if (!kind.includes(Deno.env.get("HEAVY") ?? "") || kind.startsWith("real") && !existsSync(DATA)) continue;
    figures[kind] = await (kind === RESTART ? playAfterRestart(seconds) : playBeside(["heavy.ts", kind], seconds));
  }
  return {
    title: `POST to pose event, ${BODY_SLOTS} people, while heavy requests come back to back`,
    figures,
    checks: Object.entries(figures).map(([kind, { "p99 ms": value }]) => ({
      name: `p99 beside ${kind}`,
      value,
      unit: " ms",
      most: 15,
    })),
  };
}
