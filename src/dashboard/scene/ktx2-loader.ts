// KTX2 textures, transcoded in workers that the service serves (scripts/decoder-workers.ts).
import type { WebGLRenderer } from "three";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";
import { request } from "../service.ts";

/** Tells the loader which compressed formats the GPU takes. With none, it transcodes to plain RGBA. */
function detectFormats(loader: KTX2Loader): void {
  const context = document.createElement("canvas").getContext("webgl2");
  const get = (name: string): unknown => context?.getExtension(name);
  loader.detectSupport({ extensions: { get, has: (name: string): boolean => Boolean(get(name)) } } as WebGLRenderer);
  context?.getExtension("WEBGL_lose_context")?.loseContext();
}

/** Rejects if the service does not give the transcoder. Dispose of the loader to end its workers. */
export async function createKtx2Loader(): Promise<KTX2Loader> {
  const transcoderBinary = await (await request("/ktx2-transcoder.wasm")).arrayBuffer();
  // With a transcoder pending, the loader fetches none and makes no worker script of its own.
  const loader = Object.assign(new KTX2Loader(), { transcoderPending: Promise.resolve() });
  detectFormats(loader);
  loader.workerPool.setWorkerCreator(() => {
    const worker = new Worker("/ktx2-worker.js");
    worker.postMessage({ type: "init", config: loader.workerConfig, transcoderBinary });
    return worker;
  });
  return loader;
}
