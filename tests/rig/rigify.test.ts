// A generated Rigify rig holds its deform bones together with constraints, which an export leaves behind.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { readSkeleton } from "../../src/rig/read-skeleton.ts";
import { needs } from "../support/needs.ts";
import { namesOf } from "./support/rigs.ts";

// deno-fmt-ignore
const RIGHT_MAP = {
  hips: "spine", spine: "spine.001", neck: "spine.004", head: "spine.006", leftShoulder: "shoulder.L",
  leftUpperArm: "upper_arm.L", leftLowerArm: "forearm.L", leftHand: "hand.L", leftIndexProximal: "f_index.01.L",
  rightUpperLeg: "thigh.R", rightLowerLeg: "shin.R", rightFoot: "foot.R", rightToes: "toe.R",
};

Deno.test(
  "Blender's Rigify human maps to its deform bones, and its face follows its head",
  needs("blender"),
  async () => {
    const folder = await Deno.makeTempDir(), script = fileURLToPath(new URL("support/rigify.py", import.meta.url));
    try {
      const args = ["-b", "--factory-startup", "--python-exit-code", "1", "-P", script, "--", folder];
      const { success, stderr } = await new Deno.Command("blender", { args }).output();
      assert.ok(success, new TextDecoder().decode(stderr));
      for (const name of ["all", "deform"]) {
        const rig = readSkeleton(await Deno.readFile(`${folder}/${name}.glb`), { name }), names = namesOf(rig.report);
        for (const [bone, node] of Object.entries(RIGHT_MAP)) assert.equal(names[bone], `DEF-${node}`, name);
        const face = rig.followers.filter(({ node }) => /chin|jaw|lip|brow|nose/.test(rig.nodes[node].name));
        assert.ok(face.length > 20);
        assert.deepEqual(face.filter(({ bone }) => bone !== "head"), []);
        assert.deepEqual(rig.warnings, []);
      }
    } finally {
      await Deno.remove(folder, { recursive: true });
    }
  },
);
