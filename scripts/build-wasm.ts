// Compiles assembly/ into build/kernels.js, a module that holds the WASM bytes, unless that is up to date.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import "./build-decoders.ts";

const root = fileURLToPath(new URL("../", import.meta.url));
const target = `${root}build/kernels.js`;

/** The kernels, the files of constants that they share with their twins, and the way they are compiled. */
function sourceStamp(): string {
  const inside = (folder: string): string[] => readdirSync(root + folder).sort().map((name) => `${folder}/${name}`);
  const shared = inside("src/kernels").filter((path) => /(layout|tuning)\.ts$/.test(path));
  const hash = createHash("sha256");
  for (const path of [...inside("assembly"), ...shared, "scripts/compile-kernels.ts", "scripts/scratch-vectors.ts"]) {
    hash.update(readFileSync(root + path));
  }
  return `// Generated from assembly/ (${hash.digest("hex")}) by \`deno task build\`.\n`;
}

const stamp = sourceStamp();
if (!existsSync(target) || !readFileSync(target, "utf8").startsWith(stamp)) {
  console.error("Building the WASM kernels…");
  const { compileKernels } = await import("./compile-kernels.ts");
  const base64 = (await compileKernels(root)).toBase64();
  mkdirSync(`${root}build`, { recursive: true });
  // Renamed into place, so that a command started meanwhile never reads half a file.
  writeFileSync(`${target}.${Deno.pid}`, `${stamp}export const wasmBase64 = "${base64}";\n`);
  renameSync(`${target}.${Deno.pid}`, target);
}
