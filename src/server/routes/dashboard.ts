import { join } from "node:path";
import { getMimeType } from "hono/utils/mime";
import { TOKEN_PARAMETER, tokenInQuery } from "../http/access.ts";
import type { Api } from "../http/api.ts";
import { OCTET_STREAM } from "../http/file-response.ts";
import { HttpRefusal } from "../http/problem.ts";

const PAGES = [
  { id: "getDashboard", path: "/", file: "index.html", summary: "The dashboard" },
  { id: "getBenchmarkPage", path: "/bench", file: "bench.html", summary: "The benchmark page" },
  { id: "getReferencePage", path: "/api", file: "api.html", summary: "The API reference page" },
  { id: "getWebcamPage", path: "/webcam", file: "webcam.html", summary: "The page that tracks a camera or a video" },
  { id: "getOverlay", path: "/overlay", file: "overlay.html", summary: "The transparent view for OBS" },
];

/** One plain file name, so that no request leads out of the folder. */
const ASSET_PATH = /^\/(\w[\w.-]*\.\w+)$/;

/** `blob:` and `data:` are how a model's textures and buffers are read out of its own file. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "style-src 'self'",
  "img-src 'self' blob: data:",
  "connect-src 'self' blob: data:",
  "worker-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

/**
 * The Basis transcoder makes its bindings with `new Function`. A worker has the policy that its own script came with, so
 * this one may do that, and in return may load nothing and reach nothing.
 */
const KTX2_WORKER_POLICY = "default-src 'none'; script-src 'unsafe-eval'";

/** The tracker's scripts are fetched and evaluated, and make their bindings with `new Function`. */
const TRACKER_WORKER_POLICY = "default-src 'none'; script-src 'self' 'unsafe-eval'; connect-src 'self'";

function policyOf(name: string): string {
  if (name === "tracker-worker.js") return TRACKER_WORKER_POLICY;
  if (name === "ktx2-worker.js") return KTX2_WORKER_POLICY;
  // The overlay has no controls to trick anyone into using, and streaming tools put it in frames.
  return name === "overlay.html" ? POLICY : `${POLICY}; frame-ancestors 'none'`;
}

function pageHeaders(name: string): Record<string, string> {
  return {
    "content-security-policy": policyOf(name),
    // No path or query, and so no token. Under `no-referrer`, some browsers send our own writes with `Origin: null`.
    "referrer-policy": "strict-origin",
    "x-content-type-options": "nosniff",
  };
}

/** A built file, or undefined if there is none at this URL path. */
export async function dashboardAsset(folder: string, path: string): Promise<Response | undefined> {
  const name = ASSET_PATH.exec(path)?.[1];
  const bytes = name && await Deno.readFile(join(folder, name)).catch(() => undefined);
  if (!bytes) return undefined;
  const type = getMimeType(name) ?? OCTET_STREAM;
  return new Response(bytes, { headers: { "content-type": type, "cache-control": "no-cache", ...pageHeaders(name) } });
}

/** A page reads its token from the fragment, which the browser sends nowhere. This moves one there from the query. */
function moveToken(request: Request, path: string): Response | undefined {
  const query = new URL(request.url).searchParams, token = tokenInQuery(query);
  if (token === undefined) return undefined;
  query.delete(TOKEN_PARAMETER);
  const location = `${path}${query.size > 0 ? `?${query}` : ""}#${TOKEN_PARAMETER}=${encodeURIComponent(token)}`;
  return new Response(null, { status: 303, headers: { location, "cache-control": "no-store" } });
}

export function dashboardRoutes(api: Api, folder: string): void {
  const answers = { 200: ["The page.", { type: "text/html", description: "HTML." }] } as const;
  for (const { file, ...page } of PAGES) {
    api.route({ ...page, method: "get", tag: "Service", open: true, answers }, async ({ request }) => {
      const response = moveToken(request, page.path) ?? await dashboardAsset(folder, `/${file}`);
      if (response) return response;
      const detail = "The dashboard has not been built: run `deno task build:dashboard`, then reload.";
      throw new HttpRefusal(503, "dashboard-not-built", detail);
    });
  }
}
