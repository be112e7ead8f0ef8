import { option } from "../errors.ts";

/** Files round their times to the millisecond or better, so a frame this near a cut is on it. */
export const SAME_SECONDS = 0.0005;

/** The frames from one moment to another. They are cut after solving, so they are solved as in the whole recording. */
export async function* trimmed<Frame extends { readonly time: number }>(
  batches: AsyncIterable<readonly Frame[]> | Iterable<readonly Frame[]>,
  [from, to]: readonly [number, number],
  warn: (code: string, message: string) => void,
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
