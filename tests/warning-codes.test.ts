import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readdirSync, readFileSync } from "node:fs";
import ts from "typescript";
import { bakeScene, convert, LiveRetargeter, loadRig, posesFromBinary, retarget } from "../src/mod.ts";
import { workspace } from "./cli/support.ts";
import { frames, inProcess, rigFile } from "./server/support.ts";

const at = (path) => new URL(`../${path}`, import.meta.url);

const literalsIn = (node) =>
  ts.isStringLiteral(node)
    ? [node.text]
    : ts.isConditionalExpression(node)
    ? [node.whenTrue, node.whenFalse].flatMap(literalsIn)
    : ts.isBinaryExpression(node) && node.operatorToken.getText() === "??"
    ? literalsIn(node.right)
    : [];

/** A code is written as the value of `code`, or as an argument of `warn`. A stage's own `warn` takes a topic instead. */
function codesIn(node) {
  // Zod has codes of its own.
  if (ts.isCallExpression(node) && node.expression.getText().endsWith("addIssue")) return [];
  const isCode = (ts.isPropertyAssignment(node) || ts.isVariableDeclaration(node)) && node.name.getText() === "code";
  const callee = ts.isCallExpression(node) ? node.expression.getText() : "";
  const isStagesOwn = callee === "this.warn" && /^stage[\\/]stage\.ts$/.test(node.getSourceFile().fileName);
  const isWarn = /^(job\.|this\.#?)?warn$/.test(callee) && !isStagesOwn;
  const written = isCode ? [node.initializer ?? node.name] : isWarn ? [...node.arguments] : [];
  const codes = written.flatMap(literalsIn).filter((text) => !text.includes(" "));
  node.forEachChild((child) => void codes.push(...codesIn(child)));
  return codes;
}

Deno.test("the manual lists each warning's code once, and no other", () => {
  const paths = readdirSync(at("src"), { recursive: true }).filter((path) => path.endsWith(".ts"));
  const used = paths.flatMap((path) => {
    const text = readFileSync(at(`src/${path}`), "utf8");
    return /warn/i.test(text) ? codesIn(ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true)) : [];
  });
  const manual = readFileSync(at("docs/messages.md"), "utf8");
  const tables = manual.match(/^\| Code +\| Means.*\n(\|.*\n)+/gm).join("");
  const listed = tables.match(/^\|[^|]*/gm).join().match(/(?<=`)[a-z]+(-[a-z]+)*(?=`)/g);
  assert.deepEqual(listed.sort(), [...new Set(used)].sort());
});

/** One warning each from the reader, the rig and the writer. */
const take = JSON.stringify(frames(9)).slice(0, -400);
const rig = JSON.parse(rigFile());
rig.skeleton[0].scale = [1, 1.2, 1];

function assertCoded({ warnings, warningCodes }, expected) {
  assert.deepEqual(warningCodes, Object.keys(expected));
  assert.equal(warnings.length, warningCodes.length);
  Object.values(expected).forEach((pattern, i) => assert.match(warnings[i], pattern));
}
const CUT = { "cut-off": /cut off/ },
  SCALED = { "non-uniform-scale": /non-uniform/ },
  EMPTY = { "empty-range": /no frame/ };

Deno.test("the library's results have a code beside each warning", async () => {
  const loaded = loadRig(JSON.stringify(rig)), live = new LiveRetargeter({ rig: loaded });
  assertCoded(loaded.report, SCALED);
  assertCoded(await retarget(take, { rig: loaded }), { ...CUT, ...SCALED });
  const binary = await convert(take, { rig: loaded, format: "pwp", from: 9 });
  for (const result of [binary, posesFromBinary(binary.files[0].bytes)]) {
    assertCoded(result, { ...CUT, ...SCALED, ...EMPTY });
  }
  live.push({ bodies: [] });
  assertCoded(live.summary, { ...SCALED, "nobody-tracked": /Nobody/ });
  const clip = (await convert(frames(9), { format: "bvh" })).files[0].bytes;
  assertCoded(await retarget(clip, { units: "cm" }), { "unused-option": /"units"/ });
});

Deno.test("the service's answers and the command's JSON have a code beside each warning", async () => {
  await using api = await inProcess();
  assertCoded((await api.json("PUT", "/v1/rigs/odd", rig)).report, SCALED);
  assertCoded(await api.json("POST", "/v1/retarget?rig=odd&from=9", take), { ...CUT, ...SCALED, ...EMPTY });
  const { headers } = await api.send("POST", "/v1/retarget?rig=odd&format=bvh", take);
  const [warnings, warningCodes] = ["warnings", "warning-codes"].map((name) =>
    JSON.parse(headers.get(`posewire-${name}`))
  );
  assertCoded({ warnings, warningCodes }, { ...CUT, ...SCALED });

  await using folder = await workspace({ "cut.json": take, "odd.json": JSON.stringify(rig) });
  assertCoded(JSON.parse((await folder.run("inspect cut.json --json")).stdout), CUT);
  assertCoded(JSON.parse((await folder.run("inspect odd.json --json")).stdout), SCALED);
});

Deno.test("a scene has a code beside each warning of its rigs, clips and routes", () => {
  const files = { "odd.json": JSON.stringify(rig), "cut.json": take, "walk.csv": "t,x,y,z,mood\n0,0,0,0,1\n1,0,0,1,1" };
  const scene = {
    version: 1,
    rigs: { odd: { file: "odd.json" } },
    clips: { cut: { file: "cut.json" } },
    characters: [{ id: "a", rig: "odd", route: { file: "walk.csv" }, tracks: [{ clip: "cut" }, { clip: "live" }] }],
  };
  const baked = bakeScene(scene, { readFile: (name) => new TextEncoder().encode(files[name]) });
  assertCoded(baked, { ...CUT, "route-columns-unused": /"mood"/, ...SCALED, "live-track-empty": /standIn/ });
});

Deno.test("binary poses without codes are read with a code for each warning", async () => {
  const { files: [{ bytes }] } = await convert(take, { format: "pwp" });
  const released = Buffer.from(Buffer.from(bytes).toString("latin1").replace("warningCodes", "somethingNew"), "latin1");
  assertCoded(posesFromBinary(released), { unknown: /cut off/ });
});
