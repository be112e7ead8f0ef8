import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Validator } from "@seriousme/openapi-schema-validator";
import { inputOptionsSchema } from "../../src/capture/options.ts";
import { exportOptionsSchema } from "../../src/export/formats.ts";
import { clipOptionsSchema, takeOptionsSchema } from "../../src/retarget/options.ts";
import { assertProblem, frames, inProcess, tempFolder } from "./support.ts";

Deno.test("/openapi.json is valid, and has every option and every route that the manual has", async () => {
  await using api = await inProcess({ token: "t" });
  const description = await api.json("GET", "/openapi.json");
  assert.deepEqual(await new Validator().validate(structuredClone(description)), { valid: true });

  const names = description.paths["/v1/retarget"].post.parameters.map(({ name }) => name);
  const schemas = [takeOptionsSchema, clipOptionsSchema, inputOptionsSchema, exportOptionsSchema];
  assert.deepEqual(names, ["rig", "rigByPerson", ...schemas.flatMap(({ shape }) => Object.keys(shape))]);

  const zone = description.paths["/v1/retarget"].post.parameters.find(({ name }) => name === "zone");
  assert.deepEqual([zone.explode, zone.description], [false, takeOptionsSchema.shape.zone.description]);

  const { content } = description.paths["/v1/stages/{stage}/people"].get.responses[200];
  assert.deepEqual(Object.keys(content["text/event-stream"].schema.properties), ["status", "people", "event"]);

  const docs = new URL("../../docs/", import.meta.url);
  const pages = readdirSync(docs).filter((name) => name.endsWith(".md"));
  const manual = pages.map((name) => Deno.readTextFileSync(new URL(name, docs))).join("\n");
  const documented = manual.match(/(?<=`)[A-Z]+ \/[^`?]*/g);
  const described = Object.entries(description.paths)
    .flatMap(([path, methods]) => Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`));
  assert.ok(documented.includes("POST /v1/retarget"));
  assert.deepEqual(documented.filter((route) => !described.includes(route)), []);
});

Deno.test("unknown paths and methods are problems too", async () => {
  await using api = await inProcess();
  await assertProblem(api.send("GET", "/v2/nothing"), 404, "not-found", /\/v2\/nothing/);
  await assertProblem(api.send("GET", "/v1/rigs/%E0%A4%A"), 404, "unknown-rig");
  await assertProblem(api.send("GET", "/v1/stages?all=1"), 400, "invalid-option", /"all": this route takes none/);
  const response = await api.send("POST", "/v1/stages/main", "{}");
  assert.equal(response.headers.get("allow"), "GET, PUT, PATCH");
  await assertProblem(response, 405, "method-not-allowed", /POST/);
});

Deno.test("POST /v1/paths/sample samples a straight line evenly, and refuses a faulty path", async () => {
  await using api = await inProcess();
  const path = { points: [[0, 0, 0], [10, 0, 0]], curve: "centripetal", samples: 5 };
  const { length, positions } = await api.json("POST", "/v1/paths/sample", path);
  assert.ok(Math.abs(length - 10) < 1e-4 && Math.abs(positions[1][0] - 2.5) < 1e-4);
  await assertProblem(api.send("POST", "/v1/paths/sample", { ...path, samples: 1 }), 400, "invalid-path", /samples/);
  await assertProblem(api.send("POST", "/v1/paths/sample", "points=1"), 400, "invalid-json");
});

Deno.test("/healthz names the backend, and /metrics counts what happened", async () => {
  await using api = await inProcess();
  const health = await api.json("GET", "/healthz");
  assert.equal(health.backend, "wasm-simd");
  assert.ok(Math.abs(health.now - Date.now()) < 5000);
  await api.json("POST", "/v1/retarget", frames(3));
  await api.json("POST", "/v1/stages/side/frames", frames(4));
  await using _ = await api.feed("/v1/stages/side/poses");
  await (await api.send("GET", "/metrics")).text();
  const lines = (await (await api.send("GET", "/metrics")).text()).split("\n");
  for (
    const line of [
      'posewire_retarget_frames_total{backend="wasm-simd"} 3',
      'posewire_stage_frames_total{stage="side"} 4',
      'posewire_stage_viewers{stage="side"} 1',
      "posewire_stage_post_seconds_count 1",
      'posewire_http_requests_total{method="POST",route="/v1/stages/{stage}/frames",status="200"} 1',
    ]
  ) assert.ok(lines.includes(line), line);
  assert.deepEqual(readdirSync(api.data), ["posewire.lock"], "nothing was stored");
});

Deno.test("with a token, every route under /v1 and /metrics needs it", async () => {
  await using api = await inProcess({ token: "sesame" });
  const { paths } = await api.json("GET", "/openapi.json");
  for (const path of Object.keys(paths).filter((path) => /^\/(v1|metrics)/.test(path))) {
    for (const method of Object.keys(paths[path])) {
      await assertProblem(api.send(method.toUpperCase(), path.replace(/\{\w+\}/, "main")), 401, "unauthorized");
    }
  }
  const withToken = (token) => api.send("GET", "/v1/rigs", undefined, { authorization: `Bearer ${token}` });
  await assertProblem(withToken("sesam"), 401, "unauthorized", /wrong/);
  assert.equal((await withToken("sesame")).status, 200);
  assert.equal((await api.send("GET", "/healthz")).status, 200);
});

Deno.test("another site's page cannot write, but the dashboard can", async () => {
  await using api = await inProcess();
  const post = (base, origin) => api.send("POST", `${base}/v1/stages/main/frames`, frames(1), { origin });
  for (const origin of ["https://other.example", "http://127.0.0.1:3000", "null"]) {
    await assertProblem(post("http://127.0.0.1:8787", origin), 403, "foreign-origin");
  }
  // A site that has pointed its own name at this machine. The request is handed over in process; nothing is dialled.
  await assertProblem(
    post("http://other.example:8787", "http://other.example:8787"),
    403,
    "foreign-host",
    /POSEWIRE_ALLOW_HOST/,
  );
  assert.equal((await api.status()).frames, 0);
  for (const own of ["http://127.0.0.1:8787", "http://localhost:8787", "http://[::1]:8787"]) {
    assert.equal((await post(own, own)).status, 200);
  }
});

Deno.test("the dashboard's files are served by name, and nothing outside their folder is", async () => {
  await using temp = await tempFolder();
  const dashboard = join(temp.path, "built");
  await using api = await inProcess({ dashboard, token: "t" });
  await assertProblem(api.send("GET", "/"), 503, "dashboard-not-built", /deno task build:dashboard/);

  await Deno.mkdir(dashboard);
  for (const file of ["built/overlay.html", "built/main.js", "beside.txt"]) {
    await Deno.writeTextFile(join(temp.path, file), file);
  }
  assert.equal(await (await api.send("GET", "/overlay?stage=side")).text(), "built/overlay.html");
  assert.match((await api.send("GET", "/main.js")).headers.get("content-type"), /^text\/javascript/);
  for (const path of ["/..%2Fbeside.txt", "/..%5Cbeside.txt", "/missing.js"]) {
    await assertProblem(api.send("GET", path), 404, "not-found");
  }
});
