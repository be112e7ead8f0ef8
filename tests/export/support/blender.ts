// Files as Blender imports them.
import assert from "node:assert/strict";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Quaternion, Vector3 } from "three";
import { tempFolder } from "../../server/support.ts";

const SCRIPT = fileURLToPath(new URL("blender.py", import.meta.url));
const FLAGS = "--background --factory-startup -noaudio --threads 1 --python-exit-code 1".split(" ");

/** One process for all the files, each `{ bytes, format, rate, frames, look }`. See blender.py for what comes back. */
export async function inBlender(files) {
  await using temp = await tempFolder();
  const [jobs, answer] = ["jobs.json", "answer.json"].map((name) => join(temp.path, name));
  const list = files.map(({ bytes, format, rate, frames, look }, i) => {
    const path = join(temp.path, `${i}.${format}`);
    Deno.writeFileSync(path, bytes);
    return { path, rate, frames, look };
  });
  await Deno.writeTextFile(jobs, JSON.stringify(list));
  const args = [...FLAGS, "--python", SCRIPT, "--", jobs, answer];
  const { success, stderr } = await new Deno.Command("blender", { args }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
  return JSON.parse(await Deno.readTextFile(answer));
}

/** For `assertMotion`. */
export const readPoses = (poses, nameOf) => (_, frame) => (entry) => {
  const values = poses[frame][nameOf(entry)];
  assert.ok(values, `Blender has no ${nameOf(entry)}`);
  return { position: new Vector3(...values), rotation: new Quaternion().fromArray(values, 3).normalize() };
};
