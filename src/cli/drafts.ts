// Where outputs wait until they are whole: a hidden folder that its run keeps locked. The lock is the operating
// system's and ends with the process, so a folder that nobody holds was left by a run that was killed.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { unlessRefused } from "../server/system-errors.ts";
import { onInterrupt } from "./terminal.ts";

const FOLDER_NAME = /^\.posewire-drafts-[0-9a-f]{8}$/;
const DRAFT_NAME = /^[0-9a-f]{8}\.draft$/;
const LOCK_NAME = "lock";
const HUNG_UP = 129;
const INTERRUPTED = 130;

const randomHex = (): string => crypto.randomUUID().slice(0, 8);

/** A new draft's path. Any thread may write one. */
export const draftIn = (folder: string): string => join(folder, `${randomHex()}.draft`);

/** On Ctrl-C, a request to terminate or a closed terminal, removes these folders and exits. */
export function removeOnInterrupt(paths: Iterable<string>): void {
  const exit = (code: number): void => {
    try {
      for (const path of paths) rmSync(path, { force: true, recursive: true, maxRetries: 5 });
    } finally {
      Deno.exit(code);
    }
  };
  onInterrupt(() => exit(INTERRUPTED));
  Deno.addSignalListener("SIGHUP", () => exit(HUNG_UP));
}

/** The lock goes last, so that a folder without one has no drafts. Anything that we did not write stays. */
function empty(folder: string): void {
  for (const { name } of [...Deno.readDirSync(folder)]) if (DRAFT_NAME.test(name)) Deno.removeSync(join(folder, name));
  Deno.removeSync(join(folder, LOCK_NAME));
}

function removeAbandoned(parent: string): void {
  for (const { name, isDirectory } of [...Deno.readDirSync(parent)]) {
    if (!isDirectory || !FOLDER_NAME.test(name)) continue;
    const folder = join(parent, name);
    unlessRefused(() => {
      using lock = Deno.openSync(join(folder, LOCK_NAME), { write: true });
      if (lock.tryLockSync(true)) empty(folder);
    });
    unlessRefused(() => Deno.removeSync(folder));
  }
}

/** Gives nothing if another run took the new folder for an abandoned one, before it could be locked. */
function claim(folder: string): Deno.FsFile | undefined {
  const path = join(folder, LOCK_NAME);
  let lock: Deno.FsFile;
  try {
    lock = Deno.openSync(path, { write: true, createNew: true });
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return undefined;
    unlessRefused(() => Deno.removeSync(folder));
    throw error;
  }
  // Where the file system has no locks, no other run can take this one either.
  unlessRefused(() => lock.lockSync(true));
  if (existsSync(path)) return lock;
  lock.close();
}

const held = new Set<string>();
let isListening = false;

export class DraftFolder implements Disposable {
  readonly path: string;
  readonly #lock: Deno.FsFile;

  /** Makes one in `parent`, and removes those that killed runs left there. For the main thread, which hears signals. */
  constructor(parent: string) {
    if (!isListening) removeOnInterrupt(held);
    isListening = true;
    unlessRefused(() => removeAbandoned(parent));
    let lock: Deno.FsFile | undefined;
    do {
      this.path = join(parent, `.posewire-drafts-${randomHex()}`);
      // A private file's draft must be private too.
      Deno.mkdirSync(this.path, { mode: 0o700 });
    } while (!(lock = claim(this.path)));
    this.#lock = lock;
    held.add(this.path);
  }

  [Symbol.dispose](): void {
    unlessRefused(() => empty(this.path));
    this.#lock.close();
    unlessRefused(() => Deno.removeSync(this.path));
    held.delete(this.path);
  }
}
