// The bridge as a real Node process.
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));
const COMPILED = `${ROOT}native-bridge/build/main.js`;
const FAKE_ADDON = fileURLToPath(new URL("fake-addon.cjs", import.meta.url));

/** Waits until `check` gives something truthy, and returns it. */
export async function until(check, describe = () => String(check), seconds = 60) {
  for (const deadline = Date.now() + 1000 * seconds; Date.now() < deadline; await sleep(10)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`Gave up waiting for ${describe()}`);
}

/**
 * One test whose steps run at once, since they mostly wait for the bridge's timers. Returns a function that adds a
 * step. Each step is given what `share` makes, which is disposed of after them all.
 */
export function concurrentTests(name, options, share = () => undefined) {
  const steps = [];
  Deno.test(name, options, async (t) => {
    await using shared = await share();
    const unchecked = { sanitizeOps: false, sanitizeResources: false, sanitizeExit: false };
    await Promise.all(steps.map(({ body, ...step }) => t.step({ ...step, ...unchecked, fn: () => body(shared) })));
  });
  return (name, body, options) => void steps.push({ name, body, ...options });
}

let isInstalled = false;

/** Has the launcher install the packages and compile the bridge. Test files run at once, and take turns at this. */
export function installBridge() {
  if (isInstalled) return;
  using lock = Deno.openSync(`${ROOT}native-bridge/package.json`);
  lock.lockSync(true);
  isInstalled = new Deno.Command("node", { args: [`${ROOT}native-bridge`, "--help"] }).outputSync().success;
}

/**
 * Runs `script`, which by default is what the launcher has compiled. With `realAddon`, nothing at all is replaced.
 * `await using` kills the process afterwards.
 */
export function startBridge(args, { realAddon = false, env = {}, cwd = ROOT, script = COMPILED } = {}) {
  installBridge();
  const child = new Deno.Command("node", {
    args: [...(realAddon ? [] : ["--require", FAKE_ADDON]), script, ...args],
    cwd,
    env: { POSEWIRE_TOKEN: "", ...env },
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const stdin = child.stdin.getWriter(), stdout = new Response(child.stdout).text();
  let stderr = "", camera, hasExited = false;
  const exited = (async () => {
    for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) stderr += text;
    const { code } = await child.status;
    hasExited = true;
    clearInterval(camera);
    await Promise.allSettled([stdout, stdin.close()]);
    return code;
  })();

  const bridge = {
    exited,
    stdout,
    /** What it has told the user, apart from the notice of the first start. */
    lines: () => stderr.split("\n").filter((line) => line && !line.startsWith("Installing")),
    said: (pattern, times = 1) => until(() => bridge.count(pattern) >= times, () => `${pattern} in:\n${stderr}`),
    count: (pattern) => bridge.lines().filter((line) => pattern.test(line)).length,
    /** The sensor delivers these frames in one go. Some may be on their way when a test kills the process. */
    sense: (...frames) => stdin.write(new TextEncoder().encode(`${JSON.stringify(frames)}\n`)).catch(() => {}),
    /** The sensor delivers `frameAt(0)`, `frameAt(1)` and so on at 30 Hz. Without it, the sensor falls silent. */
    stream(frameAt) {
      clearInterval(camera);
      let i = 0;
      if (frameAt) camera = setInterval(() => bridge.sense(frameAt(i++)), 1000 / 30);
    },
    stop(signal = "SIGINT") {
      if (!hasExited) child.kill(signal);
      return exited;
    },
    [Symbol.asyncDispose]: () => bridge.stop("SIGKILL"),
  };
  return bridge;
}

/** A file that is removed afterwards. */
export async function tempFile(text) {
  const path = await Deno.makeTempFile({ prefix: "posewire-", suffix: ".json" });
  await Deno.writeTextFile(path, text);
  return { path, [Symbol.asyncDispose]: () => Deno.remove(path) };
}
