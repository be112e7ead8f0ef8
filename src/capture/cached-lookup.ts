import { columnKey } from "../text/table.ts";

const MAX_CACHED = 4096;
const MAX_NAME_LENGTH = 100;

/** A lookup by `columnKey`. It remembers each spelling, since every frame repeats them. */
export function cachedLookup<T>(find: (key: string, name: string) => T | undefined): (name: string) => T | undefined {
  const known = new Map<string, T | null>();
  return (name) => {
    let found = known.get(name);
    if (found === undefined && name.length <= MAX_NAME_LENGTH) {
      if (known.size === MAX_CACHED) known.clear();
      known.set(name, found = find(columnKey(name), name) ?? null);
    }
    return found ?? undefined;
  };
}
