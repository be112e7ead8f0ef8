// Draco meshes, decoded in workers that the service serves (scripts/decoder-workers.ts).
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { request } from "../service.ts";

/** Rejects if the service does not give the decoder. Dispose of the loader to end its workers. */
export async function createDracoLoader(): Promise<DRACOLoader> {
  const wasmBinary = await (await request("/draco-decoder.wasm")).arrayBuffer();
  // With a decoder pending, the loader fetches none and makes no worker script of its own.
  return Object.assign(new DRACOLoader(), {
    decoderPending: Promise.resolve(),
    decoderConfig: { wasmBinary },
    workerSourceURL: "/draco-worker.js",
  });
}
