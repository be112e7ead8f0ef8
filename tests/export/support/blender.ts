// Files as Blender imports them.
import assert from "node:assert/strict";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Quaternion, Vector3 } from "three";
import { tempFolder } from "../../server/support.ts";

const SCRIPT = fileURLToPath(new URL("blender.py", import.meta.url));
const FLAGS = "--background --factory-startup -noaudio --threads 1 --python-exit-code 1".split(" ");

/** One process, until it is disposed of. Each file is `{ bytes, format, rate, frames, look }`: see blender.py. */
export async function startBlender() {
  const temp = await tempFolder(), answer = join(temp.path, "answer.json");
  const args = [...FLAGS, "--python", SCRIPT];
  const child = new Deno.Command("blender", { args, stdin: "piped", stdout: "piped", stderr: "piped" }).spawn();
  const input = child.stdin.getWriter(), stderr = new Response(child.stderr).text();
  const output = child.stdout.pipeThrough(new TextDecoderStream()).getReader();
  return {
    async read(files) {
      const jobs = files.map(({ bytes, format, rate, frames, look }, i) => {
        const path = join(temp.path, `${i}.${format}`);
        Deno.writeFileSync(path, bytes);
        return { path, rate, frames, look };
      });
      await input.write(new TextEncoder().encode(`${JSON.stringify({ jobs, answer })}\n`));
      for (let printed = ""; !printed.includes("ANSWERED");) {
        const { done, value } = await output.read();
        if (done) assert.fail(await stderr);
        printed += value;
      }
      return JSON.parse(await Deno.readTextFile(answer));
    },
    async [Symbol.asyncDispose]() {
      await input.close().catch(() => {});
      await Promise.all([child.status, stderr]);
      await output.cancel();
      await temp[Symbol.asyncDispose]();
    },
  };
}

/** For `assertMotion`. */
export const readPoses = (poses, nameOf) => (_, frame) => (entry) => {
  const values = poses[frame][nameOf(entry)];
  assert.ok(values, `Blender has no ${nameOf(entry)}`);
  return { position: new Vector3(...values), rotation: new Quaternion().fromArray(values, 3).normalize() };
};
