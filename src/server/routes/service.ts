import * as z from "zod";
import { listWarnings } from "../../errors.ts";
import { wasmMachine } from "../../kernels/wasm.ts";
import { healthSchema } from "../../stage/protocol.ts";
import type { Health } from "../../stage/protocol.ts";
import type { Api } from "../http/api.ts";
import type { Context } from "../context.ts";
import { now } from "../time.ts";

const INFO = {
  title: "Posewire",
  version: "1",
  description: "Kinect v2 body frames in, poses for any humanoid character out. Values are in glTF's space unless " +
    "another `space` is asked for: right-handed, +Y up, metres, seconds, quaternions x, y, z, w.",
};

export function serviceRoutes(api: Api, { metrics, warnings, bus: busHealth }: Context): void {
  const SERVICE = { method: "get", tag: "Service" } as const;

  api.route({
    ...SERVICE,
    id: "getHealth",
    path: "/healthz",
    summary: "Check that the service is up, and which backend it runs",
    open: true,
    answers: { 200: ["It is up.", healthSchema] },
  }, ({ role }) => {
    // Warnings name stored files and quote from them, so only an operator sees their text.
    const shown = role === "operator" ? warnings : warnings.map(() => "A stored file was skipped: see the log.");
    const backend = wasmMachine() ? "wasm-simd" : "js";
    const bus = busHealth(), status = bus?.connected === false ? "degraded" : "ok";
    const coded = listWarnings(shown.map((message) => ({ code: "stored-file-skipped", message })));
    const health: Health = { status, backend, now: now(), ...coded, bus };
    return Response.json(health, { headers: { "cache-control": "no-store" } });
  });

  api.route({
    ...SERVICE,
    id: "getMetrics",
    path: "/metrics",
    summary: "Read the metrics",
    answers: { 200: ["The metrics.", { type: "text/plain", description: "Prometheus's text format." }] },
  }, async () => {
    const { registry } = metrics;
    return new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } });
  });

  let description: object | undefined;
  api.route({
    ...SERVICE,
    id: "getDescription",
    path: "/openapi.json",
    summary: "Read this description",
    open: true,
    answers: { 200: ["OpenAPI 3.1.", z.looseObject({})] },
  }, () => Response.json(description ??= api.hono.getOpenAPI31Document({ openapi: "3.1.0", info: INFO })));
}
