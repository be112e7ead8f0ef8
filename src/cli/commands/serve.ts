import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { PosewireError, quote } from "../../errors.ts";
import type { VmcMode } from "../../export/vmc.ts";
import { reasonOf } from "../../server/files.ts";
import { openTake } from "../../server/playback.ts";
import { openService } from "../../server/service.ts";
import type { Service } from "../../server/service.ts";
import { sleep } from "../../server/time.ts";
import { onInterrupt, startedByTask, tell, UsageError } from "../terminal.ts";

/** Milliseconds for requests to finish. A viewer that has stopped reading would otherwise keep us for ever. */
const GRACE_MS = 500;
const LOOPBACK = /^(127\.|::1$|localhost$)/;

interface ServeFlags {
  readonly port: number;
  readonly host: string;
  readonly data: string;
  readonly token?: string;
  readonly demo?: boolean;
  readonly replay?: string;
  readonly vmc?: { readonly host: string; readonly port: number };
  readonly vmcRotations: VmcMode;
}

/** In a checkout, brings the dashboard up to date. The API works without it, and its pages say how to build it. */
async function buildDashboard(): Promise<void> {
  const cwd = fileURLToPath(new URL("../../../", import.meta.url));
  await new Deno.Command(Deno.execPath(), { args: ["task", "-q", "build:dashboard"], cwd, stderr: "inherit" }).output();
}

function listen(service: Service, { host, port }: ServeFlags): Deno.HttpServer<Deno.NetAddr> {
  try {
    return Deno.serve({ hostname: host, port, onListen: () => {} }, (request) => service.fetch(request));
  } catch (error) {
    const message = error instanceof Deno.errors.AddrInUse
      ? `Port ${port} on ${host} is in use: stop the program that has it, or choose another with --port.`
      : `Cannot listen on ${quote(host)}, port ${port}: ${reasonOf(error)}. Check --host and --port.`;
    throw new PosewireError("cannot-listen", message);
  }
}

export async function serve(flags: ServeFlags): Promise<void> {
  const { host, data, token, demo } = flags;
  // An unset shell variable must not pass for protection, nor for a wish to listen everywhere.
  if (token !== undefined && !/^[!-~]+$/.test(token)) {
    throw new UsageError("--token is empty, or has spaces or letters beyond ASCII, which a header cannot carry.");
  }
  if (host === "") throw new UsageError("--host is empty: give an address such as 127.0.0.1.");
  if (startedByTask) await buildDashboard();
  const replay = flags.replay === undefined ? undefined : await openTake(flags.replay, basename(flags.replay));
  const vmc = flags.vmc && { ...flags.vmc, mode: flags.vmcRotations };
  const service = await openService({ data, token, demo, replay, vmc, log: (message) => tell(`warning: ${message}`) });

  const server = listen(service, flags), interrupted = new Promise<void>((resolve) => onInterrupt(resolve));
  const shown = host === "0.0.0.0" ? "127.0.0.1" : host === "::" ? "[::1]" : host.includes(":") ? `[${host}]` : host;
  tell(`Posewire is listening on http://${shown}:${server.addr.port}`);
  if (demo) tell("A simulated performer plays until real frames arrive.");
  if (!LOOPBACK.test(host) && token === undefined) {
    tell(`warning: Anyone who can reach this machine can use the service on ${host}. Set --token.`);
  }

  await interrupted;
  await service[Symbol.asyncDispose]();
  await Promise.race([server.shutdown(), sleep(GRACE_MS)]);
}
