// Runs the CLI in a Deno of its own, with only the permissions that the command needs. Node starts it for the installed
// command, and Deno for `deno task posewire`.
import { spawn } from "node:child_process";
import { constants, tmpdir } from "node:os";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { SERVICE_HEAP } from "./heap.js";
import { permissionsFor } from "./permissions.js";

const root = fileURLToPath(new URL("../", import.meta.url));

/** Not by `child.kill`, after which Deno reports that signal in place of the child's exit code. */
function passOn(signal, { pid }) {
  try {
    process.kill(pid, signal);
  } catch {
    // It has just ended by itself.
  }
}

/** @param {{deno: string, flags: string[], main: URL, cwd: string}} how */
export function launch({ deno, flags, main, cwd }) {
  const args = process.argv.slice(2), temp = tmpdir();
  // Node and Deno look for the temporary folder in different variables.
  const env = { ...process.env, TMPDIR: temp, TMP: temp, DENO_NO_UPDATE_CHECK: "1" };
  const permissions = permissionsFor(args, { cwd, env, root, temp });
  const heap = args[0] === "serve" ? [SERVICE_HEAP] : [];
  const child = spawn(deno, ["run", ...flags, ...heap, ...permissions, fileURLToPath(main), ...args], {
    cwd,
    env,
    stdio: "inherit",
  });

  // A Windows console tells the child itself, and a signal from us would end it before it had tidied up.
  if (process.platform === "win32") { for (const signal of ["SIGINT", "SIGBREAK"]) process.on(signal, () => {}); }
  else for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => passOn(signal, child));

  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
  child.on("error", (error) => {
    console.error(
      `error: Cannot start Deno (${error.message}): install Posewire again with its optional dependencies, ` +
        "or put Deno 2.9 on the PATH.",
    );
    process.exit(1);
  });
}
