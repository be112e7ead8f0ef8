// A simulated FBX character in the page.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { mixamoCharacter, RED_PNG } from "../fbx/support/mixamo.ts";
import { answer, drop, eventually, frameAt, holdPose, idsIn, pageTest, shows } from "./browser.ts";

/** The top of the part of the textured mesh that is on the character's right, in metres. */
function topOfRightSide(id) {
  let top;
  globalThis.scene?.getObjectByName(id)?.traverse((mesh) => {
    if (!mesh.isSkinnedMesh || mesh.material.map?.image?.width !== 1) return;
    const { position } = mesh.geometry.attributes, point = mesh.position.clone();
    for (let i = 0; i < position.count; i++) {
      if (position.getX(i) < -0.5) top = Math.max(top ?? 0, mesh.localToWorld(mesh.getVertexPosition(i, point)).y);
    }
  });
  return top;
}

const SHOULDER = 1.43;
const STANDING = frameAt("stand", 0), [PERSON] = idsIn(STANDING);

pageTest("a dropped FBX is drawn with its embedded texture, and its mesh moves", {}, async ({ service, open }) => {
  await using bridge = holdPose(service, STANDING);
  const page = await open(), handTop = () => page.evaluate(topOfRightSide, PERSON);
  await shows(page, "#state", /Tracking/);
  await drop(page, "hero.fbx", mixamoCharacter().binary());
  await eventually(handTop, (top) => assert.ok(top < SHOULDER - 0.1, `${top}`));
  bridge.frame = frameAt("wave", 2);
  await eventually(handTop, (top) => assert.ok(top > SHOULDER + 0.1, `${top}`));
});

pageTest("an FBX says that it lacks its texture, and has it when both are picked", {}, async ({ service, open }) => {
  await using _bridge = holdPose(service, STANDING);
  const page = await open(), bytes = mixamoCharacter({ embeds: false }).ascii();
  await shows(page, "#state", /Tracking/);
  await drop(page, "hero.fbx", bytes);
  await shows(page, "#notes", /“hero.fbx” is drawn without some textures: .*together with its images/);
  const files = Object.entries({ "hero.fbx": bytes, "Skin.PNG": RED_PNG });
  await page.setInputFiles(
    "#model-file",
    files.map(([name, bytes]) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(bytes) })),
  );
  await answer(page, /Replace “hero.fbx”/, "Replace");
  await page.waitForFunction(topOfRightSide, PERSON);
});
