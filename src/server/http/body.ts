// Request bodies. They are read by their content, since curl's Content-Type calls everything a form.
import { PosewireError } from "../../errors.ts";
import { LIMITS, MEGABYTE } from "../limits.ts";
import type { Pieces } from "../pieces.ts";
import { isTiny, type Preparer } from "../prepare/preparer.ts";
import { HttpRefusal } from "./problem.ts";
import { sliceTimer, yieldToEventLoop } from "../time.ts";

/** Reading and solving this much takes a millisecond or two at most. Live stages may run between slices. */
const SLICE_BYTES = 256 * 1024;
const DISCARD_MS = 2000;

/** A buffer that the last request has finished with. A fresh one for each piece would cost more than decoding it. */
let spareBuffer: ArrayBuffer | undefined;

async function* readsOf(body: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  let reader: ReadableStreamBYOBReader, buffer = spareBuffer;
  try {
    reader = body.getReader({ mode: "byob" });
  } catch {
    // A body that has already arrived whole, or that came through no socket, is not a byte stream.
    return yield* body.values({ preventCancel: true });
  }
  spareBuffer = undefined;
  let hasEnded = false;
  try {
    while (true) {
      const { done, value } = await reader.read(
        new Uint8Array(buffer?.byteLength ? buffer : new ArrayBuffer(SLICE_BYTES)),
      );
      buffer = value?.buffer;
      hasEnded = done;
      if (done) return;
      yield value;
    }
  } finally {
    spareBuffer = buffer;
    // Only the rest of a refused body needs another reader, and letting go builds an error, stack and all.
    if (!hasEnded) reader.releaseLock();
  }
}

/** The `Content-Type` of a multipart body, which says where its parts begin. */
export const formTypeOf = ({ headers }: Request): string | undefined =>
  /^multipart\/.*/is.exec(headers.get("content-type") ?? "")?.[0];

/**
 * The body in slices, refused as soon as it is known to pass `limit` bytes. A slice may be overwritten once the next is
 * asked for, unless its buffer has been transferred.
 */
export async function* bodyBytes(
  request: Request,
  limit: number,
  remedy: string,
  takesForms = false,
): AsyncGenerator<Uint8Array> {
  const tooLarge = (): HttpRefusal =>
    new HttpRefusal(413, "body-too-large", `The body is over the limit of ${limit / MEGABYTE} MB: ${remedy}.`);
  const declared = Number(request.headers.get("content-length") ?? NaN);
  if (declared > limit) throw tooLarge();
  if (!takesForms && formTypeOf(request)) {
    const instead = "send the file itself as the body, as curl's --data-binary @FILE does";
    throw new HttpRefusal(415, "multipart-body", `The body is a multipart form: ${instead}.`);
  }
  const isDue = sliceTimer();
  let total = 0;
  try {
    // A live frame is read in one call: a stream would cost it more than solving does.
    const pieces = declared <= SLICE_BYTES ? [await request.bytes()] : request.body && readsOf(request.body);
    for await (const bytes of pieces ?? []) {
      if (total + bytes.length > limit) throw tooLarge();
      for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
        if (total > 0 && isDue()) await yieldToEventLoop();
        const slice = bytes.subarray(at, at + SLICE_BYTES);
        total += slice.length;
        yield slice;
      }
    }
  } catch (error) {
    if (error instanceof PosewireError) throw error;
    throw new PosewireError("incomplete-body", `The body broke off after ${total} bytes: send it again.`);
  }
}

export function bodyPieces(request: Request, limit: number, remedy: string): Promise<Pieces> {
  return Array.fromAsync(bodyBytes(request, limit, remedy), (slice) => new Uint8Array(slice));
}

export const unparsedJson = (request: Request): Promise<Pieces> => bodyPieces(request, LIMITS.jsonBytes, "send less");

/** For a route that takes only a few values. */
export async function jsonBody(request: Request, preparer: Preparer): Promise<unknown> {
  const body = await unparsedJson(request);
  return preparer.run("readSmallJson", body, isTiny(body));
}

/** Reads what is left of a refused body, for a while: a client that is cut off mid-upload never sees the reason. */
export async function discardBody(request: Request): Promise<void> {
  // curl sends this header with a large file and listens while it uploads, so it can be refused at once.
  if (request.headers.has("expect") && Number(request.headers.get("content-length")) > LIMITS.jsonBytes) return;
  if (!request.body || request.body.locked) return;
  const reader = request.body.getReader();
  const deadline = performance.now() + DISCARD_MS;
  const timer = setTimeout(() => reader.cancel().catch(() => {}), DISCARD_MS);
  try {
    while (performance.now() < deadline && !(await reader.read()).done);
  } catch {
    // The client has gone, and there is nobody left to tell.
  } finally {
    clearTimeout(timer);
  }
}
