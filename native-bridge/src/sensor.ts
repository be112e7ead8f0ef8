// The sensors that the bridge can open, and the watch that it keeps on them.
import { setTimeout as sleep } from "node:timers/promises";
import { PosewireError } from "../../src/errors.ts";
import { openAzure } from "./azure.ts";
import { openKinect2 } from "./kinect2.ts";

/** It runs with the addon's lock held, so it must return at once and must not close the sensor. */
export type FrameListener = (frame: object) => void;
export type CloseSensor = () => Promise<unknown>;

export const DRIVERS = { kinect2: openKinect2, azure: openAzure } as const;
export type DriverName = keyof typeof DRIVERS;

/** A sensor takes a few seconds to wake. */
const SILENCE_MS = 5000;
/** A silent sensor is opened again after the first of these, and then ever less often, up to the second. */
const MIN_REOPEN_MS = 8000, MAX_REOPEN_MS = 60_000;
/** How long a driver may take to close: before it is opened again, and before the bridge exits. */
const REOPEN_CLOSE_MS = 5000, EXIT_CLOSE_MS = 1500;
const WATCH_MS = 250;

/** Closes a sensor. False if its driver has not finished after `ms`. */
const closes = (close: CloseSensor, ms: number, log: (message: string) => void): Promise<boolean> =>
  Promise.race([
    close().catch((error) => log(`The sensor did not close: ${error}`)).then(() => true),
    sleep(ms, false),
  ]);

/**
 * Opens a sensor, or throws. Its `keepOpen` then reopens it whenever it falls silent, until `stopped`. `onFrame` is a
 * `FrameListener` that also gets the seconds since the first opening.
 */
export function openSensor(
  name: DriverName,
  onFrame: (frame: object, time: number) => void,
  log: (message: string) => void,
): { keepOpen(stopped: Promise<void>): Promise<void> } {
  let heardAt = -Infinity;
  const open = (): CloseSensor =>
    DRIVERS[name]((frame) => {
      heardAt = performance.now();
      onFrame(frame, (heardAt - start) / 1000);
    });
  let close: CloseSensor | undefined = open(), openedAt = performance.now(), refusal: string | undefined;
  const start = openedAt;

  async function reopen(): Promise<void> {
    // The drivers keep one sensor for the whole process, so one that hangs leaves no way on.
    if (close && !await closes(close, REOPEN_CLOSE_MS, log)) {
      throw new PosewireError("sensor-not-open", "The silent sensor's driver will not close: start the bridge again.");
    }
    close = undefined;
    try {
      close = open();
    } catch (error) {
      if (!(error instanceof PosewireError)) throw error;
      if (error.message !== refusal) log(`${error.message} The bridge keeps trying.`);
      refusal = error.message;
    }
    openedAt = performance.now();
  }

  // Unplugging raises no event, and a Kinect v2 opens even when none is attached. Silence is the only sign of either.
  async function keepOpen(stopped: Promise<void>): Promise<void> {
    let state: "waking" | "sending" | "silent" = "waking", patience = MIN_REOPEN_MS, isStopped = false;
    stopped.then(() => isStopped = true);
    for (; !isStopped; await sleep(WATCH_MS)) {
      const now = performance.now();
      if (now - heardAt <= SILENCE_MS) {
        if (state !== "sending") log("The sensor is sending frames.");
        [state, patience, refusal] = ["sending", MIN_REOPEN_MS, undefined];
      } else if (state !== "silent" && now - start > SILENCE_MS) {
        log(`No frames from the sensor for ${SILENCE_MS / 1000} s: check its power and its USB 3.0 cable.`);
        state = "silent";
      } else if (now - Math.max(heardAt, openedAt) > patience) {
        if (patience === MIN_REOPEN_MS) log("Opening the sensor again, and so on until it sends frames.");
        patience = Math.min(2 * patience, MAX_REOPEN_MS);
        await reopen();
      }
    }
    if (close) await closes(close, EXIT_CLOSE_MS, log);
  }
  return { keepOpen };
}
