// Builds what the npm package ships: the CLI with its workers, the bridge, and the library with its declarations. Every
// dependency is bundled, so an install downloads only Deno, the webcam's tracker and, on Windows, kinect2.
import { generateDtsBundle } from "dts-bundle-generator";
import * as esbuild from "esbuild";
import * as fs from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { DECODER_FILES } from "./build-decoders.ts";
import "./build-wasm.ts";

const root = fileURLToPath(new URL("../", import.meta.url));
const at = (path: string): string => join(root, path);
const slashed = (path: string): string => path.replaceAll("\\", "/");

/** How source files name their workers and folders. */
const OWN_URL = /new URL\("([^"]+)", import\.meta\.url\)/g;
const workerName = (path: string): string => slashed(relative(at("src"), path)).slice(0, -3).replaceAll("/", "-");

function workersIn(folder: string): string[] {
  const files = fs.readdirSync(at(folder), { recursive: true, encoding: "utf8" }).map((name) => at(join(folder, name)));
  return files.filter((file) => file.endsWith(".ts")).flatMap((file) =>
    [...fs.readFileSync(file, "utf8").matchAll(OWN_URL)].map(([, path]) => resolve(dirname(file), path))
  ).filter((path) => path.endsWith(".ts"));
}

/**
 * Rewrites each `OWN_URL` to lead to the same worker or folder from `outdir`. It also imports zod as a namespace, which
 * lets the bundler leave out its unused parts, and those are most.
 */
const adaptSources = (outdir: string): esbuild.Plugin => ({
  name: "adapt-sources",
  setup: (build) =>
    build.onLoad({ filter: /\.ts$/ }, ({ path: file }) => ({
      loader: "ts",
      contents: fs.readFileSync(file, "utf8").replace(OWN_URL, (whole, path: string) => {
        const target = resolve(dirname(file), path);
        return whole.replace(
          path,
          path.endsWith(".ts") ? `${workerName(target)}.js` : slashed(relative(outdir, target)),
        );
      }).replace('import { z } from "zod"', 'import * as z from "zod"'),
    })),
});

/** Returns the files that went in. */
async function bundle(folder: string, entries: Record<string, string>, more: esbuild.BuildOptions): Promise<string[]> {
  const outdir = at(`build/${folder}`);
  fs.rmSync(outdir, { recursive: true, force: true });
  const { metafile } = await esbuild.build({
    absWorkingDir: root,
    entryPoints: entries,
    outdir,
    bundle: true,
    format: "esm",
    metafile: true,
    plugins: [adaptSources(outdir)],
    ...more,
  });
  // A file that its package turns off for browsers is listed too, under a name that is no path.
  return Object.keys(metafile!.inputs).filter((input) => !input.startsWith("(disabled):"));
}

/** The tsconfig names only what Node 20 has, so this also fails if the library uses anything newer. */
function writeDeclarations(): void {
  const entry = { filePath: at("src/mod.ts"), output: { exportReferencedTypes: false, noBanner: true } };
  const [text] = generateDtsBundle([entry], { preferredConfigPath: at("scripts/package/library.tsconfig.json") });
  if (/^import /m.test(text)) throw new Error(`The library's types must stand alone:\n${text.match(/^import .*/gm)}`);
  fs.writeFileSync(at("build/library/posewire.d.ts"), text);
}

/** The bundled packages' licences ask for their notices to go with every copy. */
function writeNotices(inputs: string[]): void {
  const folders = inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? [])
    .map((folder) => fs.realpathSync(at(folder)));
  // Draco's package names the Apache licence and leaves out its text, which TypeScript's has unaltered.
  const apache = fs.readFileSync(at("node_modules/typescript/LICENSE.txt"), "utf8");
  const texts = [...new Set(folders)].sort().map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(join(folder, "package.json"), "utf8"));
    const files = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
    const notices = files.length === 0 && license === "Apache-2.0"
      ? [apache]
      : files.map((file) => fs.readFileSync(join(folder, file), "utf8"));
    // Mozilla's licence also asks that a copy say where the source is.
    const source = license === "MPL-2.0"
      ? [`It is unchanged. Its source is in the npm package ${name}@${version}.`]
      : [];
    return [`${name} ${version} (${license})`, ...source, ...notices];
  });
  // three.js carries these in its own package, under their own licences.
  texts.push(["Basis Universal transcoder, by Binomial LLC, and Draco decoder, by Google (Apache-2.0)", apache]);
  fs.writeFileSync(at("build/NOTICES.txt"), texts.map((parts) => parts.join("\n\n")).join(`\n${"-".repeat(80)}\n`));
}

await import("./build-dashboard.ts");
console.error("Building the package…");
const workers = ["src/cli", "src/server"].flatMap(workersIn).map((path) => [workerName(path), path]);
// Bundled CommonJS packages call `require` for Node's own modules.
const banner = {
  js: 'import { createRequire as __requireFor } from "node:module"; const require = __requireFor(import.meta.url);',
};
const pages = fs.readdirSync(at("src/dashboard/pages")).map((name) => [name, `src/dashboard/pages/${name}`]);

writeNotices([
  ...DECODER_FILES,
  ...await bundle("cli", { main: "src/cli/main.ts", ...Object.fromEntries(workers) }, {
    platform: "node",
    splitting: true,
    banner,
  }),
  ...await bundle("bridge", { main: "native-bridge/src/main.ts" }, { platform: "node", target: "node20" }),
  ...await bundle("library", { posewire: "src/mod.ts" }, {
    platform: "browser",
    target: "es2023",
    banner: { js: '// @ts-self-types="./posewire.d.ts"' },
  }),
  // The dashboard is built already. This pass only finds out which packages are in it.
  ...await bundle("unwritten", Object.fromEntries(pages), { write: false }),
]);
writeDeclarations();
await esbuild.stop();
