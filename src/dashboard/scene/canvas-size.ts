/** Device pixels to a CSS pixel. More would cost time and show little. */
const MAX_PIXEL_RATIO = 2;

/** The size that a canvas's drawing buffer should have, in device pixels. */
export function bufferSize({ clientWidth, clientHeight }: HTMLCanvasElement): { width: number; height: number } {
  const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
  return { width: Math.round(clientWidth * ratio), height: Math.round(clientHeight * ratio) };
}
