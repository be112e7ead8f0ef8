import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { takeOptionsSchema } from "../../src/retarget/options.ts";
import { eventually, frames, inProcess } from "../server/support.ts";
import { finished, workspace } from "./support.ts";

const lines = (list) => new TextEncoder().encode(list.map((frame) => `${JSON.stringify(frame)}\n`).join(""));

Deno.test("retarget prints the document that POST gives, with each kind of option", async () => {
  await using folder = await workspace();
  await using api = await inProcess();
  const { code, stdout, stderr } = await folder.run(
    "retarget take.json --rig unity-chan --mirror --solver orientation --fps 10 --zone -2,2,0,5 --space unity",
  );
  assert.deepEqual([code, stderr], [0, ""]);
  const query = "rig=unity-chan&mirror=true&solver=orientation&fps=10&zone=-2,2,0,5&space=unity";
  assert.deepEqual(JSON.parse(stdout), await api.json("POST", `/v1/retarget?${query}`, frames(31)));
});

Deno.test("retarget takes a rig file with corrections, --bone going before --bone-map", async () => {
  await using folder = await workspace({ "map.json": '{"neck": null, "hips": "Nowhere"}' });
  const { code, stdout, stderr } = await folder.run(
    "retarget take.json --rig giant.json --bone-map map.json --bone hips=0 --bone leftToes= -o out.json",
  );
  assert.deepEqual([code, stdout], [0, ""], stderr);
  const { rig, skeleton, frames } = JSON.parse(await folder.read("out.json"));
  const has = (bone) => skeleton.some(({ humanoid }) => humanoid === bone);
  assert.deepEqual([rig, has("neck"), has("leftToes"), has("rightToes")], ["giant", false, false, true]);
  assert.ok(frames[0].poses[0].hips[1] > 1.5);
});

Deno.test("retarget - writes poses while stdin is still open, and warnings go to stderr", async () => {
  await using folder = await workspace();
  const child = folder.spawn("retarget - --live"), input = child.stdin.getWriter(), list = frames(4);
  const output = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  await input.write(lines(list));
  let text = "";
  while (!text.includes('"poses"')) text += (await output.read()).value;
  await input.write(lines([list[1]]));
  await input.close();
  for (let next; !(next = await output.read()).done;) text += next.value;
  assert.equal(JSON.parse(text).frames.length, 5);
  assert.match(await new Response(child.stderr).text(), /^warning: Time goes back/);
  assert.equal((await child.status).code, 0);
});

Deno.test("a flag whose number may be left out takes only a number, and only where it is a flag", async () => {
  await using folder = await workspace({ "--reduce": JSON.stringify(frames(31)) });
  const glbOf = async (line) => {
    const { code, stderr } = await folder.run(`retarget -o out.glb ${line}`);
    assert.equal(code, 0, stderr);
    return await folder.read("out.glb");
  };
  const whole = await glbOf("take.json"), reduced = await glbOf("--reduce 5 take.json");
  assert.ok(reduced.length < whole.length && (await glbOf("--reduce 50 take.json")).length < reduced.length);
  assert.ok(await glbOf("--reduce take.json") === reduced && await glbOf("take.json --reduce") === reduced);
  assert.ok(await glbOf("-- --reduce") === whole, "after --, it is a file");
  assert.ok((await glbOf("--name --reduce take.json")).includes('"name":"--reduce"'), "after --name, it is the name");
});

Deno.test("a closed pipe ends retarget quietly", async () => {
  await using folder = await workspace({ "long.json": JSON.stringify(frames(600)) });
  const child = folder.spawn("retarget long.json");
  await child.stdin.close();
  for await (const _ of child.stdout) break;
  assert.deepEqual([await new Response(child.stderr).text(), (await child.status).code], ["", 0]);
});

