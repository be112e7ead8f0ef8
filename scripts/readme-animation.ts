// Makes docs/demo.webp: the dashboard's player, frame by frame, on a simulated recording with a sensor's noise and the
// default options. It needs Chromium and ffmpeg.
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { Page } from "playwright-core";
import { SENSOR_RATE } from "../src/capture/frame.ts";
import { simulate } from "../src/mod.ts";
import { launchChromium } from "./chromium.ts";
import { startPosewire } from "./load/servers.ts";

const OUTPUT = fileURLToPath(new URL("../docs/demo.webp", import.meta.url));
const MAX_BYTES = 600_000;
/** Pixels. */
const SIZE = { width: 640, height: 320 };
/** Pictures a second. */
const PICTURE_RATE = 20;
/** In this time one performer waves, one squats and one jumps. They begin and end at ease, so the picture loops. */
const PEOPLE = 3, SECONDS = 4;
const BACKGROUND = "#1b202b";
/** The picture alone, over the whole page. */
const STYLE = `.picture { position: fixed; inset: 0; z-index: 9 } .picture > :not(#view) { visibility: hidden }`;

const recording = [...simulate({ people: PEOPLE, noise: 1, rate: SENSOR_RATE, duration: SECONDS })];

/** A PNG of one frame. The canvas keeps its picture only until the end of the animation frame that drew it. */
async function pictureOf(page: Page, frame: number): Promise<Uint8Array> {
  const url = await page.evaluate(async (frame) => {
    const scrub = document.querySelector<HTMLInputElement>("#scrub")!;
    scrub.step = "any";
    scrub.valueAsNumber = frame;
    scrub.dispatchEvent(new Event("input"));
    await new Promise(requestAnimationFrame);
    return document.querySelector<HTMLCanvasElement>("#view")!.toDataURL();
  }, frame);
  return Buffer.from(url.slice(url.indexOf(",") + 1), "base64");
}

async function film(): Promise<Uint8Array[]> {
  await using service = await startPosewire();
  await using browser = await launchChromium();
  const page = await browser.newPage({ viewport: SIZE, bypassCSP: true });
  page.setDefaultTimeout(120_000);
  await page.goto(`http://127.0.0.1:${service.port}`);
  await page.addStyleTag({ content: STYLE });
  await page.waitForSelector("#rig option", { state: "attached" });
  const buffer = Buffer.from(JSON.stringify(recording));
  await page.setInputFiles("#recording-file", { name: "simulated.json", mimeType: "application/json", buffer });
  await page.waitForSelector("#player:not([hidden])", { state: "attached" });
  // The page makes its characters over several frames.
  for (let i = 0; i < 2 * PEOPLE; i++) await pictureOf(page, 0);
  const pictures = [];
  for (let i = 0; i < SECONDS * PICTURE_RATE; i++) pictures.push(await pictureOf(page, i * SENSOR_RATE / PICTURE_RATE));
  return pictures;
}

/** The pictures are transparent where the page's own background shows. */
function encode(pictures: readonly Uint8Array[]): void {
  const filter = `color=${BACKGROUND}:${SIZE.width}x${SIZE.height}:${PICTURE_RATE}[under];` +
    "[under][0]overlay=shortest=1:format=rgb";
  const input = ["-f", "image2pipe", "-framerate", `${PICTURE_RATE}`, "-i", "-"];
  const output = ["-c:v", "libwebp_anim", "-quality", "70", "-loop", "0", "-y", OUTPUT];
  execFileSync("ffmpeg", ["-v", "error", ...input, "-lavfi", filter, ...output], { input: Buffer.concat(pictures) });
}

encode(await film());
const { size } = Deno.statSync(OUTPUT);
if (size > MAX_BYTES) throw new Error(`${OUTPUT} has ${size} bytes, over ${MAX_BYTES}: lower its quality or its rate.`);
console.error(`Wrote ${OUTPUT}, ${Math.round(size / 1000)} kB`);
