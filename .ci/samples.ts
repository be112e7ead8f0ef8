// Simulated stand-ins for the files that the manual's examples name.
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { convert, framesToBinary, loadRig, simulate } from "../src/mod.ts";
import { mixamoCharacter, mixamoClip } from "../tests/fbx/support/mixamo.ts";

function withJson(glb, change) {
  const bytes = Buffer.from(glb), end = 20 + bytes.readUInt32LE(12), json = JSON.parse(bytes.subarray(20, end));
  change(json);
  const text = JSON.stringify(json), chunk = Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)));
  const changed = Buffer.concat([bytes.subarray(0, 20), chunk, bytes.subarray(end)]);
  changed.writeUInt32LE(changed.length, 8);
  changed.writeUInt32LE(chunk.length, 12);
  return changed;
}

const frames = [...simulate({ duration: 9, noise: 1 })], recording = JSON.stringify(frames);
const [{ bytes: mannequin }] = (await convert(frames.slice(0, 30), { format: "glb" })).files;
const [{ bytes: jump }] = (await convert(simulate({ action: "jump", duration: 4 }), { format: "bvh" })).files;
const humanBones = Object.fromEntries(
  loadRig(mannequin).report.bones.map(({ bone, index }) => [bone, { node: index }]),
);

const FILES = {
  "dance.json": recording,
  "dance.json.gz": gzipSync(recording),
  "dance.jsonl": frames.map((frame) => `${JSON.stringify(frame)}\n`).join(""),
  "dance.pwf": framesToBinary(frames),
  "take.json": recording,
  "takes/first.json": recording,
  "takes/second.json": recording,
  "jump.bvh": jump,
  "mixamo.fbx": mixamoClip().binary(),
  "character.fbx": mixamoCharacter().binary(),
  "hero.glb": mannequin,
  "mage.glb": withJson(mannequin, (json) => json.animations[0].name = "Idle"),
  "avatar.vrm": withJson(mannequin, (json) => {
    const meta = { name: "Mannequin", authors: ["Posewire"], licenseUrl: "https://vrm.dev/licenses/1.0/" };
    json.extensionsUsed = ["VRMC_vrm"];
    json.extensions = { VRMC_vrm: { specVersion: "1.0", meta, humanoid: { humanBones } } };
    delete json.animations;
  }),
};

export async function writeSamples(folder) {
  await Deno.mkdir(`${folder}/takes`);
  for (const [name, content] of Object.entries(FILES)) await Deno.writeFile(`${folder}/${name}`, Buffer.from(content));
}
