// Runs the webcam's tracker off the page's thread.
import { messageOf } from "../dom.ts";
import type { Picture, TrackerAnswer } from "../webcam/landmarks.ts";
import { openMediaPipe } from "../webcam/mediapipe.ts";

const answer = (message: TrackerAnswer): void => postMessage(message);
const fail = (error: unknown): void => answer({ failure: messageOf(error) });

// The tracker does not await all of its own downloads.
addEventListener("unhandledrejection", ({ reason }) => fail(reason));

openMediaPipe().then((track) => {
  addEventListener("message", ({ data: { image, time } }: MessageEvent<Picture>) => {
    track(image, time).then((detection) => answer({ detection }), fail).finally(() => image.close());
  });
  answer({ ready: true });
}, fail);
