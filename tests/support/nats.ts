// A real nats-server on a loopback port and in a folder of its own.
import { findNatsServer } from "./needs.ts";

/** `config` is the text of a configuration file, for settings that have no flag. */
export async function startNats({ args = ["-js"], config = "" } = {}) {
  const folder = await Deno.makeTempDir({ prefix: "posewire-nats-" }), store = `${folder}/store`;
  await Deno.writeTextFile(`${folder}/nats.conf`, config);
  let port = -1, child, exited;
  const start = async () => {
    child = new Deno.Command(findNatsServer(), {
      args: ["-c", `${folder}/nats.conf`, "-a", "127.0.0.1", "-p", String(port), "-sd", store, ...args],
      stdin: "null",
      stdout: "null",
      stderr: "piped",
    }).spawn();
    const ready = Promise.withResolvers();
    exited = (async ({ stderr, status }) => {
      let log = "";
      for await (const text of stderr.pipeThrough(new TextDecoderStream())) {
        log += text;
        if (log.includes("Server is ready")) ready.resolve(/client connections on 127.0.0.1:(\d+)/.exec(log)[1]);
      }
      ready.reject(new Error(`nats-server did not start:\n${log}`));
      await status;
    })(child);
    port = Number(await ready.promise);
  };
  const kill = async () => {
    child?.kill("SIGKILL");
    child = undefined;
    await exited;
  };
  await start();
  return {
    port,
    url: `nats://127.0.0.1:${port}`,
    /** Starts it again, on the same port and with the same store. */
    start,
    kill,
    signal: (name) => child.kill(name),
    loseStore: () => Deno.remove(store, { recursive: true }),
    async [Symbol.asyncDispose]() {
      await kill();
      await Deno.remove(folder, { recursive: true });
    },
  };
}
