import type { MiddlewareHandler } from "hono";
import { PosewireError } from "../../errors.ts";
import type { Log } from "../log.ts";
import type { Metrics } from "../metrics.ts";

const METHODS = new Set(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]);

/** Counts and logs each answer. Only the route's pattern is kept, never the URL: it is the client's text, with its token. */
export function requestLog(metrics: Metrics, log: Log): MiddlewareHandler<{ Variables: { route?: string } }> {
  return async (call, next) => {
    const began = performance.now();
    await next();
    const method = METHODS.has(call.req.method) ? call.req.method : "other";
    const route = call.get("route") ?? "other", { status } = call.res;
    metrics.requests.inc({ method, route, status });
    const code = call.error instanceof PosewireError ? call.error.code : undefined;
    const milliseconds = Math.round(10 * (performance.now() - began)) / 10;
    const isRefusal = code !== undefined && status !== 404;
    log(`${method} ${route} answered ${status}${code ? ` ${code}` : ""}.`, {
      level: status === 507 ? "warn" : isRefusal ? "info" : "debug",
      event: isRefusal ? "refused" : "request",
      method,
      route,
      status,
      code,
      milliseconds,
    });
  };
}
