// Where paths really lead, through symbolic links, junctions and mapped drives.
import { readdirSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

const MAX_LINKS = 40;
/** Start-up must not wait for a walk of a whole disk. */
const MAX_ENTRIES = 20_000;
/** These lead to whatever the process that asks has open. */
const DESCRIPTOR = /^\/dev\/(std(in|out|err)|fd\/\d+)$|^\/proc\//;

function orElse(fallback, work) {
  try {
    return work();
  } catch {
    return fallback;
  }
}

/** For an absolute path, which need not exist yet. Only the native call sees the share behind a drive letter. */
export function realPath(path, links = 0) {
  if (DESCRIPTOR.test(path)) return path;
  if (dirname(path) === path) return orElse(path, () => realpathSync.native(path));
  const folder = realPath(dirname(path), links), within = join(folder, basename(path));
  const target = links < MAX_LINKS && orElse(undefined, () => readlinkSync(path));
  return target ? realPath(resolve(folder, target), links + 1) : within;
}

/** The links inside those of `paths` that are folders, the shallowest first. */
export function linksIn(paths) {
  const folders = [...paths], links = [];
  let count = 0;
  for (const folder of folders) {
    for (const entry of orElse([], () => readdirSync(folder, { withFileTypes: true }))) {
      if (++count > MAX_ENTRIES) return links;
      if (entry.isSymbolicLink()) links.push(join(folder, entry.name));
      else if (entry.isDirectory()) folders.push(join(folder, entry.name));
    }
  }
  return links;
}
