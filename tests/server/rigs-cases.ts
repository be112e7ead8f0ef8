import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { rigSchema } from "../../src/server/schemas.ts";
import { blockFigure, glbOf } from "../rig/support/block-figure.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { assertProblem, frames, inProcess, rigFile, tempFolder } from "./support.ts";

const MAIN = "/v1/stages/main";
const hasBone = ({ skeleton }, bone) => skeleton.some(({ humanoid }) => humanoid === bone);

Deno.test("an uploaded rig can be listed, posed, downloaded and deleted", async () => {
  await using api = await inProcess();
  const file = rigFile({ size: 2 }), response = await api.send("PUT", "/v1/rigs/giant", file);
  const rig = await response.json();
  assert.deepEqual([response.status, rig.format, rig.report.missing], [201, "json", []]);
  assert.deepEqual(rigSchema.parse(rig), await api.json("GET", "/v1/rigs/giant"));
  assert.deepEqual((await api.json("GET", "/v1/rigs")).rigs.map(({ name }) => name), [
    "mannequin",
    "unity-chan",
    "giant",
  ]);

  const height = async (name) =>
    (await api.json("POST", `/v1/retarget?rig=${name}`, frames(1))).frames[0].poses[0].hips[1];
  assert.ok(Math.abs(await height("giant") / await height("mannequin") - 2) < 0.01);
  assert.equal(await (await api.send("GET", rig.model.url)).text(), file);

  await api.json("PATCH", MAIN, { rigByPerson: { 1: "giant" } });
  await assertProblem(api.send("DELETE", "/v1/rigs/giant"), 409, "rig-in-use", /"main"/);
  await api.json("PUT", MAIN, {});
  await api.json("DELETE", "/v1/rigs/giant");
  await assertProblem(api.send("GET", "/v1/rigs/giant"), 404, "unknown-rig");
  assert.deepEqual(readdirSync(join(api.data, "rigs")), []);
});

Deno.test("a real VRM comes back byte for byte", needs("shared"), async () => {
  await using api = await inProcess();
  const bytes = await Deno.readFile(sharedPath("data/rigs/vrm0_cool_loops.vrm"));
  const { model } = await api.json("PUT", "/v1/rigs/loops", bytes);
  assert.equal(model.format, "vrm0");
  assert.deepEqual(await (await api.send("GET", model.url)).bytes(), bytes);
});

Deno.test("viewers get a new cast when the rig in use is corrected or replaced", async () => {
  await using api = await inProcess();
  const { model } = await api.json("PUT", "/v1/rigs/hero", rigFile());
  await api.json("PATCH", MAIN, { rig: "hero" });
  await using feed = await api.feed();
  const cast = (await feed.next("cast")).data;
  assert.deepEqual([cast.models, hasBone(cast, "neck")], [{ hero: model }, true]);

  await api.json("PUT", "/v1/rigs/hero/bone-map", { neck: null });
  const corrected = (await feed.next("cast")).data;
  assert.deepEqual([corrected.models, hasBone(corrected, "neck")], [{ hero: model }, false]);

  assert.equal((await api.send("PUT", "/v1/rigs/hero", rigFile({ size: 0.5 }))).status, 200);
  assert.notEqual((await feed.next("cast")).data.models.hero.revision, model.revision);
  await assertProblem(api.send("GET", model.url), 404, "unknown-revision");
  assert.equal(readdirSync(join(api.data, "rigs")).length, 2);
});

Deno.test("a refused upload or correction leaves the stored rig as it was", async () => {
  await using api = await inProcess();
  const before = await api.json("PUT", `/v1/rigs/hero?boneMap=${encodeURIComponent('{"neck":null}')}`, rigFile());
  assert.deepEqual([before.boneMap, hasBone(before, "neck")], [{ neck: null }, false]);
  const put = (path, body) => api.send("PUT", `/v1/rigs/${path}`, body);
  const { report } = await assertProblem(
    put("hero", rigFile({ without: "leftUpperLeg" })),
    400,
    "missing-bones",
    /leftUpperLeg/,
  );
  assert.ok(report.nodes.length > 10);
  await assertProblem(put("hero", "not a model"), 400, "invalid-rig");
  await assertProblem(put("hero?boneMap=hips", rigFile()), 400, "invalid-bone-map", /"hips"/);
  await assertProblem(put("hero/bone-map", { hips: "Nowhere" }), 400, "invalid-bone-map", /"Nowhere"/);
  assert.deepEqual(await api.json("GET", "/v1/rigs/hero"), before);

  await assertProblem(put("mannequin", rigFile()), 409, "built-in-rig");
  await assertProblem(api.send("DELETE", "/v1/rigs/mannequin"), 409, "built-in-rig");
  await assertProblem(api.send("GET", "/v1/rigs/mannequin/model"), 404, "built-in-rig");
});

