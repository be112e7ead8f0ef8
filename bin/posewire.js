#!/usr/bin/env node
// The installed `posewire` command.
import { createRequire } from "node:module";
import process from "node:process";
import { launch } from "./launch.js";

/** The program itself rather than its npm wrapper, which passes no signals on. Failing that, the one on the PATH. */
function findDeno() {
  try {
    return createRequire(import.meta.url)("deno/install_api.cjs").runInstall();
  } catch {
    return "deno";
  }
}

launch({
  deno: findDeno(),
  // The bundle needs nothing from the project that it is run in, nor from the network.
  flags: ["--no-config", "--no-lock", "--no-remote", "--node-modules-dir=manual"],
  main: new URL("../build/cli/main.js", import.meta.url),
  cwd: process.cwd(),
});
