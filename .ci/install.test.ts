// Installs the last commit in both ways, outside the checkout, and tries all that the package offers.
import assert from "node:assert/strict";
import { launchChromium } from "../scripts/chromium.ts";
import * as source from "../src/mod.ts";
import { instrument } from "../tests/dashboard/browser.ts";
import { assertExportSquats, recordSquat, says, squattingCamera } from "../tests/dashboard/webcam-support.ts";
import { assertPlaysClip, mixamoCharacter, mixamoClip } from "../tests/fbx/support/mixamo.ts";
import { blockFigure, glbOf } from "../tests/rig/support/block-figure.ts";
import { startNats } from "../tests/support/nats.ts";
import { LISTENING, pages, root, run, serveFolder, start, tempFolder } from "./support.ts";

/** Uses every export. It runs from its text in each runtime, so it names nothing outside itself. */
async function exercise(posewire, scenes, models) {
  const frames = [...posewire.simulate({ duration: 1, noise: 1, people: 2 })], text = JSON.stringify(frames);
  const files = {};
  for (const format of ["json", "jsonl", "pwp", "glb", "vrma", "bvh", "csv"]) {
    files[format] = (await posewire.convert(posewire.framesToBinary(frames), { format })).files;
  }
  const rig = posewire.loadRig(files.glb[0].bytes), document = await posewire.retarget(new Blob([text]), { rig });
  return {
    backend: document.backend,
    last: document.frames.at(-1),
    live: new posewire.LiveRetargeter({ rig: "unity-chan" }).push(frames[0]),
    files: Object.values(files).map((each) => each.length),
    binary: posewire.posesFromBinary(files.pwp[0].bytes).frames.length,
    scenes: scenes.map((scene) => posewire.bakeScene(scene, { fps: 2, duration: 3 }).frames.at(-1).poses.length),
    heads: models.map((base64) => Uint8Array.from(atob(base64), (char) => char.charCodeAt(0)))
      .map((bytes) => +posewire.loadRig(bytes).report.volumes.parts.head.half[0].toFixed(2)),
    length: posewire.samplePath({ points: [[0, 0, 0], [3, 0, 4]], samples: 2 }).length,
    refusal: await posewire.retarget("{").catch((error) => error instanceof posewire.PosewireError && error.code),
  };
}

const scenes = [...Deno.readDirSync(`${root}examples/scenes`)].filter(({ name }) => name.endsWith(".json"))
  .map(({ name }) => Deno.readTextFileSync(`${root}examples/scenes/${name}`));
const models = await Promise.all(
  ["meshopt", "draco"].map(async (storage) => glbOf(await blockFigure(undefined, { storage })).toBase64()),
);
const PROGRAM = `console.log(JSON.stringify(await (${exercise})(posewire, ...${JSON.stringify([scenes, models])})));`;

/** Runtimes differ in the last bit of their sines. */
function assertAlike(actual, expected, place = "result") {
  if (typeof expected === "number") {
    assert.ok(Math.abs(actual - expected) < 1e-4, `${place}: ${actual}, not ${expected}`);
  } else if (typeof expected !== "object") assert.equal(actual, expected, place);
  else for (const key of Object.keys(expected)) assertAlike(actual[key], expected[key], `${place}.${key}`);
}

const TYPED = `
import { convert, LiveRetargeter, loadRig, type PoseDocument, retarget, simulate } from "posewire";
const poses: PoseDocument = await retarget(simulate(), { rig: loadRig(""), solver: "stable" });
export const hips: readonly number[] = new LiveRetargeter().push({}).poses[0].hips;
export const blob = new Blob([(await convert("", { format: "glb" })).files[0].bytes]);
// @ts-expect-error
await retarget("", { solver: "fast" });
// @ts-expect-error
poses.frames[0].poses[0].values32;
`;

async function tryLibrary(t, cwd) {
  const expected = await exercise(source, scenes, models);
  assert.deepEqual(expected.heads, [0.14, 0.14]);
  assert.equal(expected.backend, "wasm-simd");
  await Deno.writeTextFile(`${cwd}/use.js`, `import * as posewire from "posewire";\n${PROGRAM}`);
  await t.step("the library in Node", async () => assertAlike(JSON.parse(await run("node use.js", { cwd })), expected));
  await t.step("the library in Deno, with no permissions", async () => {
    assertAlike(JSON.parse(await run(`"${Deno.execPath()}" run use.js`, { cwd })), expected);
  });
  await t.step("the library in a page", async () => {
    const script = `import * as posewire from "/node_modules/posewire/build/library/posewire.js";\n${PROGRAM}`;
    await Deno.writeTextFile(`${cwd}/use.html`, `<meta charset="utf-8"><script type="module">${script}</script>`);
    await using site = serveFolder(cwd);
    await using browser = await launchChromium();
    const page = await browser.newPage(), printed = page.waitForEvent("console", (line) => line.type() === "log");
    await page.goto(`${site.url}/use.html`);
    assertAlike(JSON.parse((await printed).text()), expected);
  });
  await t.step("its types under tsc --strict and deno check", async () => {
    await Deno.writeTextFile(`${cwd}/typed.ts`, TYPED);
    const flags = "--strict --noEmit --target es2022 --module nodenext";
    await run(`node "${root}node_modules/typescript/bin/tsc" ${flags} typed.ts`, { cwd });
    await run(`"${Deno.execPath()}" check typed.ts`, { cwd });
  });
}

