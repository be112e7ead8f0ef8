// The Azure Kinect, through the `kinect-azure` package, which the user installs.
import { createRequire } from "node:module";
import { join } from "node:path";
import process from "node:process";
import { isDeepStrictEqual } from "node:util";
import { PosewireError } from "../../src/errors.ts";
import type { CloseSensor, FrameListener } from "./sensor.ts";

/** The part of kinect-azure 0.3 that the bridge uses. Only `open` tells whether it worked. */
interface KinectAzure {
  open(): boolean;
  startCameras(options: typeof CAMERAS): void;
  createTracker(): void;
  startListening(listener: (data: { bodyFrame: { bodies: object[] } }) => void): void;
  stopListening(): Promise<unknown>;
  destroyTracker(): void;
  stopCameras(): void;
  close(): void;
}

const PACKAGE = "kinect-azure";
/** The SDK's numbers for narrow unbinned depth, no colour, and 30 frames a second. Bodies are found in depth alone. */
const CAMERAS = { depth_mode: 2, color_resolution: 0, camera_fps: 2 };

/** In the folder where the bridge was started, or else beside the bridge. */
function findPackage(): string {
  for (const from of [join(process.cwd(), "index.js"), import.meta.url]) {
    try {
      return createRequire(from).resolve(PACKAGE);
    } catch {
      // It may be in the next place.
    }
  }
  throw new PosewireError(
    "no-driver",
    `The ${PACKAGE} package is missing: install the Azure Kinect Body Tracking SDK 1.1, then run ` +
      `"npm install ${PACKAGE}" in the folder where you start the bridge.`,
  );
}

function loadKinectAzure(): KinectAzure {
  const path = findPackage();
  try {
    return new (createRequire(import.meta.url)(path))();
  } catch (error) {
    throw new PosewireError(
      "no-driver",
      `The Azure Kinect driver did not load (${(error as Error).message.split(/\r?\n/)[0]}): install the Body ` +
        `Tracking SDK 1.1, on Windows put its "tools" folder on the PATH, and install ${PACKAGE} again.`,
    );
  }
}

export function openAzure(onFrame: FrameListener): CloseSensor {
  const kinect = loadKinectAzure();
  if (!kinect.open()) {
    throw new PosewireError(
      "sensor-not-open",
      "The Azure Kinect SDK would not open the sensor: check its power and its USB 3.0 cable, and close any other " +
        "program that is using it.",
    );
  }
  kinect.startCameras(CAMERAS);
  kinect.createTracker();
  let last: object[] = [];
  kinect.startListening(({ bodyFrame: { bodies } }) => {
    // The addon calls for every depth image, with the same bodies until its tracker has finished another.
    if (bodies.length > 0 && isDeepStrictEqual(bodies, last)) return;
    last = bodies;
    onFrame({ sensor: "azure", bodies });
  });
  return async () => {
    // Its thread uses the tracker and the cameras until this has resolved.
    await kinect.stopListening();
    kinect.destroyTracker();
    kinect.stopCameras();
    kinect.close();
  };
}
