/** Runs one call of `work` at a time. Of those that come meanwhile, only the last is made. */
export function latestOnly<Value = void>(work: (value: Value) => Promise<unknown>): (value: Value) => Promise<void> {
  let waiting: Value[] = [], busy = false;
  return async (value) => {
    waiting = [value];
    if (busy) return;
    busy = true;
    try {
      while (waiting.length > 0) await work(waiting.pop()!);
    } finally {
      busy = false;
    }
  };
}
