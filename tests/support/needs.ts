// What a test needs beyond Deno. Without it the test is ignored, visibly. `.ci/run` sets POSEWIRE_NO_SKIP, which
// makes it run, and so fail, instead.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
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

const FOLDERS = (Deno.env.get("PATH") ?? "").split(delimiter), ENDING = Deno.build.os === "windows" ? ".exe" : "";

/** Looked for rather than run, since Blender takes a good part of a second just to give its version. */
const findProgram = (name, folders = FOLDERS) =>
  folders.map((folder) => join(folder, name + ENDING)).find((path) => existsSync(path));

/** Debian installs it in /usr/sbin, which is not on every user's PATH. */
export const findNatsServer = () => findProgram("nats-server", [...FOLDERS, "/usr/sbin"]);

const FINDERS = {
  shared: () => existsSync(sharedPath("data")),
  chromium: findChromium,
  blender: () => findProgram("blender"),
  assimp: () => findProgram("assimp"),
  ffmpeg: () => findProgram("ffmpeg"),
  oscdump: () => findProgram("oscdump"),
  nats: findNatsServer,
  node: () => nodeFound ??= hasNode(),
};

/** Options for `Deno.test`: `Deno.test("…", needs("shared", "chromium"), () => …)`. */
export const needs = (...things) => ({ ignore: !mustRun && !things.every((thing) => FINDERS[thing]()) });
