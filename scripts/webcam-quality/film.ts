// Renders a shot in Chromium and tracks it, through the service's own worker and tracker.
import { Buffer } from "node:buffer";
import { join } from "node:path";
import type { LandmarkFrame } from "../../src/dashboard/webcam/landmarks.ts";
import { loadRig, retarget } from "../../src/mod.ts";
import { openService } from "../../src/server/service.ts";
import { bundleForPage } from "../browser/bundle.ts";
import { launchChromium } from "../chromium.ts";
import type { Vector } from "../quality/math.ts";
import { forward } from "../quality/poses.ts";
import type { Studio } from "./page.ts";
import { type Camera, FPS, MODEL, type Shot } from "./shots.ts";

export interface Truth {
  readonly camera: Camera;
  /** Where each humanoid bone of the rendered model was, in the camera's `position`'s space. */
  readonly frames: readonly { readonly time: number; readonly bones: Readonly<Record<string, Vector>> }[];
}

export interface Film {
  readonly tracked: readonly LandmarkFrame[];
  readonly truth: Truth;
}

declare const studio: Studio;

/** `still` is where to leave a picture of the middle frame. */
export async function film(data: string, { clip, from, to, camera }: Shot, still: string): Promise<Film> {
  const model = Deno.readFileSync(join(data, MODEL));
  const posed = await retarget(Deno.readFileSync(join(data, clip)), { rig: await loadRig(model), fps: FPS });
  const frames = posed.frames.slice(Math.round(from * FPS), Math.round(to * FPS) + 1)
    .map(({ poses: [pose] }, i) => ({ time: i / FPS, pose }));

  await using held = new AsyncDisposableStack();
  const folder = held.adopt(await Deno.makeTempDir(), (path) => Deno.remove(path, { recursive: true }));
  const service = held.use(await openService({ data: folder, log: () => {} }));
  const server = held.use(Deno.serve({ hostname: "127.0.0.1", port: 0, onListen: () => {} }, (request) => {
    const isStudio = new URL(request.url).pathname === "/studio";
    return isStudio ? new Response("<body>", { headers: { "content-type": "text/html" } }) : service.fetch(request);
  }));
  const page = await held.adopt(await launchChromium(), (browser) => browser.close()).newPage();
  await page.goto(`http://127.0.0.1:${server.addr.port}/studio`);
  await page.addScriptTag({ content: await bundleForPage(new URL("page.ts", import.meta.url)) });
  const { skeleton, animated } = posed;
  await page.evaluate(
    ({ model, rig, camera }) => studio.prepare(model, rig, camera),
    { model: Buffer.from(model).toString("base64"), rig: { skeleton, animated }, camera },
  );

  const tracked: LandmarkFrame[] = [];
  for (const frame of frames) {
    tracked.push(await page.evaluate(({ pose, time }) => studio.shoot(pose, time), frame));
    if (tracked.length === frames.length >> 1) await page.locator("canvas").screenshot({ path: still });
  }
  const placed = frames.map(({ time, pose }) => ({
    time,
    bones: Object.fromEntries(Object.entries(forward(posed, pose)).map(([bone, { p }]) => [bone, p])),
  }));
  return { tracked, truth: { camera, frames: placed } };
}
