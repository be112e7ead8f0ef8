import assert from "node:assert/strict";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Quaternion, Vector3 } from "three";
import { builtInRig } from "../../src/rig/built-in.ts";
import { readData, REAL_RIGS } from "../rig/support/real-rigs.ts";
import { tempFolder } from "../server/support.ts";
import { needs } from "../support/needs.ts";
import { assertMotion, bvhName, documentOf, exportOf, realCharacter } from "./support/exports.ts";

const SCRIPT = fileURLToPath(new URL("support/blender.py", import.meta.url));
const RATE = 3;

Deno.test(
  "Blender reads GLB and BVH back as the pose document, for every rig",
  needs("shared", "blender"),
  async () => {
    await using temp = await tempFolder();
    const recording = readData("recordings/kinect2_jump.json"), cases = [];
    const builtIn = ["mannequin", "unity-chan"].map((name) => ({ rig: builtInRig(name) }));
    for (const character of [...builtIn, ...Object.keys(REAL_RIGS).map(realCharacter)]) {
      const document = await documentOf(recording, { fps: RATE }, character);
      for (const format of ["glb", "bvh"]) {
        const path = join(temp.path, `${character.rig.name}.${format}`);
        await Deno.writeFile(path, (await exportOf(recording, { fps: RATE, format }, character)).bytes);
        cases.push({ path, format, document, turn: format === "bvh" && character.rig.format === "vrm0" ? Math.PI : 0 });
      }
    }
    const [jobs, answer] = ["jobs.json", "answer.json"].map((name) => join(temp.path, name));
    const list = cases.map(({ path, document }) => ({ path, rate: RATE, frames: document.frames.length }));
    await Deno.writeTextFile(jobs, JSON.stringify(list));
    const args = [
      "--background",
      "--factory-startup",
      "--python-exit-code",
      "1",
      "--python",
      SCRIPT,
      "--",
      jobs,
      answer,
    ];
    const { success, stderr } = await new Deno.Command("blender", { args }).output();
    assert.ok(success, new TextDecoder().decode(stderr));

    JSON.parse(await Deno.readTextFile(answer)).forEach((poses, i) => {
      const { path, format, document, turn } = cases[i], names = Object.keys(poses[0]);
      const nameOf = (entry) => format === "bvh" ? bvhName(entry, names) : entry.name.replace(/^node_/, "Node_");
      assertMotion(document, (_, frame) => (entry) => {
        const values = poses[frame][nameOf(entry)];
        return { position: new Vector3(...values), rotation: new Quaternion().fromArray(values, 3).normalize() };
      }, { turn, ownAxes: true, label: path });
    });
  },
);
