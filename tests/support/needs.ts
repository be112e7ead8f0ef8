// What a test needs beyond Deno. Without it the test is ignored, visibly. `.ci/run` sets POSEWIRE_NO_SKIP, which
// makes it run, and so fail, instead.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { findChromium } from "../../scripts/chromium.ts";

const mustRun = Boolean(Deno.env.get("POSEWIRE_NO_SKIP"));

/** A path in the folder of real recordings and rigs that sits beside the checkout. */
export const sharedPath = (path) => fileURLToPath(new URL(`../../../shared/${path}`, import.meta.url));

/** Node 20 or later, with npm. Deno can stand in for a missing `node`, which would not do here. */
function hasNode() {
  const check = "process.exit(!globalThis.Deno && parseInt(process.versions.node) >= 20 ? 0 : 1)";
  return spawnSync(`node -e "${check}" && npm --version`, { shell: true })
    .status === 0;
}
let nodeFound;

/** Debian installs it in /usr/sbin, which is not on every user's PATH. */
export const findNatsServer = () =>
  ["nats-server", "/usr/sbin/nats-server"].find((command) => spawnSync(command, ["--version"]).status === 0);

/** Options for `Deno.test`: `Deno.test("…", needs("shared", "chromium"), () => …)`. */
export function needs(...things) {
  const present = {
    shared: () => existsSync(sharedPath("data")),
    chromium: () => findChromium() !== undefined,
    blender: () => spawnSync("blender", ["--version"]).status === 0,
    assimp: () => spawnSync("assimp", ["version"]).status === 0,
    ffmpeg: () => spawnSync("ffmpeg", ["-version"]).status === 0,
    oscdump: () => spawnSync("oscdump", ["-h"]).error === undefined,
    nats: () => findNatsServer() !== undefined,
    node: () => nodeFound ??= hasNode(),
  };
  return { ignore: !mustRun && !things.every((thing) => present[thing]()) };
}
