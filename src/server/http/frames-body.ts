import { type ReadChunk, readFrames, type ReadOptions } from "../../capture/read.ts";
import type { Warning } from "../../errors.ts";
import { frameDecoder } from "../../kernels/json-decoder.ts";
import { LIMITS } from "../limits.ts";
import { pacedIfPacked } from "./gzip-pacing.ts";

/** Reads all the frames of a body before any is used, so that a fault in the last one changes nothing. */
export async function readAllFrames(
  body: AsyncIterable<Uint8Array>,
  { keepClock }: Pick<ReadOptions, "keepClock"> = {},
): Promise<{ chunks: ReadChunk[]; warnings: Warning[] }> {
  const warnings: Warning[] = [];
  const onWarning = (code: string, message: string): void => void warnings.push({ code, message });
  const options = { keepClock, maxBytes: LIMITS.frameBytes, decoder: frameDecoder(), onWarning };
  return { chunks: await Array.fromAsync(readFrames(pacedIfPacked(body), options)), warnings };
}
