import { Buffer } from "node:buffer";
import type { Subscription } from "../../stage/feed.ts";
import type { Stage } from "../../stage/stage.ts";
import { now } from "../time.ts";

const HEADERS = {
  "content-type": "text/event-stream",
  // Proxies must neither compress the stream nor hold it back.
  "cache-control": "no-store, no-transform",
  "x-accel-buffering": "no",
};

/**
 * A stage's feed as a response. The stream is pulled, and has no queue of its own: what a slow client has not taken
 * stays with its viewer, which can drop it.
 */
export function feedResponse(
  stage: Stage,
  request: Request,
  options: Pick<Subscription, "skeleton" | "fps">,
  feed: "poses" | "people" = "poses",
): Response {
  // Nobody reads or cancels the body of an answer to HEAD, so it must not subscribe.
  if (request.method === "HEAD") return new Response(null, { headers: HEADERS });
  let resume: (() => void) | undefined, cancelled = false;
  const lastEventId = request.headers.get("last-event-id") ?? undefined;
  const subscription = { ...options, lastEventId, wake: () => resume?.() };
  const viewer = feed === "poses" ? stage.subscribe(subscription, now()) : stage.subscribeToRoom(subscription, now());
  const body = new ReadableStream<Uint8Array>({
    async pull(controller): Promise<void> {
      while (!cancelled) {
        const pieces = viewer.take();
        if (pieces.length > 0) return controller.enqueue(pieces.length === 1 ? pieces[0] : Buffer.concat(pieces));
        if (viewer.ended) {
          stage.unsubscribe(viewer);
          return controller.close();
        }
        await new Promise<void>((resolve) => resume = resolve);
      }
    },
    cancel(): void {
      cancelled = true;
      stage.unsubscribe(viewer);
      resume?.();
    },
  }, { highWaterMark: 0 });
  return new Response(body, { headers: HEADERS });
}
