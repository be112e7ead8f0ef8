// The files of the webcam page's tracker, from the optional package `@mediapipe/pose`.
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { getMimeType } from "hono/utils/mime";
import * as z from "zod";
import manifest from "../../../package.json" with { type: "json" };
import type { Api } from "../http/api.ts";
import { OCTET_STREAM } from "../http/file-response.ts";
import { HttpRefusal } from "../http/problem.ts";
import { readFile } from "../store/files.ts";

const PACKAGE = "@mediapipe/pose", VERSION = manifest.optionalDependencies[PACKAGE];
const BUILD_FOLDER = fileURLToPath(new URL("../../../build/", import.meta.url));

/** All that the page loads. Nothing else in the package is served. */
const FILES = [
  "pose.js",
  "pose_web.binarypb",
  "pose_landmark_full.tflite",
  "pose_solution_packed_assets_loader.js",
  "pose_solution_packed_assets.data",
  "pose_solution_simd_wasm_bin.js",
  "pose_solution_simd_wasm_bin.wasm",
  "pose_solution_wasm_bin.js",
  "pose_solution_wasm_bin.wasm",
] as const;

const ADVICE = `The webcam's tracker is not installed. Run \`npm install ${PACKAGE}@${VERSION}\` where you installed ` +
  "Posewire (with `-g` if you used that), or `deno install` in a checkout. Then restart the service.";

/** Where Node would look for the package from `folder`, nearest first. bin/permissions.js lets the service read it. */
function placesFrom(folder: string): string[] {
  const parent = dirname(folder);
  return [join(folder, "node_modules", PACKAGE), ...parent === folder ? [] : placesFrom(parent)];
}

/** The adapter leans on this version's workings, so another does not count. */
async function findTracker(places: readonly string[]): Promise<string> {
  for (const folder of places) {
    const found = await Deno.readTextFile(join(folder, "package.json")).then(JSON.parse).catch(() => undefined);
    if (found?.version === VERSION) return folder;
  }
  throw new HttpRefusal(404, "tracker-not-installed", ADVICE);
}

/** `folder` is the package's, in place of the installed one. */
export function trackerRoutes(api: Api, folder: string | undefined): void {
  const places = folder === undefined ? placesFrom(dirname(BUILD_FOLDER)) : [folder];
  api.route({
    id: "getTrackerFile",
    method: "get",
    path: "/tracker/{file}",
    tag: "Service",
    open: true,
    summary: "A file of the webcam page's tracker",
    params: z.object({ file: z.enum(FILES) }),
    answers: {
      200: ["The file.", { type: OCTET_STREAM, description: "A script, WebAssembly or weights." }],
      304: ["The browser's copy is current."],
    },
  }, async ({ request, params: { file } }) => {
    const path = join(await findTracker(places), file), etag = `"${VERSION}"`;
    const headers = { etag, "cache-control": "no-cache", "x-content-type-options": "nosniff" };
    if (request.headers.get("if-none-match") === etag) return new Response(null, { status: 304, headers });
    const { size } = await Deno.stat(path).catch(() => {
      throw new HttpRefusal(404, "tracker-not-installed", ADVICE);
    });
    const type = getMimeType(file) ?? OCTET_STREAM;
    return new Response(ReadableStream.from(readFile(path)), {
      headers: { ...headers, "content-type": type, "content-length": String(size) },
    });
  });
}
