// The user's camera, as a stream of pictures.
import { PosewireError } from "../../errors.ts";
import { type Choice, messageOf } from "../dom.ts";
import type { Picture } from "./landmarks.ts";

declare const MediaStreamTrackProcessor:
  | (new (init: { track: MediaStreamTrack; maxBufferSize: number }) => { readable: ReadableStream<VideoFrame> })
  | undefined;

/** The model looks at 256 pixels of the person, so more would only cost time. No crop is to cut limbs off. */
const WANTED = { width: { ideal: 640 }, height: { ideal: 480 }, frameRate: { ideal: 30 }, resizeMode: "none" };

/** By the name of the browser's error. */
const ADVICE: Readonly<Record<string, string>> = {
  NotAllowedError: "Permission to use the camera was refused. Allow it with the icon beside the page's address, and " +
    "for this browser in the system's privacy settings, then start again.",
  NotFoundError: "No camera was found. Plug one in and start again, or drop a video here.",
  OverconstrainedError: "That camera is no longer there. Plug it in again, or choose another.",
  NotReadableError: "The camera did not start. Close any other program that is using it, then start again.",
};

/** Without a processor, pictures come only while the page is drawn. */
export const tracksWhileHidden: boolean = typeof MediaStreamTrackProcessor !== "undefined";

/** Browsers name the cameras only once the page has been allowed one. */
export async function listCameras(): Promise<Choice[]> {
  const devices = await navigator.mediaDevices?.enumerateDevices() ?? [];
  return devices.filter(({ kind, deviceId }) => kind === "videoinput" && deviceId)
    .map(({ deviceId, label }, i) => [deviceId, label || `Camera ${i + 1}`]);
}

/** The camera is on until `stop` is aborted. Without an id, the browser chooses. */
export async function openCamera(id: string | undefined, stop: AbortSignal): Promise<MediaStreamTrack> {
  const video = { ...WANTED, ...id ? { deviceId: { exact: id } } : { facingMode: "user" } };
  const stream = await navigator.mediaDevices.getUserMedia({ video }).catch((error) => {
    const advice = ADVICE[error.name] ??
      `The camera did not start (${messageOf(error)}). Try again, or choose another.`;
    throw new PosewireError("no-camera", advice);
  });
  const [track] = stream.getVideoTracks();
  if (stop.aborted) track.stop();
  stop.throwIfAborted();
  stop.addEventListener("abort", () => track.stop());
  return track;
}

async function* processed(track: MediaStreamTrack): AsyncGenerator<Picture> {
  for await (const frame of new MediaStreamTrackProcessor!({ track, maxBufferSize: 1 }).readable) {
    try {
      yield { image: await createImageBitmap(frame), time: frame.timestamp / 1e6 };
    } finally {
      frame.close();
    }
  }
}

async function* drawn(track: MediaStreamTrack, stop: AbortSignal): AsyncGenerator<Picture> {
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  let wake = (): void => {};
  track.addEventListener("ended", () => wake());
  stop.addEventListener("abort", () => wake());
  video.srcObject = new MediaStream([track]);
  await video.play();
  while (track.readyState === "live") {
    await new Promise<void>((resolve) => video.requestVideoFrameCallback(wake = () => resolve()));
    if (track.readyState === "live") yield { time: performance.now() / 1000, image: await createImageBitmap(video) };
  }
}

/** The newest picture each time that one is asked for, from 0 s. It ends only by throwing. */
export async function* cameraPictures(track: MediaStreamTrack, stop: AbortSignal): AsyncGenerator<Picture> {
  let first: number | undefined;
  for await (const { image, time } of tracksWhileHidden ? processed(track) : drawn(track, stop)) {
    yield { image, time: time - (first ??= time) };
  }
  throw new PosewireError("no-camera", "The camera stopped. Check its cable and its permission, then start again.");
}
