import { setImmediate, setTimeout } from "node:timers/promises";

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

/** Lets sockets and timers have their turn in the middle of long work. */
export function breathe(): Promise<void> {
  return setImmediate();
}

/** Resolves after `milliseconds`, or as soon as `signal` aborts. */
export function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return setTimeout(milliseconds, undefined, { signal }).catch(() => {});
}
