import { basename } from "node:path";
import { PosewireError, quote } from "../../errors.ts";
import { parseBusAddress } from "../../server/bus/address.ts";
import { MEGABYTE } from "../../server/limits.ts";
import { createLog } from "../../server/log.ts";
import { openService, type Service } from "../../server/service.ts";
import { openReplay } from "../../server/stages/playback.ts";
import { reasonOf } from "../../server/system-errors.ts";
import { waitAtMost } from "../../server/time.ts";
import { aboutFile } from "../inputs.ts";
import type { ServeFlags } from "../serve-flags.ts";
import { checkSafety } from "../serve-safety.ts";
import { onInterrupt, tell } from "../terminal.ts";

/** Milliseconds for requests to finish. A viewer that has stopped reading would otherwise keep us for ever. */
const GRACE_MS = 500;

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

export async function serveCommand(flags: ServeFlags): Promise<void> {
  const { host, data, token, viewToken, cors, allowHost, osc } = flags;
  const demo = flags.demoUntilLive ? "until-live" : flags.demo;
  checkSafety(flags);
  // Not parsed by commander, whose refusals would repeat the password.
  const bus = flags.bus === undefined ? undefined : parseBusAddress(flags.bus);
  const format = flags.logFormat ?? (Deno.stderr.isTerminal() ? "text" : "json");
  const log = createLog({ level: flags.logLevel, format, write: tell });
  const replay = flags.replay === undefined
    ? undefined
    : await aboutFile(flags.replay, () => openReplay(flags.replay!, basename(flags.replay!)));
  const vmc = flags.vmc && { ...flags.vmc, mode: flags.vmcRotations };
  const guards = { token, viewToken, cors, allowHost, recordingBytes: flags.recordingLimit * MEGABYTE };
  const pool = { workers: flags.workers };
  await using running = new AsyncDisposableStack();
  const service = running.use(await openService({ ...guards, pool, data, demo, replay, vmc, osc, bus, log }));

  const server = listen(service, flags), interrupted = new Promise<void>((resolve) => onInterrupt(resolve));
  const shown = host === "0.0.0.0" ? "127.0.0.1" : host === "::" ? "[::1]" : host.includes(":") ? `[${host}]` : host;
  const url = `http://${shown}:${server.addr.port}`;
  log(`Posewire is listening on ${url} (Ctrl-C stops it).`, { level: "info", event: "listening", url });
  if (demo) log("A simulated performer plays until real frames arrive.", { level: "info", event: "demo" });
  if (token === undefined && cors?.some((origin) => origin === "*" || origin === "null")) {
    log("With this --cors and no --token, any page in a browser here can use the service.", { event: "open-to-pages" });
  }

  await interrupted;
  log("Stopping.", { level: "info", event: "stopping" });
  await running.disposeAsync();
  await waitAtMost(GRACE_MS, server.shutdown());
}