Deno.test("odd names stay text, stay apart and survive a restart, with settings and bone maps", async () => {
  await using temp = await tempFolder();
  const names = ['<img onerror="x">', "ユニティちゃん", "Hero", "hero", "con", "__proto__", "50% off?", "..x"];
  const path = (name) => `/v1/rigs/${encodeURIComponent(name)}`, before = [];
  {
    await using api = await inProcess({ data: temp.path });
    for (const [i, name] of names.entries()) await api.json("PUT", path(name), rigFile({ size: 1 + i / 10 }));
    await api.json("PUT", `${path(names[0])}/bone-map`, { neck: null });
    await api.json("PUT", "/v1/stages/Side", { rig: names[0], mirror: true, rigByPerson: { 1: "__proto__" } });
    await assertProblem(api.send("PUT", path("../up"), rigFile()), 400, "invalid-name");
    for (const name of names) before.push(await api.json("GET", path(name)));
  }
  for (const file of readdirSync(join(temp.path, "rigs"))) {
    assert.match(file, /^[a-z0-9-]+(\.[0-9a-f]+\.model|\.json)$/);
  }

  await using api = await inProcess({ data: temp.path });
  for (const [i, name] of names.entries()) {
    assert.deepEqual([before[i].name, await api.json("GET", path(name))], [name, before[i]]);
    const download = await api.send("GET", before[i].model.url);
    assert.match(
      download.headers.get("content-disposition"),
      /^attachment; filename="[\w.-]+"; filename\*=UTF-8''\S+$/,
    );
    assert.equal(await download.text(), rigFile({ size: 1 + i / 10 }));
  }
  const { rig, mirror } = await api.json("GET", "/v1/stages/Side");
  assert.deepEqual([rig, mirror, api.log], [names[0], true, []]);
});

Deno.test("corrupt and newer stored files are reported and kept, while the rest loads", async () => {
  await using temp = await tempFolder();
  const stored = (folder, pattern) =>
    join(temp.path, folder, readdirSync(join(temp.path, folder)).find((file) => pattern.test(file)));
  {
    await using api = await inProcess({ data: temp.path });
    for (const name of ["good", "cut", "newer"]) await api.json("PUT", `/v1/rigs/${name}`, rigFile());
    await api.json("PUT", MAIN, { mirror: true });
  }
  await Deno.truncate(stored("rigs", /^cut.*model$/), 100);
  const newer = stored("rigs", /^newer.*json$/);
  await Deno.writeTextFile(newer, (await Deno.readTextFile(newer)).replace('"version": 1', '"version": 2'));
  await Deno.writeTextFile(stored("stages", /^main/), '{"posewire": "sta');

  await using api = await inProcess({ data: temp.path });
  const { warnings } = await api.json("GET", "/healthz");
  assert.deepEqual(warnings, api.log.toSorted());
  assert.match(warnings.join("\n"), /rig cut-.*damaged.*\n.*rig newer-.*"version" is 2.*\n.*stage main-/);
  assert.deepEqual((await api.json("GET", "/v1/rigs")).rigs.slice(2).map(({ name }) => name), ["good"]);
  await api.json("PATCH", MAIN, { raw: true });
  assert.equal(await Deno.readTextFile(stored("stages", /unreadable/)), '{"posewire": "sta');
});

Deno.test("when the data folder cannot be written, the change is refused and frames still flow", async () => {
  await using api = await inProcess();
  await Deno.remove(api.data, { recursive: true });
  await Deno.writeTextFile(api.data, "a file where the folder should be");
  await assertProblem(api.send("PATCH", MAIN, { mirror: true }), 507, "storage-failed", /POSEWIRE_DATA/);
  await assertProblem(api.send("PUT", "/v1/rigs/hero", rigFile()), 507, "storage-failed");
  await assertProblem(api.send("POST", `${MAIN}/recording`), 507, "storage-failed");
  assert.equal((await api.json("GET", MAIN)).mirror, false);
  assert.equal((await api.json("POST", `${MAIN}/frames`, frames(1))).accepted, 1);
});

Deno.test("a rig's report has the volumes of its mesh, compressed or not, and a built-in rig's has its own", async () => {
  await using api = await inProcess();
  for (const storage of ["plain", "meshopt", "draco"]) {
    const response = await api.send("PUT", `/v1/rigs/${storage}`, glbOf(await blockFigure(undefined, { storage })));
    const { source, parts } = (await response.json()).report.volumes;
    assert.deepEqual([source, parts.head.half[0].toFixed(2)], ["mesh", "0.14"]);
  }
  assert.equal((await api.json("GET", "/v1/rigs/unity-chan")).report.volumes.source, "proportions");
});
