// The Kinect v2, through the `kinect2` package.
import { createRequire } from "node:module";
import process from "node:process";
import { isDeepStrictEqual } from "node:util";
import { PosewireError } from "../../src/errors.ts";
import type { CloseSensor, FrameListener } from "./sensor.ts";

/** The part of kinect2 that the bridge uses. The package has no types of its own. */
interface Kinect2 {
  open(): boolean;
  openBodyReader(): boolean;
  on(event: "bodyFrame", listener: (frame: object) => void): void;
  /** Given a callback instead, its promise would never settle. */
  close(): Promise<boolean>;
}

/** Well under the 33 ms between frames. */
const REPEAT_MS = 10;

function whyUnloadable(error: Error & { code?: string }): string {
  if (process.platform !== "win32" || process.arch !== "x64") {
    return `The Kinect v2 driver needs x64 Node on Windows, and this is ${process.arch} on ${process.platform}: ` +
      "run the bridge on the sensor's PC, or send a recording with --replay FILE.";
  }
  if (error.code === "MODULE_NOT_FOUND") {
    return "The kinect2 package is missing: install the Kinect for Windows SDK 2.0 and then Posewire again. In a " +
      "checkout, delete native-bridge/node_modules and start again while online.";
  }
  return `The Kinect driver did not load (${error.message.split(/\r?\n/)[0]}): install the Kinect for Windows SDK 2.0.`;
}

/** Loading the package loads its addon, which throws wherever the sensor cannot run. */
function loadKinect2(): Kinect2 {
  try {
    return new (createRequire(import.meta.url)("kinect2"))();
  } catch (error) {
    throw new PosewireError("no-driver", whyUnloadable(error as Error));
  }
}

export function openKinect2(onFrame: FrameListener): CloseSensor {
  const kinect = loadKinect2();
  let last: object | undefined, lastAt = -Infinity;
  kinect.on("bodyFrame", (frame) => {
    const now = performance.now();
    // After a stall the addon can hand over its one buffer twice running.
    if (now - lastAt < REPEAT_MS && isDeepStrictEqual(frame, last)) return;
    last = frame;
    lastAt = now;
    onFrame(frame);
  });
  // In this order: opening the reader of a sensor that is not open crashes the process.
  if (!kinect.open() || !kinect.openBodyReader()) {
    throw new PosewireError(
      "sensor-not-open",
      "The Kinect SDK would not open the sensor: check it with the SDK's Kinect Configuration Verifier.",
    );
  }
  return () => kinect.close();
}
