// Installs the bridge's packages if need be, compiles its TypeScript and runs it. Plain JavaScript, so that a fresh
// clone needs nothing but Node.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import process from "node:process";
import { fileURLToPath, pathToFileURL } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

function fail(message) {
  console.error(message);
  process.exit(1);
}

function install() {
  const lock = readFileSync(here("package-lock.json"), "utf8"), installed = here("node_modules/.installed-lock");
  if (existsSync(installed) && readFileSync(installed, "utf8") === lock) return;
  console.error("Installing the bridge's packages…");
  // On Windows npm is a batch file, which only a shell can start.
  const npm = spawnSync(
    "npm ci --include=optional --ignore-scripts --no-audit --no-fund --loglevel=error",
    {
      cwd: here("."),
      shell: true,
      stdio: ["ignore", "ignore", "inherit"],
    },
  );
  if (npm.status !== 0) {
    fail("npm could not install the bridge's packages. The first start needs the internet.");
  }
  writeFileSync(installed, lock);
}

/** Takes a fraction of a second, so it is done at every start and can never be stale. */
async function compile() {
  const esbuild = await import("esbuild");
  const { outputFiles } = await esbuild.build({
    entryPoints: [here("src/main.ts")],
    // The bridge shares the recording reader with the service. Any package that imports is looked for here.
    nodePaths: [here("node_modules")],
    bundle: true,
    platform: "node",
    target: "node20",
    format: "esm",
    write: false,
  });
  await esbuild.stop();
  const target = here("build/main.js"), draft = `${target}.${process.pid}`;
  if (existsSync(target) && readFileSync(target, "utf8") === outputFiles[0].text) return target;
  mkdirSync(here("build"), { recursive: true });
  // Renamed into place, so that a bridge started meanwhile never reads half a file.
  writeFileSync(draft, outputFiles[0].text);
  renameSync(draft, target);
  return target;
}

if (parseInt(process.versions.node) < 20) {
  fail(`The bridge needs Node 20 or later, and this is ${process.version}.`);
}
// `npm start --prefix` moves into this folder, but the user's paths are relative to where they typed it.
if (process.env.npm_package_name === "posewire-bridge" && process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);
install();
await import(pathToFileURL(await compile()).href);
