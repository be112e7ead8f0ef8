// One service to a data folder. The lock is the operating system's, so it ends with the process, however that dies.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { PosewireError } from "../../errors.ts";
import type { Log } from "../log.ts";
import { isSystemError, reasonOf } from "../system-errors.ts";

/** It is empty, and means nothing unless a process has it locked. */
const LOCK_FILE = "posewire.lock";

/**
 * Refuses a folder that another service holds. One that cannot be locked at all, as on a read-only disk, is used with a
 * warning. A folder that was made for the lock is removed with it, if nothing was stored there.
 */
export async function lockFolder(folder: string, log: Log): Promise<AsyncDisposable> {
  const isNew = !existsSync(folder), path = join(folder, LOCK_FILE);
  const file = await acquire(folder, path).catch((error) => {
    if (!isSystemError(error)) throw error;
    const message = `Cannot lock the data folder "${folder}": ${reasonOf(error)}. Let no other service use it.`;
    log(message, { event: "data-not-locked" });
  });
  let isReleased = false;
  return {
    async [Symbol.asyncDispose](): Promise<void> {
      if (!file || isReleased) return;
      isReleased = true;
      const isUnused = isNew && (await Array.fromAsync(Deno.readDir(folder)).catch(() => [])).length === 1;
      if (isUnused) await Deno.remove(path).catch(() => {});
      file.close();
      if (isUnused) await Deno.remove(folder).catch(() => {});
    },
  };
}

async function acquire(folder: string, path: string): Promise<Deno.FsFile> {
  while (true) {
    await Deno.mkdir(folder, { recursive: true });
    // A file that we may only read, such as another user's, locks just as well.
    const file = await Deno.open(path, { write: true, create: true })
      .catch((error) => Deno.open(path).catch(() => Promise.reject(error)));
    try {
      if (!await file.tryLock(true)) {
        const remedy = "stop that one, or choose another folder with --data";
        throw new PosewireError("data-in-use", `Another service is using the data folder "${folder}": ${remedy}.`);
      }
      // Its last holder may have removed it since we opened it.
      if (existsSync(path)) return file;
    } catch (error) {
      file.close();
      throw error;
    }
    file.close();
  }
}
