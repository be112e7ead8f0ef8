// From AssemblyScript to WASM. The kernels are written as small functions over vector "registers"; three steps that the
// compiler does not take by itself turn that into straight-line code on machine registers.
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import asc from "assemblyscript/asc";
import binaryen from "assemblyscript/binaryen";
import { LOCAL } from "../src/kernels/layout.ts";
import { type Compiled, promoteScratch } from "./scratch-vectors.ts";

/**
 * Bytes of memory below the kernels' own data, which must not begin on a page boundary. Large JavaScript arrays begin
 * 16 bytes after one, and on AMD's Zen a copy to an address just past its source's, within the page, is 20 times slower.
 */
const POOL_START = 1024, POOL_END = 8192 + 256;

/** Of the same size and alignment as LOCAL, so that the optimiser treats the two alike. */
const SHIFTED_LOCAL = LOCAL + 2 ** 28;

/** Binaryen's settings are global and the compiler changes them, so each compilation begins by putting them back. */
const SETTINGS = ([
  "OptimizeLevel",
  "ShrinkLevel",
  "FastMath",
  "FlexibleInlineMaxSize",
  "OneCallerInlineMaxSize",
  "AllowInliningFunctionsWithLoops",
] as const).map((name) => [name, binaryen[`get${name}`]()] as const);

class InlineEverything {
  afterCompile(module: { runPasses(names: string[]): void }): void {
    for (const [name, value] of SETTINGS) binaryen[`set${name}`](value as never);
    binaryen.clearPassArguments();
    binaryen.setAlwaysInlineMaxSize(10_000);
    // One pass goes only five calls deep.
    module.runPasses(["inlining-optimizing", "inlining-optimizing"]);
  }
}

/** V8 builds a vector constant from two integer moves at each use. One load from a pool is far cheaper. */
function poolConstants(text: string): string {
  const addresses = new Map<string, number>();
  const code = text.replace(/\(v128\.const i32x4 ([^)]+)\)/g, (whole, words: string) => {
    if (/^(0x0+ ?)+$/.test(words)) return whole;
    if (!addresses.has(words)) addresses.set(words, POOL_START + 16 * addresses.size);
    return `(v128.load (i32.const ${addresses.get(words)}))`;
  });
  if (POOL_START + 16 * addresses.size > POOL_END) throw new Error("The constant pool is full: raise POOL_END.");
  const bytes = new Uint8Array(
    Uint32Array.from([...addresses.keys()].flatMap((words) => words.split(" ")), Number).buffer,
  );
  return code.replace(/\)\s*$/, `(data (i32.const ${POOL_START}) "${bytes.toHex().replace(/../g, "\\$&")}"))`);
}

function assemble(text: string): binaryen.Module {
  const module = binaryen.parseText(text), { Features } = binaryen;
  module.setFeatures(
    Features.SIMD128 | Features.BulkMemory | Features.BulkMemoryOpt | Features.NontrappingFPToInt | Features.SignExt |
      Features.MutableGlobals,
  );
  return module;
}

/** Compiles `entry`, a path from `root`, to the text format, as if LOCAL were `local`. */
async function compileToText(root: string, entry: string, local: number): Promise<Compiled> {
  let text = "";
  const flags = `--enable simd --runtime stub -O3 --converge --memoryBase ${POOL_END} --noAssert --use abort=`;
  const args = [entry, "--baseDir", root, "--disableWarning", "112,201", "--textFile", "kernels.wast"];
  const { error, stderr } = await asc.main([...args, ...flags.split(" ")], {
    transforms: [InlineEverything as never],
    readFile: (name: string, base: string): Promise<string | null> =>
      readFile(resolve(base, name), "utf8").then(
        (source) => source.replace(/(?<=^export const LOCAL = )\w+/m, String(local)),
        () => null,
      ),
    writeFile: (_name: string, contents: Uint8Array | string): void => void (text = String(contents)),
  });
  if (error) throw new Error(`The kernels did not compile:\n${stderr}`);
  return { text, local };
}

export async function compileKernels(root: string, entry = "assembly/index.ts"): Promise<Uint8Array> {
  const compiled = await compileToText(root, entry, LOCAL), shifted = await compileToText(root, entry, SHIFTED_LOCAL);
  const module = assemble(promoteScratch(compiled, shifted));
  module.optimize();
  return assemble(poolConstants(module.emitText())).emitBinary();
}
