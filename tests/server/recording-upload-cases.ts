import assert from "node:assert/strict";
import { assertProblem, frames, inProcess } from "./support.ts";

const listed = async (app) => (await app.json("GET", "/v1/recordings")).recordings;

Deno.test("posted frames are kept as a recording that gives the same poses, and no stage plays them", async () => {
  await using app = await inProcess();
  const sent = frames(300).filter((_, i) => i % 7 !== 3);
  const { warnings, warningCodes: _, ...kept } = await app.json("POST", "/v1/recordings?title=A%20%3Cwave%3E", sent);
  assert.deepEqual([kept.title, kept.frames, kept.simulated, warnings], ["A <wave>", sent.length, false, []]);
  assert.deepEqual(await listed(app), [kept]);
  assert.equal((await app.status()).frames, 0);
  const text = await (await app.send("GET", kept.url)).text();
  const [stored, direct] = await Promise.all([text, sent].map((body) => app.json("POST", "/v1/retarget", body)));
  stored.frames.forEach(({ time, poses: [{ rotations }] }, i) => {
    assert.ok(Math.abs(time - sent[i].time) < 1e-5);
    rotations.forEach((value, at) => assert.ok(Math.abs(value - direct.frames[i].poses[0].rotations[at]) < 1e-3));
  });

  const marked = await app.json("POST", "/v1/recordings", text.replace('"simulated":false', '"simulated":true'));
  assert.ok(marked.simulated && marked.name !== kept.name);
});

Deno.test("nothing is kept of frames that are refused, or that do not fit", async () => {
  await using app = await inProcess({ recordingBytes: 100_000 });
  await assertProblem(app.send("POST", "/v1/recordings", []), 400, "no-frames");
  assert.equal((await app.send("POST", "/v1/recordings", [...frames(3), { bodies: 7 }])).ok, false);
  await assertProblem(app.send("POST", "/v1/recordings?title=a%0Ab", frames(1)), 400, "invalid-option");
  await assertProblem(app.send("POST", "/v1/recordings", frames(300)), 507, "storage-failed", /reached their limit/);
  assert.deepEqual(await listed(app), []);
  assert.equal((await app.json("POST", "/v1/recordings", frames(2))).frames, 2);
});

Deno.test("keeping a recording needs the full token", async () => {
  await using app = await inProcess({ token: "secret", viewToken: "watcher" });
  const post = (token) => app.send("POST", "/v1/recordings", frames(1), { authorization: `Bearer ${token}` });
  assert.deepEqual([(await post("other")).status, (await post("watcher")).status], [401, 403]);
  assert.equal((await post("secret")).status, 201);
});
