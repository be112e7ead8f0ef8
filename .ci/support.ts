// For the checks that try Posewire from outside, as its users do.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../", import.meta.url));

/** The manual, by paths from the root. */
export const pages = [
  "README.md",
  ...readdirSync(`${root}docs`, { recursive: true }).filter((name) => /\.md$/.test(name)).sort()
    .map((name) => `docs/${name}`),
];

/** What a service prints once it is ready, with its address. */
export const LISTENING = /listening on (http:\S+:\d+)/;

/** This process's environment, without what a task or npm has put in it. */
function cleanEnvironment() {
  const kept = Object.entries(Deno.env.toObject()).filter(([name]) =>
    !/^(INIT_CWD$|POSEWIRE_|npm_(?!config))/.test(name)
  );
  const env = Object.fromEntries(kept);
  return { ...env, NO_COLOR: "1", PATH: env.PATH.split(":").filter((path) => !path.startsWith(root)).join(":") };
}

/** Starts a bash script in a process group of its own. Disposal ends the whole group. */
export function start(script, { cwd, env } = {}) {
  const child = spawn("bash", ["-e", "-o", "pipefail", "-c", script], {
    cwd,
    env: { ...cleanEnvironment(), ...env },
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const exited = new Promise((resolve) => child.on("exit", (code, signal) => resolve(code ?? signal)));
  const closed = new Promise((resolve) => child.on("close", resolve));
  const job = {
    child,
    exited,
    stdout: "",
    stderr: "",
    /** Resolves with the match, or fails if the script ends first. */
    async prints(pattern, seconds = 60) {
      for (let waited = 0; waited < seconds; waited += 0.05) {
        const match = pattern.exec(job.stdout + job.stderr);
        if (match) return match;
        if (child.exitCode !== null) break;
        await new Promise((resolve) => setTimeout(resolve, 50));
      }
      assert.fail(`${script}\ndid not print ${pattern}:\n${job.stderr}`);
    },
    async [Symbol.asyncDispose]() {
      try {
        Deno.kill(-child.pid, "SIGKILL");
      } catch {
        // All of it has ended already.
      }
      await closed;
    },
  };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => job[stream] += text);
  }
  return job;
}

/** Runs a bash script to its end, checks its exit code, and gives its stdout. */
export async function run(script, { code = 0, seconds = 600, ...options } = {}) {
  const job = start(script, options), timer = setTimeout(job[Symbol.asyncDispose], seconds * 1000);
  const status = await job.exited;
  clearTimeout(timer);
  await job[Symbol.asyncDispose]();
  assert.equal(status, code, `${script}\nended with ${status}:\n${job.stdout.slice(-600)}\n${job.stderr.slice(-2500)}`);
  return job.stdout;
}

export async function tempFolder() {
  const path = await Deno.makeTempDir({ prefix: "posewire-" });
  return { path, [Symbol.asyncDispose]: () => Deno.remove(path, { recursive: true }) };
}

/** Serves a folder's pages and scripts on a free loopback port. */
export function serveFolder(folder) {
  const types = { html: "text/html", js: "text/javascript" };
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async ({ url }) => {
    const { pathname } = new URL(url), body = await Deno.readFile(folder + pathname).catch(() => null);
    const type = types[pathname.split(".").pop()] ?? "application/octet-stream";
    return new Response(body, { status: body ? 200 : 404, headers: { "content-type": type } });
  });
  return { url: `http://127.0.0.1:${server.addr.port}`, [Symbol.asyncDispose]: () => server.shutdown() };
}
