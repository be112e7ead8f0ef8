// The Draco and KTX2 workers of three.js as files for the service to serve. Its loaders would put them together in the
// page and start them from `blob:` addresses, which the pages' content security policy forbids.
import { readFileSync } from "node:fs";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";

const addon = (path: string): Uint8Array =>
  readFileSync(new URL(`../node_modules/three/examples/jsm/${path}`, import.meta.url));
const addonText = (path: string): string => new TextDecoder().decode(addon(path));

function dracoWorker(): string {
  const worker = /^function DRACOWorker\(\).*?^}/ms.exec(addonText("loaders/DRACOLoader.js"));
  if (!worker) throw new Error("three.js's DRACOLoader.js has no function DRACOWorker: see how it makes its worker.");
  return `${addonText("libs/draco/gltf/draco_wasm_wrapper.js")}\n(${worker[0]})();\n`;
}

function ktx2Worker(): string {
  const statics = KTX2Loader as unknown as Record<string, unknown>;
  const tables = ["EngineFormat", "EngineType", "TranscoderFormat", "BasisFormat"]
    .map((name) => `const _${name} = ${JSON.stringify(statics[name])};\n`);
  return `${tables.join("")}${addonText("libs/basis/basis_transcoder.js")}\n(${statics.BasisWorker})();\n`;
}

/** By the names that they are served under. */
export const decoderWorkerFiles = (): Record<string, string | Uint8Array> => ({
  "draco-worker.js": dracoWorker(),
  "draco-decoder.wasm": addon("libs/draco/gltf/draco_decoder.wasm"),
  "ktx2-worker.js": ktx2Worker(),
  "ktx2-transcoder.wasm": addon("libs/basis/basis_transcoder.wasm"),
});