async function tryCommands(t, cwd, bin) {
  const options = { cwd, env: { PATH: `${bin}:${Deno.env.get("PATH")}` } };
  await t.step("posewire converts, alone and in a batch, and bakes an example", async () => {
    await run(
      `mkdir takes; posewire simulate --duration 1 -o takes/a.json; cp takes/a.json takes/b.json
      posewire retarget takes --format glb -o clips/; posewire inspect clips/b.glb
      posewire bake "$(dirname "$(realpath "${bin}/posewire")")/../examples/scenes/high-five.json" -o scene.glb`,
      options,
    );
    const { backend, frames } = JSON.parse(await run("posewire retarget - --rig clips/a.glb < takes/a.json", options));
    assert.deepEqual([backend, frames.length], ["wasm-simd", 30]);
    await Deno.writeFile(`${cwd}/draco.glb`, Uint8Array.fromBase64(models[1]));
    assert.match(await run("posewire inspect draco.glb", options), /Body volumes, from the mesh/);
    await Deno.writeFile(`${cwd}/hero.fbx`, mixamoCharacter().binary());
    await Deno.writeFile(`${cwd}/wave.fbx`, mixamoClip().ascii());
    await run("posewire retarget wave.fbx --rig hero.fbx --raw -o wave.glb", options);
    await assertPlaysClip(await Deno.readFile(`${cwd}/wave.glb`));
    assert.match(await run("posewire --version", options), /^\d+\.\d+\.\d+\n$/);
    await run("posewire retarget absent.json", { ...options, code: 1 });
    await run("posewire retarget --nonsense", { ...options, code: 2 });
  });
  await t.step("every command's --help has examples", async () => {
    const names = [...(await run("posewire --help", options)).matchAll(/^ {2}(\w+) \[options\]/gm)].map(([, name]) =>
      name
    );
    assert.ok(names.includes("serve"));
    for (const command of ["posewire", "posewire-bridge", ...names.map((name) => `posewire ${name}`)]) {
      assert.match(await run(`${command} --help`, options), /Examples:\n {2}.*posewire/, command);
    }
  });
  await t.step("posewire serves the dashboard, its workers and the bridge, until Ctrl-C", async () => {
    await using service = start("exec posewire serve --port 0", options);
    const [, url] = await service.prints(LISTENING);
    const json = async (path, init) => await (await fetch(url + path, init)).json();
    const { report } = await json("/v1/rigs/draco", { method: "PUT", body: Uint8Array.fromBase64(models[1]) });
    assert.equal(report.volumes.source, "mesh");
    const script = /src="\/?([^"]+\.js)"/.exec(await (await fetch(url)).text())[1];
    assert.match(await (await fetch(`${url}/${script}`)).text(), /import|function/);
    for (const file of ["draco-worker.js", "draco-decoder.wasm", "ktx2-worker.js", "ktx2-transcoder.wasm"]) {
      assert.ok((await (await fetch(`${url}/${file}`)).bytes()).length > 50_000, file);
    }
    const body = JSON.stringify([...source.simulate({ people: 3 })]);
    assert.equal((await json("/v1/retarget", { method: "POST", body })).frames.length, 720);
    assert.equal((await json("/v1/scenes")).scenes.length, scenes.length);
    assert.ok((await json("/openapi.json")).paths["/v1/retarget"]);
    assert.match(await run(`curl -fsS ${url}/metrics`, options), /workers{state="(idle|busy)"} 1/);
    await run(`curl -fsS -T clips/a.glb ${url}/v1/rigs/a`, options);
    await run(`posewire-bridge --url ${url} --replay takes/a.json`, options);
    assert.ok((await json("/v1/stages/main")).status.frames > 0);
    Deno.kill(service.child.pid, "SIGINT");
    assert.equal(await service.exited, 0, service.stderr);
    await assert.rejects(fetch(url));
  });
  await t.step("two instances share a rig and a feed through NATS", async () => {
    await using nats = await startNats();
    await using owner = start(`exec posewire serve --port 0 --bus ${nats.url} --data owner --demo`, options);
    await using relay = start(`exec posewire serve --port 0 --bus ${nats.url} --data relay`, options);
    const [[, first], [, second]] = await Promise.all([owner, relay].map((each) => each.prints(LISTENING)));
    await run(`curl -fsS -T clips/a.glb ${first}/v1/rigs/a`, options);
    await run(`curl -fsS -X PATCH -d '{"rig": "a"}' ${second}/v1/stages/main`, options);
    await using viewer = start(`curl -fsSN ${second}/v1/stages/main/poses`, options);
    await viewer.prints(/"rig":"a"[^]*event: pose[^]*"rotations"/);
  });
}

