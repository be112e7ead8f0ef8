// npm runs this before it packs, and when it installs from git. A fresh clone may have nothing but Node.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import process from "node:process";

const { deno: version } = JSON.parse(readFileSync("package.json", "utf8")).optionalDependencies;
// npm's own settings for this run, such as --global or --dry-run, are not meant for the npx inside it.
const env = { ...process.env, npm_config_global: "false", npm_config_dry_run: "false" };
const run = (command, stdio) => spawnSync(command, { shell: true, stdio, env });

// Another version on the PATH may not read the lockfile, or may lack `deno bundle`.
const deno = String(run("deno --version", "pipe").stdout).startsWith(`deno ${version} `)
  ? "deno"
  : `npx -y deno@${version}`;
// `npm pack` prints the tarball's name on stdout, and nothing else may.
process.exit(run(`${deno} run -A scripts/build-package.ts`, ["ignore", 2, 2]).status ?? 1);
