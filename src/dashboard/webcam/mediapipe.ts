// The adapter for `@mediapipe/pose`, which the service serves under /tracker/. It runs in a worker, so that tracking
// neither holds up the page nor slows down with a hidden tab.
import { isEmulated } from "../software-webgl.ts";
import type { Detection, Landmark } from "./landmarks.ts";

/** The part of the package that is used. Its own types leave out `useCpuInference`. */
interface Pose {
  setOptions(options: { modelComplexity: 1; smoothLandmarks: boolean; useCpuInference: boolean }): void;
  onResults(listener: (results: Results) => void): void;
  initialize(): Promise<void>;
  send(inputs: { image: ImageBitmap }, milliseconds: number): Promise<void>;
}

interface Results {
  readonly image?: ImageBitmap;
  readonly poseLandmarks?: readonly Landmark[];
  readonly poseWorldLandmarks?: readonly Landmark[];
}

type TrackPicture = (picture: ImageBitmap, seconds: number) => Promise<Detection>;

const locateFile = (name: string): string => `/tracker/${name}`;

/** A module worker has no `importScripts`. */
async function runScript(url: string): Promise<void> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the service answered ${response.status} for ${url}`);
  (0, eval)(await response.text());
}

/** The package's own path for workers never gets a WebGL context, so it is given what it asks of a page instead. */
function standInForPage(onError: (error: unknown) => void): void {
  class Script extends EventTarget {
    src = "";
    setAttribute(name: string, value: string): void {
      if (name === "src") this.src = value;
    }
  }
  const document = {
    createElement: (tag: string) => tag === "canvas" ? new OffscreenCanvas(1, 1) : new Script(),
    addEventListener: () => {},
    body: {
      appendChild: (script: Script) =>
        runScript(script.src).then(() => script.dispatchEvent(new Event("load")), onError),
    },
  };
  Object.assign(globalThis, { window: globalThis, document });
}

/** Where WebGL is emulated, the model takes a hundred times as long on it as it does on the CPU. */
function hasSoftwareWebGl(): boolean {
  const gl = new OffscreenCanvas(1, 1).getContext("webgl2");
  if (!gl) throw new Error("this browser gives a worker no WebGL 2");
  const emulated = isEmulated(gl);
  gl.getExtension("WEBGL_lose_context")?.loseContext();
  return emulated;
}

/** A hundredth of a millimetre, or of a pixel, at half the length in JSON. */
const round = (value: number): number => Math.round(value * 1e5) / 1e5;

const plain = (landmarks: readonly Landmark[] = []): Landmark[] =>
  landmarks.map(({ x, y, z, visibility }) => ({
    x: round(x),
    y: round(y),
    z: round(z),
    visibility: round(visibility ?? 0),
  }));

/** Call once in a worker. The tracker follows one person from picture to picture, so give it one stream. */
export async function openMediaPipe(): Promise<TrackPicture> {
  // The package itself keeps iOS and iPadOS off the GPU, but tells them by a page's touch events.
  const useCpuInference = hasSoftwareWebGl() || navigator.userAgent.includes("AppleWebKit/605");
  const failed = new Promise<never>((_, reject) => standInForPage(reject));
  await runScript(locateFile("pose.js"));
  const pose: Pose = new (Reflect.get(globalThis, "Pose"))({ locateFile });
  // The service filters. The tracker's own filter would only add its lag.
  pose.setOptions({ modelComplexity: 1, smoothLandmarks: false, useCpuInference });
  let latest: Results = {};
  pose.onResults((results) => {
    results.image?.close();
    latest = results;
  });
  await Promise.race([pose.initialize(), failed]);

  return async (picture, seconds) => {
    latest = {};
    await pose.send({ image: picture }, 1000 * seconds);
    const { width, height } = picture;
    return {
      width,
      height,
      poseWorldLandmarks: plain(latest.poseWorldLandmarks),
      poseLandmarks: plain(latest.poseLandmarks),
    };
  };
}
