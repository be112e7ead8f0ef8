// Videos made from squats.mp4, and the walk through /webcam that a checkout and the installed package both must pass.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { forward } from "../../scripts/quality/poses.ts";
import { retarget } from "../../src/mod.ts";
import { sharedPath } from "../support/needs.ts";
import { eventually } from "./browser.ts";

/** The tracker takes many seconds to load on a busy machine with software WebGL. */
const TRACKER_MS = 180_000;
export const SQUATS = sharedPath("data/video/squats.mp4");

let folder;
addEventListener("unload", () => folder && Deno.removeSync(folder, { recursive: true }));

/** Runs ffmpeg, and gives the path of what it wrote. */
export function ffmpeg(name, ...args) {
  const path = `${folder ??= Deno.makeTempDirSync({ prefix: "posewire-" })}/${name}`;
  const { status, stderr } = spawnSync("ffmpeg", ["-v", "error", "-y", ...args, path], { encoding: "utf8" });
  assert.equal(status, 0, stderr);
  return path;
}

/** Chromium's flags for a camera that is allowed, and sees one squat, over and over. */
export function squattingCamera() {
  const filter = "trim=start_frame=20:end_frame=48,setpts=PTS-STARTPTS,scale=360:640";
  const path = ffmpeg("camera.y4m", "-i", SQUATS, "-vf", filter, "-pix_fmt", "yuv420p");
  return [
    "--use-fake-ui-for-media-stream",
    "--use-fake-device-for-media-stream",
    `--use-file-for-fake-video-capture=${path}`,
  ];
}

export const says = (page, selector, hasText) => page.locator(selector, { hasText }).waitFor({ timeout: TRACKER_MS });

/** Degrees, from the places of the hip, the knee and the ankle. */
function kneeBend([hip, knee, ankle]) {
  const thigh = knee.map((value, i) => value - hip[i]), shin = ankle.map((value, i) => value - knee[i]);
  const dot = thigh.reduce((sum, value, i) => sum + value * shin[i], 0);
  return Math.acos(Math.min(1, dot / Math.hypot(...thigh) / Math.hypot(...shin))) * 180 / Math.PI;
}

const LEG = ["leftUpperLeg", "leftLowerLeg", "leftFoot"], LEG_NODES = ["LeftUpperLeg", "LeftLowerLeg", "LeftFoot"];

/** Of the mannequin's leg over time: it both stands and squats, with its foot near the floor. */
function assertSquat(legs) {
  const standing = legs.filter((leg) => kneeBend(leg) < 40), squatting = legs.filter((leg) => kneeBend(leg) > 75);
  assert.ok(standing.length > 0 && squatting.length > 0, `The knee's bends were ${legs.map(kneeBend).map(Math.round)}`);
  const heights = (some) => some.map(([hip]) => hip[1]);
  const sinks = Math.max(...heights(standing)) - Math.min(...heights(squatting));
  assert.ok(sinks > 0.2 && sinks < 0.6, `The hips sank by ${sinks} m`);
  assert.ok(squatting.some(([, , ankle]) => ankle[1] > 0 && ankle[1] < 0.15), "The foot left the floor");
}

/** Follows a take's link, exports a GLB as a user would, and checks that it squats. Gives its seconds. */
export async function assertExportSquats(page) {
  const [dashboard] = await Promise.all([page.waitForEvent("popup"), page.locator("#takes a").first().click()]);
  await dashboard.selectOption("#player-format", "glb");
  const [download] = await Promise.all([dashboard.waitForEvent("download"), dashboard.click("#player-download")]);
  const poses = await retarget(await Deno.readFile(await download.path()), { raw: true });
  await dashboard.close();
  assertSquat(poses.frames.map(({ poses: [pose] }) => forward(poses, pose)).map((bones) => LEG.map((b) => bones[b].p)));
  return poses.frames.at(-1).time;
}

/** Starts the camera on `page`, and records until the avatar has stood and squatted on `dashboard`. */
export async function recordSquat(page, dashboard, status) {
  await page.click("#camera-start");
  await page.click("#record", { timeout: TRACKER_MS });
  await says(page, "#record", "Stop recording");
  const legs = [];
  const watch = async () => {
    const { people: [id] } = await status();
    const leg = await dashboard.evaluate(([id, names]) => names.map((name) => placeOf(id, name)), [id, LEG_NODES]);
    if (id !== undefined && leg[0]) legs.push(leg);
    return legs;
  };
  await eventually(watch, assertSquat, TRACKER_MS);
  // Another round, so that the take has both ends of a squat whenever it began.
  legs.length = 0;
  await eventually(watch, assertSquat, TRACKER_MS);
  await page.click("#record");
  await says(page, "#takes", "Kept");
}
