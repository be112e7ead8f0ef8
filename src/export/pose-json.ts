// The pose document as JSON text, in pieces: a long recording's is larger than a string can be.
import type { PoseHeader, PoseSummary } from "../retarget/document.ts";
import { toPoseFrame } from "../retarget/solved.ts";
import type { SolvedFrame } from "../retarget/solved.ts";

const FRAMES_PER_PIECE = 128;

/** Whatever makes the frames. Its header is read once the first batch is in, and its summary after the last. */
export interface PoseSource {
  readonly header: PoseHeader;
  readonly summary: PoseSummary;
}

/**
 * Yields the document with a line per frame. Nothing comes before the first batch, so a source that fails at once
 * leaves no output.
 */
export async function* writePoseJson(
  source: PoseSource,
  batches: AsyncIterable<readonly SolvedFrame[]> | Iterable<readonly SolvedFrame[]>,
): AsyncGenerator<string> {
  const opening = (): string => `${JSON.stringify(source.header).slice(0, -1)},"frames":[`;
  let started = false;
  for await (const frames of batches) {
    for (let at = 0; at < frames.length; at += FRAMES_PER_PIECE) {
      const lines = frames.slice(at, at + FRAMES_PER_PIECE).map((frame) => JSON.stringify(toPoseFrame(frame)));
      yield `${started ? "," : opening()}\n${lines.join(",\n")}`;
      started = true;
    }
  }
  yield `${started ? "" : opening()}\n],${JSON.stringify(source.summary).slice(1)}\n`;
}
