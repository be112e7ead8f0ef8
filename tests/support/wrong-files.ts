// Files that people give where another kind is wanted. Those of other programs have only their first bytes right.
import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { convert, framesToBinary, simulate } from "../../src/mod.ts";
import { SAMPLES } from "../capture/layout-samples.ts";

const NOISE = Buffer.from(Array.from({ length: 3000 }, (_, i) => i * i * 7919 % 251));
const starting = (head) => Buffer.concat([Buffer.from(head, "latin1"), NOISE]);
const stored = (name) => readFileSync(new URL(`../release/v1/files/${name}`, import.meta.url));
const frames = [...simulate({ duration: 0.2 })];
const converted = async (format) => (await convert(frames, { format })).files[0].bytes;
const PAGE = "<!DOCTYPE html>\n<html><head><title>Sign in</title></head></html>\n";

/** Each has its bytes, what it looks like, and the doors that take it. */
export const WRONG_FILES = Object.entries({
  "photo.png": [starting("\x89PNG\r\n\x1a\n\0\0\0\rIHDR"), /a PNG picture/],
  "photo.jpg": [starting("\xff\xd8\xff\xe0\0\x10JFIF\0"), /a JPEG picture/],
  "photo.webp": [starting("RIFF\x10\x20\0\0WEBPVP8 "), /a picture/],
  "dance.mp4": [starting("\0\0\0 ftypisom"), /a video/],
  "dance.webm": [starting("\x1aE\xdf\xa3"), /a video/],
  "miku.pmx": [starting("PMX \0\0\0@"), /a PMX or PMD model/],
  "miku.vmd": [starting("Vocaloid Motion Data 0002\0"), /a VMD clip/],
  "hero.fbx": [starting("Kaydara FBX Binary  \0\x1a\0"), /an FBX model/, "input", "rig", "clip", "item"],
  "text.fbx": ["; FBX 7.4.0 project file\nFBXHeaderExtension:  {\n", /an FBX model/, "input", "rig", "clip", "item"],
  "hero.blend": [starting("BLENDER-v402"), /a \.blend file/],
  "packed.blend": [gzipSync(starting("BLENDER-v293")), /a \.blend file/],
  "takes.zip": [zipSync({ "take.json": NOISE }), /a zip archive.*Unpack/],
  "takes.7z": [starting("7z\xbc\xaf'\x1c"), /an archive.*Unpack/],
  "takes.tar.gz": [gzipSync(starting("take.json".padEnd(257, "\0") + "ustar")), /an archive.*Unpack/],
  "take.xlsx": [zipSync({ "[Content_Types].xml": NOISE }), /a workbook/],
  "pointer.glb": ["version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n", /a Git LFS pointer/],
  "page.vrm": [PAGE, /a web page/],
  "wide-page.json": [Buffer.from(`\ufeff${PAGE}`, "utf16le"), /a web page/],
  "empty.json": ["", /is empty/],
  "noise.bin": [NOISE.subarray(1), /binary data/],
  "poses.pwp": [stored("poses.pwp"), /a binary pose document/],
  "poses.json": [stored("poses.json"), /a pose document/, "rig"],
  "walk.bvh": [await converted("bvh"), /a BVH clip/, "input", "rig", "clip"],
  "walk.vrma": [await converted("vrma"), /a VRMA clip/, "input", "rig", "clip", "item"],
  "walk.glb": [await converted("glb"), /a GLB model or clip/, "input", "rig", "clip", "item"],
  "bow.json": [stored("bow.clip.json"), /a keyframe clip/, "clip"],
  "flag.json": [stored("flag.item.json"), /an item/, "item"],
  "a-pose.json": [stored("a-pose.rig.json"), /a rig/, "rig"],
  "show.json": [stored("show.scene.json"), /a scene/, "scene"],
  "take.json": [JSON.stringify(frames), /a recording/, "recording", "input", "clip"],
  "take.jsonl.gz": [
    gzipSync(frames.map((frame) => JSON.stringify(frame)).join("\n")),
    /a recording/,
    "recording",
    "input",
    "clip",
  ],
  "take.csv": [
    SAMPLES["bare ticks and x y z state, with a trailing comma"][2](frames),
    /a recording/,
    "recording",
    "input",
    "clip",
  ],
  "take.pwf": [framesToBinary(frames), /a recording/, "recording", "input", "clip"],
}).map(([name, [content, looks, ...doors]]) => ({ name, bytes: new Uint8Array(Buffer.from(content)), looks, doors }));

/** Those that a door must refuse, each with a pattern for what it says. */
export const wrongFilesFor = (door) =>
  WRONG_FILES.filter(({ doors }) => !doors.includes(door)).map((file) => (
    { ...file, says: new RegExp(file.bytes.length > 0 ? `looks like ${file.looks.source}` : file.looks) }
  ));