Deno.test("bad input exits with 1 and bad usage with 2, each saying what is wrong, and no file is touched", async () => {
  const faulty = frames(200);
  faulty[199].bodies.find((body) => body.tracked).joints.length = 3;
  await using folder = await workspace({ "faulty.json": JSON.stringify(faulty), "out.json": "earlier" });
  await Deno.link(folder.at("take.json"), folder.at("link.json"));
  const before = [folder.list(), await folder.read("take.json")];
  const cases = [
    ["retarget faulty.json -o out.json", 1, /frame 199/],
    ["retarget missing.json", 1, /"missing.json": No such file/],
    ["retarget take.json --rig giant.json --bone hips=Nowhere", 1, /"Nowhere"/],
    ["retarget take.json -o nowhere/out.json", 1, /"nowhere\/out.json".*folder/],
    ["retarget take.json --rig robot", 2, /"robot".*mannequin, unity-chan/],
    ["retarget take.json --solver best", 2, /"best".*stable/],
    ["retarget take.json --miror", 2, /--miror[^]*--mirror/],
    ["retarget take.json --bone hips=0", 2, /built in/],
    ["retarget take.json -o out.dae", 2, /\.json/],
    ["retarget take.json -o link.json", 2, /also an input/],
    ["retarget take.json --rig giant.json -o ./giant.json", 2, /also an input/],
    ["", 2, /Usage: posewire/],
  ];
  await Promise.all(cases.map(async ([line, wanted, message]) => {
    const { code, stdout, stderr } = await folder.run(line);
    assert.deepEqual([code, stdout], [wanted, ""], `${line}: ${stderr}`);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /\.ts:\d/);
  }));
  assert.deepEqual([folder.list(), await folder.read("take.json")], before);
  assert.equal(await folder.read("out.json"), "earlier");
});

Deno.test("Ctrl-C leaves no half-written output", async () => {
  await using folder = await workspace();
  const before = folder.list(), child = folder.spawn("retarget - -o out.json"), input = child.stdin.getWriter();
  // The first bytes tell a recording from a clip, and nothing is written before that.
  await input.write(new TextEncoder().encode((await folder.read("take.json")).slice(0, -1)));
  await eventually(() => folder.list().length > before.length);
  child.kill("SIGINT");
  assert.equal((await finished(child)).code, 130);
  await input.close();
  assert.deepEqual(folder.list(), before);
});

Deno.test("--help and the manual have every option, and --help has examples", async () => {
  await using folder = await workspace();
  const { code, stdout } = await folder.run("retarget --help");
  const manual = await Deno.readTextFile(new URL("../../docs/cli.md", import.meta.url));
  assert.equal(code, 0);
  assert.match(stdout, /Examples:\n {2}posewire retarget/);
  for (const name of Object.keys(takeOptionsSchema.shape)) {
    for (const text of [stdout, manual]) assert.ok(text.includes(`--${name}`) || text.includes(`--no-${name}`), name);
  }
});

Deno.test("as a task, paths are relative to where the command was typed", async () => {
  await using folder = await workspace();
  const config = fileURLToPath(new URL("../../deno.json", import.meta.url));
  // A task that starts this test has set INIT_CWD already, and Deno would keep it.
  const { INIT_CWD: _, ...env } = Deno.env.toObject();
  const args = ["task", "-q", "--config", config, "posewire", "retarget", "take.json", "-o", "out.json"];
  const { code, stderr } = await finished(
    new Deno.Command(Deno.execPath(), { args, cwd: folder.path, env, clearEnv: true }),
  );
  assert.equal(code, 0, stderr);
  assert.equal(JSON.parse(await folder.read("out.json")).frames.length, 31);
});

Deno.test("an empty path, as from an unset shell variable, is refused in a sentence", async () => {
  await using folder = await workspace();
  const { code, stderr } = await finished(folder.spawn("retarget "));
  assert.equal(code, 1);
  assert.match(stderr, /^error: Cannot read "".*\n$/);
});
