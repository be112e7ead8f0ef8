// Checks that imports go one way, down the list of folders, and that the portable folders stay portable.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";

/** These run in Deno, Node and browsers. */
const PORTABLE =
  "errors.ts steps.ts math text gltf fbx kernels pose capture solve rig motion retarget stage export library mod.ts"
    .split(" ");
const ORDER = [...PORTABLE, "bench", "server", "cli", "dashboard"];
const UNPORTABLE_PACKAGE = /^(node:|(hono|@hono|three|@pixiv|@nats-io|commander|prom-client)(\/|$))/;
const UNPORTABLE_GLOBALS = new Set(["Deno", "process", "Buffer"]);

const folderOf = (path: string): string => path.split("/")[1];

function globalsIn(source: ts.SourceFile): string[] {
  const found = new Set<string>();
  const visit = (node: ts.Node): void => {
    const owner = ts.isPropertyAccessExpression(node) ? node.expression : ts.isQualifiedName(node) ? node.left : node;
    if (owner !== node && ts.isIdentifier(owner) && UNPORTABLE_GLOBALS.has(owner.text)) found.add(owner.text);
    ts.forEachChild(node, visit);
  };
  visit(source);
  return [...found];
}

/** What is wrong with one file. `path` is from the repository's root, such as `src/rig/load.ts`. */
export function importFaults(path: string, text: string): string[] {
  const folder = folderOf(path), isPortable = PORTABLE.includes(folder);
  if (!ORDER.includes(folder)) return [`${path}: give "${folder}" a place in scripts/check-imports.ts.`];
  const faults = ts.preProcessFile(text).importedFiles.flatMap(({ fileName: specifier }) => {
    if (!specifier.startsWith(".")) {
      return isPortable && UNPORTABLE_PACKAGE.test(specifier) ? [`imports ${specifier}, but must run anywhere`] : [];
    }
    const target = posix.join(posix.dirname(path), specifier);
    if (!target.startsWith("src/")) {
      return /^(build\/|examples\/|package\.json$)/.test(target) ? [] : [`imports ${target}, outside src`];
    }
    return ORDER.indexOf(folderOf(target)) > ORDER.indexOf(folder) ? [`imports ${target}, from a later folder`] : [];
  });
  const globals = isPortable ? globalsIn(ts.createSourceFile(path, text, ts.ScriptTarget.Latest)) : [];
  return [...faults, ...globals.map((name) => `uses ${name}, but must run anywhere`)].map((fault) =>
    `${path} ${fault}.`
  );
}

if (import.meta.main) {
  const root = fileURLToPath(new URL("../", import.meta.url));
  const paths = readdirSync(`${root}src`, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".ts")).map((name) => `src/${name.replaceAll("\\", "/")}`);
  const faults = paths.flatMap((path) => importFaults(path, readFileSync(root + path, "utf8")));
  console.error(faults.join("\n") || `Imports go one way in ${paths.length} files.`);
  Deno.exit(faults.length > 0 ? 1 : 0);
}
