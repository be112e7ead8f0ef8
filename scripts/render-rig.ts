// Renders a model, posed from a recording or a clip, to a contact sheet: a column per frame, a row per view.
// three.js loads and skins the model, so the picture shows what a client that assigns our poses would see.
import { Buffer } from "node:buffer";
import { createReadStream, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { Command, Option } from "commander";
import { filesBeside } from "../src/cli/model-files.ts";
import { PosewireError } from "../src/errors.ts";
import { fbxToGlb } from "../src/fbx/convert.ts";
import { isDataUri } from "../src/gltf/uri.ts";
import type { PoseFrame } from "../src/retarget/document.ts";
import { type JobOptions, openJobs } from "../src/retarget/job.ts";
import { toPoseFrame } from "../src/retarget/solved.ts";
import { readRig } from "../src/rig/load.ts";
import { descriptionOf } from "../src/rig/skeleton.ts";
import { bundleForPage } from "./browser/bundle.ts";
import { launchChromium } from "./chromium.ts";
import type { Sheet } from "./render-rig-page.ts";

const DEFAULT_COLUMNS = 6;

const dataUrl = (bytes: Uint8Array): string =>
  `data:application/octet-stream;base64,${Buffer.from(bytes).toString("base64")}`;

/** The buffers and images of a .gltf file, by URI, where they lie in its own folder. */
function sideFiles(modelPath: string): Record<string, string> {
  if (!modelPath.endsWith(".gltf")) return {};
  const { buffers = [], images = [] } = JSON.parse(readFileSync(modelPath, "utf8")), read = filesBeside(modelPath);
  return Object.fromEntries([...buffers, ...images].flatMap(({ uri }: { uri?: string }) => {
    const bytes = uri && !isDataUri(uri) && read(uri);
    return bytes ? [[uri, dataUrl(bytes)]] : [];
  }));
}

function chooseColumns(frames: readonly PoseFrame[], list: string | undefined): Sheet["columns"] {
  const posed = [...frames.keys()].filter((frame) => frames[frame].poses.length > 0);
  if (posed.length === 0) throw new PosewireError("no-poses", "Nobody is in the recording: choose another.");
  const spread = Array.from(
    { length: DEFAULT_COLUMNS },
    (_, i) => posed[Math.floor((i + 0.5) * posed.length / DEFAULT_COLUMNS)],
  );
  return (list?.split(",").map(Number) ?? spread).map((frame) => {
    const pose = frames[frame]?.poses[0];
    if (pose) return { frame, pose };
    throw new PosewireError("no-poses", `Frame ${frame} has no pose: choose from ${posed[0]} to ${posed.at(-1)}.`);
  });
}

async function draw(sheet: Sheet): Promise<Uint8Array> {
  const content = await bundleForPage(new URL("render-rig-page.ts", import.meta.url));
  await using browser = await launchChromium();
  const page = await browser.newPage({ offline: true });
  await page.addScriptTag({ content });
  const url = await page.evaluate((given) => Reflect.get(globalThis, "renderSheet")(given) as Promise<string>, sheet);
  return Buffer.from(url.slice(url.indexOf(",") + 1), "base64");
}

interface Flags extends Pick<JobOptions, "animation" | "solver" | "raw"> {
  readonly output: string;
  readonly frames?: string;
}

async function render(
  modelPath: string,
  inputPath: string,
  { output, frames: list, ...options }: Flags,
): Promise<void> {
  const model = readFileSync(modelPath),
    rig = readRig(model, { name: basename(modelPath), resolve: filesBeside(modelPath) });
  if (rig.nodes[0].node === undefined) {
    throw new PosewireError("invalid-rig", `${modelPath} has no mesh to draw: give a .glb, .gltf, .vrm or .fbx file.`);
  }
  const [job] = await openJobs(createReadStream(inputPath), rig, { ...options, resolve: filesBeside(inputPath) });
  const frames: PoseFrame[] = [];
  for await (const batch of job.batches) frames.push(...batch.map(toPoseFrame));
  const columns = chooseColumns(frames, list);
  const shown = rig.format === "fbx" ? fbxToGlb(model, "model", filesBeside(modelPath)).glb : model;
  writeFileSync(
    output,
    await draw({ model: dataUrl(shown), sideFiles: sideFiles(modelPath), ...descriptionOf(job.header), columns }),
  );
  console.error(`Wrote ${output}`);
}

const program = new Command("render-rig")
  .argument("<model>", "a .glb, .gltf, .vrm or .fbx file")
  .argument("<input>", "a recording or a clip")
  .requiredOption("-o, --output <png>", "the picture to write")
  .option("--frames <list>", `frame numbers, such as 30,90 (default: ${DEFAULT_COLUMNS}, evenly spread)`)
  .addOption(new Option("--solver <name>", "as for posewire retarget").choices(["stable", "orientation"]))
  .option("--animation <name>", "as for posewire retarget")
  .option("--loop", "as for posewire retarget")
  .option("--root <name>", "as for posewire retarget")
  .option("--recenter", "as for posewire retarget")
  .option("--bridge <spans>", "as for posewire retarget")
  .option("--offset <list>", "as for posewire retarget")
  .option("--raw", "turn off filtering and foot planting")
  .action(render);

try {
  await program.parseAsync(Deno.args, { from: "user" });
} catch (error) {
  if (!(error instanceof PosewireError || (error as { code?: string }).code === "ENOENT")) throw error;
  program.error((error as Error).message);
}
