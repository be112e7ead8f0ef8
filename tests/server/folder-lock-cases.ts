import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { lockFolder } from "../../src/server/store/folder-lock.ts";
import { needs } from "../support/needs.ts";
import { startService } from "../support/service.ts";
import { busInProcess } from "./bus/support.ts";
import { inProcess, tempFolder } from "./support.ts";

const IN_USE = /Another service is using the data folder ".*": stop that one, or choose another folder with --data/;

Deno.test("a second service is refused the data folder, by any path, until kill -9 ends the first", async () => {
  await using temp = await tempFolder();
  const data = join(temp.path, "not", "made", "yet"), link = join(temp.path, "link");
  await using first = await startService({ data });
  await Deno.symlink(data, link, { type: "junction" });
  await assert.rejects(startService({ data }), IN_USE);
  await assert.rejects(inProcess({ data: link }), IN_USE);
  await first.stop("SIGKILL");
  await using second = await inProcess({ data: link });
  assert.deepEqual(second.log, []);
});

Deno.test("a linked folder is locked by a process that has permission for the link alone", async () => {
  await using temp = await tempFolder();
  const link = join(temp.path, "link"), module = import.meta.resolve("../../src/server/store/folder-lock.ts");
  await Deno.mkdir(join(temp.path, "real"));
  await Deno.symlink(join(temp.path, "real"), link, { type: "junction" });
  const script = join(temp.path, "lock.js");
  await Deno.writeTextFile(
    script,
    `import { lockFolder } from "${module}"; await lockFolder(Deno.args[0], console.log);`,
  );
  const args = ["run", "--no-prompt", `--allow-read=${link}`, `--allow-write=${link}`, script, link];
  const { success, stdout } = await new Deno.Command(Deno.execPath(), { args }).output();
  assert.deepEqual([success, new TextDecoder().decode(stdout)], [true, ""]);
});

Deno.test("a service on a bus holds its whole data folder", needs("nats"), async () => {
  await using bus = await busInProcess();
  const { data } = await bus.join();
  await assert.rejects(bus.join({ data }), IN_USE);
  await assert.rejects(inProcess({ data }), IN_USE);
});

Deno.test("a service that stored nothing leaves no folder behind, and takes none away", async () => {
  await using temp = await tempFolder();
  const data = join(temp.path, "data");
  for (const folder of [data, temp.path]) await (await inProcess({ data: folder }))[Symbol.asyncDispose]();
  assert.deepEqual([existsSync(data), existsSync(temp.path)], [false, true]);
});

Deno.test("a folder that cannot be made is used unlocked, with a warning", async () => {
  await using temp = await tempFolder();
  const warnings = [];
  await Deno.writeTextFile(join(temp.path, "file"), "");
  await using _ = await lockFolder(join(temp.path, "file", "data"), (line) => warnings.push(line));
  assert.match(warnings.join(), /^Cannot lock the data folder ".*data": .*Let no other service use it\.$/);
});
