// The sensors that the bridge can open, and the watch that it keeps on them.
import { openAzure } from "./azure.ts";
import { openKinect2 } from "./kinect2.ts";

/** It runs with the addon's lock held, so it must return at once and must not close the sensor. */
export type FrameListener = (frame: object) => void;
export type CloseSensor = () => Promise<unknown>;

export const SENSORS = { kinect2: openKinect2, azure: openAzure } as const;
export type SensorName = keyof typeof SENSORS;

/** A sensor takes a few seconds to wake. */
const SILENCE_MS = 5000;

/** `onFrame` is a `FrameListener` that also gets the seconds since opening. */
export function openSensor(
  name: SensorName,
  onFrame: (frame: object, time: number) => void,
  log: (message: string) => void,
): CloseSensor {
  let lastAt: number | undefined;
  const close = SENSORS[name]((frame) => {
    lastAt = performance.now();
    onFrame(frame, (lastAt - openedAt) / 1000);
  });
  const openedAt = performance.now();

  // Unplugging raises no event, and a Kinect v2 opens even when none is attached. Silence is the only sign of either.
  let state: "waking" | "sending" | "silent" = "waking";
  const watchdog = setInterval(() => {
    const next = performance.now() - (lastAt ?? openedAt) > SILENCE_MS ? "silent" : lastAt ? "sending" : "waking";
    if (next === state) return;
    state = next;
    log(
      state === "sending"
        ? "The sensor is sending frames."
        : `No frames from the sensor for ${SILENCE_MS / 1000} s: check its power and its USB 3.0 cable.`,
    );
  }, 250);
  return () => {
    clearInterval(watchdog);
    return close();
  };
}
