// The picture that was tracked, with the skeleton that was found in it.
import type { Landmark } from "./landmarks.ts";

/** Runs of MediaPipe's landmarks to join: the face, the trunk, the arms and the legs. */
const CHAINS = [
  [8, 5, 0, 2, 7],
  [11, 12, 24, 23, 11],
  [11, 13, 15, 19, 17, 15],
  [12, 14, 16, 20, 18, 16],
  [23, 25, 27, 29, 31, 27],
  [24, 26, 28, 30, 32, 28],
];
const SEEN = "#45dcc0", GUESSED = "#ffc247", OUTLINE = "#0f1218a0";

export const isSeen = ({ x, y, visibility }: Landmark): boolean =>
  visibility >= 0.5 && x >= 0 && x <= 1 && y >= 0 && y <= 1;

export class Preview {
  readonly #context: CanvasRenderingContext2D;
  readonly #held = new OffscreenCanvas(1, 1);

  constructor(readonly canvas: HTMLCanvasElement) {
    this.#context = canvas.getContext("2d")!;
  }

  /** Copies a picture, to show once its landmarks are known. */
  hold(image: ImageBitmap): void {
    Object.assign(this.#held, { width: image.width, height: image.height }).getContext("2d")!.drawImage(image, 0, 0);
  }

  show(landmarks: readonly Landmark[]): void {
    const { width, height } = this.#held, context = this.#context, thickness = Math.max(width, height) / 200;
    Object.assign(this.canvas, { width, height, hidden: false });
    context.drawImage(this.#held, 0, 0);
    if (landmarks.length === 0) return;
    const bones = CHAINS.flatMap((chain) => chain.slice(1).map((to, i) => [landmarks[chain[i]], landmarks[to]]));
    context.lineCap = "round";
    for (const isOutline of [true, false]) {
      context.lineWidth = isOutline ? 2 * thickness : thickness;
      for (const ends of bones) {
        context.strokeStyle = isOutline ? OUTLINE : ends.every(isSeen) ? SEEN : GUESSED;
        context.beginPath();
        for (const { x, y } of ends) context.lineTo(x * width, y * height);
        context.stroke();
      }
    }
  }

  clear(): void {
    for (const canvas of [this.canvas, this.#held]) canvas.width = 1;
    this.canvas.hidden = true;
  }
}
