// Tokens and other sites' pages. Foreign names appear only in headers and in-process requests: none is ever dialled.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openFeed, startService } from "../support/service.ts";
import { assertProblem, eventually, frames, inProcess, rigFile, tempFolder } from "./support.ts";

const MAIN = "/v1/stages/main";
const TOKEN = "operator-secret", VIEW_TOKEN = "viewer+secret";
const TOKENS = { token: TOKEN, viewToken: VIEW_TOKEN };
const bearer = (token) => ({ authorization: `Bearer ${token}` });

Deno.test("the view token opens what a viewer draws from, and no other route", async () => {
  await using api = await inProcess(TOKENS);
  await api.json("PUT", "/v1/rigs/main", rigFile(), bearer(TOKEN));
  const { paths } = await api.json("GET", "/openapi.json"), opened = [];
  for (const path of Object.keys(paths).filter((path) => /^\/(v1|metrics)/.test(path))) {
    for (const [method, { security }] of Object.entries(paths[path])) {
      const url = path.replace(/\{\w+\}/g, "main"), verb = method.toUpperCase();
      const answers = [await api.send(verb, url, undefined, bearer(VIEW_TOKEN))];
      answers.push(await api.send(verb, `${url}?token=${VIEW_TOKEN}`));
      const isViewable = security.some((scheme) => "viewToken" in scheme);
      if (isViewable) opened.push(`${verb} ${path}`);
      for (const answer of answers) {
        if (!isViewable) await assertProblem(answer, 403, "view-only");
        else assert.ok(![401, 403].includes(answer.status), path), await answer.body.cancel();
      }
    }
  }
  for (const path of ["stages/{stage}/poses", "stages/{stage}/people", "rigs/{name}/model", "items/{name}"]) {
    assert.ok(opened.includes(`GET /v1/${path}`), path);
  }
  assert.deepEqual(opened.filter((route) => !route.startsWith("GET ") || /recording|metrics/.test(route)), []);
});

Deno.test("a URL carries the view token only, and no token reaches the log or an error's text", async () => {
  const args = ["--token", TOKEN, "--view-token", VIEW_TOKEN, "--log-level", "debug"];
  await using service = await startService({ args });
  await using feed = await openFeed(`${service.url}${MAIN}/poses?fps=5&token=${encodeURIComponent(VIEW_TOKEN)}`);
  assert.equal((await feed.next()).event, "cast");

  const cases = [
    [`${MAIN}/poses?token=${TOKEN}`, 401],
    [`${MAIN}/poses?token=${VIEW_TOKEN}x`, 401],
    [`${MAIN}/poses?token=`, 401],
    [`${MAIN}/poses?fps=no&token=${VIEW_TOKEN}`, 400],
    [`${MAIN}/poses&token=${VIEW_TOKEN}`, 404],
    [`${MAIN}/poses%3Ftoken%3D${VIEW_TOKEN}`, 404],
    [`/v1/recordings?token=${VIEW_TOKEN}`, 403],
  ];
  for (const [path, status] of cases) {
    const response = await fetch(service.url + path);
    assert.equal(response.status, status, path);
    assert.doesNotMatch(await response.text(), /secret/);
  }
  assert.doesNotMatch(await (await fetch(`${service.url}/metrics`, { headers: bearer(TOKEN) })).text(), /secret/);
  await eventually(() => service.stderr().includes("/metrics"));
  assert.match(service.stderr(), /"route":"\/v1\/stages\/\{stage\}\/poses","status":401/);
  assert.doesNotMatch(service.stderr(), /secret/);
});

Deno.test("/healthz tells only the operator which stored files were skipped", async () => {
  await using temp = await tempFolder();
  mkdirSync(join(temp.path, "rigs"));
  writeFileSync(join(temp.path, "rigs", "unreleased.json"), "{");
  await using api = await inProcess({ ...TOKENS, data: temp.path });
  const warnings = async (headers) => (await api.json("GET", "/healthz", undefined, headers)).warnings.join();
  assert.match(await warnings(bearer(TOKEN)), /unreleased/);
  assert.equal(await warnings(), "A stored file was skipped: see the log.");
});

