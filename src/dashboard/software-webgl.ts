// Where WebGL is emulated, a 3D view that draws as fast as it can starves the webcam's tracker, each of whose calls
// waits behind a whole frame. So while any page of this browser tracks, its views rest between frames.

const CHANNEL = "posewire-tracking";
/** An announcement holds for this long. A hidden tab's timers run once a second at best. */
const ANNOUNCED_MS = 5000;
/** A view rests for this many times as long as its last frame took, up to a limit. */
const REST_RATIO = 3, MAX_REST_MS = 5000;

let announcer: BroadcastChannel | undefined;

export function isEmulated(gl: WebGL2RenderingContext): boolean {
  const name = gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  return /swiftshader|llvmpipe|software|basic render/i.test(name);
}

/** Call it often, for as long as this page tracks. */
export function announceTracking(): void {
  (announcer ??= new BroadcastChannel(CHANNEL)).postMessage(null);
}

export class FramePacer {
  readonly #gl: WebGL2RenderingContext;
  #announcedMs = -Infinity;
  /** The frame that is still being drawn. */
  #pending: { readonly fence: WebGLSync | null; readonly startMs: number } | undefined;
  #dueMs = 0;

  constructor(gl: WebGL2RenderingContext) {
    this.#gl = gl;
    if (isEmulated(gl)) new BroadcastChannel(CHANNEL).onmessage = () => this.#announcedMs = performance.now();
  }

  /** Calls `draw`, unless the view is to rest. */
  offer(nowMs: number, draw: () => void): void {
    const gl = this.#gl;
    if (this.#pending) {
      const { fence, startMs } = this.#pending;
      if (fence && gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED) return;
      gl.deleteSync(fence);
      this.#pending = undefined;
      this.#dueMs = nowMs + Math.min(REST_RATIO * (nowMs - startMs), MAX_REST_MS);
    }
    if (nowMs - this.#announcedMs > ANNOUNCED_MS) return draw();
    if (nowMs < this.#dueMs) return;
    draw();
    this.#pending = { fence: gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0), startMs: nowMs };
    gl.flush();
  }
}
