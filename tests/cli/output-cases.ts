// What `-o` does to whatever is already at its path, and what a run leaves behind.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { planBatch } from "../../src/cli/batch/plan.ts";
import { identities, refuseInput } from "../../src/cli/file-identity.ts";
import { frames } from "../server/support.ts";
import { denoArgs } from "../support/service.ts";
import { finished, workspace } from "./support.ts";

const posix = { ignore: Deno.build.os === "windows" };
const isRoot = Deno.uid() === 0;
const SCENE = JSON.stringify({ version: 1, duration: 0.2, characters: [{ id: "a" }] });
const LINES = frames(360).map((frame) => JSON.stringify(frame));
const COMMANDS = ["retarget take.json", "bake scene.json", "simulate --duration 0.2"];

async function succeeds(folder, line) {
  const { code, stdout, stderr } = await folder.run(line);
  assert.equal(code, 0, stderr);
  return stdout;
}

/** Root may write anywhere, unless it gives up its capabilities. */
function runAsUser(folder, line) {
  const prefix = isRoot ? ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] : [];
  const [command, ...args] = [...prefix, Deno.execPath(), ...denoArgs(), ...line.split(" ")];
  return spawnSync(command, args, { cwd: folder.path, encoding: "utf8" });
}

const modeOf = (path) => Deno.statSync(path).mode & 0o777;
const hidden = (path) => [...Deno.readDirSync(path)].map(({ name }) => name).filter((name) => name[0] === ".").sort();

/** A run that has begun its draft in `path`, and waits for the rest of its input. */
async function stalled(folder, line, path = folder.path) {
  const before = hidden(path), child = folder.spawn(line), input = child.stdin.getWriter();
  await input.write(new TextEncoder().encode(`${LINES.join("\n")}\n`));
  const hasDraft = (name) => !before.includes(name) && [...Deno.readDirSync(`${path}/${name}`)].length > 1;
  while (!hidden(path).some(hasDraft)) await delay(20);
  return {
    drafts: hidden(path).find(hasDraft),
    async end(signal) {
      if (signal) child.kill(signal);
      else await input.close();
      const result = await finished(child);
      if (signal) await input.abort();
      return result;
    },
  };
}

Deno.test("every command's -o keeps a file's mode and owner, and writes through a link", posix, async () => {
  await using folder = await workspace({ "scene.json": SCENE });
  await Deno.symlink("private.json", folder.at("link.json"));
  for (const command of COMMANDS) {
    await Deno.writeTextFile(folder.at("private.json"), "old", { mode: 0o600 });
    if (isRoot) await Deno.chown(folder.at("private.json"), 1234, 4321);
    const before = Deno.statSync(folder.at("private.json"));
    await succeeds(folder, `${command} -o link.json`);
    assert.equal(await folder.read("private.json"), await succeeds(folder, command));
    const { mode, uid, gid } = Deno.statSync(folder.at("private.json"));
    assert.deepEqual([mode & 0o777, uid, gid], [0o600, before.uid, before.gid]);
    assert.equal(Deno.readLinkSync(folder.at("link.json")), "private.json");
  }
  assert.deepEqual(hidden(folder.path), []);
});

Deno.test("-o follows links to a file that is not there yet, and refuses a loop", posix, async () => {
  await using folder = await workspace();
  await Deno.mkdir(folder.at("far/deep"), { recursive: true });
  const links = { "a.json": "b.json", "b.json": "near/../new.json", near: "far/deep", "loop.json": "loop.json" };
  for (const [name, target] of Object.entries(links)) await Deno.symlink(target, folder.at(name));
  await succeeds(folder, "retarget take.json -o a.json");
  assert.equal(JSON.parse(await folder.read("far/new.json")).frames.length, 31);
  const { code, stderr } = await folder.run("retarget take.json -o loop.json");
  assert.equal(code, 1);
  assert.match(stderr, /Cannot write "loop.json": Too many levels/);
  for (const [name, target] of Object.entries(links)) assert.equal(Deno.readLinkSync(folder.at(name)), target);
});

