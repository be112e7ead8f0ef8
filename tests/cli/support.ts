import { join } from "node:path";
import { frames, rigFile, tempFolder } from "../server/support.ts";
import { spawnCli, spawnScript } from "../support/service.ts";

const TAKE = JSON.stringify(frames(31)), GIANT = rigFile({ size: 2 });

export async function finished(child) {
  const { code, stdout, stderr } = await child.output(), decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

let resident, lastRun = Promise.resolve();

function startResident() {
  const child = spawnScript(new URL("resident-cli.ts", import.meta.url), [], { stderr: "inherit" });
  // It ends when its stdin does, which is with this test file.
  child.unref();
  return {
    child,
    input: child.stdin.getWriter(),
    output: child.stdout.pipeThrough(new TextDecoderStream()).getReader(),
  };
}

/** A process of its own costs a command ten times its work, so a test file's commands take turns in one. */
function runInResident(args, cwd) {
  const run = lastRun.then(async () => {
    const { child, input, output } = resident ??= startResident();
    child.ref();
    await input.write(new TextEncoder().encode(`${JSON.stringify({ args, cwd })}\n`));
    let line = "";
    while (!line.endsWith("\n")) {
      const { done, value } = await output.read();
      if (done) throw (resident = undefined, new Error(`The CLI died of "${args.join(" ")}".`));
      line += value;
    }
    child.unref();
    return JSON.parse(line);
  });
  lastRun = run.catch(() => {});
  return run;
}

/** A folder with `take.json` (31 simulated frames) and `giant.json` (a rig), and a way to run the CLI in it. */
export async function workspace(files = {}) {
  const temp = await tempFolder(), at = (name) => join(temp.path, name);
  const all = { "take.json": TAKE, "giant.json": GIANT, ...files };
  for (const [name, text] of Object.entries(all)) await Deno.writeTextFile(at(name), text);
  return {
    ...temp,
    at,
    /** For a test of the process itself: its pipes, its signals and its exit. */
    spawn: (line) => spawnCli(line.split(" "), { cwd: temp.path }),
    /** Gives `{code, stdout, stderr}`. */
    run(line) {
      const args = line.split(" ").filter(Boolean), cwd = temp.path;
      return args[0] === "serve" ? finished(spawnCli(args, { cwd, stdin: "null" })) : runInResident(args, cwd);
    },
    read: (name) => Deno.readTextFile(at(name)),
    list: () => [...Deno.readDirSync(temp.path)].map(({ name }) => name).sort(),
  };
}
