// Windows programs under Wine, in a Debian 13 of their own: older Wines cannot start Deno. It takes root and debootstrap.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { run, start } from "./support.ts";

const CACHE = `${Deno.env.get("XDG_CACHE_HOME") || `${homedir()}/.cache`}/posewire`;
const SYSTEM = `${CACHE}/wine`;

const quoted = (words) => words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");

/** Built under another name, so that a build which was cut short is never taken for a whole one. */
async function installSystem() {
  assert.equal(Deno.uid(), 0, "Wine runs in a chroot, which takes root: run this task with sudo.");
  if (existsSync(SYSTEM)) return;
  console.log(`Installing Wine in ${SYSTEM}, which takes a few minutes and 1.4 GB.`);
  await run(
    `command -v debootstrap || { echo "debootstrap is missing: install it." >&2; exit 1; }
    rm -rf --one-file-system "$SYSTEM.partial"; mkdir -p "$SYSTEM.partial"
    unshare --mount debootstrap --variant=minbase --include=wine64,wine trixie "$SYSTEM.partial"
    mv "$SYSTEM.partial" "$SYSTEM"`,
    { env: { SYSTEM }, seconds: 3600 },
  );
}

/** A fresh Windows. Disposal ends all that runs in it, and removes it. */
export async function startWindows() {
  await installSystem();
  const folder = await Deno.makeTempDir({ dir: `${SYSTEM}/tmp`, prefix: "posewire-" });
  const prefix = `${folder.slice(SYSTEM.length)}/prefix`;
  const variables = ["PATH=/usr/bin", "LANG=C.UTF-8", "NO_COLOR=1", `WINEPREFIX=${prefix}`];
  let commands = 0;

  /** The mounts end with the command. Output goes to files: Wine's own processes would keep a pipe open. */
  function spawn(words, cwd = "/") {
    const log = `${folder}/${commands++}`;
    const enter = 'mount -t proc proc "$0/proc"; mount --rbind /dev "$0/dev"; exec chroot "$0" "$@"';
    const env = ["env", "-i", "-C", cwd, ...variables, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml="];
    for (const ending of ["out", "err"]) Deno.writeTextFileSync(`${log}.${ending}`, "");
    const line = quoted(["unshare", "--mount", "sh", "-ec", enter, SYSTEM, ...env, ...words]);
    const job = start(`exec ${line} > ${quoted([`${log}.out`])} 2> ${quoted([`${log}.err`])}`);
    const read = (ending) => Deno.readTextFileSync(`${log}.${ending}`);
    return {
      /** Resolves with the match in stderr, or fails if the program ends first. */
      async prints(pattern) {
        for (let waited = 0; waited < 120 && job.child.exitCode === null; waited += 0.05) {
          if (pattern.test(read("err"))) break;
          await delay(50);
        }
        return pattern.exec(read("err")) ??
          assert.fail(`${words.join(" ")}\ndid not print ${pattern}:\n${read("err")}`);
      },
      exited: job.exited,
      async ends(code = 0) {
        const timer = setTimeout(job[Symbol.asyncDispose], 300_000), status = await job.exited;
        clearTimeout(timer);
        assert.equal(status, code, `${words.join(" ")}\nended with ${status}:\n${read("err")}`);
        return { stdout: read("out"), stderr: read("err") };
      },
    };
  }

  await Deno.mkdir(`${folder}/prefix`);
  await spawn(["wineserver", "--persistent"]).ends();
  await spawn(["wineboot", "--init"]).ends();
  return {
    /** Where Linux finds `C:\`. */
    drive: `${folder}/prefix/drive_c`,
    /** Where Linux finds `\\server\share`, as `server/share`. */
    shares: `${folder}/prefix/dosdevices/unc`,
    /** Starts a program in a folder of `C:\`. */
    start: (words, cwd = "") => spawn(["wine", ...words], `${prefix}/drive_c/${cwd}`),
    async [Symbol.asyncDispose]() {
      await spawn(["wineserver", "--kill"]).ends();
      await spawn(["wineserver", "--wait"]).ends();
      await Deno.remove(folder, { recursive: true });
    },
  };
}
