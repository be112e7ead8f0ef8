// The pose document as JSON, in pieces: a long recording's is larger than a string can be.
import type { PoseHeader } from "../retarget/document.ts";
import { framesToJson } from "../retarget/frame-json.ts";
import type { Batches, PoseSource } from "./writer.ts";

const FRAMES_PER_PIECE = 96;

const skeletonTexts = new WeakMap<PoseHeader["skeleton"], string>();

/** A skeleton takes as long to print as dozens of poses do, and is the same object from one request to the next. */
export function headerJson(header: PoseHeader): string {
  const { skeleton } = header, text = skeletonTexts.get(skeleton) ?? JSON.stringify(skeleton);
  skeletonTexts.set(skeleton, text);
  // Quotes inside a string are escaped, so only the key itself can match.
  return JSON.stringify({ ...header, skeleton: 0 }).replace('"skeleton":0', () => `"skeleton":${text}`);
}

/**
 * Yields the document with a line per frame. Nothing comes before the first batch, so a source that fails at once
 * leaves no output.
 */
export async function* writePoseJson(source: PoseSource, batches: Batches): AsyncGenerator<Uint8Array> {
  const opening = (): string => `${headerJson(source.header).slice(0, -1)},"frames":[`;
  let started = false;
  for await (const frames of batches) {
    for (let at = 0; at < frames.length; at += FRAMES_PER_PIECE) {
      const before = `${started ? "," : opening()}\n`;
      yield framesToJson(frames.slice(at, at + FRAMES_PER_PIECE), { before, between: ",\n" });
      started = true;
    }
  }
  yield new TextEncoder().encode(`${started ? "" : opening()}\n],${JSON.stringify(source.summary).slice(1)}\n`);
}

/** Yields the document as JSON Lines: the header as soon as the first batch is in, a line per frame, then the summary. */
export async function* writePoseLines(source: PoseSource, batches: Batches): AsyncGenerator<Uint8Array> {
  const line = (json: string): Uint8Array => new TextEncoder().encode(`${json}\n`);
  let started = false;
  for await (const frames of batches) {
    if (!started) yield line(headerJson(source.header));
    started = true;
    for (let at = 0; at < frames.length; at += FRAMES_PER_PIECE) {
      yield framesToJson(frames.slice(at, at + FRAMES_PER_PIECE), { between: "\n", after: "\n" });
    }
  }
  if (!started) yield line(headerJson(source.header));
  yield line(JSON.stringify(source.summary));
}