Deno.test("-o changes a file under all its names, and not at all if the input fails", async () => {
  await using folder = await workspace({ "a.json": "old".repeat(1e5) });
  await Deno.link(folder.at("a.json"), folder.at("b.json"));
  await Deno.writeTextFile(folder.at("bad.jsonl"), [...LINES, '{"bodies": 7}', ...LINES].join("\n"));
  assert.equal((await folder.run("retarget bad.jsonl --live -o a.json")).code, 1);
  assert.equal(await folder.read("b.json"), "old".repeat(1e5));
  await succeeds(folder, "retarget take.json -o a.json");
  assert.equal(JSON.parse(await folder.read("b.json")).frames.length, 31);
  assert.deepEqual(hidden(folder.path), []);
});

Deno.test("-o streams into a FIFO, which takes one person's file", posix, async () => {
  await using folder = await workspace();
  execFileSync("mkfifo", [folder.at("pipe")]);
  const reader = new Deno.Command("timeout", {
    args: ["60", "cat", folder.at("pipe")],
    stdout: "piped",
    stderr: "piped",
  });
  const [{ stdout }] = await Promise.all([finished(reader.spawn()), succeeds(folder, "retarget take.json -o pipe")]);
  assert.equal(JSON.parse(stdout).frames.length, 31);
  assert.ok(Deno.statSync(folder.at("pipe")).isFifo);

  await succeeds(folder, "simulate --duration 1 --people 2 -o pair.json");
  const { code, stderr } = await folder.run("retarget pair.json --format bvh -o pipe");
  assert.equal(code, 2);
  assert.match(stderr, /each of 2 people .* "pipe" takes one/);
});

Deno.test(
  "-o takes stdout and the null device by their names, and none of the runtime's descriptors",
  posix,
  async () => {
    await using folder = await workspace();
    // Through links, which are all that a fault here could replace.
    for (const name of ["stdout", "null", "fd/3"]) await Deno.symlink(`/dev/${name}`, folder.at(name.replace("/", "")));
    await succeeds(folder, "simulate --duration 1 --people 2 -o pair.json");
    const before = folder.list();
    assert.equal(JSON.parse(await succeeds(folder, "retarget take.json -o stdout")).frames.length, 31);
    assert.equal(await succeeds(folder, "retarget pair.json --format bvh -o null"), "");
    assert.match((await folder.run("simulate -o fd3")).stderr, /"fd3": descriptor 3 does not reach Posewire/);
    assert.deepEqual(folder.list(), before);
    assert.equal(Deno.readLinkSync(folder.at("null")), "/dev/null");
  },
);

Deno.test("-o refuses a read-only file, and writes a writable one in a read-only folder", posix, async () => {
  await using folder = await workspace({ "kept.json": "old" });
  await Deno.chmod(folder.at("kept.json"), 0o444);
  const { status, stderr } = runAsUser(folder, "retarget take.json -o kept.json");
  assert.equal(status, 1);
  assert.match(stderr, /Cannot write "kept.json": Permission denied. .* read-only/);
  assert.equal(await folder.read("kept.json"), "old");

  await Deno.chmod(folder.at("kept.json"), 0o666);
  if (isRoot) await Deno.chown(folder.at("kept.json"), 1234, 4321);
  const owner = Deno.statSync(folder.at("kept.json")).uid;
  for (const mode of [0o500, 0o700]) {
    await Deno.writeTextFile(folder.at("kept.json"), "old");
    await Deno.chmod(folder.path, mode);
    assert.equal(runAsUser(folder, "retarget take.json -o kept.json").status, 0);
    assert.equal(JSON.parse(await folder.read("kept.json")).frames.length, 31);
    assert.equal(Deno.statSync(folder.at("kept.json")).uid, owner);
  }
});

Deno.test("a hang-up removes the draft, which nobody else could read", posix, async () => {
  await using folder = await workspace();
  const run = await stalled(folder, "retarget - --live -o out.json");
  assert.equal(modeOf(folder.at(run.drafts)), 0o700);
  assert.equal((await run.end("SIGHUP")).code, 129);
  assert.deepEqual(folder.list(), ["giant.json", "take.json"]);
});

