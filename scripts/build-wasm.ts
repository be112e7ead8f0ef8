// Compiles assembly/ into build/kernels.js, a module that holds the WASM bytes, unless that is up to date.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../", import.meta.url));
const target = `${root}build/kernels.js`;

/** The kernels, the files of constants that they share with their twins, and this script. */
function sourceStamp(): string {
  const inside = (folder: string): string[] => readdirSync(root + folder).sort().map((name) => `${folder}/${name}`);
  const shared = inside("src/kernels").filter((path) => /(layout|tuning)\.ts$/.test(path));
  const hash = createHash("sha256");
  for (const path of [...inside("assembly"), ...shared, "scripts/build-wasm.ts"]) {
    hash.update(readFileSync(root + path));
  }
  return `// Generated from assembly/ (${hash.digest("hex")}) by \`deno task build\`.\n`;
}

/** The kernels are written as small functions over vectors, which are fast only once inlined. */
class InlineEverything {
  declare readonly binaryen: { setAlwaysInlineMaxSize(size: number): void };

  afterCompile(module: { runPasses(names: string[]): void }): void {
    this.binaryen.setAlwaysInlineMaxSize(2000);
    module.runPasses(["inlining-optimizing"]);
  }
}

async function compile(): Promise<Uint8Array> {
  const { default: asc } = await import("assemblyscript/asc");
  let bytes: Uint8Array | undefined;
  const flags = "--enable simd --runtime stub -O3 --noAssert --disableWarning 112 --use abort= --outFile kernels.wasm";
  const { error, stderr } = await asc.main(["assembly/index.ts", "--baseDir", root, ...flags.split(" ")], {
    transforms: [InlineEverything as never],
    writeFile: (_name: string, contents: Uint8Array | string): void => {
      if (typeof contents !== "string") bytes = contents;
    },
  });
  if (error || !bytes) throw new Error(`The kernels did not compile:\n${stderr}`);
  return bytes;
}

const stamp = sourceStamp();
if (!existsSync(target) || !readFileSync(target, "utf8").startsWith(stamp)) {
  console.error("Building the WASM kernels…");
  const base64 = (await compile()).toBase64();
  mkdirSync(`${root}build`, { recursive: true });
  // Renamed into place, so that a command started meanwhile never reads half a file.
  writeFileSync(`${target}.${Deno.pid}`, `${stamp}export const wasmBase64 = "${base64}";\n`);
  renameSync(`${target}.${Deno.pid}`, target);
}
