// What the tables of joint angles and of joint positions have in common.
import { percentEncoded } from "../text/percent.ts";

const FRAMES_PER_PIECE = 128;

/**
 * A spreadsheet would round a bare 17-digit id, and run one that starts with "=". With a prefix it is text, and with
 * all else escaped no delimiter can start a new cell inside it.
 */
export const personCell = (id: string): string => `id_${percentEncoded(id)}`;

/** Nothing comes before the first row, so a source that fails at once leaves no output. */
export async function* csvPieces<Frame>(
  heading: string,
  batches: AsyncIterable<readonly Frame[]> | Iterable<readonly Frame[]>,
  rowsOf: (frame: Frame) => string[],
): AsyncGenerator<string> {
  for await (const frames of batches) {
    for (let at = 0; at < frames.length; at += FRAMES_PER_PIECE) {
      const rows = frames.slice(at, at + FRAMES_PER_PIECE).flatMap(rowsOf);
      if (rows.length === 0) continue;
      yield heading + rows.join("");
      heading = "";
    }
  }
  if (heading) yield heading;
}
