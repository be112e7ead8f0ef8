import { option, type Warn } from "../errors.ts";
import { SAME_SECONDS } from "../math/time.ts";

/**
 * The frames from one moment to another, in seconds. They are cut after solving, so they are solved as in the whole
 * recording. `tally` counts every frame, kept or not.
 */
export async function* trimmed<Frame extends { readonly time: number }>(
  batches: AsyncIterable<readonly Frame[]> | Iterable<readonly Frame[]>,
  [from, to]: readonly [number, number],
  warn: Warn,
  tally: { frames: number } = { frames: 0 },
): AsyncGenerator<readonly Frame[]> {
  let last: number | undefined, kept = 0;
  for await (const frames of batches) {
    const inside = frames.filter(({ time }) => time >= from - SAME_SECONDS && time <= to + SAME_SECONDS);
    last = frames.at(-1)?.time ?? last;
    kept += inside.length;
    tally.frames += frames.length;
    yield inside;
  }
  if (kept === 0 && last !== undefined) {
    const options = `${option("from")} and ${option("to")}`;
    warn("empty-range", `The options ${options} leave no frame: the last one is at ${+last.toFixed(3)} s.`);
  }
}
