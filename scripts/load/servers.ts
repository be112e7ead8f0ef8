// The processes under load. Each listens on a free loopback port.
import { fileURLToPath } from "node:url";
import { SERVICE_HEAP } from "../../bin/heap.js";

export const MEGABYTE = 1 << 20;

export interface Server extends AsyncDisposable {
  readonly port: number;
  /** The most memory that it has had resident. Elsewhere than on Linux, what Posewire says that it has now. */
  peakMegabytes(): Promise<number>;
}

export function spawn(script: string, args: string[], options: Deno.CommandOptions): Deno.ChildProcess {
  const path = fileURLToPath(new URL(script, import.meta.url));
  const heap = args[0] === "serve" ? [SERVICE_HEAP] : [];
  return new Deno.Command(Deno.execPath(), { args: ["run", "-A", ...heap, path, ...args], ...options }).spawn();
}

async function start(script: string, args: string[] = [], cleanUp?: () => Promise<void>): Promise<Server> {
  const child = spawn(script, args, { stderr: "piped" });
  const said = child.stderr.pipeThrough(new TextDecoderStream());
  let text = "", port = 0;
  for await (const more of said.values({ preventCancel: true })) {
    if ((port = Number(/listening on http:\S+:(\d+)\s/.exec(text += more)?.[1]))) break;
  }
  if (!port) throw new Error(`The server did not start:\n${text}`);
  const drained = said.pipeTo(new WritableStream());
  return {
    port,
    async peakMegabytes(): Promise<number> {
      if (Deno.build.os === "linux") {
        return Number(/VmHWM:\s*(\d+)/.exec(await Deno.readTextFile(`/proc/${child.pid}/status`))![1]) / 1024;
      }
      const metrics = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
      return Number(/^process_resident_memory_bytes (\d+)/m.exec(metrics)![1]) / MEGABYTE;
    },
    async [Symbol.asyncDispose](): Promise<void> {
      child.kill();
      await Promise.all([child.status, drained]);
      await cleanUp?.();
    },
  };
}

export const startPosewireOn = (data: string, flags: string[] = [], cleanUp?: () => Promise<void>): Promise<Server> =>
  start("../../src/cli/main.ts", ["serve", "--port", "0", "--data", data, ...flags], cleanUp);

export async function startPosewire(...flags: string[]): Promise<Server> {
  const data = await Deno.makeTempDir({ prefix: "posewire-" });
  return await startPosewireOn(data, flags, () => Deno.remove(data, { recursive: true }));
}

export const startBaseline = (): Promise<Server> => start("baseline.ts");
export const startBare = (): Promise<Server> => start("bare.ts");
