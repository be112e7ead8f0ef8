// The stage's feed of poses.
import type { StageEvents } from "../stage/protocol.ts";
import { EventStream } from "./event-stream.ts";
import { stagePath } from "./service.ts";

/** A stage sends its camera on connecting. If none has come by this time, it was withdrawn while we were away. */
const CAMERA_WAIT_MS = 2000;

export class FeedClient extends EventStream<StageEvents> {
  #skeleton = false;
  #hasStarted = false;

  start(): void {
    let hasCamera = false, waiting: ReturnType<typeof setTimeout> | undefined;
    this.on("camera", (camera) => {
      clearTimeout(waiting);
      hasCamera = camera !== null;
    });
    this.on("connection", ({ state }) => {
      clearTimeout(waiting);
      if (state === "open" && hasCamera) waiting = setTimeout(() => this.emit("camera", null), CAMERA_WAIT_MS);
    });
    this.#hasStarted = true;
    this.skeleton = this.#skeleton;
  }

  /** Whether to ask for the sensor's own joints too. */
  set skeleton(wanted: boolean) {
    this.#skeleton = wanted;
    if (this.#hasStarted) this.listenTo(`${stagePath}/poses?skeleton=${wanted}`);
  }
}
