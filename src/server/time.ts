import { setImmediate } from "node:timers";
import { setTimeout } from "node:timers/promises";
import type { Steps } from "../steps.ts";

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

/** Takes all the steps, and lets sockets and timers run after each millisecond of them. */
export async function inSlices<Result>(steps: Steps<Result>): Promise<Result> {
  for (let until = performance.now() + 1;;) {
    const { done, value } = steps.next();
    if (done) return value;
    if (performance.now() < until) continue;
    await yieldToEventLoop();
    until = performance.now() + 1;
  }
}

/** What `work` gives, or undefined if it is still going on after `milliseconds`. */
export async function waitAtMost<T>(milliseconds: number, work: T | Promise<T>): Promise<T | undefined> {
  if (!(work instanceof Promise)) return work;
  const done = new AbortController();
  try {
    return await Promise.race([work, sleep(milliseconds, done.signal).then(() => undefined)]);
  } finally {
    done.abort();
  }
}

/** Resolves after `milliseconds`, or as soon as `signal` aborts. */
export function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return setTimeout(milliseconds, undefined, { signal }).catch(() => {});
}
