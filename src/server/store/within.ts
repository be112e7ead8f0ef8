import { sleep } from "../time.ts";

/** What `work` gives, or undefined if it is still going on after `milliseconds`. */
export async function within<T>(milliseconds: number, work: T | Promise<T>): Promise<T | undefined> {
  if (!(work instanceof Promise)) return work;
  const done = new AbortController();
  try {
    return await Promise.race([work, sleep(milliseconds, done.signal).then(() => undefined)]);
  } finally {
    done.abort();
  }
}