Deno.test("a name that some site may have pointed at this machine can neither read nor write", async () => {
  await using open = await inProcess({ allowHost: ["poses.example"] });
  await using guarded = await inProcess(TOKENS);
  const read = (api, host) => api.send("GET", `http://${host}${MAIN}`, undefined, bearer(TOKEN));
  for (const host of ["other.example:8787", "127.0.0.1.other.example", "localhost.other.example", "x.poses.example"]) {
    for (const api of [open, guarded]) await assertProblem(read(api, host), 403, "foreign-host", /POSEWIRE_ALLOW_HOST/);
  }
  await assertProblem(open.send("GET", "http://other.example/"), 403, "foreign-host");
  for (const host of ["localhost:8787", "[::1]:8787", "192.0.2.7", "poses.example:8443"]) {
    assert.equal((await read(open, host)).status, 200);
  }
  // Anyone on the network can answer for these, so they are safe only behind a token.
  for (const host of ["studio.local", "studio:8787"]) {
    await assertProblem(read(open, host), 403, "foreign-host");
    assert.equal((await read(guarded, host)).status, 200);
  }
});

Deno.test("over a socket, the Host header is what is judged", async () => {
  await using service = await startService({ args: ["--allow-host", "Poses.Example"] });
  const statusFor = async (host) => {
    using socket = await Deno.connect({ hostname: "127.0.0.1", port: service.port });
    await socket.write(new TextEncoder().encode(`GET ${MAIN} HTTP/1.1\r\nHost: ${host}\r\n\r\n`));
    const bytes = new Uint8Array(12);
    await socket.read(bytes);
    return Number(new TextDecoder().decode(bytes).slice(9));
  };
  assert.deepEqual([await statusFor("other.example"), await statusFor("poses.example")], [403, 200]);
});

Deno.test("the dashboard writes through a proxy, whether or not that keeps the Host", async () => {
  await using api = await inProcess({ allowHost: ["poses.example"] });
  const post = (base, origin) => api.send("POST", `${base}${MAIN}/frames`, "[]", { origin });
  assert.equal((await post("http://poses.example", "https://poses.example")).status, 200);
  assert.equal((await post("http://127.0.0.1:8787", "https://poses.example")).status, 200);
  await assertProblem(post("http://poses.example", "https://poses.example:3000"), 403, "foreign-origin");
});

Deno.test("another site's page can neither read nor hold a feed open, though its links work", async () => {
  await using api = await inProcess();
  const embedded = { "sec-fetch-site": "cross-site", "sec-fetch-dest": "image" };
  for (const headers of [{ origin: "https://other.example" }, { origin: "null" }, embedded]) {
    const response = await api.send("GET", "/v1/stages/side/poses", undefined, headers);
    assert.equal(response.headers.get("access-control-allow-origin"), null);
    await assertProblem(response, 403, "foreign-origin", /POSEWIRE_CORS/);
  }
  await assertProblem(api.send("GET", "/v1/stages/side"), 404, "unknown-stage");
  await api.json("GET", MAIN, undefined, { ...embedded, "sec-fetch-dest": "document" });
});

Deno.test("--cors lets its origins in, refusals included, and does not stand in for the token", async () => {
  const origin = "https://show.example";
  await using api = await inProcess({ ...TOKENS, cors: [origin] });
  const asking = { origin, "access-control-request-method": "PUT", "access-control-request-headers": "authorization" };
  const preflight = await api.send("OPTIONS", MAIN, undefined, asking);
  assert.deepEqual([preflight.status, preflight.headers.get("access-control-allow-headers")], [204, "authorization"]);
  const posted = await api.send("POST", `${MAIN}/frames`, frames(1), { origin, ...bearer(TOKEN) });
  const refused = await api.send("POST", `${MAIN}/frames`, frames(1), { origin });
  assert.deepEqual([posted.status, refused.status], [200, 401]);
  for (const { headers } of [preflight, posted, refused]) {
    assert.deepEqual([headers.get("access-control-allow-origin"), headers.get("vary")], [origin, "Origin"]);
  }
  await assertProblem(
    api.send("OPTIONS", MAIN, undefined, { ...asking, origin: `${origin}:8443` }),
    403,
    "foreign-origin",
  );
});
