// From AssemblyScript to WASM. The kernels are written as small functions over vector "registers"; three steps that the
// compiler does not take by itself turn that into straight-line code on machine registers.
import asc from "assemblyscript/asc";
import binaryen from "assemblyscript/binaryen";
import { LOCAL } from "../src/kernels/layout.ts";

/**
 * Bytes of memory below the kernels' own data, which must not begin on a page boundary. Large JavaScript arrays begin
 * 16 bytes after one, and on AMD's Zen a copy to an address just past its source's, within the page, is 20 times slower.
 */
const POOL_START = 1024, POOL_END = 8192 + 256;

class InlineEverything {
  afterCompile(module: { runPasses(names: string[]): void }): void {
    binaryen.setAlwaysInlineMaxSize(10_000);
    module.runPasses(["inlining-optimizing"]);
  }
}

/**
 * AssemblyScript has no structs on the stack, and V8 keeps every load and store that it is given, which halves the
 * kernels' speed. So scratch vectors are placed at addresses from LOCAL up, and here become WASM locals.
 */
function promoteLocals(text: string): string {
  const isLocal = (address: string): boolean => +address >= LOCAL && +address < LOCAL + 2 ** 24;
  return text.split(/^(?= \(func )/m).map((code) => {
    const locals = new Set<string>();
    const promote = (pattern: RegExp, instruction: string): string =>
      code.replace(pattern, (whole, address: string) => {
        if (!isLocal(address)) return whole;
        locals.add(`(local $at${address} v128)`);
        return `(${instruction} $at${address}`;
      });
    code = promote(/\(v128\.load\s+\(i32\.const (\d+)\)/g, "local.get");
    code = promote(/\(v128\.store\s+\(i32\.const (\d+)\)/g, "local.set");
    return code.replace("\n", ` ${[...locals].join(" ")}\n`);
  }).join("");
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

export async function compileKernels(root: string): Promise<Uint8Array> {
  let text = "";
  const flags = `--enable simd --runtime stub -O3 --converge --memoryBase ${POOL_END} --noAssert --use abort=`;
  const args = ["assembly/index.ts", "--baseDir", root, "--disableWarning", "112,201", "--textFile", "kernels.wast"];
  const { error, stderr } = await asc.main([...args, ...flags.split(" ")], {
    transforms: [InlineEverything as never],
    writeFile: (_name: string, contents: Uint8Array | string): void => void (text = String(contents)),
  });
  if (error) throw new Error(`The kernels did not compile:\n${stderr}`);

  // An access that was not promoted lies far outside the memory: it traps in the first test, and corrupts nothing.
  const module = assemble(promoteLocals(text));
  module.optimize();
  return assemble(poolConstants(module.emitText())).emitBinary();
}
