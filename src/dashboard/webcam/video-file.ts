// A video file, as every one of its pictures in turn. They are decoded as they are asked for, never played, so a slow
// machine misses none.
import { BlobSource, CanvasSink, Input, type InputVideoTrack, MATROSKA, MP4, QTFF, WEBM } from "mediabunny";
import { PosewireError } from "../../errors.ts";
import type { Picture } from "./landmarks.ts";

/** Pixels on the longer side. The model looks at 256 of the person. */
const MAX_SIDE = 1280;
/** A video's landmarks must fit in one request to the service. */
const MAX_FRAMES = 54_000;
/** Seconds by which the pictures may end early before the file counts as damaged. */
const MAX_SHORTFALL = 0.1;
const CONVERT = "Convert it to H.264, as with `ffmpeg -i INPUT -pix_fmt yuv420p OUTPUT.mp4`.";

interface Video {
  /** Seconds. */
  readonly duration: number;
  /** Upright, from 0 s. After the last that it can decode, a damaged file throws `damaged-video`. */
  pictures(): AsyncGenerator<Picture>;
}

const refuse = (why: string): PosewireError => new PosewireError("bad-video", `Cannot track that file: ${why}`);

async function readVideo(track: InputVideoTrack): Promise<Video> {
  if (!await track.canDecode()) {
    const codec = await track.getCodec() ?? await track.getInternalCodecId();
    throw refuse(`this browser cannot decode its pictures (${codec}). ${CONVERT}`);
  }
  if ((await track.computePacketStats(MAX_FRAMES + 1)).packetCount > MAX_FRAMES) {
    throw refuse(`it has over ${MAX_FRAMES} frames, which is half an hour at 30 a second. Cut it into parts.`);
  }
  // A trimmed file keeps pictures from before 0 s, only so that later ones can be decoded.
  const start = Math.max(0, await track.getFirstTimestamp()), end = await track.computeDuration();
  const size = [await track.getDisplayWidth(), await track.getDisplayHeight()];
  const [width, height] = size.map((side) => Math.round(side * Math.min(1, MAX_SIDE / Math.max(...size))));
  const sink = new CanvasSink(track, { width, height, fit: "fill", poolSize: 1 });

  async function* pictures(): AsyncGenerator<Picture> {
    let reached = start, failed = false;
    try {
      for await (const { canvas, timestamp, duration } of sink.canvases(start)) {
        yield { image: await createImageBitmap(canvas), time: Math.max(0, timestamp - start) };
        reached = timestamp + duration;
      }
    } catch {
      failed = true;
    }
    if (!failed && reached >= end - MAX_SHORTFALL) return;
    const where = `${(reached - start).toFixed(1)} s of ${(end - start).toFixed(1)} s`;
    throw new PosewireError("damaged-video", `The video is damaged or cut short: it can be decoded only to ${where}.`);
  }
  return { duration: end - start, pictures };
}

/** The file is open until `stop` is aborted. */
export async function openVideo(file: File, stop: AbortSignal): Promise<Video> {
  const input = new Input({ source: new BlobSource(file), formats: [MP4, QTFF, WEBM, MATROSKA] });
  stop.addEventListener("abort", () => input.dispose());
  try {
    const track = await input.getPrimaryVideoTrack();
    if (track) return await readVideo(track);
  } catch (error) {
    if (error instanceof PosewireError) throw error;
  }
  throw refuse(`it is not a whole MP4, MOV, WebM or MKV file with pictures in it. ${CONVERT}`);
}
