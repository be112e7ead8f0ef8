// The parts of an answer as an HTTP response, taken no faster than the client reads.
import { PosewireError } from "../../errors.ts";
import { joinBytes } from "../../text/bytes.ts";
import { LIMITS } from "../limits.ts";
import { problemResponse } from "../http/problem.ts";
import type { Tally } from "../../export/export.ts";
import type { AnswerPart } from "./task.ts";

export interface AnswerHooks {
  onTally(tally: Tally): void;
  /** A fault that came after the status had gone out. The body ends when this resolves. */
  onLateFault(error: unknown): Promise<void>;
}

/** A stream costs more than a copy of this much. */
const JOINED_BYTES = 1 << 20;
/** A Response copies its bytes at once, so all answers can be joined in one place and leave less to collect. */
const joined = new Uint8Array(JOINED_BYTES);

export async function answerResponse(parts: AsyncIterableIterator<AnswerPart>, hooks: AnswerHooks): Promise<Response> {
  const { headers } = (await parts.next()).value as { headers: Record<string, string> };
  const nextPiece = async (): Promise<Uint8Array | undefined> => {
    const { done, value } = await parts.next();
    if (done || value instanceof Uint8Array) return value;
    if ("tally" in value) hooks.onTally(value.tally);
    return await nextPiece();
  };

  const length = headers["content-length"];
  if (Number(length) <= JOINED_BYTES) {
    const pieces: Uint8Array[] = [];
    for (let piece; (piece = await nextPiece());) pieces.push(piece);
    return new Response(joinBytes(pieces, joined) as Uint8Array<ArrayBuffer>, { headers });
  }

  let isCancelled = false;
  const body = new ReadableStream<Uint8Array>({
    async pull(controller): Promise<void> {
      try {
        const piece = await nextPiece();
        if (isCancelled) return;
        if (piece) return controller.enqueue(piece);
      } catch (error) {
        if (isCancelled && error instanceof PosewireError) return;
        // Lines can say what went wrong. A file can only fall short of its length.
        const problem = length === undefined && await problemResponse(error).text();
        if (problem && !isCancelled) controller.enqueue(new TextEncoder().encode(`{"error":${problem}}\n`));
        await hooks.onLateFault(error);
        if (!problem) return controller.error(error);
      }
      if (!isCancelled) controller.close();
    },
    cancel(): void {
      isCancelled = true;
      parts.return?.();
    },
  }, { highWaterMark: LIMITS.unreadBytes, size: (piece) => piece.length });
  return new Response(body, { headers });
}
