// What the operating system refuses, told apart from our own defects and put into words.

/** Whether the operating system or Deno's permissions refused, as opposed to our own code failing. */
export function isSystemError(error: unknown): error is Error {
  if (error instanceof Deno.errors.NotCapable) return true;
  return error instanceof Error && /\(os error \d+\)|^Empty path is not allowed/.test(error.message);
}

/** An error's message, without the system call and path that Deno appends. */
export function reasonOf(error: unknown): string {
  if (error instanceof Deno.errors.NotCapable) return "Posewire runs without the permission for that place";
  return error instanceof Error ? error.message.replace(/ \(os error \d+\).*/s, "").replace(/\.$/, "") : String(error);
}

/** Undefined where the system refuses, as it does for a file that is not there. */
export function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!isSystemError(error)) throw error;
  }
}
