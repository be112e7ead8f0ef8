import assert from "node:assert/strict";
import { score } from "../../scripts/quality/score.ts";
import { LIMITS } from "../../src/server/limits.ts";
import { poseDocumentSchema } from "../../src/server/schemas.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { assertProblem, frames, inProcess, onPort } from "./support.ts";

Deno.test(
  "a real recording, POSTed unedited as curl does, is answered with correct poses",
  needs("shared"),
  async () => {
    const body = await Deno.readFile(sharedPath("data/recordings/kinect2_dance.json"));
    const recording = JSON.parse(new TextDecoder().decode(body));
    await using service = await onPort({ pool: { workers: 1 } });
    for (const [rig, mirror] of [["mannequin", false], ["unity-chan", true]]) {
      const response = await fetch(
        `${service.url}/v1/retarget?solver=orientation&raw=true&rig=${rig}&mirror=${mirror}`,
        {
          method: "POST",
          headers: { "content-type": "application/x-www-form-urlencoded" },
          body,
        },
      );
      const document = await response.json(), figures = score(recording, document, { mirror });
      assert.deepEqual([document.backend, document.rig, document.frames.length], ["wasm-simd", rig, 411]);
      const { covered, armDeg95, legDeg95, hingeDeg, trunkDeg, travelX, travelZ } = figures;
      const travels = [travelX, travelZ].every((travel) => Math.abs(travel - 1) <= 0.1);
      const aims = armDeg95 <= 0.5 && legDeg95 <= 0.5 && hingeDeg <= 5 && trunkDeg <= 10;
      assert.ok(covered === 1 && aims && travels, JSON.stringify(figures));
    }
  },
);

Deno.test("POST /v1/retarget takes each kind of option from the query", async () => {
  await using api = await inProcess();
  const post = (query) => api.json("POST", `/v1/retarget?${query}`, frames(31));
  const plain = await post("format=json");
  assert.deepEqual(poseDocumentSchema.parse(plain), plain);
  assert.deepEqual([plain.rig, plain.backend, plain.frames.length, plain.frames[30].time], [
    "mannequin",
    "wasm-simd",
    31,
    1,
  ]);
  assert.equal((await post("backend=js")).backend, "js");
  assert.equal((await post("fps=10")).frames.length, 11);
  assert.deepEqual((await post("zone=5,6,5,6")).frames[10].poses, []);
  assert.deepEqual((await post("mirror=false")).frames, plain.frames);
  assert.notDeepEqual((await post("mirror")).frames, plain.frames);
});

Deno.test("an unknown or faulty option is refused by name, with the choices", async () => {
  await using api = await inProcess();
  const refused = (query, code, detail) =>
    assertProblem(api.send("POST", `/v1/retarget?${query}`, frames(1)), 400, code, detail);
  await refused("miror=true", "invalid-option", /"miror".*mirror, solver/);
  await refused("__proto__=1", "invalid-option", /"__proto__"/);
  await refused("solver=best", "invalid-option", /"solver" is "best".*stable.*orientation/);
  await refused("mirror=perhaps", "invalid-option", /"mirror" is "perhaps"/);
  await refused("fps=", "invalid-option", /"fps" is ""/);
  await refused("fps=0", "invalid-option", /"fps" is 0/);
  await refused("raw=1&raw=0", "invalid-option", /"raw" is given twice/);
  await refused("format=dae", "invalid-option", /"format" is "dae".*json/);
  await refused("rig=robot", "unknown-rig", /"robot".*"mannequin", "unity-chan"/);
});

Deno.test("a fault anywhere in the body gives a 400 that names it, never a cut-off 200", async () => {
  await using service = await onPort({ pool: { workers: 1 } });
  const post = (body) => fetch(`${service.url}/v1/retarget`, { method: "POST", body });
  for (const at of [0, 599]) {
    const list = frames(600);
    list[at].bodies.find((body) => body.tracked).joints[5].cameraX = "left";
    await assertProblem(post(JSON.stringify(list)), 400, "invalid-frame", new RegExp(`frame ${at}\\b.*elbowLeft`));
  }
  for (const body of ["", "{oops", JSON.stringify(frames(300)).slice(0, 100), '{"hello": 1}']) {
    const response = await post(body);
    assert.deepEqual([response.status, (await response.json()).status], [400, 400]);
  }
});

Deno.test("the reader's warnings reach the document", async () => {
  await using api = await inProcess();
  const list = frames(5);
  list[3].time = 0;
  assert.match((await api.json("POST", "/v1/retarget", list)).warnings.join(), /Time goes back/);
});

Deno.test("a body over the limit is refused, whether or not it declares its length", async () => {
  await using api = await inProcess();
  const declared = { "content-length": String(LIMITS.frameBytes + 1) };
  await assertProblem(
    api.send("POST", "/v1/retarget", "[]", declared),
    413,
    "body-too-large",
    /256 MB.*posewire retarget/,
  );
  const spaces = ReadableStream.from(Array(9).fill(new Uint8Array(1 << 20).fill(32)));
  await assertProblem(api.send("POST", "/v1/paths/sample", spaces), 413, "body-too-large", /8 MB/);
});

Deno.test("a file sent as a form's field gets advice", async () => {
  await using api = await inProcess();
  const form = { "content-type": "multipart/form-data; boundary=x" };
  await assertProblem(api.send("POST", "/v1/retarget", "--x--", form), 415, "multipart-body", /--data-binary/);
});

Deno.test("an upload that breaks off is not logged as a defect", async () => {
  await using api = await inProcess();
  const broken = new ReadableStream({ pull: (controller) => controller.error(new Error("reset")) });
  await assertProblem(api.send("POST", "/v1/retarget", broken), 400, "incomplete-body");
  assert.deepEqual(api.log, []);
});
