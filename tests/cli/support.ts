import { join } from "node:path";
import { frames, rigFile, tempFolder } from "../server/support.ts";
import { spawnCli } from "../support/service.ts";

export async function finished(child) {
  const { code, stdout, stderr } = await child.output(), decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

/** A folder with `take.json` (31 simulated frames) and `giant.json` (a rig), and a way to run the CLI in it. */
export async function workspace(files = {}) {
  const temp = await tempFolder(), at = (name) => join(temp.path, name);
  const all = { "take.json": JSON.stringify(frames(31)), "giant.json": rigFile({ size: 2 }), ...files };
  for (const [name, text] of Object.entries(all)) await Deno.writeTextFile(at(name), text);
  return {
    ...temp,
    at,
    spawn: (line) => spawnCli(line.split(" "), { cwd: temp.path }),
    run: (line) => finished(spawnCli(line.split(" ").filter(Boolean), { cwd: temp.path, stdin: "null" })),
    read: (name) => Deno.readTextFile(at(name)),
    list: () => [...Deno.readDirSync(temp.path)].map(({ name }) => name).sort(),
  };
}
