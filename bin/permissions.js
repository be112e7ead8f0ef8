// What Deno lets each command do, worked out from its command line. No command may run programs or load native code.
import { existsSync, statSync } from "node:fs";
import { isIP } from "node:net";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { linksIn, realPath } from "./links.js";

const VALUE_FLAGS = ["host", "data", "replay", "vmc", "osc", "bus"];
const FLAGS = {
  output: { type: "string", short: "o" },
  ...Object.fromEntries(VALUE_FLAGS.map((name) => [name, { type: "string" }])),
};

/** Every other variable reads as unset. */
const VARIABLES = ["--allow-env=POSEWIRE_*,NO_COLOR,FORCE_COLOR,CLICOLOR_FORCE", "--ignore-env"];

/** Places where people keep files and which Deno opens only with every permission: memory disks and Windows shares. */
const GUARDED_PLACE = /^(\/dev\/shm(\/|$)|\\\\)/;
/** So it does with devices and open descriptors, save those that the CLI writes to without opening them. */
const GUARDED_OUTPUT = /^\/(dev|proc)\/(?!null$|stdout$)/;

/** Deno parts its lists at commas, so a path that has one is reached through a folder above it. */
const listable = (path) => path.includes(",") ? listable(dirname(path)) : path;
const scoped = (kind, paths) => `--allow-${kind}=${paths.map(listable).join(",")}`;

function isFolder(path) {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** Scenes and models name further files, so any may be read. Drafts go beside the output, and long takes to `temp`. */
function forConverting({ output }, { cwd, temp }) {
  if (typeof output !== "string" || output === "-") return ["--allow-read", scoped("write", [temp])];
  const path = resolve(cwd, output), isBatch = /[/\\]$/.test(output) || isFolder(path);
  const folders = [path, realPath(path)].map((each) => isBatch ? each : dirname(each));
  // Deno opens a file through a link in a granted folder, but does not make one.
  const unmade = isBatch ? linksIn([path]).filter((link) => !existsSync(link)).map((link) => realPath(link)) : [];
  return ["--allow-read", scoped("write", [...new Set([...folders, ...unmade]), temp])];
}

/** The webcam's tracker, in each folder from `root` up where npm has put one, and where that leads. */
function trackersAbove(root) {
  const folder = join(root, "node_modules/@mediapipe/pose"), parent = dirname(root);
  const here = existsSync(folder) ? [folder, realPath(folder)] : [];
  return [...new Set([...here, ...parent === root ? [] : trackersAbove(parent)])];
}

function forServing(flags, { cwd, env, root }) {
  const setting = (name) => typeof flags[name] === "string" ? flags[name] : env[`POSEWIRE_${name.toUpperCase()}`];
  const data = resolve(cwd, setting("data") ?? "posewire-data"), replay = setting("replay");
  const host = setting("host") ?? "127.0.0.1";
  // A VMC or OSC receiver's name may move to another address, and NATS announces further servers of its own.
  const reachesOut = ["vmc", "osc", "bus"].some((name) => setting(name) !== undefined);
  const net = reachesOut || !(isIP(host) || host === "localhost") || host.includes("%")
    ? "--allow-net"
    : scoped("net", host === "localhost" ? [host, "127.0.0.1", "[::1]"] : [isIP(host) === 6 ? `[${host}]` : host]);
  const readable = [root, ...trackersAbove(root), data, ...replay === undefined ? [] : [resolve(cwd, replay)]];
  return [scoped("read", readable), scoped("write", [data]), net];
}

const BY_COMMAND = new Map([
  ["retarget", forConverting],
  ["bake", forConverting],
  ["simulate", (flags, place) => flags.output === undefined ? [] : forConverting(flags, place)],
  ["inspect", () => ["--allow-read"]],
  ["serve", forServing],
]);

/** Deno judges a path by where it leads, so a mapped drive counts as its share, and a link as its target. */
function needsEveryPermission([command, ...args], { output }, { cwd, env, root, temp }) {
  const values = args.map((arg) => arg.replace(/^(--[\w-]+=|-o)/, ""));
  const served = command === "serve" ? [env.POSEWIRE_DATA ?? "posewire-data", env.POSEWIRE_REPLAY] : [];
  const named = [...values, ...served].filter(Boolean), paths = named.map((path) => resolve(cwd, path));
  const isGuarded = (path) => GUARDED_PLACE.test(path) || GUARDED_PLACE.test(realPath(resolve(cwd, path)));
  return [...named, ...paths, cwd, root, temp].some(isGuarded) || linksIn(paths).some(isGuarded) ||
    (typeof output === "string" && GUARDED_OUTPUT.test(realPath(resolve(cwd, output))));
}

/**
 * Deno's flags for `posewire ...args`.
 * @param {string[]} args
 * @param {{cwd: string, env: Record<string, string | undefined>, root: string, temp: string}} place `root` holds
 * Posewire's own files: its workers and its dashboard.
 */
export function permissionsFor(args, place) {
  const { values } = parseArgs({ args, options: FLAGS, strict: false, allowPositionals: true });
  if (needsEveryPermission(args, values, place)) return ["--allow-all"];
  return ["--no-prompt", ...VARIABLES, ...BY_COMMAND.get(args[0])?.(values, place) ?? []];
}
