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

/** Milliseconds that work may hold the thread for. */
const SLICE_MS = 1;

let yieldedAt = 0;

/** Lets sockets and timers run in the middle of long work. Call it about once a millisecond. */
export function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => {
    let iterations = ITERATIONS_PER_YIELD;
    const iterate = (): void => {
      if (iterations-- > 0) return void setImmediate(iterate);
      yieldedAt = performance.now();
      resolve();
    };
    iterate();
  });
}

/** For work that begins now. It says whether that has held the thread for long enough since anything last yielded. */
export function sliceTimer(): () => boolean {
  const began = performance.now();
  return () => performance.now() - Math.max(began, yieldedAt) >= SLICE_MS;
}

/** Takes all the steps, and lets sockets and timers run after each millisecond of them. */
export async function inSlices<Result>(steps: Steps<Result>): Promise<Result> {
  for (const isDue = sliceTimer();;) {
    const { done, value } = steps.next();
    if (done) return value;
    if (isDue()) await yieldToEventLoop();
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