async function tryWebcam(t, cwd) {
  await using browser = await launchChromium(squattingCamera());
  const context = await browser.newContext({ permissions: ["camera"] });
  await context.addInitScript(instrument, false);
  const serve = () => start("exec node_modules/.bin/posewire serve --port 0 --data webcam", { cwd });
  const open = async (url) => {
    const page = await context.newPage();
    await page.goto(url);
    return page;
  };
  await t.step("without the tracker, /webcam says how to add it, and that adds it", async () => {
    await Deno.remove(`${cwd}/node_modules/@mediapipe`, { recursive: true });
    await using service = serve();
    const [, url] = await service.prints(LISTENING), page = await open(`${url}/webcam`);
    await says(page, "#tracking-advice", "tracker is not installed");
    const command = await page.locator("#tracking-advice code").first().innerText();
    await page.close();
    await run(`${command} --ignore-scripts`, { cwd });
  });
  await t.step("a camera's squat moves the avatar, and its take exports", async () => {
    await using service = serve();
    const [, url] = await service.prints(LISTENING), page = await open(`${url}/webcam`);
    await recordSquat(page, await open(url), async () => (await (await fetch(`${url}/v1/stages/main`)).json()).status);
    await page.click("#camera-toggle");
    await assertExportSquats(page);
  });
}

/** A PATH with Node and the system's tools but no Deno, which is what a new user has. */
async function withoutDeno(folder) {
  await run(`mkdir tools; for name in node npm npx; do ln -s "$(command -v $name)" tools/; done`, { cwd: folder });
  return { PATH: `${folder}/tools:/usr/bin:/bin` };
}

const WAYS = {
  "a tarball": 'git clone -q "$CHECKOUT" ../clone; npm install "../clone/$(cd ../clone && npm pack --silent)"',
  "git": 'npm install "git+file://$CHECKOUT"',
};

for (const [way, install] of Object.entries(WAYS)) {
  Deno.test(`installed from ${way}`, async (t) => {
    await using temp = await tempFolder();
    const cwd = `${temp.path}/my app`, env = { ...await withoutDeno(temp.path), CHECKOUT: root };
    await Deno.mkdir(cwd);
    await Deno.writeTextFile(`${cwd}/package.json`, '{"private": true, "type": "module"}');
    await run(`${install}; rm -rf ../clone`, { cwd, env });
    await t.step("it brings no build or test tools", () => {
      const names = [...Deno.readDirSync(`${cwd}/node_modules`)].map(({ name }) => name);
      assert.deepEqual(
        names.filter((name) => !/^(\.|@?deno$|@mediapipe$|posewire$|kinect2$|node-(addon-api|gyp-build)$)/.test(name)),
        [],
      );
    });
    await t.step("it brings the manual, with its guides", () => {
      for (const page of pages) Deno.statSync(`${cwd}/node_modules/posewire/${page}`);
    });
    await tryLibrary(t, cwd);
    await tryCommands(t, cwd, `${cwd}/node_modules/.bin`);
    await t.step("it brings the tracker", () => void Deno.statSync(`${cwd}/node_modules/@mediapipe/pose/pose.js`));
    if (way === "a tarball") await tryWebcam(t, cwd);
  });
}

Deno.test("a fresh clone serves with only Node", async () => {
  await using temp = await tempFolder();
  const { deno } = JSON.parse(await Deno.readTextFile(`${root}package.json`)).optionalDependencies;
  const script = `git clone -q "${root}" clone; cd clone; npx -y deno@${deno} task start --port 0`;
  await using service = start(script, { cwd: temp.path, env: await withoutDeno(temp.path) });
  const [, url] = await service.prints(LISTENING, 300);
  assert.match(await (await fetch(url)).text(), /<title>Posewire/);
});

Deno.test("a clone made with Git for Windows' line endings has the bytes that were committed", async () => {
  await using temp = await tempFolder();
  const script = `for crlf in true false; do git clone -q -c core.autocrlf=$crlf "${root}" $crlf; done
    diff -rq --exclude=.git true false`;
  assert.equal(await run(script, { cwd: temp.path }), "");
});
