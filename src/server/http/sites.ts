// Keeps other sites' pages out. A browser on this machine or its network can reach the service whatever page it shows.
import type { MiddlewareHandler } from "hono";
import { quote } from "../../errors.ts";
import { HttpRefusal } from "./problem.ts";

export interface SiteOptions {
  /** Origins whose pages may use the API, as browsers write them, or `*`. */
  readonly cors?: readonly string[];
  /** Further names of the service, such as a proxy's: in lower case, with a port if browsers use one. */
  readonly allowHost?: readonly string[];
}

/** No DNS server is asked about these, so no site can point one at this machine. */
const UNRESOLVED_NAME = /^(\[.*\]|[\d.]+|(.+\.)?localhost)$/;
/** No public DNS server answers for these, but anyone on the local network may. */
const LOCAL_NAME = /^([^.]+|.+\.(local|lan|internal|home\.arpa))$/;

const PREFLIGHT = {
  "access-control-allow-methods": "GET, POST, PUT, PATCH, DELETE",
  "access-control-allow-private-network": "true",
  "access-control-max-age": "600",
};

/** Checks `Host` and `Origin` before anything else is done, and answers for CORS. */
export function siteGuard({ cors = [], allowHost = [] }: SiteOptions, hasToken: boolean): MiddlewareHandler {
  const ownNames = allowHost.map((host) => host.replace(/:\d+$/, ""));

  // A site that points its own name at this machine has `Origin` and `Host` agree, so the name itself is judged.
  function requireOwnName(name: string): void {
    if (UNRESOLVED_NAME.test(name) || ownNames.includes(name) || (hasToken && LOCAL_NAME.test(name))) return;
    const remedy = "use its IP address or localhost, or start it with that name in POSEWIRE_ALLOW_HOST";
    throw new HttpRefusal(403, "foreign-host", `The service does not answer to the name ${quote(name)}: ${remedy}.`);
  }

  return async (call, next) => {
    const { url, method, headers } = call.req.raw, own = URL.parse(url), origin = headers.get("origin");
    requireOwnName(own?.hostname ?? "");
    const from = origin === null ? undefined : URL.parse(origin)?.host;
    const isForeign = origin !== null && from !== own?.host && !allowHost.includes(from ?? "");
    if (isForeign ? !cors.includes(origin) && !cors.includes("*") : origin === null && isEmbedded(call.req.raw)) {
      const page = origin === null ? "Another site's page" : `A page at ${quote(origin)}`;
      const remedy = "start it with the page's origin in POSEWIRE_CORS, and have the page use fetch or EventSource";
      throw new HttpRefusal(403, "foreign-origin", `${page} may not use this service: ${remedy}.`);
    }

    if (isForeign && method === "OPTIONS") {
      const asked = headers.get("access-control-request-headers") ?? "authorization";
      call.res = new Response(null, { status: 204, headers: { ...PREFLIGHT, "access-control-allow-headers": asked } });
    } else await next();
    if (cors.length > 0) call.res.headers.append("vary", "Origin");
    if (!isForeign) return;
    call.res.headers.set("access-control-allow-origin", origin);
    call.res.headers.set("access-control-expose-headers", "*");
  };
}

/** An image, script or frame has no `Origin` and cannot be read by its page, but could still hold feeds open. */
function isEmbedded({ headers, url }: Request): boolean {
  return /^(cross|same)-site$/.test(headers.get("sec-fetch-site") ?? "") &&
    headers.get("sec-fetch-dest") !== "document" && new URL(url).pathname.startsWith("/v1/");
}
