// Which instances are on the bus. Each renews a key among the leases, which NATS forgets once it has stopped.
import type { Session } from "./session.ts";

const PREFIX = "instance.";

/** Call on joining, and then well within each lease's life. If NATS cannot be told, the next call makes up for it. */
export async function announce({ stores }: Session, instance: string): Promise<void> {
  await stores.leases.put(PREFIX + instance, JSON.stringify({ posewire: "instance", version: 1 })).catch(() => {});
}

/** In the same order for every caller. Some may have stopped in the last few seconds. */
export async function otherInstances(session: Session, instance: string): Promise<string[]> {
  const keys = await session.whileOpen(Array.fromAsync(await session.stores.leases.keys(`${PREFIX}*`)));
  return [...new Set(keys)].map((key) => key.slice(PREFIX.length)).filter((other) => other !== instance).sort();
}
