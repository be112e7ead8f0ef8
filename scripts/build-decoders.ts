// Packs the meshopt and Draco decoders into build/decoders.js, unless that is up to date. As published, one starts to
// compile when it is imported and the other reads its WASM from disk under Node alone. Here each is the body of a
// function, so it costs nothing until a compressed mesh turns up, and then runs anywhere without an `await`.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { deflateRawSync } from "node:zlib";

const root = fileURLToPath(new URL("../", import.meta.url));
const target = `${root}build/decoders.js`;

/** What goes in, from the repository's root. */
export const DECODER_FILES = [
  "node_modules/meshoptimizer/meshopt_decoder.mjs",
  "node_modules/draco3dgltf/draco_decoder_gltf_nodejs.js",
  "node_modules/draco3dgltf/draco_decoder_gltf.wasm",
];

const [meshopt, draco, dracoWasm] = DECODER_FILES.map((path) => readFileSync(root + path));
const hash = [meshopt, draco, dracoWasm, readFileSync(fileURLToPath(import.meta.url))]
  .reduce((sum, bytes) => sum.update(bytes), createHash("sha256")).digest("hex");
const stamp = `// Generated from meshoptimizer and draco3dgltf (${hash}) by \`deno task build\`.\n// @ts-nocheck\n`;

if (!existsSync(target) || !readFileSync(target, "utf8").startsWith(stamp)) {
  const text = `${stamp}
/** @type {(webAssembly: object) => unknown} */
export function createMeshopt(WebAssembly) {
${meshopt.toString().replace(/^export .*/m, "")}
return MeshoptDecoder;
}

/** @type {(settings: object) => void} */
export function createDraco(settings) {
// Hidden, so that it looks for no files.
let window, document, importScripts, process, require, module, exports, define, __filename, __dirname;
${draco}
DracoDecoderModule(settings).catch(() => {});
}

/** @type {string} */
export const dracoDeflatedBase64 = "${deflateRawSync(dracoWasm, { level: 9 }).toString("base64")}";
`;
  mkdirSync(`${root}build`, { recursive: true });
  // Renamed into place, so that a command started meanwhile never reads half a file.
  writeFileSync(`${target}.${Deno.pid}`, text);
  renameSync(`${target}.${Deno.pid}`, target);
}
