import { setImmediate } from "node:timers";
import { setTimeout } from "node:timers/promises";

let origin = performance.timeOrigin;

/**
 * Milliseconds since 1970, finer than `Date.now()` and never going back. It catches up with the wall clock after the
 * machine has slept, so that viewers can compare it with their own.
 */
export function now(): number {
  const elapsed = performance.now();
  origin = Math.max(origin, Date.now() - elapsed);
  return origin + elapsed;
}

/**
 * While there is work to do, Deno looks at its sockets only once in 61 iterations of the event loop, and one takes
 * about a microsecond. A timer would have it look at once, but takes two milliseconds.
 */
const ITERATIONS_PER_YIELD = 16;

/** Lets sockets and timers run in the middle of long work. Call it about once a millisecond. */
export function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => {
    let iterations = ITERATIONS_PER_YIELD;
    const iterate = (): void => iterations-- > 0 ? void setImmediate(iterate) : resolve();
    iterate();
  });
}

/** Resolves after `milliseconds`, or as soon as `signal` aborts. */
export function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return setTimeout(milliseconds, undefined, { signal }).catch(() => {});
}
