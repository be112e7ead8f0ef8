import { isIPv4 } from "node:net";
import type { ServeFlags } from "./serve-flags.ts";
import { UsageError } from "./terminal.ts";

const isLoopback = (host: string): boolean =>
  /^(localhost|::1)$/i.test(host) || (isIPv4(host) && host.startsWith("127."));

/** Refuses to start a service that would be less safe than its flags suggest. No message repeats a token. */
export function checkSafety({ host, token, viewToken }: ServeFlags): void {
  // An unset shell variable must not pass for protection, nor for a wish to listen everywhere.
  for (const [flag, value] of [["--token", token], ["--view-token", viewToken]]) {
    if (value === undefined || /^[!-~]+$/.test(value)) continue;
    throw new UsageError(`${flag} is empty, or has spaces or letters beyond ASCII, which a header cannot carry.`);
  }
  if (host === "") throw new UsageError("--host is empty: give an address such as 127.0.0.1.");
  if (token === undefined && !isLoopback(host)) {
    throw new UsageError(`--host ${host} lets other machines in, so it needs a token: set --token or POSEWIRE_TOKEN.`);
  }
  if (viewToken !== undefined && token === undefined) {
    throw new UsageError("--view-token protects nothing by itself: set --token too.");
  }
  if (viewToken !== undefined && viewToken === token) {
    throw new UsageError("--view-token is the same as --token, so viewers could change everything: choose another.");
  }
}
