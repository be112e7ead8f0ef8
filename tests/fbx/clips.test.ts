// A simulated Mixamo clip on a simulated Mixamo character, and the real files.
import assert from "node:assert/strict";
import { convert, loadRig, retarget } from "../../src/mod.ts";
import { assertValid, readGlb } from "../export/support/peers.ts";
import { assertMotion } from "../export/support/exports.ts";
import { readData } from "../rig/support/real-rigs.ts";
import { needs } from "../support/needs.ts";
import { assertPlaysClip, mixamoCharacter, mixamoClip, SECONDS } from "./support/mixamo.ts";

const CHARACTER = loadRig(mixamoCharacter().binary());

const glbOf = async (clip, rig = CHARACTER) => {
  const { files: [{ bytes }], warningCodes } = await convert(clip.binary(), { rig, format: "glb", raw: true });
  return { bytes, warningCodes };
};

const CLIPS = {
  "saved in its T-pose": {},
  "of a larger actor": { size: 1.3 },
  "with its joints' axes in Lcl Rotation": { orients: false },
  "saved mid-take, with a bind pose": { savedAt: SECONDS, orients: false, hasBindPose: true },
  "saved mid-take, with only its joints' orients": { savedAt: SECONDS },
  "saved just after the start of its take": { savedAt: 0.1 * SECONDS },
};
for (const [name, options] of Object.entries(CLIPS)) {
  Deno.test(`an FBX clip ${name} plays on an FBX character`, async () => {
    const { bytes, warningCodes } = await glbOf(mixamoClip(options));
    // Its boxes have too few vertices to measure a body by.
    assert.deepEqual(warningCodes, ["volumes-guessed"]);
    await assertPlaysClip(bytes);
  });
}

Deno.test("an FBX character that was saved mid-pose plays a clip from its bind pose", async () => {
  await assertPlaysClip((await glbOf(mixamoClip(), loadRig(mixamoCharacter({ savedAt: 0.7 }).binary()))).bytes);
});

Deno.test("an FBX clip with its skin, saved mid-take, plays from its bind pose", async () => {
  await assertPlaysClip((await glbOf(mixamoCharacter({ moves: true, savedAt: SECONDS, orients: false }))).bytes);
});

Deno.test("an FBX clip whose rest pose cannot be known is warned of", async () => {
  const { warnings, warningCodes } = await retarget(mixamoClip({ savedAt: SECONDS, orients: false }).binary());
  assert.match(warnings[warningCodes.indexOf("no-rest-pose")], /no bind pose.*export it with its skin/);
});

Deno.test(
  "the real FBX clip on each real FBX rig gives a valid GLB that plays as the pose document",
  needs("shared"),
  async () => {
    const clip = readData("clips/cmu_91_48.fbx");
    for (const name of ["human_ik_ascii", "kenney_binary", "rocketbox_female"]) {
      const options = { rig: loadRig(readData(`rigs/fbx/${name}.fbx`)), fps: 5 },
        document = await retarget(clip, options);
      const { files: [{ bytes }] } = await convert(clip, { ...options, format: "glb" });
      assert.ok(!document.warningCodes.includes("no-rest-pose"));
      await assertValid(bytes);
      assertMotion(document, await readGlb(bytes), { label: name });
    }
  },
);
