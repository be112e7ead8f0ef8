import assert from "node:assert/strict";
import { assertProblem, inProcess, tempFolder } from "./support.ts";

Deno.test("the tracker's files are served without a token, once, and no others of its package", async () => {
  await using app = await inProcess({ token: "secret" });
  const response = await app.send("GET", "/tracker/pose_solution_simd_wasm_bin.wasm");
  assert.equal(response.headers.get("content-type"), "application/wasm");
  assert.ok(WebAssembly.validate(await response.bytes()));
  const again = await app.send("GET", "/tracker/pose.js", undefined, { "if-none-match": response.headers.get("etag") });
  assert.equal(again.status, 304);
  for (const name of ["package.json", "..%2F..%2Fpackage.json"]) {
    await assertProblem(app.send("GET", `/tracker/${name}`), 400, "invalid-name");
  }
});

Deno.test("without the tracker, or with another version, the service says how to add it", async () => {
  await using folder = await tempFolder();
  await using app = await inProcess({ tracker: folder.path });
  const assertMissing = () =>
    assertProblem(
      app.send("GET", "/tracker/pose.js"),
      404,
      "tracker-not-installed",
      /npm install @mediapipe\/pose@0\./,
    );
  await assertMissing();
  await Deno.writeTextFile(`${folder.path}/pose.js`, "");
  await Deno.writeTextFile(`${folder.path}/package.json`, '{"version": "0.4.0"}');
  await assertMissing();
});

Deno.test("only the tracker's worker may evaluate scripts, and it can reach only the service", async () => {
  await using dashboard = await tempFolder();
  for (const name of ["index.html", "webcam.html", "tracker-worker.js"]) {
    await Deno.writeTextFile(`${dashboard.path}/${name}`, " ");
  }
  await using app = await inProcess({ dashboard: dashboard.path });
  const policyOf = async (path) => (await app.send("GET", path)).headers.get("content-security-policy");
  assert.equal(await policyOf("/webcam"), await policyOf("/"));
  assert.doesNotMatch(await policyOf("/"), /'unsafe-eval'/);
  assert.equal(
    await policyOf("/tracker-worker.js"),
    "default-src 'none'; script-src 'self' 'unsafe-eval'; connect-src 'self'",
  );
});