Deno.test("the next run removes a killed run's draft, but not a running one's, nor a user's file", posix, async () => {
  const mine = [".out.json.0123abcd.tmp", ".posewire-drafts-0123abcd"];
  await using folder = await workspace(Object.fromEntries(mine.map((name) => [name, "mine"])));
  const running = await stalled(folder, "retarget - --live -o slow.json");
  const killed = [
    await stalled(folder, "retarget - --live -o a.json"),
    await stalled(folder, "retarget - --live -o b.json"),
  ];
  await Deno.writeTextFile(folder.at(`${killed[1].drafts}/notes.txt`), "mine");
  for (const run of killed) await run.end("SIGKILL");
  assert.equal(hidden(folder.path).length, 5);

  await succeeds(folder, "simulate --duration 0.1 -o other.json");
  assert.deepEqual(hidden(folder.path), [...mine, running.drafts, killed[1].drafts].sort());
  assert.deepEqual([...Deno.readDirSync(folder.at(killed[1].drafts))].map(({ name }) => name), ["notes.txt"]);
  assert.equal((await running.end()).code, 0);
  assert.equal(JSON.parse(await folder.read("slow.json")).frames.length, 360);
});

Deno.test("a batch refuses two outputs that are one file", posix, async () => {
  await using folder = await workspace({ "other.json": "[]", "take.bvh": "" });
  const plan = () => planBatch([folder.at("take.json"), folder.at("other.json")], folder.path, "bvh");
  await Deno.link(folder.at("take.bvh"), folder.at("other.bvh"));
  assert.throws(plan, /take.bvh" and ".*other.bvh" are one file/);
  for (const name of ["take.bvh", "other.bvh"]) await Deno.remove(folder.at(name));
  await Deno.symlink("take.bvh", folder.at("other.bvh"));
  assert.throws(plan, /are one file/);
});

Deno.test("files and folders whose 64-bit ids round to one double are told apart", async () => {
  await using folder = await workspace({ "old.bvh": "old" });
  await Deno.link(folder.at("take.json"), folder.at("same.json"));
  for (const name of ["monday", "tuesday"]) {
    await Deno.mkdir(folder.at(`takes/${name}`), { recursive: true });
    await Deno.copyFile(folder.at("take.json"), folder.at(`takes/${name}/take.json`));
  }
  const { statSync } = Deno;
  using stack = new DisposableStack();
  stack.defer(() => Deno.statSync = statSync);
  Deno.statSync = (path) => ({ ...statSync(path), ino: 2 ** 60 });

  assert.equal(planBatch([folder.at("takes")], folder.at("out"), "bvh").length, 2);
  const inputs = identities([folder.at("take.json")]);
  refuseInput(folder.at("old.bvh"), inputs);
  assert.throws(() => refuseInput(folder.at("same.json"), inputs), /is also an input/);
});

Deno.test(
  "a batch keeps modes and writes through links, and the next removes a killed one's drafts",
  posix,
  async () => {
    await using folder = await workspace({ "far.bvh": "old" });
    await Deno.mkdir(folder.at("out"));
    execFileSync("mkfifo", [folder.at("slow.json")]);
    const killed = folder.spawn("retarget slow.json -o out");
    // This opens once the batch has reached the pipe, which then keeps it waiting.
    using _pipe = await Deno.open(folder.at("slow.json"), { write: true });
    killed.kill("SIGKILL");
    await Promise.all([finished(killed), killed.stdin.close()]);
    assert.equal(hidden(folder.at("out")).length, 1);

    await Deno.copyFile(folder.at("take.json"), folder.at("other.json"));
    await Deno.writeTextFile(folder.at("out/take.bvh"), "old", { mode: 0o600 });
    await Deno.symlink("../far.bvh", folder.at("out/other.bvh"));
    await succeeds(folder, "retarget take.json other.json --format bvh -o out");
    assert.match(await folder.read("far.bvh"), /Frames: 31\n/);
    assert.equal(await folder.read("out/take.bvh"), await folder.read("far.bvh"));
    assert.deepEqual([modeOf(folder.at("out/take.bvh")), hidden(folder.at("out"))], [0o600, []]);
  },
);
