import assert from "node:assert/strict";
import { permissionsFor } from "../../bin/permissions.js";
import { finished, workspace } from "../cli/support.ts";

const place = { cwd: "/home/ann", env: {}, root: "/opt/posewire", temp: "/scratch" };
const granted = (line, more = {}) =>
  permissionsFor(line.split(" "), { ...place, ...more }).filter((flag) => /^--allow-(?!env)/.test(flag)).join(" ");
const script = new URL("../../scripts/posewire.ts", import.meta.url).pathname;
const posix = { ignore: Deno.build.os === "windows" };

/** With a temporary folder of its own, since the workspace lies in the system's, which may always be written to. */
const shell = (folder, line) =>
  finished(new Deno.Command("bash", {
    args: ["-c", `mkdir -p temp; posewire() { "${Deno.execPath()}" run -A "${script}" "$@"; }; ${line}`],
    cwd: folder.path,
    env: { INIT_CWD: folder.path, TMPDIR: folder.at("temp") },
    stdout: "piped",
    stderr: "piped",
  }).spawn());

Deno.test("each command gets the permissions that its command line calls for", posix, () => {
  assert.equal(granted("bench"), "");
  assert.equal(granted("--help"), "");
  assert.equal(granted("simulate"), "");
  assert.equal(granted("inspect a.vrm"), "--allow-read");
  assert.equal(granted("retarget a.json"), "--allow-read --allow-write=/scratch");
  for (const output of ["-o out/a.glb", "-oout/a.glb", "--output=out/a.glb", "--mirror -o out/"]) {
    assert.equal(granted(`retarget a.json ${output}`), "--allow-read --allow-write=/home/ann/out,/scratch");
  }
  assert.equal(granted("bake a.json -o a,b/c/d.glb"), "--allow-read --allow-write=/home/ann,/scratch");
  assert.equal(
    granted("serve --demo"),
    "--allow-read=/opt/posewire,/home/ann/posewire-data --allow-write=/home/ann/posewire-data --allow-net=127.0.0.1",
  );
  assert.equal(
    granted("serve --data /d --replay a.json", { env: { POSEWIRE_DATA: "/e", POSEWIRE_HOST: "::1" } }),
    "--allow-read=/opt/posewire,/d,/home/ann/a.json --allow-write=/d --allow-net=[::1]",
  );
  assert.match(granted("serve --vmc 127.0.0.1:39539"), /--allow-net$/);
  assert.match(granted("serve --osc 127.0.0.1:9000"), /--allow-net$/);
  assert.equal(granted("retarget \\\\nas\\takes\\a.json"), "--allow-all");
});

Deno.test("under those permissions, the awkward paths still work", posix, async () => {
  await using folder = await workspace();
  await Deno.mkdir(folder.at("a,b"));
  await Deno.symlink(folder.at("a,b"), folder.at("link"));
  const { code, stderr } = await shell(
    folder,
    `set -e
    posewire simulate --duration 0.2 --no-plane -o a,b/walk.jsonl
    posewire simulate --duration 0.2 > printed.json
    posewire retarget a,b/walk.jsonl take.json --format bvh -o link/new/
    posewire retarget <(cat take.json) -o link/piped.json
    posewire retarget /dev/stdin -o link/stdin.json < take.json`,
  );
  assert.equal(code, 0, stderr);
  assert.equal((await folder.read("a,b/walk.jsonl")).trim().split("\n").map((line) => JSON.parse(line)).length, 6);
  assert.equal(JSON.parse(await folder.read("printed.json")).length, 6);
  assert.match(await folder.read("a,b/new/walk.bvh"), /Frames: 6\n/);
  assert.equal(await folder.read("a,b/piped.json"), await folder.read("a,b/stdin.json"));
  assert.equal((await shell(folder, "posewire retarget - -o take.json < take.json")).code, 2);
});

Deno.test(
  "a path gets the permissions of the place that it leads to",
  { ignore: Deno.build.os !== "linux" },
  async () => {
    await using folder = await workspace();
    await using stack = new AsyncDisposableStack();
    const memory = await Deno.makeTempDir({ dir: "/dev/shm" });
    stack.defer(() => Deno.remove(memory, { recursive: true }));
    await Deno.copyFile(folder.at("take.json"), `${memory}/take.json`);
    await Deno.symlink(memory, folder.at("memory"));

    const { code, stderr } = await shell(
      folder,
      `set -e
    mkdir -p takes/deep; ln -s ../../memory/take.json takes/deep/a.json
    posewire retarget memory/take.json -o read.json
    posewire retarget take.json -o memory/written.json
    posewire retarget takes -o batch/
    ln -s memory/new.json dangling.json; posewire retarget take.json -o dangling.json`,
    );
    assert.equal(code, 0, stderr);
    for (const name of ["memory/written.json", "memory/new.json", "batch/deep/a.json"]) {
      assert.equal(await folder.read(name), await folder.read("read.json"));
    }
    const cwd = folder.path;
    assert.equal(granted("serve --data memory/not/yet", { cwd }), "--allow-all");
    assert.equal(granted("serve", { cwd, env: { POSEWIRE_REPLAY: "memory/take.json" } }), "--allow-all");
    assert.equal(granted("inspect take.json", { cwd: folder.at("memory") }), "--allow-all");
    assert.equal(granted("inspect take.json", { cwd }), "--allow-read");
  },
);

Deno.test("under those permissions, an output may be a link to another folder, a device or a pipe", posix, async () => {
  await using folder = await workspace();
  const { code, stderr } = await shell(
    folder,
    `set -e
    mkdir here there; ln -s ../there/new.json here/link.json
    posewire retarget take.json -o here/link.json; test -L here/link.json
    ln -s ../there/batch.json here/take.json; posewire retarget take.json -o here; cmp there/batch.json there/new.json
    posewire retarget take.json -o /dev/null
    echo before > log; posewire retarget take.json -o /dev/stdout >> log
    posewire retarget take.json -o >(cat > piped.json); wait $!`,
  );
  assert.equal(code, 0, stderr);
  const expected = await folder.read("there/new.json");
  assert.equal(JSON.parse(expected).frames.length, 31);
  assert.deepEqual([await folder.read("log"), await folder.read("piped.json")], [`before\n${expected}`, expected]);
  assert.equal(granted("simulate -o /dev/stdout").includes("--allow-all"), false);
});

Deno.test("the launcher passes a signal on, and the exit code back", posix, async () => {
  await using folder = await workspace();
  const child = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", script, "serve", "--port", "0"],
    env: { INIT_CWD: folder.path },
    stdout: "null",
    stderr: "piped",
  }).spawn();
  for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
    if (text.includes("listening on")) child.kill("SIGTERM");
  }
  assert.equal((await child.status).code, 0);
});

Deno.test("a package that is named in two places has one version", async () => {
  const read = async (path) => JSON.parse(await Deno.readTextFile(new URL(`../../${path}`, import.meta.url)));
  const [{ imports }, bridge, own] = await Promise.all(
    ["deno.json", "native-bridge/package.json", "package.json"].map(read),
  );
  for (const [name, version] of Object.entries(bridge.dependencies)) {
    assert.equal(imports[name], `npm:${name}@${version}`);
  }
  assert.equal(own.optionalDependencies.kinect2, bridge.optionalDependencies.kinect2);
});
